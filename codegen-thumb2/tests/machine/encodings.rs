//! Instructions against GNU as and objdump.

use crate::build::{inspect, only_main, write_checked};
use crate::same_code::{assemble, same_code};
use codegen_thumb2::isa::*;
use codegen_thumb2::object::Item;
use fastrand::Rng;

const FLAGS: [Flags; 3] = [Flags::Set, Flags::Keep, Flags::Any];
const SHIFTS: [Shift; 4] = [Shift::Lsl, Shift::Lsr, Shift::Asr, Shift::Ror];
const DIRECTIONS: [Direction; 2] = [Direction::Load, Direction::Store];
const WIDTHS: [Width; 4] = [Width::Word, Width::Byte, Width::Half, Width::SignedHalf];
const COMPARISONS: [CompareOp; 4] = [CompareOp::Cmp, CompareOp::Cmn, CompareOp::Tst, CompareOp::Teq];
const UNARY: [UnaryOp; 3] = [UnaryOp::Clz, UnaryOp::Uxtb, UnaryOp::Uxth];
const ALU: [AluOp; 10] = {
    use AluOp::*;
    [Add, Adc, Sub, Sbc, Rsb, And, Bic, Orr, Orn, Eor]
};

/// `each!(list; x in xs, y in ys => value)` adds `value` for every combination.
macro_rules! each {
    ($list:ident; => $value:expr) => { $list.push($value) };
    ($list:ident; $name:ident in $range:expr $(, $names:ident in $ranges:expr)* => $value:expr) => {
        for $name in $range {
            each!($list; $($names in $ranges),* => $value);
        }
    };
}

fn registers() -> impl Iterator<Item = Reg> + Clone {
    (0..16).map(Reg)
}

