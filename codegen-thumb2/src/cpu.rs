//! What a processor can do, described once for instruction selection, layout, gcc and ELF attributes.

/// A processor that code is generated for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cpu {
    /// The name that GNU as and gcc know it by.
    pub name: &'static str,
    /// The name that users choose it by.
    pub label: &'static str,
    /// The architecture that it implements.
    pub architecture: Architecture,
    /// The double-precision unit, by its GNU name. Only d0-d15 are ever used. Without one, Reals are pairs of words.
    pub fpu: Option<&'static str>,
    /// A unit with single precision only. Generated code does not compute with it, but C takes its arguments there.
    pub single_fpu: Option<&'static str>,
    /// Whether `sdiv` and `udiv` exist.
    pub divider: bool,
    /// Whether an IT block should hold just one 16-bit instruction, as ARMv8 cores prefer.
    pub short_it_blocks: bool,
}

/// The least that a hard-float Linux system has.
const VFP_V3: &str = "vfpv3-d16";
const FP_V5: &str = "fpv5-d16";
const FP_V4_SINGLE: &str = "fpv4-sp-d16";
const FP_V5_SINGLE: &str = "fpv5-sp-d16";

impl Cpu {
    /// Raspberry Pi 2 and later.
    pub const CORTEX_A7: Cpu = Cpu::new("cortex-a7", Architecture::V7A, Some(VFP_V3));

    /// Every processor that has a description.
    pub const ALL: [Cpu; 13] = [
        Cpu::CORTEX_A7,
        Cpu { divider: false, ..Cpu::new("cortex-a8", Architecture::V7A, Some(VFP_V3)) },
        Cpu { divider: false, ..Cpu::new("cortex-a9", Architecture::V7A, Some(VFP_V3)) },
        Cpu::new("cortex-a53", Architecture::V8A, Some(VFP_V3)),
        Cpu::new("cortex-a72", Architecture::V8A, Some(VFP_V3)),
        Cpu::new("cortex-m3", Architecture::V7M, None),
        Cpu::new("cortex-m4", Architecture::V7EM, None),
        Cpu {
            label: "cortex-m4+fp",
            single_fpu: Some(FP_V4_SINGLE),
            ..Cpu::new("cortex-m4", Architecture::V7EM, None)
        },
        Cpu {
            label: "cortex-m7+nofp.dp",
            single_fpu: Some(FP_V5_SINGLE),
            ..Cpu::new("cortex-m7", Architecture::V7EM, None)
        },
        Cpu::new("cortex-m7", Architecture::V7EM, Some(FP_V5)),
        Cpu { label: "cortex-m7+nofp", ..Cpu::new("cortex-m7", Architecture::V7EM, None) },
        Cpu::new("cortex-m33", Architecture::V8M, None),
        Cpu {
            label: "cortex-m33+fp",
            single_fpu: Some(FP_V5_SINGLE),
            ..Cpu::new("cortex-m33", Architecture::V8M, None)
        },
    ];

    const fn new(name: &'static str, architecture: Architecture, fpu: Option<&'static str>) -> Cpu {
        Cpu {
            name,
            label: name,
            architecture,
            fpu,
            single_fpu: None,
            divider: true,
            short_it_blocks: matches!(architecture, Architecture::V8A),
        }
    }

    /// The one of [`Cpu::ALL`] with this label.
    pub fn named(label: &str) -> Option<Cpu> {
        Cpu::ALL.into_iter().find(|cpu| cpu.label == label)
    }

    /// The floating-point unit of either precision, by its GNU name.
    pub fn any_fpu(&self) -> Option<&'static str> {
        self.fpu.or(self.single_fpu)
    }

    /// Whether C takes and returns floating-point numbers in VFP registers.
    pub fn has_hard_float_abi(&self) -> bool {
        self.any_fpu().is_some()
    }

    /// The same core with this float ABI, if it can have that. It assumes the least unit that the ABI needs.
    pub fn with_float_abi(self, is_hard: bool) -> Option<Cpu> {
        [self].into_iter().chain(Cpu::ALL).find(|cpu| cpu.name == self.name && cpu.has_hard_float_abi() == is_hard)
    }

    /// Whether it is a Cortex-M, which runs programs without an operating system.
    pub fn is_microcontroller(&self) -> bool {
        !matches!(self.architecture, Architecture::V7A | Architecture::V8A)
    }
}

impl Default for Cpu {
    fn default() -> Self {
        Cpu::CORTEX_A7
    }
}

/// A version and profile of the ARM architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    /// ARMv7-A
    V7A,
    /// ARMv8-A, in its 32-bit state
    V8A,
    /// ARMv7-M
    V7M,
    /// ARMv7E-M
    V7EM,
    /// ARMv8-M Mainline
    V8M,
}

/// A numeric build attribute, as the "Addenda to the ABI for the Arm Architecture" define them.
pub(crate) struct Attribute {
    pub name: &'static str,
    pub tag: u8,
    pub value: u8,
}

impl Cpu {
    /// What code for this processor needs of the machine and of the objects it is linked with, by ascending tag.
    pub(crate) fn attributes(&self) -> impl Iterator<Item = Attribute> {
        const ARCH_V7: u8 = 10;
        const ARCH_V7E_M: u8 = 13;
        const ARCH_V8_A: u8 = 14;
        const ARCH_V8_M_MAINLINE: u8 = 17;
        const THUMB_2: u8 = 2;
        const VFP_V3_D16: u8 = 4;
        const VFP_V4_D16: u8 = 6;
        const SINGLE_PRECISION_ONLY: u8 = 1;
        const FP_V8_D16: u8 = 8;
        const IN_VFP_REGISTERS: u8 = 1;
        const DIVIDE_EXTENSION: u8 = 2;
        let version = match self.architecture {
            Architecture::V7A | Architecture::V7M => ARCH_V7,
            Architecture::V7EM => ARCH_V7E_M,
            Architecture::V8A => ARCH_V8_A,
            Architecture::V8M => ARCH_V8_M_MAINLINE,
        };
        // In the other architectures, the divider is no extension.
        let extends = self.divider && self.architecture == Architecture::V7A;
        let unit = self.any_fpu().map(|fpu| match fpu {
            VFP_V3 => VFP_V3_D16,
            FP_V4_SINGLE => VFP_V4_D16,
            _ => FP_V8_D16,
        });
        let attributes = [
            ("Tag_CPU_arch", 6, Some(version)),
            ("Tag_CPU_arch_profile", 7, Some(if self.is_microcontroller() { b'M' } else { b'A' })),
            ("Tag_THUMB_ISA_use", 9, Some(THUMB_2)),
            ("Tag_FP_arch", 10, unit),
            ("Tag_ABI_HardFP_use", 27, self.single_fpu.and(Some(SINGLE_PRECISION_ONLY))),
            ("Tag_ABI_VFP_args", 28, self.has_hard_float_abi().then_some(IN_VFP_REGISTERS)),
            ("Tag_DIV_use", 44, extends.then_some(DIVIDE_EXTENSION)),
        ];
        attributes.into_iter().filter_map(|(name, tag, value)| Some(Attribute { name, tag, value: value? }))
    }
}
