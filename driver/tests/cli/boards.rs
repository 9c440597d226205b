//! `--board`, under qemu-system-arm. The conformance programs run on a board in the corpus test.

mod devices;
mod images;
mod linked;
mod reals;

use std::io::{BufRead, BufReader, Write};
use std::process::{self, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use assert_cmd::Command;
use predicates::str::contains;

use crate::samples::{main_printing, main_with, refuses};
use crate::support::{Sandbox, project};

const HELLO: &str = "examples/Clean System Files/hello.abc";
const GREETING: &str = "Hello from Clean, in Thumb-2!\n65536\n";
const UART_BOARD: &str = "examples/board/lm3s6965-uart.toml";
/// Only a program that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

fn lm3s6965(flash: &str, ram: &str) -> String {
    format!(
        "cpu = 'cortex-m3'\nqemu = 'lm3s6965evb'\n\
         flash = {{ start = 0, size = '{flash}' }}\nram = {{ start = 0x2000_0000, size = '{ram}' }}\n"
    )
}

impl Sandbox {
    fn example(&self, words: &str, abc: &str) -> Command {
        let mut command = self.tool(words);
        command.arg(project(abc)).arg("-I").arg(project("examples/base"));
        command
    }

    /// Each instruction takes 64 ns, and a cycle of SysTick's clock 80 ns.
    fn emulate(&self, image: &str) -> Command {
        let mut qemu = self.command("qemu-system-arm");
        qemu.args("-M lm3s6965evb -nodefaults -display none -icount 6 -semihosting -kernel".split(' ')).arg(image);
        qemu
    }
}

#[test]
fn every_board_runs_and_reports_failures() {
    let sandbox = Sandbox::with("exit.abc", main_with("", "", "\tpushI 37\n\tccall exit \"I:I\""));
    for board in ["lm3s6965evb", "netduinoplus2", "mps2-an385", "mps2-an500", "mps2-an505"] {
        let run = format!("run --board {board}");
        sandbox.example(&run, HELLO).assert().success().stdout(GREETING).stderr(contains("flash: "));
        sandbox.tool(&run).arg("exit.abc").assert().code(37);
        for (program, cause) in [("fail_stack -s 2k", "stack overflow at 2k"), ("fail_heap", "the heap is full")] {
            let mut words = program.split(' ');
            let abc = format!("examples/corpus/conformance/Clean System Files/{}.abc", words.next().unwrap());
            sandbox.example(&run, &abc).args(words).assert().code(1).stderr(contains(cause));
        }
    }
}

#[test]
fn hello_world_runs_from_its_image_in_5k_of_flash_and_4k_of_ram() {
    let sandbox = Sandbox::with("small.toml", lm3s6965("5k", "4k"));
    let built = sandbox.example("build -Os --board small.toml", HELLO).assert().success().stdout("");
    let flash = format!("flash: {} of 5120 bytes", sandbox.read("hello.bin").len());
    built.stderr(contains(flash)).stderr(contains("heap = 4096 bytes"));
    sandbox.emulate("hello.bin").assert().success().stdout(GREETING);
}

#[test]
fn a_constant_table_stays_in_flash_unless_it_is_written() {
    let fill = |index: i32| format!("\tpushI {}\n\tpushI {index}\n\tupdate INT 0 1\n", index * 37 % 1000);
    let table = format!("\tpushI 1024\n\tcreate_array_ INT 0 1\n{}", (0..1024).map(fill).collect::<String>());
    let select = "\tccall place \":I\"\n\tselect INT 0 1";
    let sandbox =
        Sandbox::with("place.c", "int place(void) { return 1023; }\nint bump(int *row) { return row[1023]++; }");
    let run = |code: String, ram| {
        sandbox.write("main.abc", main_with("", "", &code));
        sandbox.write("board.toml", lm3s6965("16k", ram));
        sandbox.tool("run main.abc -Os --board board.toml --link place.c").assert().success()
    };
    run(format!("{table}{select}"), "4k").stdout("851\n");
    run(format!("{table}\tpush_a 0\n\tccall bump \"A:I\"\n\tpop_b 1\n{select}"), "16k").stdout("852\n");
}

#[test]
fn what_does_not_fit_is_refused() {
    let sandbox = Sandbox::with("main.abc", main_printing(1));
    for (flash, ram, options, cause) in [
        ("2k", "64k", "", "bytes of flash, and the board has 2048"),
        ("64k", "1k", "", "bytes of RAM, and the board has 1024"),
        ("64k", "64k", "-h 60k", "61440 heap (-h)"),
        ("64k", "64k", "-s 1m", "a stack of 1048576 bytes does not fit"),
        ("64k", "64k", "-s 16", "the stack needs at least"),
    ] {
        sandbox.write("board.toml", lm3s6965(flash, ram));
        refuses(&mut sandbox.tool(&format!("build main.abc --board board.toml {options}")), &[cause]);
        assert!(!sandbox.path("main").exists() && !sandbox.path("main.bin").exists());
    }
}

#[test]
fn a_faulty_description_is_refused() {
    let sandbox = Sandbox::with("main.abc", main_printing(1));
    for (right, wrong, cause) in [
        ("cortex-m3", "cortex-a7", "cpu is one of cortex-m3"),
        ("qemu", "quemu", "line 2"),
        ("'64k'", "'64 kB'", "a size is"),
        ("0x2000_0000", "0x400", "overlap"),
        ("0x2000_0000", "0x2000_0004", "multiple of 1024"),
        ("0x2000_0000", "0xffff_fc00", "must lie below"),
        ("qemu =", "setup = [{ wait = 1 }]\nqemu =", "a step is"),
        ("qemu =", "setup = [{ await = 4, mask = 1, value = 2 }]\nqemu =", "never has the value"),
        ("qemu =", "handlers = { 'a b' = 1 }\nqemu =", "no name in C"),
        ("qemu =", "interrupts = 3\nhandlers = { late = 3 }\nqemu =", "there are only 3"),
    ] {
        sandbox.write("board.toml", lm3s6965("256k", "64k").replace(right, wrong));
        refuses(&mut sandbox.tool("build main.abc --board board.toml"), &["board.toml", cause]);
    }
    refuses(&mut sandbox.tool("build main.abc --board uno"), &["uno", "lm3s6965evb, netduinoplus2"]);
    refuses(&mut sandbox.tool("run main.abc --board lm3s6965evb -- -nr"), &["no command line"]);
}

/// The files in `boards/0.1.0` are as that version took them, and are never changed.
#[test]
fn descriptions_for_earlier_versions_still_serve() {
    let sandbox = Sandbox::with("main.abc", main_printing(7));
    let old = |name: &str| project(&format!("driver/tests/boards/0.1.0/{name}.toml"));
    for name in ["least", "mps2-an505"] {
        sandbox.tool("run main.abc --board").arg(old(name)).assert().success().stdout("7\n");
    }
    sandbox.tool("build main.abc --board").arg(old("sdram")).assert().success();
    fs::copy(old("uart"), sandbox.path("uart.toml")).unwrap();
    assert_eq!(first_lines(&sandbox, &sandbox.tool("run main.abc --board uart.toml"), "", 1), ["7"]);
}

#[test]
fn a_missing_tool_is_named_and_linux_needs_none() {
    let sandbox = Sandbox::with("main.abc", main_printing(1));
    for (variable, package) in
        [("CLEAN_THUMB_BOARD_CC", "gcc-arm-none-eabi"), ("CLEAN_THUMB_BOARD_QEMU", "qemu-system-arm")]
    {
        refuses(sandbox.tool("run main.abc --board lm3s6965evb").env(variable, "absent"), &["absent", package]);
        sandbox.tool("run main.abc").env(variable, "absent").assert().success();
    }
    let mut without_library = sandbox.tool("build main.abc --board lm3s6965evb");
    refuses(without_library.env("CLEAN_THUMB_BOARD_CC", "arm-linux-gnueabihf-gcc"), &["has no picolibc"]);
}

#[test]
fn benchmarks_agree_with_linux_however_often_they_are_interrupted() {
    let sandbox = Sandbox::new();
    for (name, input) in [("sieve", "200"), ("lqueens", "6 7"), ("json", "2024 2 40"), ("infer", "7 4 20")] {
        let abc = format!("examples/corpus/bench/Clean System Files/{name}.abc");
        let expected = sandbox.example("run", &abc).write_stdin(input).assert().success().get_output().stdout.clone();
        for level in ["-O2", "-Os"] {
            let options = format!("{level} --board lm3s6965evb");
            let mut run = sandbox.example(&format!("run {options}"), &abc);
            run.write_stdin(input).assert().success().stdout(expected.clone());

            let mut build = sandbox.example(&format!("build {options} -o ticking"), &abc);
            build.arg("--link").arg(project("driver/tests/programs/ticks.c")).assert().success();
            let done = sandbox.emulate("ticking").write_stdin(input).assert().success().stdout(expected.clone());
            let ticks = str::from_utf8(&done.get_output().stderr).unwrap().lines().last().unwrap();
            assert!(ticks.parse::<u32>().unwrap() > 500, "{name} had {ticks} interrupts");
        }
    }
}

#[test]
fn reals_print_as_they_do_with_glibc() {
    let sandbox = Sandbox::with("main.abc", main_with("", "", "\tccall show_reals \":I\""));
    let [linux, board] = ["", "--board lm3s6965evb"].map(|options| {
        let mut run = sandbox.tool(&format!("run main.abc {options} --link"));
        let done = run.arg(project("driver/tests/programs/real_texts.c")).assert().success();
        String::from_utf8(done.get_output().stdout.clone()).unwrap()
    });
    assert_eq!(linux.lines().zip(board.lines()).find(|(linux, board)| linux != board), None);
    assert_eq!(linux.len(), board.len());
}

fn uart_lines(sandbox: &Sandbox, abc: &str, input: &str, count: usize) -> Vec<String> {
    fs::copy(project(UART_BOARD), sandbox.path("uart.toml")).unwrap();
    first_lines(sandbox, &sandbox.example("run --board uart.toml", abc), input, count)
}

/// For a command that never exits.
fn first_lines(sandbox: &Sandbox, described: &Command, input: &str, count: usize) -> Vec<String> {
    let mut run = process::Command::new(described.get_program());
    run.args(described.get_args()).current_dir(sandbox.path("")).env("CLEAN_THUMB_CACHE", sandbox.path(".cache"));
    let mut child = run.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    let (output, (sender, receiver)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
    thread::spawn(move || sender.send(output.lines().take(count).map(Result::unwrap).collect()));
    let lines = receiver.recv_timeout(PATIENCE);
    child.kill().and_then(|()| child.wait()).unwrap();
    lines.unwrap()
}

#[test]
fn a_uart_carries_the_streams_and_the_examples_work() {
    let sandbox = Sandbox::new();
    let sieve = uart_lines(&sandbox, "examples/corpus/bench/Clean System Files/sieve.abc", "100\n", 1);
    assert_eq!(sieve, ["prime 100 = 541"]);
    let blink = uart_lines(&sandbox, "examples/board/Clean System Files/blink.abc", "", 3);
    assert_eq!(blink, ["", "2 *.*.", "3 *.*.*."]);
    let shell = uart_lines(&sandbox, "examples/board/Clean System Files/shell.abc", "on\rlight\roff\rlight\rwhat\r", 8);
    assert_eq!(shell, ["> on", "> light", "1", "> off", "> light", "0", "> what", "on, off or light?"]);
}
