module keepsake

// With no input, writes a graph as a string. Otherwise it reads one, and prints what the graph comes to.

import Base

:: Item = {label :: !String, weights :: !{#Real}, next :: [Int]}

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

upFrom :: Int -> [Int]
upFrom n = [n : upFrom (n + 1)]

describe :: (Item, Item) -> String
describe (a, b) = a.label +++ toString b.weights.[1] +++ " " +++ toString (b.next !! 2)

Start world
	# (console, world) = stdio world
	# (text, console) = freads console 10000
	#! count = size text
	#! item = {label = "box ", weights = {1.5, 2.5}, next = upFrom (count + 5)}
	# answer = if (count == 0) (toText (item, item)) (case fromText text of (pair, _) = describe pair)
	= snd (fclose (fwrites answer console) world)
