//! Lifts the instructions on arrays, strings and Integer literals.

use super::control::Lifter;
use super::problems::Lifted;
use crate::abi::descriptor::Core;
use crate::abi::{WORD, node};
use crate::ir::*;
use abc_parser::{BigInteger, Instruction, Label};

/// What an array holds.
#[derive(Clone, Copy)]
enum Element {
    Node,
    Basic(Core),
    Record { header: Constant, pointers: u32, unboxed: u32 },
}

impl Element {
    /// Where an element starts.
    fn access(self) -> Access {
        let (width, bytes) = match self {
            Element::Basic(Core::Char) => return Access { width: Width::Byte, stride: 1, offset: node::STRING_BYTES },
            Element::Basic(Core::Bool) => (Width::Byte, 1),
            Element::Basic(Core::Real) => (Width::Word, 2 * WORD),
            Element::Record { pointers, unboxed, .. } => (Width::Word, WORD * (pointers + unboxed) as i32),
            _ => (Width::Word, WORD),
        };
        Access { width, stride: bytes as u16, offset: node::ARRAY_ELEMENTS }
    }

    fn types(self) -> impl Iterator<Item = Type> {
        let (pointers, unboxed, ty) = match self {
            Element::Node => (1, 0, Type::Word),
            Element::Basic(Core::Real) => (0, 1, Type::Real),
            Element::Basic(_) => (0, 1, Type::Word),
            Element::Record { pointers, unboxed, .. } => (pointers, unboxed, Type::Word),
        };
        std::iter::repeat_n(Type::Node, pointers as usize).chain(std::iter::repeat_n(ty, unboxed as usize))
    }
}

