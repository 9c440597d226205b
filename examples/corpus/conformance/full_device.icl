module full_device
// A write that fails shows in the results of fflush, ferror and fclose.
import Base

Start world
	# (opened, file, world) = fopen "/dev/full" FWriteText world
	# (flushed, file) = fflush (fwrites "lost" file)
	# (failed, file) = ferror file
	# (closed, _) = fclose file world
	= (opened, flushed, failed, closed)
