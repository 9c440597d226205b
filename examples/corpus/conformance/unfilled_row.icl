module unfilled_row
// A loop of no rounds does not look into a row that is not filled yet.
import Base
:: Row = {name :: !{#Char}, cells :: !{#Int}}
// As Platform's Data._Array.unsafeCreateArray.
unfilled :: !Int -> *{!Row}
unfilled n = code { create_array_ _ 1 0 }
// The sum of the first n cells of row r.
prefix :: !{!Row} !Int !Int !Int !Int -> Int
prefix rows r i n acc
	| i >= n = acc
	= prefix rows r (i+1) n (acc + rows.[r].cells.[i])
Start = [prefix rows r 0 n 0 \\ (r,n) <- reverse [(0,3),(1,0)]]
where
	rows = {unfilled 2 & [0] = {name="a", cells={1,2,3}}}
