module waiting_holders
// Allocating one node allocates its thunks, and so makes another node that holds them heavy.
import Base

:: Box = Box !Int
:: Light = Light Box Box Box Box Box Box Box Box Box Box Box Box
:: Heavy = Heavy !Int !Int !Int Box Box Box Box Box Box Box Box Box Box Box Box

// The first guards of these two keep them from being inlined.
use :: !Int Heavy -> Int
use n heavy
	| n < 0 = use (n + 1) heavy + use (n + 2) heavy
	= case heavy of Heavy _ _ _ p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 p11 = n + length [p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11]

first :: !Int Box Box Box Box Box Box Box Box Box Box Box Box -> Int
first n p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 p11
	| n < 0 = first (n + 1) p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 p11 p0 + first (n + 2) p11 p10 p9 p8 p7 p6 p5 p4 p3 p2 p1 p0
	= case p0 of Box i = n + i

one :: !Heavy -> Int
one (Heavy a b _ _ _ _ _ _ _ _ _ _ _ _ _) = a - b + 1

box :: !Int -> Box
box n = if (n < 2) (Box n) (case (box (n - 1), box (n - 2)) of (Box a, Box b) = Box (a + b))

nest :: !Int -> Int
nest 0 = 0
nest n
	# p0 = box 0
	# p1 = box 1
	# p2 = box 2
	# p3 = box 3
	# p4 = box 4
	# p5 = box 5
	# p6 = box 6
	# p7 = box 7
	# p8 = box 8
	# p9 = box 9
	# p10 = box 10
	# p11 = box 11
	#! light = Light p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 p11
	#! heavy = Heavy n n n p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 p11
	#! x = nest (n - one heavy)
	= case light of Light q0 q1 q2 q3 q4 q5 q6 q7 q8 q9 q10 q11 = use (first x q0 q1 q2 q3 q4 q5 q6 q7 q8 q9 q10 q11) heavy

Start = nest 4000
