//! What instructions and block exits do.

use super::routine::{Failure, Routine};
use super::value::{Type, Value};
use crate::abi::{WORD, node};
use crate::isa::{Cond, Shift, Width};
use crate::symbol::Symbol;

/// An operation on two words. All wrap around, and a shift uses its count's low byte. A division by zero may trap,
/// so something before it must rule that out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shift(Shift),
    Div {
        signed: bool,
    },
    Rem {
        signed: bool,
    },
    /// The high word of the product.
    MulHigh {
        signed: bool,
    },
}

impl IntOp {
    pub fn commutes(self) -> bool {
        matches!(self, IntOp::Add | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor | IntOp::MulHigh { .. })
    }

    /// As the processor has it. None for a division by zero.
    pub fn compute(self, a: i32, b: i32) -> Option<i32> {
        let (unsigned_a, unsigned_b, count) = (a as u32, b as u32, u32::from(b as u8));
        Some(match self {
            IntOp::Add => a.wrapping_add(b),
            IntOp::Sub => a.wrapping_sub(b),
            IntOp::Mul => a.wrapping_mul(b),
            IntOp::And => a & b,
            IntOp::Or => a | b,
            IntOp::Xor => a ^ b,
            IntOp::Shift(Shift::Lsl) => a.unbounded_shl(count),
            IntOp::Shift(Shift::Lsr) => unsigned_a.unbounded_shr(count) as i32,
            IntOp::Shift(Shift::Asr) => a.unbounded_shr(count),
            IntOp::Shift(Shift::Ror) => a.rotate_right(count),
            IntOp::Div { .. } | IntOp::Rem { .. } if b == 0 => return None,
            IntOp::Div { signed: true } => a.wrapping_div(b),
            IntOp::Rem { signed: true } => a.wrapping_rem(b),
            IntOp::Div { signed: false } => (unsigned_a / unsigned_b) as i32,
            IntOp::Rem { signed: false } => (unsigned_a % unsigned_b) as i32,
            IntOp::MulHigh { signed: true } => ((i64::from(a) * i64::from(b)) >> u32::BITS) as i32,
            IntOp::MulHigh { signed: false } => ((u64::from(unsigned_a) * u64::from(unsigned_b)) >> u32::BITS) as i32,
        })
    }
}

/// An operation on Reals, or a conversion to or from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RealOp {
    Add,
    Sub,
    Mul,
    Div,
    Neg,
    Abs,
    Sqrt,
    FromInt,
    /// Rounds half to even, and saturates.
    Round,
    /// Saturates.
    Truncate,
    /// From a word with the bits of a single-precision number.
    FromSingle,
    ToSingle,
    /// From its low and high word.
    Join,
    Low,
    High,
}

impl RealOp {
    pub fn yields_word(self) -> bool {
        matches!(self, RealOp::Round | RealOp::Truncate | RealOp::ToSingle | RealOp::Low | RealOp::High)
    }
}

/// A question about two values. The conditions mean what they do after the instruction named, NaN included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// `cmp`
    Int(Cond),
    /// `vcmp`
    Real(Cond),
    /// `tst`
    Bits(Cond),
}

impl Test {
    pub const EQUAL: Test = Test::Int(Cond::Eq);
    pub const UNEQUAL: Test = Test::Int(Cond::Ne);

    pub fn cond(self) -> Cond {
        let (Test::Int(cond) | Test::Real(cond) | Test::Bits(cond)) = self;
        cond
    }

    pub fn inverse(self) -> Test {
        match self {
            Test::Int(cond) => Test::Int(cond.inverse()),
            Test::Real(cond) => Test::Real(cond.inverse()),
            Test::Bits(cond) => Test::Bits(cond.inverse()),
        }
    }

    /// The same question with the operands exchanged.
    pub fn swapped(self) -> Test {
        use Cond::*;
        let exchange = |cond: Cond, pairs: &[(Cond, Cond)]| {
            pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == cond).map_or(cond, |pair| pair.1)
        };
        match self {
            Test::Int(cond) => Test::Int(exchange(cond, &[(Lt, Gt), (Le, Ge), (Lo, Hi), (Ls, Hs)])),
            Test::Real(cond) => Test::Real(exchange(cond, &[(Mi, Gt), (Pl, Le)])),
            Test::Bits(_) => self,
        }
    }
}

/// How a node's fields lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A head normal form with all fields inline.
    Inline,
    /// A head normal form with an argument block.
    Split,
    /// A thunk, a black hole, or a node that is yet to be filled.
    Thunk,
    /// A selector or an indirection: a thunk that the collector may replace by its value, and so let go of its field.
    Selector,
}

