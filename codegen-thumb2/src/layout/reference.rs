//! Instructions that refer to a place. Each kind has a ladder of forms, each longer and reaching further.

use super::element::{Element, HALFWORD, Linkage, Place, WORD};
use crate::abi::registers::SCRATCH;
use crate::isa::encodings::{PC_AHEAD, form};
use crate::isa::opcodes::PlainOp;
use crate::isa::{Cond, DReg, Form, PAIR_REACH, Reg, WIDE_REACH};
use crate::object::Symbol;
use cranelift_entity::EntityRef;

/// How far `b.w` and `bl` reach either way.
pub const WIDE_JUMP_REACH: i32 = 1 << 24;
/// Set in the address of Thumb code.
pub const THUMB_BIT: u32 = crate::abi::node::THUMB_BIT as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Jump,
    Call,
    Branch(Cond),
    /// On a low register.
    BranchOnZero {
        zero: bool,
        register: Reg,
    },
    /// Nothing, or a far jump for a second entry whose `b.w` cannot reach.
    Trampoline,
    Load(Reg),
    LoadReal(DReg),
    /// Computes the address of code, with its Thumb bit, plus an offset.
    Address(Reg, i8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Length {
    Absent,
    Narrow,
    Wide,
    /// The distance is built with `movw` and `movt`.
    Far,
}

/// A form, and the distances from `pc` that it reaches.
#[derive(Clone, Copy)]
struct Rung {
    length: Length,
    /// Whether this is an unconditional jump, after a 16-bit branch over it on the opposite condition.
    skipped: bool,
    least: i32,
    most: i32,
}

impl Rung {
    const fn new(length: Length, least: i32, most: i32) -> Rung {
        Rung { length, skipped: false, least, most }
    }

    const fn branch(length: Length, reach: i32) -> Rung {
        Rung::new(length, -reach, reach - HALFWORD as i32)
    }

    const fn skipped(self) -> Rung {
        let shift = HALFWORD as i32;
        Rung { skipped: true, least: self.least + shift, most: self.most.saturating_add(shift), ..self }
    }
}

const NARROW_JUMP: Rung = Rung::branch(Length::Narrow, 1 << 11);
const WIDE_JUMP: Rung = Rung::branch(Length::Wide, WIDE_JUMP_REACH);
const NARROW_BRANCH: Rung = Rung::branch(Length::Narrow, 1 << 8);
const WIDE_BRANCH: Rung = Rung::branch(Length::Wide, 1 << 20);
const CBZ: Rung = Rung::new(Length::Narrow, 0, 126);
const NARROW_LOAD: Rung = Rung::new(Length::Narrow, 0, PAIR_REACH);
const WIDE_LOAD: Rung = Rung::new(Length::Wide, -WIDE_REACH, WIDE_REACH);
const FAR: Rung = Rung::new(Length::Far, i32::MIN, i32::MAX);

impl Kind {
    fn ladder(self) -> &'static [Rung] {
        match self {
            Kind::Jump => &[NARROW_JUMP, WIDE_JUMP, FAR],
            Kind::Call => &[WIDE_JUMP, FAR],
            Kind::Branch(_) => const { &[NARROW_BRANCH, WIDE_BRANCH, WIDE_JUMP.skipped(), FAR.skipped()] },
            Kind::BranchOnZero { .. } => const { &[CBZ, NARROW_JUMP.skipped(), WIDE_JUMP.skipped(), FAR.skipped()] },
            Kind::Trampoline => &[Rung { length: Length::Absent, ..WIDE_JUMP }, FAR],
            Kind::Load(register) if register.is_low() => &[NARROW_LOAD, WIDE_LOAD],
            Kind::Load(_) => &[WIDE_LOAD],
            Kind::LoadReal(_) => const { &[Rung::new(Length::Wide, -PAIR_REACH, PAIR_REACH)] },
            Kind::Address(..) => &[WIDE_LOAD, FAR],
        }
    }

    fn is_branch(self) -> bool {
        !matches!(self, Kind::Load(_) | Kind::LoadReal(_) | Kind::Address(..))
    }

    /// How far the last rung of a load reaches either way.
    pub fn reach(self) -> u32 {
        self.ladder().last().map_or(0, |rung| rung.most as u32)
    }
}

#[derive(Clone, Copy)]
pub struct Reference {
    pub kind: Kind,
    pub target: Place,
    /// Whether the linker fills in the target.
    pub external: bool,
    step: u8,
    size: u8,
}

impl Reference {
    /// In its shortest form.
    pub fn new(kind: Kind, target: Place, external: bool) -> Reference {
        Reference { kind, target, external, step: 0, size: 0 }.at_step(0)
    }

    fn at_step(self, step: usize) -> Reference {
        let rung = self.kind.ladder()[step];
        let size = match rung.length {
            Length::Absent => 0,
            Length::Narrow => HALFWORD,
            Length::Wide => WORD,
            Length::Far => 2 * WORD + HALFWORD * (u32::from(!self.external) + u32::from(self.kind.is_branch())),
        };
        Reference { step: step as u8, size: (size + HALFWORD * u32::from(rung.skipped)) as u8, ..self }
    }

    fn last_step(self, huge: bool) -> usize {
        self.kind.ladder().len() - 1 - usize::from(self.kind.is_branch() && !huge)
    }

