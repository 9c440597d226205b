//! Nodes, and the instructions that build, overwrite, read and test them.

use abc_parser::{Directive, Instruction, Label};

use super::arithmetic::{real_of, words_of};
use super::link::Address;
use super::{Machine, Step};

/// An index into the heap.
pub type Pointer = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Head {
    Thunk(Address),
    /// A thunk whose value is that of its one field.
    Alias,
    /// With its descriptor.
    Value(Address),
}

#[derive(Clone)]
pub struct Node {
    pub head: Head,
    pub a: Vec<Pointer>,
    pub b: Vec<i32>,
    /// The descriptor of the elements of an unboxed array.
    pub element: Option<Address>,
}

/// A node's first word has its descriptor's address, above the number of arguments, above the bits that tell a value
/// from a thunk.
const ADDRESS_SHIFT: u32 = 10;
const ARGUMENTS_SHIFT: u32 = 2;
const VALUE_BIT: i32 = 2;
const THUNK_BIT: i32 = 1;

fn first_word(descriptor: Address, arguments: usize) -> i32 {
    (descriptor << ADDRESS_SHIFT | arguments << ARGUMENTS_SHIFT) as i32 | VALUE_BIT
}

pub fn descriptor_in(word: i32) -> Address {
    word as usize >> ADDRESS_SHIFT
}

impl Node {
    pub fn new(head: Head, a: Vec<Pointer>, b: Vec<i32>) -> Self {
        Node { head, a, b, element: None }
    }

    pub fn is_evaluated(&self) -> bool {
        matches!(self.head, Head::Value(_))
    }

    /// Of a string.
    pub fn bytes(&self) -> Vec<u8> {
        self.b[1..][..self.b[0] as usize].iter().map(|&word| word as u8).collect()
    }

    pub fn descriptor(&self) -> Address {
        let Head::Value(descriptor) = self.head else { panic!("a node is read before it is evaluated") };
        descriptor
    }
}

