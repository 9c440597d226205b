//! Writes an image as assembly text, from which GNU as, with no flags, makes the same object as [`crate::elf`] does.

use crate::abi::registers::EXTRA;
use crate::debug::names::file_symbol;
use crate::isa::{Form, Reg};
use crate::layout::{Element, Image, Linkage, Literal, Place, SectionKind};
use crate::object::{Item, Saved, Symbol, UnwindRule, Word};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use std::fmt::{self, Display, Write};

const BYTES_PER_LINE: usize = 32;

/// The image in unified syntax.
pub fn write(image: &Image) -> String {
    let mut writer = Writer {
        names: Names(image),
        literals: image.literals().collect(),
        rule: UnwindRule::AT_ENTRY,
        out: String::new(),
    };
    writer.file().expect("a string takes any text");
    writer.out
}

#[derive(Clone, Copy)]
struct Names<'a>(&'a Image);

impl<'a> Names<'a> {
    fn symbol(self, symbol: Symbol) -> impl Display + use<'a> {
        spelled(&self.0.object.symbols[symbol].name)
    }

    fn alias(self, symbol: Symbol) -> Option<impl Display + use<'a>> {
        self.0.object.symbols[symbol].alias.as_deref().map(spelled)
    }

    fn is_global(self, symbol: Symbol) -> bool {
        self.0.object.symbols[symbol].global
    }

    /// GNU as leaves a branch to a global symbol to the linker, so global code has a local name too.
    fn place(self, place: Place) -> impl Display {
        fmt::from_fn(move |out| match self.0.symbol_at(place) {
            Some(symbol) => match self.0.object.symbols[symbol].local_name() {
                Some(name) => spelled(name).fmt(out),
                None => write!(out, ".L{}", self.symbol(symbol)),
            },
            None => write!(out, ".L{}", place.index() - self.0.object.symbols.len()),
        })
    }

    fn literal(self, literal: Literal) -> impl Display {
        fmt::from_fn(move |out| match literal {
            Literal::Word(Word::Number(number)) => write!(out, "{}", number as i32),
            Literal::Word(Word::Address(symbol, 0)) => self.symbol(symbol).fmt(out),
            Literal::Word(Word::Address(symbol, offset)) => write!(out, "{}{offset:+}", self.symbol(symbol)),
            Literal::Real(bits) => write!(out, "{:?}", f64::from_bits(bits)),
        })
    }
}

struct Writer<'a> {
    names: Names<'a>,
    literals: FxHashMap<Place, Literal>,
    rule: UnwindRule,
    out: String,
}

