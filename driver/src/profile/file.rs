//! Reads a profile. `rts/runtime/profile/recorder.h` describes the format.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

const MAGIC: &[u8] = b"CleanPrf";
const FORMAT_VERSION: u32 = 1;
const TIME_PROFILE: u32 = 1;
const HEAP_PROFILE: u32 = 2;
const BUILD_ID_BYTES: usize = 20;

pub struct Profile<'a> {
    pub build_id: &'a [u8],
    pub spent: Spent,
    pub findings: Findings,
}

/// Processor time.
#[derive(Clone, Copy)]
pub struct Spent {
    pub in_program: Duration,
    pub in_system: Duration,
}

pub enum Findings {
    Samples(Vec<Sample>),
    Censuses(Vec<Census>),
}

#[derive(PartialEq, Eq, Hash)]
pub struct Sample {
    /// Whether it has the outermost frame.
    pub is_whole: bool,
    /// Innermost first. A caller's lies within its call.
    pub addresses: Vec<u32>,
}

pub struct Census {
    pub allocated: u64,
    pub stack_bytes: u32,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// Only at a new peak: a frame's return address, or a slot.
    pub holder: Option<u32>,
    pub shape: Shape,
    pub nodes: u32,
    pub bytes: u32,
}

/// Word 0 of a node and, for an array, its elements' descriptor word. A node that is yet to be made has neither.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    pub header: u32,
    pub element: u32,
}

impl<'a> Profile<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        ensure!(MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]), "no profiled Clean program wrote it");
        let mut reader = Reader { rest: bytes, complaint: "it is cut short" };
        reader.bytes(MAGIC.len())?;
        let version = reader.word()?;
        ensure!(
            version == FORMAT_VERSION,
            "it has format {version}, and this clean-thumb reads format {FORMAT_VERSION}\n\
             help: use the clean-thumb that built the program"
        );
        let (kind, build_id) = (reader.word()?, reader.bytes(BUILD_ID_BYTES)?);
        let spent = Spent { in_program: reader.milliseconds()?, in_system: reader.milliseconds()? };
        let length = (reader.word()? as usize).saturating_mul(size_of::<u32>());
        let body = Reader { rest: reader.bytes(length)?, complaint: "it is damaged: a record runs past its end" };
        ensure!(reader.rest.is_empty(), "it is damaged: it goes on past its end");
        let findings = match kind {
            TIME_PROFILE => Findings::Samples(body.records(Reader::sample)?),
            HEAP_PROFILE => Findings::Censuses(body.records(Reader::census)?),
            _ => bail!("it is damaged: there is no profile of kind {kind}"),
        };
        Ok(Self { build_id, spent, findings })
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    /// For when the bytes run out.
    complaint: &'static str,
}

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).context(self.complaint)
    }

    fn word(&mut self) -> Result<u32> {
        Ok(u32::from_le_bytes(self.bytes(size_of::<u32>())?.try_into()?))
    }

    fn milliseconds(&mut self) -> Result<Duration> {
        Ok(Duration::from_millis(self.word()?.into()))
    }

    fn records<T>(mut self, read: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        std::iter::from_fn(|| (!self.rest.is_empty()).then(|| read(&mut self))).collect()
    }

    fn sample(&mut self) -> Result<Sample> {
        let (count, is_whole) = (self.word()?, self.word()? != 0);
        Ok(Sample { is_whole, addresses: (0..count).map(|_| self.word()).collect::<Result<_>>()? })
    }

    fn census(&mut self) -> Result<Census> {
        let allocated = u64::from(self.word()?) | u64::from(self.word()?) << u32::BITS;
        let (stack_bytes, count) = (self.word()?, self.word()?);
        Ok(Census { allocated, stack_bytes, rows: (0..count).map(|_| self.row()).collect::<Result<_>>()? })
    }

    fn row(&mut self) -> Result<Row> {
        let holder = Some(self.word()?).filter(|&holder| holder != 0);
        let shape = Shape { header: self.word()?, element: self.word()? };
        Ok(Row { holder, shape, nodes: self.word()?, bytes: self.word()? })
    }
}
