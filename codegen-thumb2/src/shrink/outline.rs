//! Moves runs of instructions that repeat into routines of their own.
//!
//! A run that ends the function is jumped to. One that ends in a call is called, and jumps to that callee, so that the
//! frame map of the original site still holds. Any other is called and returns, which needs `lr` to be free.
//!
//! A run may also start with a heap check, if it has no other call. Its routine is called, whatever its ending, and
//! compares the heap pointer by itself. Where that fails, nothing has changed since the call, so the check's frame map
//! holds, and after the collection the runtime makes the call again.

use super::edit::{self, Replacement};
use super::link_register::{self, Use};
use super::size::{self, CALL_BYTES, marks_failure};
use crate::abi::registers::{HEAP, HEAP_LIMIT};
use crate::abi::runtime;
use crate::isa::{CompareOp, Cond, Inst, Operand, Reg};
use crate::object::{Code, Item, Object, Prefix, Symbol, SymbolInfo, Target};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BinaryHeap;

/// The most instructions in a run.
const LONGEST: usize = 48;
/// The bytes of `bx lr`, and of a near jump.
const NARROW_BYTES: i64 = 2;
/// What a routine's own heap check takes more than a call of one: a compare.
const CHECK_BYTES: i64 = 2;
/// A call of a routine is itself a run's end, so a further round finds longer runs.
const ROUNDS: usize = 3;
/// See [`rank`].
const RANKS_PER_BYTE: i64 = 64;

/// The letter that no run goes past.
const END_OF_RUN: u32 = 0;
/// The letter of a heap check, which can only be the first or the last of a run.
const CHECK: u32 = 1;

/// An instruction that may be part of a run.
struct Step {
    function: u32,
    item: u32,
    bytes: u8,
    link_is_live: bool,
    is_call: bool,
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
    rank: i64,
    length: u32,
    places: (u32, u32),
}

pub fn outline(object: &mut Object) {
    if size::is_huge(object) {
        return;
    }
    object.code.par_iter_mut().for_each(edit::drop_unused_labels);
    let find = |name| object.symbols.iter().find(|entry| entry.1.name == name).expect("the runtime is declared").0;
    let (check, collect) = (find(runtime::CHECK_HEAP), find(runtime::COLLECT_AND_CALL_AGAIN));
    for _ in 0..ROUNDS {
        let text = Text::of(object, check, collect);
        let mut cuts: Vec<Vec<Replacement>> = vec![Vec::new(); object.code.len()];
        for (length, starts) in choose(&text, object) {
            let (ending, run) =
                (text.ending(object, starts[0], length).expect("it was chosen"), starts[0]..starts[0] + length);
            let mut items: Vec<_> = run.map(|index| text.item(object, index).clone()).collect();
            let checks = text.letters[starts[0]] == CHECK;
            if checks {
                items.splice(..1, own_check(collect));
            }
            let symbol = add_routine(object, items, ending);
            for start in starts {
                let (first, last) = (&text.steps[start], &text.steps[start + length - 1]);
                let map = checks.then(|| object.code[first.function as usize].items[first.item as usize + 1].clone());
                let replacement = use_of(symbol, ending, map);
                cuts[first.function as usize].push((first.item as usize..last.item as usize + 1, replacement));
            }
        }
        object.code.par_iter_mut().zip(cuts).for_each(|(code, cuts)| edit::replace(code, cuts));
    }
}

/// How a routine starts that checks the heap.
fn own_check(collect: Symbol) -> [Item; 2] {
    let compare = Inst::Compare { op: CompareOp::Cmp, rn: HEAP, operand: Operand::Reg(HEAP_LIMIT) };
    [Item::Inst(compare), Item::Branch(Cond::Hs, Target::Symbol(collect))]
}

/// What takes the place of a run. If that starts with a heap check, `map` is the safepoint of that.
fn use_of(routine: Symbol, ending: Ending, map: Option<Item>) -> Vec<Item> {
    match (ending, map) {
        (Ending::Leaves, None) => vec![Item::Jump(Target::Symbol(routine))],
        (Ending::Leaves, Some(map)) => vec![Item::Call(routine), map, Item::NoReturn],
        (_, map) => [Item::Call(routine)].into_iter().chain(map).collect(),
    }
}

/// The size of an item that may be part of a run.
fn movable_bytes(item: &Item) -> Option<u32> {
    use Item::*;
    let is_straight = matches!(item, Inst(_) | Constant(..) | RealConstant(..) | Call(_) | Jump(Target::Symbol(_)));
    (is_straight && !marks_failure(item)).then(|| size::bytes(item))
}

