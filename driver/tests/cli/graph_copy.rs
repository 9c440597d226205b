//! GraphCopy's strings, between runs of a program. The corpus has a program that copies every kind of node.

use std::process::Output;

use crate::support::{Sandbox, project};

const ANSWER: &[u8] = b"box 2.5 7";
const REFUSAL: &str = "the string is damaged, or another executable wrote it";
/// The trailer: a string is whole without it, but then may hold no thunk.
const TRAILER_BYTES: usize = 8;

/// Builds the program, and gives the string that it writes.
fn build(sandbox: &Sandbox, name: &str, options: &str) -> Vec<u8> {
    let mut build = sandbox.tool(&format!("build -nr -o {name} {options} -I"));
    build.arg(project("examples/base")).arg(project("driver/tests/programs/Clean System Files/keepsake.abc"));
    build.assert().success();
    read(sandbox, name, b"").stdout
}

fn read(sandbox: &Sandbox, name: &str, string: &[u8]) -> Output {
    sandbox.execute(name).write_stdin(string).output().unwrap()
}

fn is_refused(done: &Output) -> bool {
    done.status.code() == Some(1) && String::from_utf8_lossy(&done.stderr).contains(REFUSAL)
}

#[test]
fn a_string_is_for_the_executable_that_wrote_it() {
    let sandbox = Sandbox::new();
    let string = build(&sandbox, "writer", "");
    sandbox.command("arm-linux-gnueabihf-strip").args(["writer", "-o", "stripped"]).assert().success();
    for reader in ["writer", "stripped"] {
        assert_eq!(read(&sandbox, reader, &string).stdout, ANSWER);
    }
    for options in ["-O0", "-Os", "-nci", "--static"] {
        build(&sandbox, "other", options);
        assert!(is_refused(&read(&sandbox, "other", &string)), "{options}");
    }
}

#[test]
fn damage_to_any_word_is_refused() {
    let sandbox = Sandbox::new();
    let string = build(&sandbox, "program", "--static");
    assert!(string.len() > 4 * TRAILER_BYTES);
    let mut random = fastrand::Rng::with_seed(1);
    for at in (0..string.len()).step_by(4) {
        // The lowest bit of a thunk's header is free.
        for change in [2, 4, 8, 1 << 31, random.u32(2..)] {
            let mut damaged = string.clone();
            damaged[at..].iter_mut().zip(u32::to_le_bytes(change)).for_each(|(byte, bits)| *byte ^= bits);
            assert!(is_refused(&read(&sandbox, "program", &damaged)), "byte {at}, changed by {change:#x}");
        }
        assert!(is_refused(&read(&sandbox, "program", &string[..at.max(1)])), "cut at {at}");
    }
    assert!(is_refused(&read(&sandbox, "program", &[&string[..], &string].concat())));
}
