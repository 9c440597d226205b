//! From the bytes of a file to a module. Each distinct line is parsed once.

use std::ops::Range;

use encoding_rs::mem::decode_latin1;
use rustc_hash::FxHashMap;

use crate::label_operand::mention;
use crate::module::StoredLine;
use crate::source::source_lines;
use crate::tokens::{Fault, Read, Rule, Token, Tokens};
use crate::{Description, Diagnostic, Diagnostics, Directive, Header, Instruction, Item, Module};
use crate::{MAX_DIAGNOSTICS, MAX_INPUT_BYTES};

/// Parses an ABC file.
pub fn parse(bytes: &[u8]) -> Result<Module, Diagnostics> {
    parse_until(bytes, Stage::End)
}

/// Parses an ABC file up to the item after `.endinfo`, which is where `.module` stands.
pub fn parse_header(bytes: &[u8]) -> Result<Header, Diagnostics> {
    parse_until(bytes, Stage::Body).map(|module| module.header)
}

/// How far through the file the parser is.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Stage {
    #[default]
    BeforeComp,
    Header,
    AfterEndInfo,
    Body,
    End,
}

fn parse_until(bytes: &[u8], last: Stage) -> Result<Module, Diagnostics> {
    if bytes.len() > MAX_INPUT_BYTES {
        return Err(
            Diagnostic::new(0, format!("the file is larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20)).into()
        );
    }
    let mut parser = Parser::default();
    let mut errors = Vec::new();
    let mut last_line = 0;
    for (number, line) in (1..).zip(source_lines(bytes)) {
        last_line = number;
        match parser.line(number, line) {
            Ok(()) if parser.stage >= last => break,
            Ok(()) => {}
            Err(error) if parser.stage == Stage::BeforeComp => return Err(before_comp(error, line).into()),
            Err(error) => errors.push(error),
        }
        if errors.len() > MAX_DIAGNOSTICS {
            return Err(errors.into());
        }
    }
    match parser.stage {
        Stage::BeforeComp => errors.push(Diagnostic::new(0, "the file is empty: it holds no ABC code")),
        Stage::Header => errors.push(Diagnostic::new(last_line, "the file is cut short: its header has no `.endinfo`")),
        _ => {}
    }
    if errors.is_empty() { Ok(parser.module) } else { Err(errors.into()) }
}

/// Without a `.comp` the file is something else, and more errors would be noise.
fn before_comp(error: Diagnostic, line: &[u8]) -> Diagnostic {
    if line.starts_with(b".comp") && line.contains(&b'\r') {
        return Diagnostic::new(0, "the lines of this file end in a carriage return alone, and ABC needs line feeds");
    }
    if line.starts_with(b".comp") {
        return error;
    }
    Diagnostic::new(error.line, "this is not an ABC file: it does not start with `.comp`")
        .with_help("ABC is the 8-bit text that the Clean compiler writes into `Clean System Files`")
}

#[derive(Default)]
struct Parser<'a> {
    module: Module,
    /// The items of each line seen so far.
    seen: FxHashMap<&'a [u8], Range<u32>>,
    stage: Stage,
}

impl<'a> Parser<'a> {
    fn line(&mut self, number: u32, line: &'a [u8]) -> Result<(), Diagnostic> {
        let items = match self.seen.get(line) {
            Some(items) => items.clone(),
            None => self.new_line(number, line)?,
        };
        self.module.lines.extend(items.map(|item| StoredLine { number, item }));
        Ok(())
    }

    fn new_line(&mut self, number: u32, line: &'a [u8]) -> Result<Range<u32>, Diagnostic> {
        let text = decode_latin1(line);
        let first = self.module.items.len();
        read_items(&text, &mut self.module).map_err(|fault| locate(*fault, number, &text))?;
        let items = first as u32..self.module.items.len() as u32;
        self.seen.insert(line, items.clone());
        for index in first..self.module.items.len() {
            self.follow(index).map_err(|message| Diagnostic::new(number, message))?;
        }
        Ok(items)
    }

    /// Takes account of a new item.
    fn follow(&mut self, index: usize) -> Result<(), &'static str> {
        let item = &self.module.items[index];
        self.stage = match (self.stage, item) {
            (Stage::BeforeComp, Item::Directive(Directive::Comp { .. })) => Stage::Header,
            (_, Item::Directive(Directive::Comp { .. })) | (Stage::BeforeComp, _) => {
                return Err("`.comp` must be the first line, and only that");
            }
            (Stage::Header, Item::Directive(Directive::EndInfo)) => Stage::AfterEndInfo,
            (Stage::Header, _) => Stage::Header,
            _ => Stage::Body,
        };
        if let Item::Directive(directive) = item {
            self.module.header.record(directive, &self.module.labels);
            // After these, a line seen before can mean something else.
            if matches!(directive, Directive::Comp { .. } | Directive::NewLocalLabel { .. }) {
                self.seen = FxHashMap::default();
            }
        }
        Ok(())
    }
}

