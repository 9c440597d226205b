module accumulated_frames
// A frame that gains an accumulator has no room left for a gap.
import Base

f :: !Int -> Int
f n
	| n == -1 = 3
	| n == -2 = 4
	| n == 0 = length (filter isEven [1..2000+n])
	#! m = n * n
	| m == 5 = 1
	#! a = f -1
	| a == m = 7
	#! b = f (n - a + 2)
	| b == 12345 = 7
	= b + f -2

Start = f 100000
