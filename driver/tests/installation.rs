//! Building with a real Clean installation. Without `CLEAN_HOME`, each test reports itself skipped.

#[path = "support/files.rs"]
mod files;
mod support;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;
use std::{env, fs};

use libtest_mimic::{Arguments, Completion, Trial};
use predicates::prelude::*;
use predicates::str::contains;
use support::{Sandbox, project};
use walkdir::WalkDir;

const HELLO: &str = "module hello\nimport StdEnv\nStart = (\"Hello, Pi\", sum [1 .. 100])\n";
const GREETING: &str = "(\"Hello, Pi\",5050)\n";

type Test = fn(&Path) -> Completion;

const TESTS: [(&str, Test); 10] = [
    ("a_graph_goes_to_another_program_by_name", a_graph_goes_to_another_program_by_name),
    ("std_env_is_found_and_left_untouched", std_env_is_found_and_left_untouched),
    ("a_changed_macro_reaches_its_importers", a_changed_macro_reaches_its_importers),
    ("errors_and_warnings_are_relayed", errors_and_warnings_are_relayed),
    ("the_target_has_32_bits", the_target_has_32_bits),
    ("the_compiler_has_room_unless_told_otherwise", the_compiler_has_room_unless_told_otherwise),
    ("a_table_of_twenty_thousand_calls", a_table_of_twenty_thousand_calls),
    ("a_library_with_a_c_part", a_library_with_a_c_part),
    ("the_examples_work_on_std_env", the_examples_work_on_std_env),
    ("stock_clm_builds_with_our_toolchain", stock_clm_builds_with_our_toolchain),
];

fn main() -> ExitCode {
    let trial = |(name, test): (&str, Test)| {
        Trial::ignorable_test(name, move || {
            let home = env::var_os("CLEAN_HOME").filter(|home| !home.is_empty());
            Ok(home.map_or(Completion::ignored_with("CLEAN_HOME is not set"), |home| test(home.as_ref())))
        })
    };
    libtest_mimic::run(&Arguments::from_args(), TESTS.map(trial).into()).exit_code()
}

fn sandbox(main: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("hello.icl", main);
    sandbox
}

fn run(sandbox: &Sandbox, home: &Path, words: &str) -> assert_cmd::assert::Assert {
    sandbox.tool(&format!("run --verify {words}")).env("CLEAN_HOME", home).assert()
}

fn files(folder: &Path) -> Vec<(PathBuf, SystemTime)> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.map(|entry| (entry.path().to_owned(), fs::metadata(entry.path()).unwrap().modified().unwrap())).collect()
}

fn std_env_is_found_and_left_untouched(home: &Path) -> Completion {
    let (sandbox, before) = (sandbox(HELLO), files(home));
    run(&sandbox, home, "hello").success().stdout(GREETING).stderr("");
    assert!(files(home) == before && !sandbox.path("Clean System Files").exists());
    assert_eq!(sandbox.read("hello.icl"), HELLO.as_bytes());
    Completion::Completed
}

fn a_changed_macro_reaches_its_importers(home: &Path) -> Completion {
    let sandbox = sandbox("module hello\nimport Outer\nStart = Answer\n");
    sandbox.write("Outer.dcl", "definition module Outer\nimport Deep.Inner\n");
    sandbox.write("Outer.icl", "implementation module Outer\n");
    sandbox.write("Deep/Inner.icl", "implementation module Deep.Inner\n");
    for answer in [1, 2] {
        sandbox.write("Deep/Inner.dcl", format!("definition module Deep.Inner\nAnswer :== {answer}\n"));
        run(&sandbox, home, "hello").success().stdout(format!("{answer}\n"));
    }
    Completion::Completed
}

fn errors_and_warnings_are_relayed(home: &Path) -> Completion {
    let sandbox = sandbox("module hello\nimport ArgEnv\nStart = 1\n");
    run(&sandbox, home, "hello").code(1).stdout("").stderr(contains("hello.icl,2").and(contains("-IL ArgEnv")));
    sandbox.write("hello.icl", "module hello\nf :: Int -> Int\nf _ = 1\nf 2 = 2\nStart = f 2\n");
    run(&sandbox, home, "hello").success().stdout("1\n").stderr(contains("arning"));
    run(&sandbox, home, "hello -nw").success().stdout("1\n").stderr("");
    Completion::Completed
}

fn the_target_has_32_bits(home: &Path) -> Completion {
    let sandbox = sandbox(
        "module hello\nimport StdEnv, System.OS, System._Architecture\n\
         Start = (IF_INT_64_OR_32 64 32, 2147483647 + 1, OS_NAME, IF_LINUX64 64 32, IF_ARM 1 0, IF_INTEL 1 0)\n",
    );
    run(&sandbox, home, "hello -IL Platform").success().stdout("(32,-2147483648,\"Linux (32-bit)\",32,1,0)\n");
    Completion::Completed
}

