//! What users link into a program for a board, and what goes wrong there.

use assert_cmd::Command;
use predicates::prelude::*;
use predicates::str::{contains, is_match};

use super::{HELLO, lm3s6965};
use crate::samples::{main_with, refuses};
use crate::support::{Sandbox, project};

const DEFAULT: &str = "--board lm3s6965evb";

/// A sandbox whose `main.abc` prints what a C function returns.
fn calling(function: &str) -> Sandbox {
    Sandbox::with("main.abc", main_with("", "", &format!("\tccall {function} \":I\"")))
}

impl Sandbox {
    /// Copies a file of `driver/tests/boards`.
    fn take(&self, name: &str) {
        self.write(name, std::fs::read(project("driver/tests/boards").join(name)).unwrap());
    }

    fn interrupt(&self, handler: &str, words: u32, options: &str) -> Command {
        self.take("interrupt.c");
        self.write("case.h", format!("#define HANDLER {handler}\n#define WORDS {words}\n"));
        self.tool(&format!("{options} main.abc --link interrupt.c"))
    }

    /// No semihosting, as on a board by itself. A reset ends it.
    fn without_debugger(&self, image: &str) -> Command {
        let mut qemu = self.command("qemu-system-arm");
        qemu.args("-M lm3s6965evb -nodefaults -display none -serial stdio -no-reboot -kernel".split(' ')).arg(image);
        qemu
    }
}

#[test]
fn the_heap_and_the_users_sections_keep_apart() {
    let fill_heap = "\tpushI 7\n\tpushI 9000\n\tcreate_array INT 0 1\n\tccall touch \"A:I\"\n\tpop_b 1\n".repeat(2);
    let code = format!("\tccall prepare \":I\"\n\tpop_b 1\n{fill_heap}\tccall survivors \":I\"");
    let sandbox = Sandbox::with("main.abc", main_with("", "", &code));
    sandbox.take("sections.c");
    sandbox.write("touch.c", "int touch(int *elements) { return *elements; }");
    let mut run = sandbox.tool(&format!("run main.abc {DEFAULT} --link sections.c --link touch.c -o main.bin"));
    run.assert().success().stdout("39\n");
    assert!(String::from_utf8_lossy(&sandbox.read("main.bin")).contains("nothing refers to this"));
}

#[test]
fn a_handler_that_needs_much_stack_gets_it_or_is_reported() {
    let sandbox = calling("fire");
    for board in ["lm3s6965evb", "mps2-an500", "mps2-an505"] {
        let run = format!("run --board {board} -s 4k");
        sandbox.interrupt("IRQ5_Handler", 760, &run).assert().success().stdout("1\n");
        sandbox.interrupt("IRQ5_Handler", 3000, &run).assert().code(1).stderr(contains("stack overflow at 4k"));
    }
}

#[test]
fn a_handler_runs_or_the_build_fails() {
    let sandbox = calling("fire");
    let board = |more: &str| sandbox.write("board.toml", lm3s6965("256k", "64k") + more);
    let run = |handler| sandbox.interrupt(handler, 1, "run --board board.toml");
    board("");
    run("IRQ5_Handler").assert().success().stdout("1\n");
    run("IRQ6_Handler").assert().code(1).stderr(contains("IRQ 5 has no handler"));
    run("Systick_Handler").assert().code(1).stderr(contains("Systick_Handler in interrupt.o is in no vector"));
    refuses(&mut run("UART0_IRQHandler"), &["UART0_IRQHandler in interrupt.o", "[handlers]"]);
    refuses(&mut run("Reset_Handler"), &["interrupt.o defines Reset_Handler", "libNAME.a"]);
    board("handlers = { UART0_IRQHandler = 5 }");
    run("UART0_IRQHandler").assert().success().stdout("1\n");
    board("interrupts = 5");
    refuses(&mut run("IRQ5_Handler"), &["IRQ5_Handler", "has 5 `interrupts`"]);
}

#[test]
fn hooks_in_an_archive_are_found() {
    let sandbox = calling("count");
    sandbox.write("count.c", "int sum; int count(void) { __asm__ volatile(\"svc 0\" ::: \"memory\"); return sum; }");
    sandbox.write("svc.c", "extern int sum; void SVC_Handler(void) { sum += 1; }");
    sandbox.write("system.c", "extern int sum; void SystemInit(void) { sum += 10; }");
    sandbox.command("arm-none-eabi-gcc").args(["-mcpu=cortex-m3", "-c", "svc.c", "system.c"]).assert().success();
    sandbox.command("arm-none-eabi-ar").args(["rcs", "libhooks.a", "svc.o", "system.o"]).assert().success();
    for options in ["--link libhooks.a", "-L . -l -lhooks"] {
        sandbox.tool(&format!("run main.abc {DEFAULT} --link count.c {options}")).assert().success().stdout("11\n");
    }
}

