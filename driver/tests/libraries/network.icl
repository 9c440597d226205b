module network

import StdEnv, StdMaybe, TCPIP, Show

PORT :== 18123

// Sends a line to itself, and back in capitals.
Start world
	# (_, ?Just listener, world) = openTCP_Listener PORT world
	# (?Just me, world) = lookupIPAddress "127.0.0.1" world
	# (_, ?Just client, world) = connectTCP_MT ?None (me, PORT) world
	# ((_, server), listener, world) = receive listener world
	# (_, world) = send (toByteSeq "hello pi") client.sChannel world
	# (asked, _, world) = receive server.rChannel world
	# (_, world) = send (toByteSeq {#toUpper c \\ c <-: toString asked}) server.sChannel world
	# (answer, _, world) = receive client.rChannel world
	= say ["answer" <: toString answer] world
