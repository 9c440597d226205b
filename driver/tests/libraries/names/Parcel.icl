implementation module Parcel

import StdEnv, StdFunc, graph_copy_with_names

(<*>) infixl 7 :: !Int !Int -> Int
(<*>) a b = a * b

multiples :: Int -> [Int]
multiples n = map (\m -> m * n) [1 ..]

pack :: Int -> Parcel
pack n
	#! numbers = multiples n
	#! function = (<*>) (n + 1)
	= Parcel numbers function {text = "box", weight = 1.5}

save :: !(!String, !{#DescInfo}, !{#String}) !*World -> *World
save (string, names, modules) world
	# (_, file, world) = fopen "parcel" FWriteData world
	# file = putAll [module_name \\ module_name <-: modules] (put file string)
	# file = putAll [name.di_name \\ name <-: names] file
	= snd (fclose (foldl (\file name -> fwritei name.di_prefix_arity_and_mod file) file [name \\ name <-: names]) world)
where
	put file text = fwrites text (fwritei (size text) file)
	putAll texts file = foldl put (fwritei (length texts) file) texts

load :: !*World -> (!(!*String, !*{#DescInfo}, !*{#String}), !*World)
load world
	# (_, file, world) = fopen "parcel" FReadData world
	# (string, file) = get file
	# (modules, file) = getAll file
	# (names, file) = getAll file
	# (numbers, file) = seqList [getInt \\ _ <- names] file
	# infos = {{di_prefix_arity_and_mod = number, di_name = name} \\ name <- names & number <- numbers}
	= ((string, infos, {module_name \\ module_name <- modules}), snd (fclose file world))
where
	getInt :: *File -> (Int, *File)
	getInt file = let (_, number, rest) = freadi file in (number, rest)
	get :: *File -> (.String, *File)
	get file = let (count, rest) = getInt file in freads rest count
	getAll :: *File -> ([String], *File)
	getAll file = let (count, rest) = getInt file in seqList (repeatn count get) rest
