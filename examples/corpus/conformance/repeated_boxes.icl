module repeated_boxes
// A shared box that arrives in four places is not built four times.
import Base

churn :: !Int !Int -> Int
churn 0 s = s
churn n s = churn (n - 1) (s + size (createArray 1000 'x' +++ ""))

weights :: !Int -> (!Int, Real, Real, Real, Real)
weights n
	| isOdd n = let w = 0.25 in (1, w, w, w, w)
	= let w = 0.5 in (2, w, w, w, w)

f :: !Int -> Real
f n
	| n <= 0 = toReal (churn 10000 0)
	= case weights n of
		(step, a, b, c, d)
			#! r = f (n - step)
			| r < 0.0 -> r
			-> a * r + b + c * d

Start = f 100000
