module waiting_parts
// A node of which only some fields are needed across one call is not allocated whole before a later one.
import Base

:: Box = Box !Int
:: Holder = Holder Box Box [Int]
:: Wide = Wide Box Box !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int

split :: !Int !Int -> ([Int], [Int])
split i n
	| i >= n = ([], [i])
	# (front, back) = split (i + 1) n
	= ([i : front], back)

produce :: !Int -> ([Int], [Int])
produce n
	# (front, back) = split 1 n
	= ([0 : front], back)

// The first guards of these two keep them from being inlined.
count :: !Int ![Int] -> Int
count n [] = n
count n [x : xs]
	| x < 0 = count 1 xs + count 2 xs
	= count (n + 1) xs

total :: !Int [Box] -> Int
total n [] = n
total n [Box x : xs]
	| x < 0 = total 1 xs + total 2 xs
	= total (n + x) xs

withSelector :: !Int !Int -> Int
withSelector n m
	# (front, back) = produce n
	#! p = Box n
	#! q = Box m
	#! holder = Holder p q back
	#! x = count 0 front
	#! y = total x [p, p]
	= case holder of Holder (Box i) (Box j) _ = y + i + j

withInts :: !Int -> Int
withInts 0 = 0
withInts n
	#! p = Box (n bitand 1)
	#! q = Box (n bitand 2)
	#! wide = Wide p q (n*3) (n*5) (n*7) (n*9) (n*11) (n*13) (n*15) (n*17) (n*19) (n*21)
		(n*23) (n*25) (n*27) (n*29) (n*31) (n*33) (n*35) (n*37) (n*39) (n*41)
	#! x = withInts (n - 1)
	#! y = total x [p]
	= case wide of Wide (Box i) (Box j) _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ = y + i + j

// Gives its argument, which no optimisation sees through.
opaque :: !Int -> Int
opaque n = if (n < 2) n (opaque (n / 2) + opaque (n - n / 2))

Start = (withSelector (opaque 100000) (opaque 5), withInts 4000)
