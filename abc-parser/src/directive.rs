//! The table of directives.

use crate::label_operand::{Fresh, StartLabel};
use crate::number::Arity;
use crate::operand::{Many, Optional};
use crate::table::table;
use crate::text::{FieldTypes, FunctionName, Verbatim};
use crate::{EvalEntry, Label, StackLayout};

table! {
    /// A line that starts with a dot: a declaration, or a fact about the code around it.
    pub enum Directive;

    section "Header" {
        /// Starts the file, with the version of the compiler and one digit for each of its options.
        ".comp" Comp { version: u32, options: Box<str> };
        /// Gives three sizes that code generators ignore.
        ".code" Code { first: u32, second: u32, third: u32 };
        /// Names the code that starts the program, or `_nostart_`.
        ".start" Start { label: Option<Label> as StartLabel };
        /// Names a module that this one needs.
        ".depend" Depend { module: Box<[u8]>, time: Option<Box<[u8]>> as Optional };
        /// Names an object file to link.
        ".impobj" ImpObj { file: Box<[u8]> };
        /// Names a library to link.
        ".implib" ImpLib { library: Box<[u8]> };
        /// Ends the header.
        ".endinfo" EndInfo;
        /// Names the module, and defines a label for that name.
        ".module" Module { label: Label, name: Box<[u8]>, time: Option<Box<[u8]>> as Optional };
    }

    section "Imports and exports" {
        /// Makes labels visible to other modules.
        ".export" Export { labels: Box<[Label]> as Many };
        /// Names the module that the next imports come from.
        ".impmod" ImpMod { module: Box<str> };
        /// Imports a descriptor.
        ".impdesc" ImpDesc { label: Label };
        /// Imports code. For a node entry, `eval_entry` is as in `.n`.
        ".implab" ImpLab { label: Label, eval_entry: EvalEntry };
        /// Makes later uses of the name stand for a new label.
        ".newlocallabel" NewLocalLabel { label: Label as Fresh };
    }

    section "Descriptors and data" {
        /// Defines the descriptor of a function or constructor. `apply_entry` takes its last argument.
        ".desc" Desc {
            label: Label, node_entry: Option<Label>, apply_entry: Option<Label>, arity: u32, flags: u32,
            name: Box<[u8]> as Verbatim
        };
        /// Like `.desc`, and exports the descriptor and its node entry.
        ".descexp" DescExp {
            label: Label, node_entry: Option<Label>, apply_entry: Option<Label>, arity: u32, flags: u32,
            name: Box<[u8]> as Verbatim
        };
        /// Defines the descriptor of a record selector, with the byte offsets that lead to its field.
        ".descs" DescS {
            label: Label, node_entry: Option<Label>, result_descriptor: Option<Label>, offset1: u32, offset2: u32,
            name: Box<[u8]> as Verbatim
        };
        /// Defines the descriptor of a function that is never partially applied.
        ".descn" DescN { label: Label, node_entry: Option<Label>, arity: u32, flags: u32, name: Box<[u8]> as Verbatim };
        /// Defines the descriptor of a constructor without arguments, with its position in its type.
        ".desc0" Desc0 { label: Label, number: u32, name: Box<[u8]> as Verbatim };
        /// Defines the descriptor of a record or a strict constructor. `descriptors` are those of its unboxed records.
        ".record" Record {
            label: Label, types: Box<str> as FieldTypes, a_size: u32, b_size: u32, descriptors: Box<[Label]> as Many,
            name: Box<[u8]> as Verbatim
        };
        /// Says that the next descriptors are the constructors of one type.
        ".algtype" AlgType { constructors: u32 };
        /// Defines a string: its length, then its characters. It is the name of a function, for a failed match.
        ".string" String { label: Label, text: Box<[u8]> as Verbatim };
        /// Reserves room for the value of a constant applicative form (CAF).
        ".caf" Caf { label: Label, a_size: u32, b_size: u32 };
    }

    section "Entries and calls" {
        /// Gives the stacks that the next call, jump or return passes.
        ".d" D { layout: StackLayout };
        /// Gives the stacks at the next label, or after the call before it.
        ".o" O { layout: StackLayout };
        /// Makes the next label a node entry. Arity -1 is a tuple selector, -2 an indirection, lower a record selector.
        ".n" N { arity: i32 as Arity, descriptor: Option<Label>, eval_entry: EvalEntry };
        /// Like `.n`, for a thunk with unboxed arguments.
        ".nu" Nu { a_size: u32, b_size: u32, descriptor: Option<Label>, eval_entry: EvalEntry };
        /// Gives the next node entry a name.
        ".n_string" NString { name: Box<[u8]> };
        /// Gives the next apply entry a shortcut for all arguments at once. Unless `arity` is 0, it fills a node.
        ".a" A { arity: i32 as Arity, entry: Label };
        /// Like `.a`, and names the code that `jsr_i` and `jmp_i` reach.
        ".ai" Ai { arity: i32 as Arity, entry: Option<Label>, instance_entry: Label };
        /// Keeps the node at `kept` alive for as long as the one at `user` is needed.
        ".keep" Keep { kept: u32, user: u32 };
        /// Starts code that the Clean compiler copies into the function's callers.
        ".inline" Inline { function: Box<str> as FunctionName };
        /// Ends the code that `.inline` started.
        ".end" End;
        /// Makes the code after it run in place of the code at these labels. Only clean-thumb has this.
        ".replace" Replace { labels: Box<[Label]> as Many };
        /// Says that the rest of the file is 32-bit ABC that clean-thumb has added. Only clean-thumb has this.
        ".supplement" Supplement;
        /// With a `halt` after it, what clean-thumb reads for an instruction whose Int does not fit 32 bits.
        ".wide_int" WideInt { literal: Box<str> };
    }

    section "Profiling" {
        /// Starts the code of a profiled function.
        ".pb" Pb { function: Box<[u8]> as Verbatim };
        /// Ends the code of a profiled function.
        ".pe" Pe;
        /// Marks the next entry as one that counts twice on the profile stack.
        ".pd" Pd;
        /// Marks the next entry as a curried one.
        ".pl" Pl;
        /// Combines `.pl` and `.pd`.
        ".pld" Pld;
        /// Marks the next entry or jump as not profiled.
        ".pn" Pn;
        /// Marks the next jump as a tail call.
        ".pt" Pt;
    }
}

impl Directive {
    /// The label of the data that it defines.
    pub fn data_label(&self) -> Option<Label> {
        use Directive::*;
        match *self {
            Desc { label, .. } | DescExp { label, .. } | DescS { label, .. } | DescN { label, .. } => Some(label),
            Desc0 { label, .. } | Record { label, .. } | String { label, .. } | Caf { label, .. } => Some(label),
            Module { label, .. } => Some(label),
            _ => None,
        }
    }
}
