module append_missing
// A file that does not exist cannot be appended to, and is not made by the attempt.
import Base

Start world
	# (appends, _, world) = fopen "missing.tmp" FAppendText world
	# (reads, _, world) = fopen "missing.tmp" FReadText world
	= (appends, reads)
