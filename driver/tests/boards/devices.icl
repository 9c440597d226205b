// Uses all of the module Board on an mps2-an385, whose first SRAM stands in for registers.
module devices

import Base, Board

Scratch :== 0x20000000
SetPending :== 0xE000E200
// Counts hundredths of a second.
Hundredths :== 0x40028014

raise :: !Int !*World -> *World
raise interrupt world = delayMicroseconds 10 (writeWord SetPending (1 << interrupt) world)

registers :: !*World -> (![Int], !*World)
registers world
	# world = writeByte (Scratch + 1) 0x1FF (writeHalf (Scratch + 2) 0x8001 (writeWord Scratch 7 world))
	# (byte, world) = readByte (Scratch + 1) world
	# (half, world) = readHalf (Scratch + 2) world
	# world = writeField (Field Scratch 4 8) 0x112 world
	# (field, world) = readField (Field Scratch 0 16) (modifyWord Scratch (\word -> word + 1) world)
	# (whole, world) = readField (Field Scratch 0 32) (awaitWord Scratch (\word -> word < 0) world)
	= ([byte, half, field, whole], world)

timed :: (*World -> *World) !*World -> (!Int, !*World)
timed action world
	# (start, world) = readWord Hundredths world
	# (end, world) = readWord Hundredths (action world)
	= ((end - start + 5) / 10, world)

drain :: !*World -> (![(Int, Int)], !*World)
drain world
	# (more, world) = hasEvent world
	| not more = ([], world)
	# (Event interrupt word, world) = nextEvent world
	# (later, world) = drain world
	= ([(interrupt, word) : later], world)

// One more than the queue holds.
flood :: !Int !*World -> *World
flood 33 world = world
flood count world = flood (count + 1) (raise 20 (writeWord Scratch count world))

Start :: *World -> ([Int], [Int], Bool, [(Int, Int)])
Start world
	# (words, world) = registers world
	# (long, world) = timed (delayMilliseconds 800) world
	# (short, world) = timed (delayMicroseconds 100000) world
	# (doubled, world) = timed (\world -> delayMilliseconds 100 (setClock 50000000 world)) world
	# (flooded, world) = drain (flood 0 (listen 20 Scratch world))
	# (watched, world) = drain (raise 21 (watch 21 (raise 21 (raise 21 (watch 21 world)))))
	= (words, [long, short, doubled], [word \\ (20, word) <- flooded] == [0 .. 32], watched)
