// A library for host.c.
implementation module exports

import Base

foreign export total
foreign export depth
foreign export quotient
foreign export hoard
foreign export square
foreign export twice
foreign export join
foreign export scale
foreign export around
foreign export blindly

// Allocates much, and keeps little.
total :: !Int -> Int
total n = foldl (\sum part -> sum + length part) 0 [reverse [1 .. i rem 7] \\ i <- [1 .. n]]

// Takes stack, and no heap. It does not end for a negative number.
depth :: !Int -> Int
depth 0 = 0
depth n = (depth (n - 1) bitxor n) * 3

quotient :: !Int !Int -> Int
quotient a b
	| a < 0 = abort "no negative numbers\n"
	= a / b

hoard :: !Int -> Int
hoard n = length (reverse [1 .. n])

// A failure leaves part of this CAF under evaluation.
squares :: [Int]
squares =: [if (n == 5) (abort "five") (n * n) \\ n <- [0 ..]]

square :: !Int -> Int
square n = squares !! n

twice :: !String -> String
twice text = text +++ text

join :: !String !String -> String
join first second = first +++ second

scale :: !Real !{#Real} !Int !Int !Int !Int -> (!{#Real}, !Real, !{#Int})
scale factor numbers a b c d = ({factor * number \\ number <-: numbers}, sqrt factor, {d, c, b, a})

around :: !Int -> Int
around n
	#! list = reverse [1 .. 10]
	#! inner = call n
	= inner + sum list
where
	call :: !Int -> Int
	call _ = code {
		ccall host_callback "GI:I"
	}

blindly :: !Int -> Int
blindly _ = code {
	ccall host_callback "I:I"
}
