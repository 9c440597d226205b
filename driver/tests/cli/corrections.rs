//! The calls of C that are corrected in Platform's modules, made here by ABC that has those modules' names and lines.

use std::fs::File;

use crate::samples::{HEADER_32, main_importing, prints};
use crate::support::Sandbox;

/// Needs more than 32 bits, and its low word is 5. The file takes no room.
const HUGE: u64 = (1 << 32) + 5;

/// A program that prints the Int which `code`, in a module of this name, pushes.
fn sandbox(module: &str, code: &str) -> Sandbox {
    let sandbox = Sandbox::with("main.abc", main_importing(module));
    let abc = format!(
        "{HEADER_32}\n.start _nostart_\n.endinfo\n.module m_library \"{module}\"\n\
         .export value\n.o 0 0\nvalue\n{code}\n.d 0 1 i\n\trtn\n"
    );
    sandbox.write(&format!("{}.abc", module.replace('.', "/")), abc);
    sandbox
}

#[test]
fn stat_takes_a_file_of_any_size() {
    let sandbox = sandbox(
        "System._Posix",
        "\tpushI 88\n\tcreate_array_ CHAR 0 1\n\tpush_a 0\n\tpush_a 0\n\tbuildAC \"huge\\000\"\n\
         \tccall stat \"ss:I:A\"\n\tpop_b 1\n\tpush_a_b 0\n\tload_i 52\n\tpop_a 2",
    );
    File::create(sandbox.path("huge")).unwrap().set_len(HUGE).unwrap();
    prints(&mut sandbox.tool("run main"), 5);
}

#[test]
fn readdir_gives_every_name_where_platform_reads_it() {
    // Adds the first letters of the three entries.
    let entry = "\tpush_b 1\n\tccall readdir \"p:p:A\"\n\tload_ui8 11\n\taddI\n";
    let sandbox = sandbox(
        "System._Posix",
        &format!(
            "\tbuildI 0\n\tbuildAC \"box\\000\"\n\tccall opendir \"s:p:A\"\n\tpushI 0\n{}\tupdatepop_b 0 1\n\tpop_a 1",
            entry.repeat(3)
        ),
    );
    sandbox.write("box/x", "");
    prints(&mut sandbox.tool("run main"), [b'.', b'.', b'x'].map(i32::from).iter().sum());
}

#[test]
fn a_copy_is_whole_whatever_size_it_is_given() {
    let open = |name, flags| format!("\tpushI {flags}\n\tbuildAC \"{name}\\000\"\n\tccall open \"sI:I:A\"\n");
    let code = format!(
        ".implab e_System._Linux_ssendfile\n\tbuildI 0\n\tpushI 1\n\tpushI 0\n{}{}\
         .d 1 4 iiii\n\tjsr e_System._Linux_ssendfile\n.o 1 1 i\n\tpop_a 1",
        open("from", 0),
        open("to", 1)
    );
    let sandbox = sandbox("System._CopyFile", &code);
    sandbox.write("from", "short");
    sandbox.write("to", "much longer");
    prints(&mut sandbox.tool("run main"), 0);
    assert_eq!(sandbox.read("to"), b"short");
}
