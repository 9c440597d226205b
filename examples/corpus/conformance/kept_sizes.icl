module kept_sizes
// A frame that waits with strings and their sizes has no room left for gaps.
import Base

:: Answer = Yes | No

link :: !String !String !String !String !String !String !String !String !String !String !String !String !String !String !String !String Answer -> Answer
link s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 s12 s13 s14 s15 answer
	| size s0 + size s1 + size s2 + size s3 + size s4 + size s5 + size s6 + size s7 + size s8 + size s9 + size s10 + size s11 + size s12 + size s13 + size s14 + size s15 == 0 = No
	= case answer of
		Yes
			| toInt s0.[0] + toInt s1.[0] + toInt s2.[0] + toInt s3.[0] + toInt s4.[0] + toInt s5.[0] + toInt s6.[0] + toInt s7.[0] + toInt s8.[0] + toInt s9.[0] + toInt s10.[0] + toInt s11.[0] + toInt s12.[0] + toInt s13.[0] + toInt s14.[0] + toInt s15.[0] > 0
			-> Yes
		_ -> No

chain :: !String !String !String !String !String !String !String !String !String !String !String !String !String !String !String !String !Int Answer -> [Answer]
chain s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 s12 s13 s14 s15 0 answer = [answer]
chain s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 s12 s13 s14 s15 n answer = chain s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 s12 s13 s14 s15 (n - 1) (link s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 s12 s13 s14 s15 answer)

Start = chain (toString 0) (toString 1) (toString 2) (toString 3) (toString 4) (toString 5) (toString 6) (toString 7) (toString 8) (toString 9) (toString 10) (toString 11) (toString 12) (toString 13) (toString 14) (toString 15) 20000 Yes
