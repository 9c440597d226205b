//! Lifts the instructions that read nodes, descriptors and CAFs.

use super::control::Lifter;
use super::declare::MOST_RECORD_FIELDS;
use super::nodes::check_size;
use super::problems::Lifted;
use crate::abi::{WORD, descriptor, node, runtime};
use crate::ir::*;
use abc_parser::{Instruction, Label};
use std::ops::Range;

impl Lifter<'_> {
    pub fn inspection(&mut self, instruction: &Instruction) -> Lifted<bool> {
        use Instruction::*;
        match *instruction {
            PushBoolA { node } | PushCharA { node } | PushIntA { node } => {
                let word = self.unbox(node, Type::Word)?;
                self.push(&[word]);
            }
            PushRealA { node } => {
                let real = self.unbox(node, Type::Real)?;
                self.push(&[real]);
            }
            PushFileA { node } => {
                let file = self.stacks.node(node)?;
                let words = [2, 1].map(|word| self.code.load(file, Field::inline(word), Type::Word));
                self.push(&words);
            }
            PushDescA { node } => {
                let header = self.header_of(node)?;
                self.push(&[header]);
            }
            PushArrayA { node } | PushArray { node } => self.push_arguments(self.stacks.node(node)?, 1, 1, 1)?,
            PushNode { black_hole, arity } => self.open_thunk(black_hole, arity, 0)?,
            PushNodeU { black_hole, a_size, b_size } => self.open_thunk(black_hole, a_size, b_size)?,

            PushArg { node, arity, argument } => self.push_arguments(self.stacks.node(node)?, arity, argument, 1)?,
            PushArgs { node, arity, count } | PushArgsU { node, arity, count } => {
                self.push_arguments(self.stacks.node(node)?, arity, 1, count)?;
            }
            ReplArg { arity, argument } => self.replace_by_arguments(arity, argument, 1)?,
            ReplArgs { count: 0, .. } => {}
            ReplArgs { arity, count } => self.replace_by_arguments(arity, 1, count)?,
            PushArgB { node } => self.push_computed_argument(node)?,
            ReplArgsB => {
                let operands = self.pop_all(Type::Word, 2)?;
                match [0, 1].map(|index| self.code.function.as_int(operands[index]).map(|count| count as u32)) {
                    [Some(count), Some(arity)] => self.replace_by_arguments(arity, 1, count)?,
                    _ => self.unsupported(instruction),
                }
            }

            PushRArgs { node, a_size, b_size } | PushRArgsU { node, a_size, b_size } => {
                self.push_record(self.stacks.node(node)?, (a_size, b_size), (1, a_size), (1, b_size))?;
            }
            PushRArgsA { node, a_size, b_size, first, count } => {
                self.push_record(self.stacks.node(node)?, (a_size, b_size), (first, count), (1, 0))?;
            }
            PushRArgsB { node, a_size, b_size, first, count } => {
                self.push_record(self.stacks.node(node)?, (a_size, b_size), (1, 0), (first, count))?;
            }
            PushRArgU { node, a_size, b_size, a_first, a_count, b_first, b_count } => {
                self.push_record(self.stacks.node(node)?, (a_size, b_size), (a_first, a_count), (b_first, b_count))?;
            }
            ReplRArgs { a_size, b_size } => {
                let record = self.stacks.pop_node()?;
                self.push_record(record, (a_size, b_size), (1, a_size), (1, b_size))?;
            }
            ReplRArgsA { a_size, b_size, first, count } => {
                let record = self.stacks.pop_node()?;
                self.push_record(record, (a_size, b_size), (first, count), (1, 0))?;
            }

            TestCaf { caf } => {
                let address = self.caf(caf, 0)?;
                let state = self.code.read(address, Width::Word, node::CAF_STATE);
                self.push(&[state]);
            }
            PushCaf { caf, a_size, b_size } => self.push_caf(caf, a_size, b_size)?,
            FillCaf { caf, a_size, b_size } => self.fill_caf(caf, a_size, b_size)?,
            _ => return Ok(self.node_test(instruction)? || self.descriptor_query(instruction)?),
        }
        Ok(true)
    }

    fn node_test(&mut self, instruction: &Instruction) -> Lifted<bool> {
        use Instruction::*;
        let (value, expected) = match *instruction {
            EqDesc { descriptor, arity, node } => (self.header_of(node)?, self.header_constant(descriptor, arity)?),
            EqDB { descriptor, arity } => {
                (self.stacks.word(0, &mut self.code)?, self.header_constant(descriptor, arity)?)
            }
            EqDescB { descriptor, arity } => {
                (self.stacks.pop(Type::Word, &mut self.code)?, self.header_constant(descriptor, arity)?)
            }
            EqNullDesc { descriptor, node } => {
                // Counting back from the header would not do, as its descriptor may lack its first entries.
                let (header, first) = (self.header_of(node)?, self.header_constant(descriptor, 0)?);
                let first = self.code.constant(first);
                let length = self.code.read(first, Width::Half, descriptor::MISSING);
                let distance = self.code.binary(IntOp::Sub, header, first);
                (self.code.compare(Test::Int(Cond::Hi), distance, length), Constant::Int(0))
            }
            EqBoolA { value: false, node } => (self.unbox(node, Type::Word)?, Constant::Int(0)),
            EqBoolA { value: true, node } => {
                let flag = self.unbox(node, Type::Word)?;
                (self.code.compare_with(Cond::Eq, flag, 0), Constant::Int(0))
            }
            EqCharA { value, node } => (self.unbox(node, Type::Word)?, Constant::Int(value.into())),
            EqIntA { value, node } => (self.unbox(node, Type::Word)?, Constant::Int(value)),
            EqRealA { value, node } => (self.unbox(node, Type::Real)?, Constant::Real(value.to_bits())),
            _ => return Ok(false),
        };
        self.push_equal(value, expected);
        Ok(true)
    }

    fn descriptor_query(&mut self, instruction: &Instruction) -> Lifted<bool> {
        use Instruction::*;
        match *instruction {
            IsRecord { node } => self.on_header(node, |code, header| {
                let arity = code.read(header, Width::Half, descriptor::ARITY);
                code.compare_with(Cond::Hs, arity, descriptor::RECORD_FLAG)
            })?,
            GetNodeArity { node } => {
                self.on_header(node, |code, header| code.read(header, Width::Half, descriptor::ARITY))?
            }
            GetDescArity { node } => self.on_header(node, |code, header| {
                let missing = code.read(header, Width::Half, descriptor::MISSING);
                let saturated = code.binary(IntOp::Add, header, missing);
                code.read(saturated, Width::Half, descriptor::FULL_ARITY)
            })?,
            PushTRA { node } => {
                self.on_header(node, |code, header| code.binary_with(IntOp::Add, header, descriptor::RECORD_TYPE))?
            }
            GetDescArityOffset => self.push_constant(Constant::Int(descriptor::ARITY_STRIDE)),
            GetDescFlagsB => self.read(Width::SignedHalf, descriptor::RECORD_NAME)?,
            GetDesc0Number => self.read(Width::Word, descriptor::ENUMERATION_NUMBER - descriptor::TAG)?,
            GetThunkArity => self.read(Width::Word, node::THUNK_ARITY - node::THUMB_BIT)?,
            GetThunkDesc => self.read(Width::Word, node::THUNK_DESCRIPTOR - node::THUMB_BIT)?,
            LoadModuleName => self.read(Width::Word, 0)?,
            PushRArgT => self.read(Width::Byte, 0)?,
            PushRArgD => self.on_words(|code, [types_end, index]| {
                let rounded_up = code.binary_with(IntOp::Add, types_end, WORD - 1);
                let table = code.binary_with(IntOp::And, rounded_up, -WORD);
                let offset = code.binary_with(IntOp::Mul, index, WORD);
                let entry = code.binary(IntOp::Add, table, offset);
                [code.read(entry, Width::Word, 0)]
            })?,
            LoadI { offset } | LoadSi32 { offset } => self.read(Width::Word, offset)?,
            LoadSi16 { offset } => self.read(Width::SignedHalf, offset)?,
            LoadUi8 { offset } => self.read(Width::Byte, offset)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn header_of(&mut self, node: u32) -> Lifted<Value> {
        Ok(self.code.load(self.stacks.node(node)?, Field::HEADER, Type::Word))
    }

    fn on_header(&mut self, node: u32, compute: impl FnOnce(&mut Builder, Value) -> Value) -> Lifted {
        let header = self.header_of(node)?;
        let result = compute(&mut self.code, header);
        self.push(&[result]);
        Ok(())
    }

    /// Replaces the address on top by what is there.
    fn read(&mut self, width: Width, offset: i32) -> Lifted {
        self.on_words(|code, [address]| [code.read(address, width, offset)])
    }

    fn unbox(&mut self, node: u32, ty: Type) -> Lifted<Value> {
        Ok(self.code.value(Op::Unbox, &[self.stacks.node(node)?], ty))
    }

    fn push_fields(&mut self, node: Value, form: Form, words: Range<u32>, ty: Type) -> Lifted {
        check_size(words.end - 1, MOST_RECORD_FIELDS)?;
        let fields: Values = words.map(|word| self.code.load(node, Field::of(form, word), ty)).collect();
        self.push(&fields);
        Ok(())
    }

    fn push_arguments(&mut self, node: Value, arity: u32, first: u32, count: u32) -> Lifted {
        self.push_record(node, (arity, 0), (first, count), (1, 0))
    }

    fn replace_by_arguments(&mut self, arity: u32, first: u32, count: u32) -> Lifted {
        let node = self.stacks.pop_node()?;
        self.push_arguments(node, arity, first, count)
    }

    /// Pushes some pointers and some unboxed words, each given as the first's number and a count.
    fn push_record(&mut self, node: Value, sizes: (u32, u32), pointers: (u32, u32), unboxed: (u32, u32)) -> Lifted {
        let form = Form::of_value(sizes.0.saturating_add(sizes.1));
        for ((first, count), before, size, ty) in
            [(pointers, 0, sizes.0, Type::Node), (unboxed, sizes.0, sizes.1, Type::Word)]
        {
            if count > 0 {
                if first == 0 || count > size || first - 1 > size - count {
                    return Err(format!("a node with {size} such fields has no {count} of them from number {first}"));
                }
                check_size(size, MOST_RECORD_FIELDS)?;
                self.push_fields(node, form, before + first..before + first + count, ty)?;
            }
        }
        Ok(())
    }

    fn open_thunk(&mut self, black_hole: Option<Label>, pointers: u32, unboxed: u32) -> Lifted {
        let thunk = self.stacks.node(0)?;
        self.push_fields(thunk, Form::Thunk, 1..1 + pointers, Type::Node)?;
        self.push_fields(thunk, Form::Thunk, 1 + pointers..1 + pointers + unboxed, Type::Word)?;
        if let Some(label) = black_hole {
            let header = match self.unit.module.name(label) {
                runtime::BLACK_HOLE | "_reserve" => self.context.symbols.black_hole(),
                _ => {
                    let code = self.unit.code(label)?;
                    self.claim_call(code, &[thunk], Some(&[thunk]));
                    Constant::Address(code, 0)
                }
            };
            self.code.black_hole(thunk, header);
        }
        Ok(())
    }

    /// Pushes the argument whose number is on top of the B stack, above the node's arity.
    fn push_computed_argument(&mut self, node: u32) -> Lifted {
        let (node, operands) = (self.stacks.node(node)?, self.pop_all(Type::Word, 2)?);
        let (number, arity) = (operands[0], operands[1]);
        let done = self.code.function.new_block([Type::Node]);
        let (one, most_inline) = (self.code.int(1), self.code.int(node::INLINE_FIELDS as i32));
        let [first, later] = self.code.branch(Test::EQUAL, number, one);
        self.code.block = later;
        let [second, in_block] = self.code.branch(Test::Int(Cond::Le), arity, most_inline);
        for (block, word) in [(first, 1), (second, 2)] {
            self.code.block = block;
            let argument = self.code.load(node, Field::inline(word), Type::Node);
            self.code.finish(Exit::jump(done, &[argument]));
        }
        self.code.block = in_block;
        let argument = match self.code.function.as_int(number) {
            Some(number @ 2..0x4000) => self.code.load(node, Field::of(Form::Split, number as u32), Type::Node),
            _ => {
                let block = self.code.value(Op::Read(Access::word_at(node::ARGUMENT_BLOCK)), &[node], Type::Interior);
                let access = Access { width: Width::Word, stride: WORD as u16, offset: -2 * WORD };
                self.code.value(Op::Read(access), &[block, number], Type::Node)
            }
        };
        self.code.finish(Exit::jump(done, &[argument]));
        self.code.block = done;
        self.stacks.a.push(self.code.function[done].params[0]);
        Ok(())
    }

    fn caf(&mut self, label: Label, size: u32) -> Lifted<Value> {
        let symbol = self.unit.symbol(label)?;
        check_size(size, MOST_RECORD_FIELDS)?;
        match self.context.symbols[symbol].definition {
            Definition::Caf { words } if size <= words => {}
            Definition::External => {}
            _ => return Err(format!("`{}` is not a CAF of this size", self.unit.module.name(label))),
        }
        Ok(self.code.constant(Constant::Address(symbol, 0)))
    }

    fn push_caf(&mut self, label: Label, a_size: u32, b_size: u32) -> Lifted {
        let address = self.caf(label, a_size + b_size)?;
        let read = |index: u32| {
            let access = Access::word_at(node::CAF_FIELDS + WORD * index as i32);
            self.code.value(Op::Read(access), &[address], if index < a_size { Type::Node } else { Type::Word })
        };
        let fields: Values = (0..a_size + b_size).map(read).collect();
        self.push(&fields);
        Ok(())
    }

    fn fill_caf(&mut self, label: Label, a_size: u32, b_size: u32) -> Lifted {
        let address = self.caf(label, a_size + b_size)?;
        self.steps += (a_size + b_size) as usize;
        let fields = self.stacks.fields(0..a_size, 0..b_size, &mut self.code)?;
        self.code.effect(Op::FillCaf, &[&[address], &fields[..]].concat());
        Ok(())
    }
}

/// A `code` block that takes a node's address may compare it with a pointer that it loads from a field as a word. One
/// that forges a node loads from raw memory. So in such a function, each word that is loaded from a field is taken for an
/// address, and stays where it is.
pub fn mark_addresses(function: &mut Function) {
    if !function.insts().any(|inst| inst.op.exposes_address() || inst.op == Op::Forge) {
        return;
    }
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        if let Op::Load(field) = inst.op
            && function.values[inst.result()].ty == Type::Word
        {
            inst.op = Op::Peek(field);
        }
    }
}
