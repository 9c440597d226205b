//! One small module for each kind of fault. In these, a comma ends a line, and a colon marks a label.

use codegen_thumb2::Options;

use crate::corpus::{compile, system};

const HEADER: &str = ".comp 920 0,.start start,.endinfo,.module m \"main\",.desc d _hnf _hnf 0 0 \"d\",.o 0 0,:start";
const RETURN: &str = ".d 0 0,rtn";

fn module(body: &str) -> Vec<u8> {
    let line = |line: &str| line.strip_prefix(':').map_or(format!("\t{line}\n"), |label| format!("{label}\n"));
    format!("{HEADER},{body},{RETURN}").split(',').map(line).collect::<String>().into()
}

fn outcome(body: &str) -> Result<(), String> {
    compile(&module(body), Some(&[system()]), &Options { verify: true, ..Options::default() })
}

#[track_caller]
fn refused(body: &str, message: &str) {
    let errors = outcome(body).expect_err(body);
    assert!(errors.contains(message), "{errors}");
}

#[track_caller]
fn refused_as_a_module(body: &str, message: &str) {
    let errors = compile(&module(body), None, &Options::default()).expect_err(body);
    assert!(errors.contains(message), "{errors}");
}

#[test]
fn stack_depths() {
    refused("pop_a 1", "line 8: this needs 1 values on the A stack, which holds 0");
    refused("pushI 1", "line 10: the A and B stacks hold 0 and 1 entries");
    refused("pushB TRUE,jmp_true on,create,:on", "`on` is reached with 1 and 0 entries");
    refused("create,.keep 0 1,pop_a 1", "line 9: this needs 2 values on the A stack");
    refused("create,.keep 1 0,pop_a 1", "line 9: this needs 2 values on the A stack");
}

#[test]
fn code_and_data_stay_apart() {
    refused("jmp d", "line 8: no code is labelled `d`");
    refused(".d 0 0,jsr d,.o 0 0", "line 9: `d` is data, not code");
    refused(".d 0 0,jsr INT,.o 0 0", "line 9: `INT` is data, not code");
    refused("build _ 0 d", "line 8: `d` is data, not code");
    refused("create,push_node d 0", "line 9: `d` is data, not code");
    refused("buildh start 0", "line 8: `start` is not a descriptor");
    refused("buildh catAC 0", "line 8: `catAC` is not a descriptor");
    refused("testcaf d", "line 8: `d` is not a CAF");
    refused(".record r i 0 1 start \"r\"", "line 8: `start` is not a descriptor");
    refused(".desc f _ INT 1 0 \"f\"", "line 8: `INT` is not code");
}

#[test]
fn calls_agree_with_the_runtime() {
    refused("create,.d 1 0,jsr catAC,.o 0 0", "line 10: `catAC` takes `2 0`, but gets `1 0`");
    refused("pushI 1,.d 0 1 i,jsr ItoAC,.o 0 0", "line 10: `ItoAC` returns `1 0`, but `0 0` is expected");
    refused(".d 0 0,jsr RtoAC,.o 0 0", "line 9: `RtoAC` takes `0 2 r`, but gets `0 0`");
    refused(".export clean_collect,.o 0 0,:clean_collect", "line 10: the runtime defines this label");
    refused("create,.d 1 0,jsr clean_start,.o 0 0", "line 10: only the runtime may use this label");
}

#[test]
fn entries_fit_the_calls_that_the_runtime_makes() {
    refused(".desc f _ RtoAC 1 0 \"f\",buildh f 0,.d 1 0,jmp _driver", "line 8: `RtoAC` takes `0 2 r`, but gets `2 0`");
    refused("create,push_node start 0,pop_a 1", "line 9: `main.start` takes `0 0`, but gets `1 0`");
    refused("build _ 0 n,halt,.n 0 _,.o 1 0,:n,pop_a 1", "line 12: `main.n` returns `0 0`, but `1 0` is expected");
}

#[test]
fn an_undefined_label_matters_where_the_program_reaches_it() {
    refused(".d 0 0,jsr nowhere,.o 0 0", "line 9: no module of the program exports `nowhere`");
    refused("instruction 0", "line 8: `instruction` is raw machine code");
    outcome(".d 0 0,rtn,.export unused,.o 0 0,:unused,.d 0 0,jsr nowhere,.o 0 0,instruction 0").unwrap();
}

#[test]
fn errors_in_several_functions_come_together() {
    let body = "pop_a 1,.export other,.o 0 0,:other,.d 0 0,rtn,.export third,.o 0 0,:third,pop_b 2";
    refused_as_a_module(body, "holds 0\nline 17:");
}

#[test]
fn a_fault_matters_where_the_program_reaches_it() {
    for (fault, message) in [("pop_a 1", "which holds 0"), ("create,.d 1 0,jsr catAC,.o 0 0", "`catAC` takes `2 0`")] {
        let unreached = format!(".d 0 0,rtn,.export other,.o 0 0,:other,{fault}");
        outcome(&unreached).unwrap();
        refused_as_a_module(&unreached, message);
        refused(&format!(".d 0 0,jsr other,.o 0 0,{unreached}"), message);
    }
}

#[test]
fn limits() {
    refused(".d 0 0,jsr f,.o 1000000 0", "line 9: this passes on more than the limit of 32768 entries");
    refused_as_a_module("halt,.export f,.o 40000 0,:f", "line 11: this passes on more than the limit");
    refused(&format!("create,{}halt", "push_args 0 9000 9000,".repeat(30)), "a stack grows past the limit of 262144");
    refused("create 256", "line 8: a node of 256 words is past the limit of 255");
    refused(
        &format!("create,{}pop_a 1", "push_args 0 9000 9000,pop_a 9000,".repeat(1000)),
        "too many values on the stacks",
    );
    refused(
        &format!("create,{}{}halt", "push_args 0 9000 9000,".repeat(28), "jsr_eval 0,".repeat(3000)),
        "too many values on the stacks",
    );
}

#[test]
fn a_c_function_cannot_have_the_name_of_a_label() {
    refused("pushI 1,ccall index_error \"I:I\",halt", "`index_error` is a label of Clean's own");
    outcome("create 3,pushI 1,ccall hole3 \"I:I\",halt").unwrap();
}

#[test]
fn what_libraries_really_hold_is_accepted() {
    outcome("pushI 1,ccall exit \"I:p\"").unwrap();
    outcome("jmp old,:old,instruction 0,.replace old absent").unwrap();
}
