module kept_headers
// The distance of a header that is kept beside its node leaves no room for a gap.
import Base

:: T = A Int T | B !Int | C
:: Box a = Box a

opaque :: !Int -> Int
opaque n = size (toString n) + n - 1

busy :: !Int !Int -> Int
busy a b | a <= 0 = b
	= busy (a-2) (busy (a-3) (b+1)) bitand 255 - 1

value :: !T -> Int
value (A _ _) = 1
value (B i) = i
value C = 2

make :: !Int -> T
make n | n > 1000 = C
	| n > 500 = A n (make (n+1))
	= B n

step :: !T !T !String !T !T !T !T !T !T T !String -> T
step q0 q1 q2 q3 q4 q5 q6 q7 q8 x q9
	| (value q0) + (value q1) + (size q2) + (value q3) + (value q4) + (value q5) + (value q6) + (value q7) + (value q8) + (size q9) == 77777 = C
	= case x of
		B i -> B (i + (value q4) + (value q6) + (value q5))
		A a b -> if (busy a 1 > 3) x b
		C -> C

link :: T !Int -> T
link x p0
	#! v0 = busy (p0 bitand 1) p0
	#! v1 = busy (p0 bitand 1) p0
	#! v2 = busy (v0 bitand 1) v0
	= step (make p0) (make (v1 * 45)) (toString v0) (make (v0 * 8)) (make v2) (make (v0 + p0)) (make (p0 * 43)) (make v2) (make v0) x (toString (v0 + v1))

chain 0 b = b
chain d (Box x)
	#! p0 = opaque 0
	= chain (d-1) (Box (link x p0))

test :: !Int -> Int
test d
	| d == 12345 = value (step (make d) (make d) (toString d) (make d) (make d) (make d) (make d) (make d) (make d) (make d) (toString d))
	= case chain d (Box (make (opaque 1))) of Box x -> value x

Start = test (opaque 99995)
