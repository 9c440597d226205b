module returned_selector
// A node that is returned after a long call holds a selector, which must not hold on to the tuple meanwhile.
import Base
:: B = B [Int] | N
count :: !Int ![Int] -> Int
count n [] = n
count n [_:r] = count (n+1) r
from_ :: !Int !Int -> [Int]
from_ a b | a > b = []
          = [a : from_ (a+1) b]
halves :: !Int -> ([Int],[Int])
halves n = span (\x -> x < n) (from_ 1 (n+2))
after :: !Int ([Int] -> Int) [Int] B -> B
after n f xs r | n == 0 = N
               | f xs > 0 = r
               = N
rest :: !Int ([Int] -> Int) ([Int],[Int]) -> B
rest n f t = after n f a (B b)
where (a,b) = t
Start = ([g n f (halves n) \\ g <- reverse [rest], f <- reverse [count 0, length], n <- [300000,3]], map (after 1 hd []) [])
