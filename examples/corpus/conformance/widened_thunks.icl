module widened_thunks
// A thunk that has been given two Reals in place of their shared boxes does not grow again by being run early.
import Base

:: Q = {a :: !Real, b :: !Real, c :: !Real, d :: !Real}

mk :: Real Real -> Q
mk x y = {a = x, b = y, c = y, d = x}

fill :: !Int Real Real !*{Q} -> *{Q}
fill i x y arr
	| i < 0 = arr
	= fill (i - 1) x y {arr & [i] = mk x y}

run :: !Real !Real -> *{Q}
run x y = fill 799 x y (createArray 800 (mk x x))

count :: !Int !Int -> Int
count 0 s = s
count n s = count (n - 1) (s + size (toString n))

Start
	#! arr = run (toReal (count 3 0)) (toReal (count 4 0))
	#! k = count (toInt arr.[0].a * 300) 0
	= (k, arr.[k rem 100].a, size (fill 0 (toReal (count k 0)) (toReal (count k 1)) (createArray 1 arr.[1])))
