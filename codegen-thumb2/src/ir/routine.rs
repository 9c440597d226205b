//! The runtime's assembly routines that the IR calls, with all that may be assumed of each.

use super::value::Type::{self, Node, Word};
use crate::abi::runtime;

macro_rules! routines {
    ($($routine:ident = $symbol:expr, $params:expr => $results:expr, $conduct:ident;)*) => {
        /// None runs Clean code or changes a node that was there before. A node that one returns is evaluated.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Routine {
            $($routine),*
        }

        impl Routine {
            pub const ALL: &[Routine] = &[$(Routine::$routine),*];

            pub fn contract(self) -> Contract {
                match self {
                    $(Routine::$routine => {
                        Contract { symbol: $symbol, params: &$params, results: &$results, conduct: Conduct::$conduct }
                    })*
                }
            }
        }
    };
}

routines! {
    IntToString = "ItoAC", [Word] => [Node], Allocates;
    Concatenate = "catAC", [Node, Node] => [Node], Allocates;
    Slice = "sliceAC", [Node, Word, Word] => [Node], Allocates;
    UpdateString = "updateAC", [Node, Word, Word] => [Node], Allocates;
    CompareStrings = "cmpAC", [Node, Node] => [Word], Leaf;
    EqualStrings = runtime::EQUAL_STRINGS, [Node, Node] => [Word], Leaf;
    ArrayOfNodes = runtime::ARRAY_OF_NODES, [Node, Word] => [Node], Allocates;
    ArrayOfWords = runtime::ARRAY_OF_WORDS, [Word, Word, Word, Word] => [Node], Allocates;
    ArrayUnfilled = runtime::ARRAY_UNFILLED, [Word, Word, Word] => [Node], Allocates;
    ArrayFromC = runtime::ARRAY_FROM_C, [Word, Word, Word] => [Node], Allocates;
    StringOfWords = runtime::STRING_OF_WORDS, [Word, Word] => [Node], Allocates;
    StringUnfilled = runtime::STRING_UNFILLED, [Word] => [Node], Allocates;
    StringFromC = runtime::STRING_FROM_C, [Word] => [Node], Allocates;
    Reserve = runtime::RESERVE, [Word] => [], Allocates;
}

pub struct Contract {
    pub symbol: &'static str,
    pub params: &'static [Type],
    pub results: &'static [Type],
    conduct: Conduct,
}

#[derive(PartialEq)]
enum Conduct {
    /// It may collect, or stop the program for lack of room, and keeps no register.
    Allocates,
    /// It only reads, and changes only r0-r3, `r12`, `lr` and the flags.
    Leaf,
}

impl Routine {
    pub fn named(symbol: &str) -> Option<Routine> {
        Routine::ALL.iter().copied().find(|routine| routine.contract().symbol == symbol)
    }

    /// Whether it never collects, and keeps the registers that a C function would.
    pub fn is_leaf(self) -> bool {
        self.contract().conduct == Conduct::Leaf
    }
}

/// Why generated code stops the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    Index,
    Division,
    Halt,
}

impl Failure {
    /// The routine that reports it.
    pub fn symbol(self) -> &'static str {
        match self {
            Failure::Index => runtime::INDEX_ERROR,
            Failure::Division => runtime::DIVISION_ERROR,
            Failure::Halt => runtime::HALT,
        }
    }
}
