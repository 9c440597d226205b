// Two functions that only call a third, and so leave no instruction in their copies of `walk`.
module wrappers

import Base

work :: !Int -> Int
work x = x * x + 7

first :: !Int -> Int
first x = work x

second :: !Int -> Int
second x = work x

walk :: (Int -> Int) !Int -> Int
walk f n
	| n < 0 = 0
	#! x = walk f (n-1)
	#! y = walk f (n-2)
	#! z = f n
	= z - x * y

Start = (walk first (length [1..5]), walk second (length [1,2]))
