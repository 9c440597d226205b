definition module Shapes

import Base

// The same sizes to a 64-bit compiler, with the last field in different places for a 32-bit one.
:: RealInt = ! {weight :: !Real, count :: !Int}
:: IntInt = ! {low :: !Int, high :: !Int}
:: Shape = Disc !Real !Int !Int | Box !Int !Real !Int | Grid !Int !Int !Int

:: Point = {x :: !Real, tag :: !Int, y :: !Real}
:: Cell = {column :: !Int, row :: !Int, depth :: !Int}

weighed :: !Int -> RealInt
ranged :: !Int -> IntInt
shapes :: !Int -> [Shape]

// Their nodes have descriptors that are local to this module.
points :: !Int -> [#Point]
cells :: !Int -> [#Cell]
