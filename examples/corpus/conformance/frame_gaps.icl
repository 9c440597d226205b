module frame_gaps
// The Reals that an inlined function kept on the stack are dead before the recursion, and leave no gap.
import Base
count :: !Int -> Int
count n = length [n .. n + 2]
stats :: !Int !Real !Real !Real !Real !Real !Real !Real !Real !Real !Real !Real !Real -> (!Int, !Bool)
stats n a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11
	#! keep = count (n + 2)
	#! t = toReal (count (keep + 1))
	= (keep, a0 * t + a1 * t + a2 * t + a3 * t + a4 * t + a5 * t + a6 * t + a7 * t + a8 * t + a9 * t + a10 * t + a11 * t > 0.0)
spread :: !Int !Real -> (!Int, !Bool)
spread n x = stats n (x * 0.5) (x * 1.5) (x * 2.5) (x * 3.5) (x * 4.5) (x * 5.5) (x * 6.5) (x * 7.5) (x * 8.5) (x * 9.5) (x * 10.5) (x * 11.5)
walk :: !Int -> Int
walk n
	| n == 0 = 0
	#! (k, ok) = spread n (toReal n)
	| not ok = 1
	#! r = walk (n - 1)
	= (r * 3 + k) rem 1001
Start = walk 20000