#[test]
fn a_board_takes_the_float_abi_of_its_objects() {
    let sandbox = Sandbox::with("main.abc", main_with("", "", "\tpushR 2.0\n\tccall gain \"R:R\"\n\tRtoI"));
    sandbox.write("gain.c", "double gain(double x) { volatile float single = x; return single * 1.5f; }");
    let compile = |cpu: &str, abi: &str| {
        let flags = format!("-mcpu={cpu} -mfloat-abi={abi} -O -c gain.c -o {abi}.o");
        sandbox.command("arm-none-eabi-gcc").args(flags.split(' ')).assert().success();
    };
    for (board, cpu) in [("mps2-an505", "cortex-m33"), ("mps2-an500", "cortex-m7"), ("netduinoplus2", "cortex-m4")] {
        for abi in ["hard", "softfp"] {
            compile(cpu, abi);
            sandbox.tool(&format!("run main.abc --board {board} --link {abi}.o")).assert().success().stdout("3\n");
        }
    }
    let mut mixed = sandbox.tool("build main.abc --board netduinoplus2 --link hard.o --link softfp.o");
    refuses(&mut mixed, &["softfp.o", "float ABI is not that of hard.o"]);
    refuses(&mut sandbox.tool(&format!("build main.abc {DEFAULT} --link hard.o")), &["hard.o", "has no FPU"]);
}

/// Singles fill the gaps between doubles, and the result's pointer takes a register while doubles go on the stack.
#[test]
fn a_single_precision_unit_takes_each_argument_in_its_place() {
    let reals: String = (1..=11).rev().map(|number| format!("\tpushR {number}.0\n")).collect();
    let code = format!("{reals}\tpushI 7\n\tccall weigh \"IrRrRRRRRRRR:rI\"\n\tRtoI\n\taddI");
    let sandbox = Sandbox::with("main.abc", main_with("", "", &code));
    let weigh = "float weigh(int n, float a, double b, float c, double d, double e, double f, double g, double h, \
                 double i, double j, double k, int *out) { *out = 1000 * n; \
                 return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k; }";
    sandbox.write("weigh.c", weigh);
    sandbox.tool("run main.abc --verify --board mps2-an386 --link weigh.c").assert().success().stdout("7506\n");
}

#[test]
fn interrupts_work_behind_a_boot_loader() {
    let sandbox = calling("fire");
    sandbox.take("loader.S");
    // The second is not aligned as a vector table must be.
    for start in [0x8000, 0x8040] {
        sandbox.write("board.toml", lm3s6965("128k", "16k").replace("start = 0,", &format!("start = {start},")));
        sandbox.interrupt("IRQ5_Handler", 1, "build --board board.toml -o main.bin").assert().success();
        let mut gcc = sandbox.command("arm-none-eabi-gcc");
        gcc.args(["-mcpu=cortex-m3", "-nostdlib", "-Wl,-Ttext=0,-e0", "loader.S", &format!("-DPROGRAM={start}")]);
        gcc.assert().success();
        sandbox.command("arm-none-eabi-objcopy").args(["-Obinary", "a.out", "loader.bin"]).assert().success();
        let mut flash = sandbox.read("loader.bin");
        flash.resize(start, 0);
        sandbox.write("flash.bin", [flash, sandbox.read("main.bin")].concat());
        sandbox.emulate("flash.bin").assert().success().stdout("1\n");
    }
}

#[test]
fn what_lies_below_ram_can_be_read_but_not_written() {
    let sandbox = calling("reach");
    sandbox.write("board.toml", lm3s6965("256k", "32k").replace("0x2000_0000", "0x2000_8000"));
    let run = |access: &str| {
        sandbox.write("reach.c", format!("int reach(void) {{ return *(volatile int *)0x20007a10 {access}; }}"));
        sandbox.tool("run main.abc --board board.toml --link reach.c").assert()
    };
    run("+ 5").success().stdout("5\n");
    run("= 5").code(1).stderr(is_match("memory protection fault at pc .* address 0x20007a10").unwrap());
}

