module receiver

import StdEnv, Parcel, graph_copy_with_names, symbols_in_program

Start world
	# (symbols, world) = accFiles (read_symbols "/proc/self/exe") world
	# ((string, names, modules), world) = load world
	# (Parcel numbers function label, _) = copy_from_string_with_names string names modules symbols
	= (take 3 numbers, function 3, label.text)
