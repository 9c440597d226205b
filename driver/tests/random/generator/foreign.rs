//! Calls of C: of `htonl`, and of the functions in `library.c`.

use super::site::Site;
use super::types::{INT, REAL, TEXT, Type};
use super::writer::Generator;
use crate::oracle::Absorbed;

/// One Int has the kinds of so many.
const MOST_ABSORBED: usize = 9;

impl Generator<'_> {
    /// Pushes a number that the optimiser cannot know, because it comes from C.
    pub fn unknown(&mut self, site: &mut Site, ty: Type) {
        let number = if site.one_in(2) { site.tiny() } else { site.int() };
        self.frame.apply(format!("pushI {}; ccall htonl \"I:I\"", number.swap_bytes()), &[], &[INT]);
        if ty == REAL {
            self.frame.apply("ItoR; pushR 0.375; mulR", &[INT], &[REAL]);
        }
    }

    /// A parameter of `absorb`: its type, its letter in the `ccall`, and what C does with it.
    fn absorbed(&self, site: &mut Site) -> (Type, char, Absorbed) {
        let (string, writes) = (self.string_type(site), site.one_in(2));
        match (site.below(6), self.array_holding(INT)) {
            (0, _) => (INT, 'I', Absorbed::Int),
            (1, Some(array)) => (array, 'A', if writes { Absorbed::WrittenInts } else { Absorbed::Ints }),
            (2, _) => (string, 'S', Absorbed::String),
            _ => (string, 's', if writes && string != TEXT { Absorbed::WrittenChars } else { Absorbed::Chars }),
        }
    }

    /// Pushes C's checksum of some Ints, strings and arrays, to which it may also write.
    pub fn absorb(&mut self, site: &mut Site) {
        let mut params = Vec::new();
        for _ in 0..site.pick(&[1, 2, 2, 3, 5, MOST_ABSORBED]) {
            self.optional(site.part(1), |this, site| params.push(this.absorbed(site)));
        }
        let types: Vec<_> = params.iter().map(|param| param.0).collect();
        let letters: String = params.iter().map(|param| param.1).collect();
        let kinds = params.iter().rev().fold(0, |rest, param| rest << Absorbed::BITS | param.2 as i32);
        let may_call_back = if site.one_in(6) { "G" } else { "" };
        self.values(site, &types);
        self.frame.apply(format!("pushI {kinds}; ccall absorb \"{may_call_back}I{letters}:I\""), &types, &[INT]);
    }

    /// A statement that declares the results of a call.
    pub fn bind_foreign(&mut self, site: &mut Site) {
        if !site.one_in(4) {
            self.absorb(site);
            return self.frame.declare(site, &[INT]);
        }
        let (params, results) = ([REAL, self.string_type(site), INT, REAL], [REAL, INT, REAL]);
        self.values(site, &params);
        self.frame.apply("ccall weigh \"RsIR:RIR\"", &params, &results);
        self.frame.declare(site, &results);
    }
}
