definition module exports

total :: !Int -> Int
depth :: !Int -> Int
quotient :: !Int !Int -> Int
hoard :: !Int -> Int
square :: !Int -> Int
twice :: !String -> String
join :: !String !String -> String
scale :: !Real !{#Real} !Int !Int !Int !Int -> (!{#Real}, !Real, !{#Int})
around :: !Int -> Int
blindly :: !Int -> Int
