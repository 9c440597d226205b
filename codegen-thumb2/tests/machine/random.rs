//! Random objects, whose text GNU as must assemble to our ELF file.

use crate::build::{RETURN, function, idle, label, symbol, to, write_checked};
use crate::encodings::{pick, random_inst};
use codegen_thumb2::abi::frame::FrameLayout;
use codegen_thumb2::isa::{Cond, DReg, Reg};
use codegen_thumb2::object::{Datum, Item, Object, Piece, Prefix, Section, Symbol, Target, Word};
use fastrand::Rng;

struct Generator {
    rng: Rng,
    symbols: Vec<Symbol>,
    /// The function's labels, of which this many have been placed.
    labels: u32,
    placed: u32,
    /// Whether the function has no unconditional transfers, so that its pools need a branch around them.
    unbroken: bool,
}

impl Generator {
    fn symbol(&mut self) -> Symbol {
        pick(&mut self.rng, &self.symbols)
    }

    /// Any symbol but the first two, which are data.
    fn code(&mut self) -> Symbol {
        pick(&mut self.rng, &self.symbols[2..])
    }

    fn word(&mut self) -> Word {
        match self.rng.u8(..4) {
            0 => Word::Number(self.rng.u32(..)),
            1 => Word::Number(self.rng.u32(..4)),
            2 => Word::Address(self.symbol(), self.rng.i32(-200..200)),
            _ => Word::Address(self.symbol(), 0),
        }
    }

    fn label(&mut self) -> u32 {
        let near = self.placed.saturating_sub(2) + self.rng.u32(..5);
        if self.rng.u8(..4) == 0 { self.rng.u32(..self.labels) } else { near.min(self.labels - 1) }
    }

    fn target(&mut self) -> Target {
        if self.rng.u8(..6) == 0 { Target::Symbol(self.code()) } else { to(self.label()) }
    }

    fn safepoint(&mut self) -> Item {
        let words = self.rng.u32(2..7);
        Item::Safepoint(Box::new(FrameLayout {
            words,
            return_slot: words - 1,
            pointers: [0].into_iter().collect(),
            ..FrameLayout::default()
        }))
    }

    fn step(&mut self, items: &mut Vec<Item>) {
        let register = Reg(self.rng.u8(..13));
        let condition = pick(&mut self.rng, &[Cond::Eq, Cond::Ne, Cond::Ge, Cond::Lt]);
        match self.rng.u8(if self.unbroken { 3..24 } else { 0..24 }) {
            0 => items.push(Item::Jump(self.target())),
            1 => items.push(RETURN),
            2 => {
                let targets = (0..self.rng.usize(1..9)).map(|_| label(self.label())).collect();
                items.push(Item::Switch { index: register, targets });
            }
            3 => items.push(Item::Branch(condition, self.target())),
            4 => items.push(Item::BranchOnZero { zero: self.rng.bool(), register, target: self.target() }),
            5 => items.extend([Item::Call(self.code()), self.safepoint()]),
            6..=8 => items.push(Item::Constant(register, self.word())),
            9 => items.push(Item::RealConstant(DReg(register.0), (f64::from(self.rng.i32(-40..40)) / 3.0).to_bits())),
            10 => items.push(Item::Comment("\"; /* \\ é".into())),
            kind => {
                let inst = random_inst(&mut self.rng);
                if inst.is_encodable() && !(self.unbroken && inst.ends_flow()) {
                    items.push(if kind < 17 { Item::If(condition, inst) } else { Item::Inst(inst) });
                }
            }
        }
    }

    fn items(&mut self, most_labels: u32, most_idle: usize) -> Vec<Item> {
        (self.labels, self.placed, self.unbroken) = (self.rng.u32(1..most_labels), 0, self.rng.u8(..4) == 0);
        let mut items = Vec::new();
        while self.placed < self.labels {
            (0..self.rng.u8(..12)).for_each(|_| self.step(&mut items));
            if self.rng.u8(..16) == 0 {
                items.extend(idle(self.rng.usize(..most_idle)));
            }
            let next = label(self.placed);
            if self.rng.u8(..8) == 0 {
                items.extend([Item::CaptureReturn(next), Item::Jump(Target::Symbol(self.code())), self.safepoint()]);
            }
            items.push(Item::Label(next));
            self.placed += 1;
        }
        items.push(Item::Jump(Target::Symbol(self.code())));
        items
    }
}

fn random_object(seed: u64, functions: usize, most_labels: u32, most_idle: usize) -> Object {
    let mut rng = Rng::with_seed(seed);
    let mut object = Object { favour_size: rng.bool(), ..Object::default() };
    object.cpu.short_it_blocks = rng.u8(..4) == 0;
    // Two data, then functions and their second entries, then two from elsewhere.
    let symbols: Vec<_> = (0..2 * functions + 4).map(|number| symbol(&mut object, &format!("s{number}$2a"))).collect();
    object.symbols.values_mut().for_each(|info| info.global = rng.bool());
    let mut generator = Generator { rng, symbols: symbols.clone(), labels: 0, placed: 0, unbroken: false };
    for pair in symbols[2..].chunks(2).take(functions) {
        let prefix = match generator.rng.u8(..4) {
            0 => Prefix::Words((0..generator.rng.u8(..3)).map(|_| generator.word()).collect()),
            1 => Prefix::Jump { entry: pair[1], target: generator.code() },
            _ => Prefix::None,
        };
        object.code.push(function(pair[0], prefix, generator.items(most_labels, most_idle)));
    }
    let bytes = (0..generator.rng.u8(..80)).map(|_| generator.rng.u8(..160)).collect();
    let [constant, variable] = [symbols[0], symbols[1]].map(Piece::Symbol);
    let pieces = vec![Piece::Bytes(bytes), constant, Piece::Word(generator.word()), Piece::Halves(1, u16::MAX)];
    object.data.push(Datum { section: Section::ReadOnly, pieces });
    object.data.push(Datum { section: Section::Zeroed, pieces: vec![Piece::Word(Word::Number(0)), variable] });
    object
}

#[test]
fn small_functions() {
    for seed in 0..60 {
        write_checked(random_object(seed, 1 + seed as usize, 6, 100));
    }
}

#[test]
fn functions_beyond_the_reach_of_literals_and_short_branches() {
    for seed in 100..130 {
        write_checked(random_object(seed, 4, 150, 3000));
    }
}

#[test]
fn functions_beyond_the_reach_of_conditional_branches_and_tables() {
    let (_, text) = write_checked(random_object(200, 2, 600, 80_000));
    assert!(text.contains("add r12, pc"), "no table of words");
}

#[test]
fn equal_objects_give_equal_files() {
    assert!(write_checked(random_object(7, 30, 20, 100)) == write_checked(random_object(7, 30, 20, 100)));
}

#[test]
fn notes_do_not_change_the_code() {
    let mut noted = random_object(8, 40, 60, 100);
    let mut bare = noted.clone();
    bare.code.iter_mut().for_each(|code| code.items.retain(|item| !item.is_note()));
    let with_line = |item| [Item::Source(codegen_thumb2::object::Origin::new(0, 1)), item];
    noted.code.iter_mut().for_each(|code| code.items = code.items.drain(..).flat_map(with_line).collect());
    assert!(write_checked(noted).0 == write_checked(bare).0);
}
