//! The A and B stacks while lifting. They hold SSA values, so that shuffling them costs no code.

use super::problems::Lifted;
use crate::ir::*;

const NO_INTERIOR: &str = "ABC has no pointers into nodes";

/// A word on the B stack. A Real takes two, with its low word on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Word(Value),
    Low(Value),
    High(Value),
}

/// Offsets count from the top, and lists of values start with the topmost.
#[derive(Clone, Default)]
pub struct Stacks {
    pub a: Vec<Value>,
    pub b: Vec<Slot>,
}

fn index<T>(stack: &[T], offset: u32, name: char) -> Lifted<usize> {
    let depth = stack.len();
    let message = || format!("this needs {} values on the {name} stack, which holds {depth}", offset + 1);
    depth.checked_sub(offset as usize + 1).ok_or_else(message)
}

/// Copies one entry over another, then pops `count`.
fn update<T: Copy>(stack: &mut Vec<T>, from: u32, to: u32, count: u32, name: char) -> Lifted {
    let (from, to) = (index(stack, from, name)?, index(stack, to, name)?);
    stack[to] = stack[from];
    discard(stack, count, name)
}

fn discard<T>(stack: &mut Vec<T>, count: u32, name: char) -> Lifted {
    if count > 0 {
        stack.truncate(index(stack, count - 1, name)?);
    }
    Ok(())
}

impl Stacks {
    pub fn depths(&self) -> (u32, u32) {
        (self.a.len() as u32, self.b.len() as u32)
    }

    pub fn node(&self, offset: u32) -> Lifted<Value> {
        Ok(self.a[index(&self.a, offset, 'A')?])
    }

    pub fn slot(&self, offset: u32) -> Lifted<Slot> {
        Ok(self.b[index(&self.b, offset, 'B')?])
    }

    pub fn update_a(&mut self, from: u32, to: u32, popped: u32) -> Lifted {
        update(&mut self.a, from, to, popped, 'A')
    }

    pub fn update_b(&mut self, from: u32, to: u32, popped: u32) -> Lifted {
        update(&mut self.b, from, to, popped, 'B')
    }

    pub fn discard(&mut self, nodes: u32, slots: u32) -> Lifted {
        discard(&mut self.a, nodes, 'A')?;
        discard(&mut self.b, slots, 'B')
    }

    pub fn pop_node(&mut self) -> Lifted<Value> {
        let node = self.node(0)?;
        self.a.pop();
        Ok(node)
    }

    pub fn word(&self, offset: u32, code: &mut Builder) -> Lifted<Value> {
        Ok(self.slot(offset)?.word(code))
    }

    pub fn real(&self, offset: u32, code: &mut Builder) -> Lifted<Value> {
        let (low, high) = (self.slot(offset)?, self.slot(offset + 1)?);
        Ok(Slot::real(low, high, code))
    }

    /// The fields of a node, from both stacks. The halves of a Real make one field.
    pub fn fields(
        &self,
        nodes: std::ops::Range<u32>,
        slots: std::ops::Range<u32>,
        code: &mut Builder,
    ) -> Lifted<Values> {
        let mut fields = nodes.map(|offset| self.node(offset)).collect::<Lifted<Values>>()?;
        let mut offset = slots.start;
        while offset < slots.end {
            let slot = self.slot(offset)?;
            let whole = if offset + 1 < slots.end { Slot::whole(slot, self.slot(offset + 1)?) } else { None };
            fields.push(whole.unwrap_or_else(|| slot.word(code)));
            offset += 1 + u32::from(whole.is_some());
        }
        Ok(fields)
    }

    pub fn pop_fields(&mut self, nodes: u32, slots: u32, code: &mut Builder) -> Lifted<Values> {
        let fields = self.fields(0..nodes, 0..slots, code)?;
        self.discard(nodes, slots)?;
        Ok(fields)
    }

    pub fn pop(&mut self, ty: Type, code: &mut Builder) -> Lifted<Value> {
        let value = match ty {
            Type::Node => return self.pop_node(),
            Type::Word => self.word(0, code)?,
            Type::Interior => unreachable!("{NO_INTERIOR}"),
            Type::Real => self.real(0, code)?,
        };
        self.discard(0, ty.words())?;
        Ok(value)
    }

    pub fn pop_all(&mut self, types: impl Iterator<Item = Type>, code: &mut Builder) -> Lifted<Values> {
        types.map(|ty| self.pop(ty, code)).collect()
    }

    pub fn push_all(&mut self, values: &[Value], function: &Function) {
        for &value in values.iter().rev() {
            match function.ty(value) {
                Type::Node => self.a.push(value),
                Type::Word => self.b.push(Slot::Word(value)),
                Type::Interior => unreachable!("{NO_INTERIOR}"),
                Type::Real => self.b.extend([Slot::High(value), Slot::Low(value)]),
            }
        }
    }
}

impl Slot {
    /// The Real whose halves these are.
    pub fn whole(low: Slot, high: Slot) -> Option<Value> {
        match (low, high) {
            (Slot::Low(real), Slot::High(other)) if real == other => Some(real),
            _ => None,
        }
    }

    pub fn word(self, code: &mut Builder) -> Value {
        match self {
            Slot::Word(word) => word,
            Slot::Low(real) => code.real(RealOp::Low, &[real]),
            Slot::High(real) => code.real(RealOp::High, &[real]),
        }
    }

    pub fn real(low: Slot, high: Slot, code: &mut Builder) -> Value {
        Slot::whole(low, high).unwrap_or_else(|| {
            let words = [low.word(code), high.word(code)];
            code.real(RealOp::Join, &words)
        })
    }
}
