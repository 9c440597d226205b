module looking_ahead
// A byte that a read has only looked at is still there for a seek, and for C. A seek that fails moves nothing.
import Base

charFromC :: !*File -> (!Int, !*File)
charFromC _ = code {
	ccall next_character ":I:II"
}

Start world
	# (_, file, world) = fopen "numbers" FWriteText world
	# (_, world) = fclose (file <<< "12,34;56") world
	# (_, file, world) = fopen "numbers" FReadText world
	# (_, _, file) = freadi file
	# (position, file) = fposition file
	# (_, file) = fseek file 0 FSeekCur
	# (_, comma, file) = freadc file
	# (_, _, file) = freadi file
	# (beforeStart, file) = fseek file -3 FSeekSet
	# (farBeforeEnd, file) = fseek file -9 FSeekEnd
	# (_, semicolon, file) = freadc file
	# (_, file) = fseek file -1 FSeekEnd
	# (_, last, file) = freadc file
	# (console, world) = stdio world
	# (_, number, console) = freadi console
	# (first, console) = charFromC console
	# (_, console) = fend console
	# (second, console) = charFromC console
	# (_, third, console) = freadc console
	= ((position, comma), (beforeStart, farBeforeEnd, semicolon, last), (number, toChar first, toChar second, third))
