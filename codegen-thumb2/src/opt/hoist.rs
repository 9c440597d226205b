//! Computes before a loop what does not change in it, as far as there are registers to hold the results.
//!
//! Arithmetic moves only if it may run on any path, which a division by a variable may not. In a loop that cannot
//! collect, so does the address of an array's elements. In one that evaluates, few values move, since its frame waits
//! with them.

use crate::abi::descriptor::Core;
use crate::abi::registers::{REAL_REGISTERS, VALUES};
use crate::abi::{WORD, node};
use crate::analysis::inner_loop::{InnerLoop, inner_loops};
use crate::analysis::space;
use crate::cpu::Cpu;
use crate::ir::*;
use crate::isa::is_modified_immediate;
use rustc_hash::{FxHashMap, FxHashSet};

/// The registers that are left for what the loop computes on the way.
const TEMPORARIES: usize = 2;

pub fn hoist(symbols: &Symbols, cpu: Cpu, symbol: Symbol, function: &mut Function) {
    let loops = inner_loops(function);
    if loops.is_empty() {
        return;
    }
    let aliases = Aliases::new(function);
    // A recursive function may have spent them on an accumulator.
    let is_recursive = function.blocks.values().flat_map(BlockData::calls).any(|call| call.callee == symbol);
    let spare_words = if is_recursive { 0 } else { space::SPARE_WORDS };
    for the_loop in &loops {
        let mut hoister = Hoister {
            room: Room::in_loop(function, the_loop, spare_words),
            hoisted: FxHashMap::default(),
            the_loop,
            function,
        };
        hoister.hoist_computations(&aliases);
        if !the_loop.may_collect(hoister.function) {
            hoister.hoist_array_bases();
        }
        hoister.hoist_constants(symbols, cpu);
    }
}

/// About how much more a loop can hold throughout.
struct Room {
    core_registers: usize,
    real_registers: usize,
    frame_words: u32,
}

impl Room {
    fn in_loop(function: &Function, the_loop: &InnerLoop, spare_words: u32) -> Room {
        let uses = the_loop.body.blocks.iter().flat_map(|&block| function[block].uses());
        let invariants = uses.filter(|&value| the_loop.is_invariant(value) && function.constant(value).is_none());
        let held: FxHashSet<_> = invariants.chain(function[the_loop.body.header].params.iter().copied()).collect();
        let reals = held.iter().filter(|&&value| function.ty(value) == Type::Real).count();
        // `lr` holds a value too, once the return address is saved.
        let core = VALUES.iter().count() + 1;
        Room {
            core_registers: core.saturating_sub(held.len() - reals + TEMPORARIES),
            real_registers: usize::from(REAL_REGISTERS / 2).saturating_sub(reals),
            frame_words: if the_loop.runs_code(function) { spare_words } else { u32::MAX },
        }
    }

    fn take(&mut self, ty: Type) -> Option<()> {
        let registers = if ty == Type::Real { &mut self.real_registers } else { &mut self.core_registers };
        (*registers, self.frame_words) = (registers.checked_sub(1)?, self.frame_words.checked_sub(ty.words())?);
        Some(())
    }
}

struct Hoister<'a> {
    function: &'a mut Function,
    the_loop: &'a InnerLoop,
    room: Room,
    hoisted: FxHashMap<(Op, Values), Value>,
}