/// Adds the line's label and its instruction or directive, if it has them, to the module's items.
pub(crate) fn read_items(line: &str, module: &mut Module) -> Read<()> {
    let mut tokens = Tokens::new(line, &mut module.labels, module.header.is_64_bit())?;
    let first = tokens.peek();
    if first.rule == Rule::label {
        tokens.advance();
        module.items.push(Item::Label(mention(tokens.labels, first)?));
    }
    if !tokens.at_end() {
        let item = read_operation(&mut tokens).map_err(|mut fault| {
            if first.rule == Rule::label && describe(first.text).is_some() {
                fault.help = Some(format!("indent {}: a word in the first column is a label", first.quoted()));
            }
            fault
        })?;
        match tokens.wide_int {
            Some(literal) => module
                .items
                .extend([Item::Directive(Directive::WideInt { literal }), Item::Instruction(Instruction::Halt)]),
            None => module.items.push(item),
        }
    }
    Ok(())
}

fn read_operation(tokens: &mut Tokens) -> Read<Item> {
    let mnemonic = tokens.take(Rule::word, "an instruction")?;
    let item = if mnemonic.text.starts_with('.') {
        Directive::read(mnemonic.text, tokens).map(|directive| directive.map(Item::Directive))
    } else {
        Instruction::read(mnemonic.text, tokens).map(|instruction| instruction.map(Item::Instruction))
    };
    let mut fault = match item {
        Ok(Some(item)) if tokens.at_end() => return Ok(item),
        Ok(Some(_)) => tokens.peek().expected("the end of the line"),
        Ok(None) => return Err(unknown(mnemonic)),
        Err(fault) => fault,
    };
    fault.help = describe(mnemonic.text).map(|description| format!("the form is `{}`", description.usage()));
    Err(fault)
}

fn descriptions() -> impl Iterator<Item = &'static Description> {
    Instruction::REFERENCE.iter().chain(Directive::REFERENCE).flat_map(|section| section.entries)
}

fn describe(mnemonic: &str) -> Option<&'static Description> {
    descriptions().find(|description| description.mnemonic == mnemonic)
}

fn unknown(mnemonic: Token) -> Box<Fault> {
    const MAX_EDITS: usize = 2;
    let kind = if mnemonic.text.starts_with('.') { "directive" } else { "instruction" };
    let mut fault = mnemonic.fault(format!("unknown {kind} {}", mnemonic.quoted()));
    let lowercase = mnemonic.text.to_ascii_lowercase();
    let nearest = descriptions()
        .map(|description| description.mnemonic)
        .filter(|known| known.len().abs_diff(lowercase.len()) <= MAX_EDITS)
        .map(|known| (strsim::osa_distance(&known.to_ascii_lowercase(), &lowercase), known))
        .filter(|&(edits, known)| edits <= MAX_EDITS && edits * 2 < known.len())
        .min_by_key(|&(edits, _)| edits);
    fault.help = nearest.map(|(_, known)| format!("did you mean `{known}`?"));
    fault
}

/// Places a fault in the file, where each character of the decoded line is one byte.
fn locate(fault: Fault, line: u32, text: &str) -> Diagnostic {
    let column = |offset: usize| text[..offset].chars().count() as u32;
    let columns = Some(column(fault.span.start)..column(fault.span.end));
    Diagnostic { line, columns, message: fault.message, help: fault.help }
}
