//! The macro that turns a table of mnemonics into a type, its parser, its printer and its reference.

/// How to read [`Description::effect`].
pub const STACK_EFFECT_NOTATION: &str = "An effect lists what is popped, then `->`, then what is pushed, the top of \
    each stack first. `a` is a node on the A stack. On the B stack, `i` is an Int, `b` a Bool, `c` a Char, `d` a \
    descriptor and `w` any one slot; `r` (a Real) and `f` (a File) take two slots. `a*n` is `n` nodes, and `a*` is a \
    number of nodes that the meaning gives. Offset 0 is the top of a stack; arguments are numbered from 1.";

/// A group of related mnemonics.
#[derive(Clone, Copy, Debug)]
pub struct Section {
    pub title: &'static str,
    pub entries: &'static [Description],
}

/// What a reference says of one mnemonic.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub mnemonic: &'static str,
    /// The names of the operands, in order.
    pub operands: &'static [&'static str],
    /// The stack effect, in [`STACK_EFFECT_NOTATION`]. It is empty if both stacks keep their depth.
    pub effect: &'static str,
    /// One line of Markdown.
    pub meaning: &'static str,
}

impl Description {
    /// The mnemonic, followed by the names of its operands.
    pub fn usage(&self) -> String {
        [&[self.mnemonic], self.operands].concat().join(" ")
    }
}

/// The [`Operand`](crate::operand::Operand) that reads and prints a field.
macro_rules! syntax {
    () => {
        crate::operand::Plain
    };
    ($syntax:ty) => {
        $syntax
    };
}

/// Each row is a line of documentation, then `"mnemonic" Variant { field: Type as Syntax } "effect";`.
/// The fields, a field's syntax and the effect may be left out.
macro_rules! table {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident;
        $(section $title:literal {$(
            #[doc = $meaning:literal]
            $mnemonic:literal $variant:ident $({ $($field:ident: $type:ty $(as $syntax:ty)?),* })? $($effect:literal)?;
        )*})*
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        pub enum $name {$($(
            #[doc = $meaning]
            $variant $({ $($field: $type),* })?,
        )*)*}

        impl $name {
            /// Every mnemonic, with its operands, stack effect and meaning.
            pub const REFERENCE: &[crate::Section] = &[$(crate::Section {
                title: $title,
                entries: &[$(crate::Description {
                    mnemonic: $mnemonic,
                    operands: &[$($(stringify!($field)),*)?],
                    effect: concat!($($effect)?),
                    meaning: $meaning.trim_ascii(),
                }),*],
            }),*];

            pub fn mnemonic(&self) -> &'static str {
                match self {
                    $($(Self::$variant { .. } => $mnemonic,)*)*
                }
            }

            /// See [`Description::effect`](crate::Description::effect).
            pub fn effect(&self) -> &'static str {
                match self {
                    $($(Self::$variant { .. } => concat!($($effect)?),)*)*
                }
            }

            /// Calls `visit` on each label among the operands, in order.
            pub fn for_each_label(&self, mut visit: impl FnMut(crate::Label)) {
                use crate::{operand::Operand, table::syntax};
                match self {$($(
                    Self::$variant $({ $($field),* })? => {
                        $($(<syntax!($($syntax)?) as Operand<$type>>::labels($field, &mut visit);)*)?
                    }
                )*)*}
            }

            /// Reads the operands of `mnemonic`, or gives `None` if the table lacks it.
            pub(crate) fn read(
                mnemonic: &str,
                tokens: &mut crate::tokens::Tokens,
            ) -> crate::tokens::Read<Option<Self>> {
                use crate::{operand::Operand, table::syntax};
                Ok(Some(match mnemonic {
                    $($($mnemonic => Self::$variant $({
                        $($field: <syntax!($($syntax)?) as Operand<$type>>::read(tokens)?),*
                    })?,)*)*
                    _ => return Ok(None),
                }))
            }

            pub(crate) fn print(&self, labels: &crate::label::Labels, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                use crate::{operand::Operand, table::syntax};
                f.write_str(self.mnemonic())?;
                match self {$($(
                    Self::$variant $({ $($field),* })? => {
                        $($(<syntax!($($syntax)?) as Operand<$type>>::print($field, labels, f)?;)*)?
                    }
                )*)*}
                Ok(())
            }
        }
    };
}

pub(crate) use {syntax, table};
