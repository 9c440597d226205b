module real_rounding
// Arithmetic on Reals gives the same bits with any processor, at any distance between the exponents.
import Base

// With a biased exponent of at least the first Int, and less than that and the second.
random :: !Int !Int !Int -> Real
random _ _ _ = code {
	ccall random_real "III:R"
}

mix :: !Int !Real -> Int
mix _ _ = code {
	ccall mix "IR:I"
}

checksum :: (Real Real -> Real) !(!Int, !Int) !(!Int, !Int) !Int !Int -> Int
checksum _ _ _ 0 sum = sum
checksum operator left=:(leftLeast, leftCount) right=:(rightLeast, rightCount) n sum
	#! x = random leftLeast leftCount sum
	#! y = random rightLeast rightCount (mix sum x)
	= checksum operator left right (n - 1) (mix sum (operator x y))

exponents = [((1023, 1), (960, 70)), ((988, 6), (1023, 1)), ((0, 3), (0, 40)), ((2045, 3), (2010, 6)), ((0, 2048), (0, 2048))]

Start = [[checksum operator left right 3000 0 \\ (left, right) <- exponents] \\ operator <- [(+), (-), (*), (/)]]
