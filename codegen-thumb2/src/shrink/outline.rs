//! Moves runs of instructions that repeat into routines of their own.
//!
//! A run that ends the function is jumped to. One that ends in a call is called, and jumps to that callee, so that the
//! frame map of the original site still holds. Any other is called and returns, which needs `lr` to be free.

use super::link_register::{self, Use};
use crate::isa::{HALFWORD, Inst, Operand, Reg};
use crate::object::{Code, Item, Object, Prefix, Symbol, SymbolInfo, Target};
use cranelift_entity::EntityRef;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BinaryHeap;
use std::ops::Range;

/// The most instructions in a run.
const LONGEST: usize = 48;
/// The bytes of `bl` or of a far `b`, and of `bx lr`.
const CALL_BYTES: i64 = 4;
const RETURN_BYTES: i64 = 2;
/// About what a load's share of a literal takes.
const LITERAL_BYTES: u32 = 1;
/// A call of a routine is itself a run's end, so a further round finds longer runs.
const ROUNDS: usize = 3;
/// With more items, a call may be too far to leave `r12` alone.
const MOST_ITEMS: usize = 2_000_000;

/// The letter that no run goes past.
const END_OF_RUN: u32 = 0;

/// An instruction that may be part of a run.
struct Step {
    function: u32,
    item: u32,
    bytes: u8,
    link_is_live: bool,
}

/// All the code as one string of numbers, in which equal instructions have equal numbers.
struct Text {
    letters: Vec<u32>,
    steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Leaves,
    Calls,
    Continues,
}

/// A run with the places where it stands, as a range of the sorted suffixes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Repeat {
    saving: i64,
    length: u32,
    places: (u32, u32),
}

pub fn outline(object: &mut Object) {
    if object.code.iter().flat_map(|code| &code.items).filter(|item| !item.is_note()).count() > MOST_ITEMS {
        return;
    }
    object.code.par_iter_mut().for_each(drop_unused_labels);
    for _ in 0..ROUNDS {
        let text = Text::of(object);
        let mut cuts: Vec<Vec<(Range<usize>, Item)>> = vec![Vec::new(); object.code.len()];
        for (length, starts) in choose(&text, object) {
            let (ending, run) =
                (text.ending(object, starts[0], length).expect("it was chosen"), starts[0]..starts[0] + length);
            let symbol = add_routine(object, run.map(|index| text.item(object, index).clone()).collect(), ending);
            for start in starts {
                let (first, last) = (&text.steps[start], &text.steps[start + length - 1]);
                let replacement =
                    if ending == Ending::Leaves { Item::Jump(Target::Symbol(symbol)) } else { Item::Call(symbol) };
                cuts[first.function as usize].push((first.item as usize..last.item as usize + 1, replacement));
            }
        }
        object.code.par_iter_mut().zip(cuts).for_each(|(code, cuts)| replace_runs(code, cuts));
    }
}

fn drop_unused_labels(code: &mut Code) {
    let mut used = vec![false; code.labels as usize];
    code.items.iter().flat_map(Item::targets).for_each(|label| used[label.index()] = true);
    code.items.retain(|item| !matches!(item, Item::Label(label) if !used[label.index()]));
}

/// The size of an item that may be part of a run.
fn bytes(item: &Item) -> Option<u32> {
    match item {
        // It tells a failure routine which function failed.
        Item::Inst(Inst::Mov { operand: Operand::Reg(Reg::PC), .. }) => None,
        Item::Inst(inst) => Some(inst.size(false)),
        Item::Constant(register, _) => Some(LITERAL_BYTES + if register.is_low() { HALFWORD } else { 2 * HALFWORD }),
        Item::Call(_) | Item::Jump(Target::Symbol(_)) | Item::RealConstant(..) => Some(CALL_BYTES as u32),
        _ => None,
    }
}

impl Text {
    fn of(object: &Object) -> Text {
        let liveness: Vec<_> = object.code.par_iter().map(link_register::liveness).collect();
        let (mut text, mut numbers) = (Text { letters: Vec::new(), steps: Vec::new() }, FxHashMap::default());
        for (function, code) in object.code.iter().enumerate() {
            for (position, item) in code.items.iter().enumerate().filter(|(_, item)| !item.is_note()) {
                let (size, link_is_live) = (bytes(item), liveness[function][position]);
                let mut append = |letter| {
                    let (function, item, bytes) = (function as u32, position as u32, size.unwrap_or(0) as u8);
                    text.letters.push(letter);
                    text.steps.push(Step { function, item, bytes, link_is_live });
                };
                if size.is_some() {
                    let unused = END_OF_RUN + 1 + numbers.len() as u32;
                    append(*numbers.entry(item).or_insert(unused));
                }
                if size.is_none() || item.ends_flow() || is_call(item) {
                    append(END_OF_RUN);
                }
            }
        }
        text
    }

