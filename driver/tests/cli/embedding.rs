//! Clean inside C: `-o libNAME.a`, on Linux and on a Cortex-M.

use std::path::Path;

use assert_cmd::Command;
use predicates::str::contains;

use crate::samples::{main_printing, refuses};
use crate::support::{Sandbox, project};

const EXPORTS: &str = "driver/tests/embedding/Clean System Files/exports.abc";
const LIFETIMES: &str = "driver/tests/embedding/Clean System Files/lifetimes.abc";
const LINUX_GCC: &str = "arm-linux-gnueabihf-gcc";

/// What `host.c` prints, before and after the line on `abort`'s text. Only Linux has somewhere to print that.
fn host_output(aborted: &str) -> String {
    let five = format!("{aborted}(five) 0\n");
    format!(
        "too little: 1\n(Clean has no memory) 0\nenough: 0\n21000\nabcabc\nkept: 1\n2: 6 -8, 2, 4: 4 1\n12\n\
         (stack overflow at ) 0\n(division by zero) 0\n(the heap is full at ) 0\n16\n{five}{five}36\n\
         21055\n(division by zero) 0 in C, (division by zero) (division by zero) 0\n\
         (Clean is running already) 0\n21000\n"
    )
}

impl Sandbox {
    fn build_library(&self, abc: &str, options: &str) {
        let name = Path::new(abc).file_stem().unwrap().display();
        let mut build = self.tool(&format!("build -o lib{name}.a {options}"));
        build.arg(project(abc)).arg("-I").arg(project("examples/base")).assert().success().stderr("");
    }

    /// Links the library that has been built with a file of `driver/tests/embedding` into `host`.
    fn link_host(&self, gcc: &str, source: &str, options: &str) {
        let mut gcc = self.command(gcc);
        gcc.args(["-Wall", "-Wextra", "-Werror", "-O2", "-I.", "-o", "host"]);
        let library = if self.path("liblifetimes.a").exists() { "liblifetimes.a" } else { "libexports.a" };
        gcc.arg(project("driver/tests/embedding").join(source)).args([library, "-lm"]);
        gcc.args(options.split_whitespace()).assert().success();
    }

    /// With picolibc's start-up code and linker script.
    fn on_board(&self, source: &str, machine: &str, cpu_flags: &str) -> Command {
        let (flash, ram) = if machine == "mps2-an505" { (0x1000_0000, 0x3800_0000) } else { (0, 0x2000_0000) };
        let memory =
            format!("__flash = {flash}; __flash_size = 1M; __ram = {ram}; __ram_size = 64K; INCLUDE picolibc.ld");
        self.write("memory.ld", memory);
        let options = format!("{cpu_flags} --specs=picolibc.specs --oslib=semihost --crt0=hosted -Tmemory.ld");
        self.link_host("arm-none-eabi-gcc", source, &options);
        let mut qemu = self.command("qemu-system-arm");
        qemu.args(["-M", machine, "-nodefaults", "-display", "none", "-icount", "6", "-kernel", "host"]);
        qemu.args(["-chardev", "stdio,id=out", "-semihosting-config", "enable=on,chardev=out"]);
        qemu
    }
}

#[test]
fn a_library_serves_c_on_linux() {
    let sandbox = Sandbox::new();
    for (level, link) in [("-O0", "-no-pie"), ("-O2", "-static"), ("-Os", "-pie -Wl,--gc-sections")] {
        sandbox.build_library(EXPORTS, &format!("{level} -s 100k"));
        sandbox.link_host(LINUX_GCC, "host.c", link);
        sandbox.execute("host").assert().success().stdout(host_output("five"));
    }
}

#[test]
fn a_library_serves_c_on_each_kind_of_cortex_m() {
    let sandbox = Sandbox::new();
    for (options, machine, cpu_flags) in [
        ("--cpu cortex-m3 -Os", "mps2-an385", "-mcpu=cortex-m3"),
        ("--board mps2-an500 -g", "mps2-an500", "-mcpu=cortex-m7 -mfloat-abi=hard"),
        ("--cpu cortex-m4+fp", "mps2-an386", "-mcpu=cortex-m4 -mfloat-abi=hard"),
        ("--cpu cortex-m33 -O0", "mps2-an505", "-mcpu=cortex-m33 -mfloat-abi=softfp"),
    ] {
        sandbox.build_library(EXPORTS, options);
        sandbox.on_board("host.c", machine, cpu_flags).assert().success().stdout(host_output(""));
    }
}

#[test]
fn calls_at_once_are_right_or_reported() {
    let sandbox = Sandbox::new();
    sandbox.build_library(EXPORTS, "");
    sandbox.link_host(LINUX_GCC, "threads.c", "-no-pie -pthread");
    sandbox.execute("host").assert().success().stdout("right\n");
    sandbox.build_library(EXPORTS, "--cpu cortex-m3");
    sandbox.on_board("ticks.c", "mps2-an385", "-mcpu=cortex-m3").assert().success().stdout("0 wrong\n");
}

