module constant_evaluated
// A loop parameter turns out to be one constant list, which is still evaluated.
import Base

count :: ![a] -> Int
count [] = 0
count [_ : rest] = opaque (count rest + 1)

run :: !Int -> Int
run n
	#! list = [1]
	#! start = count list
	= loop n start [] list

loop :: !Int !Int [Int] ![Int] -> Int
loop n total rest list
	| n == 0 = total
	= case rest of
		[] = case list of [_ : tail] = loop (n - 1) (total + 1) tail list
		_ = 7

// Gives its argument, which no optimisation sees through.
opaque :: !Int -> Int
opaque n = if (n < 2) n (opaque (n / 2) + opaque (n - n / 2))

Start = run (opaque 5)
