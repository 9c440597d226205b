module halve
// C takes and returns a `float`.
import Base

halve :: !Real -> Real
halve _ = code {
	ccall halve "r:r"
}

Start = halve 5.0
