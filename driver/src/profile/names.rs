//! What the addresses in a profile stand for, by the executable's symbols and debug information.

use std::ops::Range;

use anyhow::{Result, ensure};
use codegen_thumb2::abi::descriptor::{self, Core};
use codegen_thumb2::abi::node::THUMB_BIT;
use codegen_thumb2::debug::names::{SHARED_MODULE, without_role};
use gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::file::Shape;
use crate::abc::SYSTEM_MODULE;
use crate::executable::{CleanSymbol, Executable, start_of};

const HALFWORD: usize = 2;
const CALL_BYTES: u32 = 4;

/// What code an address is in.
pub enum Code {
    /// A function and the calls that were inlined into it there, outermost first.
    Clean(Vec<String>),
    /// A run of instructions that functions share, and where it starts.
    Shared(u32),
    /// A function of the runtime, or of C that is linked in.
    Native(String),
    /// That of a shared library, or the way to it.
    Outside,
}

pub struct Names<'a> {
    executable: &'a Executable<'a>,
    clean: Vec<CleanSymbol<'a>>,
    /// All functions, by their starts. One without a size may go on to the end of its section.
    functions: Vec<(Range<u64>, &'a str)>,
    debug: addr2line::Context<EndianSlice<'a, LittleEndian>>,
}

