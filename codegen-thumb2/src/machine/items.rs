//! Writes a routine out as the items of an object. It decides nothing but how each operation is spelt.

use super::code::{Action, Call, Callee, Detour, Exit, Op, Routine, Test, Way};
use crate::abi::registers::SCRATCH;
use crate::isa::{Flags, Inst, Operand, Reg};
use crate::object::{Item, Label, Origin, Target};
use crate::options::{Calls, Options};
use cranelift_entity::{EntityRef, EntitySet};

/// The items, and the number of labels.
pub fn items(mut routine: Routine, options: &Options) -> (Vec<Item>, u32) {
    let room = routine.order.iter().map(|&label| 2 * routine.blocks[label].ops.len() + 2).sum();
    let mut writer = Writer {
        options,
        items: Vec::with_capacity(room),
        labels: routine.blocks.len(),
        origin: Origin::default(),
        out_of_line: Vec::new(),
    };
    writer.items.extend(options.annotate.then_some(Item::Frame(routine.frame)));
    drop_bypassed_blocks(&mut routine);
    for (label, next) in Routine::neighbours(&routine.order) {
        writer.items.push(Item::Label(label));
        // No branch looks at a block again but to see whether it is empty.
        routine.blocks[label].ops.iter_mut().for_each(|op| writer.op(op));
        writer.exit(&routine, label, next);
    }
    for SlowPath { start, resume, mut ops } in std::mem::take(&mut writer.out_of_line) {
        writer.items.push(Item::Label(start));
        ops.iter_mut().for_each(|op| writer.op(op));
        writer.items.push(Item::Jump(Target::Label(resume)));
    }
    (writer.items, writer.labels as u32)
}

/// A bare tail call needs no block, except for a `cbz` or a table, which cannot leave the function.
fn drop_bypassed_blocks(routine: &mut Routine) {
    let mut needed = EntitySet::new();
    needed.insert(routine.entry());
    for &label in &routine.order {
        match &routine.blocks[label].exit {
            Exit::Branch { test: Test::Zero { .. }, taken, .. } => _ = needed.insert(*taken),
            Exit::Switch { targets, .. } => targets.iter().for_each(|&target| _ = needed.insert(target)),
            _ => {}
        }
    }
    routine.order.retain(|&label| needed.contains(label) || routine.blocks[label].bare_tail_call().is_none());
}

struct SlowPath {
    start: Label,
    resume: Label,
    ops: Vec<Op>,
}

struct Writer<'a> {
    options: &'a Options,
    items: Vec<Item>,
    labels: usize,
    /// The latest that was noted.
    origin: Origin,
    out_of_line: Vec<SlowPath>,
}

fn branch(test: Test, target: Target) -> Item {
    match test {
        Test::Flags(cond) => Item::Branch(cond, target),
        Test::Zero { zero, register } => Item::BranchOnZero { zero, register, target },
    }
}

impl Writer<'_> {
    fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label::new(self.labels - 1)
    }

    fn note(&mut self, origin: Origin) {
        if self.options.annotate && origin.line != 0 && std::mem::replace(&mut self.origin, origin) != origin {
            self.items.push(Item::Source(origin));
        }
    }

    /// Takes the frame maps out of the operation.
    fn op(&mut self, op: &mut Op) {
        self.note(op.origin);
        match op.action {
            Action::Inst(inst) | Action::Volatile(inst) => self.items.push(Item::Inst(inst)),
            Action::If(cond, inst) => self.items.push(Item::If(cond, inst)),
            Action::Constant(register, word) => self.items.push(Item::Constant(register, word)),
            Action::RealConstant(register, bits) => self.items.push(Item::RealConstant(register, bits)),
            Action::Guard(test, label) => self.items.push(branch(test, Target::Label(label))),
            Action::Call(ref mut call) => self.call(call),
            Action::Detour(ref mut detour) => self.detour(detour),
        }
    }

    fn call(&mut self, call: &mut Call) {
        match (self.options.calls, call.callee) {
            (Calls::Link, Callee::Symbol(symbol)) => self.items.push(Item::Call(symbol)),
            (Calls::Link, Callee::Register(register)) => self.items.push(Item::Inst(Inst::Blx(register))),
            (Calls::Capture, Callee::Symbol(symbol)) => self.capture(Item::Jump(Target::Symbol(symbol))),
            // Capturing the return address would overwrite the callee's.
            (Calls::Capture, Callee::Register(Reg::LR)) => {
                self.items.push(Item::Inst(Inst::Mov {
                    flags: Flags::Any,
                    rd: SCRATCH,
                    operand: Operand::Reg(Reg::LR),
                }));
                self.capture(Item::Inst(Inst::Bx(SCRATCH)));
            }
            (Calls::Capture, Callee::Register(register)) => self.capture(Item::Inst(Inst::Bx(register))),
        }
        self.items.extend(call.map.take().map(|map| Item::Safepoint(Box::new(map))));
        self.items.extend(call.frame.filter(|_| self.options.annotate).map(Item::Frame));
    }

    fn capture(&mut self, jump: Item) {
        let continuation = self.new_label();
        self.items.extend([Item::CaptureReturn(continuation), jump, Item::Label(continuation)]);
    }

    fn detour(&mut self, detour: &mut Detour) {
        let resume = self.new_label();
        if detour.out_of_line {
            let start = self.new_label();
            self.items.push(Item::Branch(detour.cond, Target::Label(start)));
            self.out_of_line.push(SlowPath { start, resume, ops: std::mem::take(&mut detour.ops) });
        } else {
            self.items.push(Item::Branch(detour.cond.inverse(), Target::Label(resume)));
            detour.ops.iter_mut().for_each(|op| self.op(op));
        }
        self.items.push(Item::Label(resume));
    }

    fn exit(&mut self, routine: &Routine, label: Label, next: Option<Label>) {
        let direct = |label| routine.blocks[label].bare_tail_call().map_or(Target::Label(label), Target::Symbol);
        let jump = |target| (Some(target) != next).then(|| Item::Jump(direct(target)));
        self.note(routine.blocks[label].exit_origin);
        match routine.blocks[label].exit {
            Exit::Jump(target) => self.items.extend(jump(target)),
            Exit::Branch { test, taken, otherwise } => {
                let target = if let Test::Zero { .. } = test { Target::Label(taken) } else { direct(taken) };
                self.items.push(branch(test, target));
                self.items.extend(jump(otherwise));
            }
            Exit::Switch { index, ref targets } => self.items.push(Item::Switch { index, targets: targets.clone() }),
            Exit::Leave { way: Way::Symbol(symbol), .. } => self.items.push(Item::Jump(Target::Symbol(symbol))),
            Exit::Leave { way: Way::Inst(inst), .. } => self.items.push(Item::Inst(inst)),
            Exit::Leave { way: Way::Stop(routine), .. } => {
                self.items.push(Item::Inst(Inst::Mov {
                    flags: Flags::Keep,
                    rd: SCRATCH,
                    operand: Operand::Reg(Reg::PC),
                }));
                self.items.push(Item::Jump(Target::Symbol(routine)));
            }
        }
    }
}
