module waiting_pairs
// A frame that waits holds no part of a closure beside the closure.
import Base

outer :: !Int -> Int
outer 0 = length (reverse [1 .. 1000])
outer n
	#! p0 = opaque 0 + n
	#! p1 = opaque 1 + n
	#! p2 = opaque 2 + n
	#! p3 = opaque 3 + n
	#! p4 = opaque 4 + n
	#! p5 = opaque 5 + n
	#! p6 = opaque 6 + n
	#! p7 = opaque 7 + n
	= mid n p0 p1 p2 p3 p4 p5 p6 p7

mid :: !Int Int Int Int Int Int Int Int Int -> Int
mid n p0 p1 p2 p3 p4 p5 p6 p7 = inner n (add p0) (add p1) (add p2) (add p3) (add p4) (add p5) (add p6) (add p7)

add :: Int !Int -> Int
add p y = if (y == 2) (keep 1 p) (if (y < 0) 0 (p + y))

keep :: !Int Int -> Int
keep n p = if (n == 0) (count (reverse [p])) (1 + keep (n - 1) p)

count :: ![Int] -> Int
count [] = 0
count [_:xs] = 1 + count xs

inner :: !Int (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) -> Int
inner n c0 c1 c2 c3 c4 c5 c6 c7
	#! s = keeps (n bitand 1) c0 c1 c2 c3 c4 c5 c6 c7
	| s < 0 = 0
	#! t = outer (n - 1)
	| n == -5 = t
	= t + holds (t bitand 3) c0 c1 c2 c3 c4 c5 c6 c7 + opens (t bitand 3) c0 c1 c2 c3 c4 c5 c6 c7 + keeps (t bitand 3) c0 c1 c2 c3 c4 c5 c6 c7

opens :: !Int (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) -> Int
opens i c0 c1 c2 c3 c4 c5 c6 c7
	| i < 0 = 0
	| i == 0 = c0 1 + c1 1 + c2 1 + c3 1 + c4 1 + c5 1 + c6 1 + c7 1
	= 1 + opens (i - 1) c0 c1 c2 c3 c4 c5 c6 c7

holds :: !Int (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) -> Int
holds i c0 c1 c2 c3 c4 c5 c6 c7
	| i < 0 = 0
	| i == 0 = c0 2 + c1 2 + c2 2 + c3 2 + c4 2 + c5 2 + c6 2 + c7 2
	= 1 + holds (i - 1) c0 c1 c2 c3 c4 c5 c6 c7

keeps :: !Int (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) (Int -> Int) -> Int
keeps i c0 c1 c2 c3 c4 c5 c6 c7
	| i < 0 = 0
	| i == 0 = length (reverse [c0,c1,c2,c3,c4,c5,c6,c7])
	= 1 + keeps (i - 1) c0 c1 c2 c3 c4 c5 c6 c7

// Gives its argument, which no optimisation sees through.
opaque :: !Int -> Int
opaque n = if (n < 2) n (opaque (n / 2) + opaque (n - n / 2))

Start = outer (opaque 500)
