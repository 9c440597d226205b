module half_real
// A Real that dies in a call lies across the slots that a loop keeps in its frame.
import Base

loop :: !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int -> Int
loop a b c d e f g h i j k
	| a <= 0 = b
	#! (w, x, y, z) = split (a + b + c + d + e + f + g + h + i + j + k) a
	#! s = twice 1
	#! t = mix s x y z
	#! u = twice t
	= loop w u u u u u u u u u u

split :: !Int !Int -> (!Int, !Real, !Real, !Real)
split s a = (opaque a - 1, toReal s, toReal (s + 1), toReal (s + 2))

twice :: !Int -> Int
twice n = opaque n * 2

mix :: !Int !Real !Real !Real -> Int
mix s x y z = opaque (s + entier (x + y + z)) rem 100

// Gives its argument, which no optimisation sees through.
opaque :: !Int -> Int
opaque n = if (n < 2) n (opaque (n / 2) + opaque (n - n / 2))

Start = loop (opaque 3) 1 2 3 4 5 6 7 8 9 10
