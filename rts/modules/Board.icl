implementation module Board

// It imports nothing, so it goes with any standard library. The actions are calls of the runtime's C, in `devices`,
// which the optimiser never moves, merges or drops.

readByte :: !Address !*World -> (!Int, !*World)
readByte _ _ = code {
	ccall clean_load_byte "I:I:A"
}

readHalf :: !Address !*World -> (!Int, !*World)
readHalf _ _ = code {
	ccall clean_load_half "I:I:A"
}

readWord :: !Address !*World -> (!Int, !*World)
readWord _ _ = code {
	ccall clean_load_word "I:I:A"
}

writeByte :: !Address !Int !*World -> *World
writeByte _ _ _ = code {
	ccall clean_store_byte "II:V:A"
	fill_a 0 1
	pop_a 1
}

writeHalf :: !Address !Int !*World -> *World
writeHalf _ _ _ = code {
	ccall clean_store_half "II:V:A"
	fill_a 0 1
	pop_a 1
}

writeWord :: !Address !Int !*World -> *World
writeWord _ _ _ = code {
	ccall clean_store_word "II:V:A"
	fill_a 0 1
	pop_a 1
}

modifyWord :: !Address !(Int -> Int) !*World -> *World
modifyWord address change world
	# (word, world) = readWord address world
	= writeWord address (change word) world

awaitWord :: !Address !(Int -> Bool) !*World -> *World
awaitWord address passes world
	# (word, world) = readWord address world
	| passes word = world
	= awaitWord address passes world

readField :: !Field !*World -> (!Int, !*World)
readField (Field address low width) world = loadField address low width world

writeField :: !Field !Int !*World -> *World
writeField (Field address low width) value world = storeField address low width value world

loadField :: !Address !Int !Int !*World -> (!Int, !*World)
loadField _ _ _ _ = code {
	ccall clean_load_field "III:I:A"
}

storeField :: !Address !Int !Int !Int !*World -> *World
storeField _ _ _ _ _ = code {
	ccall clean_store_field "IIII:V:A"
	fill_a 0 1
	pop_a 1
}

delayMicroseconds :: !Int !*World -> *World
delayMicroseconds _ _ = code {
	ccall clean_delay_microseconds "I:V:A"
	fill_a 0 1
	pop_a 1
}

delayMilliseconds :: !Int !*World -> *World
delayMilliseconds _ _ = code {
	ccall clean_delay_milliseconds "I:V:A"
	fill_a 0 1
	pop_a 1
}

setClock :: !Int !*World -> *World
setClock _ _ = code {
	ccall clean_set_clock "I:V:A"
	fill_a 0 1
	pop_a 1
}

sleep :: !*World -> *World
sleep _ = code {
	ccall clean_sleep ":V:A"
	fill_a 0 1
	pop_a 1
}

listen :: !Int !Address !*World -> *World
listen _ _ _ = code {
	ccall clean_listen "II:V:A"
	fill_a 0 1
	pop_a 1
}

watch :: !Int !*World -> *World
watch _ _ = code {
	ccall clean_watch "I:V:A"
	fill_a 0 1
	pop_a 1
}

nextEvent :: !*World -> (!Event, !*World)
nextEvent world
	# (interrupt, word, world) = takeEvent world
	= (Event interrupt word, world)

takeEvent :: !*World -> (!Int, !Int, !*World)
takeEvent _ = code {
	ccall clean_take_event ":II:A"
}

hasEvent :: !*World -> (!Bool, !*World)
hasEvent _ = code {
	ccall clean_has_event ":I:A"
}
