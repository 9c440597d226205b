//! Orders the functions so that jumps between them vanish or are short.
//!
//! A function that ends in a jump to another goes directly before it, where layout drops the jump. That makes *chains*.
//! One that consists of outlined routines then goes after the chain that it jumps to, or else after its first user,
//! with which it shares literals. The order of functions has no meaning, so any is sound.

use crate::object::{Code, Item, Object, Prefix, Symbol, Target};
use cranelift_entity::SecondaryMap;

pub fn order_functions(object: &mut Object) {
    let mut index_of: SecondaryMap<Symbol, Option<usize>> = SecondaryMap::new();
    object.code.iter().enumerate().for_each(|(index, code)| index_of[code.symbol] = Some(index));
    let goes_to: Vec<_> = object.code.iter().map(|code| index_of[final_jump(code)?]).collect();
    let chains = Chains::of(&object.code, &goes_to);

    let mut first_user = vec![None; object.code.len()];
    for (user, code) in object.code.iter().enumerate() {
        for used in code.items.iter().filter_map(|item| index_of[item.callee()?]) {
            first_user[chains.head[used]].get_or_insert(user);
        }
    }
    let (mut followers, mut free) = (vec![Vec::new(); object.code.len()], Vec::new());
    for head in (0..object.code.len()).filter(|&index| chains.head[index] == index) {
        let is_outlined =
            chains.members(head).all(|member| object.symbols[object.code[member].symbol].origin.is_none());
        let last = chains.members(head).last().expect("it has a head");
        match goes_to[last].or(first_user[head]).filter(|_| is_outlined) {
            Some(anchor) => followers[chains.head[anchor]].push(head),
            None => free.push(head),
        }
    }

    let mut unplaced: Vec<_> = std::mem::take(&mut object.code).into_iter().map(Some).collect();
    // Chains that follow each other in a circle come last.
    for start in free.into_iter().chain(chains.head.iter().copied()) {
        let mut pending = vec![start];
        while let Some(head) = pending.pop() {
            if unplaced[head].is_some() {
                object.code.extend(chains.members(head).filter_map(|member| unplaced[member].take()));
                pending.extend(followers[head].iter().rev());
            }
        }
    }
}

fn final_jump(code: &Code) -> Option<Symbol> {
    match code.items.iter().rfind(|item| !item.is_note() || item.ends_flow())? {
        Item::Jump(Target::Symbol(symbol)) => Some(*symbol),
        _ => None,
    }
}

/// By the functions' positions.
struct Chains {
    next: Vec<Option<usize>>,
    head: Vec<usize>,
}

impl Chains {
    fn of(code: &[Code], goes_to: &[Option<usize>]) -> Chains {
        let mut chains = Chains { next: vec![None; code.len()], head: (0..code.len()).collect() };
        // For the first and the last of a chain, its other end.
        let (mut other_end, mut is_head) = (chains.head.clone(), vec![true; code.len()]);
        let jumps = || goes_to.iter().enumerate().filter_map(|(from, to)| Some((from, (*to)?)));
        for (from, to) in jumps().filter(|&(from, to)| to == from + 1).chain(jumps()) {
            if is_head[to] && other_end[from] != to && code[to].prefix == Prefix::None {
                let (first, last) = (other_end[from], other_end[to]);
                (other_end[first], other_end[last]) = (last, first);
                (chains.next[from], is_head[to]) = (Some(to), false);
            }
        }
        for head in (0..code.len()).filter(|&index| is_head[index]) {
            let members: Vec<_> = chains.members(head).collect();
            members.into_iter().for_each(|member| chains.head[member] = head);
        }
        chains
    }

    fn members(&self, head: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(head), |&member| self.next[member])
    }
}
