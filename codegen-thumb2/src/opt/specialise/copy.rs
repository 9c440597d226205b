//! Makes a copy: code that builds what the patterns say, followed by the original's.

use super::key::{Key, Pattern, in_thunk_order};
use crate::abi::node;
use crate::analysis::demand::Route;
use crate::ir::*;
use crate::opt::clean::clean;

pub fn make(original: &Function, key: &Key) -> Function {
    let mut copy = Function::returning([], original.results.clone());
    let mut code = Builder::new(&mut copy, Block::ENTRY);
    let mut params = Values::new();
    let mut args: Values = key.patterns.iter().map(|pattern| build(&mut code, pattern, &mut params)).collect();
    let body = copy.append(original);
    if let (Route::ThunkFields, Entry::Thunk { descriptor, .. }) = (key.route, original.entry) {
        let (root, fields) = (copy.new_value(Type::Node), in_thunk_order(&copy, &params));
        let pointers = copy.types(&fields).filter(|&ty| ty == Type::Node).count() as u32;
        copy.entry = Entry::Thunk { arity: node::arity_word(pointers, copy.words(&fields) - pointers), descriptor };
        read_fields_from(&mut copy, key.original, body, &args);
        load_first(&mut copy, root, &fields);
        (params, args) = (Values::from_slice(&[root]), Values::from_slice(&[root]));
    }
    copy[Block::ENTRY].params = params;
    copy[Block::ENTRY].exit = Exit::jump(body, &args);
    clean(&mut copy);
    copy
}

/// Starts the function by loading `fields` from the thunk `root`.
fn load_first(function: &mut Function, root: Value, fields: &[Value]) {
    let mut word = 1;
    for (position, &field) in fields.iter().enumerate() {
        function[Block::ENTRY].insts.insert(position, Inst::new(Op::Load(Field::inline(word)), &[root], &[field]));
        word += function.ty(field).words() as u16;
    }
}

/// Builds the value that a pattern describes, and adds its unknown parts to `unknown`.
fn build(code: &mut Builder, pattern: &Pattern, unknown: &mut Values) -> Value {
    match pattern {
        Pattern::Constant(constant) => code.constant(*constant),
        Pattern::Any(ty) => {
            let value = code.function.new_value(*ty);
            unknown.push(value);
            value
        }
        Pattern::Built(form, contents) => {
            let contents: Values = contents.iter().map(|pattern| build(code, pattern, unknown)).collect();
            code.value(Op::Allocate(*form), &contents, Type::Node)
        }
    }
}

/// Makes the code of a thunk, which starts at `body`, load its fields from a new thunk of the original that holds `fields`.
/// See [`crate::analysis::uses::lets_go_of_thunk`].
fn read_fields_from(function: &mut Function, original: Symbol, body: Block, fields: &[Value]) {
    let root = function[body].params[0];
    let stand_in = Builder::new(function, Block::ENTRY).allocate(Form::Thunk, Constant::Address(original, 0), fields);
    let uses_of_root = function[body].insts.iter_mut().filter(|inst| inst.args.contains(&root));
    for load in uses_of_root.take_while(|inst| matches!(inst.op, Op::Load(_))) {
        load.args = Values::from_slice(&[stand_in]);
    }
}
