definition module Parcel

from graph_copy_with_names import :: DescInfo

:: Parcel = Parcel [Int] (Int -> Int) !Label
:: Label = {text :: !String, weight :: !Real}

pack :: Int -> Parcel

save :: !(!String, !{#DescInfo}, !{#String}) !*World -> *World
load :: !*World -> (!(!*String, !*{#DescInfo}, !*{#String}), !*World)
