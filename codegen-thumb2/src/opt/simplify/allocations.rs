//! Replaces a new node by a static one, and a cheap thunk by its result. Neither if the function overwrites the node.

use super::Simplifier;
use crate::analysis::contents;
use crate::ir::*;

impl Simplifier<'_> {
    pub(super) fn allocate(&mut self, form: Form, contents: &[Value], node: Value) {
        let contents = self.join_halves(contents);
        let (&header, fields) = contents.split_first().expect("a node has a header");
        let substitute = match form.is_evaluated() {
            _ if self.known.overwritten[node] => None,
            true => self.static_node(header, fields).map(|constant| self.code.constant(constant)),
            false => self.speculate(header, fields),
        };
        match substitute {
            Some(substitute) => self.replacements.insert(node, substitute),
            None => self.emit(Inst::new(Op::Allocate(form), &contents, &[node])),
        }
    }

    fn static_node(&self, header: Value, fields: &[Value]) -> Option<Constant> {
        let &[field] = fields else {
            return contents::static_nullary(self.symbols, self.constant(header).filter(|_| fields.is_empty())?);
        };
        let core = contents::box_of(self.symbols, self.code.function, header)?;
        match self.constant(field)? {
            Constant::Int(number) => Some(Constant::Boxed(core, (number as u32).into())),
            Constant::Real(bits) => Some(Constant::Boxed(core, bits)),
            _ => None,
        }
    }

    /// Computes now what a thunk would: see [`mod@crate::opt::speculate`].
    fn speculate(&mut self, header: Value, fields: &[Value]) -> Option<Value> {
        let template = self.templates[self.code.function.symbol(header)?].as_deref()?;
        let model = &template.function;
        let fits = template.is_straight() && template.fits(self.code.function, fields);
        if !fits || !template.inspected.iter().all(|&index| self.is_evaluated(fields[index])) {
            return None;
        }
        let mut copies = model.value_map(None);
        model.params().iter().zip(fields).for_each(|(&param, &field)| copies[param] = Some(field));
        let mut copy = |simplifier: &mut Self, value: Value| {
            let copy = *copies[value].get_or_insert_with(|| simplifier.code.function.new_like(model.values[value]));
            simplifier.replacements.resolve(copy)
        };
        for inst in model.insts() {
            let args = inst.args.iter().map(|&arg| copy(self, arg)).collect();
            let results = inst.results.iter().map(|&result| copy(self, result)).collect();
            self.inst(Inst { args, results, ..*inst });
        }
        let ExitView::Return { results: &[result] } = model[Block::ENTRY].exit.view() else {
            unreachable!("a template returns its node")
        };
        Some(copy(self, result))
    }
}
