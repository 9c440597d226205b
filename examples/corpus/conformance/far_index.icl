module far_index
// A constant index whose offset is near the end of the Ints, where it is never reached.
import Base

:: Triple = {u :: !Int, v :: !Int, w :: !Int}

read :: !{#Triple} !Int -> Int
read array n
	| n > 100 = let far = array.[536870911] in far.u * far.v + far.w
	= array.[0].u

write :: !*{#Int} !Int -> *{#Int}
write array n
	| n > 100 = {array & [536870909] = n, [536870910] = n + 1}
	= array

// Gives its argument, which no optimisation sees through.
opaque :: !Int -> Int
opaque n = if (n < 2) n (opaque (n / 2) + opaque (n - n / 2))

Start = (read (createArray (opaque 3) {u = 1, v = 2, w = opaque 3}) (opaque 4), write (createArray (opaque 3) 0) (opaque 4))
