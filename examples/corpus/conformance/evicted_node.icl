module evicted_node
// A node that has been pushed out of its register gives up its slot to be evaluated.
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

step :: !Int !Int !Int !Real !Int !Real T !Int -> T
step q0 q1 q2 q3 q4 q5 x q6
	| q0+q1+q2+(toInt q3)+q4+(toInt q5)+q6 == 77777 = C
	= case x of
		B i
			#! r = busy 0 (i)
			-> B r
		_ -> C

link :: T !Int !Int !Int !Int -> T
link x p0 p1 p2 p3
	#! v0 = busy (p1 bitand 1) p2
	#! v1 = busy (v0 bitand 1) p0
	= step (v0 + p1) (v1 + p0) (p0 + p1) (toReal (p2 * 14)) (v0 + v0) (toReal (p0 + p1)) x p1

chain 0 b = b
chain d (Box x)
	#! p0 = opaque 0
	#! p1 = opaque 1
	#! p2 = opaque 2
	#! p3 = opaque 3
	= chain (d-1) (Box (link x p0 p1 p2 p3))

test :: !Int -> Int
test d
	| d == 12345 = value (step (opaque 1) (opaque 1) (opaque 1) (toReal d) (opaque 1) (toReal d) (make d) (opaque 1))
	= case chain d (Box (make (opaque 1))) of Box x -> value x

Start = test (opaque 99995)