/// Without the characters that would break a line, or that XML does not allow.
pub fn printable(name: &str) -> String {
    name.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

impl<'a> Names<'a> {
    pub fn of(executable: &'a Executable<'a>) -> Result<Self> {
        let (elf, clean) = (&executable.elf, executable.clean_symbols());
        ensure!(
            !clean.is_empty() && elf.has_debug_symbols(),
            "it is stripped\nhelp: name the executable as clean-thumb built it; the copy that runs may be stripped"
        );
        let mut functions = Vec::new();
        for symbol in elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
            let Some(section) = executable.loaded_section(&symbol) else { continue };
            let start = start_of(&symbol);
            let end = if symbol.size() > 0 { start + symbol.size() } else { section.address() + section.size() };
            functions.push((start..end, symbol.name()?));
        }
        functions.sort_by_key(|(range, _)| range.start);
        let section = |id: SectionId| {
            let bytes = elf.section_by_name(id.name()).map(|section| section.data()).transpose();
            bytes.map(|bytes| EndianSlice::new(bytes.unwrap_or_default(), LittleEndian))
        };
        Ok(Self { executable, clean, functions, debug: addr2line::Context::from_dwarf(Dwarf::load(section)?)? })
    }

    fn clean_symbol(&self, address: u32) -> Option<&CleanSymbol<'a>> {
        let before = &self.clean[..self.clean.partition_point(|symbol| symbol.range.start <= address.into())];
        before.last().filter(|symbol| symbol.range.contains(&address.into()))
    }

    pub fn code(&self, address: u32) -> Result<Code> {
        let Some(symbol) = self.clean_symbol(address).filter(|symbol| symbol.is_code) else {
            let before = &self.functions[..self.functions.partition_point(|(range, _)| range.start <= address.into())];
            let function = before.last().filter(|(range, _)| range.contains(&address.into()));
            // gcc names its copies of a function `name.part.0` and the like.
            let original = |name: &str| printable(name.split_once('.').map_or(name, |(original, _)| original));
            return Ok(function.map_or(Code::Outside, |(_, name)| Code::Native(original(name))));
        };
        if symbol.module == SHARED_MODULE {
            return Ok(Code::Shared(symbol.range.start as u32));
        }
        let (mut frames, mut functions) = (self.debug.find_frames(address.into()).skip_all_loads()?, Vec::new());
        while let Some(frame) = frames.next()? {
            functions.extend(frame.function.map(|function| printable(&function.name.to_string_lossy())));
        }
        functions.push(title(symbol));
        // The runtime's own functions only lead to what is inlined in them.
        let innermost = functions.remove(0);
        functions.retain(|function| !is_of_system(function));
        functions.reverse();
        functions.push(innermost);
        functions.dedup();
        Ok(Code::Clean(functions))
    }

    /// Where the call before a return address goes, if it is a `bl`.
    pub fn callee(&self, return_address: u32) -> Option<u32> {
        const BL_MASK: u32 = 0xf800_d000;
        const BL: u32 = 0xf000_d000;
        let call = return_address.checked_sub(CALL_BYTES)?;
        let bits = u32::from(self.half(call)?) << u16::BITS | u32::from(self.half(call + HALFWORD as u32)?);
        // The offset is S:I1:I2:imm10:imm11:0, where each I is set if its J equals S.
        let (sign, j1, j2) = (bits >> 26 & 1, bits >> 13 & 1, bits >> 11 & 1);
        let high = sign.wrapping_neg() << 24 | u32::from(j1 == sign) << 23 | u32::from(j2 == sign) << 22;
        let offset = high | (bits >> 16 & 0x3ff) << 12 | (bits & 0x7ff) << 1;
        (bits & BL_MASK == BL).then_some(return_address.wrapping_add(offset))
    }

    fn half(&self, address: u32) -> Option<u16> {
        Some(u16::from_le_bytes(*self.executable.bytes_from(address.into()).ok()?.first_chunk()?))
    }

    /// The constructor, closure, array or thunk that a node is.
    pub fn node(&self, Shape { header, element }: Shape) -> Result<String> {
        if header == 0 {
            return Ok("new array or string".into());
        }
        if header & descriptor::TAG as u32 == 0 {
            return self.thunk(header & !(THUMB_BIT as u32));
        }
        Ok(match self.core(header) {
            Some(Core::Array) if element == 0 => "array of nodes".into(),
            Some(Core::Array) => format!("array of {}", self.constructor(element)),
            _ => self.constructor(header),
        })
    }

    fn core(&self, word: u32) -> Option<Core> {
        let label = system_label(self.clean_symbol(word)?)?;
        Core::ALL.into_iter().find(|core| core.label() == label)
    }

    fn constructor(&self, word: u32) -> String {
        let field = |offset| i32::from(self.half(word.wrapping_add_signed(offset)).unwrap_or_default());
        let name = match self.core(word) {
            Some(Core::Tuple) => return format!("tuple of {}", field(descriptor::ARITY)),
            Some(Core::Cons) => "list cell".into(),
            Some(Core::Nil) => "empty list".into(),
            Some(Core::Array | Core::BoxedArray) => "box of an array".into(),
            Some(basic) => format!("{basic:?}"),
            None => self.clean_symbol(word).map_or_else(|| format!("node {word:#x}"), title),
        };
        let is_partial = field(descriptor::ARITY) < descriptor::RECORD_FLAG && field(descriptor::MISSING) != 0;
        if is_partial { format!("closure of {name}") } else { name }
    }

    fn thunk(&self, code: u32) -> Result<String> {
        let Some(symbol) = self.clean_symbol(code) else { return Ok("thunk of the runtime".into()) };
        Ok(match system_label(symbol) {
            Some("_cycle_in_spine") => "thunk under evaluation".into(),
            Some("_S") => "thunk that selects from a tuple".into(),
            Some("e_system_nAP") => match self.first_call(symbol)? {
                Some(function) => format!("thunk that calls {function}"),
                None => "thunk of an application".into(),
            },
            _ => format!("thunk of {}", title(symbol)),
        })
    }

    /// The first function of the program that some code has inlined, or calls directly.
    fn first_call(&self, code: &CleanSymbol) -> Result<Option<String>> {
        let is_entry = |&at: &u32| self.clean_symbol(at).is_some_and(|symbol| symbol.range.start == at.into());
        let addresses = code.range.clone().step_by(HALFWORD).map(|address| address as u32);
        for address in addresses.flat_map(|address| [Some(address), self.callee(address + CALL_BYTES).filter(is_entry)])
        {
            if let Some(Code::Clean(functions)) = address.map(|address| self.code(address)).transpose()?
                && let Some(function) = functions.into_iter().find(|function| !is_of_system(function))
            {
                return Ok(Some(function));
            }
        }
        Ok(None)
    }

    /// The frame that waits at a return address, or the CAF that has a slot.
    pub fn holder(&self, address: u32) -> Result<String> {
        if address & THUMB_BIT as u32 == 0 {
            return Ok(self.clean_symbol(address).map_or("the runtime".into(), |caf| format!("CAF {}", title(caf))));
        }
        Ok(match self.code(address.saturating_sub(THUMB_BIT as u32 + 1))? {
            Code::Clean(functions) => format!("frame of {}", functions.join(" > ")),
            Code::Native(routine) => format!("frame of {routine}"),
            Code::Shared(_) | Code::Outside => format!("frame at {address:#x}"),
        })
    }
}

fn title(symbol: &CleanSymbol) -> String {
    printable(without_role(symbol.name))
}

fn system_label<'a>(symbol: &CleanSymbol<'a>) -> Option<&'a str> {
    without_role(symbol.name).strip_prefix(SYSTEM_MODULE)?.strip_prefix('.')
}

fn is_of_system(function: &str) -> bool {
    function.split_once('.').is_some_and(|(module, _)| module == SYSTEM_MODULE)
}
