module wrapping

import StdEnv, StdStrictLists, Debug, ClosureDebug, Wrap, Show

:: Colour = Red | Mix Colour Colour Colour Colour | Grey !Int !Colour
:: Mixed = {int :: !Int, list :: [Int], real :: !Real, char :: !Char, text :: !String, bool :: !Bool}
:: Knot = Knot Int [Int]
:: Opened = {line :: !Int, file :: !File}
:: Pair = {left :: !Int, right :: [Char]}

shown :: a -> String
shown value = foldr (+++) "" (debugShowWithOptions [DebugTerminator "", DebugMaxBreadth 8, DebugMaxDepth 6] value)

closures :: a -> String
closures value = foldr (+++) "" (closureDebugShowWithOptions ClosureShow [DebugTerminator ""] value)

later :: [Int] [Int] -> [Int]
later xs ys = if (isEmpty xs) ys (later (tl xs) [1 : ys])

// A lazy pattern on a cycle leaves an indirection to the knot, unless a pass or a collection removes it.
tied :: [Int] -> (Knot, Int)
tied xs = (knot, first)
where
	knot = tie [first : rest] xs
	(Knot first rest) = knot

tie :: [Int] [Int] -> Knot
tie cycle xs = if (isEmpty xs) (Knot 77 []) (tie cycle (tl xs))

showsItsValue :: !(!Knot, Int) -> Bool
showsItsValue (_, first) = [digit \\ digit <-: closures first | digit == '7'] == ['77']

// Reads on from a shared file that has been taken out of a record.
nextLine :: Opened -> String
nextLine opened = case shallowWrap opened of
	WrappedRecord _ fields = case shallowWrap` fields.[1] of
		WrappedFile file = fst (sfreadline file)
where
	shallowWrap` {node} = shallowWrap node

opened :: !*World -> (!Opened, !*World)
opened world
	# (_, file, world) = fopen "lines" FWriteText world
	# (_, world) = fclose (fwrites "first\nsecond" file) world
	# (_, file, world) = sfopen "lines" FReadText world
	= ({line = 1, file = snd (sfreadline file)}, world)

Start world
	# (opened, world) = opened world
	= say
		[ shown (1, 'c', True, 2.5, "text")
		, shown (Mix Red (Grey 3 Red) Red Red)
		, shown {int = 1, list = [2], real = 3.5, char = 'd', text = "e", bool = True}
		, shown [#1.5, 2.5]
		, shown [#{left = 1, right = ['a']}]
		, shown {#1, 2}
		, shown {!Red, Grey 1 Red}
		, shown {#{left = 1, right = ['a']}, {left = 2, right = []}}
		, shown (take 3 (iterate inc 1))
		, closures (1, later [2] [3])
		, toString (showsItsValue (tied [1]))
		, nextLine opened
		] world
