//! Does to the contents of a virtual node what an instruction or exit would do to the node.

use super::Escape;
use super::tracked::{Status, Virtual};
use crate::analysis::contents::{self, Part};
use crate::ir::*;

impl Escape<'_> {
    /// Returns whether that could be done. If not, nothing has changed.
    pub(super) fn apply_to_virtual(&mut self, inst: &Inst) -> bool {
        let done = match inst.view() {
            View::Keep { node } => self.keep(node),
            View::Evaluate { node } => self.evaluate(node, inst.result()),
            View::Load { node, field } => self.load(node, field, inst.result()),
            View::Unbox { node } => self.load(node, Field::FIRST, inst.result()),
            View::Fill { form, node, contents, .. } => self.fill(node, form, self.identities(contents)),
            View::Patch { node, patches } => self.patch(node, patches),
            View::Copy { node, source } => self.copy(self.identity(node), self.identity(source)),
            View::BlackHole { node, header } => self.black_hole(node, header),
            _ => None,
        };
        done.is_some()
    }

    fn virtual_node(&self, node: Value) -> Option<Virtual> {
        self.tracked.as_virtual(self.identity(node)).cloned()
    }

    /// Whether a node can be reached from some values, through virtual nodes.
    fn leads_to(&self, values: &[Value], node: Value) -> bool {
        self.tracked.reached_from(self.identities(values)).contains(&node)
    }

    /// To keep a node is to keep all that it leads to, and one of those may have a finalizer.
    fn keep(&mut self, node: Value) -> Option<()> {
        self.virtual_node(node)?;
        for reached in self.tracked.reached_from([self.identity(node)]) {
            let held = Values::from_slice(self.tracked.status(reached)?.held());
            for value in held.into_iter().filter(|&value| !self.tracked.has(value)) {
                if self.code.function.ty(value) == Type::Node && self.code.function.constant(value).is_none() {
                    self.code.effect(Op::Keep, &[value]);
                }
            }
        }
        Some(())
    }

    fn evaluate(&mut self, node: Value, header: Value) -> Option<()> {
        let thunk = self.virtual_node(node)?;
        if thunk.form.is_evaluated() {
            return self.load(node, Field::HEADER, header);
        }
        let (code, node) = (self.code.function.symbol(thunk.header())?, self.identity(node));
        let result = self.code.function.new_value(Type::Node);
        self.emit(Inst::new(Op::Call(Callee::Direct(code)), &[node], &[result]));
        // The code returns the same node, which therefore need not be saved.
        self.tracked.set(node, Status::Actual(result));
        self.code.push(Inst::new(Op::Load(Field::HEADER), &[result], &[header]));
        Some(())
    }

    fn load(&mut self, node: Value, field: Field, result: Value) -> Option<()> {
        let Virtual { form, contents } = self.virtual_node(node)?;
        match contents::part(self.code.function, form, &contents, field, self.code.function.ty(result))? {
            Part::Whole(value) => {
                self.prospects.merge(result, value);
                self.replacements.insert(result, value);
            }
            Part::Computed(op, operands) => self.code.push(Inst::new(Op::Real(op), &operands, &[result])),
        }
        Some(())
    }

    fn fill(&mut self, node: Value, form: Form, contents: Values) -> Option<()> {
        let node = self.identity(node);
        let makes_cycle = self.leads_to(&contents, node);
        self.tracked.as_virtual(node).filter(|_| !makes_cycle)?;
        self.tracked.set(node, Status::Virtual(Virtual { form, contents }));
        Some(())
    }

    /// Only where each field gets a value of the kind that it had, under the same header.
    fn patch(&mut self, node: Value, patches: Patches) -> Option<()> {
        let (Virtual { form, mut contents }, function) = (self.virtual_node(node)?, &*self.code.function);
        for (field, value) in patches.iter(function) {
            let Part::Whole(old) = contents::part(function, form, &contents, field, function.ty(value))? else {
                return None;
            };
            let (index, _) = contents::locate(function, &contents, field.word)?;
            (field != Field::HEADER || old == value).then(|| contents[index] = self.identity(value))?;
        }
        self.fill(node, form, contents)
    }

    /// A node under evaluation has no fields, and the collector shrinks it, so it may as well be small from now on.
    fn black_hole(&mut self, node: Value, header: Value) -> Option<()> {
        let is_plain = self.code.function.constant(header) == Some(self.symbols.black_hole());
        (is_plain && !self.prospects.needs_room(node)).then_some(())?;
        self.fill(node, Form::Thunk, Values::from_slice(&[header]))
    }

    /// After a copy, two nodes have the same contents. Where one is virtual, the other serves for both. Only an owner
    /// could tell, by overwriting one and then reading the other, and a copy takes the ownership along.
    fn copy(&mut self, node: Value, source: Value) -> Option<()> {
        if self.tracked.as_virtual(node).is_some() {
            return (!self.leads_to(&[source], node)).then(|| self.tracked.set(node, Status::Actual(source)));
        }
        let Virtual { form, contents } = self.virtual_node(source).filter(|source| source.form.is_evaluated())?;
        self.emit(Inst::fill(form, node, &contents));
        self.tracked.set(source, Status::Actual(node));
        Some(())
    }

    /// A root that nothing else can see need not be overwritten, and a virtual node's code is known.
    pub(super) fn simplify_exit(&self, exit: Exit) -> Exit {
        let is_private = |root: Value, others: &[Value]| {
            self.virtual_node(root).is_some() && !self.leads_to(others, self.identity(root))
        };
        let (kind, args) = match exit.view() {
            ExitView::TailCallUpdate { callee, args, root } if is_private(root, args) => {
                (ExitKind::TailCall(callee), Values::from_slice(args))
            }
            ExitView::TailUpdate { node, root } if is_private(root, &[node]) => self.tail_evaluation(node),
            ExitView::TailEvaluate { node } => self.tail_evaluation(node),
            _ => return exit,
        };
        Exit { kind, args, ..exit }
    }

    fn tail_evaluation(&self, node: Value) -> (ExitKind, Values) {
        let kind = self.virtual_node(node).and_then(|node| match node.form.is_evaluated() {
            true => Some(ExitKind::Return),
            false => Some(ExitKind::TailCall(Callee::Direct(self.code.function.symbol(node.header())?))),
        });
        (kind.unwrap_or(ExitKind::TailEvaluate), Values::from_slice(&[node]))
    }
}
