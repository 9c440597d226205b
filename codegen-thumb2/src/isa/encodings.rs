//! Every encoding that is emitted, as the ARMv7 Architecture Reference Manual gives it: its syntax, then its bits.
//!
//! A placeholder in angle brackets is an operand, whose kind and letter [`super::field`] gives. Its bits are marked
//! with that letter, the most significant first, and capitals before small letters. Two placeholders are no operands:
//! `<c>` is the condition within an IT block, and `<s>` says that the flags are set only outside one.
//! The syntax leaves GNU as no choice of another encoding.

use super::Encoding;
pub use super::field::PC_AHEAD;

/// Offers operands to an encoding: `form!(MOV_REG, rd, rm)` is a form, if the encoding holds them.
macro_rules! form {
    ($encoding:ident $(, $operand:expr)*) => {
        $crate::isa::encodings::$encoding.with([$($crate::isa::opcodes::Value::value($operand)),*])
    };
}
pub(crate) use form;

macro_rules! encodings {
    ($($name:ident $syntax:literal $pattern:literal)*) => {
        $(pub const $name: &Encoding = &Encoding::new($syntax, $pattern);)*
    };
}

// 16 bits: data processing.
encodings! {
    SHIFT_IMM           "<shift><s><c> <Rd>, <Rm>, #<imm>"             "000 hh iiiii mmm ddd"
    MOVS_REG            "movs <Rd>, <Rm>"                              "0000000000 mmm ddd"
    ADD_SUB_REG         "<add/sub><s><c> <Rd>, <Rn>, <Rm>"             "000110 o mmm nnn ddd"
    ADD_SUB_IMM3        "<add/sub><s><c> <Rd>, <Rn>, #<imm>"           "000111 o iii nnn ddd"
    MOV_IMM8            "mov<s><c> <Rd>, #<imm>"                       "00100 ddd iiiiiiii"
    CMP_IMM8            "cmp<c> <Rn>, #<imm>"                          "00101 nnn iiiiiiii"
    ADD_SUB_IMM8        "<add/sub><s><c> <Rd>, #<imm>"                 "0011 o ddd iiiiiiii"
    OP_LOW              "<narrow op><s><c> <Rd>, <Rm>"                 "010000 oooo mmm ddd"
    TEST_LOW            "<narrow op><c> <Rn>, <Rm>"                    "010000 oooo mmm nnn"
    NEGATE              "neg<s><c> <Rd>, <Rn>"                         "010000 1001 nnn ddd"
    ADD_REG             "add<c> <Rd|sp>, <Rm|sp|pc>"                   "01000100 d mmmm ddd"
    CMP_REG             "cmp<c> <Rn|sp>, <Rm>"                         "01000101 n mmmm nnn"
    MOV_REG             "mov<c> <Rd|sp>, <Rm|sp|pc>"                   "01000110 d mmmm ddd"
    ADD_FROM_SP         "add<c> <Rd>, sp, #<imm*4>"                    "10101 ddd iiiiiiii"
    ADJUST_SP           "<add/sub><c> sp, #<imm*4>"                    "10110000 o iiiiiii"
    EXTEND              "<uxth/uxtb><c> <Rd>, <Rm>"                    "101100101 o mmm ddd"
}

