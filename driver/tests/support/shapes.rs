//! Programs in ABC that grow in one direction, for the scaling tests and the compile-time benchmark.

/// A main module that needs no other, and the Int that it prints.
pub struct Sample {
    pub abc: String,
    pub result: i32,
}

pub struct Shape {
    pub name: &'static str,
    pub of_size: fn(i32) -> Sample,
    /// The size that the benchmark goes up to.
    pub largest: i32,
}

pub const SHAPES: [Shape; 17] = [
    Shape { name: "list of constants", of_size: constant_list, largest: 100_000 },
    Shape { name: "list of thunks", of_size: thunk_list, largest: 100_000 },
    Shape { name: "list from a deep stack", of_size: deep_list, largest: 100_000 },
    Shape { name: "array", of_size: array, largest: 100_000 },
    Shape { name: "table of Ints", of_size: table_of_ints, largest: 100_000 },
    Shape { name: "table of Reals", of_size: table_of_reals, largest: 100_000 },
    Shape { name: "strict list of calls", of_size: strict_list, largest: 100_000 },
    Shape { name: "nodes and Ints from calls", of_size: mixed_results, largest: 100_000 },
    Shape { name: "calls on the oldest results", of_size: oldest_first, largest: 30_000 },
    Shape { name: "branches that join", of_size: branches, largest: 100_000 },
    Shape { name: "guards", of_size: guards, largest: 100_000 },
    // Each jump takes a step for every value, so the limit on steps refuses much more.
    Shape { name: "guards on earlier values", of_size: guarded_values, largest: 1_500 },
    Shape { name: "sum of recursive calls", of_size: recursive_sum, largest: 10_000 },
    Shape { name: "evaluations", of_size: evaluations, largest: 100_000 },
    Shape { name: "switch", of_size: switch, largest: 10_000 },
    Shape { name: "chain of calls", of_size: calls, largest: 100_000 },
    Shape { name: "chain of thunks", of_size: thunks, largest: 100_000 },
];

/// What `subject` gets. It is read from a CAF, so that no optimisation knows it.
pub const SEED: i32 = 7;

/// `total` sums a list, `sum` is the thunk that adds two Ints, and `upto` the one for `[n, n - 1 .. 1]`.
const PRELUDE: &str = "\
.comp 920 000000000000000\n.start start\n.endinfo\n.module m_main \"main\"\n\
.implab _driver _cycle_in_spine\n.impdesc _Nil\n.impdesc _Cons\n.caf seed 0 1\n\
.o 0 0\nstart\n build _ 0 result\n.d 1 0\n jmp _driver\n\
.o 1 1 i\ntotal\n jsr_eval 0\n eq_desc _Nil 0 0\n jmp_false more\n pop_a 1\n.d 0 1 i\n rtn\n\
more\n repl_args 2 2\n jsr_eval 0\n pushI_a 0\n pop_a 1\n addI\n.d 1 1 i\n jmp total\n\
.n 2 _\n.o 1 0\nsum\n push_node _cycle_in_spine 2\n jsr_eval 1\n jsr_eval 0\n pushI_a 1\n pushI_a 0\n pop_a 2\n \
addI\n fillI_b 0 0\n pop_b 1\n.d 1 0\n rtn\n\
.n 1 _\n.o 1 0\nupto\n push_node _cycle_in_spine 1\n pushI_a 0\n decI\n buildI_b 0\n pop_b 1\n build _ 1 upto\n \
push_a 1\n fillh _Cons 2 3\n pop_a 1\n.d 1 0\n rtn\n";

const RETURN_INT: &str = ".d 0 1 i\n rtn\n";
/// Replaces the list on the A stack and the Int on the B stack by the list's sum.
const SUM_LIST: &str = " pop_b 1\n pushI 0\n.d 1 1 i\n jmp total\n";

/// The program whose function from Int to Int has this code.
pub fn program(subject: &str) -> String {
    format!(
        "{PRELUDE}.n 0 _\n.o 1 0\nresult\n push_node _cycle_in_spine 0\n\
         \x20testcaf seed\n jmp_true filled\n pushI {SEED}\n fillcaf seed 0 1\n pop_b 1\nfilled\n pushcaf seed 0 1\n\
         .d 0 1 i\n jsr subject\n.o 0 1 i\n fillI_b 0 0\n pop_b 1\n.d 1 0\n rtn\n\
         .export subject\n.o 0 1 i\nsubject\n{subject}"
    )
}

fn sample(subject: &[&str], result: i32) -> Sample {
    Sample { abc: program(&subject.concat()), result }
}

fn each(size: i32, code: impl Fn(i32) -> String) -> String {
    (1..=size).map(code).collect()
}

/// The sum of `first + 1` to `first + size`.
fn sum_after(first: i32, size: i32) -> i32 {
    (1..=size).fold(0, |sum: i32, n| sum.wrapping_add(first + n))
}

