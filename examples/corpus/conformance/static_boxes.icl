module static_boxes
// Constant boxes that many thunks share are not built anew for each.
import Base

make :: !Int ![Real] Real Real Real Real Real Real Real Real Real Real Real Real -> [Real]
make 0 acc a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 = acc
make n acc a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 = make (n - 1) (push (n bitand 3) n acc a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11) a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11

push :: !Int !Int [Real] Real Real Real Real Real Real Real Real Real Real Real Real -> [Real]
push i n acc a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11
	| i > 0 = push (i - 1) n acc a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 a0
	| n < 0 = [x + 1.0 \\ x <- push i (n + 1) acc a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11]
	= [total n a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 : acc]

total :: !Int Real Real Real Real Real Real Real Real Real Real Real Real -> Real
total n a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11
	| n > 0 = toReal (opaque (n bitand 1))
	= a0 + a1 + a2 + a3 + a4 + a5 + a6 + a7 + a8 + a9 + a10 + a11

// Gives its argument, which no optimisation sees through.
opaque :: !Int -> Int
opaque n = if (n < 2) n (opaque (n / 2) + opaque (n - n / 2))

Start = sum (reverse (make (opaque 1000) [] 0.5 1.5 2.5 3.5 4.5 5.5 6.5 7.5 8.5 9.5 10.5 11.5)) + sum (push (opaque 2) (opaque 3) [] 1.25 2.25 3.25 4.25 5.25 6.25 7.25 8.25 9.25 10.25 11.25 12.25)
