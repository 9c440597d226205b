module cyclic_pattern
// For a lazy pattern in a cyclic `where`, the compiler copies a node that is not evaluated, or not even filled.
import Base

:: Tree = Leaf Int | Fork Tree Tree
:: Pair a = Pair Int a

walk :: Tree Int -> Pair Tree
walk (Leaf n) least = Pair n (Leaf least)
walk (Fork left right) least = Pair (if (l < r) l r) (Fork newLeft newRight)
where
	(Pair l newLeft) = walk left least
	(Pair r newRight) = walk right least

repmin :: Tree -> Tree
repmin old = new where (Pair least new) = walk old least

mapped :: (Int -> Int) [Int] -> Pair [Int]
mapped f xs = Pair (f 1) [f 2 : map f xs]

add :: Int Int Int -> Int
add a b c = a + b + c

// A pass may give the thunk more fields.
growing :: Int Int -> [Int]
growing n m = [0 : rest] where (Pair first rest) = mapped (add n m) [first : rest]

spread :: [Int] Int Int Int -> Pair [Int]
spread xs i j k = Pair (i + j) [k : xs]

// The thunk is larger than the node that it is copied to.
wide :: Int -> [Int]
wide n = take n rest where (Pair first rest) = spread [first] n (n + 1) (n + 2)

// The source has a name, and is on the cycle itself.
named :: Int -> ([Int], Pair [Int])
named n = ([first : rest], pair)
where
	(Pair first rest) = pair
	pair = mapped ((+) n) [first : take 1 rest]

Start = (repmin (Fork (Leaf 3) (Fork (Leaf 1) (Leaf 2))), [take 5 (growing n (n * n)) \\ n <- [2, 3]], wide 5, named 6)
