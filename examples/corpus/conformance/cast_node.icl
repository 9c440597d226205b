module cast_node
// A lazy field of a cast node is only read where a tag says that the cast was right.
import Base
:: R = R [Int] Int
name (R n _) = n
cast :: !a -> b
cast x = code { no_op }
pick :: !Bool [Int] -> [Int]
pick c x = if c x []
names :: !Bool !a -> (Bool,[Int])
names isR x = (isR, name (cast x))
build :: !Int -> [(Bool,[Int])]
build 0 = []
build n
	#! p = names False (n*1103515245)
	#! t = build (n-1)
	= [p:t]
Start = sum [length (pick c x) + length [1..n] \\ (c,x) <- build 1000 & n <- repeat 50]
