module backslash_name
// The name of a function that may fail to match is written without escapes.
import Base

(/\) infixl 3 :: Int Int -> Int
(/\) 1 b = b

(\/) infixl 2 :: Int Int -> Int
(\/) 1 b = b

Start = 1 /\ 2 \/ 3
