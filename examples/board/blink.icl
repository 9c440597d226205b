// Blinks the primes on the LED of an LM3S6965 evaluation board, for ever, and tells the UART what the pin does.
module blink

import Base, Board

PortFClock :== Field 0x400FE108 5 1
LedData :== 0x40025004
LedDirection :== 0x40025400
LedDigital :== 0x4002551C
LedPin :== 1

:: Step = Announce !Int | Light !Bool | Rest

primes :: [Int]
primes = [2 : [n \\ n <- [3, 5 ..] | and [n rem d <> 0 \\ d <- takeWhile (\d -> d * d <= n) [3, 5 ..]]]]

// Endless. Each step is computed when its time is near, and collected afterwards.
steps :: [Step]
steps = flatten [[Announce p : flatten (repeatn p [Light True, Light False])] ++ [Rest, Rest] \\ p <- primes]

setUp :: !*World -> *World
setUp world
	# world = delayMicroseconds 1 (writeField PortFClock 1 world)
	# world = writeWord LedDirection LedPin world
	= writeWord LedDigital LedPin world

perform :: !Step !*File !*World -> (!*File, !*World)
perform (Announce prime) uart world = (uart <<< "\r\n" <<< prime <<< ' ', world)
perform Rest uart world = (uart, world)
perform (Light on) uart world
	# (pin, world) = readWord LedData (writeWord LedData (if on LedPin 0) world)
	= (uart <<< if (pin == LedPin) '*' '.', world)

play :: ![Step] !*File !*World -> *World
play [step : later] uart world
	# (uart, world) = perform step uart (delayMilliseconds 100 world)
	= play later uart world

Start :: *World -> *World
Start world
	# (uart, world) = stdio world
	= play steps uart (setUp world)
