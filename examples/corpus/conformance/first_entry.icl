module first_entry
// Code blocks count back from a descriptor word to the entry without arguments, as GraphCopy does.
import Base

:: T = A | B Int | C Int Int

base :: !a -> Int
base _ = code {
	pushI 8
	get_node_arity 0
	mulI
	pushD_a 0
	subI
	pop_a 1
}

name :: !Int -> String
name _ = code {
.d 0 1 i
	jsr DtoAC
.o 1 0
}

Start = [name (base x) \\ x <- [A, B 1, C 1 2]]
