//! Follows `sp` and every copy of the return address through a function's instructions.

use crate::abi::frame::FrameLayout;
use crate::abi::registers::{EXTRA, VALUES};
use crate::abi::{WORD, c_call};
use crate::isa::{AluOp, Direction, Inst, Operand, Reg, RegSet, Transfer, Width};
use crate::object::{FrameShape, Item, ReturnAddress, Saved, Symbol, Target, UnwindRule};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The code of the routines that were cut out of functions. They are straight, and act on their users' frames.
pub type Fragments = FxHashMap<Symbol, Vec<Item>>;

/// Whether a fragment starts with a heap check, which is its only branch. Its user then waits in the frame that it had
/// before the call.
pub fn checks_heap(fragment: &[Item]) -> bool {
    fragment.iter().any(|item| matches!(item, Item::Branch(..)))
}

const REGISTERS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Unknown,
    ReturnAddress,
    /// An address, as its distance from the frame's high end.
    Stack(i32),
}

#[derive(Clone, PartialEq, Eq)]
pub struct State {
    registers: [Value; REGISTERS],
    /// Where the stack holds the return address, as distances from the frame's high end.
    slots: SmallVec<[i32; 2]>,
    sets_frame_pointer: bool,
    /// Whether the next safepoint is that of a heap check which a fragment has long passed.
    is_past_check: bool,
}

impl std::ops::Index<Reg> for State {
    type Output = Value;

    fn index(&self, register: Reg) -> &Value {
        &self.registers[usize::from(register.0)]
    }
}

impl State {
    pub fn at_entry() -> State {
        let (registers, slots) = ([Value::Unknown; REGISTERS], SmallVec::new());
        let mut state = State { registers, slots, sets_frame_pointer: false, is_past_check: false };
        state.set(Reg::SP, Value::Stack(0));
        state.set(Reg::LR, Value::ReturnAddress);
        state
    }

    pub fn meet(&self, other: &State) -> State {
        let common = |index| {
            if self.registers[index] == other.registers[index] { self.registers[index] } else { Value::Unknown }
        };
        let slots = self.slots.iter().copied().filter(|slot| other.slots.contains(slot)).collect();
        State { registers: std::array::from_fn(common), slots, ..*self }
    }

    pub fn rule(&self) -> UnwindRule {
        // While `sp` is aligned for C, its distance from the frame is unknown.
        let depth = |base| if let Value::Stack(offset) = self[base] { Some((base, -offset)) } else { None };
        let register =
            [Reg::LR].into_iter().chain(RegSet(u16::MAX).iter()).find(|&held| self[held] == Value::ReturnAddress);
        let return_address = self.slots.first().map(|&slot| Saved::At(slot)).or(register.map(Saved::In));
        match (depth(Reg::SP).or(depth(EXTRA)), return_address) {
            (Some((base, depth)), Some(return_address)) => {
                UnwindRule { base, depth, return_address, sets_frame_pointer: self.sets_frame_pointer }
            }
            _ => UnwindRule { return_address: Saved::Nowhere, ..UnwindRule::AT_ENTRY },
        }
    }

    fn set(&mut self, register: Reg, value: Value) {
        self.registers[usize::from(register.0)] = value;
        if let (Reg::SP, Value::Stack(top)) = (register, value) {
            self.slots.retain(|slot| *slot >= top);
        }
    }

    fn forget(&mut self, registers: RegSet) {
        registers.iter().for_each(|register| self.set(register, Value::Unknown));
    }

    fn plus(&self, register: Reg, bytes: i32) -> Value {
        if let Value::Stack(offset) = self[register] { Value::Stack(offset + bytes) } else { Value::Unknown }
    }

    /// How a fragment starts that is called in this state, if the caller's frame is then `waiting`.
    pub fn for_called_fragment(&self, waiting: UnwindRule) -> State {
        let mut state = State { sets_frame_pointer: waiting.base == EXTRA, ..State::at_entry() };
        [Reg::SP, EXTRA].into_iter().for_each(|base| state.set(base, self.plus(base, waiting.depth)));
        state
    }

    /// The state just after a `bl`.
    pub fn without_link(&self) -> State {
        let mut state = self.clone();
        state.set(Reg::LR, Value::Unknown);
        state
    }

