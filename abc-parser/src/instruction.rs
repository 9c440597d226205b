//! The table of instructions.
//!
//! A field named `node` or `target` that is a number is an offset on the A stack, counted before anything is popped.

use crate::c_signature::Callback;
use crate::number::{Arity, Literal};
use crate::operand::{Many, Optional};
use crate::table::table;
use crate::{BigInteger, CSignature, Comparison, FillMask, Label, Rational};

table! {
    /// One step of the ABC machine. [`Instruction::REFERENCE`] gives the stack effects.
    pub enum Instruction;

    section "Stacks" {
        /// Pushes a copy of an entry of the A stack.
        "push_a" PushA { offset: u32 } "-> a";
        /// Pushes a copy of a slot of the B stack.
        "push_b" PushB { offset: u32 } "-> w";
        /// Drops entries of the A stack.
        "pop_a" PopA { count: u32 } "a*count ->";
        /// Drops slots of the B stack.
        "pop_b" PopB { count: u32 } "w*count ->";
        /// Copies one entry of the A stack over another.
        "update_a" UpdateA { from: u32, to: u32 };
        /// Copies one slot of the B stack over another.
        "update_b" UpdateB { from: u32, to: u32 };
        /// Does `update_a`, then drops the entries above `to`.
        "updatepop_a" UpdatePopA { from: u32, to: u32 } "a*to ->";
        /// Does `update_b`, then drops the slots above `to`.
        "updatepop_b" UpdatePopB { from: u32, to: u32 } "w*to ->";
        /// Pushes the address of a node as an Int.
        "push_a_b" PushAB { node: u32 } "-> i";
        /// Pushes an Int of the B stack as the address of a node. To be stored in a node, it must be aligned.
        "push_b_a" PushBA { offset: u32 } "-> a";
        /// Does nothing.
        "no_op" NoOp;
    }

    section "Constants" {
        /// Pushes a Bool.
        "pushB" PushBool { value: bool } "-> b";
        /// Pushes a Char.
        "pushC" PushChar { value: u8 } "-> c";
        /// Pushes an Int.
        "pushI" PushInt { value: i32 as Literal } "-> i";
        /// Pushes a Real.
        "pushR" PushReal { value: f64 } "-> r";
        /// Pushes the address of a string: that of a `.string` or `.module`, or the name of a descriptor.
        "pushD" PushDesc { descriptor: Label } "-> i";
        /// Pushes the address of a symbol of the linker.
        "pushL" PushL { symbol: Box<str> } "-> i";
        /// Pushes the address of a C function.
        "pushLc" PushLc { symbol: Box<str> } "-> i";
        /// Pushes the address of a C string.
        "pushzs" PushZs { text: Box<[u8]> } "-> i";
        /// Pushes an Integer: its value and an empty array if it is small, or else its sign and its limbs.
        "pushZ" PushZ { value: BigInteger } "-> a i";
        /// Pushes a Rational, as two Integers.
        "pushZR" PushZR { value: Box<Rational> } "-> a a i i";
    }

    section "Control" {
        /// Jumps.
        "jmp" Jmp { target: Label };
        /// Jumps if the Bool is true.
        "jmp_true" JmpTrue { target: Label } "b ->";
        /// Jumps if the Bool is false.
        "jmp_false" JmpFalse { target: Label } "b ->";
        /// Compares the top of the B stack with a descriptor, and jumps to `first` or `second` if its condition holds.
        "jmpD" JmpD { conditions: [Comparison; 2], descriptor: Label, arity: u32, first: Label, second: Label };
        /// Jumps unless the Integer on top of the stacks has this value.
        "jmp_not_eqZ" JmpNotEqZ { value: BigInteger, target: Label };
        /// Leaves the function for `target` if the Bool is false.
        "exit_false" ExitFalse { target: Label } "b ->";
        /// Calls a function, with the arguments of the `.d` before it and the results of the `.o` after it.
        "jsr" Jsr { target: Label } "a* w* -> a* w*";
        /// Like `jsr`, to code that saves the return address itself.
        "jrsr" Jrsr { target: Label } "a* w* -> a* w*";
        /// Returns the values of the `.d` before it.
        "rtn" Rtn "a* w* ->";
        /// Evaluates a node to head normal form.
        "jsr_eval" JsrEval { node: u32 };
        /// Evaluates the top node and returns it.
        "jmp_eval" JmpEval "a ->";
        /// Evaluates the top node into the one below it, and returns that.
        "jmp_eval_upd" JmpEvalUpd "a a ->";
        /// Applies the evaluated function on top to the arguments below it.
        "jsr_ap" JsrAp { arguments: u32 } "a a*arguments -> a";
        /// Does `jsr_ap` and returns its result.
        "jmp_ap" JmpAp { arguments: u32 } "a a*arguments ->";
        /// Like `jmp_ap`, and overwrites the node below the arguments with the result.
        "jmp_ap_upd" JmpApUpd { arguments: u32 } "a a*arguments a ->";
        /// Calls a function, overwrites the node below its arguments with the result, and returns that.
        "jmp_upd" JmpUpd { target: Label } "a* w* ->";
        /// Calls the `.ai` entry of the class member on top, with the stacks of the `.d` and `.o` around it.
        "jsr_i" JsrI { arguments: u32 } "a* w* -> a* w*";
        /// Does `jsr_i` and returns its results.
        "jmp_i" JmpI { arguments: u32 } "a* w* ->";
        /// Stops the program.
        "halt" Halt;
    }

    section "Building nodes" {
        /// Pushes an empty node to fill later. `size` is how many arguments it has room for.
        "create" Create { size: Option<u32> as Optional } "-> a";
        /// Builds a thunk, or a head normal form if `entry` is `_hnf`. A negative arity takes one argument.
        "build" Build { descriptor: Option<Label>, arity: i32 as Arity, entry: Label } "a*arity -> a";
        /// Builds a thunk with unboxed arguments.
        "build_u" BuildU { descriptor: Option<Label>, a_size: u32, b_size: u32, entry: Label } "a*a_size w*b_size -> a";
        /// Builds a constructor or a partial application.
        "buildh" BuildH { descriptor: Label, arity: u32 } "a*arity -> a";
        /// Builds a record.
        "buildhr" BuildHR { descriptor: Label, a_size: u32, b_size: u32 } "a*a_size w*b_size -> a";
        /// Builds a record from fields that stay on the stacks.
        "build_r" BuildR { descriptor: Label, a_size: u32, b_size: u32, a_offset: u32, b_offset: u32 } "-> a";
        /// Builds a Bool node.
        "buildB" BuildBool { value: bool } "-> a";
        /// Builds a Char node.
        "buildC" BuildChar { value: u8 } "-> a";
        /// Builds an Int node.
        "buildI" BuildInt { value: i32 as Literal } "-> a";
        /// Builds a Real node.
        "buildR" BuildReal { value: f64 } "-> a";
        /// Builds a string.
        "buildAC" BuildString { text: Box<[u8]> } "-> a";
        /// Builds a node for a Bool of the B stack.
        "buildB_b" BuildBoolB { offset: u32 } "-> a";
        /// Builds a node for a Char of the B stack.
        "buildC_b" BuildCharB { offset: u32 } "-> a";
        /// Builds a node for an Int of the B stack.
        "buildI_b" BuildIntB { offset: u32 } "-> a";
        /// Builds a node for a Real of the B stack.
        "buildR_b" BuildRealB { offset: u32 } "-> a";
        /// Builds a node for a File of the B stack.
        "buildF_b" BuildFileB { offset: u32 } "-> a";
    }

    section "Overwriting nodes" {
        /// Like `build`, over an existing node.
        "fill" Fill { descriptor: Option<Label>, arity: i32 as Arity, entry: Label, node: u32 } "a*arity ->";
        /// Like `build_u`, over an existing node.
        "fill_u" FillU { descriptor: Option<Label>, a_size: u32, b_size: u32, entry: Label, node: u32 }
            "a*a_size w*b_size ->";
        /// Like `buildh`, over an existing node.
        "fillh" FillH { descriptor: Label, arity: u32, node: u32 } "a*arity ->";
        /// Like `build_r`, over an existing node.
        "fill_r" FillR { descriptor: Label, a_size: u32, b_size: u32, node: u32, a_offset: u32, b_offset: u32 };
        /// Copies an evaluated node over that at `to`, sharing its block. The node of a `create` with a size becomes an indirection.
        "fill_a" FillA { from: u32, to: u32 };
        /// Writes the masked words of a constructor that has no argument block, popping their values.
        "fill1" Fill1 { descriptor: Option<Label>, arity: u32, node: u32, mask: FillMask } "a* ->";
        /// Writes the masked words of a constructor and its argument block, popping their values.
        "fill2" Fill2 { descriptor: Option<Label>, arity: u32, node: u32, mask: FillMask } "a* ->";
        /// Makes a node a constructor with the argument block of the top node, and writes the masked arguments.
        "fill3" Fill3 { descriptor: Label, arity: u32, node: u32, mask: FillMask } "a a* ->";
        /// Like `fill1`, for a record.
        "fill1_r" Fill1R { descriptor: Option<Label>, a_size: u32, b_size: u32, node: u32, mask: FillMask } "a* w* ->";
        /// Like `fill2`, for a record.
        "fill2_r" Fill2R { descriptor: Option<Label>, a_size: u32, b_size: u32, node: u32, mask: FillMask } "a* w* ->";
        /// Like `fill3`, for a record.
        "fill3_r" Fill3R { descriptor: Label, a_size: u32, b_size: u32, node: u32, mask: FillMask } "a a* w* ->";
        /// Writes the masked words of a thunk, popping their values.
        "fillcp" FillCp {
            descriptor: Option<Label>, arity: i32 as Arity, entry: Option<Label>, node: u32, mask: FillMask
        } "a* ->";
        /// Like `fillcp`, for a thunk with unboxed arguments.
        "fillcp_u" FillCpU {
            descriptor: Option<Label>, a_size: u32, b_size: u32, entry: Option<Label>, node: u32, mask: FillMask
        } "a* w* ->";
        /// Overwrites a node with a Bool.
        "fillB" FillBool { value: bool, node: u32 };
        /// Overwrites a node with a Char.
        "fillC" FillChar { value: u8, node: u32 };
        /// Overwrites a node with an Int.
        "fillI" FillInt { value: i32 as Literal, node: u32 };
        /// Overwrites a node with a Real.
        "fillR" FillReal { value: f64, node: u32 };
        /// Overwrites a node with a Bool of the B stack.
        "fillB_b" FillBoolB { offset: u32, node: u32 };
        /// Overwrites a node with a Char of the B stack.
        "fillC_b" FillCharB { offset: u32, node: u32 };
        /// Overwrites a node with an Int of the B stack.
        "fillI_b" FillIntB { offset: u32, node: u32 };
        /// Overwrites a node with a Real of the B stack.
        "fillR_b" FillRealB { offset: u32, node: u32 };
        /// Overwrites a node with a File of the B stack.
        "fillF_b" FillFileB { offset: u32, node: u32 };
    }

    section "Reading nodes" {
        /// Pushes the value of a Bool node.
        "pushB_a" PushBoolA { node: u32 } "-> b";
        /// Pushes the value of a Char node.
        "pushC_a" PushCharA { node: u32 } "-> c";
        /// Pushes the value of an Int node.
        "pushI_a" PushIntA { node: u32 } "-> i";
        /// Pushes the value of a Real node.
        "pushR_a" PushRealA { node: u32 } "-> r";
        /// Pushes the value of a File node.
        "pushF_a" PushFileA { node: u32 } "-> f";
        /// Pushes the first word of a node: its descriptor, if it is evaluated.
        "pushD_a" PushDescA { node: u32 } "-> d";
        /// Pushes the array that an `ARRAY` node wraps.
        "pushA_a" PushArrayA { node: u32 } "-> a";
        /// The same as `pushA_a`.
        "push_array" PushArray { node: u32 } "-> a";
        /// Pushes the arguments of the thunk on top, and overwrites its code with `black_hole`.
        "push_node" PushNode { black_hole: Option<Label>, arity: u32 } "-> a*arity";
        /// Like `push_node`, for a thunk with unboxed arguments.
        "push_node_u" PushNodeU { black_hole: Option<Label>, a_size: u32, b_size: u32 } "-> a*a_size w*b_size";
        /// Pushes one argument of a constructor.
        "push_arg" PushArg { node: u32, arity: u32, argument: u32 } "-> a";
        /// Like `push_arg`, with the argument's number and the arity on the B stack.
        "push_arg_b" PushArgB { node: u32 } "i i -> a";
        /// Pushes the first arguments of a constructor.
        "push_args" PushArgs { node: u32, arity: u32, count: u32 } "-> a*count";
        /// Like `push_args`, for a unique node that is about to be reused.
        "push_args_u" PushArgsU { node: u32, arity: u32, count: u32 } "-> a*count";
        /// The same as `push_args`.
        "push_wl_args" PushWlArgs { node: u32, arity: u32, count: u32 } "-> a*count";
        /// Replaces a constructor by one of its arguments.
        "repl_arg" ReplArg { arity: u32, argument: u32 } "a -> a";
        /// Replaces a constructor by its first arguments.
        "repl_args" ReplArgs { arity: u32, count: u32 } "a -> a*count";
        /// Like `repl_args`, with both numbers on the B stack.
        "repl_args_b" ReplArgsB "a i i -> a*";
        /// Pushes the fields of a record.
        "push_r_args" PushRArgs { node: u32, a_size: u32, b_size: u32 } "-> a*a_size w*b_size";
        /// Like `push_r_args`, for a unique node that is about to be reused.
        "push_r_args_u" PushRArgsU { node: u32, a_size: u32, b_size: u32 } "-> a*a_size w*b_size";
        /// Pushes some of the nodes in a record.
        "push_r_args_a" PushRArgsA { node: u32, a_size: u32, b_size: u32, first: u32, count: u32 } "-> a*count";
        /// Pushes some of the unboxed words in a record.
        "push_r_args_b" PushRArgsB { node: u32, a_size: u32, b_size: u32, first: u32, count: u32 } "-> w*count";
        /// Pushes some nodes and some unboxed words of a unique record.
        "push_r_arg_u" PushRArgU {
            node: u32, a_size: u32, b_size: u32, a_first: u32, a_count: u32, b_first: u32, b_count: u32
        } "-> a*a_count w*b_count";
        /// Replaces a record by its fields.
        "repl_r_args" ReplRArgs { a_size: u32, b_size: u32 } "a -> a*a_size w*b_size";
        /// Replaces a record by some of the nodes in it.
        "repl_r_args_a" ReplRArgsA { a_size: u32, b_size: u32, first: u32, count: u32 } "a -> a*count";
    }

    section "Testing nodes" {
        /// Tests whether a node has this descriptor, with this many arguments.
        "eq_desc" EqDesc { descriptor: Label, arity: u32, node: u32 } "-> b";
        /// Like `eq_desc`, for a descriptor that it pops.
        "eq_desc_b" EqDescB { descriptor: Label, arity: u32 } "d -> b";
        /// Like `eq_desc`, for the descriptor on top of the B stack, which stays.
        "eqD_b" EqDB { descriptor: Label, arity: u32 } "-> b";
        /// Tests whether a node has this descriptor, with any number of arguments.
        "eq_nulldesc" EqNullDesc { descriptor: Label, node: u32 } "-> b";
        /// Tests whether two nodes have the same descriptor and, if they are basic, the same value.
        "eq_symbol" EqSymbol { first: u32, second: u32 } "-> b";
        /// Compares a Bool node with a constant.
        "eqB_a" EqBoolA { value: bool, node: u32 } "-> b";
        /// Compares a Char node with a constant.
        "eqC_a" EqCharA { value: u8, node: u32 } "-> b";
        /// Compares an Int node with a constant.
        "eqI_a" EqIntA { value: i32 as Literal, node: u32 } "-> b";
        /// Compares a Real node with a constant.
        "eqR_a" EqRealA { value: f64, node: u32 } "-> b";
        /// Compares a string with a constant.
        "eqAC_a" EqStringA { text: Box<[u8]> } "a -> b";
        /// Tests whether a node is a record.
        "is_record" IsRecord { node: u32 } "-> b";
    }

    section "Inspecting descriptors" {
        /// Pushes the number of arguments that a node's function or constructor takes.
        "get_desc_arity" GetDescArity { node: u32 } "-> i";
        /// Pushes the number of arguments that a node has.
        "get_node_arity" GetNodeArity { node: u32 } "-> i";
        /// Pushes how much a descriptor grows with each applied argument.
        "get_desc_arity_offset" GetDescArityOffset "-> i";
        /// Gives the flags of a descriptor.
        "get_desc_flags_b" GetDescFlagsB "d -> i";
        /// Gives the number of a constructor that `.desc0` defines.
        "get_desc0_number" GetDesc0Number "d -> i";
        /// Gives the arity word of a thunk's code.
        "get_thunk_arity" GetThunkArity "i -> i";
        /// Gives the descriptor of a thunk's code.
        "get_thunk_desc" GetThunkDesc "i -> d";
        /// Follows a descriptor's pointer to the name of its module.
        "load_module_name" LoadModuleName "i -> i";
        /// Pushes the address of a record's type string.
        "push_t_r_a" PushTRA { node: u32 } "-> i";
        /// Replaces any record by its fields, with the address of its type string on top.
        "push_t_r_args" PushTRArgs "a -> a* i w*";
        /// Like `push_t_r_args`, for one element of an array of records.
        "push_a_r_args" PushARArgs "a i -> a* i w*";
        /// Gives the type letter at an address.
        "push_r_arg_t" PushRArgT "i -> c";
        /// Gives the descriptor of an unboxed record field, from the end of the type string and the field's index.
        "push_r_arg_D" PushRArgD "i i -> d";
        /// Replaces any record by the nodes in it, and pushes their number.
        "repl_r_a_args_n_a" ReplRAArgsNA "a -> a* i";
        /// Copies a partial application to `to` with more arguments.
        "add_args" AddArgs { from: u32, count: u32, to: u32 } "a*count ->";
        /// Copies a partial application to `to` without its last arguments, and pushes those.
        "del_args" DelArgs { from: u32, count: u32, to: u32 } "-> a*count";
    }

    section "Constant applicative forms" {
        /// Pushes zero if the CAF has no value yet.
        "testcaf" TestCaf { caf: Label } "-> i";
        /// Pushes the value of a CAF.
        "pushcaf" PushCaf { caf: Label, a_size: u32, b_size: u32 } "-> a*a_size w*b_size";
        /// Stores the values on top of the stacks in a CAF.
        "fillcaf" FillCaf { caf: Label, a_size: u32, b_size: u32 };
    }

    section "Arrays and strings" {
        /// Makes an array of copies of one value. `element` is a basic type, a record, or `_` for nodes.
        "create_array" CreateArray { element: Option<Label>, a_size: u32, b_size: u32 } "i a*a_size w*b_size -> a";
        /// Makes an array whose elements are still to be written.
        "create_array_" CreateArrayUninit { element: Option<Label>, a_size: u32, b_size: u32 } "i -> a";
        /// Like `create_array`. Upstream adds room up to a power of two of elements, and clean-thumb does not.
        "create_arrayp2" CreateArrayP2 { element: Option<Label>, a_size: u32, b_size: u32 } "i a*a_size w*b_size -> a";
        /// Like `create_array_`, as `create_arrayp2` is like `create_array`.
        "create_arrayp2_" CreateArrayP2Uninit { element: Option<Label>, a_size: u32, b_size: u32 } "i -> a";
        /// Gives the number of elements.
        "push_arraysize" PushArraySize { element: Option<Label>, a_size: u32, b_size: u32 } "a -> i";
        /// Reads an element.
        "select" Select { element: Option<Label>, a_size: u32, b_size: u32 } "a i -> a*a_size w*b_size";
        /// Like `select`, and never checks the index.
        "select_nc" SelectNc { element: Option<Label>, a_size: u32, b_size: u32 } "a i -> a*a_size w*b_size";
        /// Writes an element in place.
        "update" Update { element: Option<Label>, a_size: u32, b_size: u32 } "a i a*a_size w*b_size -> a";
        /// Like `update`, and never checks the index.
        "update_nc" UpdateNc { element: Option<Label>, a_size: u32, b_size: u32 } "a i a*a_size w*b_size -> a";
        /// Writes an element in place, and gives the old one above the array.
        "replace" Replace { element: Option<Label>, a_size: u32, b_size: u32 }
            "a i a*a_size w*b_size -> a*a_size w*b_size a";
        /// Makes a string of one character.
        "CtoAC" CtoAC "c -> a";
        /// Overwrites the node at `to` with two strings joined.
        "catS" CatS { first: u32, second: u32, to: u32 };
        /// Compares two strings, giving a negative number, zero or a positive number.
        "cmpS" CmpS { first: u32, second: u32 } "-> i";
        /// Overwrites the node at `to` with the part of a string between two indices.
        "sliceS" SliceS { from: u32, to: u32 } "i i ->";
        /// Overwrites the node at `to` with a copy of a string in which one character differs.
        "updateS" UpdateS { from: u32, to: u32 } "w w ->";
    }

    section "Int arithmetic" {
        /// Adds, wrapping around.
        "addI" AddI "i i -> i";
        /// Subtracts the second Int from the top one, wrapping around.
        "subI" SubI "i i -> i";
        /// Multiplies, wrapping around.
        "mulI" MulI "i i -> i";
        /// Divides the top Int by the second, rounding towards zero.
        "divI" DivI "i i -> i";
        /// Gives the remainder of `divI`.
        "remI" RemI "i i -> i";
        /// Divides, rounding down.
        "floordivI" FloorDivI "i i -> i";
        /// Gives the remainder of `floordivI`.
        "modI" ModI "i i -> i";
        /// Divides without sign.
        "divU" DivU "i i -> i";
        /// Gives the remainder of `divU`.
        "remU" RemU "i i -> i";
        /// Negates.
        "negI" NegI "i -> i";
        /// Adds one.
        "incI" IncI "i -> i";
        /// Subtracts one.
        "decI" DecI "i -> i";
        /// Adds, and tells whether that overflowed.
        "addIo" AddIo "i i -> b i";
        /// Subtracts, and tells whether that overflowed.
        "subIo" SubIo "i i -> b i";
        /// Multiplies, and tells whether that overflowed.
        "mulIo" MulIo "i i -> b i";
        /// Adds a word to a double word (high, low), giving (high, low).
        "addLU" AddLU "i i i -> i i";
        /// Subtracts a word from a double word (high, low), giving (high, low).
        "subLU" SubLU "i i i -> i i";
        /// Multiplies without sign, giving (high, low).
        "mulUUL" MulUUL "i i -> i i";
        /// Divides a double word (high, low) by a word without sign, giving (remainder, quotient).
        "divLU" DivLU "i i i -> i i";
    }

    section "Bits and Bools" {
        /// Gives the bitwise and.
        "and%" And "i i -> i";
        /// Gives the bitwise or.
        "or%" Or "i i -> i";
        /// Gives the bitwise exclusive or.
        "xor%" Xor "i i -> i";
        /// Inverts every bit.
        "not%" Not "i -> i";
        /// Shifts the top Int left by the second.
        "shiftl%" ShiftL "i i -> i";
        /// Shifts right, copying the sign.
        "shiftr%" ShiftR "i i -> i";
        /// Shifts right, filling with zeros.
        "shiftrU" ShiftRU "i i -> i";
        /// Rotates left.
        "rotl%" RotL "i i -> i";
        /// Rotates right.
        "rotr%" RotR "i i -> i";
        /// Counts the leading zero bits.
        "clzb" Clzb "i -> i";
        /// Tests whether both are true.
        "andB" AndB "b b -> b";
        /// Tests whether either is true.
        "orB" OrB "b b -> b";
        /// Gives the opposite.
        "notB" NotB "b -> b";
    }

    section "Comparisons" {
        /// Tests two Bools for equality.
        "eqB" EqB "b b -> b";
        /// Tests two Chars for equality.
        "eqC" EqC "c c -> b";
        /// Tests two Ints for equality.
        "eqI" EqI "i i -> b";
        /// Tests two Reals for equality.
        "eqR" EqR "r r -> b";
        /// Tests whether the top Char is less than the second.
        "ltC" LtC "c c -> b";
        /// Tests whether the top Int is less than the second.
        "ltI" LtI "i i -> b";
        /// Like `ltI`, without sign.
        "ltU" LtU "i i -> b";
        /// Tests whether the top Real is less than the second.
        "ltR" LtR "r r -> b";
        /// Tests whether the top Char is greater than the second.
        "gtC" GtC "c c -> b";
        /// Tests whether the top Int is greater than the second.
        "gtI" GtI "i i -> b";
        /// Like `gtI`, without sign.
        "gtU" GtU "i i -> b";
        /// Tests whether the top Real is greater than the second.
        "gtR" GtR "r r -> b";
        /// Compares a Bool of the B stack with a constant.
        "eqB_b" EqBoolB { value: bool, offset: u32 } "-> b";
        /// Compares a Char of the B stack with a constant.
        "eqC_b" EqCharB { value: u8, offset: u32 } "-> b";
        /// Compares an Int of the B stack with a constant.
        "eqI_b" EqIntB { value: i32 as Literal, offset: u32 } "-> b";
        /// Compares a Real of the B stack with a constant.
        "eqR_b" EqRealB { value: f64, offset: u32 } "-> b";
    }

    section "Real arithmetic" {
        /// Adds.
        "addR" AddR "r r -> r";
        /// Subtracts the second Real from the top one.
        "subR" SubR "r r -> r";
        /// Multiplies.
        "mulR" MulR "r r -> r";
        /// Divides the top Real by the second.
        "divR" DivR "r r -> r";
        /// Raises the top Real to the power of the second.
        "powR" PowR "r r -> r";
        /// Negates.
        "negR" NegR "r -> r";
        /// Gives the absolute value.
        "absR" AbsR "r -> r";
        /// Gives the square root.
        "sqrtR" SqrtR "r -> r";
        /// Raises e to this power.
        "expR" ExpR "r -> r";
        /// Gives the natural logarithm.
        "lnR" LnR "r -> r";
        /// Gives the logarithm to base 10.
        "log10R" Log10R "r -> r";
        /// Gives the sine.
        "sinR" SinR "r -> r";
        /// Gives the cosine.
        "cosR" CosR "r -> r";
        /// Gives the sine, on top of the cosine.
        "sincosR" SinCosR "r -> r r";
        /// Gives the tangent.
        "tanR" TanR "r -> r";
        /// Gives the arc sine.
        "asinR" AsinR "r -> r";
        /// Gives the arc cosine.
        "acosR" AcosR "r -> r";
        /// Gives the arc tangent.
        "atanR" AtanR "r -> r";
    }

    section "Conversions" {
        /// Gives the code of a Char.
        "CtoI" CtoI "c -> i";
        /// Keeps the low byte.
        "ItoC" ItoC "i -> c";
        /// Converts an Int to a Real.
        "ItoR" ItoR "i -> r";
        /// Rounds to the nearest Int, and a half to the even one.
        "RtoI" RtoI "r -> i";
        /// Rounds down.
        "entierR" EntierR "r -> i";
        /// Rounds up.
        "ceilingR" CeilingR "r -> i";
        /// Rounds towards zero.
        "truncateR" TruncateR "r -> i";
    }

    section "Printing" {
        /// Prints a constant.
        "print" Print { text: Box<[u8]> };
        /// Prints a constant, if constructors are shown.
        "print_sc" PrintSc { text: Box<[u8]> };
        /// Prints a Char.
        "print_char" PrintChar "c ->";
        /// Prints an Int.
        "print_int" PrintInt "i ->";
        /// Prints a Real.
        "print_real" PrintReal "r ->";
        /// Prints the name of a descriptor.
        "printD" PrintD "d ->";
        /// Prints the value of a basic node, or the name of any other.
        "print_symbol" PrintSymbol { node: u32 };
        /// Like `print_symbol`, but prints a name only if constructors are shown.
        "print_symbol_sc" PrintSymbolSc { node: u32 };
        /// Prints a field of a record.
        "print_r_arg" PrintRArg { node: u32 } "w* ->";
    }

    section "C and memory" {
        /// Calls a C function, with the arguments and results that its type string gives.
        "ccall" CCall { function: Box<str>, signature: Box<CSignature> } "a* w* -> a* w*";
        /// Defines a C function that calls `entry`.
        "centry" CEntry { function: Box<str>, entry: Label, signature: Box<CSignature> as Callback };
        /// Loads the word at an address plus `offset`.
        "load_i" LoadI { offset: i32 } "i -> i";
        /// Loads 32 bits with their sign.
        "load_si32" LoadSi32 { offset: i32 } "i -> i";
        /// Loads 16 bits with their sign.
        "load_si16" LoadSi16 { offset: i32 } "i -> i";
        /// Loads a byte without sign.
        "load_ui8" LoadUi8 { offset: i32 } "i -> i";
        /// Pushes the list of finalizers.
        "push_finalizers" PushFinalizers "-> a";
        /// Makes the top node the list of finalizers.
        "set_finalizers" SetFinalizers;
        /// Places a piece of machine code.
        "instruction" MachineCode { code: i32 };
        /// Moves values into the registers of a Macintosh system call.
        "in" In { places: Box<[Box<str>]> as Many } "a* w* ->";
        /// Moves the results of a Macintosh system call onto the stacks.
        "out" Out { places: Box<[Box<str>]> as Many } "-> a* w*";
        /// Makes a Macintosh system call.
        "call" Call { routine: Box<str> };
    }

    section "Parallel evaluation" {
        /// Copies a graph for another processor.
        "copy_graph" CopyGraph { node: u32 } "-> a";
        /// Gives the processor of a channel.
        "code_channelP" ChannelP "-> i";
        /// Makes a channel to a processor.
        "create_channel" CreateChannel { entry: Label } "i -> a";
        /// Pushes this processor.
        "currentP" CurrentP "-> i";
        /// Pushes an unused processor.
        "newP" NewP "-> i";
        /// Pushes any processor.
        "randomP" RandomP "-> i";
        /// Gives the processor with this number.
        "ItoP" ItoP "i -> i";
        /// Starts evaluating a node on another processor.
        "new_ext_reducer" NewExtReducer { reducer: Label, node: u32 } "i ->";
        /// Starts evaluating a node in a new process on this processor.
        "new_int_reducer" NewIntReducer { reducer: Label, node: u32 };
        /// Sends a graph over a channel.
        "send_graph" SendGraph { descriptor: Label, from: u32, to: u32 };
        /// Asks for the value of a channel.
        "send_request" SendRequest { node: u32 };
        /// Lets a node be copied again.
        "set_continue" SetContinue { node: u32 };
        /// Keeps a node from being copied.
        "set_defer" SetDefer { node: u32 };
        /// Overwrites the code of a thunk.
        "set_entry" SetEntry { entry: Label, node: u32 };
        /// Ends this process.
        "stop_reducer" StopReducer;
        /// Lets other processes run.
        "suspend" Suspend;
        /// Takes the waiting list of a node. It does nothing on one processor.
        "getWL" GetWL { node: u32 };
        /// Gives a node a waiting list. It does nothing on one processor.
        "putWL" PutWL { node: u32 };
        /// Joins the waiting list of a node. It does nothing on one processor.
        "setwait" SetWait { node: u32 };
        /// Wakes a waiting list. It does nothing on one processor.
        "release" Release;
    }
}