impl Hoister<'_> {
    /// The result of an instruction before the loop, if it is there already or there is room for it.
    fn before_loop(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        let key = (op, Values::from_slice(args));
        if let Some(&known) = self.hoisted.get(&key) {
            return Some(known);
        }
        // The start of an array's elements takes the place of the array.
        if ty != Type::Interior {
            self.room.take(ty)?;
        }
        let value = Builder::new(self.function, self.the_loop.before).value(op, args, ty);
        self.hoisted.insert(key, value);
        Some(value)
    }

    fn places(&self) -> Vec<(Block, usize)> {
        let in_block = |&block: &Block| (0..self.function[block].insts.len()).map(move |position| (block, position));
        self.the_loop.body.blocks.iter().flat_map(in_block).collect()
    }

    fn hoist_computations(&mut self, aliases: &Aliases) {
        let mut replacements = Replacements::default();
        for (block, position) in self.places() {
            let mut inst = self.function[block].insts[position].clone();
            replacements.apply(&mut inst.args);
            let is_invariant = inst.args.iter().all(|&arg| self.the_loop.is_invariant(arg));
            // If no path takes the node for an array, the load reads a word next to a node's header, for nothing.
            let is_steady_size = || inst.op == Op::Size && self.the_loop.keeps(self.function, aliases, &inst);
            if is_invariant && (inst.is_speculable(self.function) || is_steady_size()) {
                let hoisted = self.before_loop(inst.op, &inst.args, self.function.ty(inst.result()));
                hoisted.inspect(|&hoisted| replacements.insert(inst.result(), hoisted));
            }
        }
        self.function.substitute(&replacements);
        let stays = |inst: &Inst| inst.results.iter().all(|&result| replacements.resolve(result) == result);
        self.the_loop.body.blocks.iter().for_each(|&block| self.function[block].insts.retain(stays));
    }

    /// The start of the elements takes the place of the array, whose size is then read from there.
    fn hoist_array_bases(&mut self) {
        let mut bases = FxHashMap::default();
        for (block, position) in self.places() {
            let (array, index, access, operation): (_, _, _, fn(Access) -> Op) =
                match self.function[block].insts[position].view() {
                    View::Select { array, index, access } => (array, index, access, Op::Read),
                    View::Update { array, index, access, .. } => (array, index, access, Op::Write),
                    _ => continue,
                };
            let is_indexed = i32::from(access.stride) <= WORD && self.function.constant(index).is_none();
            if is_indexed
                && self.the_loop.is_invariant(array)
                && let Some(base) = self.before_loop(Op::Address(access.offset), &[array], Type::Interior)
            {
                bases.insert(array, (base, access.offset));
                self.rebase(block, position, operation(Access { offset: 0, ..access }), base);
            }
        }
        for (block, position) in self.places() {
            if let View::Size { array } = self.function[block].insts[position].view()
                && let Some(&(base, offset)) = bases.get(&array)
            {
                self.rebase(block, position, Op::Read(Access::word_at(node::ARRAY_SIZE - offset)), base);
            }
        }
    }

    /// Makes an operation on an array into one on memory. Both have their base first.
    fn rebase(&mut self, block: Block, position: usize, op: Op, base: Value) {
        let inst = &mut self.function[block].insts[position];
        inst.op = op;
        inst.args[0] = base;
    }

    fn hoist_constants(&mut self, symbols: &Symbols, cpu: Cpu) {
        let fixed = [header(symbols.core(Core::Cons), 2), symbols.black_hole(), Constant::Undefined];
        let needs_register = |op: Option<Op>, constant: Constant| match (op, constant) {
            (_, Constant::Real(bits)) => bits != 0 && cpu.fpu.is_some(),
            (Some(Op::Int(IntOp::Div { .. } | IntOp::Rem { .. })), Constant::Int(divisor)) => {
                cpu.divider && divisor != 2
            }
            (Some(Op::Int(IntOp::Mul)), Constant::Int(factor)) => {
                [-1, 0, 1].iter().all(|&near| factor.wrapping_add(near).count_ones() != 1)
            }
            (Some(Op::Int(IntOp::And)), Constant::Int(mask)) if mask & mask.wrapping_add(1) == 0 => false,
            (None | Some(Op::Int(_) | Op::Guard(..)), Constant::Int(number)) => {
                !is_modified_immediate(number.unsigned_abs())
            }
            (Some(Op::Write(_)), Constant::Int(_)) => true,
            (_, Constant::Int(_) | Constant::Distance { .. }) => false,
            _ => !fixed.contains(&constant),
        };
        for &block in &self.the_loop.body.blocks {
            let mut data = std::mem::take(&mut self.function[block]);
            let tested = matches!(data.exit.kind, ExitKind::Branch(_)).then_some((None, &mut data.exit.args));
            for (op, args) in data.insts.iter_mut().map(|inst| (Some(inst.op), &mut inst.args)).chain(tested) {
                for arg in args {
                    if self.function.constant(*arg).is_some_and(|constant| needs_register(op, constant)) {
                        *arg = self.before_loop(Op::Hold, &[*arg], self.function.ty(*arg)).unwrap_or(*arg);
                    }
                }
            }
            self.function[block] = data;
        }
    }
}
