//! Prints the IR.

use super::syntax::{Datum, Spelled, WHOLE, Writer};
use crate::ir::function::Function;
use crate::ir::op::Stage;
use crate::ir::program::Program;
use crate::ir::symbols::{Completion, Definition, DescriptorKind, Symbols};
use crate::ir::value::{Constant, Value};
use crate::symbol::Symbol;
use std::fmt::{self, Display, Formatter};

impl Display for Program {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.whole {
            writeln!(out, "{WHOLE}")?;
        }
        let (reachable, mut has_data) = (self.reachable(), false);
        for (symbol, data) in self.symbols.table.iter().filter(|&(symbol, _)| reachable[symbol]) {
            if let Some((datum, contents)) = datum(&data.definition) {
                let contents = contents.iter().map(|&part| constant(&self.symbols, part));
                writeln!(out, "{}{}", heading(&self.symbols, symbol, datum), list(contents))?;
                has_data = true;
            }
        }
        if has_data {
            writeln!(out)?;
        }
        self.functions().try_for_each(|(symbol, function)| writeln!(out, "{}", function.display(&self.symbols, symbol)))
    }
}

impl Function {
    pub fn display<'a>(&'a self, symbols: &'a Symbols, symbol: Symbol) -> impl Display + 'a {
        Printer { symbols, symbol, function: self }
    }
}

struct Printer<'a> {
    symbols: &'a Symbols,
    symbol: Symbol,
    function: &'a Function,
}

impl Display for Printer<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Printer { symbols, symbol, function } = *self;
        write!(out, "{}", heading(symbols, symbol, function.entry))?;
        if let Some(results) = &function.results {
            write!(out, " ->{}", list(results.iter().map(|&ty| spell(symbols, ty))))?;
        }
        writeln!(out)?;
        if function.stage != Stage::Graph {
            writeln!(out, "  stage {}", spell(symbols, function.stage))?;
        }
        for table in &function.tables {
            writeln!(out, "  table{}", list(table.iter().map(u32::to_string)))?;
        }
        for (block, data) in &function.blocks {
            writeln!(out, "  {block}({}):", self.definitions(&data.params))?;
            for inst in &data.insts {
                let assignment = if inst.results.is_empty() { "" } else { " = " };
                let results = self.definitions(&inst.results);
                writeln!(out, "    {results}{assignment}{}{}", spell(symbols, inst.op), self.uses(&inst.args))?;
            }
            let targets: String = data.exit.targets.iter().map(|target| format!(" -> {target}")).collect();
            writeln!(out, "    {}{}{targets}", spell(symbols, data.exit.kind), self.uses(&data.exit.args))?;
        }
        Ok(())
    }
}

impl Printer<'_> {
    fn definitions(&self, values: &[Value]) -> String {
        let show = |&value: &Value| format!("{value}: {}", spell(self.symbols, self.function.ty(value)));
        values.iter().map(show).collect::<Vec<_>>().join(", ")
    }

    fn uses(&self, values: &[Value]) -> String {
        list(values.iter().map(|&value| match self.function.constant(value) {
            Some(known) => constant(self.symbols, known),
            None => value.to_string(),
        }))
    }
}

/// Each item after a space, with commas between them.
fn list(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!(" {item}")).collect::<Vec<_>>().join(",")
}

fn spell(symbols: &Symbols, item: impl Spelled) -> String {
    let mut writer = Writer { symbols, words: Vec::new() };
    item.write("", &mut writer);
    match &writer.words[..] {
        [name, attributes @ ..] if !attributes.is_empty() => format!("{name}[{}]", attributes.join(" ")),
        words => words.concat(),
    }
}

fn heading(symbols: &Symbols, symbol: Symbol, kind: impl Spelled) -> String {
    let export = if symbols[symbol].exported { "export " } else { "" };
    format!("{export}{} {}", spell(symbols, kind), symbols[symbol].name)
}

fn constant(symbols: &Symbols, constant: Constant) -> String {
    let place = |symbol: Symbol, offset: i32| match offset {
        0 => symbols[symbol].name.clone(),
        _ => format!("{}{offset:+}", symbols[symbol].name),
    };
    match constant {
        Constant::Int(number) => number.to_string(),
        Constant::Real(bits) if f64::from_bits(bits).is_nan() => format!("nan({bits})"),
        Constant::Real(bits) => format!("{:?}", f64::from_bits(bits)),
        Constant::Address(symbol, offset) => format!("&{}", place(symbol, offset)),
        Constant::Node(symbol, offset) => format!("@{}", place(symbol, offset)),
        Constant::Distance { from, to, offset } => format!("distance({}:{})", place(from, 0), place(to, offset)),
        Constant::Boxed(core, bits) => format!("@{}({bits})", core.label()),
        Constant::Undefined => "_".to_owned(),
    }
}

fn datum(definition: &Definition) -> Option<(Datum, &[Constant])> {
    let datum = match definition {
        Definition::Node(form, contents) => return Some((Datum::Node(*form), contents)),
        Definition::String(bytes) => Datum::String { length: bytes.len() as u32 },
        Definition::Descriptor(descriptor) => match descriptor.kind {
            DescriptorKind::Curried { arity, ref completion, .. } => match *completion {
                Completion::Never => Datum::Constructor { arity },
                Completion::Construct => Datum::Curried { arity },
                Completion::Call { apply, full, .. } => Datum::Closure { arity, apply, full },
            },
            DescriptorKind::Record { pointers, unboxed, .. } => {
                Datum::Record { pointers, unboxed, dictionary: descriptor.is_dictionary() }
            }
            DescriptorKind::Named { .. } | DescriptorKind::Selector { .. } => return None,
        },
        Definition::External | Definition::Function | Definition::Text(_) | Definition::Caf { .. } => return None,
    };
    Some((datum, &[]))
}
