//! Makes one state of the stacks out of those with which a label is reached.

use super::problems::Lifted;
use super::stack::{Slot, Stacks};
use crate::ir::*;

/// A block that goes on at a label.
pub struct Arrival {
    pub block: Block,
    pub stacks: Stacks,
    pub line: u32,
}

pub fn check_agreement(name: &str, arrival: &Arrival, other: &Stacks, line: u32) -> Lifted {
    let ((a, b), (other_a, other_b)) = (arrival.stacks.depths(), other.depths());
    match (a, b) == (other_a, other_b) {
        true => Ok(()),
        false => Err(format!(
            "`{name}` is reached with {a} and {b} entries on the A and B stacks from here, \
             but with {other_a} and {other_b} from line {line}"
        )),
    }
}

/// The stacks at a label, with a new parameter of `block` for each entry that may vary.
pub fn joined_stacks(function: &mut Function, block: Block, arrivals: &[Arrival], all_vary: bool) -> Stacks {
    let mut joined = arrivals[0].stacks.clone();
    let mut parameter = |ty| {
        let value = function.new_value(ty);
        function[block].params.push(value);
        value
    };
    for (index, node) in joined.a.iter_mut().enumerate() {
        if all_vary || arrivals.iter().any(|arrival| arrival.stacks.a[index] != *node) {
            *node = parameter(Type::Node);
        }
    }
    let mut index = 0;
    while index < joined.b.len() {
        let holds_real = |arrival: &Arrival| match arrival.stacks.b[index..] {
            [high, low, ..] => Slot::whole(low, high).is_some(),
            _ => false,
        };
        let slots = index..index + 1 + usize::from(arrivals.iter().any(holds_real));
        index = slots.end;
        if all_vary || arrivals.iter().any(|arrival| arrival.stacks.b[slots.clone()] != joined.b[slots.clone()]) {
            match &mut joined.b[slots] {
                [high, low] => {
                    let real = parameter(Type::Real);
                    (*high, *low) = (Slot::High(real), Slot::Low(real));
                }
                word => word[0] = Slot::Word(parameter(Type::Word)),
            }
        }
    }
    joined
}

/// Ends an arrival's block with a jump to `target`, whose parameters stand in `joined` in their own order.
pub fn connect(function: &mut Function, arrival: &Arrival, target: Block, joined: &Stacks) {
    let params = function[target].params.clone();
    let mut code = Builder::new(function, arrival.block);
    let mut args = Values::new();
    for (index, node) in joined.a.iter().enumerate() {
        if params.get(args.len()) == Some(node) {
            args.push(arrival.stacks.a[index]);
        }
    }
    for (index, slot) in joined.b.iter().enumerate() {
        let slots = &arrival.stacks.b[index..];
        match (*slot, params.get(args.len())) {
            (Slot::Word(word), Some(&param)) if word == param => args.push(slots[0].word(&mut code)),
            (Slot::High(real), Some(&param)) if real == param => args.push(Slot::real(slots[1], slots[0], &mut code)),
            _ => {}
        }
    }
    code.finish(Exit::jump(target, &args));
}
