// To be profiled. The time goes to `<&>`, and the CAF `registry` keeps every entry that was looked at.
module registry

import Base

:: Entries = Entry !Int !Int !Int Entries

registry :: Entries
registry =: entriesFrom 1
where
	entriesFrom n = Entry n (n rem 7) (n rem 11) (entriesFrom (n + 1))

(<&>) infixl 6 :: !Int !Int -> Int
(<&>) hash 0 = hash
(<&>) hash rounds = (hash * 31 + rounds) rem 1000003 <&> (rounds - 1)

digest :: !Int !Int Entries -> Int
digest 0 hash _ = hash
digest count hash (Entry number size weight rest) = digest (count - 1) (hash + number + size <&> (900 + weight)) rest

Start
	#! first = digest 50000 0 registry
	= digest 10 first registry
