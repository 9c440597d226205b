// Takes commands from the UART of an LM3S6965 evaluation board, and sleeps between keys.
module shell

import Base, Board

UartInterrupt :== 5
UartData :== 0x4000C000
UartInterruptsOnInput :== Field 0x4000C038 4 1

PortFClock :== Field 0x400FE108 5 1
Led :== Field 0x40025004 0 1
LedIsOutput :== Field 0x40025400 0 1
LedIsDigital :== Field 0x4002551C 0 1

setUp :: !*World -> *World
setUp world
	# world = delayMicroseconds 1 (writeField PortFClock 1 world)
	# world = writeField LedIsDigital 1 (writeField LedIsOutput 1 world)
	= listen UartInterrupt UartData (writeField UartInterruptsOnInput 1 world)

readCommand :: !String !*File !*World -> (!String, !*File, !*World)
readCommand sofar uart world
	# (Event _ word, world) = nextEvent world
	# key = toChar word
	| key == '\r' || key == '\n' = (sofar, uart <<< "\r\n", world)
	= readCommand (sofar +++ toString key) (uart <<< key) world

obey :: !String !*File !*World -> (!*File, !*World)
obey "on" uart world = (uart, writeField Led 1 world)
obey "off" uart world = (uart, writeField Led 0 world)
obey "light" uart world
	# (pin, world) = readField Led world
	= (uart <<< pin <<< "\r\n", world)
obey _ uart world = (uart <<< "on, off or light?\r\n", world)

serve :: !*File !*World -> *World
serve uart world
	# (command, uart, world) = readCommand "" (uart <<< "> ") world
	# (uart, world) = obey command uart world
	= serve uart world

Start :: *World -> *World
Start world
	# (uart, world) = stdio world
	= serve uart (setUp world)