impl Instruction {
    /// Whether an `.o` after it gives its results.
    pub fn is_call(&self) -> bool {
        matches!(self, Self::Jsr { .. } | Self::Jrsr { .. } | Self::JsrI { .. })
    }

    /// Whether the line after it may run next.
    pub fn continues(&self) -> bool {
        use Instruction::*;
        let is_tail_call = matches!(self, JmpAp { .. } | JmpApUpd { .. } | JmpUpd { .. } | JmpI { .. });
        !is_tail_call && !matches!(self, Jmp { .. } | Rtn | Halt | JmpEval | JmpEvalUpd)
    }

    /// The labels that it may jump to.
    pub fn targets(&self) -> impl Iterator<Item = Label> {
        use Instruction::*;
        let targets = match *self {
            Jmp { target } | JmpTrue { target } | JmpFalse { target } => [Some(target), None],
            ExitFalse { target } | JmpNotEqZ { target, .. } => [Some(target), None],
            JmpD { first, second, .. } => [Some(first), Some(second)],
            _ => [None, None],
        };
        targets.into_iter().flatten()
    }

    /// The same with other [targets](Self::targets).
    pub(crate) fn retargeted(&self, new: impl Fn(Label) -> Label) -> Instruction {
        use Instruction::*;
        let mut copy = self.clone();
        match &mut copy {
            Jmp { target } | JmpTrue { target } | JmpFalse { target } => *target = new(*target),
            ExitFalse { target } | JmpNotEqZ { target, .. } => *target = new(*target),
            JmpD { first, second, .. } => [*first, *second] = [*first, *second].map(new),
            _ => {}
        }
        copy
    }
}
