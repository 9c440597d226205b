//! What a pass on one function may look at.

use super::candidates::Candidates;
use super::speculate::{self, Templates};
use crate::analysis::space::Scale;
use crate::analysis::{Evaluated, Knowledge};
use crate::ir::*;
use crate::options::{Level, Options};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub symbols: &'a Symbols,
    /// The other functions. There are none while all are being changed at once.
    pub functions: &'a Functions,
    pub survey: &'a Survey,
    pub options: &'a Options,
    pub symbol: Symbol,
    /// Whether the function has not been through this pass's rounds yet.
    pub is_first_round: bool,
}

impl<'a> Context<'a> {
    pub fn favours_size(self) -> bool {
        self.options.level == Level::Os
    }

    pub fn scale(self) -> Scale {
        if self.favours_size() { Scale::FOR_SIZE } else { Scale::FOR_SPEED }
    }

    pub fn knowledge(self, function: &Function) -> Knowledge<'a> {
        Knowledge::new(self.symbols, &self.survey.evaluated, self.scale(), self.symbol, function)
    }
}

/// What is known of the whole program. By default nothing is.
#[derive(Default)]
pub struct Survey {
    pub evaluated: Evaluated,
    pub templates: Templates,
    pub candidates: Candidates,
}

impl Survey {
    /// For optimising each function after its callees, which then become candidates for inlining.
    pub fn for_all_functions(program: &Program, evaluated: Evaluated) -> Survey {
        Survey { evaluated, templates: speculate::find_templates(program), candidates: Candidates::counted(program) }
    }

    /// For optimising functions that are added to the program.
    pub fn for_new_functions(program: &Program) -> Survey {
        let (templates, candidates) = (speculate::find_templates(program), Candidates::finished(program));
        Survey { evaluated: Evaluated::default(), templates, candidates }
    }
}

/// Optimises a function that a pass has made, and that is not in the program yet.
pub type Tidy<'a> = &'a (dyn Fn(&Program, &Survey, Symbol, &mut Function) + Sync);
