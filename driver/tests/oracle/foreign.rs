//! Models of the C functions that random programs call: `htonl`, and those of `random/library.c`.

use super::Machine;
use super::arithmetic::words_of;

/// The kinds of parameter that `absorb` takes, numbered as in C.
#[derive(Clone, Copy, PartialEq)]
pub enum Absorbed {
    Int = 1,
    String,
    Chars,
    WrittenChars,
    Ints,
    WrittenInts,
}

impl Absorbed {
    /// How many bits of the first parameter describe each of the others.
    pub const BITS: u32 = 3;
    const ALL: [Absorbed; 6] =
        [Self::Int, Self::String, Self::Chars, Self::WrittenChars, Self::Ints, Self::WrittenInts];
}

const LONGEST_REVERSED: usize = 64;

fn mix(sum: u32, word: i32) -> u32 {
    sum.wrapping_mul(31).wrapping_add(word as u32)
}

impl Machine<'_> {
    /// Tells whether it is one of them.
    pub fn foreign_function(&mut self, name: &str) -> bool {
        match name {
            "htonl" => {
                let word = self.b.pop();
                self.b.push(word.swap_bytes());
            }
            "absorb" => self.absorb(),
            "weigh" => {
                let (first, string, int, second) = (self.pop_real(), self.pop_string(), self.b.pop(), self.pop_real());
                self.b.push_all(&words_of(string.iter().map(|&byte| f64::from(byte)).sum::<f64>() + 0.0));
                self.b.push(int ^ string.len() as i32);
                self.b.push_all(&words_of(first - second));
            }
            "reversed" => {
                let bytes: Vec<_> = self.pop_string().into_iter().rev().take(LONGEST_REVERSED).collect();
                self.push_string(bytes);
            }
            _ => return false,
        }
        true
    }

    fn absorb(&mut self) {
        let (mut kinds, mut sum) = (self.b.pop() as usize, 0);
        while kinds != 0 {
            let kind = Absorbed::ALL[kinds % (1 << Absorbed::BITS) - 1];
            kinds >>= Absorbed::BITS;
            if kind == Absorbed::Int {
                sum = mix(sum, self.b.pop());
                continue;
            }
            let words = &mut self.heap[self.a.pop()].b;
            sum = words.iter().fold(sum, |sum, &word| mix(sum, word));
            let elements = &mut words[1..];
            match kind {
                Absorbed::WrittenChars => elements[sum as usize % elements.len()] = (sum as u8).into(),
                Absorbed::WrittenInts => elements[sum as usize % elements.len()] = sum as i32,
                _ => {}
            }
        }
        self.b.push(sum as i32);
    }
}
