module saved_twice
// A frame that evaluates a node does not save again what it has on the stack.
import Base

// Gives its argument, which no optimisation sees through.
opaque :: !Int -> Int
opaque n | n < 0 = opaque (n+1) + opaque (n+2) = n

u l :== case l of [] -> 1; _ -> 2

f :: ![Int] ![Int] ![Int] Int -> Int
f a b c x
	#! p = opaque 3
	| p == 77 = 0
	| u a + u b + u c == 7777 = 1
	| x == 123456 = 2
	#! q = opaque 4
	| q == 99 = 5
	= 1 bitxor u a bitxor u b bitxor u c

chain :: !Int ![Int] Int -> [Int]
chain 0 l x = [x]
chain n l x
	#! a = [n:l]
	#! b = [n+1:l]
	#! c = [n+2:l]
	= chain (n-1) l (f a b c x)

Start = hd (chain (opaque 20000) [] (opaque 0)) + f [1..opaque 0] [1..opaque 1] [1..opaque 2] (opaque 1)
