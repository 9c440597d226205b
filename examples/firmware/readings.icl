// What main.c asks of Clean.
implementation module readings

import Base

foreign export smooth
foreign export describe

smooth :: !{#Int} -> {#Int}
smooth readings = {(a + b + c) / 3 \\ a <- all & b <- drop 1 all & c <- drop 2 all}
where
	all = [reading \\ reading <-: readings]

describe :: !String !{#Int} -> String
describe name readings
	| size readings == 0 = abort ("there are no readings of " +++ name)
	= foldl (\text reading -> text +++ " " +++ toString reading) (name +++ ":") [reading \\ reading <-: readings]
