//! Turns the functions of an object into one list of nodes, and drops the jumps to what follows.

use super::element::{Element, Literal, Place, WORD};
use super::node::{LiteralId, Node, Switch, Text};
use super::reference::{Kind, WIDE_JUMP_REACH};
use super::relax::VENEER_ROOM;
use super::straight;
use crate::cpu::Cpu;
use crate::isa::{Cond, Reg};
use crate::object::{Code, Item, Label, Object, Prefix, Target};
use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashMap;

/// A pool can only go between runs, so a run ends once it has this many bytes.
const RUN_SIZE: usize = 64;
/// Stubs are placed after about this many bytes, which keeps them well within the reach of a conditional branch.
const STUB_INTERVAL: usize = 1 << 17;

pub fn flatten(object: &Object) -> Text {
    let mut text = Text { symbols: object.symbols.len(), places: object.symbols.len(), ..Text::default() };
    for code in &object.code {
        text.code_symbols.insert(code.symbol);
        if let Prefix::Jump { entry, .. } = code.prefix {
            text.code_symbols.insert(entry);
        }
    }
    let mut flattener = Flattener { text, cpu: object.cpu, ..Flattener::default() };
    for (index, code) in object.code.iter().enumerate() {
        flattener.function(index as u32, code);
    }
    flattener.place_stubs();
    let mut text = flattener.text;
    text.nodes.push(Node::Align);
    text.huge = may_be_huge(&text);
    text
}

fn may_be_huge(text: &Text) -> bool {
    /// A Real, in a pool of its own with padding and a branch around it.
    const POOL_SHARE: u32 = 4 * WORD;
    let largest = |node| text.largest_size(node) + if matches!(node, &Node::Constant(..)) { POOL_SHARE } else { 0 };
    text.nodes.iter().map(largest).sum::<u32>() + VENEER_ROOM + WORD >= WIDE_JUMP_REACH as u32
}

#[derive(Default)]
struct Flattener {
    text: Text,
    cpu: Cpu,
    literal_ids: FxHashMap<Literal, LiteralId>,
    /// The place of the present function's label 0.
    first_label: usize,
    /// The present function's labels so far.
    defined: EntitySet<Label>,
    /// The jumps after which nothing takes room but each other: their nodes and targets.
    trailing_jumps: Vec<(usize, Place)>,
    /// A linker cannot be relied on to extend a conditional branch, so one to another object goes by a `b.w` of ours.
    /// These are the stubs still to be placed, by their targets.
    stubs: FxHashMap<Place, Place>,
    /// Roughly the bytes since stubs were last placed.
    since_stubs: usize,
}

impl Flattener {
    fn function(&mut self, index: u32, code: &Code) {
        if self.trailing_jumps.is_empty() && self.since_stubs > STUB_INTERVAL {
            self.place_stubs();
        }
        self.first_label = self.text.places;
        self.text.places += code.labels as usize;
        self.defined.clear();
        self.text.nodes.push(Node::Function(index));
        match code.prefix {
            Prefix::None => {}
            Prefix::Words(ref words) => self.push(Node::Prefix(words.len() as u32)),
            Prefix::Jump { entry, target } => {
                self.refer(Kind::Trampoline, target.into());
                self.push(Node::EntryJump(entry, target.into()));
            }
        }
        self.define(code.symbol.into());
        let mut next = 0;
        while next < code.items.len() {
            next += match self.run(&code.items, next) {
                0 => {
                    self.item(&code.items[next], next as u32);
                    1
                }
                taken => taken,
            };
        }
        self.text.nodes.push(Node::End { falls_through: false });
    }

    /// Encodes the straight-line items from `first` on, and tells how many there were.
    fn run(&mut self, items: &[Item], first: usize) -> usize {
        let bytes = &mut self.text.bytes;
        let (start, mut end, mut ends_flow) = (bytes.len(), first, false);
        while bytes.len() - start < RUN_SIZE && !ends_flow {
            let taken = straight::emit_next(&items[end..], &self.cpu, &mut |element| {
                if let Element::Instruction(form) = element {
                    form.encode(bytes);
                }
            });
            if taken == 0 {
                break;
            }
            ends_flow = items[end].ends_flow();
            end += taken;
        }
        let size = (bytes.len() - start) as u16;
        self.since_stubs += usize::from(size);
        if size > 0 {
            self.trailing_jumps.clear();
        }
        if end > first {
            self.text.nodes.push(Node::Run { items: first as u32..end as u32, size, ends_flow });
        }
        end - first
    }

