//! C, assembly, objects and libraries.

use predicates::str::contains;

use crate::samples::{main_with, prints, refuses};
use crate::support::{Sandbox, project};

const IMPORT: &str = ".impobj \"part.o\"\n";
const CALL: &str = "\tccall answer \":I\"";

fn c_part(answer: &str) -> String {
    format!("int answer(void) {{ return {answer}; }}\n")
}

fn shell(sandbox: &Sandbox, line: &str) {
    sandbox.command("sh").args(["-c", line]).assert().success();
}

#[test]
fn the_text_of_a_real_is_the_same_in_any_locale() {
    let read = ".d 0 0\n\tjsr stdioF\n.o 0 2 f\n.d 0 2 f\n\tjsr readFR\n.o 0 5 b r f";
    let code = format!("{CALL}\n{read}\n\tpop_b 1\n\tprint_real\n\tpop_b 2");
    let sandbox = Sandbox::with("main.abc", main_with("", ".implab stdioF\n.implab readFR\n", &code));
    sandbox.write("comma.txt", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    // It gives 1 for its warnings of the other categories.
    sandbox.command("localedef").args(["--force", "-i", "comma.txt", "./comma"]).assert().code(1);
    let uses_comma = "setlocale(LC_NUMERIC, \"comma\") && *localeconv()->decimal_point == ','";
    sandbox.write("part.c", format!("#include <locale.h>\n{}", c_part(uses_comma)));
    let mut run = sandbox.tool("run main.abc --link part.c");
    run.env("LOCPATH", sandbox.path(".")).write_stdin("1.5e200").assert().success().stdout("1.5e+2001\n");
}

#[test]
fn link_takes_every_kind_of_file() {
    let sandbox = Sandbox::with("main.abc", main_with("", "", CALL));
    sandbox.write("part.c", c_part("6"));
    shell(&sandbox, "arm-linux-gnueabihf-gcc -c part.c && arm-linux-gnueabihf-gcc -S part.c && cp part.s part.S");
    shell(&sandbox, "arm-linux-gnueabihf-ar rcs libpart.a part.o");
    for file in ["part.c", "part.s", "part.S", "part.o", "libpart.a"] {
        prints(&mut sandbox.tool(&format!("run main --link {file}")), 6);
    }
    refuses(&mut sandbox.tool("run main --link absent.c"), &["cannot read", "absent.c"]);
    refuses(&mut sandbox.tool("run main"), &["undefined reference to `answer'"]);
}

#[test]
fn c_may_have_the_names_of_clms_options() {
    let sandbox = Sandbox::with("main.abc", main_with("", "", CALL));
    sandbox.write("part.c", format!("int flags = 16, heap_size = 1;\n{}", c_part("flags + heap_size")));
    for options in ["", "--gcm -h 1m"] {
        prints(&mut sandbox.tool(&format!("run main --link part.c {options}")), 17);
    }
}

#[test]
fn an_imported_object_is_made_from_its_source_and_follows_its_headers() {
    let sandbox = Sandbox::with("main.abc", main_with(IMPORT, "", CALL));
    sandbox.write("c/part.c", format!("#include \"answer.h\"\n{}", c_part("ANSWER")));
    sandbox.write("Clean System Files/part.o", "the host's");
    for (answer, steps) in [(1, &["compile", "link"][..]), (1, &[]), (2, &["compile", "link"])] {
        sandbox.write("answer.h", format!("#define ANSWER {answer}\n"));
        prints(sandbox.tool("run main").env("CLEAN_THUMB_CC", project("driver/tests/mocks/gcc")), answer);
        assert_eq!(sandbox.take_log("gcc.log"), steps);
    }
    assert_eq!(sandbox.read("Clean System Files/part.o"), b"the host's");
    sandbox.write("other/part.c", c_part("3"));
    prints(&mut sandbox.tool("run main --link other/part.c"), 3);
}

#[test]
fn an_imported_object_without_source_must_be_for_arm() {
    let sandbox = Sandbox::with("main.abc", main_with(IMPORT, "", CALL));
    refuses(&mut sandbox.tool("run main"), &["module main imports part.o", "part.c", "--link"]);
    sandbox.write("Clean System Files/source.c", c_part("4"));
    shell(&sandbox, "cd Clean* && cc -c source.c -o part.o");
    refuses(&mut sandbox.tool("run main"), &["part.o is an object for the host"]);
    shell(&sandbox, "cd Clean* && arm-linux-gnueabihf-gcc -c source.c -o part.o");
    prints(&mut sandbox.tool("run main"), 4);
}

#[test]
fn an_import_that_is_not_needed_may_be_missing() {
    let sandbox = Sandbox::with("main.abc", main_with(IMPORT, "", "\tpushI 1"));
    sandbox.tool("run main").assert().success().stdout("1\n").stderr(contains("warning: module main imports part.o"));
}

#[test]
fn an_error_in_c_is_relayed() {
    let sandbox = Sandbox::with("main.abc", main_with(IMPORT, "", CALL));
    sandbox.write("part.c", c_part("unknown"));
    refuses(&mut sandbox.tool("run main"), &["part.c:1:", "undeclared"]);
}

#[test]
fn an_imported_library_goes_to_the_linker() {
    let sandbox = Sandbox::with("main.abc", main_with(".implib \"-labsent\"\n", "", "\tpushI 1"));
    refuses(&mut sandbox.tool("run main"), &["error: cannot link main: cannot find -labsent", "--link libabsent.a"]);
    sandbox.write("main.abc", main_with(".implib \"-lm\"\n.implib \"kernel_library\"\n", "", "\tpushI 1"));
    prints(&mut sandbox.tool("run main"), 1);
}

#[test]
fn a_library_for_the_host_is_named_as_such() {
    let sandbox = Sandbox::with("main.abc", main_with(".implib \"-lpart\"\n", "", CALL));
    sandbox.write("part.c", c_part("1"));
    shell(
        &sandbox,
        "cc -c part.c && ar rcs libpart.a part.o && mkdir shared && cc -shared part.c -o shared/libpart.so",
    );
    refuses(&mut sandbox.tool("run main --link libpart.a"), &["libpart.a is not a library for 32-bit ARM"]);
    refuses(&mut sandbox.tool("run main -L shared"), &["main: shared/libpart.so is not a library for 32-bit ARM"]);
}

/// Makes a library whose `answer` gives this number. Its name says whether it is shared.
fn make_library(sandbox: &Sandbox, path: &str, answer: i32) {
    sandbox.write("library.c", c_part(&answer.to_string()));
    sandbox.write(path, "");
    let make = match path.ends_with(".a") {
        true => format!("arm-linux-gnueabihf-gcc -c library.c && arm-linux-gnueabihf-ar rcs {path} library.o"),
        false => format!("arm-linux-gnueabihf-gcc -shared -fPIC library.c -o {path}"),
    };
    shell(sandbox, &format!("rm {path} && {make}"));
}

#[test]
fn an_imported_library_is_given_by_its_file_or_its_folder() {
    let sandbox = Sandbox::with("main.abc", main_with(".implib \"-ltwice\"\n", "", CALL));
    make_library(&sandbox, "static/libtwice.a", 1);
    make_library(&sandbox, "shared/libtwice.so", 2);
    for (options, answer) in [
        ("--link static/libtwice.a", 1),
        ("--link shared/libtwice.so", 2),
        ("-L static", 1),
        ("-Lshared", 2),
        ("-l static/libtwice.a", 1),
        ("-l -Lshared", 2),
        ("--ldflags -Lstatic", 1),
    ] {
        prints(&mut sandbox.tool(&format!("run main {options}")), answer);
    }
    refuses(&mut sandbox.tool("run main -L absent"), &["-L absent"]);
}

#[test]
fn a_new_library_that_hides_another_is_linked() {
    let sandbox = Sandbox::with("main.abc", main_with(".implib \"-ltwice\"\n", "", CALL));
    sandbox.write("first/nothing", "");
    for (path, answer) in [("second/libtwice.a", 1), ("second/libtwice.so", 2), ("first/libtwice.a", 3)] {
        make_library(&sandbox, path, answer);
        prints(&mut sandbox.tool("run main -L first -L second"), answer);
    }
}

#[test]
fn an_object_follows_whatever_decides_its_headers() {
    let sandbox = Sandbox::with("main.abc", main_with(IMPORT, "", CALL));
    let optional = "#if __has_include(\"more.h\")\n#include \"more.h\"\n#endif\n";
    sandbox.write("c/part.c", format!("#include \"answer.h\"\n{optional}{}", c_part("ANSWER")));
    sandbox.write("folder/nothing", "");
    let headers = ["system/answer.h", "system/answer.h", "folder/answer.h", "answer.h", "c/answer.h", "more.h"];
    for (header, answer) in headers.into_iter().zip(1..) {
        sandbox.write(header, format!("#undef ANSWER\n#define ANSWER {answer}\n"));
        prints(sandbox.tool("run main -I folder").env("C_INCLUDE_PATH", "system"), answer);
    }
}

#[test]
fn an_object_follows_what_the_assembler_reads() {
    let sandbox = Sandbox::with("main.abc", main_with("", "", CALL));
    sandbox.write(
        "part.c",
        format!("extern int word;\nasm(\".data\\nword: .incbin \\\"word\\\"\\n.text\");\n{}", c_part("word")),
    );
    for answer in [1, 2] {
        sandbox.write("word", i32::to_le_bytes(answer));
        prints(&mut sandbox.tool("run main --link part.c"), answer);
    }
}

#[test]
fn a_changed_gcc_or_a_damaged_result_is_noticed() {
    let sandbox = Sandbox::with("main.abc", main_with(IMPORT, "", CALL));
    sandbox.write("part.c", c_part("ANSWER"));
    let run = |answer| prints(sandbox.tool("run main").env("CLEAN_THUMB_CC", sandbox.path("gcc")), answer);
    for answer in [1, 2] {
        sandbox.write("gcc", format!("#!/bin/sh\nexec arm-linux-gnueabihf-gcc -DANSWER={answer} \"$@\"\n"));
        shell(&sandbox, "chmod +x gcc && touch -d 2020-01-01 gcc");
        run(answer);
    }
    shell(&sandbox, "truncate -s 10 .cache/*/*");
    run(2);
}

#[test]
fn the_c_compiler_and_the_linker_take_options() {
    let sandbox = Sandbox::with("main.abc", main_with(IMPORT, "", CALL));
    sandbox.write("part.c", c_part("FIRST + SECOND") + "int __wrap_answer(void) { return 9; }\n");
    prints(sandbox.tool("run main --cflags").arg("-DFIRST=1 '-DSECOND=2 + 3'"), 6);
    prints(&mut sandbox.tool("run main --cflags -DFIRST=1 --cflags -DSECOND=1"), 2);
    prints(&mut sandbox.tool("run main --cflags -DFIRST=1 --cflags -DSECOND=1 --ldflags -Wl,--wrap=answer"), 9);
    sandbox.tool("run main --cflags '").assert().code(2).stderr(contains("quote"));
}

#[test]
fn a_library_gets_its_unix_part_and_our_header() {
    let sandbox = Sandbox::with("main.abc", main_with(".impobj \"part.\"\n", "", CALL));
    for other in ["Clean System Files Macintosh", "Windows_C"] {
        sandbox.write(&format!("{other}/part.c"), "#error not for us\n");
    }
    refuses(&mut sandbox.tool("run main"), &["neither it nor part.c"]);
    sandbox.write("Another/part.c", c_part("1"));
    let sizes = "CleanStringSizeInts(5) * 100 + CleanStringSizeBytes(5)";
    sandbox.write("Clean System Files Unix/part.c", format!("#include \"Clean.h\"\n{}", c_part(sizes)));
    prints(&mut sandbox.tool("run main"), 316);
}

#[test]
fn clms_option_takes_the_source_of_an_object_for_the_host() {
    let sandbox = Sandbox::with("main.abc", main_with("", "", CALL));
    sandbox.write("part.c", c_part("ANSWER"));
    shell(&sandbox, "cc -DANSWER=1 -c part.c");
    prints(&mut sandbox.tool("run main -l part.o --cflags -DANSWER=2"), 2);
    shell(&sandbox, "arm-linux-gnueabihf-gcc -DANSWER=3 -c part.c");
    prints(&mut sandbox.tool("run main -l part.o"), 3);
}

#[test]
fn a_failed_link_starts_with_its_cause_and_is_short() {
    let calls: String = (0..40).map(|number| format!("\tccall missing{number} \"I:I\"\n")).collect();
    let sandbox = Sandbox::with("main.abc", main_with(IMPORT, "", &format!("\tpushI 1\n{calls}")));
    let said = String::from_utf8(sandbox.tool("run main").output().unwrap().stderr).unwrap();
    assert!(said.starts_with("error: module main imports part.o") && said.lines().count() < 6, "{said}");
    assert!(said.ends_with("`missing2', `missing3' and 36 more\n"), "{said}");
}
