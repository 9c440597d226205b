//! `clean-thumb size`, against binutils.

use object::{Object, ObjectSymbol};

use crate::samples::{main_printing, main_with, refuses};
use crate::support::{Sandbox, project};

fn printed(command: &mut assert_cmd::Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

fn numbers(line: &str) -> Vec<u64> {
    line.split_whitespace().map_while(|word| word.parse().ok()).collect()
}

fn build(sandbox: &Sandbox, options: &str) {
    let mut build = sandbox.tool(&format!("build -o program {options}"));
    build.arg(project("examples/Clean System Files/queens.abc")).arg("-I").arg(project("examples/base"));
    build.assert().success();
}

#[test]
fn the_rows_add_up_to_what_binutils_says() {
    let sandbox = Sandbox::new();
    for options in ["-O1", "-O2 -g", "-Os --static", "-Os --board lm3s6965evb"] {
        build(&sandbox, options);
        let theirs = printed(sandbox.command("arm-linux-gnueabihf-size").arg("program"));
        let [text, data, zeroed, ..] = numbers(theirs.lines().last().unwrap())[..] else { panic!("{theirs}") };
        let ours = printed(&mut sandbox.tool("size --modules program"));
        let mut rows: Vec<_> = ours.lines().skip(1).map(numbers).collect();
        let totals = rows.pop().unwrap();
        assert_eq!(totals.last(), Some(&(text + data)), "{options}\n{ours}");
        assert!(ours.ends_with(&format!(" {zeroed} zeroed)\n")), "{options}\n{ours}");
        for (column, &total) in totals.iter().enumerate() {
            assert!(total > 0 && rows.iter().map(|row| row[column]).sum::<u64>() == total, "{options}\n{ours}");
        }
    }
}

#[test]
fn code_is_that_of_the_symbols() {
    let sandbox = Sandbox::new();
    build(&sandbox, "-O1");
    let bytes = sandbox.read("program");
    let file = object::File::parse(&bytes[..]).unwrap();
    let own = file.symbols().filter(|symbol| symbol.name().unwrap().starts_with("queens."));
    let code: u64 = own.filter(|symbol| symbol.kind() == object::SymbolKind::Text).map(|symbol| symbol.size()).sum();
    let ours = printed(&mut sandbox.tool("size program"));
    let row = |name| numbers(ours.lines().find(|line| line.ends_with(name)).unwrap());
    let module = row("  queens");
    assert!(module[0] <= code && code <= module[0] + module[1], "{code}\n{ours}");
    assert!(row("    queens.Start")[0] > 0, "{ours}");
}

#[test]
fn other_files_are_refused() {
    let sandbox = Sandbox::with("notes", "text");
    refuses(&mut sandbox.tool("size notes"), &["cannot measure notes", "not a 32-bit ARM executable"]);
    refuses(&mut sandbox.tool("size absent"), &["cannot read absent"]);
    build(&sandbox, "");
    sandbox.command("arm-linux-gnueabihf-strip").arg("program").assert().success();
    refuses(&mut sandbox.tool("size program"), &["stripped"]);
}

#[test]
fn a_program_has_only_the_parts_of_the_runtime_that_it_can_use() {
    const PARTS: [&str; 3] = ["clean_collect_for", "clean_print_graph_with", "clean_print_any_real"];
    let thunk_of = |code: String| {
        main_with("", ".impdesc _Cons\n.impdesc _Nil\n", &code).replace("\tfillI_b 0 0\n\tpop_b 1\n", "")
    };
    let list_of = |element| thunk_of(format!("\tbuildh _Nil 0\n\t{element}\n\tfillh _Cons 2 2"));
    for (program, output, parts) in
        [(main_printing(7), "7\n", 0), (list_of("buildI 7"), "[7]\n", 2), (list_of("buildR 0.5"), "[0.5]\n", 3)]
    {
        let sandbox = Sandbox::with("main.abc", program);
        for level in ["-O2", "-Os"] {
            sandbox.tool(&format!("run main.abc {level} -o program")).assert().success().stdout(output);
            let symbols = printed(sandbox.command("arm-linux-gnueabihf-nm").arg("program"));
            let linked = PARTS.map(|part| symbols.contains(part));
            assert_eq!(linked, [parts > 0, parts > 1, parts > 2], "{level}: {output}");
        }
    }
}
