//! What the code for every kind of instruction shares while a function is emitted.

use crate::ir::{Callee, ExitKind, Function, Op, Symbol, Value, ValueMap};
use crate::isa::Cells;
use crate::machine::{Action, Block, Exit, Way};
use crate::object::{FrameShape, Label, ReturnAddress};
use crate::regalloc::{Allocator, Liveness, Target};
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

/// Chooses instructions, and asks the allocator for their registers. It only ever adds to the code.
pub struct Emitter<'a> {
    pub target: Target<'a>,
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    pub allocator: Allocator<'a>,
    /// Label `n` is that of the function's block `n`. Further ones come after them.
    pub blocks: PrimaryMap<Label, Block>,
    /// What the result of the instruction in hand is compared with next, if it is.
    pub tested_against: Option<Value>,
    /// The headers that serve to apply their nodes.
    pub is_applied: ValueMap<bool>,
    /// The block that jumps to a routine which stops the program, for each shape of the frame.
    failures: FxHashMap<(Symbol, FrameShape), Label>,
}

fn applied_headers(function: &Function) -> ValueMap<bool> {
    let calls = function.insts().filter(|inst| inst.op == Op::Call(Callee::ApplyThroughHeader)).map(|inst| &inst.args);
    let exits = function.blocks.values().map(|block| &block.exit);
    let tail_calls = exits.filter(|exit| exit.kind == ExitKind::TailCall(Callee::ApplyThroughHeader));
    calls.chain(tail_calls.map(|exit| &exit.args)).filter_map(|args| Some((*args.last()?, true))).collect()
}

impl<'a> Emitter<'a> {
    pub fn new(allocator: Allocator<'a>) -> Emitter<'a> {
        let Allocator { target, function, liveness, .. } = allocator;
        let empty = |block| Block {
            rarity: allocator.rarities[block],
            cold: liveness.blocks[block].cold,
            depth: liveness.blocks[block].depth,
            ..Block::default()
        };
        let blocks = function.blocks.keys().map(empty).collect();
        Emitter {
            target,
            function,
            liveness,
            allocator,
            blocks,
            tested_against: None,
            is_applied: applied_headers(function),
            failures: FxHashMap::default(),
        }
    }

    pub fn emit(&mut self, action: impl Into<Action>) {
        self.allocator.code.push(action);
    }

    pub fn routine(&self, name: &str) -> Symbol {
        self.target.symbols.runtime(name)
    }

    /// A new block that has only an exit.
    pub fn add_exit_block(&mut self, exit: Exit, cold: bool) -> Label {
        self.blocks.push(Block { exit, exit_origin: self.allocator.code.origin, cold, ..Block::default() })
    }

    /// The jump to a routine that stops the program, which may follow the return address for a backtrace.
    pub fn stop(&self, routine: Symbol) -> Exit {
        let reads = match self.frame_shape().return_address {
            ReturnAddress::In(register) => register.into(),
            ReturnAddress::Slot(_) => Cells::NONE,
        };
        Exit::Leave { way: Way::Stop(routine), reads }
    }

    /// A block that stops the program from the present frame.
    pub fn failure(&mut self, routine: Symbol) -> Label {
        let shape = self.frame_shape();
        if let Some(&known) = self.failures.get(&(routine, shape)) {
            return known;
        }
        let label = self.add_exit_block(self.stop(routine), true);
        self.failures.insert((routine, shape), label);
        label
    }

    pub fn frame_shape(&self) -> FrameShape {
        let (state, value) = (self.allocator.state(), self.liveness.return_address);
        let words = state.stack.len() as u32;
        let return_address = match self.allocator.slot(value) {
            Some(slot) => ReturnAddress::Slot(words - 1 - slot as u32),
            None => ReturnAddress::In(state.register_of(value).expect("it is somewhere").core()),
        };
        FrameShape { words, return_address }
    }
}