fn constant_list(size: i32) -> Sample {
    let cells = each(size, |n| format!(" buildI {n}\n buildh _Cons 2\n"));
    sample(&[" buildh _Nil 0\n", &cells, SUM_LIST], sum_after(0, size))
}

fn thunk_for_seed_plus(n: i32) -> String {
    format!(" buildI {n}\n buildI_b 0\n build _ 2 sum\n")
}

fn thunk_list(size: i32) -> Sample {
    let cells = each(size, |n| thunk_for_seed_plus(n) + " buildh _Cons 2\n");
    sample(&[" buildh _Nil 0\n", &cells, SUM_LIST], sum_after(SEED, size))
}

/// As for a list of named elements: all are built before the first cell is.
fn deep_list(size: i32) -> Sample {
    let cells = each(size, |n| format!(" push_a {}\n buildh _Cons 2\n", size + 1 - n));
    let drop_elements = format!(" updatepop_a 0 {size}\n");
    let code = [&each(size, thunk_for_seed_plus), " buildh _Nil 0\n", &cells, &drop_elements, SUM_LIST];
    sample(&code, sum_after(SEED, size))
}

/// As for an array denotation: all elements are built before the array is.
fn array(size: i32) -> Sample {
    let create = format!(" pop_b 1\n pushI {size}\n create_array_ _ 1 0\n");
    let updates = each(size, |n| format!(" pushI {}\n update _ 1 0\n", size - n));
    let select = format!(" pushI {}\n select _ 1 0\n jsr_eval 0\n pushI_a 0\n pop_a 1\n", size / 2);
    sample(&[&each(size, thunk_for_seed_plus), &create, &updates, &select, RETURN_INT], SEED + size / 2 + 1)
}

/// Functions that are too recursive to inline: `plus n` is `SEED + n`, and `boxed n` and `real n` are that too.
/// Each call makes some garbage, so that the collector meets the frames.
const CALLEES: &str = "\
.o 0 1 i\nplus\n eqI_b -1 0\n jmp_false direct\n.d 0 1 i\n jsr plus\n.o 0 1 i\n.d 0 1 i\n jsr plus\n.o 0 1 i\n\
direct\n pushcaf seed 0 1\n buildI_b 0\n buildI_b 1\n build _ 2 sum\n pop_b 2\n jsr_eval 0\n pushI_a 0\n pop_a 1\n\
.d 0 1 i\n rtn\n\
.o 0 1 i\nboxed\n.d 0 1 i\n jsr plus\n.o 0 1 i\n buildI_b 0\n pop_b 1\n.d 1 0\n rtn\n\
.o 0 1 i\nreal\n.d 0 1 i\n jsr plus\n.o 0 1 i\n ItoR\n.d 0 2 r\n rtn\n";

fn call(callee: &str, argument: i32, results: &str) -> String {
    format!(" pushI {argument}\n.d 0 1 i\n jsr {callee}\n.o {results}\n")
}

/// As for an unboxed array denotation: all elements are computed before the array is made.
fn table(size: i32, callee: &str, results: &str, element: &str, to_int: &str) -> Sample {
    let create = format!(" pushI {size}\n create_array_ {element}\n");
    let updates = each(size, |n| format!(" pushI {}\n update {element}\n", size - n));
    let select = format!(" pushI {}\n select {element}\n{to_int}", size / 2);
    let code =
        [" pop_b 1\n", &each(size, |n| call(callee, n, results)), &create, &updates, &select, RETURN_INT, CALLEES];
    sample(&code, SEED + size / 2 + 1)
}

fn table_of_ints(size: i32) -> Sample {
    table(size, "plus", "0 1 i", "INT 0 1", "")
}

fn table_of_reals(size: i32) -> Sample {
    table(size, "real", "0 2 r", "REAL 0 2", " entierR\n")
}

/// Makes a list of so many nodes on top of the stack.
fn cells(size: i32) -> String {
    " buildh _Nil 0\n".to_owned()
        + &" push_a 1\n update_a 1 2\n updatepop_a 0 1\n buildh _Cons 2\n".repeat(size as usize)
}

fn strict_list(size: i32) -> Sample {
    sample(&[&each(size, |n| call("boxed", n, "1 0")), &cells(size), SUM_LIST, CALLEES], sum_after(SEED, size))
}

/// As for an array of records: pointers and other words take turns in the frame.
fn mixed_results(size: i32) -> Sample {
    let calls = each(size, |n| if n % 3 == 0 { call("boxed", n, "1 0") } else { call("plus", n, "0 1 i") });
    let additions = " addI\n".repeat((size - size / 3) as usize);
    sample(
        &[&calls, &additions, &cells(size / 3), ".d 1 1 i\n jmp total\n", CALLEES],
        SEED.wrapping_add(sum_after(SEED, size)),
    )
}

