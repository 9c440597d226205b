module shared_boxes
// All thunks of a long list share eight boxes, though their code is too large to copy.
import Base

big :: Real Real Real Real Real Real Real Real !Int -> Real
big a b c d e f g h n
	| n == -1 = sin (a*1.0 + b) / cos (c - d*1.0) + e*f - g*h
	| n == -2 = sin (a*2.0 + b) / cos (c - d*2.0) + e*f - g*h
	| n == -3 = sin (a*3.0 + b) / cos (c - d*3.0) + e*f - g*h
	| n == -4 = sin (a*4.0 + b) / cos (c - d*4.0) + e*f - g*h
	| n == -5 = sin (a*5.0 + b) / cos (c - d*5.0) + e*f - g*h
	| n == -6 = sin (a*6.0 + b) / cos (c - d*6.0) + e*f - g*h
	| n == -7 = sin (a*7.0 + b) / cos (c - d*7.0) + e*f - g*h
	| n == -8 = sin (a*8.0 + b) / cos (c - d*8.0) + e*f - g*h
	| n == -9 = sin (a*9.0 + b) / cos (c - d*9.0) + e*f - g*h
	| n == -10 = sin (a*10.0 + b) / cos (c - d*10.0) + e*f - g*h
	| n == -11 = sin (a*11.0 + b) / cos (c - d*11.0) + e*f - g*h
	| n == -12 = sin (a*12.0 + b) / cos (c - d*12.0) + e*f - g*h
	| n == -13 = sin (a*13.0 + b) / cos (c - d*13.0) + e*f - g*h
	| n == -14 = sin (a*14.0 + b) / cos (c - d*14.0) + e*f - g*h
	| n == -15 = sin (a*15.0 + b) / cos (c - d*15.0) + e*f - g*h
	| n == -16 = sin (a*16.0 + b) / cos (c - d*16.0) + e*f - g*h
	| n == -17 = sin (a*17.0 + b) / cos (c - d*17.0) + e*f - g*h
	| n == -18 = sin (a*18.0 + b) / cos (c - d*18.0) + e*f - g*h
	| n == -19 = sin (a*19.0 + b) / cos (c - d*19.0) + e*f - g*h
	| n == -20 = sin (a*20.0 + b) / cos (c - d*20.0) + e*f - g*h
	| n == -21 = sin (a*21.0 + b) / cos (c - d*21.0) + e*f - g*h
	| n == -22 = sin (a*22.0 + b) / cos (c - d*22.0) + e*f - g*h
	| n == -23 = sin (a*23.0 + b) / cos (c - d*23.0) + e*f - g*h
	| n == -24 = sin (a*24.0 + b) / cos (c - d*24.0) + e*f - g*h
	| n == -25 = sin (a*25.0 + b) / cos (c - d*25.0) + e*f - g*h
	| n == -26 = sin (a*26.0 + b) / cos (c - d*26.0) + e*f - g*h
	| n == -27 = sin (a*27.0 + b) / cos (c - d*27.0) + e*f - g*h
	| n == -28 = sin (a*28.0 + b) / cos (c - d*28.0) + e*f - g*h
	| n == -29 = sin (a*29.0 + b) / cos (c - d*29.0) + e*f - g*h
	| n < 0 = 0.0
	= a + b + c + d + e + f + g + h

gen :: Real Real Real Real Real Real Real Real !Int -> [Real]
gen a b c d e f g h n
	| n == 0 = []
	= [big a b c d e f g h n : gen a b c d e f g h (n-1)]

Start = let l = gen 1.0 2.0 3.0 4.0 5.0 6.0 7.0 8.0 50000 in (length l, sum l)
