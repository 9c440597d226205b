//! Parses the IR. A semicolon starts a comment. A name that the text does not define is external.

use super::syntax::{Datum, Reader, Spelled, WHOLE};
use crate::abi::descriptor::Core;
use crate::ir::block::{Block, Exit, Inst};
use crate::ir::function::{Entry, Function};
use crate::ir::op::{ExitKind, Op};
use crate::ir::program::Program;
use crate::ir::symbols::{Completion, Definition, Descriptor, DescriptorKind, Symbols};
use crate::ir::value::{Constant, Type, Value, Values};
use crate::symbol::Symbol;
use cranelift_entity::EntityRef;

/// A line, with its number and without its comment.
type Line<'a> = (usize, &'a str);

pub fn parse(text: &str) -> Result<Program, String> {
    let lines = text.lines().map(|line| line.split(';').next().unwrap_or(line).trim_end());
    let mut lines = (1..).zip(lines).filter(|(_, line)| !line.is_empty()).peekable();
    let mut program = Program { whole: lines.next_if(|&(_, line)| line == WHOLE).is_some(), ..Program::default() };
    let lines: Vec<Line> = lines.collect();
    program.symbols.declare_runtime();
    let definitions = || lines.chunk_by(|_, (_, next)| next.starts_with(' '));
    // Symbols are numbered in the order of their definitions, which is the order that descriptors keep.
    for lines in definitions() {
        at(lines[0], |line| Heading::split(line).map(|heading| program.symbols.global(heading.name)))?;
    }
    for lines in definitions() {
        let (symbol, function) = at(lines[0], |line| declare(&mut program.symbols, Heading::split(line)?))?;
        if let Some(function) = function {
            let mut parser = Parser { symbols: &mut program.symbols, function };
            parser.body(&lines[1..])?;
            let function = parser.function;
            program.define(symbol, function);
        }
    }
    Ok(program)
}

fn at<'a, T>((number, line): Line<'a>, parse: impl FnOnce(&'a str) -> Option<T>) -> Result<T, String> {
    parse(line.trim_start()).ok_or_else(|| format!("line {number}: `{}` is not IR", line.trim_start()))
}

/// The first line of a definition.
struct Heading<'a> {
    exported: bool,
    kind: &'a str,
    name: &'a str,
    rest: &'a str,
}

impl Heading<'_> {
    fn split(line: &str) -> Option<Heading<'_>> {
        let unexported = line.strip_prefix("export ");
        let (kind, rest) = split_spelled(unexported.unwrap_or(line));
        let (name, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        (!name.is_empty()).then_some(Heading { exported: unexported.is_some(), kind, name, rest })
    }
}

/// Defines a symbol. For a function, returns one without blocks.
fn declare(symbols: &mut Symbols, heading: Heading) -> Option<(Symbol, Option<Function>)> {
    let symbol = symbols.global(heading.name);
    symbols.table[symbol].exported = heading.exported;
    let Some(entry) = read::<Entry>(symbols, heading.kind) else {
        let datum = read(symbols, heading.kind)?;
        let contents = items(heading.rest).map(|item| constant(symbols, item)).collect::<Option<_>>()?;
        symbols.table[symbol].definition = definition(datum, contents);
        return Some((symbol, None));
    };
    let mut function = Function::default();
    function.entry = entry;
    if let Some(results) = heading.rest.strip_prefix("->") {
        function.results = Some(items(results).map(|ty| read(symbols, ty)).collect::<Option<_>>()?);
    }
    symbols.table[symbol].definition = Definition::Function;
    Some((symbol, Some(function)))
}

fn definition(datum: Datum, contents: Box<[Constant]>) -> Definition {
    let descriptor = |kind, name: &str| {
        Definition::Descriptor(Box::new(Descriptor { kind, name: name.as_bytes().into(), module: None }))
    };
    let curried = |arity, completion| {
        descriptor(DescriptorKind::Curried { arity, flag: 0, number: None, completion, saturating: Vec::new() }, "")
    };
    match datum {
        Datum::Constructor { arity } => curried(arity, Completion::Never),
        Datum::Curried { arity } => curried(arity, Completion::Construct),
        Datum::Closure { arity, apply, full } => curried(arity, Completion::Call { apply, full, instance: None }),
        Datum::Record { pointers, unboxed, dictionary } => {
            let kind = DescriptorKind::Record { pointers, unboxed, types: Box::default(), nested: Vec::new() };
            descriptor(kind, if dictionary { Descriptor::DICTIONARY_SUFFIX } else { "" })
        }
        Datum::String { length } => Definition::String(vec![0; length as usize].into()),
        Datum::Node(form) => Definition::Node(form, contents),
    }
}

struct Parser<'a> {
    symbols: &'a mut Symbols,
    function: Function,
}

