module divhoist
// A division stays behind its guard, on a processor without a divider too.
import Base

total :: !Int !Int !Int !Int -> Int
total 0 n d sum = sum
total i n d sum
	| d == 0 = total (i - 1) n d (sum + 1)
	= total (i - 1) n d (sum + n / d)

Start = [total 3 10 d 0 \\ d <- [5, 0]]
