//! Writes the linker script, which holds all that is particular to a board and to what the user links.

use codegen_thumb2::abi::frame_map::INDEX_SECTION;
use codegen_thumb2::abi::node::THUMB_BIT;

use super::image::LINKER_MEMORY;
use super::parts::Home;
use super::{C_FRACTION, Plan, processor};
use crate::board::{Step, is_identifier};

const TEMPLATE: &str = include_str!("firmware.ld");

const KILOBYTE: u32 = 1 << 10;
const STREAMS: [&str; 3] = ["stdin", "stdout", "stderr"];

impl Plan {
    pub fn linker_script(&self) -> String {
        let vectors = self.board.flash.start.next_multiple_of(self.vectors.alignment());
        let free = "(clean_ram_end - clean_heap_start)";
        let fields = [
            ("$symbols", self.symbols()),
            ("$vectors", self.vector_table(vectors)),
            ("$processor_steps", steps(processor::steps(&self.board, vectors))),
            ("$board_steps", steps(self.board.steps())),
            ("$frame_index", INDEX_SECTION.to_owned()),
            ("$heap_bytes", self.heap.map_or(format!("{free} - {free} / {C_FRACTION}"), |bytes| bytes.to_string())),
            ("$flash_sections", self.sections(Home::Flash)),
            ("$kept_sections", self.sections(Home::Kept)),
            ("$zeroed_sections", self.sections(Home::Zeroed)),
            ("$copied_sections", self.sections(Home::Copied)),
        ];
        fields.iter().fold(TEMPLATE.to_owned(), |script, (field, text)| script.replace(field, text))
    }

    fn symbols(&self) -> String {
        let (flash, ram) = (self.board.flash, self.board.ram);
        let values = [
            ("clean_flash_start", flash.start),
            ("clean_linker_memory", LINKER_MEMORY),
            ("clean_stack_start", ram.start),
            ("clean_stack_end", ram.start + self.stack + self.handler_stack),
            ("clean_stack_kilobytes", self.stack / KILOBYTE),
            ("clean_board_hertz", self.board.clock.map_or(0, u32::from)),
            ("clean_interrupt_count", self.board.interrupts().into()),
            ("clean_ram_end", ram.start + ram.size),
        ];
        let mut lines = Vec::from(values.map(|(name, value)| format!("{name} = {value:#x};")));
        // These come out of their archives, the user's and the runtime's, before the C library is searched.
        let mut needed: Vec<_> = self.vectors.entries().chain(self.vectors.handlers()).chain(STREAMS).collect();
        needed.extend(["SystemInit", "_exit"].into_iter().filter(|name| self.parts.define(name)));
        needed.dedup();
        lines.push(format!("EXTERN({})", needed.join(" ")));
        lines.join("\n")
    }

    fn vector_table(&self, address: u32) -> String {
        let entry = |function| format!("LONG(ABSOLUTE({function}) | {THUMB_BIT})\n");
        let reset = format!("LONG(clean_stack_end)\n{}", entry("_start"));
        // A boot loader reads the first two words, wherever the table itself must be.
        let gap = address - self.board.flash.start;
        let before = if gap == 0 { String::new() } else { format!("{reset}. = {gap};\n") };
        let handlers: String = self.vectors.entries().map(entry).collect();
        format!("{before}{reset}{handlers}{}", words(self.board.boot_block.iter().copied()))
    }

    /// All are kept, and have the bounds that the linker would give them.
    fn sections(&self, home: Home) -> String {
        let is_plain = |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
        let place = |name: &String| match is_identifier(name) {
            true => {
                format!(". = ALIGN(8); PROVIDE(__start_{name} = .); KEEP(*(\"{name}\")) PROVIDE(__stop_{name} = .);\n")
            }
            false => format!("KEEP(*(\"{name}\"))\n"),
        };
        let sections = self.parts.sections.iter().filter(|section| *section.1 == home && is_plain(section.0));
        sections.map(|(name, _)| place(name)).collect()
    }
}

/// As `platform/board/boot.c` reads them.
fn steps(steps: impl IntoIterator<Item = Step>) -> String {
    words(steps.into_iter().flat_map(|step| match step {
        Step::Write(address, value) => [address, 0, value],
        Step::Await { r#await: address, mask, value } => [address.get(), mask.get(), value],
        Step::Pause { pause } => [0, 0, pause],
    }))
}

fn words(words: impl Iterator<Item = u32>) -> String {
    words.map(|word| format!("LONG({word:#x})\n")).collect()
}
