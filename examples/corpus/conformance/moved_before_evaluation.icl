module moved_before_evaluation
// A node that moves to another register for its evaluation stays there until its header is read.
import Base

:: Colour = Red | Green | Blue

pick :: [Int] ![Int] [Int] [Int] Colour !Int -> Int
pick a v b c x n
	| n > 0 = length a + length b + length c
	= weigh v (x=:Red)

weigh :: [Int] !Bool -> Int
weigh [] red = if red 1000 0
weigh [x:xs] red = x + weigh xs red

shade :: !Int -> Colour
shade n
	| n > 2 = shade (n - 3)
	| n == 0 = Red
	| n == 1 = Green
	= Blue

Start = [f [n] [1..n] [n,n] [7] (shade n) 0 \\ n <- [0..3], f <- fs]
fs =: [pick, \a b c d e n -> pick b a d c e (n+1)]
