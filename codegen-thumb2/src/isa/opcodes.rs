//! The numbers that go into an encoding: operands, and the values of opcode fields with their mnemonics.

use super::{Cond, DReg, Direction, Reg, RegSet, SReg, Shift};

/// What may be an operand of an encoding.
pub trait Value {
    fn value(self) -> u32;
}

macro_rules! values {
    ($($type:ty),* => |$this:ident| $value:expr) => {
        $(impl Value for $type {
            fn value(self) -> u32 {
                let $this = self;
                $value as u32
            }
        })*
    };
}
values!(bool, u8, u16, u32, i32, Cond, Shift => |number| number);
values!(Reg, DReg, SReg, RegSet => |register| register.0);
values!(Direction => |direction| direction == Direction::Load);

/// A missing operand is one that no encoding holds.
impl<T: Value> Value for Option<T> {
    fn value(self) -> u32 {
        self.map_or(u32::MAX, T::value)
    }
}

/// Defines the values of an opcode field, with the mnemonic of each.
macro_rules! opcodes {
    ($($name:ident { $($variant:ident = $bits:literal $text:literal),* $(,)? })*) => {$(
        #[derive(Clone, Copy)]
        pub enum $name {
            $($variant = $bits),*
        }

        impl $name {
            pub const NAMES: &[&str] = &names(&[$(($name::$variant as usize, $text)),*]);
        }

        values!($name => |opcode| opcode);
    )*};
}

const fn names(mut opcodes: &[(usize, &'static str)]) -> [&'static str; 16] {
    let mut names = [""; 16];
    while let [(bits, name), rest @ ..] = opcodes {
        names[*bits] = name;
        opcodes = rest;
    }
    names
}

opcodes! {
    NarrowOp {
        And = 0b0000 "and", Eor = 0b0001 "eor", Lsl = 0b0010 "lsl", Lsr = 0b0011 "lsr", Asr = 0b0100 "asr",
        Adc = 0b0101 "adc", Sbc = 0b0110 "sbc", Ror = 0b0111 "ror", Tst = 0b1000 "tst", Cmp = 0b1010 "cmp",
        Cmn = 0b1011 "cmn", Orr = 0b1100 "orr", Mul = 0b1101 "mul", Bic = 0b1110 "bic", Mvn = 0b1111 "mvn",
    }
    WideOp {
        And = 0b0000 "and", Bic = 0b0001 "bic", Orr = 0b0010 "orr", Orn = 0b0011 "orn", Eor = 0b0100 "eor",
        Add = 0b1000 "add", Adc = 0b1010 "adc", Sbc = 0b1011 "sbc", Sub = 0b1101 "sub", Rsb = 0b1110 "rsb",
    }
    WideTest { Tst = 0b0000 "tst", Teq = 0b0100 "teq", Cmn = 0b1000 "cmn", Cmp = 0b1101 "cmp" }
    PlainOp { Add = 0b00 "addw", Sub = 0b11 "subw" }
    NarrowTransfer {
        Str = 0b000 "str", Strh = 0b001 "strh", Strb = 0b010 "strb",
        Ldr = 0b100 "ldr", Ldrh = 0b101 "ldrh", Ldrb = 0b110 "ldrb", Ldrsh = 0b111 "ldrsh",
    }
    WideTransfer {
        Strb = 0b0000 "strb", Strh = 0b0010 "strh", Str = 0b0100 "str",
        Ldrb = 0b0001 "ldrb", Ldrh = 0b0011 "ldrh", Ldr = 0b0101 "ldr", Ldrsh = 0b1011 "ldrsh",
    }
    RealOpcode {
        Mla = 0b0000 "vmla", Mls = 0b0001 "vmls", Nmls = 0b0010 "vnmls", Mul = 0b0100 "vmul",
        Add = 0b0110 "vadd", Sub = 0b0111 "vsub", Div = 0b1000 "vdiv",
    }
    RealUnaryOpcode { Mov = 0b00 "vmov", Abs = 0b01 "vabs", Neg = 0b10 "vneg", Sqrt = 0b11 "vsqrt" }
}
