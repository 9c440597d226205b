// Each way in which the size of a Real shows in compiled code.
module traps

import Base, Shapes

lastField :: !Shape -> Int
lastField (Disc _ _ n) = n
lastField (Box _ _ n) = n
lastField (Grid _ _ n) = n

tagOf :: ![#Point] -> Int
tagOf [# {tag} : _] = tag

rowOf :: ![#Cell] -> Int
rowOf [# {row} : _] = row

// With -ou, a 64-bit compiler writes each constructor over the other.
:: *Unique = Ints !Int !Int !Int | Mixed !Real !Int !Int

step :: !Unique -> Unique
step (Ints i j k) = Mixed (toReal i + 0.1) j k
step (Mixed r j k) = Ints (entier r) j k

// Its arguments change places, and so their slots change widths.
turn :: !Int !Real !Int !Real -> (!Real, !Int)
turn 0 r i s = (r - s, i)
turn n r i s = turn (n - 1) s (i + n) r

// Thunks that hold Reals, behind lazy selectors.
divide :: !Real !Real [Real] -> ([Real], [Real])
divide _ _ [] = ([], [])
divide limit rise [r : rs]
	| r < limit = ([r : under], over)
	= (under, [r : over])
where
	(under, over) = divide (limit + rise) rise rs

constants :: (!Real, !Int, !Real)
constants =: (1.1, 2, 3.1)

// Selector thunks, which the collector resolves by the offsets in their descriptors.
selectors :: Point -> (Real, Int, Real)
selectors point = (point.x, point.tag, point.y)

collected :: !Point -> (Int, (Real, Int, Real))
collected point = let selected = lazily (selectors point) in (length (reverse [1 .. 50000]), selected)

lazily :: a -> a
lazily value = hd [value]

pointArray :: *{#Point}
pointArray = createArray 2 {x = 1.1, tag = 2, y = 3.1}

// Where its guard fails, the Real's slot is dead and holds something else.
guarded :: !Real [Int] -> Int
guarded r [i : _] | isLarge r = i
guarded _ _ = 0

isLarge :: !Real -> Bool
isLarge r = r * r > 5.0

// Written for a 32-bit compiler.
bits :: !Real -> (!Int, !Int)
bits _ = code { no_op }

Start =
	( ((weighed 7).count, (ranged 8).high, (weighed 9).weight, map lastField (shapes 10))
	, (tagOf (points 20), rowOf (cells 21))
	, map step [Ints 3 4 5, Mixed 1.1 6 7]
	, (turn 3 1.5 0 0.25, divide 2.1 1.0 [1.1, 5.1, 3.1, 9.1], constants)
	, collected {x = 4.1, tag = 5, y = 6.1}
	, ({pointArray & [1].y = 7.1}.[1], [# 1.1, 2.1], bits 1.1)
	, (guarded 1.0 [1], guarded 3.0 [7], guarded 3.0 [])
	)
