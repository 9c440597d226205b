module nested_selectors
// A collection is quick to give up on selectors of selectors whose innermost subject is a thunk.
import Base

:: R = {next :: R, v :: Int}
:: B = {inner :: R, w :: Int}

mk :: Int R -> B
mk n r
	| n < 0 = mk (n + 1) r
	= {inner = r, w = n}

ring :: Int -> R
ring n = {next = ring (n + 1), v = n}

build :: !Int R [B] -> (R, [B])
build 0 r bs = (r, bs)
build n r bs = build (n - 1) next [b : bs]
where
	b = mk n r
	{inner} = b
	{next} = inner

Start = case build 40 (ring 0) [] of
	(r, bs)
		#! s = sum [b.w \\ b <- bs]
		#! t = length ([1 .. 2000 + s])
		-> (s, t, r.v)
