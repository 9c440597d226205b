module late_push
// What an evaluation pushes along with its return address counts in the frame's waste.
import Base

:: T = D !T !Int | B !Int

weigh :: !Int -> Int
weigh n = size (toString n)

step :: T !Int !Int !Int !Int !Int !Int !Int -> T
step x a b c d e f g
	| c * d + e == 77777 = B (weigh (f + g) * weigh f + weigh g * weigh c + weigh d * weigh e)
	#! x = x
	#! r = size (toString (a + b))
	= D x r

chain :: !Int T -> [T]
chain 0 x = [x]
chain n x
	#! a = n bitand 7
	#! b = n bitand 3
	#! c = n bitand 1
	= chain (n - 1) (link x a b c)

link :: T !Int !Int !Int -> T
link x a b c = step x a b c (a+b) (a+c) (b+c) (a-b)

Start
	#! n = weigh 5
	#! t = step (B n) (n+1) (n+2) (n+3) (n+4) (n+5) (n+6) (n+7)
	= case chain 100000 t of [D _ r] = r