impl Lifter<'_> {
    pub fn array_operation(&mut self, instruction: &Instruction) -> Lifted<bool> {
        use Instruction::*;
        match *instruction {
            CreateArray { element, a_size, b_size } | CreateArrayP2 { element, a_size, b_size } => {
                let (element, size) = (self.element(element, a_size, b_size)?, self.pop_word()?);
                let values = self.pop_element(element)?;
                self.create_array(element, size, &values);
            }
            CreateArrayUninit { element, a_size, b_size } | CreateArrayP2Uninit { element, a_size, b_size } => {
                let (element, size) = (self.element(element, a_size, b_size)?, self.pop_word()?);
                let nil = self.code.constant(nullary(self.context.symbols.core(Core::Nil)));
                let pointers: Values = element.types().filter(|&ty| ty == Type::Node).map(|_| nil).collect();
                self.create_array(element, size, &pointers);
            }
            PushArraySize { .. } => {
                let array = self.stacks.pop_node()?;
                let size = self.code.size(array);
                self.push(&[size]);
            }
            Select { element, a_size, b_size } | SelectNc { element, a_size, b_size } => {
                let element = self.element(element, a_size, b_size)?;
                let (array, index) = self.pop_place(matches!(instruction, Select { .. }))?;
                let values = self.select(element, array, index);
                self.push(&values);
            }
            Update { element, a_size, b_size }
            | UpdateNc { element, a_size, b_size }
            | Replace { element, a_size, b_size } => {
                let element = self.element(element, a_size, b_size)?;
                let (array, index) = self.pop_place(!matches!(instruction, UpdateNc { .. }))?;
                let new = self.pop_element(element)?;
                let old =
                    if let Replace { .. } = instruction { self.select(element, array, index) } else { Values::new() };
                self.update(element, array, index, &new);
                self.push(&[array]);
                self.push(&old);
            }
            BuildString { ref text } => self.push_constant(Constant::Node(self.context.literals.strings[text], 0)),
            EqStringA { ref text } => {
                let literal = self.code.constant(Constant::Node(self.context.literals.strings[text], 0));
                let callee = Callee::Routine(Routine::EqualStrings);
                let equal = self.code.value(Op::Call(callee), &[self.stacks.pop_node()?, literal], Type::Word);
                self.push(&[equal]);
            }
            PushZ { ref value } => self.push_integer(value),
            PushZR { ref value } => {
                [&value.denominator, &value.numerator].into_iter().for_each(|part| self.push_integer(part))
            }
            JmpNotEqZ { ref value, target } => self.jump_unless_integer(value, target)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn element(&self, label: Option<Label>, pointers: u32, unboxed: u32) -> Lifted<Element> {
        let Some(label) = label else { return Ok(Element::Node) };
        Ok(match self.unit.module.name(label) {
            "ARRAY" | "STRING" | "WORLD" => Element::Node,
            "BOOL" => Element::Basic(Core::Bool),
            "CHAR" => Element::Basic(Core::Char),
            "INT" | "PROCID" => Element::Basic(Core::Int),
            "INT32" => Element::Basic(Core::Int32),
            "REAL" => Element::Basic(Core::Real),
            "REAL32" => Element::Basic(Core::Real32),
            _ if pointers + unboxed == 0 => return Err("an array's elements cannot be empty".into()),
            _ => Element::Record { header: self.record_header(label, pointers, unboxed)?, pointers, unboxed },
        })
    }

    fn pop_place(&mut self, checked: bool) -> Lifted<(Value, Value)> {
        let (array, index) = (self.stacks.pop_node()?, self.pop_word()?);
        if checked && self.context.index_checks {
            let size = self.code.size(array);
            self.code.effect(Op::INDEX_CHECK, &[index, size]);
        }
        Ok((array, index))
    }

    /// Pops an element, as it lies in memory.
    fn pop_element(&mut self, element: Element) -> Lifted<Values> {
        match element {
            Element::Record { pointers, unboxed, .. } => self.stacks.pop_fields(pointers, unboxed, &mut self.code),
            Element::Basic(Core::Real32) => {
                let real = self.stacks.pop(Type::Real, &mut self.code)?;
                Ok(Values::from_slice(&[self.code.real(RealOp::ToSingle, &[real])]))
            }
            _ => self.stacks.pop_all(element.types(), &mut self.code),
        }
    }

    fn select(&mut self, element: Element, array: Value, index: Value) -> Values {
        let mut access = element.access();
        let select = |ty| {
            let value = self.code.value(Op::Select(access), &[array, index], ty);
            access.offset += WORD;
            if let Element::Basic(Core::Real32) = element {
                self.code.real(RealOp::FromSingle, &[value])
            } else {
                value
            }
        };
        element.types().map(select).collect()
    }

    fn update(&mut self, element: Element, array: Value, index: Value, values: &[Value]) {
        let mut access = element.access();
        for &value in values {
            self.code.effect(Op::Update(access), &[array, index, value]);
            access.offset += WORD * self.code.function.ty(value).words() as i32;
        }
    }

    /// Pushes an array, each of whose elements starts with `values`.
    fn create_array(&mut self, element: Element, size: Value, values: &[Value]) {
        let unboxed = Elements::Unboxed(element.access().stride);
        let (elements, descriptor) = match element {
            Element::Node => (Elements::Nodes, Constant::Int(0)),
            Element::Basic(Core::Char) => (Elements::Characters, Constant::Int(0)),
            Element::Basic(core) => (unboxed, self.context.symbols.core_header(core)),
            Element::Record { header, .. } => (unboxed, header),
        };
        let args = [&[size, self.code.constant(descriptor)], values].concat();
        let array = self.code.value(Op::NewArray(elements), &args, Type::Node);
        self.push(&[array]);
    }

    fn push_integer(&mut self, value: &BigInteger) {
        let ((small, limbs), element) = (integer_parts(value), Element::Basic(Core::Int));
        self.steps += limbs.len();
        let size = self.code.int(limbs.len() as i32);
        self.create_array(element, size, &[]);
        let array = *self.stacks.a.last().expect("it was just pushed");
        for (index, &limb) in limbs.iter().enumerate() {
            let (index, limb) = (self.code.int(index as i32), self.code.int(limb as i32));
            self.update(element, array, index, &[limb]);
        }
        self.push_constant(Constant::Int(small));
    }

    fn jump_unless_integer(&mut self, value: &BigInteger, target: Label) -> Lifted {
        let (small, limbs) = integer_parts(value);
        let (array, word) = (self.stacks.node(0)?, self.stacks.word(0, &mut self.code)?);
        let size = self.code.size(array);
        for (actual, expected) in [(word, small), (size, limbs.len() as i32)] {
            let expected = self.code.int(expected);
            self.jump_if(Test::UNEQUAL, actual, expected, target)?;
        }
        for (index, &limb) in limbs.iter().enumerate() {
            let (index, limb) = (self.code.int(index as i32), self.code.int(limb as i32));
            let actual = self.select(Element::Basic(Core::Int), array, index)[0];
            self.jump_if(Test::UNEQUAL, actual, limb, target)?;
        }
        Ok(())
    }
}

/// An Integer is an Int with no limbs, or a sign (0 or -1) with the limbs of its magnitude.
fn integer_parts(value: &BigInteger) -> (i32, &[u32]) {
    value.to_i32().map_or((-i32::from(value.negative), &value.limbs), |small| (small, &[]))
}
