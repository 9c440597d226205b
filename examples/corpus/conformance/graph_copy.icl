module graph_copy

// The two labels behind the library GraphCopy: every kind of node goes to a string and back.

import Base, Report

:: Colour = Red | Green | Blue
:: Wide = Wide Int Char Bool Real String
:: Mixed = {name :: !String, height :: !Real, count :: !Int, rest :: [Int]}
:: Point = {x :: !Real, y :: !Int}
:: Tree = Tip | Fork Tree Tree
:: Deep = Bottom | Deep !Deep !Int

toText :: !.a -> *String
toText _ = code {
	.d 1 0
		jsr _copy_graph_to_string
	.o 1 0
}

fromText :: !String -> (.a, !Int)
fromText _ = code {
	.d 1 0
		jsr _copy_string_to_graph
	.o 1 0
		pushI 0
}

copy :: !a -> a
copy value = case fromText (churn 300 (toText value)) of (result, _) = churn 300 result

// Evaluates a list and its elements.
whole :: ![a] -> [a]
whole list | all list = list
where
	all :: [a] -> Bool
	all [] = True
	all [first : more] = after first more

	after :: !a [a] -> Bool
	after _ more = all more

place :: Colour -> Int
place Red = 0
place Green = 1
place Blue = 2

upFrom :: Int -> [Int]
upFrom n = [n : upFrom (n + 1)]

scaled :: !Real !Int Int -> Real
scaled factor n offset = factor * toReal (n + offset)

weigh :: Int Int Int Int -> Int
weigh a b c d = a + 10 * b + 100 * c + 1000 * d

split :: Int -> (Int, Int)
split n | n > 0 = (n / 10, n rem 10)

ring :: Int -> [Int]
ring n = let cells = [n, n + 1, n + 2 : cells] in cells

// It has 2^n leaves, and n + 1 nodes.
doubled :: !Int -> Tree
doubled 0 = Tip
doubled n
	#! half = doubled (n - 1)
	= Fork half half

height :: Tree -> Int
height Tip = 0
height (Fork _ right) = 1 + height right

nest :: !Int !Deep -> Deep
nest 0 deep = deep
nest n deep = nest (n - 1) (Deep deep n)

total :: !Int !Deep -> Int
total sum Bottom = sum
total sum (Deep deep n) = total (sum + n) deep

constant :: Int -> String
constant _ = "a literal, which lies outside the heap and is written once"

Start world = report
	[ "boxes" <: (copy (whole [1, -2, 2147483647]), copy (whole ['a', 'z']), copy (whole [1.5, -0.25]))
	, "truths" <: copy (whole [True, False])
	, "strings" <: copy (whole ["", "a", "four", "seven.."])
	, "enumeration" <: map place (copy (whole [Blue, Red, Green]))
	, "wide" <: case copy (Wide 1 'b' True 2.5 "e") of Wide a b c d e = ((a, b), (c, d), e)
	, "record" <: case copy [mixed] of [m] = ((m.name, m.height), m.count, m.rest)
	, "unboxed arrays" <: (elements (copy ints), elements (copy reals), elements (copy truths))
	, "boxed array" <: elements (copy boxed)
	, "record arrays" <: ([(p.x, p.y) \\ p <-: copy points], [(m.name, m.count, m.rest) \\ m <-: copy mixtures])
	, "endless" <: take 4 (copy (upFrom 7))
	, "thunks" <: copy [scaled 1.5 (churn 1 3) 1, scaled (churn 1 0.5) 2 2]
	, "failing thunk" <: length (copy [abort "evaluated", 1])
	, "selectors" <: let (tens, ones) = split (churn 1 42) in copy [ones, tens]
	, "partial" <: [f 4 \\ f <- copy (whole [weigh 1 2 3, (+) 1, \n -> n * n])]
	, "bare function" <: copy weigh 4 3 2 1
	, "cycle" <: let cells = ring 5 in (cells !! 4, take 7 (copy cells))
	, "sharing" <: (height (copy (doubled 40)), size (toText (doubled 40)) < 1000)
	, "shared literal" <: let many = whole (map constant [1 .. 50]) in (size (toText many) < 1000, last (copy many))
	, "deep" <: total 0 (copy (nest 3000 Bottom))
	, "original" <: let cells = whole [1 .. 5] in (size (toText cells) > 0, cells)
	] world
where
	mixed = {name = "tower", height = 12.5, count = 3, rest = [4, 5]}

	elements array = [element \\ element <-: array]

	ints :: {#Int}
	ints = {1, 2, 3}
	reals :: {#Real}
	reals = {0.5, 1.5}
	truths :: {#Bool}
	truths = {True, False, True, True, False}
	boxed :: {[Int]}
	boxed = {[], take 2 (upFrom 1)}
	points :: {#Point}
	points = {{x = 1.5, y = 2}, {x = 3.5, y = 4}}
	mixtures :: {#Mixed}
	mixtures = {mixed, {mixed & name = "mast", count = 9}}
