definition module given_back

same :: !{#Char} !{#Char} -> Int
