module compressing

import StdEnv, Show, Codec.Compression.Snappy, Codec.Compression.Snappy.Graph

Start world
	# text = createArray 5000 'x'
	= say
		[ "string" <: each [size (snappy_compress text) < 500, snappy_uncompress (snappy_compress text) == text]
		, "endless" <: each (take 4 (again [3 ..]))
		, "function" <: again ((*) 5) 8
		] world
where
	again :: a -> a
	again value = snappy_uncompress_a (snappy_compress_a value)
