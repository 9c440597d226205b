//! The oracle's own test: it must print what the corpus expects.

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use abc_parser::Module;
use walkdir::WalkDir;

use crate::oracle::{self, Setting};

const EXAMPLES: &str = "../examples";
const BENCHMARKS: [&str; 2] = ["bench", "everyday"];
/// The oracle has no limit on heap or stack, so these never end.
const ENDLESS: [&str; 3] = ["fail_heap", "fail_stack", "fail_stack_nodes"];
/// These rely on the layout of nodes or descriptors, which the oracle's do not have.
const BY_LAYOUT: [&str; 2] = ["first_entry", "graph_copy"];
/// Its files are all in memory, and never full.
const ON_DEVICES: [&str; 1] = ["full_device"];
/// These take as long as a benchmark.
const LONG: &str = "\
    closure_constants evicted_node kept_headers late_push picked_boxes repeated_boxes returned_selector shared_block \
    shared_constants";
/// Every other program but the benchmarks takes fewer.
const QUICK_STEPS: u64 = 20_000_000;
/// The oracle prints by recursion, and some results are deep.
const STACK_BYTES: usize = 256 << 20;

fn abc_path(folder: &Path, module: &str) -> PathBuf {
    let source = folder.join(module.replace('.', "/"));
    source.with_file_name("Clean System Files").join(source.file_name().unwrap()).with_extension("abc")
}

/// The main module, and all that it needs.
fn load(folder: &Path, main: &str) -> Vec<Module> {
    let (mut names, mut modules) = (vec![main.to_owned()], Vec::new());
    while let Some(name) = names.get(modules.len()) {
        let text =
            [folder, &Path::new(EXAMPLES).join("base")].iter().find_map(|folder| fs::read(abc_path(folder, name)).ok());
        let module = abc_parser::parse(&text.unwrap_or_else(|| panic!("there is no module {name}"))).unwrap();
        let unseen: Vec<_> = module.header().depends.iter().filter(|name| !names.contains(name)).cloned().collect();
        names.extend(unseen);
        modules.push(module);
    }
    modules.push(abc_parser::parse(clean_thumb_rts::SYSTEM_ABC.as_bytes()).unwrap());
    modules
}

fn check(source: &Path, most_steps: u64) {
    let beside = |extension| fs::read(source.with_extension(extension)).ok();
    let text_beside = |extension| beside(extension).map(|bytes| String::from_utf8(bytes).unwrap());
    let name = source.file_stem().unwrap().to_str().unwrap();
    let modules = load(source.parent().unwrap(), name);
    if beside("c").is_some()
        || !modules[0].header().objects.is_empty()
        || ENDLESS.contains(&name)
        || BY_LAYOUT.contains(&name)
        || ON_DEVICES.contains(&name)
    {
        return println!("{name}: skipped");
    }
    println!("{name}");
    let (input, flags) = (beside("stdin").unwrap_or_default(), text_beside("args").unwrap_or_default());
    let outcome = oracle::run(&modules.iter().collect::<Vec<_>>(), &Setting { most_steps, input, flags });
    let outcome = outcome.expect("it takes too many steps").outcome;
    assert_eq!(outcome.output.escape_ascii().to_string(), beside("expected").unwrap().escape_ascii().to_string());
    assert_eq!(outcome.failure.as_deref(), text_beside("fails").as_deref().map(str::trim_end));
}

#[test]
fn the_oracle_runs_the_corpus() {
    let runs_benchmarks = env::var_os("ORACLE_BENCHMARKS").is_some();
    let entries = WalkDir::new(EXAMPLES).sort_by_file_name().into_iter();
    let paths = entries
        .filter_entry(|entry| runs_benchmarks || !BENCHMARKS.iter().any(|folder| entry.file_name() == *folder))
        .map(|entry| entry.unwrap().into_path());
    let sources: Vec<_> = paths
        .filter(|path| path.extension() == Some("icl".as_ref()) && path.with_extension("expected").exists())
        .filter(|path| runs_benchmarks || !LONG.split_whitespace().any(|name| path.file_stem().unwrap() == name))
        .collect();
    assert!(!sources.is_empty());
    let most_steps = if runs_benchmarks { u64::MAX } else { QUICK_STEPS };
    let check_all = move || sources.iter().for_each(|source| check(source, most_steps));
    thread::Builder::new().stack_size(STACK_BYTES).spawn(check_all).unwrap().join().unwrap();
}
