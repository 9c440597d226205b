module closure_constants
// The constants in a shared closure are not copied into each thunk that applies it.
import Base
:: Box = Box (Int -> Int)
poly :: Int Int Int Int Int Int Int Int Int -> Int
poly a b c d e f g k x = sum [a, b, c, d, e, f, g, k] * x
make :: Int -> Box
make k = Box (poly 1 2 3 4 5 6 7 k)
fill :: !(Int -> Int) !Int !*{Int} -> *{Int}
fill f n a
	| n < 0 = a
	= fill f (n - 1) {a & [n] = at f n}
at :: (Int -> Int) !Int -> Int
at f n = f n
run :: Int !Int -> Int
run k n = case make k of Box f -> churn (fill f (n - 1) (createArray n 0)) (30 * n) []
churn :: !{Int} !Int ![Int] -> Int
churn a 0 l = a.[hd l]
churn a k l = churn a (k - 1) (if (k rem 9 == 0) [] [k : l])
Start = run (length [1 .. 3]) 50000
