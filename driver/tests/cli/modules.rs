//! Finding modules whose ABC is taken as it is.

use std::fs::File;
use std::time::SystemTime;

use predicates::str::contains;

use crate::samples::{library, main_importing, main_printing, prints, refuses};
use crate::support::Sandbox;

#[test]
fn the_main_module_is_a_name_a_source_or_abc() {
    let sandbox = Sandbox::with("app/Clean System Files/main.abc", main_importing("A.B"));
    sandbox.write("app/main.icl", "module main");
    sandbox.write("app/A/Clean System Files/B.abc", library("A.B", 5));
    for command in ["run main -I app", "run app/main", "run app/main.icl"] {
        prints(&mut sandbox.tool(command), 5);
    }
    prints(sandbox.tool("run").arg("app/Clean System Files/main.abc"), 5);
    prints(sandbox.tool("run main").current_dir(sandbox.path("app")), 5);
}

#[test]
fn a_main_module_with_a_dot_has_its_folder_higher_up() {
    let sandbox = Sandbox::with("app/Tool/Main.abc", main_importing("Lib").replace("\"main\"", "\"Tool.Main\""));
    sandbox.write("app/Lib.abc", library("Lib", 5));
    prints(&mut sandbox.tool("run app/Tool/Main.abc"), 5);
    prints(&mut sandbox.tool("run app/Tool.Main"), 5);
}

#[test]
fn folders_are_searched_in_order() {
    let sandbox = Sandbox::with("main.abc", main_importing("Lib"));
    sandbox.write("one/Lib.abc", library("Lib", 1));
    sandbox.write("two/Lib.abc", library("Lib", 2));
    prints(&mut sandbox.tool("run main -I one -I two"), 1);
    prints(&mut sandbox.tool("run main -I two -I one"), 2);
    sandbox.write("Lib.abc", library("Lib", 3));
    prints(&mut sandbox.tool("run main -I two -I one"), 3);
}

#[test]
fn modules_may_import_each_other() {
    let sandbox = Sandbox::with("main.abc", main_importing("Lib"));
    sandbox.write("Lib.abc", library("Lib", 1).replace(".endinfo", ".depend \"main\"\n.depend \"_system\"\n.endinfo"));
    prints(&mut sandbox.tool("run main"), 1);
}

#[test]
fn what_is_missing_is_named_with_where_it_was_sought() {
    let sandbox = Sandbox::with("main.abc", main_importing("Absent"));
    sandbox.write("more/Lib.abc", library("Lib", 1));
    refuses(&mut sandbox.tool("run main -I more"), &["Absent", "/more\n", "-I DIR", "CLEAN_HOME"]);
    refuses(&mut sandbox.tool("run main -I less"), &["warning: cannot search less", "Absent"]);
    refuses(&mut sandbox.tool("run main -IL Platform"), &["-IL Platform needs a Clean installation"]);
    refuses(&mut sandbox.tool("run other.icl"), &["cannot read other.icl"]);
    refuses(&mut sandbox.tool("run more/Lib.abc"), &["Lib has no Start function"]);
}

#[test]
fn abc_that_is_older_than_its_source_gets_a_warning() {
    let sandbox = Sandbox::with("main.abc", main_printing(1));
    sandbox.write("main.icl", "module main");
    File::open(sandbox.path("main.abc")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    sandbox.tool("run main.icl").assert().success().stdout("1\n").stderr(contains("main.icl is newer than its ABC"));
    prints(&mut sandbox.tool("run main.abc"), 1);
}

#[test]
fn builds_of_one_program_can_run_at_the_same_time() {
    let sandbox = Sandbox::with("main.abc", main_printing(9));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| prints(&mut sandbox.tool("run main"), 9));
        }
    });
}
