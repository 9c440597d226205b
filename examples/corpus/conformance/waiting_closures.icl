module waiting_closures
// Each level of a deep recursion waits with four closures, not with all that they hold.
import Base

lin :: Real Real Int -> Real
lin a b n
	| n < 0 = 0.0
	= a * toReal n + b

walk :: (Int -> Real) (Int -> Real) (Int -> Real) (Int -> Real) !Int -> Int
walk f g h k n
	| n == 0 = 0
	#! r = walk f g h k (n-1)
	= toInt (f r + g r + h r + k r) bitand 255

go :: !Real !Real !Real !Real !Real !Real !Real !Real !Int -> Int
go a b c d e x y z n = walk f g h k n + walk f g h k 3
where
	f = lin a b
	g = lin c d
	h = lin e x
	k = lin y z

Start = let r i = toReal (length [1..i]) in go (r 1) (r 2) (r 3) (r 4) (r 5) (r 6) (r 7) (r 8) 20000
