// To be profiled. The time goes to `ways`, and `post` piles up thunks of `charge` in a field that is not strict.
module backlog

import Base

:: Account = {balance :: Int, entries :: !Int}

ways :: !Int -> Int
ways stairs
	| stairs < 2 = 1
	= ways (stairs - 1) + ways (stairs - 2)

charge :: !Int !Int -> Int
charge balance item = balance + ways (14 + item rem 3)

post :: !Int !Account -> Account
post 0 account = account
post item {balance, entries} = post (item - 1) {balance = charge balance item, entries = entries + 1}

Start = post 40000 {balance = 0, entries = 0}
