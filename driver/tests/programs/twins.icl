// Two functions with equal bodies, each inlined into its own copy of `walk`.
module twins

import Base

first :: !{#Int} !Int -> Int
first a i = a.[i]

second :: !{#Int} !Int -> Int
second a i = a.[i]

walk :: ({#Int} Int -> Int) !{#Int} !Int -> Int
walk f a n
	| n < 0 = 0
	#! x = walk f a (n-1)
	#! y = walk f a (n-2)
	#! z = f a n
	= z - x * y

Start = (walk first a (length [1..5]), walk second a (length [1,2]))
where a = {1,2,length [1..3]}
