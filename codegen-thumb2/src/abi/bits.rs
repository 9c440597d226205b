//! Strings of bits, which fill each byte from its lowest bit up.
//!
//! A *number* is in an exponential Golomb code, whose *order* suits the usual values. Add `1 << order` to it; where
//! `n` bits then follow its top bit, write `n - order` zeros, a one, and those bits.

/// A string of bits in the making.
#[derive(Debug, Default)]
pub struct BitWriter {
    bytes: Vec<u8>,
    length: usize,
}

impl BitWriter {
    /// Appends the low bits of a value, lowest first.
    pub fn push_bits(&mut self, value: u32, count: u32) {
        debug_assert!(u64::from(value) >> count == 0, "{value} has more than {count} bits");
        let start = self.reserve(count);
        let shifted = u64::from(value) << (start % 8);
        self.bytes[start / 8..].iter_mut().zip(shifted.to_le_bytes()).for_each(|(byte, bits)| *byte |= bits);
    }

    /// Appends a number.
    pub fn push_number(&mut self, value: u32, order: u32) {
        let raised = value + (1 << order);
        let width = raised.ilog2();
        self.push_bits(1 << (width - order), width - order + 1);
        self.push_bits(raised - (1 << width), width);
    }

    /// Appends so many bits, of which those at these places are set.
    pub fn push_set(&mut self, members: &[u32], count: u32) {
        let start = self.reserve(count);
        for &member in members {
            assert!(member < count, "bit {member} of {count}");
            let place = start + member as usize;
            self.bytes[place / 8] |= 1 << (place % 8);
        }
    }

    /// Appends zeros, and gives their place.
    fn reserve(&mut self, count: u32) -> usize {
        let start = self.length;
        self.length += count as usize;
        self.bytes.resize(self.length.div_ceil(8), 0);
        start
    }

    /// How many bytes are written to their end.
    pub fn full_bytes(&self) -> usize {
        self.length / 8
    }

    /// Padded with zeros.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

/// Reads what a [`BitWriter`] wrote. Its methods give nothing at the end of the bytes, or for too large a number.
#[derive(Debug)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    place: usize,
}

impl<'a> BitReader<'a> {
    /// Starts at the first bit.
    pub fn new(bytes: &'a [u8]) -> Self {
        BitReader { bytes, place: 0 }
    }

    /// How many bytes have been read from.
    pub fn bytes_begun(&self) -> usize {
        self.place.div_ceil(8)
    }

    /// The next bit.
    pub fn bit(&mut self) -> Option<bool> {
        let bit = self.bytes.get(self.place / 8)? >> (self.place % 8) & 1;
        self.place += 1;
        Some(bit != 0)
    }

    /// The next bits, lowest first.
    pub fn bits(&mut self, count: u32) -> Option<u32> {
        (0..count).try_fold(0, |value, place| Some(value | u32::from(self.bit()?).checked_shl(place)?))
    }

    /// The next number.
    pub fn number(&mut self, order: u32) -> Option<u32> {
        let mut width = order;
        while !self.bit()? {
            width += 1;
        }
        Some((1u32.checked_shl(width)? | self.bits(width)?) - (1 << order))
    }
}
