//! The backward pass: for every point, which values are live, when they are next used, and where they are wanted.
//!
//! Positions count a block's instructions, with its exit last. A value that is used in a later block has a position
//! past the exit, further the more code and loop exits lie between.

use super::{Location, Register, Registers, place_c_arguments, place_values};
use crate::abi::c_call::Place;
use crate::ir::*;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

/// The distance that leaving a loop or taking a cold path adds.
pub const FAR: u32 = 1 << 20;
const FARTHEST: u32 = 1 << 30;
/// The position of the next call where there is none.
pub const NO_CALL: u32 = u32::MAX - 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hint {
    #[default]
    None,
    In(Register),
    /// Wherever this block parameter is.
    With(Value),
}

/// What is yet to happen to a value.
#[derive(Clone, Copy, Debug)]
pub struct Future {
    pub next_use: u32,
    /// Past [`NO_CALL`] if the value outlives a call in a later block.
    pub last_use: u32,
    pub hint: Hint,
    /// The position of the use that gave the hint.
    pub hinted_at: u32,
}

impl Future {
    pub const DEAD: Future = Future { next_use: u32::MAX, last_use: 0, hint: Hint::None, hinted_at: 0 };

    pub fn is_live(self) -> bool {
        self.next_use != u32::MAX
    }
}

/// A value that is live at the start of a block.
#[derive(Clone, Copy, Debug)]
pub struct LiveValue {
    pub value: Value,
    pub distance: u32,
    pub outlives_call: bool,
    pub hint: Hint,
}

#[derive(Clone, Default)]
pub struct BlockSummary {
    /// With the parameters that are used, and the return address.
    pub live_in: Vec<LiveValue>,
    /// The most values that are live at once, in core registers and in double-precision ones.
    pub pressure: [u32; 2],
    pub cold: bool,
    /// Whether every path from it makes a call before it returns or goes round a loop.
    pub must_call: bool,
    /// The innermost loop.
    pub in_loop: Option<usize>,
    /// How many loops it is in.
    pub depth: u32,
}

/// The futures at one point of a block, and those that its instructions will bring.
pub struct Scan {
    pub futures: ValueMap<Future>,
    /// For the operands of each instruction, arguments first, the future after it. The next are at the end.
    pub upcoming: Vec<Future>,
    /// The positions of the calls, the next last.
    pub calls: Vec<u32>,
    /// The positions of the definitions that have a hint, the next last.
    pub hinted: Vec<(u32, Hint)>,
    touched: Vec<Value>,
}

pub struct Liveness {
    pub flow: Flow,
    pub loops: Vec<Loop>,
    pub blocks: BlockMap<BlockSummary>,
    /// A value that stands for it, which is live everywhere.
    pub return_address: Value,
}

impl Liveness {
    pub fn new(function: &Function) -> (Liveness, Scan) {
        let flow = Flow::new(function);
        let loops = flow.loops(function);
        let (mut blocks, cold) = (function.block_map(BlockSummary::default()), function.cold_blocks());
        for (block, data) in function.blocks.iter().rev() {
            let onward =
                data.exit.targets.iter().all(|&target| cold[target] || target > block && blocks[target].must_call);
            let calls = data.insts.iter().any(|inst| inst.op.is_call());
            (blocks[block].cold, blocks[block].must_call) =
                (cold[block], calls || onward && !data.exit.targets.is_empty());
        }
        for (index, the_loop) in loops.iter().enumerate() {
            for &block in &the_loop.blocks {
                (blocks[block].in_loop, blocks[block].depth) = (Some(index), blocks[block].depth + 1);
            }
        }
        let return_address = function.return_address.expect("lowering names the return address");
        let mut liveness = Liveness { flow, loops, blocks, return_address };
        let futures = function.value_map(Future::DEAD);
        let mut scan =
            Scan { futures, upcoming: Vec::new(), calls: Vec::new(), hinted: Vec::new(), touched: Vec::new() };
        // The entry's summary is of no use, as nothing jumps to it.
        while (1..function.blocks.len())
            .rev()
            .fold(false, |changed, block| liveness.summarise(function, Block::new(block), &mut scan) | changed)
            && !liveness.loops.is_empty()
        {}
        (liveness, scan)
    }

    /// Returns whether it found more than before.
    fn summarise(&mut self, function: &Function, block: Block, scan: &mut Scan) -> bool {
        let pressure = self.scan(function, block, scan);
        let first_call = scan.calls.last().copied().unwrap_or(NO_CALL);
        let live =
            scan.touched.iter().filter(|&&value| scan.futures[value].is_live() && function.constant(value).is_none());
        let live_in: Vec<_> = live
            .map(|&value| {
                let future = scan.futures[value];
                let hint = if future.hinted_at <= first_call { future.hint } else { Hint::None };
                LiveValue { value, distance: future.next_use, outlives_call: future.last_use > first_call, hint }
            })
            .collect();
        let measure = |live: &[LiveValue]| (live.len(), live.iter().filter(|live| live.outlives_call).count());
        let summary = &mut self.blocks[block];
        let changed = measure(&live_in) != measure(&summary.live_in);
        (summary.live_in, summary.pressure) = (live_in, pressure);
        changed
    }

