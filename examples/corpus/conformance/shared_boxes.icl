module shared_boxes
// A loop that stores one of two shared boxes does not make a new box each time.
import Base

pick :: !Bool a a -> a
pick c a b = if c a b

fill :: (a -> Bool) !Int a a !*{a} -> *{a}
fill ok 1000 p q a = a
fill ok i p q a
	#! x = pick (isOdd i) p q
	| ok x = fill ok (i + 1) p q {a & [i] = x}
	= fill ok (i + 1) p q a

total :: !Int !Real !{Real} -> Real
total i s a | i == size a = s = total (i + 1) (s + a.[i]) a

Start = total 0 0.0 (fill (\r -> r > 0.0) 0 1.5 2.5 (createArray 1000 0.0))
