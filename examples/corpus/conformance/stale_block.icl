// A unique node changes its constructor while a dead copy of it, which shares its argument block, is still reachable.
module stale_block
import Base

:: T = A Int [Int] [Int] | B Int !Int !Int
:: *R = { node :: *T, name :: !String }

make :: Int -> *R
make n
	| n < 0 = make (n + 1)
	= { node = cell n, name = toString n }

cell :: Int -> *T
cell n
	| n < 0 = cell (n + 1)
	| isEven n = A n [n] [n, n]
	= B n (n + 1) (n + 2)

turn :: *T -> *T
turn (A a b c) = B a (sum b) (sum c)
turn (B a b c) = A a [b .. b + 3] [c .. c + 3]

churn :: !Int -> Int
churn n = length (reverse [1 .. n])

show :: !T !Int -> [Int]
show (A a b c) k = [a, sum b, sum c, k]
show (B a b c) k = [a, b, c, k]

after :: String !T String -> ([Int], String, String)
after s t u
	#! k = churn 1000
	#! k = k + churn 1000
	= (show t k, s, u)

one :: Int -> ([Int], String, String)
one n = wait (turn node) name
where
	{node, name} = make n

wait :: T String -> ([Int], String, String)
wait t s
	| size (toString (churn 3)) > 5 = wait t s
	| churn 2 == 7 = ([], s, s)
	= after s t s

Start = map one [1000, 1001]
