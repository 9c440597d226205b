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

// The source is the function's root, which is filled last.
rooted :: Int -> Pair [Int]
rooted n = pair
where
	pair = mapped ((+) n) [first : take 1 rest]
	(Pair first rest) = pair

// The same for a constructor, after an alternative that has filled the root.
constructed :: Int -> Pair [Int]
constructed 0 = Pair 0 []
constructed n = pair
where
	pair = Pair (n + 1) [first, n : take 1 rest]
	(Pair first rest) = pair

:: Box = {pair :: Pair [Int], count :: Int}

// The source is read from a field, where the function has put a thunk or an argument.
selected :: Int -> [Int]
selected n = take n rest
where
	box = {pair = spread [first] n (n + 1) (n + 2), count = n}
	(Pair first rest) = box.pair

passed :: (Pair [Int]) -> [Int]
passed pair = [first : rest]
where
	box = {pair = pair, count = first}
	(Pair first rest) = box.pair

// The second argument becomes a thunk in one alternative, and is copied evaluated in the other.
sums :: ![Int] !*[Int] -> [Int]
sums [x : xs] [y : ys] = [x + y : sums xs ys]
sums [] ys = ys

cast :: !*[Int] -> *[Int]
cast _ = code inline {
		fill_a 0 1
		pop_a 1
	}

// It is copied evaluated to a new node, before the alternative in which it becomes a thunk.
casts :: ![Int] !*[Int] -> [Int]
casts [] ys = case cast ys of
	[y : rest] = [y + 1 : rest]
	[] = []
casts [x : xs] [y : ys] = [x + y : casts xs ys]

Start =
	( repmin (Fork (Leaf 3) (Fork (Leaf 1) (Leaf 2)))
	, [take 5 (growing n (n * n)) \\ n <- [2, 3]]
	, wide 5
	, named 6
	, [rooted 6, constructed 0, constructed 4]
	, map selected [5, 6] ++ map passed [spread [] n n n \\ n <- [1, 2]]
	, [sums [1, 2] [10, 20, 30, 40], casts [1, 2] [10, 20, 30, 40]]
	)
