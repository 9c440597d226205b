definition module box_and_real

// Exported, so that their lazy arguments stay boxed.
outer :: !Int -> Real
inner :: !Int Real Real Real Real Real Real Real Real Real Real Real Real -> Real
total :: !Int Real Real Real Real Real Real Real Real Real Real Real Real -> Real
large :: !Int Real Real Real Real Real Real Real Real Real Real Real Real -> Int
