// Constant data that would take 3 KB of heap: a list of records, and a boxed array of constructors.
module catalogue

import Base

:: Part = {number :: !Int, count :: Int, shape :: Shape}
:: Shape = Rod Int | Plate Int Int

parts :: [Part]
parts =: [
	{number = 100, count = 1, shape = Plate 0 2}, {number = 101, count = 2, shape = Rod 1},
	{number = 102, count = 3, shape = Plate 2 2}, {number = 103, count = 4, shape = Rod 3},
	{number = 104, count = 5, shape = Plate 4 2}, {number = 105, count = 6, shape = Rod 5},
	{number = 106, count = 7, shape = Plate 6 2}, {number = 107, count = 1, shape = Rod 7},
	{number = 108, count = 2, shape = Plate 8 2}, {number = 109, count = 3, shape = Rod 9},
	{number = 110, count = 4, shape = Plate 10 2}, {number = 111, count = 5, shape = Rod 11},
	{number = 112, count = 6, shape = Plate 12 2}, {number = 113, count = 7, shape = Rod 13},
	{number = 114, count = 1, shape = Plate 14 2}, {number = 115, count = 2, shape = Rod 15},
	{number = 116, count = 3, shape = Plate 16 2}, {number = 117, count = 4, shape = Rod 17},
	{number = 118, count = 5, shape = Plate 18 2}, {number = 119, count = 6, shape = Rod 19},
	{number = 120, count = 7, shape = Plate 20 2}, {number = 121, count = 1, shape = Rod 21},
	{number = 122, count = 2, shape = Plate 22 2}, {number = 123, count = 3, shape = Rod 23},
	{number = 124, count = 4, shape = Plate 24 2}, {number = 125, count = 5, shape = Rod 25},
	{number = 126, count = 6, shape = Plate 26 2}, {number = 127, count = 7, shape = Rod 27},
	{number = 128, count = 1, shape = Plate 28 2}, {number = 129, count = 2, shape = Rod 29},
	{number = 130, count = 3, shape = Plate 30 2}, {number = 131, count = 4, shape = Rod 31},
	{number = 132, count = 5, shape = Plate 32 2}, {number = 133, count = 6, shape = Rod 33},
	{number = 134, count = 7, shape = Plate 34 2}, {number = 135, count = 1, shape = Rod 35},
	{number = 136, count = 2, shape = Plate 36 2}, {number = 137, count = 3, shape = Rod 37},
	{number = 138, count = 4, shape = Plate 38 2}, {number = 139, count = 5, shape = Rod 39},
	{number = 140, count = 6, shape = Plate 40 2}, {number = 141, count = 7, shape = Rod 41},
	{number = 142, count = 1, shape = Plate 42 2}, {number = 143, count = 2, shape = Rod 43},
	{number = 144, count = 3, shape = Plate 44 2}, {number = 145, count = 4, shape = Rod 45},
	{number = 146, count = 5, shape = Plate 46 2}, {number = 147, count = 6, shape = Rod 47}]

shapes :: {Shape}
shapes =: {
	Plate 0 1, Plate 1 2, Plate 2 3, Plate 3 4, Plate 4 5, Plate 5 6, Plate 6 7, Plate 7 8,
	Plate 8 9, Plate 9 10, Plate 10 11, Plate 11 12, Plate 12 13, Plate 13 14, Plate 14 15, Plate 15 16,
	Plate 16 17, Plate 17 18, Plate 18 19, Plate 19 20, Plate 20 21, Plate 21 22, Plate 22 23, Plate 23 24,
	Plate 24 25, Plate 25 26, Plate 26 27, Plate 27 28, Plate 28 29, Plate 29 30, Plate 30 31, Plate 31 32,
	Plate 32 33, Plate 33 34, Plate 34 35, Plate 35 36, Plate 36 37, Plate 37 38, Plate 38 39, Plate 39 40}

area :: !Shape -> Int
area (Rod length) = length
area (Plate width height) = width * height

weigh :: ![Part] !Int -> Int
weigh [] total = total
weigh [{number, count, shape} : rest] total = weigh rest (total + count * area shape + area shapes.[number rem 40])

Start :: Int
Start = weigh parts 0
