module shared_boxes_returned
// A function that returns one of two shared boxes does not make a new one.
import Base

pick :: !Int a a -> (a,!Int)
pick i a b = if (i rem 3 == 0) (a,1) (b,2)

step :: a a !Int -> a
step a b i
	#! (x,k) = pick i a b
	| k+i >= 0 = x

mid :: (Int -> a) !Int -> a
mid f i | i < 5000 = f i
	#! x = mid f (i/2)
	#! y = mid f (i/3)
	| i rem 5 == 0 = mid f (i-7)
	= if (i rem 2 == 0) x y

tree :: (Int -> a) !Int !Int !*{a} -> *{a}
tree f lo hi arr | hi - lo == 1
		#! x = f lo
		= {arr & [lo] = x}
	# m = (lo+hi)/2
	= tree f m hi (tree f lo m arr)

total :: !{Real} !Int !Real -> Real
total a i s | i < 0 = s
	= total a (i-1) (s + a.[i])

Start = total (tree (mid (step 1.5 2.5)) 0 1000 (createArray 1000 0.0)) 999 0.0
