module shared_block
// Thunks that return one closure share its block of arguments.
import Base

:: K = A | B | C

wide :: K K K K K K K K K K K K K K K K K K K K [Int] Int -> Int
wide a b c d e f g h i j k l m n o p q r s t xs x = case a of
	A -> length xs + x
	_ -> length [b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t]

pick :: !(Int -> Int) !Int -> (Int -> Int)
pick f n
	| f n > 0 = f
	= inc

build :: !(Int -> Int) !Int [Int -> Int] -> [Int -> Int]
build f 0 acc = acc
build f n acc = build f (n-1) [pick f n : acc]

force :: ![Int -> Int] !Int -> Int
force [] s = s
force [g:gs] s = force gs (g s)

go :: [Int] -> [Int -> Int]
go xs = build (wide A B C A B C A B C A B C A B C A B C A B xs) 20000 []

Start
	# fs = go [1..3]
	#! a = force fs 0
	#! b = length (filter isEven [1..2000000+a])
	= (a, b, force fs 1)