    pub fn step(&mut self, item: &Item, fragments: &Fragments) {
        match *item {
            Item::Call(callee) => self.call(Some(callee), fragments),
            Item::CaptureReturn(_) | Item::Inst(Inst::Blx(_)) => self.call(None, fragments),
            Item::Inst(inst) => self.execute(inst),
            Item::If(_, inst) if !inst.ends_flow() => {
                let mut executed = self.clone();
                executed.step(&Item::Inst(inst), fragments);
                *self = self.meet(&executed);
            }
            Item::Constant(register, _) => self.set(register, Value::Unknown),
            Item::Frame(shape) => self.learn(shape),
            Item::Safepoint(_) if self.is_past_check => self.is_past_check = false,
            Item::Safepoint(ref frame) => self.wait(frame),
            _ => {}
        }
    }

    /// C keeps some registers. Where the callee is Clean code, the safepoint that follows takes those too.
    fn call(&mut self, callee: Option<Symbol>, fragments: &Fragments) {
        self.set(Reg::LR, Value::Unknown);
        let Some(fragment) = callee.and_then(|callee| fragments.get(&callee)) else {
            return self.forget(RegSet(!c_call::KEPT.with(Reg::SP).0));
        };
        for item in fragment {
            match *item {
                Item::Inst(Inst::Bx(Reg::LR)) => {}
                Item::Inst(Inst::Bx(_)) => self.call(None, fragments),
                Item::Jump(Target::Symbol(callee)) => self.call(Some(callee), fragments),
                _ => self.step(item, fragments),
            }
        }
        self.is_past_check = checks_heap(fragment);
    }

    fn learn(&mut self, shape: FrameShape) {
        let low_end = -WORD * shape.words as i32;
        self.set(Reg::SP, Value::Stack(low_end));
        match shape.return_address {
            ReturnAddress::In(register) => self.set(register, Value::ReturnAddress),
            ReturnAddress::Slot(slot) => self.store(Value::Stack(low_end + WORD * slot as i32), Value::ReturnAddress),
        }
    }

    /// A layout is without the arguments passed, and with what a register-saving routine has pushed. That keeps
    /// the register with the return address, if one has it.
    fn wait(&mut self, frame: &FrameLayout) {
        let low_end = -WORD * frame.words as i32;
        let Value::Stack(top) = self[Reg::SP] else { return };
        if top <= low_end {
            self.set(Reg::SP, Value::Stack(low_end));
            self.forget(c_call::KEPT);
        } else {
            let mut saved = VALUES.iter().take(((top - low_end) / WORD) as usize);
            saved.nth(frame.return_slot as usize).inspect(|&register| self.set(register, Value::ReturnAddress));
        }
    }

    fn execute(&mut self, inst: Inst) {
        match inst {
            Inst::Mov { rd, operand: Operand::Reg(rm), .. } => self.set(rd, self[rm]),
            Inst::Alu { op: op @ (AluOp::Add | AluOp::Sub), rd, rn, operand: Operand::Imm(bytes), .. }
                if self.plus(rn, 0) != Value::Unknown =>
            {
                self.set(rd, self.plus(rn, if op == AluOp::Add { bytes as i32 } else { -(bytes as i32) }));
            }
            _ => match inst.transfer() {
                Some(transfer @ Transfer { width: Width::Word, index: None, .. }) => self.transfer(transfer),
                _ => self.forget(inst.effects().writes.core()),
            },
        }
    }

    fn transfer(&mut self, transfer: Transfer) {
        let before = self.clone();
        if transfer.step != 0 {
            self.set(transfer.base, self.plus(transfer.base, transfer.step));
        }
        for (cell, offset) in transfer.words() {
            match (transfer.direction, cell.core(), before.plus(transfer.base, offset)) {
                (Direction::Store, register, place) => {
                    self.store(place, register.map_or(Value::Unknown, |register| before[register]));
                }
                (Direction::Load, Some(register), Value::Stack(slot)) if before.slots.contains(&slot) => {
                    self.set(register, Value::ReturnAddress);
                }
                (Direction::Load, Some(register), _) => self.set(register, Value::Unknown),
                (Direction::Load, None, _) => {}
            }
        }
    }

    fn store(&mut self, place: Value, value: Value) {
        match place {
            Value::Stack(slot) if value != Value::ReturnAddress => self.slots.retain(|held| *held != slot),
            Value::Stack(slot) if !self.slots.contains(&slot) => self.slots.push(slot),
            _ => {}
        }
    }
}