/// While more results pile up, each call uses up the oldest node that is left.
fn oldest_first(size: i32) -> Sample {
    let again = format!(" pushI_a {}\n.d 0 1 i\n jsr boxed\n.o 1 0\n", size - 1).repeat(size as usize);
    let drop_first = format!(" updatepop_a 0 {size}\n");
    let code = [&each(size, |n| call("boxed", n, "1 0")), &again, &cells(size), &drop_first, SUM_LIST, CALLEES];
    sample(&code, sum_after(2 * SEED, size))
}

/// `x = if (x < n) (x + 3) (x - 1)`, for each `n`.
fn branches(size: i32) -> Sample {
    let steps = each(size, |n| {
        format!(
            " pushI {n}\n push_b 1\n ltI\n jmp_false else{n}\n pushI 3\n addI\n jmp join{n}\nelse{n}\n decI\njoin{n}\n"
        )
    });
    sample(&[&steps, RETURN_INT], (1..=size).fold(SEED, |x, n| if x < n { x + 3 } else { x - 1 }))
}

/// `| x * n == SEED * size = n`, for each `n`.
fn guards(size: i32) -> Sample {
    let tests = each(size, |n| {
        let test = format!(" pushI {n}\n push_b 1\n mulI\n pushI {}\n eqI\n jmp_false else{n}\n", SEED * size);
        format!("{test} pop_b 1\n pushI {n}\n{RETURN_INT}else{n}\n")
    });
    sample(&[&tests, RETURN_INT], size)
}

/// `#! y_n = x * n`, for each `n`; and then `| x == SEED + size - n = y_n`.
fn guarded_values(size: i32) -> Sample {
    let values = each(size, |n| format!(" pushI {n}\n push_b {n}\n mulI\n"));
    let tests = each(size, |n| {
        let test = format!(" pushI {}\n push_b {}\n ltI\n jmp_true else{n}\n", SEED + size - n, size + 1);
        format!("{test} updatepop_b {} {size}\n{RETURN_INT}else{n}\n", size - n)
    });
    sample(&[&values, &tests, &format!(" pop_b {size}\n"), RETURN_INT], SEED * size)
}

/// `f x = if (x < SEED) 1 (f (x - 1) + f (x - 2) + ...)`.
fn recursive_sum(size: i32) -> Sample {
    let base =
        format!(" pushI {SEED}\n push_b 1\n ltI\n jmp_false terms\n pop_b 1\n pushI 1\n{RETURN_INT}terms\n pushI 0\n");
    let terms = each(size, |n| format!(" pushI {n}\n push_b 2\n subI\n.d 0 1 i\n jsr subject\n.o 0 1 i\n addI\n"));
    sample(&[&base, &terms, " updatepop_b 0 1\n", RETURN_INT], size)
}

/// Adds up the first elements of a lazy list, one after another.
fn evaluations(size: i32) -> Sample {
    let steps = " jsr_eval 0\n repl_args 2 2\n jsr_eval 0\n pushI_a 0\n pop_a 1\n addI\n".repeat(size as usize);
    let list = format!(" buildI {size}\n build _ 1 upto\n");
    sample(&[&list, &steps, " pop_a 1\n", RETURN_INT], SEED.wrapping_add(sum_after(0, size)))
}

fn switch(size: i32) -> Sample {
    let tests = each(size, |n| format!(" eqI_b {} 0\n jmp_true case{n}\n", size + 1 - n));
    let cases = each(size, |n| format!("case{n}\n pushI {n}\n mulI\n jmp done\n"));
    sample(&[&tests, " jmp done\n", &cases, "done\n incI\n", RETURN_INT], SEED * (size + 1 - SEED) + 1)
}

/// Each function calls the next, and adds to its result.
fn calls(size: i32) -> Sample {
    let links =
        each(size, |n| format!(".d 0 1 i\n jsr f{n}\n.o 0 1 i\n pushI {n}\n addI\n{RETURN_INT}.o 0 1 i\nf{n}\n"));
    sample(&[&links, RETURN_INT], SEED.wrapping_add(sum_after(0, size)))
}

/// Each function makes a cell whose tail is a thunk of the next.
fn thunks(size: i32) -> Sample {
    let entry = |n: i32| format!(".n 0 _\n.o 1 0\nt{n}\n push_node _cycle_in_spine 0\n");
    let cells =
        each(size, |n| format!("{} build _ 0 t{}\n buildI {n}\n fillh _Cons 2 2\n.d 1 0\n rtn\n", entry(n), n + 1));
    let end = entry(size + 1) + " fillh _Nil 0 0\n.d 1 0\n rtn\n";
    sample(&[" build _ 0 t1\n", SUM_LIST, &cells, &end], sum_after(0, size))
}