    /// Adds an item that needs layout.
    fn item(&mut self, item: &Item, index: u32) {
        match *item {
            Item::Label(label) => {
                self.defined.insert(label);
                self.define(self.label(label));
            }
            Item::Jump(target) => {
                let target = self.target(target);
                self.trailing_jumps.push((self.text.nodes.len(), target));
                self.text.nodes.push(self.text.reference(Kind::Jump, target));
            }
            Item::Branch(condition, target) => self.branch(Kind::Branch(condition), target),
            Item::BranchOnZero { zero, register, target } if register.is_low() => {
                self.branch(Kind::BranchOnZero { zero, register }, target);
            }
            Item::BranchOnZero { zero, register, target } => {
                self.push(Node::CompareWithZero(register));
                self.branch(Kind::Branch(if zero { Cond::Eq } else { Cond::Ne }), target);
            }
            Item::Switch { index, ref targets } => self.switch(index, targets),
            Item::Call(symbol) => self.refer(Kind::Call, symbol.into()),
            Item::CaptureReturn(label) => self.refer(Kind::Address(Reg::LR, 0), self.label(label)),
            Item::Constant(register, word) => self.constant(Kind::Load(register), Literal::Word(word)),
            Item::RealConstant(register, bits) => self.constant(Kind::LoadReal(register), Literal::Real(bits)),
            Item::Safepoint(_) => self.push(Node::Safepoint(index)),
            _ => unreachable!("{item:?} belongs to a run"),
        }
    }

    fn push(&mut self, node: Node) {
        self.since_stubs += WORD as usize;
        self.trailing_jumps.clear();
        self.text.nodes.push(node);
    }

    fn refer(&mut self, kind: Kind, target: Place) {
        self.push(self.text.reference(kind, target));
    }

    fn label(&self, label: Label) -> Place {
        Place::new(self.first_label + label.index())
    }

    fn target(&self, target: Target) -> Place {
        match target {
            Target::Label(label) => self.label(label),
            Target::Symbol(symbol) => symbol.into(),
        }
    }

    fn define(&mut self, place: Place) {
        let mut earliest = self.text.nodes.len();
        while let Some((jump, _)) = self.trailing_jumps.pop_if(|(_, target)| *target == place) {
            self.text.nodes[jump] = Node::Vanished;
            earliest = jump;
        }
        if self.text.symbol_at(place).is_some() {
            for node in &mut self.text.nodes[earliest..] {
                if let Node::End { falls_through } = node {
                    *falls_through = true;
                }
            }
        }
        self.text.nodes.push(Node::Place(place));
    }

    fn branch(&mut self, kind: Kind, target: Target) {
        let mut target = self.target(target);
        if self.text.is_external(target) {
            target = *self.stubs.entry(target).or_insert_with(|| self.text.new_place());
        }
        self.refer(kind, target);
    }

    fn place_stubs(&mut self) {
        let stubs = self.stubs.drain().collect();
        self.place_jumps(stubs);
        self.since_stubs = 0;
    }

    /// Places a jump to each first place, at the second.
    fn place_jumps(&mut self, mut jumps: Vec<(Place, Place)>) {
        jumps.sort_unstable_by_key(|(_, place)| place.index());
        for (target, place) in jumps {
            self.push(Node::Place(place));
            self.refer(Kind::Jump, target);
        }
    }

    /// `tbb` and `tbh` only go forward, so an earlier label is reached by a jump that follows the table.
    fn switch(&mut self, index: Reg, labels: &[Label]) {
        let mut jumps = FxHashMap::default();
        let mut forward = |&label: &Label| {
            let place = self.label(label);
            if self.defined.contains(label) {
                *jumps.entry(label).or_insert_with(|| self.text.new_place())
            } else {
                place
            }
        };
        let targets = labels.iter().map(&mut forward).collect();
        let switch = self.text.switches.push(Switch { index, targets, entry_size: 1 });
        self.push(Node::Switch(switch));
        self.place_jumps(jumps.into_iter().map(|(label, place)| (self.label(label), place)).collect());
    }

    fn constant(&mut self, kind: Kind, literal: Literal) {
        let id = *self.literal_ids.entry(literal).or_insert_with(|| self.text.literals.push(literal));
        self.push(Node::Constant(kind, id));
    }
}
