// Keeps 12 KB of data live while it makes twenty times as much garbage.
module ballast

import Base

// Three words a cell.
:: Chain = Link !Int !Chain | End

chain :: !Int !Chain -> Chain
chain 0 rest = rest
chain n rest = chain (n - 1) (Link n rest)

links :: !Int !Chain -> Int
links n (Link _ rest) = links (n + 1) rest
links n End = n

churn :: !Int !Int -> Int
churn 0 total = total
churn rounds total = churn (rounds - 1) (links total (chain 4 End))

Start
	#! kept = chain 1024 End
	#! garbage = churn 5000 0
	= (links 0 kept, garbage)
