//! The vector table: which function handles each exception, and what is wrong with a handler that has no place in it.

use anyhow::{Result, bail, ensure};
use clean_thumb_rts::Console;

use super::parts::Parts;
use crate::board::Board;
use crate::report;

/// CMSIS's names for the processor's own exceptions, by number.
const EXCEPTIONS: [(usize, &str); 10] = [
    (2, "NMI_Handler"),
    (HARD_FAULT, "HardFault_Handler"),
    (4, "MemManage_Handler"),
    (5, "BusFault_Handler"),
    (6, "UsageFault_Handler"),
    (7, "SecureFault_Handler"),
    (11, "SVC_Handler"),
    (12, "DebugMon_Handler"),
    (14, "PendSV_Handler"),
    (15, "SysTick_Handler"),
];
const HARD_FAULT: usize = 3;
/// The stack's top and the reset handler come before this one.
const FIRST_HANDLER: usize = 2;
const FIRST_INTERRUPT: usize = 16;

/// In `platform/board/reset.S`.
const UNHANDLED: &str = "clean_unhandled";
/// In `firmware.ld`.
const DEFAULT_INTERRUPT: &str = "clean_default_interrupt";
/// In `platform/board/host.S`.
const SEMIHOSTING_HARD_FAULT: &str = "clean_hard_fault";

const RESET_HANDLER: &str = "Reset_Handler";
/// STM32Cube's ordinary functions with the names of handlers start like this.
const NO_HANDLERS: [&str; 2] = ["HAL_", "Error_Handler"];

pub struct Vectors {
    /// By exception number.
    handlers: Vec<Option<String>>,
    hard_fault_filter: Option<&'static str>,
}

impl Vectors {
    pub fn new(board: &Board, console: &Console, parts: &Parts) -> Result<Self> {
        if let Some(reset) = parts.definitions.get(RESET_HANDLER) {
            bail!(
                "{} defines {RESET_HANDLER}, but with --board the start-up code is the runtime's\n\
                 help: do early work in SystemInit or a constructor, or link your own firmware with `-o libNAME.a`",
                reset.file.display()
            );
        }
        let mut handlers = vec![None; FIRST_INTERRUPT + usize::from(board.interrupts())];
        let numbered = (0..board.interrupts()).map(|number| (format!("IRQ{number}_Handler"), number));
        let interrupts = numbered.chain(board.handlers.clone());
        let names = interrupts.map(|(name, number)| (FIRST_INTERRUPT + usize::from(number), name));
        for (number, name) in names.chain(EXCEPTIONS.map(|(number, name)| (number, name.to_owned()))) {
            if parts.define(&name)
                && let Some(other) = handlers[number].replace(name.clone()).filter(|other| *other != name)
            {
                bail!("{other} and {name} both handle the same interrupt");
            }
        }
        Ok(Self { handlers, hard_fault_filter: (*console == Console::Semihosting).then_some(SEMIHOSTING_HARD_FAULT) })
    }

    /// The functions in the table, after the reset handler.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        let filter = |number| self.hard_fault_filter.filter(|_| number == HARD_FAULT);
        let default = |number| if number < FIRST_INTERRUPT { UNHANDLED } else { DEFAULT_INTERRUPT };
        let entries = self.handlers.iter().enumerate().skip(FIRST_HANDLER);
        entries.map(move |(number, handler)| filter(number).or(handler.as_deref()).unwrap_or(default(number)))
    }

    /// The user's functions that the table leads to.
    pub fn handlers(&self) -> impl Iterator<Item = &str> {
        self.handlers.iter().flatten().map(String::as_str)
    }

    /// What the processor asks of the table's address.
    pub fn alignment(&self) -> u32 {
        const LEAST: u32 = 128;
        (self.handlers.len() * size_of::<u32>()).next_power_of_two().max(LEAST as usize) as u32
    }

    /// Speaks of each function that is named like a handler, and that the linker has dropped as unused.
    pub fn check_dropped(&self, parts: &Parts, is_linked: impl Fn(&str) -> bool) -> Result<()> {
        let interrupts = self.handlers.len() - FIRST_INTERRUPT;
        for (name, definition) in parts.definitions.iter().filter(|entry| entry.1.is_firm_function) {
            if !name.ends_with("Handler") || NO_HANDLERS.iter().any(|start| name.starts_with(start)) || is_linked(name)
            {
                continue;
            }
            let fault =
                format!("{name} in {} is in no vector of this board, and would never run", definition.file.display());
            ensure!(
                !name.contains("IRQ"),
                "{fault}\nhelp: the board has {interrupts} `interrupts`; name it IRQn_Handler, \
                 or give its number under `[handlers]` in the board's description"
            );
            if name.ends_with("_Handler") {
                report::warn(fault);
            }
        }
        Ok(())
    }
}
