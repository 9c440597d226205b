//! Turns the application of a known function into a direct call, or into a node.
//!
//! A partial application never changes, so its header says what the runtime would do, and this does the same.

use super::Simplifier;
use crate::analysis::contents;
use crate::ir::*;

enum Resolved {
    Node(Value),
    Call(Callee, Values),
}

/// A function node whose descriptor is known.
struct Closure<'a> {
    node: Value,
    descriptor: Symbol,
    held: u32,
    missing: usize,
    completion: &'a Completion,
}

impl<'a> Simplifier<'a> {
    pub(super) fn call(&mut self, callee: Callee, inst: Inst) {
        let results: Types = self.code.function.types(&inst.results).collect();
        match self.resolve(callee, &inst.args, Some(&results)) {
            None => self.emit(inst),
            Some(Resolved::Node(node)) => self.replacements.insert(inst.result(), node),
            Some(Resolved::Call(resolved, args)) => {
                self.emit(Inst::new(Op::Call(resolved), &args, &inst.results));
                if callee == Callee::Apply {
                    self.known.note_evaluated(inst.result());
                }
            }
        }
    }

    pub(super) fn tail_call(&mut self, callee: Callee, args: &[Value]) -> Exit {
        let results = self.code.function.results.clone();
        match self.resolve(callee, args, results.as_deref()) {
            None => Exit::leave(ExitKind::TailCall(callee), args),
            Some(Resolved::Node(node)) => Exit::leave(ExitKind::Return, &[node]),
            Some(Resolved::Call(callee, args)) => Exit::leave(ExitKind::TailCall(callee), &args),
        }
    }

    fn resolve(&mut self, callee: Callee, args: &[Value], results: Option<&[Type]>) -> Option<Resolved> {
        match callee {
            Callee::Apply => {
                let (&function, given) = args.split_first()?;
                let closure = self.closure(function)?;
                self.apply(&closure, given)
            }
            Callee::Instance(missing) => {
                let closure = self.closure(*args.first()?).filter(|closure| closure.missing == missing.into())?;
                let Completion::Call { instance: Some(entry), .. } = closure.completion else { return None };
                let fits = self.code.function.types(args).eq(entry.params.iter().copied())
                    && (entry.results.is_none() || entry.results.as_deref() == results);
                fits.then(|| Resolved::Call(Callee::Direct(entry.code), Values::from_slice(args)))
            }
            Callee::Direct(_) | Callee::Routine(_) | Callee::ApplyThroughHeader | Callee::C(_) => None,
        }
    }

    fn closure(&mut self, node: Value) -> Option<Closure<'a>> {
        let header = match self.constant(node) {
            Some(constant) => *contents::of_constant(self.symbols, constant, self.code.function)?.first()?,
            None => self.known.immutable_header(node)?,
        };
        let (descriptor, held) = self.constant(header)?.as_header()?;
        let DescriptorKind::Curried { arity, completion, .. } = &self.symbols.descriptor(descriptor)?.kind else {
            return None;
        };
        let missing = usize::from(*arity).checked_sub(held as usize).filter(|&missing| missing > 0)?;
        Some(Closure { node, descriptor, held, missing, completion })
    }

    fn apply(&mut self, closure: &Closure, given: &[Value]) -> Option<Resolved> {
        let (taken, rest) = given.split_at(closure.missing.min(given.len()));
        let first = self.add_arguments(closure, taken)?;
        if rest.is_empty() {
            return Some(first);
        }
        let function = match first {
            Resolved::Node(node) => node,
            Resolved::Call(callee, args) => self.value(Op::Call(callee), &args, Type::Node),
        };
        let further = self.closure(function).and_then(|closure| self.apply(&closure, rest));
        further.or_else(|| Some(Resolved::Call(Callee::Apply, [&[function], rest].concat().into())))
    }

    /// Gives a closure no more arguments than it lacks.
    fn add_arguments(&mut self, closure: &Closure, taken: &[Value]) -> Option<Resolved> {
        let completes = taken.len() == closure.missing;
        Some(match *closure.completion {
            Completion::Never => return None,
            Completion::Call { full: Some(full), .. } if completes => {
                let mut args = self.arguments(closure, taken);
                if full.takes_root {
                    let black_hole = self.code.constant(self.symbols.black_hole());
                    args.push(self.value(Op::Allocate(Form::Thunk), &[black_hole], Type::Node));
                }
                Resolved::Call(Callee::Direct(full.code), args)
            }
            Completion::Call { apply, .. } if completes => {
                let (&last, leading) = taken.split_last()?;
                let almost = if leading.is_empty() { closure.node } else { self.extend(closure, leading) };
                Resolved::Call(Callee::Direct(apply), Values::from_slice(&[almost, last]))
            }
            Completion::Call { .. } | Completion::Construct => Resolved::Node(self.extend(closure, taken)),
        })
    }

    /// Those that a closure holds, and then further ones.
    fn arguments(&mut self, closure: &Closure, further: &[Value]) -> Values {
        let form = Form::of_value(closure.held);
        let load = |word| self.value(Op::Load(Field::of(form, word)), &[closure.node], Type::Node);
        (1..=closure.held).map(load).chain(further.iter().copied()).collect()
    }

    /// A node like a closure, with further arguments.
    fn extend(&mut self, closure: &Closure, further: &[Value]) -> Value {
        let mut contents = self.arguments(closure, further);
        let count = contents.len() as u32;
        contents.insert(0, self.code.constant(header(closure.descriptor, count)));
        self.value(Op::Allocate(Form::of_value(count)), &contents, Type::Node)
    }
}