#[test]
fn a_nested_call_on_another_stack_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.build_library(EXPORTS, "");
    sandbox.link_host(LINUX_GCC, "other_stack.c", "-no-pie");
    sandbox.execute("host").assert().success().stdout("21000 56\n(Clean is running already) 0 56\n");
}

#[test]
fn a_thread_may_write_while_clean_does() {
    let sandbox = Sandbox::new();
    sandbox.build_library(LIFETIMES, "");
    sandbox.link_host(LINUX_GCC, "chatter.c", "-no-pie -pthread");
    let done = sandbox.execute("host").assert().success();
    let lines: Vec<_> = str::from_utf8(&done.get_output().stdout).unwrap().lines().collect();
    let count = |text| lines.iter().filter(|&&line| line == text).count();
    assert_eq!([count("from Clean"), count("from the host"), lines.len()], [100_000, 100_000, 200_000]);
}

#[test]
fn a_fresh_start_forgets_everything_and_the_runtime_lets_no_call_in() {
    const EVERYWHERE: &str = "1\n11\n2\n12\n(Clean is running already) 1\n9\n1000\n";
    let sandbox = Sandbox::new();
    for (level, link) in [("-O2", "-pie"), ("-Os", "-no-pie")] {
        sandbox.build_library(LIFETIMES, level);
        sandbox.link_host(LINUX_GCC, "lifetimes.c", link);
        sandbox
            .execute("host")
            .assert()
            .success()
            .stdout(format!("{EVERYWHERE}8000\n0\n(division by zero) 0\n1\n11\n12\n13\n30\n"));
    }
    sandbox.build_library(LIFETIMES, "--cpu cortex-m3");
    // There the long string waits on the stack, which it does not fit.
    let expected = format!("{EVERYWHERE}(stack overflow at 6k; -s sets a larger stack) 0\n0\n");
    sandbox.on_board("lifetimes.c", "mps2-an385", "-mcpu=cortex-m3").assert().success().stdout(expected);
}

#[test]
fn a_library_defines_only_what_its_header_declares() {
    let sandbox = Sandbox::new();
    for options in ["", "--cpu cortex-m4"] {
        sandbox.build_library("examples/firmware/Clean System Files/readings.abc", options);
        let mut nm = sandbox.command("arm-none-eabi-nm");
        nm.args(["--extern-only", "--defined-only", "--just-symbols", "libreadings.a"]);
        nm.assert().success().stdout("clean_collect_now\nclean_init\ndescribe\nsmooth\n");
    }
}

#[test]
fn the_example_firmware_calls_clean() {
    let sandbox = Sandbox::new();
    sandbox.build_library("examples/firmware/Clean System Files/readings.abc", "--cpu cortex-m3 -Os");
    let [script, startup, main] =
        ["firmware.ld", "startup.c", "main.c"].map(|name| project("examples/firmware").join(name));
    let mut gcc = sandbox.command("arm-none-eabi-gcc");
    gcc.args("-mcpu=cortex-m3 -Os -Wall -Wextra -Werror --specs=picolibc.specs -nostartfiles -I. -T".split(' '));
    gcc.args([script, startup, main]).arg("libreadings.a").assert().success();
    let mut qemu = sandbox.command("qemu-system-arm");
    qemu.args("-M lm3s6965evb -nodefaults -display none -serial stdio -no-reboot -kernel a.out".split(' '));
    qemu.assert().success().stdout("boiler: 60 63 69 66 75 72\nthere are no readings of boiler\nboiler: 64 66 70 71\n");
}

#[test]
fn a_module_without_start_runs_under_a_main_in_c() {
    let sandbox = Sandbox::new();
    let run = |body: &str| {
        let declarations =
            "#include <stdio.h>\nint total(int), quotient(int, int);\nint host_callback(int n) { return n; }";
        sandbox.write("main.c", format!("{declarations}\n{body}"));
        let mut run = sandbox.tool("run --link main.c");
        run.arg(project(EXPORTS)).arg("-I").arg(project("examples/base")).assert()
    };
    run("int main(void) { printf(\"%d\\n\", total(7000)); }").success().stdout("21000\n");
    run("int main(void) { return quotient(1, 0); }").code(1).stderr("Run time error: division by zero\n");
    run("").code(1).stderr(contains("no Start function"));
}

#[test]
fn a_library_needs_an_export_and_cannot_be_run() {
    let sandbox = Sandbox::with("main.abc", main_printing(1));
    refuses(&mut sandbox.tool("build main.abc -o libmain.a"), &["no module has a `foreign export`"]);
    refuses(&mut sandbox.tool("run main.abc -o libmain.a"), &["a library cannot be run"]);
    assert!(!sandbox.path("libmain.a").exists() && !sandbox.path("libmain.h").exists());
}
