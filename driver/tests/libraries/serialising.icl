module serialising

import StdEnv, StdDynamic, Show, graph_copy, dynamic_string, graph_copy_with_names, symbols_in_program

:: Shape = Circle !Real | Box Int Int Int | Dot
:: Drawing = {title :: !String, shapes :: [Shape], grid :: !{#Int}}

area :: Shape -> Int
area (Circle radius) = toInt (3.0 * radius * radius)
area (Box width height _) = width * height
area Dot = 0

describe :: (Drawing, [Int], Int -> Int) -> String
describe (drawing, numbers, function)
	= each [drawing.title, each (map area drawing.shapes), toString drawing.grid.[1], each (take 3 numbers), toString (function 2)]

Start world
	# (symbols, world) = accFiles (read_symbols "/proc/self/exe") world
	#! drawing = {title = "plan", shapes = [Circle 2.0, Box 2 3 4, Dot], grid = {7, 8}}
	# value = (drawing, map ((*) (size symbols / size symbols + 1)) [1 ..], (+) 40)
	# (string, names, modules) = copy_to_string_with_names value
	= say
		[ "plain" <: describe (fst (copy_from_string (copy_to_string value)))
		, "names" <: describe (fst (copy_from_string_with_names string names modules symbols))
		, "dynamic" <: case string_to_dynamic (dynamic_to_string (dynamic (reverse [1, 2, 3], "four"))) of
			((_, _) :: (Int, Int)) = "wrong"
			((numbers, word) :: ([Int], String)) = each numbers +++ " " +++ word
		] world
