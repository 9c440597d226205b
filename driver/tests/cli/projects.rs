//! Project files, with the mock of the Clean compiler.

use std::fs;

use predicates::prelude::*;
use predicates::str::contains;

use crate::samples::{library, main_importing, main_with, prints, refuses};
use crate::sources::tool;
use crate::support::{Sandbox, project};

const PRJ: &str = "Version: 1.5
Global
\tProjectRoot:\t.
\tTarget:\tStdEnv
\tExec:\t{Project}*bin*app
\tApplication
\t\tHeapSize:\t4096
\t\tStackSize:\t16
\t\tShowExecutionTime:\tFalse
\t\tProfile
\t\t\tTime:\tFalse
\t\t\tGenericFusion:\tFalse
\t\tOutput
\t\t\tOutput:\tShowConstructors
\tLink
\t\tLinkMethod:\tStatic
\tPaths
\t\tPath:\t{Project}*my src
\t\tPath:\t{Application}*lib*Extras
\tPostlink:\t
MainModule
\tName:\tmain
\tDir:\t{Project}*my src
\tCompiler
\t\tReuseUniqueNodes:\tFalse
OtherModules
\tModule
\t\tName:\tLib
\t\tCompiler
\t\t\tFusion:\tTrue
";

const NITRILE: &str = "name: app
src: [my src]
clm_options:
  compiler: cocl-itasks
  fusion: GenericFusion
  heap: 4k
  print_result: false
rules:
  windows:
    extra_src: [absent]
  linux and 32bit:
    extra_build:
      application:
        script:
          - clm:
              main: main
              target: bin/app
              print_result: true
---
name: another
";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with("app/app.prj", PRJ);
    sandbox.link("home/lib/exe/cocl", project("driver/tests/mocks/cocl"));
    sandbox.write("app/my src/main.icl", main_importing("Lib"));
    sandbox.write("home/lib/Extras/Lib.icl", library("Lib", 1));
    sandbox
}

