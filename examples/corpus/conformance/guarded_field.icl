module guarded_field
// A loop reads a field only after a test of the constructor, which both arms of an if make.
import Base
:: Weights = Table !{#Int} | Uniform !Int
table (Table a) = a
uniform (Uniform _) = True
uniform _ = False
total :: !Weights !Int -> Int
total w n
	#! start = if (uniform w) n 0
	= go 0 (start + n*n)
where
	go :: !Int !Int -> Int
	go i acc
		| i >= n = acc
		#! k = if (isOdd i) (size (table w)) (2 * size (table w))
		= go (i+1) (acc + k + (table w).[i])
Start = [total w n \\ (w,n) <- reverse [(Table {1,2,3},3),(Uniform 12,0)]]