impl Machine<'_> {
    pub fn node(&self, offset: u32) -> &Node {
        &self.heap[self.a.at(offset)]
    }

    pub fn push_new(&mut self, node: Node) {
        self.a.push(self.heap.len());
        self.heap.push(node);
    }

    /// A node of one of the descriptors of `_system`.
    pub fn basic(&self, descriptor: &str, words: &[i32]) -> Node {
        Node::new(Head::Value(self.code.exported(descriptor)), Vec::new(), words.into())
    }

    /// A node whose evaluation is a cycle.
    pub fn black_hole(&self) -> Node {
        Node::new(Head::Thunk(self.code.exported("_cycle_in_spine")), Vec::new(), Vec::new())
    }

    pub fn descriptor_word(&self, descriptor: Label, arity: u32) -> i32 {
        first_word(self.address(descriptor), arity as usize)
    }

    pub fn is_record(&self, node: &Node) -> bool {
        matches!(self.code.directive(node.descriptor()), Directive::Record { .. })
    }

    fn descriptor_word_of(&self, offset: u32) -> i32 {
        let node = self.node(offset);
        first_word(node.descriptor(), if self.is_record(node) { 0 } else { node.a.len() })
    }

    fn popped(&mut self, head: Head, a_size: u32, b_size: u32) -> Node {
        Node::new(head, self.a.pop_all(a_size), self.b.pop_all(b_size))
    }

    /// What an instruction builds, or fills a node with.
    fn contents(&mut self, instruction: &Instruction) -> Option<Node> {
        use Instruction::*;
        Some(match *instruction {
            Create { .. } => self.black_hole(),
            Build { descriptor, arity, entry } | Fill { descriptor, arity, entry, .. } => {
                let head = match self.code.name(self.here, entry) {
                    "_hnf" => Head::Value(self.address(descriptor.unwrap())),
                    _ => Head::Thunk(self.address(entry)),
                };
                self.popped(head, arity.try_into().unwrap_or(1), 0)
            }
            BuildU { a_size, b_size, entry, .. } | FillU { a_size, b_size, entry, .. } => {
                self.popped(Head::Thunk(self.address(entry)), a_size, b_size)
            }
            BuildH { descriptor, arity } | FillH { descriptor, arity, .. } => {
                self.popped(Head::Value(self.address(descriptor)), arity, 0)
            }
            BuildHR { descriptor, a_size, b_size } => {
                self.popped(Head::Value(self.address(descriptor)), a_size, b_size)
            }
            BuildR { descriptor, a_size, b_size, a_offset, b_offset }
            | FillR { descriptor, a_size, b_size, a_offset, b_offset, .. } => Node::new(
                Head::Value(self.address(descriptor)),
                self.a.peek_all(a_offset, a_size),
                self.b.peek_all(b_offset, b_size),
            ),
            BuildBool { value } | FillBool { value, .. } => self.basic("BOOL", &[value.into()]),
            BuildChar { value } | FillChar { value, .. } => self.basic("CHAR", &[value.into()]),
            BuildInt { value } | FillInt { value, .. } => self.basic("INT", &[value]),
            BuildReal { value } | FillReal { value, .. } => self.basic("REAL", &words_of(value)),
            BuildBoolB { offset } | FillBoolB { offset, .. } => self.basic("BOOL", &[self.b.at(offset)]),
            BuildCharB { offset } | FillCharB { offset, .. } => self.basic("CHAR", &[self.b.at(offset)]),
            BuildIntB { offset } | FillIntB { offset, .. } => self.basic("INT", &[self.b.at(offset)]),
            BuildRealB { offset } | FillRealB { offset, .. } => self.basic("REAL", &self.b.peek_all(offset, 2)),
            BuildFileB { offset } | FillFileB { offset, .. } => self.basic("FILE", &self.b.peek_all(offset, 2)),
            FillA { from, to } if self.node(from).is_evaluated() || self.a.at(from) == self.a.at(to) => {
                self.node(from).clone()
            }
            // On a cycle the source may not even be filled yet, so a copy would miss its value.
            FillA { from, .. } => Node::new(Head::Alias, vec![self.a.at(from)], Vec::new()),
            _ => return None,
        })
    }

    pub fn node_step(&mut self, instruction: &Instruction) -> Step {
        use Instruction::*;
        let target = match *instruction {
            Fill { node, .. }
            | FillU { node, .. }
            | FillH { node, .. }
            | FillR { node, .. }
            | FillA { to: node, .. }
            | FillBool { node, .. }
            | FillChar { node, .. }
            | FillInt { node, .. }
            | FillReal { node, .. }
            | FillBoolB { node, .. }
            | FillCharB { node, .. }
            | FillIntB { node, .. }
            | FillRealB { node, .. }
            | FillFileB { node, .. } => Some(self.a.at(node)),
            _ => None,
        };
        match (self.contents(instruction), target) {
            (Some(node), Some(target)) => self.heap[target] = node,
            (Some(node), None) => self.push_new(node),
            (None, _) => return self.partial_fill(instruction),
        }
        Ok(())
    }

    fn partial_fill(&mut self, instruction: &Instruction) -> Step {
        use Instruction::*;
        let value = |label: Option<Label>| label.map(|label| Head::Value(self.address(label)));
        let thunk = |label: Option<Label>| label.map(|label| Head::Thunk(self.address(label)));
        let (head, sizes, node, mask) = match *instruction {
            Fill1 { descriptor, arity, node, ref mask } | Fill2 { descriptor, arity, node, ref mask } => {
                (value(descriptor), (arity, 0), node, mask)
            }
            Fill1R { descriptor, a_size, b_size, node, ref mask }
            | Fill2R { descriptor, a_size, b_size, node, ref mask } => {
                (value(descriptor), (a_size, b_size), node, mask)
            }
            Fill3 { descriptor, arity, node, ref mask } => (value(Some(descriptor)), (arity, 0), node, mask),
            Fill3R { descriptor, a_size, b_size, node, ref mask } => {
                (value(Some(descriptor)), (a_size, b_size), node, mask)
            }
            FillCp { arity, entry, node, ref mask, .. } => {
                (thunk(entry), (arity.try_into().unwrap_or(1), 0), node, mask)
            }
            FillCpU { a_size, b_size, entry, node, ref mask, .. } => (thunk(entry), (a_size, b_size), node, mask),
            _ => return self.reading_step(instruction),
        };
        let (target, mut mask) = (self.a.at(node), mask.bits().to_vec());
        if matches!(instruction, Fill3 { .. } | Fill3R { .. }) {
            self.heap[target] = self.heap[self.a.pop()].clone();
            mask.insert(0, true);
        }
        let (node, mut mask) = (&mut self.heap[target], mask.into_iter());
        if mask.next() == Some(true) {
            node.head = head.unwrap();
        }
        // A word that is not written keeps its place, whatever the number of pointers becomes.
        let mut words: Vec<_> = node.a.iter().map(|&pointer| pointer as i32).chain(node.b.iter().copied()).collect();
        words.resize((sizes.0 + sizes.1) as usize, 0);
        node.b = words.split_off(sizes.0 as usize);
        node.a = words.into_iter().map(|word| word as Pointer).collect();
        node.a.iter_mut().filter(|_| mask.next() == Some(true)).for_each(|field| *field = self.a.pop());
        node.b.iter_mut().filter(|_| mask.next() == Some(true)).for_each(|field| *field = self.b.pop());
        Ok(())
    }

    /// Pushes some pointers and some words of a node, each given as the number of the first and a count.
    fn push_fields(&mut self, node: Pointer, a: (u32, u32), b: (u32, u32)) {
        let range = |(first, count): (u32, u32)| {
            if count == 0 { 0..0 } else { first as usize - 1..(first - 1 + count) as usize }
        };
        self.a.push_all(&self.heap[node].a[range(a)]);
        self.b.push_all(&self.heap[node].b[range(b)]);
    }

    fn replace_by_fields(&mut self, a: (u32, u32), b: (u32, u32)) {
        let node = self.a.pop();
        self.push_fields(node, a, b);
    }

    fn open_thunk(&mut self, black_hole: Option<Label>, a_size: u32, b_size: u32) {
        let thunk = self.a.at(0);
        self.push_fields(thunk, (1, a_size), (1, b_size));
        if let Some(label) = black_hole {
            self.heap[thunk] = self.popped(Head::Thunk(self.address(label)), 0, 0);
        }
    }

    fn reading_step(&mut self, instruction: &Instruction) -> Step {
        use Instruction::*;
        const NONE: (u32, u32) = (1, 0);
        match *instruction {
            PushBoolA { node } | PushCharA { node } | PushIntA { node } => {
                self.push_fields(self.a.at(node), NONE, (1, 1))
            }
            PushRealA { node } | PushFileA { node } => self.push_fields(self.a.at(node), NONE, (1, 2)),
            PushArrayA { node } | PushArray { node } => self.push_fields(self.a.at(node), (1, 1), NONE),
            PushDescA { node } if !self.node(node).is_evaluated() => self.b.push(THUNK_BIT),
            PushDescA { node } if self.indirections.contains(&self.a.at(node)) => self.b.push(THUNK_BIT),
            PushDescA { node } => self.b.push(self.descriptor_word_of(node)),
            PushNode { black_hole, arity } => self.open_thunk(black_hole, arity, 0),
            PushNodeU { black_hole, a_size, b_size } => self.open_thunk(black_hole, a_size, b_size),
            PushArg { node, argument, .. } => self.push_fields(self.a.at(node), (argument, 1), NONE),
            PushArgB { node } => {
                let argument = self.b.pop_all(2)[0] as u32;
                self.push_fields(self.a.at(node), (argument, 1), NONE);
            }
            PushArgs { node, count, .. } | PushArgsU { node, count, .. } => {
                self.push_fields(self.a.at(node), (1, count), NONE)
            }
            ReplArg { argument, .. } => self.replace_by_fields((argument, 1), NONE),
            ReplArgs { count, .. } => self.replace_by_fields((1, count), NONE),
            ReplArgsB => {
                let count = self.b.pop_all(2)[0] as u32;
                self.replace_by_fields((1, count), NONE);
            }
            PushRArgs { node, a_size, b_size } | PushRArgsU { node, a_size, b_size } => {
                self.push_fields(self.a.at(node), (1, a_size), (1, b_size))
            }
            PushRArgsA { node, first, count, .. } => self.push_fields(self.a.at(node), (first, count), NONE),
            PushRArgsB { node, first, count, .. } => self.push_fields(self.a.at(node), NONE, (first, count)),
            PushRArgU { node, a_first, a_count, b_first, b_count, .. } => {
                self.push_fields(self.a.at(node), (a_first, a_count), (b_first, b_count))
            }
            ReplRArgs { a_size, b_size } => self.replace_by_fields((1, a_size), (1, b_size)),
            ReplRArgsA { first, count, .. } => self.replace_by_fields((first, count), NONE),
            GetNodeArity { node } => self.b.push(self.node(node).a.len() as i32),
            GetDescArity { node } => self.b.push(self.code.signature(self.node(node).descriptor()).0 as i32),
            PushDesc { descriptor } => self.b.push(self.descriptor_word(descriptor, 0)),
            PushAB { node } => self.b.push(self.a.at(node) as i32),
            PushBA { offset } => self.a.push(self.b.at(offset) as Pointer),

            TestCaf { caf } => self.b.push(self.cafs.contains_key(&self.address(caf)).into()),
            PushCaf { caf, .. } => {
                let (a, b) = &self.cafs[&self.address(caf)];
                self.a.push_all(a);
                self.b.push_all(b);
            }
            FillCaf { caf, a_size, b_size } => {
                self.cafs.insert(self.address(caf), (self.a.peek_all(0, a_size), self.b.peek_all(0, b_size)));
            }
            _ => return self.testing_step(instruction),
        }
        Ok(())
    }

    fn testing_step(&mut self, instruction: &Instruction) -> Step {
        use Instruction::*;
        let holds = match *instruction {
            EqDesc { descriptor, arity, node } => {
                self.descriptor_word_of(node) == self.descriptor_word(descriptor, arity)
            }
            EqDescB { descriptor, arity } => self.b.pop() == self.descriptor_word(descriptor, arity),
            EqDB { descriptor, arity } => self.b.at(0) == self.descriptor_word(descriptor, arity),
            EqNullDesc { descriptor, node } => self.node(node).descriptor() == self.address(descriptor),
            EqSymbol { first, second } => {
                self.descriptor_word_of(first) == self.descriptor_word_of(second)
                    && (self.is_record(self.node(first)) || self.node(first).b == self.node(second).b)
            }
            EqBoolA { value, node } => (self.node(node).b[0] != 0) == value,
            EqCharA { value, node } => self.node(node).b[0] == value.into(),
            EqIntA { value, node } => self.node(node).b[0] == value,
            EqRealA { value, node } => real_of(&self.node(node).b) == value,
            IsRecord { node } => self.is_record(self.node(node)),
            _ => return self.arithmetic_step(instruction),
        };
        self.b.push(holds.into());
        Ok(())
    }
}
