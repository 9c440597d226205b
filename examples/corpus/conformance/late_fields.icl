module late_fields
// The fields of a large thunk are read before it becomes a black hole.
import Base

// The thunk of `pick` has six fields. Only one branch uses the third and fourth, and it allocates.
pick :: a a a a a !Int -> [a]
pick a b c d e n
	| n > 0 = [c, d, e, c, d, e, c, d, e, c, d, e]
	= [a, b]

make :: !Int !Int -> [[Int]]
make i n
	| i > n = []
	= [pick (i+1) (i+2) (i+3) (i+4) (i+5) i : make (i+1) n]

total :: !Int [[Int]] -> Int
total s [] = s
total s [x:xs] = total (s + sum x) xs

Start = total 0 (make 1 5000)
