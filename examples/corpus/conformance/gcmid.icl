module gcmid
// No collection falls between the stores by which a unique node with Ints is reused for pointers.
import Base

:: Cell = Ints !Int !Int !Int !Int | Refs [Int] [Int] [Int] [Int]

// cocl reuses the unique Ints node for the Refs node (fill3)
turn :: !*Cell [Int] [Int] [Int] [Int] -> *Cell
turn (Ints a b c d) p q r s = Refs p q r s
turn (Refs a b c d) p q r s = Refs a b c d

one :: !*Cell !Int -> Cell
one c n = turn c [n,n,n,n,n,n] [n,n,n,n,n,n] [n,n,n,n,n,n] [n,n,n,n,n,n]

cells :: [Int -> *Cell] !Int [Cell] -> [Cell]
cells fs 0 done = done
cells fs n done
	#! c = one ((fs !! (n rem 2)) n) n
	= cells fs (n - 1) [c : done]

Start = foldl (+) 0 [sum p + sum q + sum r + sum s
	\\ Refs p q r s <- cells [\n -> Ints n n n n, \n -> Ints 1 2 3 n] 100 []]
