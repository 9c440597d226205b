//! The tables with which a program unwinds its own stack. `rts/runtime/debug/unwind.h` describes and reads them.
//!
//! They repeat what a linked program's unwind information and symbols say, so the program is linked again until
//! they describe the result.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use gimli::{BaseAddresses, CfaRule, CieOrFde, DebugFrame, LittleEndian, Register, RegisterRule};
use gimli::{UnwindContext, UnwindSection, UnwindTableRow};
use object::{Object, ObjectSection};

use crate::executable::Executable;

const REGISTERS: u16 = 16;
const PC: u16 = 15;
const ADDRESS_BYTES: u8 = 4;

/// For each address, what holds from there on.
type Table<T> = BTreeMap<u64, Option<T>>;

#[derive(Default, PartialEq)]
pub struct Tables {
    /// Each rule as its words.
    rules: Table<Vec<i64>>,
    names: Table<String>,
}

impl Tables {
    pub fn of(executable: &Executable) -> Result<Self> {
        let mut names = Table::new();
        for symbol in executable.clean_symbols().into_iter().filter(|symbol| symbol.is_code) {
            names.extend([(symbol.range.start, Some(symbol.name.to_owned())), (symbol.range.end, None)]);
        }
        Ok(Self { rules: rules(executable).context("cannot read the program's unwind information")?, names })
    }

    pub fn assembly(&self) -> String {
        let rules = table("clean_unwind_rules", &self.rules, |words| format!(".word {}", list(words.iter())));
        let names = table("clean_function_names", &self.names, |name| format!(".byte {}, 0", list(name.bytes())));
        format!(".section .rodata.clean_backtrace, \"a\"\n{rules}{names}")
    }
}

fn list(numbers: impl Iterator<Item = impl ToString>) -> String {
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(", ")
}

/// Equal values are written once.
fn table<T: Ord>(name: &str, table: &Table<T>, spell: impl Fn(&T) -> String) -> String {
    let mut rows: Vec<_> = table.iter().collect();
    rows.dedup_by_key(|row| row.1);
    let (mut text, mut values) =
        (format!(".balign 4\n.global {name}\n{name}: .word {}\n", rows.len()), BTreeMap::new());
    for (address, value) in rows {
        let label = format!(".L{name}{}", values.len());
        text +=
            &format!(".word {address}, {}\n", value.as_ref().map_or("0", |value| values.entry(value).or_insert(label)));
    }
    text.extend(values.iter().map(|(value, label)| format!("{label}: {}\n", spell(value))));
    text
}

fn rules(executable: &Executable) -> Result<Table<Vec<i64>>> {
    let mut rules = Table::new();
    let Some(section) = executable.elf.section_by_name(".debug_frame") else { return Ok(rules) };
    let bytes = section.uncompressed_data()?;
    let (mut section, bases) = (DebugFrame::new(&bytes, LittleEndian), BaseAddresses::default());
    section.set_address_size(ADDRESS_BYTES);
    let (mut entries, mut context) = (section.entries(&bases), UnwindContext::new());
    while let Some(entry) = entries.next()? {
        let CieOrFde::Fde(entry) = entry else { continue };
        let function = entry.parse(DebugFrame::cie_from_offset)?;
        // The linker leaves the entries of the code that it drops, at address 0.
        if function.initial_address() == 0 {
            continue;
        }
        let mut rows = function.rows(&section, &bases, &mut context)?;
        while let Some(row) = rows.next_row()? {
            if row.start_address() < row.end_address() {
                rules.insert(row.start_address(), rule(row, function.cie().return_address_register()));
            }
        }
        rules.entry(function.end_address()).or_default();
    }
    Ok(rules)
}

fn rule(row: &UnwindTableRow<usize>, return_address: Register) -> Option<Vec<i64>> {
    let &CfaRule::RegisterAndOffset { register: Register(base @ ..REGISTERS), offset } = row.cfa() else { return None };
    let in_register = |Register(number)| (number < REGISTERS).then(|| 2 * i64::from(number) + 1);
    let place = |register| match row.register(register) {
        None | Some(RegisterRule::SameValue) => in_register(register),
        Some(RegisterRule::Register(other)) => in_register(other),
        Some(RegisterRule::Offset(offset)) => Some(offset),
        Some(_) => None,
    };
    let places = (0..PC).map(Register).chain([return_address]).map(place);
    [Some(base.into()), Some(offset)].into_iter().chain(places).collect()
}
