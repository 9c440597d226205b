implementation module given_back
// C hands two of its own arguments back, as results or to a callback. Copying the first moves the second.
import Base

foreign export same

same :: !{#Char} !{#Char} -> Int
same zeros text = if (zeros.[0] == '0' && text == "b" +++ toString (size zeros)) 1 0

swap :: !String !String -> (!String, !String)
swap a b = code {
	ccall swap "SS:VSS"
}

swapArrays :: !{#Real} !{#Real} -> (!{#Real}, !{#Real})
swapArrays a b = code {
	ccall swap "AA:VArAr"
}

handOn :: !String !String -> Int
handOn a b = code {
	ccall hand_on "GSS:I"
}

right :: !Int -> Int
right n
	# (zeros, text) = swap ("b" +++ toString n) (createArray n '0')
	# (large, small) = swapArrays (createArray 2 (toReal n)) (createArray n 0.5)
	# arrays = if (size large == n && size small == 2 && small.[1] == toReal n) 1 0
	= same zeros text + arrays + handOn (createArray n '0') ("b" +++ toString n)

Start = sum [right (1000 + 97 * n) \\ n <- [1 .. 100]]
