module cyclic_root
// For a cyclic update of a boxed record, the compiler puts too large a thunk in the function's root.
import Base

:: Triple = !{a :: Int, b :: Int, c :: Int}

counted :: Triple -> Triple
counted old = new where new = {old & a = new.c + 1, b = new.a + 1}

Start = [counted {a = 0, b = 0, c = i} \\ i <- [1 .. 3]]
