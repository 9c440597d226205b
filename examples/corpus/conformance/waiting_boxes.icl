implementation module waiting_boxes
// A frame that waits does not hold both a box and the Real in it.
import Base

:: T = N | T Real Real Real Real Real Real Real Real !T !Real
:: P = P Real Real Real Real Real Real Real Real | Q

f :: !Int !P -> T
f 0 Q = N
f 0 (P a0 a1 a2 a3 a4 a5 a6 a7) = T a0 a1 a2 a3 a4 a5 a6 a7 N 0.0
f n _
	#! r = toReal n
	#! a0 = r+1.0
	#! a1 = r+2.0
	#! a2 = r+3.0
	#! a3 = r+4.0
	#! a4 = r+5.0
	#! a5 = r+6.0
	#! a6 = r+7.0
	#! a7 = r+8.0
	= g n a0 a1 a2 a3 a4 a5 a6 a7

g :: !Int Real Real Real Real Real Real Real Real -> T
g n a0 a1 a2 a3 a4 a5 a6 a7
	#! t = f (n-1) (P a0 a1 a2 a3 a4 a5 a6 a7)
	#! s = loop (n bitand 3) a0 a1 a2 a3 a4 a5 a6 a7
	= T a0 a1 a2 a3 a4 a5 a6 a7 t s

loop :: !Int Real Real Real Real Real Real Real Real -> Real
loop -1 a0 a1 a2 a3 a4 a5 a6 a7 = 0.0
loop i a0 a1 a2 a3 a4 a5 a6 a7
	| i == 0 = a0+a1+a2+a3+a4+a5+a6+a7
	= step i (a0+1.0) (a1+1.0) (a2+1.0) (a3+1.0) (a4+1.0) (a5+1.0) (a6+1.0) (a7+1.0)

step :: !Int !Real !Real !Real !Real !Real !Real !Real !Real -> Real
step i a0 a1 a2 a3 a4 a5 a6 a7 = loop (i-1) a0 a1 a2 a3 a4 a5 a6 a7

len :: !T !Int -> Int
len N n = n
len (T _ _ _ _ _ _ _ _ t _) n = len t (n+1)

Start = len (f 3000 Q) 0
