module real_halves
// A frame that waits does not hold a Real both whole and as two words.
import Base

:: B = B !Real
:: R = {v :: !Real, k :: !Int}

f :: !Int !*{#R} -> (!Real,!*{#R})
f 0 a = (0.5,a)
f n a
	#! (e0,a) = a![0]
	#! (e1,a) = a![1]
	#! b0 = B e0.v
	#! b1 = B e1.v
	| n < 0 = (0.0,a)
	#! (r,a) = f (n-1) a
	| r < 0.0 = (r,a)
	= case b0 of B x -> case b1 of B y -> (r+x+y, {a & [1] = {v=x,k=0}, [0] = {v=y,k=1}})

Start = fst (f 5000 (createArray 2 {v=1.0,k=0}))
