module folders

import StdEnv, StdMaybe, ArgEnv, Directory, Show

path :: [String] -> Path
path steps = RelativePath (map PathDown steps)

make_huge :: !String !*World -> (!Int, !*World)
make_huge _ _ = code {
	ccall make_huge "s:I:A"
}

Start world
	# (made, world) = createDirectory (path ["box"]) world
	# (again, world) = createDirectory (path ["box"]) world
	# (_, world) = createDirectory (path ["box", "inner"]) world
	# (_, file, world) = fopen "note" FWriteText world
	# (_, world) = fclose (file <<< "hello") world
	# (moved, world) = fmove DontOverwrite (path ["note"]) (path ["box", "letter"]) world
	# ((_, entries), world) = getDirectoryContents (path ["box"]) world
	# ((_, info), world) = getFileInfo (path ["box", "letter"]) world
	# (_, world) = make_huge "huge\0" world
	# ((_, huge), world) = getFileInfo (path ["huge"]) world
	# (removed, world) = fremove (path ["absent"]) world
	= say
		[ "results" <: each [made == NoDirError, again == AlreadyExists, moved == NoDirError, removed == DoesntExist]
		, "entries" <: each (sort [e.fileName \\ e <- entries | not e.fileInfo.pi_fileInfo.isDirectory])
		, "size" <: uncurry (+) info.pi_fileInfo.fileSize
		, "huge" <: let (low, high) = huge.pi_fileInfo.fileSize in each [low, high]
		, "arguments" <: each (tl [word \\ word <-: getCommandLine])
		, "variable" <: case getEnvironmentVariable "NO_SUCH_VARIABLE" of EnvironmentVariableUndefined = "none"; _ = "set"
		] world
