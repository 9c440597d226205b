//! Works out how to leave a function's frame at each of its instructions.
//!
//! There is no fixed frame, so the rules come from what the instructions do. The generator need only say how the frame
//! looks at the entry and after a call, whose callee pops its arguments.

use super::frame::{Fragments, State, checks_heap};
use crate::object::{Code, Item, Label, Object, Symbol, UnwindRule};
use cranelift_entity::SecondaryMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Puts an [`Item::Unwind`] wherever the rule changes, and an [`Item::UnwindInCall`] where a call needs one.
pub fn add_rules(object: &mut Object) {
    let is_fragment =
        |code: &&mut Code| object.symbols[code.symbol].origin.is_none() && !code.items.iter().any(Item::is_note);
    let (fragments, mut functions): (Vec<_>, Vec<_>) = object.code.iter_mut().partition(is_fragment);
    let bodies: Fragments = fragments.iter().map(|code| (code.symbol, code.items.clone())).collect();
    let mut unvisited: FxHashMap<_, _> = fragments.into_iter().map(|code| (code.symbol, code)).collect();
    let mut uses: Vec<_> =
        functions.par_iter_mut().flat_map_iter(|code| annotate(code, State::at_entry(), &bodies)).collect();
    // A fragment has one set of rules, which are those for one of its users.
    while let Some((symbol, entry)) = uses.pop() {
        uses.extend(unvisited.remove(&symbol).into_iter().flat_map(|code| annotate(code, entry.clone(), &bodies)));
    }
}

/// Returns the fragments that the code uses, each with the state in which it starts.
fn annotate(code: &mut Code, mut state: State, fragments: &Fragments) -> Vec<(Symbol, State)> {
    let items = std::mem::take(&mut code.items);
    let mut at_labels = states_at_labels(&items, state.clone(), fragments);
    let (mut rule, mut uses) = (UnwindRule::AT_ENTRY, Vec::new());
    for (position, item) in items.iter().enumerate() {
        if let Item::Label(label) = *item {
            state = at_labels[label].take().unwrap_or(state);
        } else if takes_room(item) {
            if rule != state.rule() {
                rule = state.rule();
                code.items.push(Item::Unwind(rule));
            }
            let waiting = rule_in_call(&state, &items[position..], fragments);
            if let Some(waiting) = waiting.filter(|&waiting| waiting != rule) {
                rule = waiting;
                code.items.push(Item::UnwindInCall(rule));
            }
            if let Some(symbol) = item.callee().filter(|symbol| fragments.contains_key(symbol)) {
                let start = match waiting {
                    Some(_) if never_returns(&items[position..]) => state.without_link(),
                    Some(rule) => state.for_called_fragment(rule),
                    None => state.clone(),
                };
                uses.push((symbol, start));
            }
        }
        state.step(item, fragments);
        code.items.push(item.clone());
    }
    uses
}

fn never_returns(items: &[Item]) -> bool {
    matches!(items, [Item::Call(_), Item::Safepoint(_), Item::NoReturn, ..])
}

fn takes_room(item: &Item) -> bool {
    !item.is_note() && !matches!(item, Item::Label(_) | Item::Safepoint(_))
}

/// The rule while the callee runs, if the first item calls, or is the jump of a call.
fn rule_in_call(state: &State, items: &[Item], fragments: &Fragments) -> Option<UnwindRule> {
    if matches!(items[0], Item::Call(callee) if fragments.get(&callee).is_some_and(|fragment| checks_heap(fragment))) {
        return Some(state.without_link().rule());
    }
    let safepoint =
        items[1..].iter().take_while(|item| !takes_room(item)).find(|item| matches!(item, Item::Safepoint(_)));
    (safepoint.is_some() || matches!(items[0], Item::Call(_))).then(|| {
        let mut waiting = state.clone();
        items[..1].iter().chain(safepoint).for_each(|item| waiting.step(item, fragments));
        waiting.rule()
    })
}

/// What holds at each label, whichever way control comes. States only lose facts, so this ends soon.
fn states_at_labels(items: &[Item], entry: State, fragments: &Fragments) -> SecondaryMap<Label, Option<State>> {
    let mut positions = SecondaryMap::new();
    for (position, item) in items.iter().enumerate() {
        if let Item::Label(label) = *item {
            positions[label] = position;
        }
    }
    let mut states: SecondaryMap<Label, Option<State>> = SecondaryMap::new();
    let mut pending = vec![(0, entry)];
    while let Some((start, mut state)) = pending.pop() {
        for item in &items[start..] {
            state.step(item, fragments);
            let reached = if let Item::Label(label) = *item { Some(label) } else { None };
            for label in item.targets().iter().copied().chain(reached) {
                let met = states[label].as_ref().map_or_else(|| state.clone(), |known| known.meet(&state));
                if states[label].as_ref() != Some(&met) {
                    states[label] = Some(met.clone());
                    pending.push((positions[label] + 1, met));
                }
            }
            if reached.is_some() || item.ends_flow() {
                break;
            }
        }
    }
    states
}
