//! DWARF for the functions of an annotated object: unwind tables, lines and names, in one compilation unit.
//!
//! All entries and copies of a function have its plain name, so one breakpoint by that name catches them all. Code
//! that came from another function is described as an inlined call of that, within the calls that led to it.

use super::contents::{Base, Function, Relocation, Section};
use crate::abi::WORD;
use crate::abi::registers::EXTRA;
use crate::debug::names::without_role;
use crate::isa::Reg;
use crate::layout::SectionKind;
use crate::object::{Item, Object, Origin, Saved, UnwindRule};
use gimli::write::{
    self, Address, AttributeValue, CallFrameInstruction, CommonInformationEntry, DwarfUnit, EndianVec, FileId,
    FrameDescriptionEntry, FrameTable, LineProgram, LineString, RelocateWriter, RelocationTarget, Sections,
    UnitEntryId,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian, Register};
use object::elf;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::path::Path;

const UNIT_ENCODING: Encoding = Encoding { address_size: WORD as u8, format: Format::Dwarf32, version: 4 };
const FRAME_ENCODING: Encoding = Encoding { version: 1, ..UNIT_ENCODING };

/// The sections that describe `functions`, which are in the order of their addresses.
pub fn sections(object: &Object, functions: &[Function]) -> write::Result<Vec<Section>> {
    let functions: Vec<_> = functions.iter().filter(|function| !function.range.is_empty()).collect();
    let Some(last) = functions.last() else { return Ok(Vec::new()) };
    let mut out = Sections::new(Writer { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    frame_table(&functions).write_debug_frame(&mut out.debug_frame)?;
    let mut unit = Unit::new(object, last.range.end);
    functions.iter().for_each(|function| unit.function(function));
    unit.dwarf.write(&mut out)?;

    let mut sections = Vec::new();
    out.for_each_mut(|id, writer| {
        sections.extend((!writer.bytes.slice().is_empty()).then(|| writer.finish(SectionKind::Debug(id))));
        write::Result::Ok(())
    })?;
    Ok(sections)
}

#[derive(Clone)]
struct Writer {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<write::Relocation>,
}

impl RelocateWriter for Writer {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: write::Relocation) {
        self.relocations.push(relocation);
    }
}

impl Writer {
    fn finish(&mut self, kind: SectionKind) -> Section {
        let mut bytes = self.bytes.take();
        let convert = |relocation: &write::Relocation| {
            bytes[relocation.offset..][..WORD as usize].copy_from_slice(&(relocation.addend as u32).to_le_bytes());
            let base = match relocation.target {
                RelocationTarget::Symbol(_) => SectionKind::Code,
                RelocationTarget::Section(id) => SectionKind::Debug(id),
            };
            Relocation { offset: relocation.offset as u32, kind: elf::R_ARM_ABS32, base: Base::Section(base) }
        };
        let relocations = self.relocations.iter().map(convert).collect();
        Section { kind, bytes, relocations }
    }
}

/// The only symbol is that of the code section.
fn code_address(offset: u32) -> Address {
    Address::Symbol { symbol: 0, addend: offset.into() }
}

fn column(register: Reg) -> Register {
    Register(register.0.into())
}

fn frame_table(functions: &[&Function]) -> FrameTable {
    let (mut table, return_column) = (FrameTable::default(), column(Reg::LR));
    let mut common = CommonInformationEntry::new(FRAME_ENCODING, 1, -WORD as i8, return_column);
    common.add_instruction(CallFrameInstruction::Cfa(column(Reg::SP), 0));
    let common = table.add_cie(common);
    for Function { range, notes, .. } in functions {
        let mut entry = FrameDescriptionEntry::new(code_address(range.start), range.len() as u32);
        let mut before = UnwindRule::AT_ENTRY;
        for &(at, note) in notes {
            // A debugger looks a return address up by the byte before it, which is never where execution stops.
            let (offset, rule) = match *note {
                Item::Unwind(rule) => (at - range.start, rule),
                Item::UnwindInCall(rule) => (at - range.start + 1, rule),
                _ => continue,
            };
            if (rule.base, rule.depth) != (before.base, before.depth) {
                entry.add_instruction(offset, CallFrameInstruction::Cfa(column(rule.base), rule.depth));
            }
            if rule.sets_frame_pointer && !before.sets_frame_pointer {
                entry.add_instruction(offset, CallFrameInstruction::ValOffset(column(EXTRA), 0));
            }
            if rule.return_address != before.return_address {
                entry.add_instruction(
                    offset,
                    match rule.return_address {
                        Saved::In(Reg::LR) => CallFrameInstruction::SameValue(return_column),
                        Saved::In(register) => CallFrameInstruction::Register(return_column, column(register)),
                        Saved::At(slot) => CallFrameInstruction::Offset(return_column, slot),
                        Saved::Nowhere => CallFrameInstruction::Undefined(return_column),
                    },
                );
            }
            before = rule;
        }
        table.add_fde(common, entry);
    }
    table
}

struct Unit<'a> {
    object: &'a Object,
    dwarf: DwarfUnit,
    /// For each source.
    files: Vec<FileId>,
    /// The abstract entries of the functions that are inlined somewhere.
    inlined: FxHashMap<&'a str, UnitEntryId>,
}

fn path_bytes(path: &Path) -> Vec<u8> {
    path.as_os_str().as_encoded_bytes().to_vec()
}

