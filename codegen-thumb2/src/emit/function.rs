//! Walks a function's blocks in order, carrying the allocator's state along the edges.

use super::check::{self, Claims};
use super::emitter::Emitter;
use super::stack_check;
use crate::abi::runtime;
use crate::ir::*;
use crate::isa::{self, Reg, RegSet};
use crate::machine::{self, Action, Routine};
use crate::object::{self, Code, FrameShape, Item, Label, Prefix, ReturnAddress, Word};
use crate::regalloc::{Allocator, Liveness, Location, Register, State, Target, place_values};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

/// The function's code, after that of its C entry if it has one.
pub fn generate(target: Target, symbol: Symbol, function: &Function) -> impl Iterator<Item = Code> + use<> {
    let (mut routine, claims) = routine(target, function);
    let allocated = claims.map_or(Ok(()), |claims| check::check(target, function, &routine, &claims));
    let allocated = allocated.map_err(|fault| format!("faulty register allocation at {fault}"));
    if let Err(fault) = allocated.and_then(|()| machine::improve(&mut routine, target.options)) {
        panic!("{fault}\n{}", function.display(target.symbols, symbol));
    }
    let check = target.options.for_library.then(|| stack_check::items(target.symbols, &routine));
    let (mut items, labels) = machine::items(routine, target.options);
    let entry = items.iter().take_while(|item| item.is_note()).count();
    items.splice(entry..entry, check.into_iter().flatten());
    let c_entry =
        if let Entry::Callback { name } = function.entry { Some(c_entry(target, name, symbol)) } else { None };
    c_entry.into_iter().chain([Code { symbol, prefix: prefix(function.entry), items, labels }])
}

/// The function as machine code, and the claims about that if they are to be checked.
pub fn routine(target: Target, function: &Function) -> (Routine, Option<Claims>) {
    let (liveness, scan) = Liveness::new(function);
    let mut walk = Walk {
        emitter: Emitter::new(Allocator::new(target, function, &liveness, scan)),
        starts: function.block_map(None),
        ends: function.block_map(None),
        floors: Vec::new(),
        claims: target.options.verify.then(Claims::default),
    };
    let entry = entry_state(function, liveness.return_address);
    let frame = FrameShape { words: entry.stack.len() as u32, return_address: ReturnAddress::In(Reg::LR) };
    walk.starts[Block::ENTRY] = Some(entry);
    function.blocks.keys().for_each(|block| walk.block(block));
    let (blocks, deepest) = (walk.emitter.blocks, walk.emitter.allocator.deepest);
    (Routine { order: blocks.keys().collect(), blocks, frame, deepest }, walk.claims)
}

fn prefix(entry: Entry) -> Prefix {
    match entry {
        Entry::Plain | Entry::Callback { .. } => Prefix::None,
        Entry::Thunk { arity, descriptor } => {
            let descriptor = descriptor.map(|descriptor| Word::Address(descriptor, 0));
            Prefix::Words(descriptor.into_iter().chain([Word::Number(arity as u32)]).collect())
        }
        Entry::Member { instance } => Prefix::Words(vec![Word::Address(instance, 0)]),
        Entry::Saturating { apply, add_argument } => Prefix::Jump { entry: apply, target: add_argument },
    }
}

fn c_entry(target: Target, name: Symbol, body: Symbol) -> Code {
    let items = vec![
        Item::Inst(isa::Inst::Push(RegSet::of(&[Reg::R0, Reg::R1, Reg::R2, Reg::R3]))),
        Item::Constant(Reg::R0, Word::Address(body, 0)),
        Item::Jump(object::Target::Symbol(target.symbols.runtime(runtime::CALLBACK))),
    ];
    Code { symbol: name, prefix: Prefix::None, items, labels: 0 }
}

/// What the instruction's result is compared with, if the next instruction or the exit does that.
fn tested_against(block: &BlockData, position: usize) -> Option<Value> {
    let (left, right) = match (block.insts.get(position + 1).map(Inst::view), block.exit.view()) {
        (Some(View::Guard { left, right, .. }), _) | (None, ExitView::Branch { left, right, .. }) => (left, right),
        _ => return None,
    };
    let is_result = |value| block.insts[position].results[..] == [value];
    [(left, right), (right, left)].into_iter().find(|&(tested, _)| is_result(tested)).map(|(_, other)| other)
}

fn label_of(block: Block) -> Label {
    Label::new(block.index())
}

fn entry_state(function: &Function, return_address: Value) -> State {
    let (mut state, params) = (State::default(), function.params());
    for (&location, &param) in place_values(function, params).locations.iter().zip(params) {
        state.place(location, param, function.ty(param));
    }
    state.place(Location::Register(Register::LR), return_address, Type::Word);
    state
}

struct Walk<'a> {
    emitter: Emitter<'a>,
    /// The state at the start of a block once it is known, or for a block that jumps onwards, at its end.
    starts: BlockMap<Option<State>>,
    ends: BlockMap<Option<State>>,
    /// For each loop, the depth of the stack at its head.
    floors: Vec<usize>,
    /// With [`crate::Options::verify`].
    claims: Option<Claims>,
}