fn the_compiler_has_room_unless_told_otherwise(home: &Path) -> Completion {
    let sandbox = sandbox(HELLO);
    run(&sandbox, home, "hello -aC,-h,300k").code(1).stderr(contains("hello.icl: Heap full"));
    sandbox.tool("build -ABC Text.HTML -IL Platform").env("CLEAN_HOME", home).assert().success();
    Completion::Completed
}

fn a_table_of_twenty_thousand_calls(home: &Path) -> Completion {
    let calls: Vec<_> = (0..20_000).map(|number| format!("ones {number}")).collect();
    let sandbox = sandbox(&format!(
        "module hello\nimport StdEnv\nones :: !Int -> Int\nones n = if (n < 2) n (ones (n / 2) + ones (n rem 2))\n\
         table :: {{#Int}}\ntable = {{{}}}\nStart = sum [count \\\\ count <-: table]\n",
        calls.join(",")
    ));
    let expected: u32 = (0..20_000).map(u32::count_ones).sum();
    run(&sandbox, home, "hello").success().stdout(format!("{expected}\n"));
    Completion::Completed
}

fn a_library_with_a_c_part(home: &Path) -> Completion {
    let sandbox = sandbox("module hello\nimport StdEnv, ArgEnv\nStart = [word \\\\ word <-: getCommandLine]\n");
    run(&sandbox, home, "hello -IL ArgEnv -- -h 1m one -two").success().stdout("[\"hello\",\"one\",\"-two\"]\n");
    Completion::Completed
}

fn the_examples_work_on_std_env(home: &Path) -> Completion {
    let sandbox = Sandbox::new();
    sandbox.link("examples", project("examples"));
    for (name, flags) in [("primes", ""), ("checksum", ""), ("queens", "-nr"), ("mandelbrot", "-nr")] {
        let expected = sandbox.read(&format!("examples/{name}.expected"));
        run(&sandbox, home, &format!("examples/{name}.icl -I examples/base/shim {flags}")).success().stdout(expected);
    }
    Completion::Completed
}

/// Follows the steps in `docs/command-line.md`, on a copy of the installation.
fn stock_clm_builds_with_our_toolchain(home: &Path) -> Completion {
    let startup = fs::read(home.join("lib/StdEnv/Clean System Files/_startup.o")).unwrap();
    if object::Object::architecture(&object::File::parse(&*startup).unwrap()) != object::Architecture::Arm {
        return Completion::ignored_with("CLEAN_HOME is not an installation for ARM");
    }
    let sandbox = sandbox(HELLO);
    let manual = fs::read_to_string(project("docs/command-line.md")).unwrap();
    let steps = manual.split("```sh\n").last().and_then(|rest| rest.split("```").next()).unwrap();
    sandbox.command("cp").args([OsStr::new("-RLp"), home.as_ref(), "home".as_ref()]).assert().success();
    sandbox.link("home/bin/clean-thumb", support::TOOL);
    let script = format!("export CLEAN_HOME=\"$PWD/home\" PATH=\"$PWD/home/bin:$PATH\"\n{steps}");
    sandbox.command("sh").args(["-ec", &script]).assert().success();
    sandbox.execute("hello").assert().success().stdout(GREETING).stderr(contains("Total:"));
    // An old `_system.o` makes clm hand upstream's ABC for it to `cg`.
    let system = fs::File::open(sandbox.path("home/lib/StdEnv/Clean System Files/_system.o")).unwrap();
    system.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let mut clm = sandbox.command(sandbox.path("home/bin/clm"));
    clm.env("CLEAN_HOME", sandbox.path("home")).args(["-nt", "-b", "hello", "-o", "hello"]).assert().success();
    sandbox.execute("hello").assert().success().stdout("Hello, Pi5050").stderr("");
    Completion::Completed
}

/// The reader never mentions the constructors and functions of the graph, and is built at another level.
fn a_graph_goes_to_another_program_by_name(home: &Path) -> Completion {
    let sandbox = Sandbox::new();
    for module in ["Parcel.dcl", "Parcel.icl", "sender.icl", "receiver.icl"] {
        sandbox.link(module, project("driver/tests/libraries/names").join(module));
    }
    let options = "-IL GraphCopy -desc -exl -nw";
    for (sending, receiving) in [("-O2", "-Os"), ("-Os", "-O0"), ("-O1", "-O2")] {
        run(&sandbox, home, &format!("sender {options} {sending}")).success();
        run(&sandbox, home, &format!("receiver {options} {receiving}")).success().stdout("([3,6,9],12,\"box\")\n");
    }
    Completion::Completed
}