impl Parser<'_> {
    fn body(&mut self, lines: &[Line]) -> Result<(), String> {
        // Values keep their numbers, so all are made before the first constant.
        for &line in lines {
            at(line, |line| self.definitions(defined_in(line)))?;
        }
        lines.iter().try_for_each(|&line| at(line, |line| self.line(line)))
    }

    fn line(&mut self, line: &str) -> Option<()> {
        let defined = self.definitions(defined_in(line))?;
        if let Some(stage) = line.strip_prefix("stage ") {
            self.function.stage = read(self.symbols, stage)?;
        } else if let Some(table) = line.strip_prefix("table ") {
            self.function.tables.push(items(table).map(|position| position.parse().ok()).collect::<Option<_>>()?);
        } else if line.ends_with("):") {
            let block = self.function.new_block([]);
            self.function[block].params = defined;
            line.starts_with(&format!("{block}(")).then_some(())?;
        } else {
            self.statement(line.split_once(" = ").map_or(line, |(_, statement)| statement), &defined)?;
        }
        Some(())
    }

    fn statement(&mut self, text: &str, results: &[Value]) -> Option<()> {
        let mut parts = text.split(" -> ");
        let (operation, operands) = split_spelled(parts.next()?);
        let args = items(operands).map(|operand| self.operand(operand)).collect::<Option<Values>>()?;
        let targets: Vec<Block> = parts.map(|target| numbered(target, 'b')).collect::<Option<_>>()?;
        let block = self.function.blocks.keys().next_back()?;
        match read::<Op>(self.symbols, operation) {
            Some(op) => self.function[block].insts.push(Inst::new(op, &args, results)),
            None => self.function[block].exit = Exit::new(read::<ExitKind>(self.symbols, operation)?, &args, &targets),
        }
        Some(())
    }

    fn definitions(&mut self, text: &str) -> Option<Values> {
        let define = |definition: &str| {
            let (name, ty) = definition.split_once(": ")?;
            let value: Value = numbered(name, 'v')?;
            while !self.function.values.is_valid(value) {
                self.function.new_value(Type::Word);
            }
            self.function.values[value].ty = read(self.symbols, ty)?;
            Some(value)
        };
        items(text).map(define).collect()
    }

    fn operand(&mut self, text: &str) -> Option<Value> {
        match numbered(text, 'v') {
            Some(value) => self.function.values.get(value).filter(|data| data.constant.is_none()).map(|_| value),
            None => Some(self.function.intern(constant(self.symbols, text)?)),
        }
    }
}

/// The part of a line that lists a block's parameters or an instruction's results.
fn defined_in(line: &str) -> &str {
    let params = line.strip_suffix("):").and_then(|line| line.split_once('(')).map(|(_, params)| params);
    params.or(line.split_once(" = ").map(|(results, _)| results)).unwrap_or("")
}

/// Splits off a name with its attributes.
fn split_spelled(text: &str) -> (&str, &str) {
    let end = text.find(']').map(|bracket| bracket + 1).or(text.find(' ')).unwrap_or(text.len());
    (&text[..end], text[end..].trim_start())
}

fn read<T: Spelled>(symbols: &mut Symbols, text: &str) -> Option<T> {
    let words: Vec<_> = text.split(['[', ' ', ']']).filter(|word| !word.is_empty()).collect();
    let mut reader = Reader { symbols, words: &words };
    T::read("", &mut reader).filter(|_| reader.words.is_empty())
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn numbered<T: EntityRef>(text: &str, letter: char) -> Option<T> {
    Some(T::new(text.strip_prefix(letter)?.parse::<u32>().ok()? as usize))
}

fn place(symbols: &mut Symbols, text: &str) -> Option<(Symbol, i32)> {
    let (name, offset) = text.find(['+', '-']).map_or((text, "0"), |sign| text.split_at(sign));
    Some((symbols.global(name), offset.parse().ok()?))
}

fn constant(symbols: &mut Symbols, text: &str) -> Option<Constant> {
    if let Some((from, to)) = text.strip_prefix("distance(").and_then(|text| text.strip_suffix(')')?.split_once(':')) {
        let (to, offset) = place(symbols, to)?;
        return Some(Constant::Distance { from: symbols.global(from), to, offset });
    }
    if let Some((kind, bits)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        let core = Core::ALL.into_iter().find(|core| kind.strip_prefix('@') == Some(core.label()));
        let bits = bits.parse().ok()?;
        return core.map(|core| Constant::Boxed(core, bits)).or((kind == "nan").then_some(Constant::Real(bits)));
    }
    if let Some(named) = text.strip_prefix(['&', '@']) {
        let (symbol, offset) = place(symbols, named)?;
        let kind = if text.starts_with('&') { Constant::Address } else { Constant::Node };
        return Some(kind(symbol, offset));
    }
    let real = || text.parse().ok().map(|real: f64| Constant::Real(real.to_bits()));
    if text == "_" { Some(Constant::Undefined) } else { text.parse().ok().map(Constant::Int).or_else(real) }
}
