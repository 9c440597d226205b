implementation module Shapes

import Base

weighed :: !Int -> RealInt
weighed n = {weight = toReal n + 0.1, count = n}

ranged :: !Int -> IntInt
ranged n = {low = ~n, high = n}

shapes :: !Int -> [Shape]
shapes n = [Disc 1.1 2 n, Box 3 4.1 (n + 1), Grid 5 6 (n + 2)]

points :: !Int -> [#Point]
points n = [# {x = 1.1, tag = n, y = 2.1}]

cells :: !Int -> [#Cell]
cells n = [# {column = 1, row = n, depth = 3}]
