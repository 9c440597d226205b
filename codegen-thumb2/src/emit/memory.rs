//! Emits loads, stores and allocation, moving as many words in one instruction as their registers allow.

use super::arithmetic::low_half;
use super::emitter::Emitter;
use crate::abi::WORD;
use crate::abi::node::FIRST_FIELD;
use crate::abi::registers::HEAP;
use crate::ir::{self, Access, Constant, Type, Value, Width};
use crate::isa::{Address, Direction, Inst, PAIR_REACH, Reg, SReg, WRITEBACK_REACH};
use crate::machine::Action;
use crate::regalloc::{Register, Registers};
use smallvec::SmallVec;

/// The registers that a load or store takes its address from.
struct Location {
    base: Reg,
    index: Option<Reg>,
    /// Whether the base is a plain word, and so may point anywhere.
    is_raw: bool,
}

/// Where a row of words goes.
#[derive(Clone, Copy)]
enum Destination {
    At(Reg, i32),
    /// At the heap pointer, which moves past it.
    Heap,
}

/// How many of the registers one `ldm` or `stm` could move.
fn run_length(registers: &[Register]) -> usize {
    let follows = |pair: &[Register]| {
        if pair[0].is_real() { pair[1].index() == pair[0].index() + 1 } else { pair[0] < pair[1] && !pair[1].is_real() }
    };
    registers.len().min(1 + registers.windows(2).take_while(|pair| follows(pair)).count())
}

fn bytes(registers: &[Register]) -> i32 {
    registers.iter().map(|register| if register.is_real() { 2 * WORD } else { WORD }).sum()
}

fn many(direction: Direction, base: Reg, writeback: bool, run: &[Register]) -> Inst {
    match run[0].is_real() {
        true => Inst::RealTransferMany { direction, base, writeback, first: run[0].real(), count: run.len() as u8 },
        false => Inst::TransferMany {
            direction,
            base,
            writeback,
            registers: run.iter().copied().collect::<Registers>().core(),
        },
    }
}

/// How many of the registers the first instruction moves, where the base stays as it is.
fn piece_length(registers: &[Register], offset: i32) -> usize {
    let run = run_length(registers);
    match registers {
        [first, ..] if offset == 0 && run > if first.is_real() { 1 } else { 2 } => run,
        [first, second, ..]
            if !first.is_real()
                && !second.is_real()
                && offset % WORD == 0
                && (-WRITEBACK_REACH..=PAIR_REACH).contains(&offset) =>
        {
            2
        }
        _ => 1,
    }
}