impl Form {
    /// The form of a constructor, record or partial application with fields of so many words.
    pub fn of_value(words: u32) -> Form {
        if words > node::INLINE_FIELDS { Form::Split } else { Form::Inline }
    }

    /// The form of a thunk with this arity word.
    pub fn of_thunk(arity: i32) -> Form {
        if arity < 0 { Form::Selector } else { Form::Thunk }
    }

    pub fn is_evaluated(self) -> bool {
        match self {
            Form::Inline | Form::Split => true,
            Form::Thunk | Form::Selector => false,
        }
    }

    /// The words taken by a node with fields of so many words.
    pub fn words(self, field_words: u32) -> u32 {
        match self {
            Form::Inline => 1 + field_words,
            Form::Split => 2 + field_words,
            Form::Thunk | Form::Selector => node::THUNK_WORDS.max(1 + field_words),
        }
    }
}

/// Where in a node a value starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Word 0 is the header, and the fields count from 1.
    pub word: u16,
    /// Whether the fields after the first are in an argument block.
    pub split: bool,
}

impl Field {
    pub const HEADER: Field = Field::inline(0);
    /// A boxed value, or an array's size.
    pub const FIRST: Field = Field::inline(1);

    pub const fn inline(word: u16) -> Field {
        Field { word, split: false }
    }

    /// Field `word` of a node of the given form.
    pub fn of(form: Form, word: u32) -> Field {
        Field { word: word as u16, split: form == Form::Split }
    }

    pub fn next(self) -> Field {
        Field { word: self.word + 1, ..self }
    }

    /// Whether a value of this type lies in the argument block, or ends there as a Real may.
    pub fn reaches_block(self, ty: Type) -> bool {
        if ty == Type::Real { self.next() } else { self }.location().0
    }

    /// Whether the word is in the argument block, and its offset in that or in the node.
    pub fn location(self) -> (bool, i32) {
        let in_block = self.split && self.word > 1;
        (in_block, WORD * (i32::from(self.word) - if in_block { 2 } else { 0 }))
    }
}

/// Memory at `base + offset + index * stride`. A Real takes two words whatever the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub width: Width,
    /// 0 where there is no index.
    pub stride: u16,
    pub offset: i32,
}

impl Access {
    pub const fn word_at(offset: i32) -> Access {
        Access { width: Width::Word, stride: 0, offset }
    }
}

/// What a new array holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Elements {
    Nodes,
    /// It is a string.
    Characters,
    /// Basic values or records, of so many bytes each.
    Unboxed(u16),
}

/// A call of a C function. At the [`Stage::Graph`], an offset follows each node among its arguments, and C gets
/// their sum. So no pointer into a node exists before the call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CCall {
    /// Where there is none, the last argument is the function's address.
    pub function: Option<Symbol>,
    /// Whether it may allocate or call Clean.
    pub reenters: bool,
    /// Whether it only computes its results from its arguments.
    pub pure: bool,
    /// How many of the results come back in registers. The function gets a pointer for each of the others.
    pub returned: u8,
    /// Whether each pointer is for two results, which are the low and the high word of its place.
    pub writes_pairs: bool,
    /// How many of the last arguments are words that go on the stack even if core registers are free.
    pub stacked: u8,
    /// A bit for each of C's arguments that is a single-precision number, which the IR holds in a word.
    pub singles: u64,
}

impl CCall {
    /// Of a function that never collects, and returns so many results in registers.
    pub fn plain(function: Symbol, returned: usize) -> CCall {
        CCall { function: Some(function), returned: returned as u8, ..CCall::default() }
    }

    /// Of all the results, those of each pointer that the function gets.
    pub fn outputs(self, results: &[Value]) -> std::slice::Chunks<'_, Value> {
        results[self.returned.into()..].chunks(if self.writes_pairs { 2 } else { 1 })
    }
}

/// What a call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// Clean code.
    Direct(Symbol),
    Routine(Routine),
    /// Applies the first argument, an evaluated function node, to the others. The result is evaluated.
    Apply,
    /// As [`Callee::Apply`] with one argument, which the function node's header follows.
    ApplyThroughHeader,
    /// The instance entry of the first argument, a function node that lacks so many arguments.
    Instance(u8),
    C(CCall),
}

/// How far a function has come on its way to machine code. Each operation belongs to some of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Nodes are built and overwritten whole. The collector may run wherever one is allocated.
    #[default]
    Graph,
    /// Heap checks are in place, so an allocation no longer collects.
    Checked,
    /// Nodes are rows of words, and each operation is what a Thumb-2 instruction or a few can do.
    Lowered,
}

