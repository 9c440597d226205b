module waiting_flags
// Each level of a deep recursion waits with six Bools, not with the Reals that they compare.
import Base
deep :: !Int !Real -> Int
deep 0 x = size (toString x)
deep n x = after n x (x*2.0 < x*x) (x*3.0 < x+1.5) (x*4.0 < x+2.5) (x*5.0 < x+3.5) (x*6.0 < x+4.5) (x*7.0 < x+5.5)
after :: !Int !Real !Bool !Bool !Bool !Bool !Bool !Bool -> Int
after n x a b c d e f
  #! r = deep (n-1) (x+0.25)
  | r < 0 = 0
  | a && b = r + 1
  | c && d = r + 2
  | e && f = r + 3
  = r bitxor 5
Start = deep 20000 0.0