impl Text {
    fn of(object: &Object, check: Symbol, collect: Symbol) -> Text {
        let liveness: Vec<_> = object.code.par_iter().map(link_register::liveness).collect();
        let checks = |code: &&Code| code.items.starts_with(&own_check(collect));
        // A call of one of these must stay a call, with nothing before it that would be done again.
        let checking: FxHashSet<_> = object.code.iter().filter(checks).map(|code| code.symbol).collect();
        let (mut text, check) = (Text { letters: Vec::new(), steps: Vec::new() }, Item::Call(check));
        let mut numbers = FxHashMap::from_iter([(&check, CHECK)]);
        for (function, code) in object.code.iter().enumerate() {
            let mut after_check = false;
            for (position, item) in code.items.iter().enumerate().filter(|(_, item)| !item.is_note()) {
                let is_map_of_check = std::mem::take(&mut after_check);
                if is_map_of_check {
                    continue;
                }
                after_check = *item == check && matches!(code.items.get(position + 1), Some(Item::Safepoint(_)));
                let size =
                    movable_bytes(item).filter(|_| !item.callee().is_some_and(|callee| checking.contains(&callee)));
                let link_is_live = liveness[function][position];
                let mut append = |letter| {
                    let (function, item, bytes) = (function as u32, position as u32, size.unwrap_or(0) as u8);
                    text.letters.push(letter);
                    text.steps.push(Step {
                        function,
                        item,
                        bytes,
                        link_is_live,
                        is_call: is_call(&code.items[position]),
                    });
                };
                if size.is_some() {
                    let unused = END_OF_RUN + 1 + numbers.len() as u32;
                    append(*numbers.entry(item).or_insert(unused));
                }
                if size.is_none() || item.ends_flow() || is_call(item) && !after_check {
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
        let (rest, steps) = (&self.letters[start as usize..], &self.steps[start as usize..]);
        let open = rest.iter().take(LONGEST).take_while(|&&letter| letter != END_OF_RUN).count();
        let call = (1..open).find(|&index| steps[index].is_call);
        &rest[..call.map_or(open, |call| call + usize::from(rest[0] != CHECK))]
    }

    /// How a run ends, if it can be moved.
    fn ending(&self, object: &Object, start: usize, length: usize) -> Option<Ending> {
        let last = self.item(object, start + length - 1);
        if last.ends_flow() {
            return Some(Ending::Leaves);
        }
        let ending = if is_call(last) { Ending::Calls } else { Ending::Continues };
        let before_call =
            start + usize::from(self.letters[start] == CHECK)..start + length - usize::from(ending == Ending::Calls);
        before_call
            .into_iter()
            .all(|index| link_register::use_by(self.item(object, index)) == Use::None)
            .then_some(ending)
    }

    /// What moving a run saves in so many places.
    fn saving(&self, start: usize, length: usize, ending: Ending, places: usize) -> i64 {
        let bytes: i64 = self.steps[start..start + length].iter().map(|step| i64::from(step.bytes)).sum();
        let check = if self.letters[start] == CHECK { CHECK_BYTES } else { 0 };
        // One use of a run that leaves can mostly fall into it.
        let end = match ending {
            Ending::Continues => NARROW_BYTES,
            Ending::Leaves if check == 0 => -NARROW_BYTES,
            _ => 0,
        };
        (bytes - i64::from(CALL_BYTES)) * places as i64 - bytes - check - end
    }
}

fn is_call(item: &Item) -> bool {
    matches!(item, Item::Call(_) | Item::Inst(Inst::Blx(_)))
}

/// The runs to move, each as its length and its starts: greedily, by their [`rank`].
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
        match rank(text.saving(places[0].1 as usize, length, ending, starts.len()), starts.len()) {
            None => {}
            Some(rank) if rank < repeat.rank => queue.push(Repeat { rank, ..repeat }),
            Some(_) => {
                starts.iter().for_each(|&start| taken[start..start + length].fill(true));
                chosen.push((length, starts));
            }
        }
    }
    chosen
}

/// What a run saves in each of its places, if anything. By their total, short runs would go first and cut the long ones
/// up. This way, a later round still finds them in the routines of the long ones.
fn rank(saving: i64, places: usize) -> Option<i64> {
    (saving > 0 && places > 1).then(|| saving * RANKS_PER_BYTE / places as i64)
}

/// The runs that several suffixes start with, each with the highest rank that it could have.
fn repeats(text: &Text, suffixes: &[(&[u32], u32)]) -> BinaryHeap<Repeat> {
    let (mut repeats, mut open) = (Vec::new(), vec![(0, 0)]);
    for end in 1..=suffixes.len() {
        let shared = suffixes
            .get(end)
            .map_or(0, |next| next.0.iter().zip(suffixes[end - 1].0).take_while(|pair| pair.0 == pair.1).count());
        let mut first = end - 1;
        while let Some((length, start)) = open.pop_if(|top| top.0 > shared) {
            let saving = text.saving(suffixes[start].1 as usize, length, Ending::Leaves, end - start);
            let (length, places) = (length as u32, (start as u32, end as u32));
            repeats.extend(rank(saving, end - start).map(|rank| Repeat { rank, length, places }));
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
