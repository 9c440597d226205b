//! Replaces a load by the value that is known to be there, and drops evaluations and stores that change nothing.

use super::Simplifier;
use crate::abi::descriptor;
use crate::analysis::Source;
use crate::analysis::contents::{self, Part};
use crate::ir::*;

impl Simplifier<'_> {
    /// Emits an instruction that is about memory, or something simpler.
    pub(super) fn memory(&mut self, inst: Inst) {
        if let Some(known) = self.known_result(&inst) {
            return self.replacements.insert(inst.result(), known);
        }
        let simpler = match inst.view() {
            View::Evaluate { node } if self.is_evaluated(node) => {
                return self.inst(Inst { op: Op::Load(Field::HEADER), ..inst });
            }
            View::Allocate { form, contents, .. } => return self.allocate(form, contents, inst.result()),
            View::Fill { form, node, contents, .. } => Inst::fill(form, node, &self.join_halves(contents)),
            View::Copy { node, source } => match self.inline_contents(source) {
                Some(contents) => Inst::fill(Form::Inline, node, &contents),
                None => inst,
            },
            View::Patch { node, patches } => return self.patch(node, patches),
            View::BlackHole { node, header } if self.holds(Source::Header(node), header) => return,
            View::Update { access, array, index, value } => {
                if self.holds(Source::Element { array, index, access, ty: self.code.function.ty(value) }, value) {
                    return;
                }
                inst
            }
            View::Keep { node } if self.constant(node).is_some() => return,
            _ => inst,
        };
        self.emit(simpler);
    }

    fn holds(&self, source: Source, value: Value) -> bool {
        self.known.content(source) == Some(value)
    }

    fn patch(&mut self, node: Value, patches: Patches) {
        let function = &*self.code.function;
        let changes =
            |&(field, value): &(Field, Value)| !self.holds(Source::field(node, field, function.ty(value)), value);
        let changed: Vec<_> = patches.iter(function).filter(changes).collect();
        if !changed.is_empty() {
            let patch = Inst::patch(self.code.function, patches.form, node, &changed);
            self.emit(patch);
        }
    }

    fn known_result(&mut self, inst: &Inst) -> Option<Value> {
        let fixed = match inst.view() {
            View::Load { node, field } => self.immutable_part(node, field, self.code.function.ty(inst.result())),
            View::Unbox { node } => self.immutable_part(node, Field::FIRST, self.code.function.ty(inst.result())),
            View::Size { array } => self.literal_size(array),
            View::Read { access, base, .. } => self.known_arity(access, base),
            _ => None,
        };
        fixed.or_else(|| self.known.content(Source::of(self.code.function, inst)?))
    }

    /// What a load from a node that never changes yields.
    fn immutable_part(&mut self, node: Value, field: Field, ty: Type) -> Option<Value> {
        let part = match self.constant(node) {
            Some(constant) => {
                let contents = contents::of_constant(self.symbols, constant, self.code.function)?;
                let function = &*self.code.function;
                contents::part(function, contents::form_of_value(function, &contents), &contents, field, ty)
            }
            None => self.known.immutable_part(self.code.function, node, field, ty),
        };
        Some(match part? {
            Part::Whole(value) => value,
            Part::Computed(op, operands) => self.value(Op::Real(op), &operands, ty),
        })
    }

    /// The contents of a node that never changes and has no argument block, if they are at hand.
    fn inline_contents(&mut self, node: Value) -> Option<Values> {
        let contents = match self.constant(node) {
            Some(constant) => contents::of_constant(self.symbols, constant, self.code.function)?,
            None => self.known.immutable_contents(node)?.clone(),
        };
        (contents::form_of_value(self.code.function, &contents) == Form::Inline).then_some(contents)
    }

    fn literal_size(&mut self, array: Value) -> Option<Value> {
        let Constant::Node(symbol, 0) = self.constant(array)? else { return None };
        let Definition::String(bytes) = &self.symbols[symbol].definition else { return None };
        Some(self.code.int(bytes.len() as i32))
    }

    /// What a read of the arity from a known header yields.
    fn known_arity(&mut self, access: Access, header: Value) -> Option<Value> {
        let (symbol, held) = self.constant(header)?.as_header()?;
        let is_curried = matches!(self.symbols.descriptor(symbol)?.kind, DescriptorKind::Curried { .. });
        (is_curried && access == Access { width: Width::Half, stride: 0, offset: descriptor::ARITY })
            .then(|| self.code.int(held as i32))
    }

    /// Replaces the two halves of a Real among a node's fields by the Real.
    pub(super) fn join_halves(&self, contents: &[Value]) -> Values {
        let mut joined = Values::with_capacity(contents.len());
        for &value in contents {
            match joined.last().and_then(|&low| self.whole_real(low, value)) {
                Some(real) => *joined.last_mut().expect("the low half is there") = real,
                None => joined.push(value),
            }
        }
        joined
    }
}
