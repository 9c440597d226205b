module reused_selection
// A constant that a selector stands for may be reused once the collector has replaced the selector.
import Base

:: T = A Int Int | B Int Int

mk :: !Int -> (*T, Int)
mk n
	| n > 100 = mk (n - 100)
	= (A 1 2, count (100000 + n) 0)

count :: !Int !Int -> Int
count 0 s = s
count n s = count (n - 1) (s + size (toString n))

// Evaluates k, during which the collector replaces the selector t. Then reuses t's node.
turn :: !Int Int *T -> (Int, *T)
turn n k t
	| n < 0 = (0, A n n)
	| n > 100 = case turn (n - 100) k t of (j, u) -> (j + 1, u)
	| k < 0 = (0, A n n)
	= case t of
		A x y -> (k, B y x)
		B x y -> (k, A y x)

go :: !Int -> (Int, *T)
go n = turn n k t
where (t, k) = mk n

Start = [go n \\ n <- [0..2]]
