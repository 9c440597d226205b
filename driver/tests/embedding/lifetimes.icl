// A library for lifetimes.c.
implementation module lifetimes

import Base

foreign export normalising
foreign export logging
foreign export setting
foreign export ticket
foreign export copied
foreign export inside
foreign export say
foreign export hoard

// Calls C without a `G`, while the runtime walks a list.
normalising :: !Int -> Int
normalising n = sum (normal [callback i \\ i <- [1 .. n]])
where
	normal :: !.a -> .a
	normal _ = code {
		push_a 0
		.d 1 0
		jsr _eval_to_nf
		.o 0 0
	}

	callback :: !Int -> Int
	callback _ = code {
		ccall host_callback "I:I"
	}

// For 0, it fails with its file open.
logging :: !Int -> Int
logging n
	# (_, file, world) = fopen "log" FWriteText (newWorld n)
	#! file = fwrites "quotient: " file
	# (closed, _) = fclose (fwritei (100 / n) file) world
	= if closed 1 -1

// Reads a number from a shared file, which stays open.
setting :: !Int -> Int
setting mode
	# (_, file) = open "setting" mode
	# (_, number, _) = read file
	= number
where
	open :: !String !Int -> (!Bool, !File)
	open _ _ = code {
		.d 1 1 i
		jsr openSF
		.o 0 3 b f
	}

	read :: !File -> (!Bool, !Int, !File)
	read _ = code {
		.d 0 2 f
		jsr readSFI
		.o 0 4 b i f
	}

newWorld :: !Int -> *World
newWorld _ = code {
	pop_b 1
	fillI 65536 0
}

// Writes so many lines.
say :: !Int -> Int
say n
	# (console, world) = stdio (newWorld n)
	# (failed, _) = ferror (lines n console)
	= if failed -1 n
where
	lines :: !Int !*File -> *File
	lines 0 console = console
	lines n console = lines (n - 1) (fwrites "from Clean\n" console)

firstTicket :: Int
firstTicket =: next 0
where
	next :: !Int -> Int
	next _ = code {
		ccall next_ticket "I:I"
	}

ticket :: !Int -> Int
ticket n = firstTicket + n

// Copies a graph with a thunk and a string.
copied :: !Int -> Int
copied n = case fromText (toText ("abc", [n ..])) of ((text, numbers), _) = lengthOf text + numbers !! 2
where
	lengthOf :: !String -> Int
	lengthOf text = size text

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

// The length of a string that C builds inside another.
inside :: !Int -> Int
inside n = size (buildInside (createArray n 'x'))
where
	buildInside :: !String -> String
	buildInside _ = code {
		ccall build_inside "S:S"
	}

hoard :: !Int -> Int
hoard n = length (reverse [1 .. n])