// 16 bits: loads and stores.
encodings! {
    LOAD_LITERAL        "ldr.n <Rt>, <+label*4>"                       "01001 ttt iiiiiiii"
    TRANSFER_REG        "<narrow transfer><c> <Rt>, [<Rn>, <Rm>]"      "0101 ooo mmm nnn ttt"
    TRANSFER_WORD       "<st/ld>r<c> <Rt>, [<Rn>, #<imm*4>]"           "0110 l iiiii nnn ttt"
    TRANSFER_BYTE       "<st/ld>rb<c> <Rt>, [<Rn>, #<imm>]"            "0111 l iiiii nnn ttt"
    TRANSFER_HALF       "<st/ld>rh<c> <Rt>, [<Rn>, #<imm*2>]"          "1000 l iiiii nnn ttt"
    TRANSFER_SP         "<st/ld>r<c> <Rt>, [sp, #<imm*4>]"             "1001 l ttt iiiiiiii"
    PUSH                "push<c> {<list to lr>}"                       "1011010 r rrrrrrrr"
    POP                 "pop<c> {<list to pc>}"                        "1011110 r rrrrrrrr"
    MANY_WRITEBACK      "<st/ld>mia<c> <Rn>!, {<low list>}"            "1100 l nnn rrrrrrrr"
    LOAD_MANY_OVER_BASE "ldmia<c> <Rn>, {<low list>}"                  "1100 1 nnn rrrrrrrr"
}

// 16 bits: control.
encodings! {
    BRANCH_REG          "<bx/blx><c> <Rm>"                             "01000111 o mmmm 000"
    BRANCH_ON_ZERO      "<cbz/cbnz> <Rn>, <+label*2>"                  "1011 o 0 i 1 iiiii nnn"
    IF_THEN             "it<block>"                                    "10111111 bbbb bbbb"
    BRANCH              "b<cond>.n <label>"                            "1101 cccc iiiiiiii"
    TRAP                "udf<c> #0"                                    "11011110 00000000"
    JUMP                "b.n <label>"                                  "11100 iiiiiiiiiii"
}

// 32 bits: data processing.
encodings! {
    OP_IMM_WIDE         "<op><S><c>.w <Rd|sp>, <Rn|sp>, #<const>"          "11110 i 0 oooo s nnnn 0 iii dddd iiiiiiii"
    OP_REG_WIDE         "<op><S><c>.w <Rd|sp>, <Rn|sp>, <Rm>"              "1110101 oooo s nnnn 0 000 dddd 00 00 mmmm"
    OP_SHIFTED          "<op><S><c>.w <Rd|sp>, <Rn|sp>, <Rm>, <shift> #<imm>"
                                                                           "1110101 oooo s nnnn 0 iii dddd ii hh mmmm"
    ADD_SUB_IMM12       "<addw/subw><c> <Rd|sp>, <Rn|sp|pc>, #<imm>"       "11110 i 10 o0o0 nnnn 0 iii dddd iiiiiiii"
    TEST_IMM_WIDE       "<test><c>.w <Rn|sp>, #<const>"                    "11110 i 0 oooo 1 nnnn 0 iii 1111 iiiiiiii"
    TEST_REG_WIDE       "<test><c>.w <Rn|sp>, <Rm>"                        "1110101 oooo 1 nnnn 0 000 1111 00 00 mmmm"
    TEST_SHIFTED        "<test><c>.w <Rn|sp>, <Rm>, <shift> #<imm>"        "1110101 oooo 1 nnnn 0 iii 1111 ii hh mmmm"
    MOVE_IMM_WIDE       "<mov/mvn><S><c>.w <Rd>, #<const>"                 "11110 i 0 001o s 1111 0 iii dddd iiiiiiii"
    MOVE_REG_WIDE       "<mov/mvn><S><c>.w <Rd>, <Rm>"                     "1110101 001o s 1111 0 000 dddd 00 00 mmmm"
    MVN_SHIFTED         "mvn<S><c>.w <Rd>, <Rm>, <shift> #<imm>"           "1110101 0011 s 1111 0 iii dddd ii hh mmmm"
    MOVE_HALF           "<movw/movt><c> <Rd>, #<imm>"                      "11110 i 10 o100 IIII 0 iii dddd iiiiiiii"
    SHIFT_IMM_WIDE      "<shift><S><c>.w <Rd>, <Rm>, #<imm>"               "1110101 0010 s 1111 0 iii dddd ii hh mmmm"
    SHIFT_REG_WIDE      "<shift><S><c>.w <Rd>, <Rn>, <Rm>"                 "11111010 0 hh s nnnn 1111 dddd 0000 mmmm"
    EXTEND_WIDE         "<uxth/uxtb><c>.w <Rd>, <Rm>"                      "11111010 0o01 1111 1111 dddd 1000 mmmm"
    EXTRACT             "ubfx<c> <Rd>, <Rn>, #<imm>, #<width>"             "11110011 1100 nnnn 0 iii dddd ii 0 wwwww"
    COUNT_ZEROS         "clz<c> <Rd>, <Rm twice>"                          "11111010 1011 MMMM 1111 dddd 1000 mmmm"
    MUL_WIDE            "mul<c>.w <Rd>, <Rn>, <Rm>"                        "11111011 0000 nnnn 1111 dddd 0000 mmmm"
    MUL_ADD             "<mla/mls><c> <Rd>, <Rn>, <Rm>, <Ra>"              "11111011 0000 nnnn aaaa dddd 000o mmmm"
    MUL_LONG            "<s/u>mull<c> <Rl>, <Rh>, <Rn>, <Rm>"              "11111011 10o0 nnnn llll hhhh 0000 mmmm"
    DIVIDE              "<s/u>div<c> <Rd>, <Rn>, <Rm>"                     "11111011 10o1 nnnn 1111 dddd 1111 mmmm"
}

