definition module Board

// Registers, time and interrupts on a Cortex-M. Each action takes the world and gives it back, so each happens once,
// and in order.

:: Address :== Int

// One access of 8, 16 or 32 bits. Reading gives no sign to a byte or a half.
readByte :: !Address !*World -> (!Int, !*World)
readHalf :: !Address !*World -> (!Int, !*World)
readWord :: !Address !*World -> (!Int, !*World)
writeByte :: !Address !Int !*World -> *World
writeHalf :: !Address !Int !*World -> *World
writeWord :: !Address !Int !*World -> *World

// Writes back what the function makes of the word. An interrupt may come in between.
modifyWord :: !Address !(Int -> Int) !*World -> *World

// Reads the word again and again, until it passes the test.
awaitWord :: !Address !(Int -> Bool) !*World -> *World

// Some bits of a word: its address, the lowest bit, and the number of bits, from 1 to 32.
:: Field = Field !Address !Int !Int

readField :: !Field !*World -> (!Int, !*World)

// Writes the word's other bits back as they were. What does not fit the field is dropped.
writeField :: !Field !Int !*World -> *World

// Wait at least so long, by SysTick and the board's clock.
delayMicroseconds :: !Int !*World -> *World
delayMilliseconds :: !Int !*World -> *World

// Tells the delays of a new speed of the processor, in hertz.
setClock :: !Int !*World -> *World

// Stops the processor until an interrupt comes.
sleep :: !*World -> *World

// The number of an external interrupt, and the word that was read when it came.
:: Event = Event !Int !Int

// From now on, each such interrupt reads the word at the address, which must satisfy the device, and queues an event.
// While the queue is full, the interrupt waits.
listen :: !Int !Address !*World -> *World

// The next such interrupt queues an event with the word 0, and is then turned off. Serve the device, and watch again.
watch :: !Int !*World -> *World

// Takes the oldest event, and sleeps until there is one.
nextEvent :: !*World -> (!Event, !*World)

hasEvent :: !*World -> (!Bool, !*World)
