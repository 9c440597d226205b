module two_strings
// Counts the calls in which C does not see its two strings, as a collection has moved one. There are none.
import Base

first :: !String !String -> Int
first a b = code {
	ccall first_bytes "ss:I"
}

loop :: !Int !Char !String [a] a !*{[a]} !Int -> Int
loop n c s r x kept bad
	#! t = toString c
	| n <= 0 = bad + size t
	#! l = [x,x,x,x,x,x,x,x,x,x,x,x,x,x,x,x,x,x,x,x,x:r]
	#! kept = {kept & [0] = l}
	= loop (n - 1) c s r x kept (if (first s t == 97 * 256 + 98) bad (bad + 1))

Start = loop 1000 'b' (createArray 1000 'a') [] 'x' (createArray 1 []) 0 - 1