// 32 bits: loads and stores.
encodings! {
    LOAD_LITERAL_WIDE   "ldr.w <Rt>, <+-label>"                            "11111000 I 101 1111 tttt iiiiiiiiiiii"
    TRANSFER_IMM12      "<transfer><c>.w <Rt|sp|pc>, [<Rn|sp>, #<imm>]"    "1111100 o 1 ooo nnnn tttt iiiiiiiiiiii"
    TRANSFER_BELOW      "<transfer><c> <Rt|sp|pc>, [<Rn|sp>, #-<imm>]"     "1111100 o 0 ooo nnnn tttt 1100 iiiiiiii"
    TRANSFER_PRE        "<transfer><c> <Rt|sp|pc>, [<Rn|sp>, #<+-imm>]!"   "1111100 o 0 ooo nnnn tttt 11I1 iiiiiiii"
    TRANSFER_POST       "<transfer><c> <Rt|sp|pc>, [<Rn|sp>], #<+-imm>"    "1111100 o 0 ooo nnnn tttt 10I1 iiiiiiii"
    TRANSFER_INDEXED    "<transfer><c>.w <Rt|sp|pc>, [<Rn|sp>, <Rm>, lsl #<imm>]"
                                                                           "1111100 o 0 ooo nnnn tttt 000000 ii mmmm"
    PRELOAD             "pld<c> [<Rn|sp>, #<imm>]"                         "11111000 1001 nnnn 1111 iiiiiiiiiiii"
    PAIR                "<st/ld>rd<c> <Rt>, <Ru>, [<Rn|sp>, #<+-imm*4>]<!>" "1110100 1 I 1 w l nnnn tttt uuuu iiiiiiii"
    PAIR_POST           "<st/ld>rd<c> <Rt>, <Ru>, [<Rn|sp>], #<+-imm*4>"   "1110100 0 I 1 1 l nnnn tttt uuuu iiiiiiii"
    MANY_WIDE           "<st/ld>mia<c>.w <Rn|sp><!>, {<list to pc>}"       "1110100 010 w l nnnn rrrrrrrrrrrrrrrr"
    PUSH_WIDE           "push<c>.w {<list to lr>}"                         "1110100 100 1 0 1101 0rrrrrrrrrrrrrrr"
    POP_WIDE            "pop<c>.w {<list to pc>}"                          "1110100 010 1 1 1101 rrrrrrrrrrrrrrrr"
}

