module shared_boxes_called
// A function that stores one of two shared boxes does not make a new box at each call.
import Base

pick :: !Bool a a -> a
pick c a b = if c a b

step :: (Int a -> Bool) a a !Int !*{a} -> *{a}
step ok a b i arr
	#! x = pick (i rem 3 == 0) a b
	| ok i x = {arr & [i] = x}
	= arr

tree :: (Int *{Real} -> *{Real}) !Int !Int !*{Real} -> *{Real}
tree f lo hi arr | hi - lo == 1 = f lo arr
	# m = (lo+hi)/2
	= tree f m hi (tree f lo m arr)

total :: !{Real} !Int !Real -> Real
total a i s | i < 0 = s
	= total a (i-1) (s + a.[i])

Start = total (tree (step (\i x -> x * toReal i > -1.0) 1.5 2.5) 0 1000 (createArray 1000 0.0)) 999 0.0
