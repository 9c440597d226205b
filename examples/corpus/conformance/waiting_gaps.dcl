definition module waiting_gaps

// Exported, so that their lazy arguments stay boxed.
nest :: !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int !Int
	Real Real Real Real Real Real Real Real Real Real Real Real -> Int
