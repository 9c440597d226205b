//! Builds an array whose elements are all constants once, in read-only memory. That is an array denotation,
//! which ABC spells as a new array and an update for each element.
//!
//! Neither ABC nor a CAF says that an array is never written: code blocks and C may write to any. So the table itself
//! is used only where [`Flow`] shows that it is only read, and else the program gets a copy. The table points
//! only at static nodes, which never change, and takes no heap.

use crate::abi::descriptor::Core;
use crate::abi::{WORD, node};
use crate::analysis::array_flow::Flow;
use crate::ir::*;
use crate::isa::Width;
use rustc_hash::FxHashMap;

/// The updates of a shorter array take little more code than the call that copies it, and less time.
const LEAST_COPIED: usize = 16;

pub fn make_tables(program: &mut Program) {
    let found: Vec<_> = program.functions().map(|(symbol, function)| (symbol, denotations(function))).collect();
    if found.iter().all(|(_, denotations)| denotations.is_empty()) {
        return;
    }
    let mut tables = FxHashMap::default();
    let flow = Flow::of(program);
    let is_only_read =
        |symbol, denotation: &Denotation| flow.is_only_read(program, symbol, denotation.array, denotation.size);
    let judge = |(symbol, denotations): (Symbol, Vec<_>)| {
        let judged = denotations.into_iter().map(|denotation| (is_only_read(symbol, &denotation), denotation));
        (symbol, judged.filter(|(is_only_read, denotation)| *is_only_read || denotation.size >= LEAST_COPIED).collect())
    };
    let judged: Vec<(_, Vec<_>)> = found.into_iter().map(judge).collect();
    for (symbol, denotations) in judged.into_iter().filter(|entry| !entry.1.is_empty()) {
        let function = program.functions[symbol].as_deref_mut().expect("the function is defined");
        let mut by_array = FxHashMap::default();
        for (is_only_read, denotation) in denotations {
            let (name, definition) = (format!("table.{}", tables.len()), denotation.definition(&program.symbols));
            let table = *tables
                .entry((denotation.elements, denotation.descriptor, denotation.values.clone()))
                .or_insert_with(|| program.symbols.add(name, definition, None));
            by_array.insert(denotation.array, (table, is_only_read, denotation));
        }
        use_tables(function, by_array);
    }
}

struct Denotation {
    array: Value,
    elements: Elements,
    descriptor: Constant,
    size: usize,
    values: Box<[Constant]>,
}

/// A new array that so far has had only updates with constants, each of another element.
struct Unfinished {
    elements: Elements,
    descriptor: Constant,
    size: usize,
    written: FxHashMap<usize, Constant>,
}

fn denotations(function: &Function) -> Vec<Denotation> {
    let mut found = Vec::new();
    for block in function.blocks.values() {
        let mut unfinished: FxHashMap<Value, Unfinished> = FxHashMap::default();
        for inst in &block.insts {
            match inst.view() {
                View::Size { .. } => continue,
                View::Update { access, array, index, value } => {
                    if let Some(filling) = unfinished.get_mut(&array)
                        && filling.write(access, function.constant(index), function.constant(value)).is_some()
                    {
                        if filling.written.len() == filling.size {
                            found.extend(unfinished.remove(&array).map(|filled| filled.finish(array)));
                        }
                        continue;
                    }
                }
                View::NewArray { elements, size, descriptor, .. } => {
                    if let (Some(size @ 1..), Some(descriptor)) = (function.as_int(size), function.constant(descriptor))
                    {
                        let (size, written) = (size as usize, FxHashMap::default());
                        unfinished.insert(inst.result(), Unfinished { elements, descriptor, size, written });
                    }
                }
                _ => {}
            }
            if !unfinished.is_empty() {
                inst.args.iter().for_each(|arg| _ = unfinished.remove(arg));
            }
        }
    }
    found
}

