//! Functions: blocks of instructions over values.

use super::block::{Block, BlockData, BlockMap, Call, Exit, Inst};
use super::op::{Callee, ExitKind, Op, Stage};
use super::value::{Constant, Replacements, Type, Types, Value, ValueMap, Values};
use crate::symbol::Symbol;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use std::ops::{Index, IndexMut};

/// All that a value is, wherever it is used. What else is known of it holds at a point: see [`crate::analysis`].
#[derive(Clone, Copy, Debug)]
pub struct ValueData {
    pub ty: Type,
    pub constant: Option<Constant>,
}

/// How a function is reached, other than by a direct call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Entry {
    #[default]
    Plain,
    /// The code of a thunk, with its arity word.
    Thunk { arity: i32, descriptor: Option<Symbol> },
    /// The last apply entry of a class member's instance.
    Member { instance: Symbol },
    /// A saturating entry. The apply entry before it, named `apply`, jumps to `add_argument`.
    Saturating { apply: Symbol, add_argument: Symbol },
    /// The body of the C function `name`; see [`crate::abi::runtime::CALLBACK`].
    Callback { name: Symbol },
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub entry: Entry,
    pub stage: Stage,
    /// What it returns. None where no call can tell: it never returns, or only by a jump to code that is not seen.
    pub results: Option<Types>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub values: PrimaryMap<Value, ValueData>,
    /// See [`ExitKind::Switch`].
    pub tables: Vec<Vec<u32>>,
    /// Lowered only: a word that stands for the return address in register allocation.
    pub return_address: Option<Value>,
    /// A fingerprint of the calls that were inlined, which may have left no instruction.
    pub inlined: u64,
    constants: FxHashMap<Constant, Value>,
}

impl Function {
    /// A function with an empty entry block.
    pub fn new(params: impl IntoIterator<Item = Type>) -> Function {
        let mut function = Function::default();
        function.new_block(params);
        function
    }

    /// The same, with these results.
    pub fn returning(params: impl IntoIterator<Item = Type>, results: Option<Types>) -> Function {
        Function { results, ..Function::new(params) }
    }

    pub fn params(&self) -> &Values {
        &self[Block::ENTRY].params
    }

    pub fn new_block(&mut self, params: impl IntoIterator<Item = Type>) -> Block {
        let params = params.into_iter().map(|ty| self.new_value(ty)).collect();
        self.blocks.push(BlockData { params, ..BlockData::default() })
    }

    pub fn new_value(&mut self, ty: Type) -> Value {
        self.values.push(ValueData { ty, constant: None })
    }

    /// A new value like one of any function; for a constant, the same one.
    pub fn new_like(&mut self, model: ValueData) -> Value {
        match model.constant {
            Some(constant) => self.intern(constant),
            None => self.values.push(model),
        }
    }

    /// The symbol in a constant, such as the code in a thunk's header.
    pub fn symbol(&self, value: Value) -> Option<Symbol> {
        self.constant(value)?.symbol()
    }

    /// The one value for a constant.
    pub fn intern(&mut self, constant: Constant) -> Value {
        let data = ValueData { ty: constant.ty(), constant: Some(constant) };
        *self.constants.entry(constant).or_insert_with(|| self.values.push(data))
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.intern(Constant::Int(value))
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn types<'a>(&'a self, values: &'a [Value]) -> impl Iterator<Item = Type> + 'a {
        values.iter().map(|&value| self.ty(value))
    }

    /// The words that `values` take in memory.
    pub fn words(&self, values: &[Value]) -> u32 {
        self.types(values).map(Type::words).sum()
    }

    pub fn constant(&self, value: Value) -> Option<Constant> {
        self.values[value].constant
    }

    pub fn as_int(&self, value: Value) -> Option<i32> {
        match self.constant(value) {
            Some(Constant::Int(number)) => Some(number),
            _ => None,
        }
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.values().flat_map(|block| &block.insts)
    }

    pub fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        self.blocks.values().flat_map(BlockData::calls)
    }

