module reused_choice
// A constant that a cheap thunk chooses may be reused, though the thunk is never built.
import Base

:: T = A Int Int | B Int Int

pick :: !Int *T *T -> *T
pick c a b = if (c > 3) a b

// Lazy in t, and reuses its node.
turn :: !Int *T -> (Int, *T)
turn n t
	| n < 0 = (0, A n n)
	| n > 100 = case turn (n - 100) t of (k, u) -> (k + 1, u)
	= case t of
		A x y -> (1, B y x)
		B x y -> (2, A y x)

go :: !Int -> (Int, *T)
go n = turn n (pick n (A 1 2) (B 3 4))

Start = [go n \\ n <- [0..5]]
