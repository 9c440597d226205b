module tiny_frames
// A chain of thunks, each of which waits with only its root, takes at most four words a link.
import Base

constant :: ![Int] -> [Int]
constant _ = [1]

chain :: !Int [Int] -> [[Int]]
chain 0 list = [list]
chain n list = chain (n - 1) (constant list)

Start = hd (chain 100000 [0])
