//! A program for a board: where it goes in memory, whether it fits, and the image to flash.
//!
//! `rts/runtime/platform/board/board.h` shows the layout of RAM.

mod image;
pub mod modules;
mod parts;
mod processor;
mod script;
mod vectors;

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clean_thumb_rts::Console;
use object::read::elf::ElfFile32;
use object::{LittleEndian, Object, ObjectSymbol};

use crate::board::Board;
use crate::defaults::RuntimeDefaults;
use crate::native::NativeParts;
use crate::output;
use crate::target::Target;
pub use image::{Image, ImageFormat};
use parts::Parts;
use vectors::Vectors;

const STACK_ALIGNMENT: u32 = 8;
/// The program's stack gets this fraction of RAM, unless `-s` says otherwise.
const STACK_FRACTION: u32 = 4;
/// The stack is larger by this fraction, within these bounds, for the sake of interrupt handlers.
const HANDLER_FRACTION: u32 = 64;
const HANDLER_STACK: [u32; 2] = [384, 4096];
/// What the collector needs, or printing a Real.
const LEAST_STACK: u32 = 768;
/// What the heap's slack and the collector's tables need, or the report of a fault, which runs there.
const LEAST_HEAP: u32 = 512;
/// C's heap gets this fraction of the free memory, unless `-h` says otherwise.
const C_FRACTION: u32 = 16;

/// What is settled before the link.
pub struct Plan {
    board: Board,
    stack: u32,
    handler_stack: u32,
    heap: Option<u32>,
    parts: Parts,
    vectors: Vectors,
}

pub struct Firmware {
    plan: Plan,
    pub image: Image,
    static_bytes: u32,
}

impl Plan {
    /// None for Linux. It fits the target's runtime to the program: to its flags, and to any streams of its own.
    pub fn new(target: &mut Target, defaults: &RuntimeDefaults, native: &NativeParts) -> Result<Option<Self>> {
        let (Some(board), Some(console)) = (target.board.clone(), &mut target.variant.board) else { return Ok(None) };
        ensure!(!defaults.time, "-t: a board has no clock that the runtime may use");
        let stack = defaults.stack.unwrap_or(LEAST_STACK.max(board.ram.size / STACK_FRACTION));
        ensure!(stack >= LEAST_STACK, "-s: the stack needs at least {LEAST_STACK} bytes");
        ensure!(stack < board.ram.size, "a stack of {stack} bytes does not fit in {} bytes of RAM", board.ram.size);
        let handler_stack = (board.ram.size / HANDLER_FRACTION).clamp(HANDLER_STACK[0], HANDLER_STACK[1]);
        let heap = defaults.heap.map(|bytes| bytes.max(LEAST_HEAP));
        let parts = Parts::of(native)?;
        if parts.define("stdout") {
            *console = Console::Own;
        }
        target.variant.fixed_flags = Some(defaults.flags());
        let vectors = Vectors::new(&board, console, &parts)?;
        Ok(Some(Self { board, stack: align(stack), handler_stack: align(handler_stack), heap, parts, vectors }))
    }

    /// Fails unless the executable fits.
    pub fn firmware(self, executable: &Path) -> Result<Firmware> {
        let bytes = output::read(executable)?;
        let elf = ElfFile32::<LittleEndian>::parse(&*bytes)?;
        self.vectors.check_dropped(&self.parts, |name| elf.symbol_by_name(name).is_some())?;
        let end = elf.symbol_by_name("clean_heap_start").context("the executable has no heap")?.address();
        let static_bytes = end as u32 - self.board.ram.start - self.stack - self.handler_stack;
        let firmware = Firmware { image: Image::of(&elf, &self.board)?, plan: self, static_bytes };
        firmware.check()?;
        Ok(firmware)
    }
}

fn align(bytes: u32) -> u32 {
    bytes - bytes % STACK_ALIGNMENT
}

impl Firmware {
    /// The RAM that the heaps cannot have.
    fn fixed_bytes(&self) -> u64 {
        [self.static_bytes, self.plan.stack, self.plan.handler_stack].map(u64::from).iter().sum()
    }

    fn check(&self) -> Result<()> {
        let Plan { board: Board { flash, ram, .. }, stack, handler_stack, heap, .. } = self.plan;
        ensure!(
            self.image.bytes.len() <= flash.size as usize,
            "the program needs {} bytes of flash, and the board has {}\nhelp: -Os makes the smallest code",
            self.image.bytes.len(),
            flash.size
        );
        let heap = heap.unwrap_or(LEAST_HEAP + LEAST_HEAP / (C_FRACTION - 1) + STACK_ALIGNMENT);
        let needed = self.fixed_bytes() + u64::from(heap);
        ensure!(
            needed <= ram.size.into(),
            "the program needs {needed} bytes of RAM, and the board has {}: {} static, {stack} stack (-s), \
             {handler_stack} for handlers, {heap} heap (-h)",
            ram.size,
            self.static_bytes
        );
        Ok(())
    }
}

impl fmt::Display for Firmware {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Plan { board: Board { flash, ram, .. }, stack, handler_stack, .. } = self.plan;
        writeln!(out, "flash: {} of {} bytes", self.image.bytes.len(), flash.size)?;
        let (data, heap) = (self.static_bytes, u64::from(ram.size) - self.fixed_bytes());
        writeln!(
            out,
            "RAM: {data} static + {stack} stack + {handler_stack} for handlers + {heap} heap = {} bytes",
            ram.size
        )
    }
}
