definition module lifetimes

normalising :: !Int -> Int
logging :: !Int -> Int
setting :: !Int -> Int
ticket :: !Int -> Int
copied :: !Int -> Int
inside :: !Int -> Int
say :: !Int -> Int
hoard :: !Int -> Int
