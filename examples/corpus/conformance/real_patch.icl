module real_patch
// A reused node's Real lies half in the argument block, which a constant must not share with it.
import Base

:: P = P !Real !Real | Q

pick :: Int *P -> *P
pick 0 p = p
pick n p = pick (n-1) p

step :: !*P -> *P
step (P a b) = P (a + 1.0) b
step Q = Q

bump :: !Int *P -> *P
bump 0 p = Q
bump 1 p = step p
bump n p = bump (n-2) p

Start
	#! x = bump 3 (pick 5 (P 1.1 2.0))
	#! y = bump 5 (pick 6 (P 3.1 4.0))
	= (x, y)
