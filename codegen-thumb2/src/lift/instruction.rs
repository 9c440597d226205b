//! Sends each instruction to the part of the lifter that knows it, and runs those that only shuffle the stacks.

use super::control::Lifter;
use super::notes::Notes;
use super::problems::Lifted;
use super::unsupported::PLACEHOLDER;
use crate::abi::runtime;
use crate::ir::*;
use abc_parser::Instruction;

/// The C functions that never return. Platform gives one of them a type that its `ccall` does not fit.
const ENDS_THE_PROCESS: [&str; 3] = ["exit", "_exit", "abort"];

impl Lifter<'_> {
    pub fn instruction(&mut self, instruction: &Instruction) -> Lifted {
        let known = self.shuffle(instruction)?
            || self.control(instruction)?
            || self.construction(instruction)?
            || self.inspection(instruction)?
            || self.arithmetic(instruction)?
            || self.array_operation(instruction)?;
        if known {
            return Ok(());
        }
        self.count_frame();
        if !self.foreign(instruction)? {
            self.unsupported(instruction);
        }
        if matches!(instruction, Instruction::CCall { function, .. } if ENDS_THE_PROCESS.contains(&&**function)) {
            self.finish(Exit::default());
        }
        Ok(())
    }

    fn shuffle(&mut self, instruction: &Instruction) -> Lifted<bool> {
        use Instruction::*;
        let stacks = &mut self.stacks;
        match *instruction {
            PushA { offset } => stacks.a.push(stacks.node(offset)?),
            PushB { offset } => stacks.b.push(stacks.slot(offset)?),
            PopA { count } => stacks.discard(count, 0)?,
            PopB { count } => stacks.discard(0, count)?,
            UpdateA { from, to } => stacks.update_a(from, to, 0)?,
            UpdateB { from, to } => stacks.update_b(from, to, 0)?,
            UpdatePopA { from, to } => stacks.update_a(from, to, to)?,
            UpdatePopB { from, to } => stacks.update_b(from, to, to)?,
            // Without parallel evaluation, nothing waits for a node.
            NoOp | GetWL { .. } | Release => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Ends the block with a report, which is an error if the program can reach it.
    pub fn unsupported(&mut self, instruction: &Instruction) {
        let mnemonic = instruction.mnemonic();
        let reason = match instruction {
            Instruction::MachineCode { .. } => "is raw machine code, which depends on another generator's registers",
            _ => "is not supported on this target",
        };
        self.notes.unsupported.get_or_insert((self.line, format!("`{mnemonic}` {reason}")));
        self.call_with_text(runtime::c::UNSUPPORTED, mnemonic.as_bytes());
        self.finish(Exit::default());
    }

    /// Replaces a placeholder that has a fault by a report.
    pub fn give_up(&mut self, fault: String) {
        let function = &mut *self.code.function;
        function[Block::ENTRY] = BlockData { params: function.params().clone(), ..BlockData::default() };
        function.sort_blocks();
        self.notes = Notes { unsupported: Some((self.line, fault)), ..Notes::default() };
        self.code.block = Block::ENTRY;
        self.call_with_text(runtime::c::UNSUPPORTED, PLACEHOLDER);
    }

    /// Pushes values on their stacks, the first on top.
    pub fn push(&mut self, values: &[Value]) {
        self.stacks.push_all(values, self.code.function);
    }

    pub fn push_constant(&mut self, constant: Constant) {
        let value = self.code.constant(constant);
        self.push(&[value]);
    }

    pub fn pop_word(&mut self) -> Lifted<Value> {
        self.stacks.pop(Type::Word, &mut self.code)
    }

    pub fn pop_all(&mut self, ty: Type, count: usize) -> Lifted<Values> {
        self.stacks.pop_all(std::iter::repeat_n(ty, count), &mut self.code)
    }
}
