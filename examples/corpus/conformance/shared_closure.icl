module shared_closure
// A closure that is passed to code which only evaluates it is not built anew in each frame.
import Base

after :: !a b -> b
after _ y = y

force :: (Int -> Int) !Int -> Int
force f n
	| n == 0 = 0
	| n < 0 = after f 1
	= 1 + force f (n - 1)

walk :: (Int -> Int) !Int -> Int
walk f n
	| n == 0 = length (reverse [1 .. f n])
	#! a = force f (n bitand 3)
	#! r = walk f (n - 1)
	= a + r + force f (r bitand 3)

pick :: [Int] [Int] [Int] [Int] Int -> Int
pick a b c xs y
	| y < 0 = if (isEmpty (a ++ b ++ c)) 0 (pick b c a xs (y + 1) + 1)
	= hd xs

// Gives its argument, which no optimisation sees through.
opaque :: !Int -> Int
opaque n = if (n < 2) n (opaque (n / 2) + opaque (n - n / 2))

Start = walk (pick [] [] [] [opaque 1000]) (opaque 20000) + force (hd (map (+) [opaque 1 ..])) (opaque 2)