fn edit(sandbox: &Sandbox, changes: &[(&str, &str)]) {
    let edited = changes.iter().fold(PRJ.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    sandbox.write("app/app.prj", edited);
}

#[test]
fn a_project_gives_the_folders_the_options_and_the_executable() {
    let sandbox = sandbox();
    prints(&mut tool(&sandbox, "run app/app.prj"), 1);
    assert_eq!(sandbox.take_log("cocl.log"), ["-fusion -ou -w Lib", "main"]);
    assert!(!sandbox.path("app/bin").exists());
    tool(&sandbox, "build app/app.prj").assert().success().stderr("");
    prints(&mut sandbox.execute("app/bin/app"), 1);
    refuses(&mut tool(&sandbox, "build app/app.prj -o app/app.prj"), &["is an input"]);
}

#[test]
fn the_command_line_wins() {
    let sandbox = sandbox();
    edit(&sandbox, &[("ShowConstructors", "NoConsole"), ("ShowExecutionTime:\tFalse", "ShowExecutionTime:\tTrue")]);
    tool(&sandbox, "run app/app.prj").assert().success().stdout("").stderr(contains("Total:"));
    prints(&mut tool(&sandbox, "run app/app.prj -sc -nt"), 1);
    sandbox.take_log("cocl.log");
    edit(&sandbox, &[("ShowExecutionTime:\tFalse", "ShowExecutionTime:\tTrue")]);
    sandbox.write("mine/Lib.icl", library("Lib", 2));
    tool(&sandbox, "build -nt app/app.prj -ou -nfusion -I mine -o here").assert().success();
    prints(&mut sandbox.execute("here"), 2);
    assert_eq!(sandbox.take_log("cocl.log"), ["-ou Lib", "-ou main"]);
}

#[test]
fn a_file_is_read_as_each_system_saves_it() {
    let sandbox = sandbox();
    let windows = PRJ.replace("*lib*", "*Libraries*").replace('*', "\\").replace("\\app", "\\app.exe");
    let utf_16: Vec<_> = format!("\u{feff}{PRJ}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        windows.replace("1.5", "1.4").replace('\n', "\r\n").into_bytes(),
        PRJ.replace('*', ":").replace("1.5", "1.3").replace('\n', "\r").into_bytes(),
        PRJ.replace('*', "/").replace('\t', "  ").replace('\n', " \n\n# a remark\n").into_bytes(),
        PRJ.replace("Root:\t.", "Root:\t..").replace("{Project}", "{Project}*app").into_bytes(),
        format!("\u{feff}{PRJ}").into_bytes(),
        utf_16,
    ];
    for form in forms {
        sandbox.write("app/app.prj", form);
        tool(&sandbox, "build app/app.prj").assert().success().stderr("");
        fs::remove_file(sandbox.path("app/bin/app")).unwrap();
    }
}

#[test]
fn modules_may_be_listed_by_folder() {
    let sandbox = sandbox();
    let by_folder =
        "ProjectModules\n DirModules\n  Modules\n   Module\n    Name: Lib\n    Compiler\n     Fusion: Off\n";
    let list = &PRJ[PRJ.find("OtherModules").unwrap()..];
    edit(&sandbox, &[(list, by_folder), ("GenericFusion:\tFalse", "GenericFusion:\tTrue")]);
    prints(&mut tool(&sandbox, "run app/app.prj"), 1);
    assert_eq!(sandbox.take_log("cocl.log"), ["-generic_fusion main", "-ou -w Lib"]);
}

#[test]
fn a_size_only_ever_raises_the_default() {
    let sandbox = sandbox();
    sandbox.write(
        "app/part.c",
        "extern unsigned clean_ab_stack_size;\nint stack(void) { return clean_ab_stack_size >> 20; }\n",
    );
    sandbox.write("app/my src/main.icl", main_with("", "", "\tccall stack \":I\""));
    let objects = "\tLink\n\t\tExtraObjects\n\t\t\tPath:\t{Project}\\part.obj\n";
    edit(&sandbox, &[("\tLink\n", objects), ("\t16\n", "\t52428800\n"), ("4096", "8589934592")]);
    prints(&mut tool(&sandbox, "run app/app.prj"), 200);
    prints(&mut tool(&sandbox, "run app/app.prj -s 3m"), 3);
}

#[test]
fn an_environment_has_folders_and_a_compiler() {
    let sandbox = sandbox();
    edit(&sandbox, &[("StdEnv", "iTasks"), ("\t\tPath:\t{Application}*lib*Extras\n", "")]);
    refuses(&mut tool(&sandbox, "run app/app.prj"), &["app.prj:4: Target: ", "no environment `iTasks`", "ABC of Lib"]);
    sandbox.write(
        "home/etc/IDEEnvs",
        "Version: 1.0\nEnvironments\n\tEnvironment\n\t\tEnvironmentName:\tiTasks\n\t\tEnvironmentPaths\n\
         \t\t\tPath:\t{Application}/lib/Extras\n\t\tEnvironmentCompiler:\tlib/exe/cocl-itasks:-h 64m:-dynamics\n",
    );
    fs::rename(sandbox.path("home/lib/exe/cocl"), sandbox.path("home/lib/exe/cocl-itasks")).unwrap();
    sandbox.take_log("cocl.log");
    prints(&mut tool(&sandbox, "run app/app.prj"), 1);
    assert_eq!(sandbox.take_log("cocl.log"), ["-h 64m -dynamics -fusion -ou -w Lib", "-h 64m -dynamics main"]);
}

#[test]
fn what_cannot_be_honoured_is_named() {
    let sandbox = sandbox();
    edit(&sandbox, &[("\tTime:\tFalse", "\tTime:\tTrue"), ("Postlink:\t", "Postlink:\tpack"), ("Static", "Dynamic")]);
    let named = contains("app.prj:11: Time: ").and(contains(":16: LinkMethod: ")).and(contains(":20: Postlink: "));
    tool(&sandbox, "run app/app.prj").assert().success().stdout("1\n").stderr(named);
}

#[test]
fn a_broken_file_gets_its_line_and_cause() {
    let sandbox = sandbox();
    for (old, new, cause) in [
        ("1.5", "2.0", "app.prj:1: Version: `2.0` is not one of"),
        ("4096", "4,096", "app.prj:7: HeapSize: `4,096` is not a size"),
        ("Fusion:\tTrue", "Fusion:\tYes", "app.prj:30: Fusion: `Yes` is not one of"),
        ("\tLink\n", "<<<<<<< HEAD\n", "app.prj:15: <<<<<<< HEAD: expected a name"),
        ("\t\tStackSize", "\t\t\tStackSize", "app.prj:8: StackSize: it is indented under HeapSize"),
        ("\tName:\tmain\n", "", "app.prj:21: MainModule: it has no Name"),
        ("\tmain\n", "\tmian\n", "app.prj:22: Name: module mian is in none of these folders"),
        (&PRJ[PRJ.find("MainModule").unwrap()..], "", "app.prj:1: it has no MainModule"),
    ] {
        edit(&sandbox, &[(old, new)]);
        refuses(&mut tool(&sandbox, "build app/app.prj"), &[cause]);
    }
}

fn nitrile_project() -> Sandbox {
    let sandbox = Sandbox::with("nitrile.yml", NITRILE);
    sandbox.write("my src/main.icl", main_importing("Lib"));
    sandbox.link("nitrile-packages/linux-x86/itasks/exe/cocl-itasks", project("driver/tests/mocks/cocl"));
    sandbox.write("nitrile-packages/linux-x86/base-compiler/exe/cocl", "not this one");
    sandbox.write("nitrile-packages/linux-x86/base-stdenv/lib/Lib.icl", library("Lib", 1));
    sandbox
}

#[test]
fn a_nitrile_project_needs_no_arguments() {
    let sandbox = nitrile_project();
    sandbox.tool("build").assert().success().stderr("");
    prints(&mut sandbox.execute("bin/app"), 1);
    let flags = "-dynamics -generic_fusion -ou";
    assert_eq!(sandbox.take_log("cocl.log"), [format!("{flags} -w Lib"), format!("{flags} main")]);
    prints(sandbox.tool("run").current_dir(sandbox.path("my src")), 1);
    refuses(&mut Sandbox::new().tool("build"), &["no nitrile.yml", "main module"]);
}

#[test]
fn one_of_several_programs_is_chosen() {
    let sandbox = nitrile_project();
    let tools =
        "build:\n  tools:\n    script:\n      - make\n      - clm: {main: tool, src: [tools], novel: 1}\nrules:";
    sandbox.write("nitrile.yml", NITRILE.replace("rules:", tools).replace("result: false", "result: true"));
    sandbox.write("tools/tool.icl", main_with("", "", "\tpushI 2"));
    refuses(&mut sandbox.tool("run"), &["--goal", "tools (tool)", "application (main)"]);
    prints(&mut sandbox.tool("run nitrile.yml --goal main"), 1);
    let named = contains("nitrile.yml:11: the shell commands").and(contains("nitrile.yml:12: novel: "));
    sandbox.tool("run --goal tools").assert().success().stdout("2\n").stderr(named);
}

#[test]
fn a_broken_nitrile_file_gets_its_line_and_cause() {
    let sandbox = nitrile_project();
    for (old, new, cause) in [
        ("  heap: 4k", " heap: 4k", "nitrile.yml:6: "),
        ("GenericFusion", "Total", "nitrile.yml:5: fusion: `Total` is not one of"),
        ("and 32bit", "and", "nitrile.yml:11: linux and: a rule's condition"),
        ("main: main", "mian: main", "nitrile.yml:15: clm: it has no main"),
        ("linux and", "mac and", "no build goal for Linux"),
    ] {
        sandbox.write("nitrile.yml", NITRILE.replace(old, new));
        refuses(&mut sandbox.tool("build"), &[cause]);
    }
}
