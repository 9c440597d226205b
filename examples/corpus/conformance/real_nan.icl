module real_nan
// The text of a NaN has no sign, which would depend on the processor and the level.
import Base

Start = [(1.0 - zero * (1.0 / zero), 1.0 - zero / zero, ~(zero / zero), toString (~zero / zero), ~(1.0 / zero)) \\ zero <- map toReal (takeWhile ((>) 1) [0 ..])]
