//! `build` and `run` with clm's flags.

use predicates::str::contains;

use crate::samples::{library, main_importing, prints, refuses};
use crate::sources::{sandbox, tool};
use crate::support::{TOOL, project};

/// Those of clm's manual that take no value and lead to an executable.
const SWITCHES: &str = "-w -nw -d -nd -sa -nsa -mv -ms -lt -nlt -lat -nlat -lset -ci -nci -ou -nou -fusion -nfusion \
    -npt -npg -desc -exl -dynamics -funcmayfail -warnfuncmayfail -ns -no-opt-link -aC,-h,100m -b -sc -t -nt -gc -ngc \
    -st -nst -nr -gcm -gcc -nortsopts -tst -con -generic_fusion -ngeneric_fusion";

#[test]
fn no_switch_is_misread() {
    let sandbox = sandbox();
    for switch in SWITCHES.split_whitespace() {
        tool(&sandbox, &format!("build {switch} main")).assert().success().stderr("");
        std::fs::remove_file(sandbox.path("main")).expect(switch);
    }
}

#[test]
fn what_cannot_be_done_is_refused_by_its_own_name() {
    let sandbox = sandbox();
    for flag in ["-S", "-PS", "-pt", "-pg", "-pic", "-sl", "-e", "-E", "-RE", "-RO", "-optabc", "-strip", "-gcp"] {
        tool(&sandbox, &format!("build {flag} file main"))
            .assert()
            .code(2)
            .stderr(contains(format!("error: {flag}: ")));
    }
    tool(&sandbox, "build -V").assert().success().stdout(contains(env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_last_of_two_opposites_wins_and_a_value_is_left_alone() {
    let sandbox = sandbox();
    prints(&mut tool(&sandbox, "run -nou -ou -nw -w -fusion -nfusion -d -nd -t -nt -b -sc -gc -ngc -st -nst main"), 1);
    assert_eq!(sandbox.take_log("cocl.log"), ["-ou -w Lib", "-ou main"]);
    prints(&mut tool(&sandbox, "run -aC,-h,9m -ou -nou -sa -nsa -Pfusion -funcmayfail -O 1 -lm main"), 1);
    assert_eq!(sandbox.take_log("cocl.log"), ["-h 9m -fusion -sa -emf main", "-h 9m -fusion -w Lib"]);
    tool(&sandbox, "build main --ldflags -s -l -s -o ./-ou").assert().success();
    prints(&mut sandbox.execute("-ou"), 1);
}

#[test]
fn a_build_may_stop_at_abc_and_list_types_each_time() {
    let sandbox = sandbox();
    sandbox.write("Part.icl", library("Part", 1).replace(".endinfo", ".depend \"Lib\"\n.endinfo"));
    for flag in ["-c", "-ABC", "-O"] {
        tool(&sandbox, &format!("build -lat {flag} Part")).assert().success().stdout("Start :: Int\n");
        assert_eq!(sandbox.take_log("cocl.log"), ["-ou -lat Part"]);
    }
    tool(&sandbox, "build -PO Part").assert().success();
    assert_eq!(sandbox.take_log("cocl.log"), ["-ou -w Lib", "-ou Part"]);
    refuses(&mut tool(&sandbox, "run -c main"), &["nothing to run"]);
}

#[test]
fn folders_are_named_in_each_of_clms_ways() {
    let sandbox = sandbox();
    sandbox.write("main.icl", main_importing("Old"));
    sandbox.write("home/lib/Platform/Deprecated/StdLib/Old.icl", library("Old", 4));
    sandbox.write("mine/Old.icl", library("Old", 5));
    prints(&mut tool(&sandbox, "run -IL Platform/Deprecated/StdLib main"), 4);
    prints(&mut tool(&sandbox, "run -P home:mine main"), 5);
    prints(tool(&sandbox, "run main").env("CLEANPATH", "gone:mine"), 5);
    let mut lenient = tool(&sandbox, "run -IL Generics -I mine main");
    lenient.assert().success().stdout("5\n").stderr(contains("warning: there is no library Generics"));
}

#[test]
fn another_compiler_is_named_or_given() {
    let sandbox = sandbox();
    refuses(&mut tool(&sandbox, "run -clc cocl-itasks main"), &["home/lib/exe/cocl-itasks", "`-clc cocl`"]);
    std::fs::rename(sandbox.path("home/lib/exe/cocl"), sandbox.path("home/lib/exe/cocl-itasks")).unwrap();
    prints(&mut tool(&sandbox, "run -clc cocl-itasks main"), 1);
    prints(tool(&sandbox, "run main -clc").arg(project("driver/tests/mocks/cocl")), 1);
}

#[test]
fn a_makefile_for_clm_builds_its_program() {
    let sandbox = sandbox();
    sandbox.link("clean-thumb", TOOL);
    sandbox.write("part.c", "int unused;\n");
    sandbox.write(
        "Makefile",
        "CLM = clm\nFLAGS = -nt -ou -sc -ns -h 20M -s 2M -IL StdEnv -I .\n\
         app: part.o\n\t$(CLM) $(FLAGS) -O Lib\n\t$(CLM) $(FLAGS) -l part.o -l -lm main -o $@\n",
    );
    sandbox.command("make").arg("CLM=./clean-thumb build").env("CLEAN_HOME", "home").assert().success();
    prints(&mut sandbox.execute("app"), 1);
}
