module idle_registers
// What an evaluation routine pushes idly does not come on top of unboxed fields.
import Base

:: R = R !Real

opaque :: !Int -> Int
opaque n | size (toString n) > 20 = opaque (opaque (n / 10)) + 1 = n

opaqueReal :: !Int -> Real
opaqueReal n | size (toString n) > 20 = opaqueReal (opaque (n / 10)) + 1.0 = toReal n

u :: !R -> Int
u (R a) = toInt a

five :: !Int -> (!Int,!Int,!Int,!Int,!Int)
five n
	| size (toString n) > 20
		#! (a,b,c,d,e) = five (opaque (n / 10))
		= (b,c,d,e,a)
	= (n,n+1,n+2,n+3,n+4)

f :: !Int Int -> Int
f n x
	#! a0 = R (opaqueReal (n+0))
	#! a1 = R (opaqueReal (n+1))
	#! a2 = R (opaqueReal (n+2))
	#! (_,_,_,_,e) = five n
	| e == -77 = 0
	| x == 123456 = 2
	#! q = opaque 4
	| q == 99 = 5
	= e + u a0 + u a1 + u a2

chain :: !Int Int -> [Int]
chain 0 x = [x]
chain n x = chain (n-1) (f n x)

Start = hd (chain (opaque 4000) (opaque 0)) + f (opaque 1) (opaque 1)
