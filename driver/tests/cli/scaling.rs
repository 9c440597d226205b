//! Programs that are large in one direction run correctly, and no output depends on the number of threads.

use predicates::str::contains;

use crate::samples::prints;
use crate::shapes::{self, SHAPES};
use crate::support::{Sandbox, project};

const LEVELS: [&str; 4] = ["-O0", "-O1", "-O2", "-Os"];
/// How much smaller the shapes are here than in the benchmark. Frames still outgrow the reach of a load.
const REDUCTION: i32 = 50;

#[test]
fn every_shape_gives_its_result() {
    for shape in SHAPES {
        let (sample, file) = ((shape.of_size)(shape.largest / REDUCTION), shape.name.replace(' ', "_") + ".abc");
        let sandbox = Sandbox::with(&file, sample.abc);
        for level in LEVELS {
            prints(&mut sandbox.tool(&format!("run --verify {level} {file}")), sample.result);
        }
    }
}

#[test]
fn a_table_of_20000_calls_has_small_maps_that_survive_collections() {
    const CALLS: i32 = 20_000;
    const MOST_BYTES_A_CALL: usize = 200;
    for name in ["table of Ints", "strict list of calls", "nodes and Ints from calls", "calls on the oldest results"] {
        let shape = SHAPES.iter().find(|shape| shape.name == name).unwrap();
        let sample = (shape.of_size)(CALLS);
        let sandbox = Sandbox::with("main.abc", sample.abc);
        prints(&mut sandbox.tool("run -O1 --verify main.abc -- -h 1m"), sample.result);
        sandbox.tool("compile -O1 main.abc -o main.o").assert().success();
        let bytes = sandbox.read("main.o").len();
        assert!(bytes < MOST_BYTES_A_CALL * CALLS as usize, "{name} takes {bytes} bytes");
    }
}

#[test]
fn a_frame_does_not_reach_past_the_guard_of_the_stack() {
    const ELEMENTS: usize = 60_000;
    // With so many values live throughout, the frame is not packed.
    const KEPT: usize = 1100;
    let elements = |count| " buildI_b 0\n".repeat(count);
    let list = |count: usize, above: usize| -> String {
        let cells = (1..=count).map(|depth| format!(" push_a {}\n buildh _Cons 2\n", above + depth));
        [" buildh _Nil 0\n".to_owned()].into_iter().chain(cells).collect()
    };
    // One path saves a list on top of all elements. The other, which runs, must put its own list in that slot.
    let (first, second, add_up) = (list(ELEMENTS, 0), list(ELEMENTS, 1), ".d 1 1 i\n jsr total\n.o 0 1 i\n");
    let long = format!("{}{first} push_a 0\n{add_up}{second}{add_up} updatepop_a 0 {ELEMENTS}\n", elements(ELEMENTS));
    let (kept, last) = (elements(KEPT), list(KEPT, 0));
    let subject = shapes::program(&format!(
        "{kept} eqI_b 0 0\n jmp_false short\n{long} jmp join\nshort\n buildh _Nil 0\njoin\n push_a 0\n{add_up}{add_up}\
         {last} updatepop_a 0 {KEPT}\n.d 1 1 i\n jmp total\n"
    ));
    let sandbox = Sandbox::with("main.abc", subject);
    prints(&mut sandbox.tool("run -O0 main.abc"), shapes::SEED * (1 + KEPT as i32));
    sandbox.tool("run -O0 main.abc -- -s 32k").assert().code(1).stderr(contains("stack overflow"));
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let program = project("examples/corpus/bench/Clean System Files/generics.abc");
    for level in LEVELS {
        let outputs = ["1", "2", "8"].map(|threads| {
            // A new sandbox has an empty cache.
            let sandbox = Sandbox::new();
            let tool = |words: &str| {
                let mut tool = sandbox.tool(&format!("{words} {level}"));
                tool.arg(&program).env("RAYON_NUM_THREADS", threads);
                tool
            };
            tool("compile -o object").assert().success();
            tool("build -o executable").arg("-I").arg(project("examples/base")).assert().success();
            ["object", "executable"].map(|name| sandbox.read(name))
        });
        assert!(outputs.iter().all(|output| *output == outputs[0]), "the output at {level} varies");
    }
}