// 32 bits: control.
encodings! {
    BRANCH_WIDE         "b<cond>.w <label S:J2:J1>"                        "11110 I cccc iiiiii 10 I 0 I iiiiiiiiiii"
    JUMP_WIDE           "b.w <label S:I1:I2>"                              "11110 I iiiiiiiiii 10 I 1 I iiiiiiiiiii"
    CALL                "bl <label S:I1:I2>"                               "11110 I iiiiiiiiii 11 I 1 I iiiiiiiiiii"
    TABLE_OF_BYTES      "tbb [pc, <Rm>]"                                   "11101000 1101 1111 11110000 0000 mmmm"
    TABLE_OF_HALVES     "tbh [pc, <Rm>, lsl #1]"                           "11101000 1101 1111 11110000 0001 mmmm"
}

// Floating point. The fifth bit of a double-precision register is always 0.
encodings! {
    REAL_OP             "<real op><c>.f64 <Dd>, <Dn>, <Dm>"            "11101110 o0oo nnnn dddd 1011 0o00 mmmm"
    REAL_UNARY          "<real unary><c>.f64 <Dd>, <Dm>"               "11101110 1011 000o dddd 1011 o100 mmmm"
    REAL_IMM            "vmov.f64 <Dd>, #<real>"                       "11101110 1011 iiii dddd 1011 0000 iiii"
    REAL_COMPARE        "vcmp<c>.f64 <Dd>, <Dm>"                       "11101110 1011 0100 dddd 1011 0100 mmmm"
    REAL_COMPARE_ZERO   "vcmp<c>.f64 <Dd>, #0"                         "11101110 1011 0101 dddd 1011 0100 0000"
    REAL_FLAGS          "vmrs<c> APSR_nzcv, fpscr"                     "11101110 1111 0001 1111 1010 0001 0000"
    REAL_LITERAL        "vldr <Dd>, <+-label*4>"                       "11101101 I001 1111 dddd 1011 iiiiiiii"
    REAL_TRANSFER       "v<st/ld>r<c> <Dd>, [<Rn|sp>, #<+-imm*4>]"     "11101101 I00l nnnn dddd 1011 iiiiiiii"
    SINGLE_TRANSFER     "v<st/ld>r<c> <Sd>, [<Rn|sp>, #<+-imm*4>]"     "11101101 Id0l nnnn DDDD 1010 iiiiiiii"
    REAL_MANY           "v<st/ld>mia<c> <Rn|sp><!>, {<real list>}"     "11101100 10wl nnnn rrrr 1011 rrrrrrr0"
    REAL_PUSH           "vpush<c> {<real list>}"                       "11101101 0010 1101 rrrr 1011 rrrrrrr0"
    REAL_POP            "vpop<c> {<real list>}"                        "11101100 1011 1101 rrrr 1011 rrrrrrr0"
    REAL_FROM_WORDS     "vmov<c> <Dm>, <Rl>, <Rh>"                     "11101100 0100 hhhh llll 1011 0001 mmmm"
    WORDS_FROM_REAL     "vmov<c> <Rl>, <Rh>, <Dm>"                     "11101100 0101 hhhh llll 1011 0001 mmmm"
    SINGLE_FROM_WORD    "vmov<c> <Sn>, <Rt>"                           "11101110 0000 NNNN tttt 1010 n001 0000"
    WORD_FROM_SINGLE    "vmov<c> <Rt>, <Sn>"                           "11101110 0001 NNNN tttt 1010 n001 0000"
    REAL_FROM_INT       "vcvt<c>.f64.s32 <Dd>, <Sm>"                   "11101110 1011 1000 dddd 1011 11m0 MMMM"
    INT_FROM_REAL       "<vcvtr/vcvt><c>.s32.f64 <Sd>, <Dm>"           "11101110 1d11 1101 DDDD 1011 o100 mmmm"
    REAL_FROM_SINGLE    "vcvt<c>.f64.f32 <Dd>, <Sm>"                   "11101110 1011 0111 dddd 1010 11m0 MMMM"
    SINGLE_FROM_REAL    "vcvt<c>.f32.f64 <Sd>, <Dm>"                   "11101110 1d11 0111 DDDD 1011 1100 mmmm"
}
