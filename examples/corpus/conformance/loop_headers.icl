module loop_headers
// A loop does not wait with a node, its header and that header's distance from a descriptor.
import Base

:: Tag = A | B | C | D Int

walk :: !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag !Tag ![Int] -> [Tag]
walk n0 n1 n2 n3 n4 n5 n6 n7 n8 n9 n10 n11 n12 n13 n14 n15 n16 n17 n18 n19 [] = [n0, n1, n2, n3, n4, n5, n6, n7, n8, n9, n10, n11, n12, n13, n14, n15, n16, n17, n18, n19]
walk n0 n1 n2 n3 n4 n5 n6 n7 n8 n9 n10 n11 n12 n13 n14 n15 n16 n17 n18 n19 [x : xs]
	| n0=:A = [D 0]
	| n1=:A = [D 1]
	| n2=:A = [D 2]
	| n3=:A = [D 3]
	| n4=:A = [D 4]
	| n5=:A = [D 5]
	| n6=:A = [D 6]
	| n7=:A = [D 7]
	| n8=:A = [D 8]
	| n9=:A = [D 9]
	| n10=:A = [D 10]
	| n11=:A = [D 11]
	| n12=:A = [D 12]
	| n13=:A = [D 13]
	| n14=:A = [D 14]
	| n15=:A = [D 15]
	| n16=:A = [D 16]
	| n17=:A = [D 17]
	| n18=:A = [D 18]
	| n19=:A = [D 19]
	| x < 0 = []
	| n0=:B = [D 100]
	| n1=:B = [D 101]
	| n2=:B = [D 102]
	| n3=:B = [D 103]
	| n4=:B = [D 104]
	| n5=:B = [D 105]
	| n6=:B = [D 106]
	| n7=:B = [D 107]
	| n8=:B = [D 108]
	| n9=:B = [D 109]
	| n10=:B = [D 110]
	| n11=:B = [D 111]
	| n12=:B = [D 112]
	| n13=:B = [D 113]
	| n14=:B = [D 114]
	| n15=:B = [D 115]
	| n16=:B = [D 116]
	| n17=:B = [D 117]
	| n18=:B = [D 118]
	| n19=:B = [D 119]
	= walk n0 n1 n2 n3 n4 n5 n6 n7 n8 n9 n10 n11 n12 n13 n14 n15 n16 n17 n18 n19 xs

level :: [Tag] !Int -> Int
level _ 0 = 0
level tags=:[n0, n1, n2, n3, n4, n5, n6, n7, n8, n9, n10, n11, n12, n13, n14, n15, n16, n17, n18, n19 : _] n = length (walk n0 n1 n2 n3 n4 n5 n6 n7 n8 n9 n10 n11 n12 n13 n14 n15 n16 n17 n18 n19 [level tags (n - 1), 1])

Start = level [if (i > 0) C (D i) \\ i <- [1 .. 20]] 10000