    fn item<'a>(&self, object: &'a Object, index: usize) -> &'a Item {
        &object.code[self.steps[index].function as usize].items[self.steps[index].item as usize]
    }

    /// The run that starts here, up to the longest.
    fn suffix(&self, start: u32) -> &[u32] {
        let rest = &self.letters[start as usize..];
        &rest[..rest.iter().take(LONGEST).take_while(|&&letter| letter != END_OF_RUN).count()]
    }

    /// How a run ends, if it can be moved.
    fn ending(&self, object: &Object, start: usize, length: usize) -> Option<Ending> {
        let last = self.item(object, start + length - 1);
        if last.ends_flow() {
            return Some(Ending::Leaves);
        }
        let ending = if is_call(last) { Ending::Calls } else { Ending::Continues };
        let before_call = start..start + length - usize::from(ending == Ending::Calls);
        before_call
            .into_iter()
            .all(|index| link_register::use_by(self.item(object, index)) == Use::None)
            .then_some(ending)
    }

    /// What moving a run saves in so many places.
    fn saving(&self, start: usize, length: usize, ending: Ending, places: usize) -> i64 {
        let bytes: i64 = self.steps[start..start + length].iter().map(|step| i64::from(step.bytes)).sum();
        (bytes - CALL_BYTES) * places as i64 - bytes - if ending == Ending::Continues { RETURN_BYTES } else { 0 }
    }
}

fn is_call(item: &Item) -> bool {
    matches!(item, Item::Call(_) | Item::Inst(Inst::Blx(_)))
}

/// The runs to move, each as its length and its starts: greedily, those that save most first.
fn choose(text: &Text, object: &Object) -> Vec<(usize, Vec<usize>)> {
    let mut suffixes: Vec<_> = (0..text.letters.len() as u32)
        .map(|start| (text.suffix(start), start))
        .filter(|entry| entry.0.len() > 1)
        .collect();
    suffixes.par_sort_unstable();
    let (mut queue, mut taken, mut chosen) = (repeats(text, &suffixes), vec![false; text.letters.len()], Vec::new());
    while let Some(repeat) = queue.pop() {
        let (length, places) = (repeat.length as usize, &suffixes[repeat.places.0 as usize..repeat.places.1 as usize]);
        let Some(ending) = text.ending(object, places[0].1 as usize, length) else { continue };
        let is_open = |&start: &usize| {
            !taken[start..start + length].contains(&true)
                && (ending != Ending::Continues || !text.steps[start].link_is_live)
        };
        let mut starts: Vec<_> = places.iter().map(|place| place.1 as usize).filter(is_open).collect();
        starts.sort_unstable();
        starts.dedup_by(|later, earlier| *later < *earlier + length);
        match text.saving(places[0].1 as usize, length, ending, starts.len()) {
            ..=0 => {}
            saving if saving < repeat.saving => queue.push(Repeat { saving, ..repeat }),
            _ => {
                starts.iter().for_each(|&start| taken[start..start + length].fill(true));
                chosen.push((length, starts));
            }
        }
    }
    chosen
}

/// The runs that several suffixes start with, each with the most that it could save.
fn repeats(text: &Text, suffixes: &[(&[u32], u32)]) -> BinaryHeap<Repeat> {
    let (mut repeats, mut open) = (Vec::new(), vec![(0, 0)]);
    for end in 1..=suffixes.len() {
        let shared = suffixes
            .get(end)
            .map_or(0, |next| next.0.iter().zip(suffixes[end - 1].0).take_while(|pair| pair.0 == pair.1).count());
        let mut first = end - 1;
        while let Some((length, start)) = open.pop_if(|top| top.0 > shared) {
            let saving = text.saving(suffixes[start].1 as usize, length, Ending::Leaves, end - start);
            repeats.extend((saving > 0).then_some(Repeat {
                saving,
                length: length as u32,
                places: (start as u32, end as u32),
            }));
            first = start;
        }
        open.extend(open.last().is_some_and(|top| top.0 < shared).then_some((shared, first)));
    }
    repeats.into()
}

fn add_routine(object: &mut Object, mut items: Vec<Item>, ending: Ending) -> Symbol {
    match (ending, items.last_mut()) {
        (Ending::Calls, Some(last)) => {
            *last = match *last {
                Item::Call(callee) => Item::Jump(Target::Symbol(callee)),
                Item::Inst(Inst::Blx(register)) => Item::Inst(Inst::Bx(register)),
                _ => unreachable!("it is a call"),
            }
        }
        (Ending::Continues, _) => items.push(Item::Inst(Inst::Bx(Reg::LR))),
        _ => {}
    }
    // No label of a module escapes to a name with this ending.
    let symbol =
        object.symbols.push(SymbolInfo { name: format!("shared.{}$", object.symbols.len()), ..SymbolInfo::default() });
    object.code.push(Code { symbol, prefix: Prefix::None, items, labels: 0 });
    symbol
}

fn replace_runs(code: &mut Code, mut cuts: Vec<(Range<usize>, Item)>) {
    cuts.sort_unstable_by_key(|cut| cut.0.start);
    let mut cuts = cuts.into_iter().peekable();
    let replace = |(position, item): (usize, Item)| match cuts.peek() {
        Some((run, _)) if run.end == position + 1 => cuts.next().map(|cut| cut.1),
        // A line holds up to the next, which may be far past the run.
        Some((run, _)) if run.contains(&position) => matches!(item, Item::Source(_)).then_some(item),
        _ => Some(item),
    };
    code.items = std::mem::take(&mut code.items).into_iter().enumerate().filter_map(replace).collect();
}