    /// The symbols that it uses other than by calling them directly.
    pub fn addresses(&self) -> impl Iterator<Item = Symbol> {
        let of_callee = |callee| if let Callee::C(call) = callee { call.function } else { None };
        let in_blocks = self.blocks.values().flat_map(move |block| {
            let constants = block.uses().filter_map(|value| self.symbol(value));
            let in_insts = block.insts.iter().filter_map(move |inst| match inst.op {
                Op::Call(callee) => of_callee(callee),
                _ => None,
            });
            constants.chain(in_insts).chain(match block.exit.kind {
                ExitKind::TailCallUpdate(Callee::Direct(callee)) => Some(callee),
                _ => None,
            })
        });
        in_blocks.chain(match self.entry {
            Entry::Thunk { descriptor, .. } => descriptor,
            Entry::Member { instance } => Some(instance),
            _ => None,
        })
    }

    /// What a block's jump passes for a value, if that is a parameter of its target. Otherwise the value itself.
    pub fn passed_for(&self, value: Value, from: Block) -> Value {
        let jump = &self[from].exit;
        let params = &self[jump.jump_target().expect("only a jump passes arguments")].params;
        params.iter().position(|&param| param == value).map_or(value, |index| jump.args[index])
    }

    /// How often each value is used.
    pub fn use_counts(&self) -> ValueMap<u32> {
        let mut counts = self.value_map(0);
        for block in self.blocks.values() {
            block.uses().for_each(|value| counts[value] += 1);
        }
        counts
    }

    /// For each result, its instruction.
    pub fn definitions(&self) -> ValueMap<Option<&Inst>> {
        let mut definitions = self.value_map(None);
        for inst in self.insts() {
            inst.results.iter().for_each(|&result| definitions[result] = Some(inst));
        }
        definitions
    }

    pub fn value_map<T: Clone>(&self, default: T) -> ValueMap<T> {
        filled(default, self.values.len())
    }

    pub fn block_map<T: Clone>(&self, default: T) -> BlockMap<T> {
        filled(default, self.blocks.len())
    }

    /// Replaces every use of a value that has a replacement.
    pub fn substitute(&mut self, replacements: &Replacements) {
        if !replacements.is_empty() {
            for block in self.blocks.values_mut() {
                block.uses_mut().for_each(|value| *value = replacements.resolve(*value));
            }
        }
    }

    /// Moves a block's parameters and code to a new block, which it returns. The old one passes new parameters on to it.
    pub fn split_off_body(&mut self, block: Block) -> Block {
        let body = std::mem::take(&mut self[block]);
        let params: Values = body.params.iter().map(|&param| self.new_value(self.ty(param))).collect();
        let moved = self.blocks.push(body);
        self[block] = BlockData { exit: Exit::jump(moved, &params), params, insts: Vec::new() };
        moved
    }

    /// Appends a copy of another function's blocks, and returns the copy of its entry.
    pub fn append(&mut self, other: &Function) -> Block {
        let first = self.blocks.len();
        let mut copies = other.value_map(None);
        for block in other.blocks.values() {
            let mut block = block.clone();
            block.rename(|value| *copies[value].get_or_insert_with(|| self.new_like(other.values[value])));
            block.exit.targets.iter_mut().for_each(|target| *target = Block::new(first + target.index()));
            self.blocks.push(block);
        }
        Block::new(first)
    }

    /// Drops unreachable blocks, and numbers the rest in reverse postorder.
    pub fn sort_blocks(&mut self) {
        if self.blocks.len() == 1 {
            return;
        }
        let mut seen = self.block_map(false);
        let mut postorder = Vec::with_capacity(self.blocks.len());
        let mut path = vec![(Block::ENTRY, self[Block::ENTRY].exit.targets.len())];
        while let Some((block, remaining)) = path.last_mut() {
            if *remaining == 0 {
                postorder.push(*block);
                path.pop();
                continue;
            }
            *remaining -= 1;
            let target = self[*block].exit.targets[*remaining];
            if !std::mem::replace(&mut seen[target], true) {
                path.push((target, self[target].exit.targets.len()));
            }
        }
        let mut numbers = self.block_map(Block::ENTRY);
        let mut sorted = PrimaryMap::with_capacity(postorder.len());
        for &block in postorder.iter().rev() {
            numbers[block] = sorted.push(std::mem::take(&mut self[block]));
        }
        for block in sorted.values_mut() {
            block.exit.targets.iter_mut().for_each(|target| *target = numbers[*target]);
        }
        self.blocks = sorted;
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}

fn filled<K: EntityRef, T: Clone>(default: T, length: usize) -> SecondaryMap<K, T> {
    let mut map = SecondaryMap::with_default(default);
    map.resize(length);
    map
}
