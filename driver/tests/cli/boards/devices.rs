//! The module `Board`, which comes with the command.

use predicates::str::contains;

use super::lm3s6965;
use crate::samples::{main_with, refuses};
use crate::support::Sandbox;

const DEVICES: &str = "driver/tests/boards/Clean System Files/devices.abc";

#[test]
fn registers_delays_and_events_need_no_c() {
    let sandbox = Sandbox::new();
    for level in ["-O0", "-O2"] {
        sandbox.example(&format!("build {level} --board mps2-an385"), DEVICES).assert().success();
        // Time goes by the instruction, not by the host's clock.
        let mut qemu = sandbox.command("qemu-system-arm");
        qemu.args("-M mps2-an385 -nodefaults -display none -icount 9 -semihosting -kernel devices".split(' '));
        qemu.assert().success().stdout("([255,32769,61736,-2147356376],[8,1,2],True,[(21,0),(21,0)])\n");
    }
    refuses(&mut sandbox.example("build", DEVICES), &["cannot find the ABC of Board"]);
}

#[test]
fn what_the_module_cannot_do_is_reported() {
    for (code, cause) in [
        ("pushI 1\n\tccall clean_delay_milliseconds \"I:I\"", "give the board a `clock`"),
        ("pushI 240\n\tccall clean_watch \"I:I\"", "no IRQ 240"),
        ("pushI 3\n\tpushI 30\n\tpushI 0\n\tccall clean_load_field \"III:I\"", "no 3 bits from bit 30"),
    ] {
        let sandbox = Sandbox::with("main.abc", main_with("", "", &format!("\t{code}")));
        sandbox.write("board.toml", lm3s6965("256k", "64k"));
        sandbox.tool("run main.abc --board board.toml").assert().code(1).stderr(contains(cause));
    }
}
