module crowded_call
// The boxes stay shared, though a call passes a new node too, whose fields would not fit beside them.
import Base
:: R = R Int Int Int Int Int
mid :: R Real Real Real Real Real Real -> Real
mid (R a b c d e) x y z u v w
	| a > 0 = 1.0
	| b + c + d + e > 0 = 2.0
	= (x*1.5+y)*(z-1.25*u)*(v+w*1.125) + (x*2.5+y)*(z-2.25*u)*(v+w*2.125) + (x*3.5+y)*(z-3.25*u)*(v+w*3.125) + (x*4.5+y)*(z-4.25*u)*(v+w*4.125) + (x*5.5+y)*(z-5.25*u)*(v+w*5.125) + (x*6.5+y)*(z-6.25*u)*(v+w*6.125) + (x*7.5+y)*(z-7.25*u)*(v+w*7.125) + (x*8.5+y)*(z-8.25*u)*(v+w*8.125)
walk :: !Int Int Real Real Real Real Real Real -> Real
walk n k x y z u v w
	| n == 0 = 0.0
	#! a = mid (R n k k k k) x y z u v w
	#! b = walk (n-1) k x y z u v w
	#! c = mid (R n k n k k) x y z u v w
	= a+b+c
Start = walk 20000 (length [1..3]) 1.0 2.0 3.0 4.0 5.0 6.0
