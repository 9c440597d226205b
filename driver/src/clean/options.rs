//! The options for the Clean compiler, and the flags that they give it for each module.
//!
//! Each hidden option undoes an earlier one, or what a project file says of a module.

use std::collections::HashMap;
use std::path::PathBuf;

use clap::{Args, ValueHint};

/// The modules of StdEnv that compile only with `-dynamics`.
const DYNAMIC_MODULES: [&str; 2] = ["_SystemDynamic", "StdDynamic"];

#[derive(Args)]
#[command(next_help_heading = "Clean compiler (clm's spelling, with one dash, works too)")]
pub struct CompilerOptions {
    /// Use this compiler: a path, or a name beside cocl, such as cocl-itasks
    #[arg(long = "clc", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub compiler: Option<PathBuf>,
    /// Give the compiler these arguments first [also spelled -aC,ARGUMENTS]
    #[arg(long, value_name = "ARGUMENTS", value_delimiter = ',', allow_hyphen_values = true, hide_short_help = true)]
    compiler_options: Vec<String>,
    /// Allow dynamics
    #[arg(long)]
    dynamics: bool,
    /// Apply fusion to the main module
    #[arg(long)]
    fusion: bool,
    /// Apply fusion to every module
    #[arg(long = "Pfusion", hide_short_help = true)]
    fusion_everywhere: bool,
    #[arg(long, hide = true, overrides_with_all = ["fusion", "fusion_everywhere"])]
    nfusion: bool,
    /// Apply generic fusion to the main module
    #[arg(long, alias = "generic_fusion")]
    generic_fusion: bool,
    /// Apply generic fusion to every module
    #[arg(long = "Pgeneric_fusion", hide_short_help = true)]
    generic_fusion_everywhere: bool,
    #[arg(long = "ngeneric_fusion", hide = true, overrides_with_all = ["generic_fusion", "generic_fusion_everywhere"])]
    no_generic_fusion: bool,
    /// Give every function a descriptor
    #[arg(long)]
    desc: bool,
    /// Export local labels
    #[arg(long)]
    exl: bool,
    /// clm's `-d` and `-nd`. Labels always name their functions.
    #[arg(long, aliases = ["d", "nd"], hide = true, overrides_with = "readable_labels")]
    readable_labels: bool,
    /// Do not reuse unique nodes, which a 64-bit Clean is never asked to
    #[arg(long)]
    nou: bool,
    #[arg(long, hide = true, overrides_with = "nou")]
    ou: bool,
    /// Do not analyse the strictness of the main module
    #[arg(long, hide_short_help = true)]
    nsa: bool,
    #[arg(long, hide = true, overrides_with = "nsa")]
    sa: bool,
    /// Do not show warnings
    #[arg(long)]
    nw: bool,
    #[arg(long, hide = true, overrides_with = "nw")]
    w: bool,
    /// Refuse functions that may fail, outside the installation
    #[arg(long, hide_short_help = true)]
    funcmayfail: bool,
    /// Warn of those
    #[arg(long, hide_short_help = true, overrides_with = "funcmayfail")]
    warnfuncmayfail: bool,
    /// List the inferred types of the main module
    #[arg(long, hide_short_help = true)]
    lt: bool,
    #[arg(long, hide = true, overrides_with = "lt")]
    nlt: bool,
    /// List all its types
    #[arg(long, hide_short_help = true)]
    lat: bool,
    #[arg(long, hide = true, overrides_with = "lat")]
    nlat: bool,
    /// List those of its types whose strictness is not all exported
    #[arg(long, hide_short_help = true)]
    lset: bool,
    /// From a project file.
    #[arg(skip)]
    pub modules: HashMap<String, ModuleOptions>,
}

/// How a module differs from the rest.
#[derive(Clone, Copy, Default)]
pub struct ModuleOptions {
    /// Either choice exempts the module from the project's generic fusion.
    pub fusion: Option<bool>,
    pub no_reuse: bool,
    pub no_strictness_analysis: bool,
    pub no_warnings: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Main,
    /// Another module of the user.
    Own,
    Installed,
}

impl CompilerOptions {
    pub fn flags(&self, module: &str, role: Role) -> Vec<&str> {
        let (own, is_main) = (self.of(module), role == Role::Main);
        let fusion = own.fusion.unwrap_or(self.fusion_everywhere) && !self.nfusion;
        let generic_fusion = self.generic_fusion_everywhere && own.fusion.is_none();
        let flags = [
            ("-dynamics", self.dynamics || DYNAMIC_MODULES.contains(&module)),
            ("-fusion", fusion || self.fusion && is_main),
            ("-generic_fusion", generic_fusion || self.generic_fusion && is_main),
            ("-desc", self.desc),
            ("-exl", self.exl),
            // The compiler's flag turns the analysis off.
            ("-sa", own.no_strictness_analysis && !self.sa || self.nsa && is_main),
            ("-ou", !self.nou && (self.ou || !own.no_reuse)),
            ("-emf", self.funcmayfail && role != Role::Installed),
            ("-wmf", self.warnfuncmayfail && role != Role::Installed),
            ("-lt", self.lt && is_main),
            ("-lat", self.lat && is_main),
            ("-lset", self.lset && is_main),
            ("-w", self.hides_warnings(module, role)),
        ];
        let given = flags.into_iter().filter_map(|(flag, given)| given.then_some(flag));
        self.compiler_options.iter().map(String::as_str).chain(given).collect()
    }

    pub fn hides_warnings(&self, module: &str, role: Role) -> bool {
        self.nw || role == Role::Installed || self.of(module).no_warnings && !self.w
    }

    pub fn lists_types(&self, role: Role) -> bool {
        role == Role::Main && (self.lt || self.lat || self.lset)
    }

    fn of(&self, module: &str) -> ModuleOptions {
        self.modules.get(module).copied().unwrap_or_default()
    }
}
