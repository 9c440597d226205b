module large_files

import StdEnv, Data.Error, Show
import System.Directory, System.File, System.FilePath, System.OSError, System.Process, System.Time, System._Linux

shell :: String *World -> (String, *World)
shell line world
	# (Ok {stdout}, world) = callProcessWithOutput "/bin/sh" ["-c", line] ?None world
	= (stdout, world)

PR_SET_NO_NEW_PRIVS :== 38

Start world
	# deep = "$(printf '%0200d/' 1 2 3 4 5 6)"
	# (_, world) = shell ("mkdir box; truncate -s 4294967301 box/huge; touch -d 2040-01-01 box/late; mkdir -p " +++ deep
		+++ "; ln -s " +++ deep +++ " deep; printf new >secret; chmod 600 secret; printf older >old") world
	# (Ok names, world) = readDirectory "box" world
	# (there, world) = fileExists "box/huge" world
	# (Ok huge, world) = getFileInfo "box/huge" world
	# (Ok late, world) = getFileInfo "box/late" world
	# (Ok _, world) = copyFile "secret" "copy" world
	# (Ok _, world) = copyFile "secret" "old" world
	# (Ok _, world) = copyFile "box/huge" "/dev/null" world
	# (copies, world) = shell "printf '%s ' $(stat -c %a copy) $(cat copy); cat old" world
	# (Error (_, too_long), world) = getFullPathName "deep" world
	# (controlled, world) = prctl1 PR_SET_NO_NEW_PRIVS 1 world
	= say
		[ "entries" <: each (sort names)
		, "exists" <: there
		, "size" <: huge.sizeLow
		, "date" <: late.lastModifiedTime.tv_sec
		, "copies" <: copies
		, "path" <: too_long
		, "prctl" <: controlled
		] world
