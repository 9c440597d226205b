module refill
// A unique node that is reused as a thunk is no longer evaluated.
import Base

// cocl reuses the unique cell for the thunk `again x xs`
pop :: !*[Int] -> (!Int, *[Int])
pop [x:xs] = (x, again x xs)

again :: Int *[Int] -> *[Int]
again x xs | x > 100 = again (x - 100) xs = [x * 10 : xs]

open :: (Int -> *[Int]) !Int -> (!Int, !*[Int])
open make n = (n + 1, make n)

order :: !Int !*[Int] !*[Int] -> (!*[Int], !*[Int])
order k a b | k > 0 = (a, b) = (b, a)

run :: (Int -> *[Int]) !Int -> Int
run make n
	| n <= 0 = 0
	# (m, a) = open make n
	# (m, b) = open make m
	# (a, b) = order n a b
	# (x, a) = pop a
	| x > m = 0
	= case a of [] -> -1; [y:_] -> y

Start = [run make n \\ make <- [\n -> [n, n], \n -> [n + 1]], n <- [7,8]]
