module sender

import StdEnv, Parcel, graph_copy_with_names

Start world
	#! parcel = pack 3
	= save (copy_to_string_with_names parcel) world
