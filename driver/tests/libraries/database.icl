module database

import StdEnv, Show, Database.SQL, Database.SQL.SQLite, Database.SQL._SQLite

Start world
	# (_, ?Just context, world) = openContext world
	# (_, ?Just connection, context) = openConnection {database = "notes.db", host = ?None, username = ?None, password = ?None} (asContext context)
	# (_, ?Just cursor, connection) = openCursor (asConnection connection)
	# (_, cursor) = execute "create table notes (id integer, weight real, body text)" [] (asCursor cursor)
	# rows = [[SQLVInteger (-7), SQLVReal 1.5, SQLVText "milk"], [SQLVInteger 2147483647, SQLVReal 0.25, SQLVText "eggs"]]
	# (_, cursor) = executeMany "insert into notes values (?, ?, ?)" rows cursor
	# (_, cursor) = execute "select * from notes where weight > ? order by id" [SQLVReal 0.0] cursor
	# (_, found, cursor) = fetchAll cursor
	= say ["rows" <: each (map toString (flatten found)), "wide" <: wide] world
where
	asContext :: *SQLiteContext -> *SQLiteContext
	asContext context = context
	asConnection :: *SQLiteConnection -> *SQLiteConnection
	asConnection connection = connection
	asCursor :: *SQLiteCursor -> *SQLiteCursor
	asCursor cursor = cursor

// A parameter of 64 bits, read back as text.
wide :: String
wide
	# (_, connection) = sqlite3_open (packString ":memory:")
	# (_, statement, _) = sqlite3_prepare connection "select ?" 8
	| sqlite3_bind_int64 statement 1 -5 == SQLITE_OK && sqlite3_step statement == SQLITE_ROW
		= derefString (sqlite3_column_text statement 0)