    /// Leaves `scan` at the start of the block, and returns the block's pressure.
    pub fn scan(&self, function: &Function, block: Block, scan: &mut Scan) -> [u32; 2] {
        scan.touched.drain(..).for_each(|value| scan.futures[value] = Future::DEAD);
        scan.upcoming.clear();
        scan.calls.clear();
        scan.hinted.clear();
        let (data, mut counter) = (&function[block], Counter { function, live: [0; 2], most: [0; 2] });
        let end = data.insts.len() as u32;
        self.start_from_successors(function, block, scan, &mut counter);
        let hints = match data.exit.view() {
            ExitView::Jump { target, .. } => function[target].params.iter().map(|&param| Hint::With(param)).collect(),
            ExitView::Branch { .. } | ExitView::Switch { .. } => SmallVec::new(),
            // The root is passed first.
            ExitView::TailUpdate { .. } => argument_hints(function, &data.exit.args).into_iter().rev().collect(),
            _ => argument_hints(function, &data.exit.args),
        };
        scan.read(end, &data.exit.args, &hints, &mut counter);
        for (position, inst) in (0..end).zip(&data.insts).rev() {
            counter.note();
            let inherited = inherited_hint(function, inst, &scan.futures);
            for &result in inst.results.iter().rev() {
                let future = std::mem::replace(&mut scan.futures[result], Future::DEAD);
                counter.add(result, -i32::from(future.is_live()));
                scan.hinted.extend((future.hint != Hint::None).then_some((position, future.hint)));
                scan.upcoming.push(future);
            }
            let hints = match inst.op {
                Op::Call(Callee::C(call)) => {
                    place_c_arguments(function, call, &inst.args, &inst.results).places.iter().map(c_hint).collect()
                }
                Op::Call(_) => argument_hints(function, &inst.args),
                _ => SmallVec::new(),
            };
            let hints = inherited.map_or(hints, |hint| SmallVec::from_elem(hint, 1));
            scan.calls.extend(inst.op.is_call().then_some(position));
            scan.read(position, &inst.args, &hints, &mut counter);
        }
        counter.note();
        counter.most
    }

    fn start_from_successors(&self, function: &Function, block: Block, scan: &mut Scan, counter: &mut Counter) {
        let (exit, end) = (&function[block].exit, function[block].insts.len() as u32);
        let mut add = |live: LiveValue| {
            let future = &mut scan.futures[live.value];
            if !future.is_live() {
                scan.touched.push(live.value);
                counter.add(live.value, 1);
            }
            let next_use = (end + 1 + live.distance).min(FARTHEST);
            if live.hint != Hint::None && (future.hint == Hint::None || next_use < future.next_use) {
                (future.hint, future.hinted_at) = (live.hint, end + 1);
            }
            future.next_use = future.next_use.min(next_use);
            future.last_use = future.last_use.max(if live.outlives_call { u32::MAX } else { end + 1 });
        };
        let is_tail_call = !matches!(exit.kind, ExitKind::Return | ExitKind::Stop(_) | ExitKind::Unreachable);
        let hint = if exit.targets.is_empty() && is_tail_call { Hint::In(Register::LR) } else { Hint::None };
        add(LiveValue { value: self.return_address, distance: FARTHEST, outlives_call: false, hint });
        for &target in &exit.targets {
            let summary = &self.blocks[target];
            let leaves_loop = self.blocks[block].in_loop.is_some_and(|index| !self.loops[index].contains(target));
            let is_cold = summary.cold && !self.blocks[block].cold;
            for live in summary.live_in.iter().filter(|live| !function[target].params.contains(&live.value)) {
                let distance = live.distance + if leaves_loop || is_cold { FAR } else { 0 };
                // Going round a loop, a value returns to where it was.
                let hint = if is_cold {
                    Hint::None
                } else if target <= block {
                    Hint::With(live.value)
                } else {
                    live.hint
                };
                add(LiveValue { distance, outlives_call: live.outlives_call && !is_cold, hint, ..*live });
            }
        }
    }
}

impl Scan {
    fn read(&mut self, position: u32, args: &[Value], hints: &[Hint], counter: &mut Counter) {
        self.upcoming.extend(args.iter().rev().map(|&arg| self.futures[arg]));
        for (index, &arg) in args.iter().enumerate() {
            let future = &mut self.futures[arg];
            if !future.is_live() {
                self.touched.push(arg);
                counter.add(arg, 1);
                future.last_use = position;
            }
            future.next_use = position;
            if let Some(&hint) = hints.get(index).filter(|&&hint| hint != Hint::None) {
                (future.hint, future.hinted_at) = (hint, position);
            }
        }
    }
}

/// Counts the live values that need a register.
struct Counter<'a> {
    function: &'a Function,
    live: [u32; 2],
    most: [u32; 2],
}

impl Counter<'_> {
    fn add(&mut self, value: Value, change: i32) {
        if self.function.constant(value).is_none() {
            let count = &mut self.live[class_index(self.function.ty(value))];
            *count = count.wrapping_add_signed(change);
        }
    }

    fn note(&mut self) {
        self.most = [0, 1].map(|class| self.most[class].max(self.live[class]));
    }
}

/// The index into a pressure.
pub fn class_index(ty: Type) -> usize {
    usize::from(Registers::class(ty) == Registers::REAL)
}

/// An operand that a computation uses up is best where the result is wanted.
fn inherited_hint(function: &Function, inst: &Inst, futures: &ValueMap<Future>) -> Option<Hint> {
    let (&operand, &result) = (inst.args.first()?, inst.results.first()?);
    let is_used_up = inst.op.is_pure() && !futures[operand].is_live() && function.constant(operand).is_none();
    Some(futures[result].hint).filter(|_| is_used_up && function.ty(operand) == function.ty(result))
}

fn argument_hints(function: &Function, args: &[Value]) -> SmallVec<[Hint; 8]> {
    let hint = |location: &Location| {
        if let Location::Register(register) = *location { Hint::In(register) } else { Hint::None }
    };
    place_values(function, args).locations.iter().map(hint).collect()
}

fn c_hint(place: &Place) -> Hint {
    match *place {
        Place::Core(register) => Hint::In(Register::of_core(register)),
        Place::Double(register) => Hint::In(Register::of_real(register)),
        Place::Single(_) | Place::Stack(_) => Hint::None,
    }
}
