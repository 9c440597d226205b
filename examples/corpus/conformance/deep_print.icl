module deep_print
// Printing takes little stack, however deeply the result leans to the left.
import Base

:: Snoc = Lin | Snoc Snoc Mark
:: Mark = Mark

build :: !Int !Snoc -> Snoc
build 0 s = s
build n s = build (n - 1) (Snoc s Mark)

Start = (build 20000 Lin, 7)