#[test]
fn a_fault_has_a_name_an_address_and_a_clean_function() {
    let sandbox = calling("fault");
    for (code, report) in [
        ("*(volatile int *)0x70000000", "bus fault at pc 0x8.* address 0x70000000"),
        ("__builtin_strlen(*(char *volatile[]){(char *)0x70000000})", "bus fault at pc 0x8.* address 0x70000000"),
        ("({ __asm__(\"udf 0\"); 0; })", "unknown instruction: usage fault at pc 0x8"),
        ("1 + (*(int (*volatile[])(void)){0})()", "usage fault at pc 0x0,"),
    ] {
        sandbox.write("fault.c", format!("int fault(void) {{ return {code}; }}"));
        let done = sandbox.tool("run main.abc -O0 -g --board netduinoplus2 --link fault.c").assert().code(1);
        done.stderr(is_match(format!("{report}.*\nBacktrace:\n  main.result")).unwrap());
    }
}

/// The default memory map takes this machine's DDR for devices from 0xa0000000 on. `tt` tells the region of an address.
#[test]
fn ram_among_the_devices_becomes_normal_memory() {
    let sandbox = calling("is_in_region");
    let memory = "flash = { start = 0x1000_0000, size = '512k' }\nram = { start = 0xc000_0000, size = '1m' }";
    sandbox.write("board.toml", format!("cpu = 'cortex-m33'\nqemu = 'mps3-an524'\n{memory}"));
    let test =
        "#include <arm_cmse.h>\nint is_in_region(void) { return cmse_TT((void *)0xc00fffff).flags.mpu_region_valid; }";
    sandbox.write("region.c", test);
    sandbox.tool("run main.abc --board board.toml --link region.c").assert().success().stdout("1\n");
}

#[test]
fn a_program_brings_its_own_streams_and_exit() {
    let sandbox = calling("fault");
    sandbox.take("own_streams.c");
    let options = format!("build {DEFAULT} --link own_streams.c -o program");
    sandbox.example(&format!("{options} -nr"), HELLO).assert().success();
    sandbox.without_debugger("program").assert().success().stdout("HELLO FROM CLEAN, IN THUMB-2!\nSTATUS 0\n");
    sandbox.write("fault.c", "int fault(void) { __builtin_trap(); }");
    sandbox.tool(&format!("{options} main.abc --link fault.c")).assert().success();
    sandbox.without_debugger("program").assert().success().stdout(contains("USAGE FAULT").and(contains("STATUS 1")));
}

#[test]
fn standard_error_can_be_flushed() {
    let write = ".d 0 0\n\tjsr stderrF\n.o 0 2 f\n\tpushC '>'\n.d 0 3 c f\n\tjsr writeFC\n.o 0 2 f";
    let flush = ".d 0 2 f\n\tjsr flushF\n.o 0 3 b f\n\tpop_b 3";
    let code = format!("{write}\n{flush}\n\tpushI 7\n\tccall _exit \"I:I\"");
    let sandbox = Sandbox::with("main.abc", main_with("", ".implab stderrF\n.implab writeFC\n.implab flushF\n", &code));
    sandbox.take("own_streams.c");
    sandbox.tool(&format!("build main.abc {DEFAULT} --link own_streams.c")).assert().success();
    sandbox.without_debugger("main").assert().success().stdout(">STATUS 7\n");
}

/// qemu aborts when the processor locks up.
#[test]
fn without_a_debugger_a_program_runs_to_its_end() {
    let sandbox = calling("act");
    let end = "__attribute__((destructor)) static void end(void) {\n\
               *(volatile int *)0x4000c000 = '.'; for (;;) *(volatile int *)0xe000ed0c = 0x05fa0004; }";
    let own_handler = "void HardFault_Handler(void) { puts(\"fault\"); exit(1); }";
    for (body, more) in [
        ("if (getchar() != EOF || fopen(\"main.abc\", \"r\")) _Exit(1); return 0;", ""),
        ("__builtin_trap();", ""),
        ("__builtin_trap();", own_handler),
    ] {
        sandbox.write(
            "act.c",
            format!("#include <stdio.h>\n#include <stdlib.h>\nint act(void) {{ {body} }}\n{more}\n{end}"),
        );
        sandbox.tool(&format!("build main.abc {DEFAULT} --link act.c")).assert().success();
        sandbox.without_debugger("main").assert().success().stdout(".");
    }
}
