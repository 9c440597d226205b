module evaluated_slot
// The slot of the node under evaluation counts as waste.
import Base

:: Count = Count !Int | Wrapped !Int Count

weigh :: !Int -> Int
weigh n = size (toString n)

step :: Count !Int -> Count
step count weight
	| weight < 0 = Count 0
	= case count of
		Count i = Count (i + 1)
		Wrapped n inner = if (weigh n > 3) count inner

link :: Count !Int !Int !Int -> Count
link count n m k = step count (weigh n + weigh m + weigh k + weigh (n + m))

chain :: !Int Count -> [Count]
chain 0 count = [count]
chain n count = chain (n - 1) (link count n (n + n) (n * 3))

Start = chain 100000 (Count (length [1 .. 100]))