/// What an instruction does. [`super::View`] names the operands, and [`Op::effects`] has what may happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Int(IntOp),
    LeadingZeros,
    Real(RealOp),
    /// 1 or 0.
    Compare(Test),
    /// Stops the program, unless the test holds.
    Guard(Test, Failure),
    /// Yields a constant, to be kept in a register.
    Hold,

    /// Evaluates a node in place, and yields its header. Once lowered, it may yield its first field too.
    Evaluate,
    Allocate(Form),
    /// Overwrites a node. A split form gets a new argument block.
    Fill(Form),
    /// Overwrites some words of a node, all at once. Word 0 may be among them, and then the node has this form.
    Patch(Form),
    /// Overwrites a node with an evaluated one, whose argument block they then share.
    Copy,
    /// Marks a node that is not evaluated as under evaluation, which lets go of its fields.
    BlackHole,
    Load(Field),
    /// The value in the box of an Int, Char, Bool or Real.
    Unbox,
    /// Keeps a node alive until here.
    Keep,

    /// An array with the same values in every element, or with anything where there are none.
    NewArray(Elements),
    /// The number of an array's elements, which is never negative.
    Size,
    Select(Access),
    Update(Access),
    /// Gives a CAF its value, and makes that known to the collector.
    FillCaf,

    /// A node's address as a number, for `code` blocks. It is good until the collector next runs.
    Expose,
    /// A word of a node that may be a pointer, taken as a number like that of [`Op::Expose`].
    Peek(Field),
    /// A number as a node, which may be any memory.
    Forge,
    /// A pointer so many bytes into a node, or on from another such pointer.
    Address(i32),
    /// One write of a [`Op::Patch`]. It goes through the node's [`Op::Address`], which is therefore live, and keeps
    /// the collector away, until the last.
    Store(Field),
    Read(Access),
    Write(Access),
    Call(Callee),

    /// Makes sure of [`crate::abi::registers::HEAP_SLACK_WORDS`] free words.
    CheckHeap,
    /// Yields the address of so many new words, which start with its operands.
    AllocateRow(u16),
    /// Yields the values that lie in a row from this offset.
    ReadMany(i32),
    /// Yields the Real whose low word is a node's first field, and whose high word starts its argument block.
    ReadHalves,
    /// Puts values in a row from this offset.
    WriteMany(i32),
    /// `left op (right shift amount)`, or the reverse if `reversed`.
    Shifted {
        op: IntOp,
        shift: Shift,
        amount: u8,
        reversed: bool,
    },
    /// `sum + left * right` or `sum - left * right`, on words or on Reals, whose product is rounded.
    MulAdd {
        subtract: bool,
    },
    /// `width` bits of a word, from bit `low`.
    Extract {
        low: u8,
        width: u8,
    },
}

impl Op {
    /// Of an index against a size.
    pub const INDEX_CHECK: Op = Op::Guard(Test::Int(Cond::Lo), Failure::Index);

    /// The first and the last stage at which it may occur.
    pub fn stages(self) -> std::ops::RangeInclusive<Stage> {
        use Op::*;
        match self {
            Int(_) | LeadingZeros | Real(_) | Compare(_) | Guard(..) | Hold | Evaluate | Keep | Expose | Forge
            | Address(_) | Read(_) | Write(_) | Call(_) => Stage::Graph..=Stage::Lowered,
            Allocate(_) | Fill(_) | Patch(_) | Copy | BlackHole | Load(_) | Unbox | NewArray(_) | Size | Select(_)
            | Update(_) | FillCaf | Peek(_) | Store(_) => Stage::Graph..=Stage::Checked,
            CheckHeap | Shifted { .. } | MulAdd { .. } | Extract { .. } => Stage::Checked..=Stage::Lowered,
            AllocateRow(_) | ReadMany(_) | ReadHalves | WriteMany(_) => Stage::Lowered..=Stage::Lowered,
        }
    }
}

/// How a block ends. [`super::ExitView`] names the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExitKind {
    Jump,
    /// Goes to the first target if the test holds.
    Branch(Test),
    /// On an index in range of `Function::tables[table]`, which gives a target's position.
    Switch {
        table: u32,
    },
    Return,
    TailCall(Callee),
    /// Returns a node, evaluated.
    TailEvaluate,
    /// Makes a root a black hole, and returns it overwritten with an evaluated node.
    TailUpdate,
    /// The same with the result of a call.
    TailCallUpdate(Callee),
    Stop(Failure),
    /// Follows a call that does not return.
    Unreachable,
}