impl<'a> Unit<'a> {
    fn new(object: &'a Object, code_size: u32) -> Unit<'a> {
        let paths: Vec<_> = object.sources.iter().map(|source| path_bytes(&source.path)).collect();
        let (folder, main) = (LineString::String(Vec::new()), LineString::String(paths[0].clone()));
        let mut lines = LineProgram::new(UNIT_ENCODING, LineEncoding::default(), folder, None, main, None);
        let folder = lines.default_directory();
        let files = paths.iter().map(|path| lines.add_file(LineString::String(path.clone()), folder, None)).collect();
        let mut unit = Unit { object, dwarf: DwarfUnit::new(UNIT_ENCODING), files, inlined: FxHashMap::default() };
        unit.dwarf.unit.line_program = lines;
        let root = unit.dwarf.unit.root();
        unit.set_range(root, 0..code_size);
        let root = unit.dwarf.unit.get_mut(root);
        root.set(gimli::DW_AT_name, AttributeValue::String(paths[0].clone()));
        root.set(gimli::DW_AT_producer, AttributeValue::String("clean-thumb".into()));
        // Tells a debugger that there is no prologue to skip.
        root.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_Mips_Assembler));
        unit
    }

    fn function(&mut self, function: &Function) {
        let info = &self.object.symbols[function.symbol];
        let name = without_role(info.alias.as_ref().unwrap_or(&info.name));
        let entry = self.subprogram(name);
        self.set_range(entry, function.range.clone());
        let Some(origin) = info.origin else { return };
        self.set_place(entry, [gimli::DW_AT_decl_file, gimli::DW_AT_decl_line], origin);
        let rows = rows(function, origin);
        self.lines(&rows, function.range.clone());
        let object = self.object;
        let stretch = |&(start, place): &(u32, Origin)| Stretch { start, calls: calls_to(object, name, origin, place) };
        self.inlined_calls(entry, &Vec::from_iter(rows.iter().map(stretch)), 0, function.range.end);
    }

    fn subprogram(&mut self, name: &str) -> UnitEntryId {
        let unit = &mut self.dwarf.unit;
        let entry = unit.add(unit.root(), gimli::DW_TAG_subprogram);
        unit.get_mut(entry).set(gimli::DW_AT_name, AttributeValue::StringRef(self.dwarf.strings.add(name)));
        entry
    }

    fn set_range(&mut self, entry: UnitEntryId, range: Range<u32>) {
        let entry = self.dwarf.unit.get_mut(entry);
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(code_address(range.start)));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(range.len() as u64));
    }

    fn set_place(&mut self, entry: UnitEntryId, [file, line]: [gimli::DwAt; 2], place: Origin) {
        let entry = self.dwarf.unit.get_mut(entry);
        entry.set(file, AttributeValue::FileIndex(Some(self.files[place.module as usize])));
        entry.set(line, AttributeValue::Udata(place.line.into()));
    }

    fn lines(&mut self, rows: &[(u32, Origin)], range: Range<u32>) {
        let program = &mut self.dwarf.unit.line_program;
        program.begin_sequence(Some(code_address(range.start)));
        for &(at, Origin { module, line, .. }) in rows {
            let row = program.row();
            (row.address_offset, row.prologue_end) = ((at - range.start).into(), at == range.start);
            (row.file, row.line) = (self.files[module as usize], line.into());
            program.generate_row();
        }
        program.end_sequence(range.len() as u64);
    }

    /// Describes the calls at one depth, among stretches that agree on those further out.
    fn inlined_calls(&mut self, parent: UnitEntryId, stretches: &[Stretch<'a>], depth: usize, end: u32) {
        let mut runs = stretches.chunk_by(|first, next| first.calls.get(depth) == next.calls.get(depth)).peekable();
        while let Some(run) = runs.next() {
            let Some(&Call { callee, place }) = run[0].calls.get(depth) else { continue };
            let original = AttributeValue::UnitRef(self.abstract_entry(callee));
            let call = self.dwarf.unit.add(parent, gimli::DW_TAG_inlined_subroutine);
            let end = runs.peek().map_or(end, |next| next[0].start);
            self.dwarf.unit.get_mut(call).set(gimli::DW_AT_abstract_origin, original);
            self.set_range(call, run[0].start..end);
            self.set_place(call, [gimli::DW_AT_call_file, gimli::DW_AT_call_line], place);
            self.inlined_calls(call, run, depth + 1, end);
        }
    }

    fn abstract_entry(&mut self, name: &'a str) -> UnitEntryId {
        self.inlined.get(name).copied().unwrap_or_else(|| {
            let entry = self.subprogram(name);
            self.dwarf.unit.get_mut(entry).set(gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined));
            *self.inlined.entry(name).or_insert(entry)
        })
    }
}

/// Code up to the next stretch.
struct Stretch<'a> {
    start: u32,
    /// Outermost first.
    calls: Vec<Call<'a>>,
}

#[derive(PartialEq)]
struct Call<'a> {
    callee: &'a str,
    place: Origin,
}

/// The inlined calls that lead from a function's start to some of its code. One between entries of a function is none.
fn calls_to<'a>(object: &'a Object, host: &str, mut place: Origin, code: Origin) -> Vec<Call<'a>> {
    let (mut calls, mut caller) = (Vec::new(), host);
    for step in object.inlinings.path_to(code) {
        let Some(callee) = object.sources[step.module as usize].function_at(step.line) else { continue };
        calls.extend((callee != caller).then_some(Call { callee, place }));
        (caller, place) = (callee, step);
    }
    calls
}

/// Where the line changes. Of several lines at one address, only the last has code.
fn rows(function: &Function, origin: Origin) -> Vec<(u32, Origin)> {
    let mut rows = vec![(function.range.start, origin)];
    for &(at, note) in &function.notes {
        if let Item::Source(place) = *note
            && at < function.range.end
        {
            rows.pop_if(|row| row.0 == at);
            rows.push((at, place));
        }
    }
    rows.dedup_by_key(|row| row.1);
    rows
}
