//! A microcontroller board, as a built-in or a user's description has it. `docs/boards.md` gives the format.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clean_thumb_rts::Console;
use codegen_thumb2::cpu::{Architecture, Cpu};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::{defaults, objects};

macro_rules! built_in {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../boards/", $name, ".toml")))),*] };
}

const BUILT_IN: &[(&str, &str)] = built_in!(
    "lm3s6965evb",
    "netduinoplus2",
    "mps2-an385",
    "mps2-an386",
    "mps2-an500",
    "mps2-an505",
    "pico2",
    "microbit-v2",
    "nrf52840",
    "nucleo-f401re"
);

/// As ARMv8-M allows.
const MOST_INTERRUPTS: u16 = 480;
/// As a Cortex-M3, M4 or M7 can have.
const MOST_V7_INTERRUPTS: u16 = 240;
/// The stack's guard ends where RAM starts, and is as large as that address is aligned.
const RAM_ALIGNMENT: u32 = 1 << 10;
/// The processor's own registers start here.
const END_OF_MEMORY: u64 = 0xe000_0000;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    #[serde(deserialize_with = "microcontroller")]
    pub cpu: Cpu,
    pub flash: Memory,
    pub ram: Memory,
    /// The machine of qemu-system-arm that emulates it.
    pub qemu: Option<String>,
    /// In hertz, once the steps are taken.
    pub clock: Option<NonZeroU32>,
    interrupts: Option<u16>,
    /// The vendor's names for the handlers of external interrupts.
    #[serde(default)]
    pub handlers: BTreeMap<String, u16>,
    #[serde(default)]
    setup: Vec<Step>,
    /// Words that a boot ROM looks for near the start of flash.
    #[serde(default)]
    pub boot_block: Vec<u32>,
    pub uf2_family: Option<u32>,
    uart: Option<Uart>,
}

/// Something to do at the start.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a step is [ADDRESS, VALUE], { await, mask, value } or { pause }")]
pub enum Step {
    /// An address and a word.
    Write(u32, u32),
    Await {
        r#await: NonZeroU32,
        mask: NonZeroU32,
        value: u32,
    },
    /// At least so many cycles.
    Pause {
        pause: u32,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    pub start: u32,
    #[serde(deserialize_with = "size")]
    pub size: u32,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Uart {
    #[serde(default)]
    setup: Vec<Step>,
    data: u32,
    status: u32,
    writable: Condition,
    readable: Condition,
}

/// On the status register.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Condition {
    mask: u32,
    value: u32,
}

impl Board {
    /// By a built-in name, or else from a file.
    pub fn find(name: &Path) -> Result<Self> {
        let text = match BUILT_IN.iter().find(|board| name == Path::new(board.0)) {
            Some(board) => board.1.to_owned(),
            None => std::fs::read_to_string(name).with_context(|| {
                let names: Vec<_> = BUILT_IN.iter().map(|board| board.0).collect();
                format!("{} is no built-in board ({}), and cannot be read", name.display(), names.join(", "))
            })?,
        };
        Self::parse(&text).with_context(|| format!("{} does not describe a board", name.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let board: Self = toml::from_str(text)?;
        let (flash, ram) = (board.flash.addresses(), board.ram.addresses());
        ensure!(flash.end.max(ram.end) <= END_OF_MEMORY, "flash and ram must lie below {END_OF_MEMORY:#x}");
        ensure!(flash.end <= ram.start || ram.end <= flash.start, "flash and ram overlap");
        ensure!(
            ram.start != 0 && ram.start != flash.end && board.ram.start.is_multiple_of(RAM_ALIGNMENT),
            "ram must start at a multiple of {RAM_ALIGNMENT}, with unused addresses below it for the stack's guard"
        );
        let interrupts = board.interrupts();
        ensure!(interrupts <= MOST_INTERRUPTS, "a Cortex-M has at most {MOST_INTERRUPTS} interrupts");
        for (name, &number) in &board.handlers {
            ensure!(is_identifier(name), "the handler {name:?} is no name in C");
            ensure!(number < interrupts, "{name} is for interrupt {number}, and there are only {interrupts}");
        }
        for step in board.steps() {
            if let Step::Await { r#await: address, mask, value } = step {
                ensure!(
                    value & !mask.get() == 0,
                    "{address:#x} never has the value {value:#x} under the mask {mask:#x}"
                );
            }
        }
        for Condition { mask, value } in board.uart.iter().flat_map(|uart| [uart.writable, uart.readable]) {
            ensure!(value & !mask == 0, "the uart's status never has the value {value:#x} under the mask {mask:#x}");
        }
        Ok(board)
    }

    /// Takes the float ABI of the objects and archives among these files, since sources can be compiled for either.
    pub fn adapted_to(mut self, linked: &[PathBuf]) -> Result<Self> {
        let mut first: Option<(bool, PathBuf)> = None;
        objects::for_each(linked, |object| {
            let Some(is_hard) = object.has_hard_float_abi()? else { return Ok(()) };
            let (is_first_hard, file) = first.get_or_insert((is_hard, object.file.to_owned()));
            ensure!(*is_first_hard == is_hard, "its float ABI is not that of {}", file.display());
            let cpu = self.cpu.with_float_abi(is_hard);
            self.cpu = cpu.with_context(|| format!("it has the hard float ABI, and a {} has no FPU", self.cpu.name))?;
            Ok(())
        })?;
        Ok(self)
    }

    /// How many external interrupts get a vector. One without a vector would jump anywhere, so in doubt all do.
    pub fn interrupts(&self) -> u16 {
        self.interrupts.unwrap_or(if self.cpu.architecture == Architecture::V8M {
            MOST_INTERRUPTS
        } else {
            MOST_V7_INTERRUPTS
        })
    }

    pub fn steps(&self) -> impl Iterator<Item = Step> {
        self.setup.iter().chain(self.uart.iter().flat_map(|uart| &uart.setup)).copied()
    }

    pub fn console(&self) -> Console {
        self.uart.as_ref().map_or(Console::Semihosting, |uart| Console::Uart(uart.macros()))
    }
}

/// Whether C can have this as a name.
pub fn is_identifier(name: &str) -> bool {
    let is_letter = |letter: char| letter.is_ascii_alphabetic() || letter == '_';
    name.starts_with(is_letter) && name.chars().all(|letter| is_letter(letter) || letter.is_ascii_digit())
}

impl Memory {
    pub fn addresses(self) -> Range<u64> {
        self.start.into()..u64::from(self.start) + u64::from(self.size)
    }
}

impl Uart {
    fn macros(&self) -> Vec<(&'static str, String)> {
        let condition = |Condition { mask, value }| format!("{mask:#x},{value:#x}");
        vec![
            ("UART_DATA", format!("{:#x}", self.data)),
            ("UART_STATUS", format!("{:#x}", self.status)),
            ("UART_WRITABLE", condition(self.writable)),
            ("UART_READABLE", condition(self.readable)),
        ]
    }
}

fn microcontroller<'a, D: Deserializer<'a>>(source: D) -> Result<Cpu, D::Error> {
    Cpu::named(&String::deserialize(source)?).filter(Cpu::is_microcontroller).ok_or_else(|| {
        let names: Vec<_> = Cpu::ALL.into_iter().filter(Cpu::is_microcontroller).map(|cpu| cpu.label).collect();
        D::Error::custom(format!("a board's cpu is one of {}", names.join(", ")))
    })
}

fn size<'a, D: Deserializer<'a>>(source: D) -> Result<u32, D::Error> {
    defaults::size(&String::deserialize(source)?).map_err(D::Error::custom)
}