    pub fn size(self) -> u32 {
        self.size.into()
    }

    pub fn largest_size(self, huge: bool) -> u32 {
        self.at_step(self.last_step(huge)).size()
    }

    /// The address that the instruction is to arrive at.
    fn goal(self, target: u32) -> u32 {
        match self.kind {
            Kind::Address(_, offset) => (target | THUMB_BIT).wrapping_add_signed(offset.into()),
            _ => target,
        }
    }

    /// Anything but a branch reads `pc` rounded down to a word.
    fn distance(self, at: u32, target: u32) -> i32 {
        let base = if self.kind.is_branch() { at } else { at - at % WORD };
        self.goal(target).wrapping_sub(base) as i32 - PC_AHEAD
    }

    /// The first longer form that reaches from `at` to `target` with `margin` to spare, if the present one does not.
    #[inline]
    pub fn grown(self, at: u32, target: u32, margin: i32, huge: bool) -> Option<Reference> {
        let (distance, ladder) = (self.distance(at, target), self.kind.ladder());
        let reaches = |step: usize| {
            let Rung { least, most, .. } = ladder[step];
            (least.saturating_add(margin)..=most - margin).contains(&distance)
        };
        let (present, last) = (usize::from(self.step), self.last_step(huge));
        (!reaches(present) && present < last)
            .then(|| self.at_step((present + 1..last).find(|&step| reaches(step)).unwrap_or(last)))
    }

    /// Emits the instructions, for a reference at `at` whose target is at `target`.
    pub fn emit<'a>(self, mut at: u32, target: u32, out: &mut impl FnMut(Element<'a>)) {
        let Rung { length, skipped, .. } = self.kind.ladder()[usize::from(self.step)];
        let mut kind = self.kind;
        if skipped {
            let over = self.size() as i32 - PC_AHEAD;
            out(Element::Instruction(in_reach(match kind {
                Kind::Branch(condition) => form!(BRANCH, condition.inverse(), over),
                Kind::BranchOnZero { zero, register } => form!(BRANCH_ON_ZERO, zero, register, over),
                _ => None,
            })));
            (kind, at) = (Kind::Jump, at + HALFWORD);
        }
        match length {
            Length::Absent => {}
            Length::Far => self.emit_far(at, target, out),
            _ => Reference { kind, ..self }.emit_near(length == Length::Narrow, at, target, out),
        }
    }

    /// Emits one instruction.
    pub fn emit_near<'a>(self, narrow: bool, at: u32, target: u32, out: &mut impl FnMut(Element<'a>)) {
        // The linker adds the distance from the instruction itself.
        let distance = if self.external { -PC_AHEAD } else { self.distance(at, target) };
        let form = in_reach(match self.kind {
            Kind::Jump if narrow => form!(JUMP, distance),
            Kind::Jump | Kind::Trampoline => form!(JUMP_WIDE, distance),
            Kind::Call => form!(CALL, distance),
            Kind::Branch(condition) if narrow => form!(BRANCH, condition, distance),
            Kind::Branch(condition) => form!(BRANCH_WIDE, condition, distance),
            Kind::BranchOnZero { zero, register } => form!(BRANCH_ON_ZERO, !zero, register, distance),
            Kind::Load(register) if narrow => form!(LOAD_LITERAL, register, distance),
            Kind::Load(register) => form!(LOAD_LITERAL_WIDE, register, distance),
            Kind::LoadReal(register) => form!(REAL_LITERAL, register, distance),
            Kind::Address(register, _) => {
                let op = if distance < 0 { PlainOp::Sub } else { PlainOp::Add };
                form!(ADD_SUB_IMM12, op, register, Reg::PC, distance.unsigned_abs())
            }
        });
        out(match self.kind {
            Kind::Call if self.external => Element::Linked(form, Linkage::Call, self.symbol()),
            _ if self.external => Element::Linked(form, Linkage::Jump, self.symbol()),
            Kind::Address(..) => Element::Computed(form, self.target),
            _ => Element::Reference(form, self.target),
        });
    }

    fn emit_far<'a>(self, at: u32, target: u32, out: &mut impl FnMut(Element<'a>)) {
        let register = if let Kind::Address(register, _) = self.kind { register } else { SCRATCH };
        let half = |top: bool, value: u32| in_reach(form!(MOVE_HALF, top, register, value as u16));
        if self.external {
            out(Element::Linked(half(false, 0), Linkage::LowHalf, self.symbol()));
            out(Element::Linked(half(true, 0), Linkage::HighHalf, self.symbol()));
        } else {
            // Unlike `addw`, this `add` reads `pc` as it is.
            let pc = at + 2 * WORD + PC_AHEAD as u32;
            let distance = self.goal(target | THUMB_BIT).wrapping_sub(pc);
            out(Element::Instruction(half(false, distance)));
            out(Element::Instruction(half(true, distance >> u16::BITS)));
            out(Element::Computed(in_reach(form!(ADD_REG, register, Reg::PC)), self.target));
        }
        if self.kind.is_branch() {
            out(Element::Instruction(in_reach(form!(BRANCH_REG, self.kind == Kind::Call, register))));
        }
    }

    fn symbol(self) -> Symbol {
        Symbol::new(self.target.index())
    }
}

#[track_caller]
pub fn in_reach(form: Option<Form>) -> Form {
    form.expect("layout chose a form that holds its operands")
}
