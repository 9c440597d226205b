module carry_record
// Each level of a deep recursion waits with one node, not with all of that node's fields.
import Base

:: Row = Row !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int | NoRow

row :: !Int -> Row
row n = Row (n*3) (n*5) (n*7) (n*9) (n*11) (n*13) (n*15) (n*17) (n*19) (n*21) (n*23) (n*25) (n*27) (n*29) (n*31) (n*33)

blend :: !Row !Int -> Int
blend (Row a b c d e f g h i j k l m n o p) s
	= ((((((((((((((((s bitxor a) + b) bitxor c) + d) bitxor e) + f) bitxor g) + h) bitxor i) + j) bitxor k) + l) bitxor m) + n) bitxor o) + p)
blend NoRow s = s

digest :: !Int -> Int
digest 0 = 0
digest n
	#! r = row n
	#! s = digest (n - 1)
	= blend r s

Start = digest 20000
