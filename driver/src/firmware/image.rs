//! The contents of a board's flash, and the formats in which tools take them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ihex::Record;
use object::LittleEndian;
use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};

use crate::board::Board;

/// The most that an image can span. The linker is told of this much memory, so that we can say how much is missing.
pub const LINKER_MEMORY: u32 = 1 << 28;

const ERASED_FLASH: u8 = 0xff;

const HEX_RECORD_BYTES: usize = 16;

/// From the UF2 specification.
const UF2_MAGIC: [u32; 3] = [0x0a32_4655, 0x9e5d_5157, 0x0ab1_6f30];
const UF2_HAS_FAMILY: u32 = 0x2000;
const UF2_BLOCK_BYTES: usize = 512;
/// Boot loaders expect just this many bytes in a block, at a multiple of it.
const UF2_PAGE_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum ImageFormat {
    Binary,
    IntelHex,
    Uf2,
}

impl ImageFormat {
    /// By the extension.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "bin" => Some(Self::Binary),
            "hex" => Some(Self::IntelHex),
            "uf2" => Some(Self::Uf2),
            _ => None,
        }
    }
}

pub struct Image {
    start: u32,
    pub bytes: Vec<u8>,
    uf2_family: Option<u32>,
}

impl Image {
    pub fn of(elf: &ElfFile32<LittleEndian>, board: &Board) -> Result<Self> {
        let mut bytes = Vec::new();
        for segment in elf.elf_program_headers().iter().filter(|segment| segment.p_type(LittleEndian) == PT_LOAD) {
            let contents = segment.data(LittleEndian, elf.data()).ok().context("the executable is cut short")?;
            if !contents.is_empty() {
                let offset = segment.p_paddr(LittleEndian).wrapping_sub(board.flash.start);
                ensure!(offset < LINKER_MEMORY, "the program has initialised data outside flash");
                let place = offset as usize..offset as usize + contents.len();
                bytes.resize(bytes.len().max(place.end), ERASED_FLASH);
                bytes[place].copy_from_slice(contents);
            }
        }
        Ok(Self { start: board.flash.start, bytes, uf2_family: board.uf2_family })
    }

    pub fn encode(&self, format: ImageFormat) -> Result<Vec<u8>> {
        match format {
            ImageFormat::Binary => Ok(self.bytes.clone()),
            ImageFormat::IntelHex => self.intel_hex(),
            ImageFormat::Uf2 => self.uf2(),
        }
    }

    /// Pieces with their addresses, none of which crosses a multiple of `size`.
    fn pieces(&self, size: usize) -> impl Iterator<Item = (u32, &[u8])> {
        let (head, rest) = self.bytes.split_at((self.start.wrapping_neg() as usize % size).min(self.bytes.len()));
        let pieces = [head].into_iter().filter(|head| !head.is_empty()).chain(rest.chunks(size));
        pieces.scan(self.start, |next, piece| Some((std::mem::replace(next, *next + piece.len() as u32), piece)))
    }

    fn intel_hex(&self) -> Result<Vec<u8>> {
        let mut records = Vec::new();
        for (address, piece) in self.pieces(HEX_RECORD_BYTES) {
            let (upper, offset) = ((address >> u16::BITS) as u16, address as u16);
            records.extend((records.is_empty() || offset == 0).then_some(Record::ExtendedLinearAddress(upper)));
            records.push(Record::Data { offset, value: piece.to_vec() });
        }
        records.push(Record::EndOfFile);
        Ok(ihex::create_object_file_representation(&records)?.into_bytes())
    }

    fn uf2(&self) -> Result<Vec<u8>> {
        ensure!(
            self.start.is_multiple_of(UF2_PAGE_BYTES as u32),
            "for UF2, the board's flash must start at a multiple of {UF2_PAGE_BYTES}"
        );
        let (flags, family) = self.uf2_family.map_or((0, 0), |family| (UF2_HAS_FAMILY, family));
        let ([first, second, last], count) = (UF2_MAGIC, self.bytes.len().div_ceil(UF2_PAGE_BYTES) as u32);
        let block = |(number, (address, page)): (u32, (u32, &[u8]))| {
            let header = [first, second, flags, address, UF2_PAGE_BYTES as u32, number, count, family];
            let mut block = [header.map(u32::to_le_bytes).as_flattened(), page].concat();
            block.resize(size_of_val(&header) + UF2_PAGE_BYTES, ERASED_FLASH);
            block.resize(UF2_BLOCK_BYTES - size_of_val(&last), 0);
            block.into_iter().chain(last.to_le_bytes())
        };
        Ok((0..).zip(self.pieces(UF2_PAGE_BYTES)).flat_map(block).collect())
    }
}
