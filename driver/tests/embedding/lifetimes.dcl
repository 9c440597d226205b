definition module lifetimes

normalising :: !Int -> Int
logging :: !Int -> Int
ticket :: !Int -> Int
copied :: !Int -> Int
hoard :: !Int -> Int
