module fused_case
// Where a `case` can fail in fused code, the compiler leaves the `.d` out.
import Base

matches :: Int [Int] -> [Int]
matches k [] = []
matches k [x : xs] = if (x == k) [x] (matches k xs)

first :: [Int] -> Int
first [x : _] = x

Start = first (matches 3 [1 .. 5])