impl Unfinished {
    /// None unless the update gives a whole element its first value.
    fn write(&mut self, access: Access, index: Option<Constant>, value: Option<Constant>) -> Option<()> {
        let (offset, stride) = match self.elements {
            Elements::Nodes => (node::ARRAY_ELEMENTS, WORD as u16),
            Elements::Characters => (node::STRING_BYTES, 1),
            Elements::Unboxed(stride) => (node::ARRAY_ELEMENTS, stride),
        };
        let bytes = match (value?, access.width) {
            (Constant::Real(_), _) => 2 * WORD,
            (Constant::Node(..) | Constant::Boxed(..), _) if self.elements == Elements::Nodes => WORD,
            (Constant::Int(_), Width::Word) => WORD,
            (Constant::Int(_), Width::Byte) => 1,
            _ => return None,
        };
        let Constant::Int(index @ 0..) = index? else { return None };
        let is_whole = (access.offset, access.stride) == (offset, stride) && bytes == i32::from(stride);
        (is_whole && (index as usize) < self.size && self.written.insert(index as usize, value?).is_none())
            .then_some(())
    }

    fn finish(self, array: Value) -> Denotation {
        let Unfinished { elements, descriptor, size, written } = self;
        let values = (0..size).map(|index| written[&index]).collect();
        Denotation { array, elements, descriptor, size, values }
    }
}

impl Denotation {
    fn definition(&self, symbols: &Symbols) -> Definition {
        let byte = |value: &Constant| if let Constant::Int(word) = *value { word as u8 } else { 0 };
        let packed = |bytes: &[Constant]| {
            Constant::Int(bytes.iter().map(byte).rfold(0, |word, byte| word << u8::BITS | i32::from(byte)))
        };
        let mut contents = vec![symbols.core_header(Core::Array), Constant::Int(self.size as i32), self.descriptor];
        match self.elements {
            Elements::Characters => return Definition::String(self.values.iter().map(byte).collect()),
            Elements::Unboxed(1) => contents.extend(self.values.chunks(WORD as usize).map(packed)),
            Elements::Unboxed(_) | Elements::Nodes => contents.extend(&self.values),
        }
        Definition::Node(Form::Inline, contents.into())
    }

    /// Emits the call that makes a copy of the table in the heap.
    fn copy(&self, code: &mut Builder, table: Symbol) -> Value {
        let array =
            |bytes: i32| vec![Constant::Address(table, node::ARRAY_ELEMENTS), self.descriptor, Constant::Int(bytes)];
        let (routine, args) = match self.elements {
            Elements::Unboxed(bytes) => (Routine::ArrayFromC, array(bytes.into())),
            Elements::Nodes => (Routine::ArrayFromC, array(WORD)),
            Elements::Characters => (Routine::StringFromC, vec![Constant::Address(table, node::ARRAY_SIZE)]),
        };
        let args: Values = args.into_iter().map(|constant| code.constant(constant)).collect();
        code.call(Callee::Routine(routine), &args)
    }
}

/// By array: its table, whether that can stand for it, and its denotation.
fn use_tables(function: &mut Function, tables: FxHashMap<Value, (Symbol, bool, Denotation)>) {
    let mut replacements = Replacements::default();
    let mut updates_left: FxHashMap<_, _> = tables.iter().map(|(&array, table)| (array, table.2.size)).collect();
    Builder::rewrite(function, |code, inst| match inst.view() {
        View::NewArray { .. } if tables.contains_key(&inst.result()) => {
            let (table, is_only_read, ref denotation) = tables[&inst.result()];
            let array =
                if is_only_read { code.constant(Constant::Node(table, 0)) } else { denotation.copy(code, table) };
            replacements.insert(inst.result(), array);
        }
        View::Size { array } if updates_left.get(&array).is_some_and(|&left| left > 0) => {
            replacements.insert(inst.result(), code.int(tables[&array].2.size as i32));
        }
        View::Update { array, .. } if updates_left.get(&array).is_some_and(|&left| left > 0) => {
            updates_left.entry(array).and_modify(|left| *left -= 1);
        }
        _ => code.push(inst),
    });
    function.substitute(&replacements);
}
