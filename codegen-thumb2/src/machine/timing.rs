//! How long instructions take on a core that issues them in order.
//!
//! The figures are the Cortex-A7's, from the description that ARM contributed to gcc (`cortex-a7.md`). The A8, the A53
//! and the Cortex-M7 wait for the same things, and a core that reorders instructions loses nothing by them.

use super::code::{Action, Op};
use crate::isa::{Cell, Cells, Effects, Inst, Operand, RealOp, RealUnaryOp, WORD};

const ALU_LATENCY: u32 = 1;
const LOAD_LATENCY: u32 = 2;
const MULTIPLY_LATENCY: u32 = 2;
/// It depends on the operands. Nothing else issues meanwhile.
const DIVIDE_CYCLES: u32 = 5;
const REAL_LATENCY: u32 = 4;
const REAL_MULTIPLY_LATENCY: u32 = 7;
const REAL_DIVIDE_LATENCY: u32 = 31;

/// A part of the VFP that takes one instruction at a time.
#[derive(Clone, Copy)]
enum Unit {
    Multiplier,
    Divider,
}

impl Unit {
    /// Until it takes the next instruction.
    fn cycles(self) -> u32 {
        match self {
            Unit::Multiplier => 4,
            Unit::Divider => 29,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Timing {
    /// Until the results can be used.
    latency: u32,
    /// Until the next instruction can issue. The latency counts from the last of these.
    cycles: u32,
    /// Addresses and shifted operands are needed a cycle early.
    early: Cells,
    /// An accumulator is only needed once the product is there.
    late: Cells,
    /// A base that moves is there at once.
    moved_base: Cells,
    unit: Option<Unit>,
    /// Whether another instruction can issue in the same cycle after it, and whether it can be that other.
    leads: bool,
    follows: bool,
}

impl Timing {
    const ALU: Timing = Timing {
        latency: ALU_LATENCY,
        cycles: 1,
        early: Cells::NONE,
        late: Cells::NONE,
        moved_base: Cells::NONE,
        unit: None,
        leads: true,
        follows: false,
    };
    /// A move, an operation with an immediate, or a direct branch.
    pub const SIMPLE: Timing = Timing { follows: true, ..Timing::ALU };
    const REAL: Timing = Timing { latency: REAL_LATENCY, ..Timing::ALU };

    pub fn of(action: &Action) -> Timing {
        match *action {
            Action::Inst(inst) | Action::Volatile(inst) | Action::If(_, inst) => Timing::of_inst(inst),
            Action::Constant(..) => Timing { latency: LOAD_LATENCY, ..Timing::ALU },
            Action::RealConstant(..) => Timing::REAL,
            Action::Guard(..) | Action::Call(_) | Action::Detour(_) => Timing::SIMPLE,
        }
    }

    fn of_inst(inst: Inst) -> Timing {
        if let Some(transfer) = inst.transfer() {
            let words = (transfer.span().len() as u32).div_ceil(WORD as u32);
            let is_real = transfer.registers.cells().core().0 == 0;
            return Timing {
                latency: LOAD_LATENCY,
                // Two words move in a cycle if they are aligned, which only those of a Real tend to be.
                cycles: if is_real { words.div_ceil(2) } else { 1 + words / 2 },
                early: transfer.address(),
                moved_base: if transfer.step == 0 { Cells::NONE } else { transfer.base.into() },
                leads: words == 1 && inst.as_single_transfer().is_none(),
                ..Timing::ALU
            };
        }
        let real_multiply = Timing { latency: REAL_MULTIPLY_LATENCY, unit: Some(Unit::Multiplier), ..Timing::ALU };
        match inst {
            Inst::Mov { operand: Operand::Shifted(..), .. } => Timing::ALU,
            Inst::Mov { .. } | Inst::Mvn { operand: Operand::Imm(_) | Operand::Reg(_), .. } | Inst::Unary { .. } => {
                Timing::SIMPLE
            }
            Inst::Alu { operand, .. } | Inst::Compare { operand, .. } | Inst::Mvn { operand, .. } => match operand {
                Operand::Imm(_) => Timing::SIMPLE,
                Operand::Reg(_) => Timing::ALU,
                Operand::Shifted(register, ..) => Timing { early: register.into(), ..Timing::ALU },
            },
            Inst::Preload { base, .. } => Timing { early: base.into(), ..Timing::ALU },
            Inst::Mul { .. } | Inst::MulAdd { .. } | Inst::MulLong { .. } => {
                Timing { latency: MULTIPLY_LATENCY, leads: false, ..Timing::ALU }
            }
            Inst::Div { .. } => Timing { cycles: DIVIDE_CYCLES, leads: false, ..Timing::ALU },
            Inst::Real { op: RealOp::Mul, .. } => real_multiply,
            Inst::Real { op: RealOp::Mla | RealOp::Mls | RealOp::Nmls, dd, .. } => {
                Timing { latency: REAL_MULTIPLY_LATENCY + REAL_LATENCY, late: dd.into(), ..real_multiply }
            }
            Inst::Real { op: RealOp::Div, .. } | Inst::RealUnary { op: RealUnaryOp::Sqrt, .. } => {
                Timing { latency: REAL_DIVIDE_LATENCY, unit: Some(Unit::Divider), ..Timing::ALU }
            }
            Inst::WordFromSingle { .. } | Inst::WordsFromReal { .. } => Timing { latency: LOAD_LATENCY, ..Timing::ALU },
            Inst::Real { .. }
            | Inst::RealUnary { .. }
            | Inst::RealCompare { .. }
            | Inst::RealFlags
            | Inst::RealFromWords { .. }
            | Inst::SingleFromWord { .. }
            | Inst::RealFromInt { .. }
            | Inst::IntFromReal { .. }
            | Inst::RealFromSingle { .. }
            | Inst::SingleFromReal { .. } => Timing::REAL,
            _ => Timing::ALU,
        }
    }

    /// How many cycles after this one's issue a `reader` of the `cells` that it writes can issue.
    pub fn delay(&self, cells: Cells, reader: &Timing) -> u32 {
        let latency = self.cycles - 1 + if (cells - self.moved_base).is_empty() { 0 } else { self.latency };
        latency + u32::from(reader.early.overlaps(cells))
    }
}

/// The state of the core while it runs straight-line code.
#[derive(Clone)]
pub struct Clock {
    /// The last cycle in which something issued.
    now: u32,
    /// Whether a second instruction can issue in that cycle.
    has_room: bool,
    ready: [u32; Cell::COUNT],
    units: [u32; 2],
}

impl Clock {
    /// Whatever comes before has left its results ready.
    pub const START: Clock = Clock { now: 1, has_room: false, ready: [0; Cell::COUNT], units: [0; 2] };

    pub fn after(ops: &[Op]) -> Clock {
        let mut clock = Clock::START;
        ops.iter().for_each(|op| clock.issue(&Timing::of(&op.action), op.action.effects()));
        clock
    }

    pub fn now(&self) -> u32 {
        self.now
    }

    /// When the last of these is ready.
    pub fn ready(&self, cells: Cells) -> u32 {
        cells.iter().map(|cell| self.ready[cell.index()]).max().unwrap_or(0)
    }

    /// The cycle in which an instruction would issue if it came next.
    pub fn issue_time(&self, timing: &Timing, reads: Cells) -> u32 {
        let operands = (self.ready(reads - timing.late))
            .max(self.ready(timing.early) + 1)
            .max(self.ready(timing.late).saturating_sub(REAL_LATENCY))
            .max(timing.unit.map_or(0, |unit| self.units[unit as usize]));
        operands.max(self.now + u32::from(!(self.has_room && timing.follows)))
    }

    pub fn issue(&mut self, timing: &Timing, effects: Effects) {
        let time = self.issue_time(timing, effects.reads);
        self.has_room = timing.leads && time > self.now;
        self.now = time + timing.cycles - 1;
        for cell in effects.writes.iter() {
            // A branch can use integer flags in the cycle that sets them.
            let is_instant = timing.moved_base.overlaps(cell) || cell == Cell::FLAGS && timing.latency == ALU_LATENCY;
            let latency = if is_instant { 0 } else { timing.latency };
            self.ready[cell.index()] = self.now + latency;
        }
        if let Some(unit) = timing.unit {
            self.units[unit as usize] = time + unit.cycles();
        }
    }
}
