//! Stand-ins for library code that cannot work on this target.

/// ABC that is appended to a module, where its `.replace` directives take the place of some of the module's code.
pub struct Replacement {
    pub module: &'static str,
    /// Text that only the versions which need it and fit it hold.
    pub marker: &'static str,
    pub abc: &'static str,
}

/// The objects that GraphCopy imports, without their extensions. The runtime does their work.
pub const SUPPLIED_OBJECTS: [&str; 4] = [
    "copy_graph_to_string",
    "copy_graph_to_string_interface",
    "copy_string_to_graph",
    "copy_string_to_graph_interface",
];

pub const REPLACEMENTS: [Replacement; 5] = [
    Replacement {
        module: "System._CopyFile",
        marker: "copy_whole_file",
        abc: include_str!("../libraries/_CopyFile.abc"),
    },
    Replacement { module: "System._Pointer", marker: "instruction", abc: include_str!("../libraries/_Pointer.abc") },
    Replacement {
        module: "System._Posix",
        marker: "rStat iiiiiiiiiiaaaaii 4 12",
        abc: include_str!("../libraries/_Posix.abc"),
    },
    Replacement { module: "Wrap", marker: "push_t_r_args", abc: include_str!("../libraries/Wrap.abc") },
    Replacement { module: "ClosureWrap", marker: "is_a_closure", abc: include_str!("../libraries/ClosureWrap.abc") },
];
