implementation module waiting_gaps
// A frame whose boxes have all become Reals has no room for gaps as well.
import Base

nest :: !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int
	Real Real Real Real Real Real Real Real Real Real Real Real -> Int
nest n b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 b10 a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11
	| n == 0 = length (reverse [1 .. opaque 2000]) - 2000
	#! s = spin (n bitand 1)
	#! d = b0*s + b1*s + b2*s + b3*s + b4*s + b5*s + b6*s + b7*s + b8*s + b9*s + b10*s
	#! t = nest (n - 1 + d) d d d d d d d d d d d a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11
	| t < 0 = toInt (a0 + a1 + a2 + a3 + a4 + a5 + a6 + a7 + a8 + a9 + a10 + a11)
	= t + 1

spin :: !Int -> Int
spin 0 = 0
spin n = opaque (spin (n - 1))

// Gives its argument, which no optimisation sees through.
opaque :: !Int -> Int
opaque n = if (n < 2) n (opaque (n / 2) + opaque (n - n / 2))

Start = nest (opaque 3000) 1 1 1 1 1 1 1 1 1 1 1 0.5 1.5 2.5 3.5 4.5 5.5 6.5 7.5 8.5 9.5 10.5 11.5