/// That of the first code with an origin, in a block or just after it. Code without one would else count as part of
/// whichever block is put before it.
fn first_origin(function: &Function, block: Block) -> Origin {
    let blocks = [Some(block), function[block].exit.targets.first().copied()].into_iter().flatten();
    let origins =
        |block: Block| function[block].insts.iter().map(|inst| inst.origin).chain([function[block].exit.origin]);
    blocks.flat_map(origins).find(|origin| origin.line != 0).unwrap_or_default()
}

impl Walk<'_> {
    fn block(&mut self, block: Block) {
        let Emitter { function, liveness, .. } = self.emitter;
        let state = self.starts[block].take().unwrap_or_else(|| self.join(block));
        if liveness.flow.is_loop_header(block) {
            self.floors.push(state.stack.len());
            self.starts[block] = Some(state.clone());
        }
        let floor = liveness.blocks[block].in_loop.map_or(0, |index| self.floors[index]);
        self.emitter.allocator.enter(block, state, floor);
        self.emitter.allocator.code.origin = first_origin(function, block);
        self.claims.iter_mut().for_each(|claims| claims.note_start(block, &self.emitter.allocator));
        for (position, inst) in function[block].insts.iter().enumerate() {
            self.emitter.tested_against = tested_against(&function[block], position);
            self.emitter.allocator.code.come_from(inst.origin);
            if inst.op.runs_code() && !matches!(inst.op, Op::Call(_)) {
                self.emitter.allocator.close_gaps(inst.args[0]);
            }
            self.emitter.inst(inst);
            self.claims.iter_mut().for_each(|claims| claims.note_inst(block, inst, &self.emitter.allocator));
            self.emitter.allocator.step(inst);
        }
        self.emitter.allocator.code.come_from(function[block].exit.origin);
        let exit = self.exit(block, &function[block].exit);
        let (code, finished) = (&mut self.emitter.allocator.code, &mut self.emitter.blocks[label_of(block)]);
        (finished.ops, finished.exit, finished.exit_origin) = (std::mem::take(&mut code.ops), exit, code.origin);
    }

    /// Settles the state at the start of a block, and finishes the earlier blocks that jump to it.
    fn join(&mut self, block: Block) -> State {
        let Emitter { function, liveness, ref mut allocator, ref mut blocks, .. } = self.emitter;
        let earlier = liveness.flow.predecessors[block].iter().filter(|&&from| from < block);
        let ends: SmallVec<[_; 2]> = earlier.map(|&from| (from, self.ends[from].take().expect("it is done"))).collect();
        let around = liveness.loops.iter().zip(&self.floors).rfind(|(the_loop, _)| the_loop.contains(block));
        let floor = around.map_or(0, |(_, &floor)| floor);
        let state = allocator.state_at_join(block, &ends, floor);
        for (from, end) in ends {
            let unfinished = &mut blocks[label_of(from)];
            allocator.code =
                machine::Buffer { ops: std::mem::take(&mut unfinished.ops), origin: unfinished.exit_origin };
            allocator.install(end);
            allocator.jump_to(block, &function[from].exit.args, &state);
            unfinished.ops = std::mem::take(&mut allocator.code.ops);
        }
        state
    }

    fn exit(&mut self, block: Block, exit: &Exit) -> machine::Exit {
        let emitter = &mut self.emitter;
        let branch = match (exit.view(), exit.kind) {
            (ExitView::Jump { target, args }, _) => {
                match &self.starts[target] {
                    Some(entry) => emitter.allocator.jump_to(target, args, entry),
                    None => self.ends[block] = Some(emitter.allocator.take_state()),
                }
                return machine::Exit::Jump(label_of(target));
            }
            (ExitView::Branch { test, left, right, holds, fails }, _) => {
                let test = emitter.test(test, left, right);
                machine::Exit::Branch { test, taken: label_of(holds), otherwise: label_of(fails) }
            }
            (ExitView::Switch { index }, ExitKind::Switch { table }) => {
                let positions = emitter.function.tables[table as usize].iter();
                let targets = positions.map(|&position| label_of(exit.targets[position as usize])).collect();
                machine::Exit::Switch { index: emitter.allocator.core(index), targets }
            }
            _ => return emitter.leave(exit),
        };
        let states = std::iter::repeat_n(emitter.allocator.take_state(), exit.targets.len());
        exit.targets.iter().zip(states).for_each(|(&target, state)| self.starts[target] = Some(state));
        branch
    }
}

impl Emitter<'_> {
    fn inst(&mut self, inst: &Inst) {
        match inst.view() {
            View::Guard { test, failure, left, right } => {
                // Loading the operands may change the frame, so that comes first.
                let fails = self.test(test.inverse(), left, right);
                let failure = self.failure(self.target.symbols.failure(failure));
                self.emit(Action::Guard(fails, failure));
            }
            View::Call { callee, args } => self.call(callee, args, &inst.results),
            View::Evaluate { node } => self.evaluate(inst, node),
            View::CheckHeap => self.check_heap(),
            View::Keep { node } => self.allocator.advance(&[node], &[]),
            View::AllocateRow { words, values } => self.allocate(inst, words.into(), values),
            View::ReadMany { base, offset } => self.read_row(inst, base, offset),
            View::ReadHalves { node, block } => self.read_halves(inst, node, block),
            View::WriteMany { base, offset, values } => self.write_row(inst, base, offset, values),
            View::Read { access, base, index } => self.read(inst, access, base, index),
            View::Write { access, base, index, value } => self.write(inst, access, base, index, value),
            _ => self.compute(inst),
        }
    }
}
