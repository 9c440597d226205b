//! What cannot run on this target.

use abc_parser::Instruction;

/// What a program says it has reached, in a function that was given up.
pub const PLACEHOLDER: &[u8] = b"a placeholder of StdEnv";

/// Whether lifting may find that the instruction cannot run: it is raw machine code, needs parallel evaluation, is
/// obsolete, or leaves a number of values on the stacks that is only known at run time.
pub fn is_unsupported(instruction: &Instruction) -> bool {
    use Instruction::*;
    matches!(
        instruction,
        MachineCode { .. }
            | In { .. }
            | Out { .. }
            | Call { .. }
            | CopyGraph { .. }
            | ChannelP
            | CreateChannel { .. }
            | CurrentP
            | NewP
            | RandomP
            | ItoP
            | NewExtReducer { .. }
            | NewIntReducer { .. }
            | SendGraph { .. }
            | SendRequest { .. }
            | SetContinue { .. }
            | SetDefer { .. }
            | SetEntry { .. }
            | StopReducer
            | Suspend
            | PutWL { .. }
            | SetWait { .. }
            | PushWlArgs { .. }
            | CatS { .. }
            | CmpS { .. }
            | SliceS { .. }
            | UpdateS { .. }
            | AddArgs { .. }
            | DelArgs { .. }
            | PrintRArg { .. }
            | ReplArgsB
            | PushTRArgs
            | PushARArgs
            | ReplRAArgsNA
    )
}