/// A superset of the instructions that have a 16-bit form.
fn narrow_candidates() -> Vec<Inst> {
    let (any, low) = (registers, || registers().take(8));
    let constants = || (0..256).chain((256..1028).step_by(4));
    let operands = || any().map(Operand::Reg).chain(constants().map(Operand::Imm));
    let lists = || (1..256).chain((0..256).flat_map(|low| [low | 1 << 14, low | 1 << 15])).map(RegSet);
    let flags = Flags::Any;
    let mut all = vec![Inst::Trap];
    each!(all; op in ALU, rd in any(), rn in any(), operand in operands() => Inst::Alu { op, flags, rd, rn, operand });
    each!(all; flags in FLAGS, rd in any(), operand in operands() => Inst::Mov { flags, rd, operand });
    each!(all; rd in low(), rm in low(), shift in SHIFTS, by in 1..32 =>
        Inst::Mov { flags, rd, operand: Operand::Shifted(rm, shift, by) });
    each!(all; rd in low(), rm in low() => Inst::Mvn { flags, rd, operand: Operand::Reg(rm) });
    each!(all; shift in SHIFTS, rd in low(), rm in low() => Inst::ShiftBy { shift, flags, rd, rn: rd, rm });
    each!(all; op in COMPARISONS, rn in any(), operand in operands() => Inst::Compare { op, rn, operand });
    each!(all; op in UNARY, rd in low(), rm in low() => Inst::Unary { op, rd, rm });
    each!(all; rd in low(), rn in low(), rm in low() => Inst::Mul { flags, rd, rn, rm });
    each!(all; direction in DIRECTIONS, width in WIDTHS, rt in low(), base in any(), offset in constants() =>
        Inst::Transfer { direction, width, rt, address: Address::Offset(base, offset as i32) });
    each!(all; direction in DIRECTIONS, width in WIDTHS, rt in low(), base in low(), index in low() =>
        Inst::Transfer { direction, width, rt, address: Address::Indexed(base, index, 0) });
    each!(all; direction in DIRECTIONS, base in low(), writeback in [false, true], registers in lists() =>
        Inst::TransferMany { direction, base, writeback, registers });
    each!(all; make in [Inst::Push, Inst::Pop], list in lists() => make(list));
    each!(all; make in [Inst::Bx, Inst::Blx], rm in any() => make(rm));
    all
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Any instruction, often not an encodable one.
pub fn random_inst(rng: &mut Rng) -> Inst {
    let mut register = || Reg(if rng.bool() { rng.u8(..4) } else { rng.u8(..16) });
    let (rd, rn, rm, ra) = (register(), register(), register(), register());
    let (dd, dn, dm, sd) = (DReg(rng.u8(..16)), DReg(rng.u8(..16)), DReg(rng.u8(..16)), SReg(rng.u8(..32)));
    let (byte, choice, first, count) = (rng.u32(..256), rng.bool(), dd, rng.u8(..18));
    let patterns = [byte, byte << rng.u32(..25), byte * 0x0001_0001, byte * 0x0100_0100, byte * 0x0101_0101];
    let constant = if rng.bool() { pick(rng, &patterns) } else { rng.u32(..) >> rng.u32(14..32) };
    let offsets = [rng.i32(-260..260), 4 * rng.i32(-260..260), rng.i32(..4100) % 4100, 4 * rng.i32(-1..3)];
    let (offset, shift, by) = (pick(rng, &offsets), pick(rng, &SHIFTS), rng.u8(..33));
    let operand = pick(rng, &[Operand::Imm(constant), Operand::Reg(rm), Operand::Shifted(rm, shift, by)]);
    let indexed = Address::Indexed(rn, rm, rng.u8(..5));
    let addresses =
        [Address::Offset(rn, offset), Address::PreIndexed(rn, offset), Address::PostIndexed(rn, offset), indexed];
    let (address, flags) = (pick(rng, &addresses), pick(rng, &FLAGS));
    let direction = pick(rng, &DIRECTIONS);
    let registers = if rng.bool() { RegSet(rng.u16(..)) } else { RegSet::of(&[rd, rm]) };
    let real = {
        use RealOp::*;
        pick(rng, &[Add, Sub, Mul, Div, Mla, Mls, Nmls])
    };
    let real_unary = pick(rng, &[RealUnaryOp::Mov, RealUnaryOp::Neg, RealUnaryOp::Abs, RealUnaryOp::Sqrt]);
    match rng.u8(..48) {
        0 => Inst::Mov { flags, rd, operand },
        1 => Inst::Mvn { flags, rd, operand },
        2 => Inst::Movt { rd, value: rng.u16(..) },
        3 => Inst::ShiftBy { shift, flags, rd, rn, rm },
        4 => Inst::Compare { op: pick(rng, &COMPARISONS), rn, operand },
        5 => Inst::Unary { op: pick(rng, &UNARY), rd, rm },
        6 => Inst::Ubfx { rd, rn, lsb: by, width: rng.u8(..34) },
        7 => Inst::Mul { flags, rd, rn, rm },
        8 => Inst::MulAdd { subtract: choice, rd, rn, rm, ra },
        9 => Inst::MulLong { signed: choice, low: rd, high: ra, rn, rm },
        10 => Inst::Div { signed: choice, rd, rn, rm },
        11 => Inst::TransferPair { direction, first: rd, second: ra, address },
        12 => Inst::TransferMany { direction, base: rn, writeback: choice, registers },
        13 => Inst::Push(registers),
        14 => Inst::Pop(registers),
        15 => Inst::Real { op: real, dd, dn, dm },
        16 => Inst::RealUnary { op: real_unary, dd, dm },
        17 => Inst::RealCompare { dd, dm: choice.then_some(dm) },
        18 => Inst::RealFlags,
        19 => Inst::RealTransfer { direction, dd, base: rn, offset },
        20 => Inst::SingleTransfer { direction, sd, base: rn, offset },
        21 => Inst::RealTransferMany { direction, base: rn, writeback: choice, first, count },
        22 => Inst::RealPush { first, count },
        23 => Inst::RealPop { first, count },
        24 => Inst::RealFromWords { dd, low: rd, high: rn },
        25 => Inst::WordsFromReal { low: rd, high: rn, dm },
        26 => Inst::SingleFromWord { sd, rt: rd },
        27 => Inst::WordFromSingle { rt: rd, sm: sd },
        28 => Inst::RealFromInt { dd, sm: sd },
        29 => Inst::IntFromReal { truncate: choice, sd, dm },
        30 => Inst::RealFromSingle { dd, sm: sd },
        31 => Inst::SingleFromReal { sd, dm },
        32 => Inst::Preload { base: rn, offset },
        33..39 => Inst::Transfer { direction, width: pick(rng, &WIDTHS), rt: rd, address },
        _ => Inst::Alu { op: pick(rng, &ALU), flags, rd, rn, operand },
    }
}

/// Outside and inside IT blocks, GNU as makes our bytes of our text, and objdump finds them well defined.
fn check(insts: &[Inst]) {
    let plain = insts.iter().map(|&inst| Item::Inst(inst));
    let conditional = insts.iter().map(|&inst| Item::If(Cond::Gt, inst));
    let (elf, _) = write_checked(only_main(plain.chain(conditional).collect()));
    let listing = inspect("objdump", &["-d", "--no-show-raw-insn", "--no-addresses"], &elf);
    let lines: Vec<_> = listing.lines().filter(|line| line.starts_with('\t') && !line.contains(".short")).collect();
    assert!(lines.len() >= 2 * insts.len());
    let doubtful =
        lines.iter().find(|line| line.to_lowercase().contains("unpredictable") || line.contains("UNDEFINED"));
    assert_eq!(doubtful, None);
}

#[test]
fn every_16_bit_form_agrees_with_binutils() {
    let mut narrow = narrow_candidates();
    narrow.retain(|inst| inst.is_encodable() && inst.size(false) == 2);
    assert!(narrow.len() > 30_000, "{}", narrow.len());
    check(&narrow);
}

#[test]
fn sampled_forms_agree_with_binutils() {
    let mut rng = Rng::with_seed(1);
    check(
        &std::iter::repeat_with(|| random_inst(&mut rng)).filter(Inst::is_encodable).take(40_000).collect::<Vec<_>>(),
    );
}

#[test]
fn every_real_immediate_agrees_with_binutils() {
    let mut items = Vec::new();
    each!(items; sign in [1.0, -1.0], exponent in -3..=4, sixteenths in 16..32 =>
        Item::RealConstant(DReg(3), (sign * f64::from(sixteenths) / 16.0 * 2f64.powi(exponent)).to_bits()));
    let (_, text) = write_checked(only_main(items));
    assert_eq!(text.matches("vmov.f64 d3, #").count(), 256);
}

#[test]
#[should_panic(expected = "no encoding for Mov { flags: Set, rd: Reg(0), operand: Imm(4660) }")]
fn an_instruction_without_an_encoding_is_named() {
    Inst::Mov { flags: Flags::Set, rd: Reg::R0, operand: Operand::Imm(0x1234) }.size(false);
}

#[test]
#[should_panic(expected = ".text: halfword 0")]
fn different_code_is_noticed() {
    same_code(&assemble(".thumb; bx lr\n"), ".thumb; bx r0\n");
}
