module reloaded_values
// A frame that waits does not hold a value both in its slot and among its pushed registers.
import Base

:: R = R !Real

opaque :: !Int -> Int
opaque n | size (toString n) > 20 = opaque (opaque (n / 10)) + 1 = n

opaqueReal :: !Int -> Real
opaqueReal n | size (toString n) > 20 = opaqueReal (opaque (n / 10)) + 1.0 = toReal n

u :: !R -> Int
u (R a) = toInt a

f :: !Int Int -> Int
f n x
	#! a0 = R (opaqueReal (n+0))
	#! a1 = R (opaqueReal (n+1))
	#! a2 = R (opaqueReal (n+2))
	#! a3 = R (opaqueReal (n+3))
	#! a4 = R (opaqueReal (n+4))
	#! a5 = R (opaqueReal (n+5))
	#! p = opaque 3
	| p == 77 = 0
	| u a0 + u a1 + u a2 + u a3 + u a4 + u a5 == -7777 = 1
	| x == 123456 = 2
	#! q = opaque 4
	| q == 99 = 5
	= u a0 + u a1 + u a2 + u a3 + u a4 + u a5

chain :: !Int Int -> [Int]
chain 0 x = [x]
chain n x = chain (n-1) (f n x)

Start = hd (chain (opaque 4000) (opaque 0)) + f (opaque 1) (opaque 1)
