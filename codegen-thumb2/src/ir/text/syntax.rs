//! How operations and their attributes are spelled. One table serves for printing and for parsing.
//!
//! Each is a row of words, such as `load 2 split`, which the text has as `load[2 split]`.

use crate::ir::function::Entry;
use crate::ir::op::*;
use crate::ir::routine::{Failure, Routine};
use crate::ir::symbols::{FullEntry, Symbols};
use crate::ir::value::Type;
use crate::isa::{Cond, Shift, Width};
use crate::symbol::Symbol;

pub struct Writer<'a> {
    pub symbols: &'a Symbols,
    pub words: Vec<String>,
}

pub struct Reader<'a> {
    pub symbols: &'a mut Symbols,
    pub words: &'a [&'a str],
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<&'a str> {
        self.words.split_off_first().copied()
    }

    /// Takes the next word, if it is this one.
    fn takes(&mut self, word: &str) -> bool {
        self.words.first() == Some(&word) && self.next().is_some()
    }
}

/// `name` is that of the field which holds the attribute.
pub trait Spelled: Sized {
    fn write(self, name: &str, out: &mut Writer);
    fn read(name: &str, input: &mut Reader) -> Option<Self>;
}

/// A flag is its own name, or nothing.
impl Spelled for bool {
    fn write(self, name: &str, out: &mut Writer) {
        out.words.extend(self.then(|| name.to_owned()));
    }

    fn read(name: &str, input: &mut Reader) -> Option<bool> {
        Some(input.takes(name))
    }
}

impl Spelled for Symbol {
    fn write(self, _: &str, out: &mut Writer) {
        out.words.push(out.symbols[self].name.clone());
    }

    fn read(_: &str, input: &mut Reader) -> Option<Symbol> {
        let name = input.next()?;
        Some(input.symbols.global(name))
    }
}

impl Spelled for Routine {
    fn write(self, _: &str, out: &mut Writer) {
        out.words.push(self.contract().symbol.to_owned());
    }

    fn read(_: &str, input: &mut Reader) -> Option<Routine> {
        Routine::named(input.next()?)
    }
}

const ABSENT: &str = "-";

impl<T: Spelled> Spelled for Option<T> {
    fn write(self, name: &str, out: &mut Writer) {
        match self {
            Some(present) => present.write(name, out),
            None => out.words.push(ABSENT.to_owned()),
        }
    }

    fn read(name: &str, input: &mut Reader) -> Option<Option<T>> {
        if input.takes(ABSENT) { Some(None) } else { T::read(name, input).map(Some) }
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Spelled for $number {
            fn write(self, _: &str, out: &mut Writer) {
                out.words.push(self.to_string());
            }

            fn read(_: &str, input: &mut Reader) -> Option<$number> {
                input.next()?.parse().ok()
            }
        }
    )*};
}

/// A structure is its fields, in this order.
macro_rules! structures {
    ($($structure:ident { $($field:ident),* })*) => {$(
        impl Spelled for $structure {
            fn write(self, _: &str, out: &mut Writer) {
                $(self.$field.write(stringify!($field), out);)*
            }

            fn read(_: &str, input: &mut Reader) -> Option<$structure> {
                Some($structure { $($field: Spelled::read(stringify!($field), input)?),* })
            }
        }
    )*};
}

/// A variant is its word, and then its fields.
macro_rules! enumerations {
    ($($enumeration:ident {
        $($word:literal = $variant:ident $(($($unnamed:ident),*))? $({$($named:ident),*})?),* $(,)?
    })*) => {$(
        impl Spelled for $enumeration {
            fn write(self, _: &str, out: &mut Writer) {
                match self {$(
                    $enumeration::$variant $(($($unnamed),*))? $({$($named),*})? => {
                        out.words.push($word.to_owned());
                        $($($unnamed.write(stringify!($unnamed), out);)*)?
                        $($($named.write(stringify!($named), out);)*)?
                    }
                )*}
            }

            fn read(_: &str, input: &mut Reader) -> Option<$enumeration> {
                match input.next()? {
                    $($word => Some($enumeration::$variant
                        $(($(Spelled::read(stringify!($unnamed), input)?),*))?
                        $({$($named: Spelled::read(stringify!($named), input)?),*})?
                    ),)*
                    _ => None,
                }
            }
        }
    )*};
}

/// What the text says of a symbol that names data.
#[derive(Clone, Copy)]
pub enum Datum {
    /// A descriptor that is never applied.
    Constructor {
        arity: u16,
    },
    /// One whose last argument makes a node.
    Curried {
        arity: u16,
    },
    /// One whose last argument calls a function.
    Closure {
        arity: u16,
        apply: Symbol,
        full: Option<FullEntry>,
    },
    Record {
        pointers: u16,
        unboxed: u16,
        dictionary: bool,
    },
    String {
        length: u32,
    },
    /// A static node, whose contents follow.
    Node(Form),
}

