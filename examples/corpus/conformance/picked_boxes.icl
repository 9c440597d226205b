module picked_boxes
// Shared boxes that a frame picks and opens after a loop and a call are not built anew.
import Base

churn :: !Int !Int -> Int
churn 0 s = s
churn n s = churn (n - 1) (s + size (createArray 1000 'x' +++ ""))

digits :: !Int !Int -> Int
digits 0 s = s
digits n s = digits (n / 10) (s + n rem 10)

order :: a a !Int -> (!Int, a, a)
order x y n
	| isOdd n = (n + 1, x, y)
	= (n + 3, y, x)

f :: (Int -> (Int, Real, Real)) !Int -> Real
f pick n
	| n <= 0 = toReal (churn 10000 0)
	= case pick n of
		(k, a, b)
			#! r = f pick (n - 1 - digits k 0 rem 2)
			| r < 0.0 -> r
			-> a * r + b

Start = f (order 0.25 0.5) 100000
