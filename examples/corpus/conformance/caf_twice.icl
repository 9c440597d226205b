module caf_twice
// A CAF that is needed during its own evaluation is filled twice. It and the CAFs before it must survive collections.
import Base

next_visit :: !Int -> Int
next_visit unused = code {
	ccall next_visit "I:I"
}

earlier :: [Int]
earlier =: [1000 .. 1009]

table :: [Int]
table =: if (next_visit 0 == 0) (extend table) [2000, 2001]

extend :: ![Int] -> [Int]
extend list = [sum list : list]

Start = (sum earlier, table, length (reverse [1 .. 200]), earlier, table)
