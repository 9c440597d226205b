module shared_boxes_inlined
// Two boxes that reach many inlined calls are not built again for each.
import Base

pick :: !Bool a a -> a
pick c a b = if c a b

put :: (Int a -> Bool) a a !Int !*{a} -> *{a}
put ok a b i arr
	#! x = pick (i rem 3 == 0) a b
	| ok i x = {arr & [i] = x}
	= arr

row :: !Int !*{Real} -> *{Real}
row i arr
	# a = 1.5
	# b = 2.5
	#! arr = put ok a b (i+0) arr
	#! arr = put ok a b (i+1) arr
	#! arr = put ok a b (i+2) arr
	#! arr = put ok a b (i+3) arr
	#! arr = put ok a b (i+4) arr
	#! arr = put ok a b (i+5) arr
	#! arr = put ok a b (i+6) arr
	#! arr = put ok a b (i+7) arr
	#! arr = put ok a b (i+8) arr
	#! arr = put ok a b (i+9) arr
	#! arr = put ok a b (i+10) arr
	#! arr = put ok a b (i+11) arr
	#! arr = put ok a b (i+12) arr
	#! arr = put ok a b (i+13) arr
	#! arr = put ok a b (i+14) arr
	#! arr = put ok a b (i+15) arr
	#! arr = put ok a b (i+16) arr
	#! arr = put ok a b (i+17) arr
	#! arr = put ok a b (i+18) arr
	#! arr = put ok a b (i+19) arr
	= arr

ok :: Int Real -> Bool
ok i x = x * toReal i > -1.0

rows :: !Int !*{Real} -> *{Real}
rows i arr | i == 1000 = arr
	= rows (i+20) (row i arr)

total :: !{Real} !Int !Real -> Real
total a i s | i < 0 = s
	= total a (i-1) (s + a.[i])

Start = total (rows 0 (createArray 1000 0.0)) 999 0.0
