module shared_constants
// A thunk holds a shared closure, not each constant of it.
import Base

:: K = A | B | C
:: Box = Box [Int]

wide :: K K K K K [Int] Int -> Int
wide a b c d e xs x = case a of
	A -> x + 1
	_ -> if (isEmpty xs) 0 x

use :: !(Int -> Int) [Int] -> [Int]
use f acc = case acc of
	[] -> []
	[x:xs] -> [x+1:xs]

step :: !(Int -> Int) !Int [Int] -> Box
step f n acc
	| f n < 0 = case step inc (n+1) acc of Box a -> Box [1:a]
	= Box (use f acc)

build :: !(Int -> Int) !Int [Int] -> [Int]
build f 0 acc | churn 500000 > 0 = acc
build f n acc
	= case step f n acc of Box a -> build f (n-1) a

go :: [Int] -> [Int]
go xs = build (wide A B C A B xs) 20000 [1]

churn :: !Int -> Int
churn n = length (filter isEven [1..n])

Start = hd (go [1..3] ++ [churn 10])
