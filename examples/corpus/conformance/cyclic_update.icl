module cyclic_update
// For a lazy update of a record in a cycle, the compiler creates too small a node.
import Base

:: Ring = {name :: String, next :: Ring, previous :: Ring, count :: Int, key :: Int}
:: Tally = {first :: Int, other :: Int, all :: [Int]}

ring :: Int Ring -> [Int]
ring n old = [new.count, new.next.key, new.previous.count]
where
	new = {old & next = new, previous = new, count = n + 1, key = n * 2}

tally :: Int Tally -> [Int]
tally n old = take 3 new.all
where
	new = {old & first = n + 1, all = [new.first : new.all]}

blank = {name = "blank", next = blank, previous = blank, count = 0, key = 0}

Start = [ring n blank ++ tally n {first = 0, other = 0, all = []} \\ n <- [1 .. 2]]