impl Emitter<'_> {
    fn transfer_piece(&mut self, direction: Direction, piece: &[Register], base: Reg, offset: i32) {
        match *piece {
            [only] => self.allocator.transfer(direction, only, Width::Word, base, offset),
            [first, second] if !first.is_real() => {
                self.emit(Inst::TransferPair {
                    direction,
                    first: first.core(),
                    second: second.core(),
                    address: Address::Offset(base, offset),
                });
            }
            _ => self.emit(many(direction, base, false, piece)),
        }
    }

    pub fn read(&mut self, inst: &ir::Inst, access: Access, base: Value, index: Option<Value>) {
        let location = self.locate(access, base, index);
        let register = self.loaded(inst);
        self.access(Direction::Load, register, access, location);
    }

    /// As [`Emitter::result`]. A word that is only compared goes in the scratch register sooner than push another out.
    fn loaded(&mut self, inst: &ir::Inst) -> Register {
        self.allocator.advance(&inst.args, &inst.results);
        self.allocator.release(&inst.args);
        let (allocator, result) = (&mut self.allocator, inst.result());
        let needs_no_register =
            |other| allocator.is_at_hand(other) && allocator.state().register_of(other) != Some(Register::SCRATCH);
        let passes = self.function.ty(result) == Type::Word && self.tested_against.is_some_and(needs_no_register);
        if passes && allocator.define_in_scratch(result) {
            Register::SCRATCH
        } else {
            allocator.define(result, Registers::NONE)
        }
    }

    pub fn read_halves(&mut self, inst: &ir::Inst, node: Value, block: Value) {
        let bases = self.cores([node, block]);
        let low = low_half(self.result(inst, &[]).real());
        for (sd, (base, offset)) in [low, SReg(low.0 + 1)].into_iter().zip(bases.into_iter().zip([FIRST_FIELD, 0])) {
            self.emit(Inst::SingleTransfer { direction: Direction::Load, sd, base, offset });
        }
    }

    pub fn write(&mut self, inst: &ir::Inst, access: Access, base: Value, index: Option<Value>, value: Value) {
        let location = self.locate(access, base, index);
        let register = self.allocator.operand(value, Registers::NONE);
        self.allocator.advance(&inst.args, &[]);
        self.access(Direction::Store, register, access, location);
    }

    /// With an index, the offset is added to the base here.
    fn locate(&mut self, access: Access, base: Value, index: Option<Value>) -> Location {
        let is_raw = self.function.ty(base) == Type::Word;
        let (mut base, index) = (self.allocator.core(base), index.map(|index| self.allocator.core(index)));
        if index.is_some() && access.offset != 0 {
            let moved = self.allocator.temporary(Registers::CORE, Registers::NONE).core();
            self.allocator.add_constant(moved, base, access.offset);
            base = moved;
        }
        Location { base, index, is_raw }
    }

    fn access(&mut self, direction: Direction, register: Register, access: Access, location: Location) {
        let kind = if location.is_raw { Action::Volatile } else { Action::Inst };
        match location.index {
            Some(index) => {
                let address = Address::Indexed(location.base, index, access.stride.ilog2() as u8);
                self.emit(kind(Inst::Transfer { direction, width: access.width, rt: register.core(), address }));
            }
            None => self.allocator.transfer_as(kind, direction, register, access.width, location.base, access.offset),
        }
    }

    pub fn read_row(&mut self, inst: &ir::Inst, base: Value, mut offset: i32) {
        let base = self.allocator.operand(base, Registers::NONE);
        if inst.results.len() == 1 {
            let register = self.loaded(inst);
            return self.transfer_piece(Direction::Load, &[register], base.core(), offset);
        }
        self.allocator.advance(&inst.args, &inst.results);
        self.allocator.release(&inst.args);
        // The values that are wanted somewhere choose first.
        let mut define_if_wanted = |&result: &Value| {
            let is_wanted =
                self.allocator.hint(result).is_some_and(|hint| self.allocator.free(hint.into()).contains(hint));
            is_wanted.then(|| self.allocator.define(result, Registers::NONE))
        };
        let wanted: SmallVec<[_; 4]> = inst.results.iter().map(&mut define_if_wanted).collect();
        let mut registers: SmallVec<[Register; 4]> = SmallVec::new();
        for (&result, wanted) in inst.results.iter().zip(wanted) {
            let ascending = registers.last().map_or(Registers::NONE, |&last| Registers::above(last));
            registers.push(wanted.unwrap_or_else(|| self.allocator.define(result, ascending)));
        }
        let (mut rest, mut last) = (&registers[..], None);
        while !rest.is_empty() {
            let piece = rest.split_off(..piece_length(rest, offset)).expect("a piece is part of the row");
            // The piece that overwrites the base waits for the others.
            if piece.contains(&base) {
                last = Some((piece, offset));
            } else {
                self.transfer_piece(Direction::Load, piece, base.core(), offset);
            }
            offset += bytes(piece);
        }
        last.inspect(|(piece, offset)| self.transfer_piece(Direction::Load, piece, base.core(), *offset));
    }

    pub fn write_row(&mut self, inst: &ir::Inst, base: Value, offset: i32, values: &[Value]) {
        let base = self.allocator.operand(base, Registers::NONE);
        self.store_row(Destination::At(base.core(), offset), inst, values, 0, base.into());
        self.allocator.advance(&inst.args, &[]);
    }

    pub fn allocate(&mut self, inst: &ir::Inst, words: u32, values: &[Value]) {
        let padding = WORD * (words - self.function.words(values)) as i32;
        // Taking the address first is shorter, unless the result should end up where an operand is now.
        let (wanted, free) = (self.allocator.hint_for_result(inst), self.allocator.free(Registers::CORE));
        let early = match wanted {
            Some(wanted) => free.contains(wanted).then_some(wanted),
            None => free.prefer(Registers::LOW).highest().filter(|_| free.len() > 1),
        };
        if let Some(register) = early {
            self.allocator.clear(register);
            self.allocator.lock(register);
            self.allocator.add_constant(register.core(), HEAP, 0);
        }
        self.store_row(Destination::Heap, inst, values, padding, early.into_iter().collect());
        match early {
            Some(register) => {
                self.allocator.advance(&inst.args, &inst.results);
                self.allocator.define_in(inst.result(), register);
            }
            None => {
                let register = self.result(inst, &[]);
                self.allocator.add_constant(register.core(), HEAP, -WORD * words as i32);
            }
        }
    }

    /// Stores `values`, the instruction's last arguments, in a row, as many at a time as there are registers for.
    /// The `pinned` registers stay locked.
    fn store_row(
        &mut self,
        mut destination: Destination,
        inst: &ir::Inst,
        values: &[Value],
        padding: i32,
        pinned: Registers,
    ) {
        let (mut batch, mut stored): (SmallVec<[Register; 8]>, _) = (SmallVec::new(), 0);
        let first_argument = inst.args.len() - values.len();
        for (index, &value) in values.iter().enumerate() {
            let (class, is_undefined) =
                (Registers::class(self.function.ty(value)), self.function.constant(value) == Some(Constant::Undefined));
            let roomy = if self.target.favours_size() { class & (Registers::LOW | Registers::REAL) } else { class };
            let has_scratch = (roomy - pinned).contains(Register::SCRATCH) && !batch.contains(&Register::SCRATCH);
            if is_undefined
                || !(self.allocator.is_at_hand(value) || has_scratch || !self.allocator.free(roomy).is_empty())
            {
                self.store_batch(&mut destination, &std::mem::take(&mut batch), if is_undefined { WORD } else { 0 });
                self.allocator.unlock_all_but(pinned);
                // What has been stored and dies here makes room for the rest.
                for done in std::mem::replace(&mut stored, index)..index {
                    if !self.allocator.is_live_after(first_argument + done) && !values[index..].contains(&values[done])
                    {
                        self.allocator.forget(values[done]);
                    }
                }
            }
            if !is_undefined {
                // One instruction can store registers that ascend.
                let after = batch.last().map_or(class, |&last| Registers::above(last));
                let next = values.get(index + 1).and_then(|&next| self.allocator.state().register_of(next));
                batch.push(
                    self.allocator.passing_operand(value, next.map_or(after, |next| after & Registers::below(next))),
                );
            }
        }
        self.store_batch(&mut destination, &batch, padding);
    }

    /// Stores the registers, and skips `padding` bytes after them.
    fn store_batch(&mut self, destination: &mut Destination, mut batch: &[Register], mut padding: i32) {
        while !batch.is_empty() {
            let length = match *destination {
                Destination::At(base, offset) => {
                    let piece = &batch[..piece_length(batch, offset)];
                    self.transfer_piece(Direction::Store, piece, base, offset);
                    *destination = Destination::At(base, offset + bytes(piece));
                    piece.len()
                }
                Destination::Heap => self.store_on_heap(batch, &mut padding),
            };
            batch = &batch[length..];
        }
        match destination {
            Destination::At(_, offset) => *offset += padding,
            Destination::Heap => self.allocator.add_constant(HEAP, HEAP, padding),
        }
    }

    /// Emits one store that advances the heap pointer, past the padding too if it can. Returns how many it stored.
    fn store_on_heap(&mut self, batch: &[Register], padding: &mut i32) -> usize {
        let (direction, run) = (Direction::Store, run_length(batch));
        let cores = batch.iter().take_while(|register| !register.is_real()).count();
        let skips = (1..WRITEBACK_REACH - 2 * WORD).contains(padding) && cores == batch.len() && cores <= 2;
        let step = bytes(&batch[..cores.min(2)]) + if skips { std::mem::take(padding) } else { 0 };
        let (address, is_pair) =
            (Address::PostIndexed(HEAP, step), cores >= 2 && (skips || run == 1 && run_length(&batch[1..]) < 3));
        let (inst, length) = match batch {
            [first, second, ..] if is_pair => {
                (Inst::TransferPair { direction, first: first.core(), second: second.core(), address }, 2)
            }
            [only] if skips => (Inst::Transfer { direction, width: Width::Word, rt: only.core(), address }, 1),
            _ => (many(direction, HEAP, true, &batch[..run]), run),
        };
        self.emit(inst);
        length
    }
}