impl Writer<'_> {
    fn file(&mut self) -> fmt::Result {
        let image = self.names.0;
        let cpu = image.object.cpu;
        writeln!(self.out, "\t.syntax unified\n\t.cpu {}\n\t.fpu {}", cpu.name, cpu.any_fpu().unwrap_or("softvfp"))?;
        for attribute in cpu.attributes() {
            writeln!(self.out, "\t.eabi_attribute {}, {}", attribute.name, attribute.value)?;
        }
        writeln!(self.out, "\t.thumb")?;
        self.sources()?;
        for section in image.sections() {
            self.section_header(section)?;
            let mut result = Ok(());
            image.emit(section, &mut |element| result = result.and_then(|()| self.element(element)));
            result?;
        }
        writeln!(self.out, "\n\t.section .note.GNU-stack, \"\", %progbits")
    }

    fn sources(&mut self) -> fmt::Result {
        let object = &self.names.0.object;
        for (number, source) in (1..).zip(&object.sources) {
            writeln!(self.out, "\t.file {}", quoted(file_symbol(&source.module).as_bytes()))?;
            if object.debuggable {
                writeln!(self.out, "\t.file {number} {}", quoted(source.path.as_os_str().as_encoded_bytes()))?;
            }
        }
        if object.debuggable { writeln!(self.out, "\t.cfi_sections .debug_frame") } else { Ok(()) }
    }

    fn section_header(&mut self, section: SectionKind) -> fmt::Result {
        let properties = match section {
            SectionKind::Code => "\"ax\", %progbits",
            SectionKind::ReadOnly | SectionKind::FrameTable => "\"a\", %progbits",
            SectionKind::Zeroed => "\"aw\", %nobits",
            SectionKind::FrameIndex => "\"ao\", %progbits, .text",
            SectionKind::Debug(_) => "\"\", %progbits",
        };
        writeln!(self.out, "\n\t.section {}, {properties}\n\t.balign {}", section.name(), section.alignment())?;
        if section.checks_version() {
            writeln!(self.out, "\t.reloc ., R_ARM_NONE, {}", self.names.symbol(self.names.0.version))?;
        }
        Ok(())
    }

    fn element(&mut self, element: Element) -> fmt::Result {
        let (names, out) = (self.names, &mut self.out);
        match element {
            Element::NextFunction => writeln!(out),
            Element::Prefix => Ok(()),
            Element::Entry(symbol) => {
                self.rule = UnwindRule::AT_ENTRY;
                self.definition(symbol, "\t.thumb_func\n").and_then(|()| self.for_debugger(".cfi_startproc"))
            }
            Element::End(symbol) => self.for_debugger(".cfi_endproc").and_then(|()| self.size(symbol)),
            Element::DataSymbol(symbol) => self.definition(symbol, ""),
            Element::DataEnd(symbol) => self.size(symbol),
            Element::Label(place) => writeln!(out, "{}:", names.place(place)),
            Element::Note(note) => self.note(note),
            Element::Run(_, items) => {
                let mut result = Ok(());
                names.0.expand(items, &mut |element| result = result.and_then(|()| self.element(element)));
                result
            }
            Element::Instruction(form) => self.instruction(form, None, None),
            Element::Reference(form, place) => match self.literals.get(&place) {
                Some(&literal) => self.instruction(form, Some(&names.place(place)), Some(&names.literal(literal))),
                None => self.instruction(form, Some(&names.place(place)), None),
            },
            Element::Computed(form, place) => self.instruction(form, None, Some(&names.place(place))),
            Element::Linked(form, linkage, symbol) => {
                let part = match linkage {
                    Linkage::Call | Linkage::Jump => "",
                    Linkage::LowHalf => ":lower16:",
                    Linkage::HighHalf => ":upper16:",
                };
                self.instruction(form, Some(&format_args!("{part}{}", names.symbol(symbol))), None)
            }
            Element::Table => writeln!(out, "1:"),
            Element::TableEntry { size, target, .. } => {
                writeln!(out, "\t{} ({} - 1b) / 2", if size == 1 { ".byte" } else { ".short" }, names.place(target))
            }
            Element::SectionAddress(section, offset) => writeln!(out, "\t.word {}+{offset}", section.name()),
            Element::LabelAddress(place, _) => writeln!(out, "\t.word {}+1", names.place(place)),
            Element::Literal(real @ Literal::Real(bits)) => {
                writeln!(out, "\t.quad {bits:#018x}\t@ {}", names.literal(real))
            }
            Element::Literal(word) => writeln!(out, "\t.word {}", names.literal(word)),
            Element::Halves(first, second) => writeln!(out, "\t.short {first}, {second}"),
            Element::Bytes(bytes) => bytes.chunks(BYTES_PER_LINE).try_for_each(|line| write_bytes(line, out)),
            Element::Align(multiple) => writeln!(out, "\t.balign {multiple}, 0"),
        }
    }

    /// `marker` goes before each label.
    fn definition(&mut self, symbol: Symbol, marker: &str) -> fmt::Result {
        let (name, global) = (self.names.symbol(symbol), self.names.is_global(symbol));
        if global {
            writeln!(self.out, "\t.global {name}")?;
        }
        writeln!(self.out, "{marker}{name}:")?;
        match self.names.alias(symbol) {
            Some(alias) => writeln!(self.out, "{marker}{alias}:"),
            None if global && !marker.is_empty() => writeln!(self.out, "{}:", self.names.place(symbol.into())),
            None => Ok(()),
        }
    }

    fn size(&mut self, symbol: Symbol) -> fmt::Result {
        let info = &self.names.0.object.symbols[symbol];
        let mut names = [&info.name].into_iter().chain(&info.alias);
        names.try_for_each(|name| writeln!(self.out, "\t.size {0}, . - {0}", spelled(name)))
    }

    fn for_debugger(&mut self, directive: impl Display) -> fmt::Result {
        if self.names.0.object.debuggable { writeln!(self.out, "\t{directive}") } else { Ok(()) }
    }

    fn note(&mut self, note: &Item) -> fmt::Result {
        match *note {
            Item::Comment(ref text) => writeln!(self.out, "\t@ {}", text.replace(char::is_control, " ")),
            Item::Source(origin) => self.for_debugger(format_args!(".loc {} {}", origin.module + 1, origin.line)),
            // No directive applies from the middle of an instruction, so here a call's rule starts with the call.
            Item::Unwind(rule) | Item::UnwindInCall(rule) => self.unwind(rule),
            _ => Ok(()),
        }
    }

    fn unwind(&mut self, rule: UnwindRule) -> fmt::Result {
        let before = std::mem::replace(&mut self.rule, rule);
        if (rule.base, rule.depth) != (before.base, before.depth) {
            self.for_debugger(format_args!(".cfi_def_cfa {}, {}", rule.base, rule.depth))?;
        }
        if rule.sets_frame_pointer && !before.sets_frame_pointer {
            self.for_debugger(format_args!(".cfi_val_offset {EXTRA}, 0"))?;
        }
        match rule.return_address {
            same if same == before.return_address => Ok(()),
            Saved::In(Reg::LR) => self.for_debugger(".cfi_same_value lr"),
            Saved::In(register) => self.for_debugger(format_args!(".cfi_register lr, {register}")),
            Saved::At(slot) => self.for_debugger(format_args!(".cfi_offset lr, {slot}")),
            Saved::Nowhere => self.for_debugger(".cfi_undefined lr"),
        }
    }

    fn instruction(&mut self, form: Form, name: Option<&dyn Display>, remark: Option<&dyn Display>) -> fmt::Result {
        self.out.push('\t');
        form.print(name, &mut self.out)?;
        match remark {
            Some(remark) => writeln!(self.out, "\t@ {remark}"),
            None => writeln!(self.out),
        }
    }
}

/// As a string if it is mostly text, else as numbers.
fn write_bytes(bytes: &[u8], out: &mut String) -> fmt::Result {
    if 2 * bytes.iter().filter(|&&byte| is_plain(byte)).count() < bytes.len() {
        let numbers: Vec<_> = bytes.iter().map(u8::to_string).collect();
        return writeln!(out, "\t.byte {}", numbers.join(", "));
    }
    writeln!(out, "\t.ascii {}", quoted(bytes))
}

fn is_plain(byte: u8) -> bool {
    (byte == b' ' || byte.is_ascii_graphic()) && !b"\"\\".contains(&byte)
}

fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |out| {
        out.write_char('"')?;
        for &byte in bytes {
            if is_plain(byte) { out.write_char(byte.into()) } else { write!(out, "\\{byte:03o}") }?;
        }
        out.write_char('"')
    })
}

/// A symbol's name, in quotes if it needs them. Unlike a string, it knows no escapes but these two.
fn spelled(name: &str) -> impl Display {
    let is_bare = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
    fmt::from_fn(move |out| match is_bare {
        true => out.write_str(name),
        false => write!(out, "\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"")),
    })
}