numbers!(u8, u16, u32, u64, i32);

structures! {
    Field { word, split }
    Access { width, offset, stride }
    CCall { function, returned, singles, stacked, reenters, pure, writes_pairs }
    FullEntry { code, takes_root }
}

enumerations! {
    Type { "node" = Node, "interior" = Interior, "word" = Word, "real" = Real }
    Stage { "graph" = Graph, "checked" = Checked, "lowered" = Lowered }
    Cond {
        "eq" = Eq, "ne" = Ne, "hs" = Hs, "lo" = Lo, "mi" = Mi, "pl" = Pl, "vs" = Vs, "vc" = Vc, "hi" = Hi, "ls" = Ls,
        "ge" = Ge, "lt" = Lt, "gt" = Gt, "le" = Le,
    }
    Shift { "lsl" = Lsl, "lsr" = Lsr, "asr" = Asr, "ror" = Ror }
    Width { "word" = Word, "byte" = Byte, "half" = Half, "signed-half" = SignedHalf }
    Test { "int" = Int(cond), "real" = Real(cond), "bits" = Bits(cond) }
    Form { "inline" = Inline, "split" = Split, "thunk" = Thunk, "selector" = Selector }
    Elements { "nodes" = Nodes, "characters" = Characters, "unboxed" = Unboxed(bytes) }
    Failure { "index" = Index, "division" = Division, "halt" = Halt }
    IntOp {
        "add" = Add, "sub" = Sub, "mul" = Mul, "and" = And, "or" = Or, "xor" = Xor, "shift" = Shift(shift),
        "div" = Div { signed }, "rem" = Rem { signed }, "mul-high" = MulHigh { signed },
    }
    RealOp {
        "add" = Add, "sub" = Sub, "mul" = Mul, "div" = Div, "neg" = Neg, "abs" = Abs, "sqrt" = Sqrt,
        "from-int" = FromInt, "round" = Round, "truncate" = Truncate, "from-single" = FromSingle,
        "to-single" = ToSingle, "join" = Join, "low" = Low, "high" = High,
    }
    Callee {
        "direct" = Direct(symbol), "routine" = Routine(routine), "apply" = Apply,
        "apply-through-header" = ApplyThroughHeader, "instance" = Instance(missing), "c" = C(call),
    }
    Op {
        "int" = Int(op), "leading-zeros" = LeadingZeros, "real" = Real(op), "compare" = Compare(test),
        "guard" = Guard(test, failure), "hold" = Hold,
        "evaluate" = Evaluate, "allocate" = Allocate(form), "fill" = Fill(form), "patch" = Patch(form), "copy" = Copy,
        "black-hole" = BlackHole, "load" = Load(field), "unbox" = Unbox, "keep" = Keep,
        "new-array" = NewArray(elements), "size" = Size, "select" = Select(access), "update" = Update(access),
        "fill-caf" = FillCaf,
        "expose" = Expose, "peek" = Peek(field), "forge" = Forge, "address" = Address(offset), "store" = Store(field),
        "read" = Read(access), "write" = Write(access), "call" = Call(callee),
        "check-heap" = CheckHeap, "allocate-row" = AllocateRow(words), "read-many" = ReadMany(offset),
        "read-halves" = ReadHalves,
        "write-many" = WriteMany(offset), "shifted" = Shifted { op, shift, amount, reversed },
        "mul-add" = MulAdd { subtract }, "extract" = Extract { low, width },
    }
    ExitKind {
        "jump" = Jump, "branch" = Branch(test), "switch" = Switch { table }, "return" = Return,
        "tail-call" = TailCall(callee), "tail-evaluate" = TailEvaluate, "tail-update" = TailUpdate,
        "tail-call-update" = TailCallUpdate(callee), "stop" = Stop(failure), "unreachable" = Unreachable,
    }
    Entry {
        "function" = Plain, "thunk" = Thunk { arity, descriptor }, "member" = Member { instance },
        "saturating" = Saturating { apply, add_argument }, "callback" = Callback { name },
    }
    Datum {
        "constructor" = Constructor { arity }, "curried" = Curried { arity },
        "closure" = Closure { arity, apply, full }, "record" = Record { pointers, unboxed, dictionary },
        "string" = String { length }, "node" = Node(form),
    }
}

/// The first line of a [whole](crate::ir::Program::whole) program.
pub const WHOLE: &str = "whole program";
