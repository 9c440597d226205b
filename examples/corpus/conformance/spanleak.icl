module spanleak
// A selector thunk that waits for a call does not keep the other half of its pair alive.
import Base

report :: ([Int] -> Bool) [Int] [Int] -> Int
report valid a b
	| valid a = hd b
	= 0

go :: ([Int] -> Bool) Int -> Int
go valid n = report valid a b
where (a,b) = span (\x -> x < n) [1..]

Start = [go valid 50000 \\ valid <- [\l -> length l > 5, \l -> last l > 0]]
