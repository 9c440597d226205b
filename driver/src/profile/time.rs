//! The time profile: samples become stacks of names, and those a table and a flame graph.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use codegen_thumb2::abi::runtime;
use inferno::flamegraph::color::{BackgroundColor, BasicPalette, Color, Palette, PaletteMap};
use inferno::flamegraph::{self, Options, TextTruncateDirection};

use super::file::{Sample, Spent};
use super::names::{Code, Names};

const COLLECTOR: &str = "(collector)";
const EVALUATION: &str = "(evaluation and application)";
const SHARED_CODE: &str = "(shared code)";
const LIBRARY: &str = "(shared libraries)";
const START_UP: &str = "(start-up)";
const UNKNOWN_CALLERS: &str = "(unknown callers)";

/// The runtime's routines that lead into the collector.
const COLLECTOR_ENTRIES: [&str; 5] = [
    runtime::COLLECT,
    runtime::COLLECT_AND_CALL_AGAIN,
    "clean_collect_for",
    "clean_collect_to_retry",
    "clean_make_room",
];
/// Those that only pass control from one function to another.
const GO_BETWEENS: [&str; 14] = [
    runtime::CALLBACK,
    runtime::CALL_C,
    runtime::CALL_RUNTIME,
    runtime::CALL_UPDATE,
    runtime::CHECK_HEAP,
    runtime::EVALUATE,
    runtime::EVALUATE_UPDATE,
    "clean_add_argument_n",
    "clean_enter",
    "clean_extend",
    "clean_return_to_c",
    "clean_saturate",
    "clean_update",
    "e_system_nind",
];
/// How the names start of those that are numbered, and of those in the runtime's own module.
const GO_BETWEEN_FAMILIES: [&str; 6] = [
    runtime::ADD_ARGUMENT,
    runtime::APPLY,
    runtime::EVALUATE_REGISTER,
    "_system._S",
    "_system._driver",
    "_system.e_system_",
];

/// The table has the functions with the largest own shares, and those with the largest totals.
const ROWS_BY_OWN: usize = 20;
const ROWS_BY_TOTAL: usize = 10;

pub struct Time {
    /// The number of samples for each stack, which starts at its outermost function.
    stacks: BTreeMap<Vec<String>, usize>,
}

/// Numbers of samples.
#[derive(Clone, Copy, Default)]
struct Shares {
    own: usize,
    /// In the collections that the function itself set off.
    collector: usize,
    total: usize,
}

impl Time {
    pub fn of(samples: &[Sample], names: &Names) -> Result<Self> {
        let mut counts: HashMap<&Sample, usize> = HashMap::new();
        samples.iter().for_each(|sample| *counts.entry(sample).or_default() += 1);
        let addresses: BTreeSet<_> = counts.keys().flat_map(|sample| &sample.addresses).collect();
        let codes = addresses.into_iter().map(|&at| Ok((at, names.code(at)?))).collect::<Result<_>>()?;
        let mut stacks = BTreeMap::new();
        for (sample, count) in counts {
            *stacks.entry(stack(sample, &codes, names)).or_default() += count;
        }
        Ok(Self { stacks })
    }

    fn samples(&self) -> usize {
        self.stacks.values().sum()
    }

    fn shares(&self) -> BTreeMap<&str, Shares> {
        let mut shares: BTreeMap<&str, Shares> = BTreeMap::new();
        for (stack, count) in &self.stacks {
            for function in BTreeSet::from_iter(stack) {
                shares.entry(function).or_default().total += count;
            }
            match stack.as_slice() {
                [.., caller, last] if last == COLLECTOR => shares.entry(caller).or_default().collector += count,
                [.., last] => shares.entry(last).or_default().own += count,
                [] => {}
            }
        }
        shares
    }

    pub fn table(&self, program: &str, spent: Spent) -> String {
        let (samples, mut shares) = (self.samples(), self.shares());
        if samples == 0 {
            return format!("Time profile of {program}: it ended before the first sample, so there is no chart.\n");
        }
        let percent = |count: usize| format!("{:.1}%", 100.0 * count as f64 / samples as f64);
        let mut text = format!(
            "Time profile of {program}: {samples} samples of {:.2} s. The system took {:.2} s more.\n\
             The collector's share is {}.\n\n{:>7}{:>11}{:>8}  function\n",
            spent.in_program.as_secs_f64(),
            spent.in_system.as_secs_f64(),
            percent(shares.remove(COLLECTOR).unwrap_or_default().total),
            "own",
            "collector",
            "total"
        );
        let unknown = shares.get(UNKNOWN_CALLERS).map(|shares| shares.total);
        for (function, Shares { own, collector, total }) in largest(shares) {
            text += &format!("{:>7}{:>11}{:>8}  {function}\n", percent(own), percent(collector), percent(total));
        }
        text.extend(unknown.map(|count| {
            format!(
                "\nThe totals leave out the outer callers in {} of the samples, as in a deep stack.\n",
                percent(count)
            )
        }));
        text
    }

    pub fn flame_graph(&self, program: &str) -> Result<Option<String>> {
        // inferno puts semicolons between names, which an instance's name has too. No name has a control character.
        const STAND_IN: &str = "\x7f";
        const BLUE: Color = Color { r: 130, g: 175, b: 230 };
        const GREY: Color = Color { r: 205, g: 205, b: 205 };
        if self.stacks.is_empty() {
            return Ok(None);
        }
        let line = |(stack, count): (&Vec<String>, _)| {
            format!("{} {count}", Vec::from_iter(stack.iter().map(|name| name.replace(';', STAND_IN))).join(";"))
        };
        let mut palette = PaletteMap::default();
        palette.insert(COLLECTOR, BLUE);
        for name in [EVALUATION, SHARED_CODE, LIBRARY, START_UP, UNKNOWN_CALLERS] {
            palette.insert(name, GREY);
        }
        let mut options = Options::default();
        options.title = format!("Time profile of {program}");
        options.colors = Palette::Basic(BasicPalette::Yellow);
        options.deterministic = true;
        options.bgcolors = Some(BackgroundColor::Flat(Color { r: u8::MAX, g: u8::MAX, b: u8::MAX }));
        options.text_truncate_direction = TextTruncateDirection::Right;
        options.palette_map = Some(&mut palette);
        let (lines, mut svg) = (Vec::from_iter(self.stacks.iter().map(line)), Vec::new());
        flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut svg)?;
        Ok(Some(String::from_utf8(svg)?.replace(STAND_IN, ";")))
    }
}

/// In the order of the time that they take themselves.
fn largest(shares: BTreeMap<&str, Shares>) -> Vec<(&str, Shares)> {
    let mut rows = Vec::from_iter(shares);
    rows.sort_by_key(|(_, shares)| Reverse((shares.own + shares.collector, shares.total)));
    let mut totals = Vec::from_iter(rows.iter().enumerate().map(|(rank, (_, shares))| (Reverse(shares.total), rank)));
    totals.sort_unstable();
    totals.truncate(ROWS_BY_TOTAL);
    let is_shown = |rank: usize| rank < ROWS_BY_OWN || totals.iter().any(|total| total.1 == rank);
    rows.into_iter().enumerate().filter(|row| is_shown(row.0)).map(|row| row.1).collect()
}

fn is_go_between(name: &str) -> bool {
    GO_BETWEENS.contains(&name) || GO_BETWEEN_FAMILIES.iter().any(|start| name.starts_with(start))
}

/// From the outermost Clean function on, down to the collector at most. Direct recursion is one entry.
fn stack(sample: &Sample, codes: &HashMap<u32, Code>, names: &Names) -> Vec<String> {
    let addresses = &sample.addresses;
    if addresses.is_empty() {
        return vec![START_UP.into()];
    }
    let outermost = addresses.iter().rposition(|address| matches!(codes[address], Code::Clean(_)));
    let mut stack = Vec::from_iter((!sample.is_whole || outermost.is_none()).then_some(UNKNOWN_CALLERS));
    for (depth, address) in addresses.iter().enumerate().take(outermost.map_or(usize::MAX, |last| last + 1)).rev() {
        match &codes[address] {
            Code::Clean(functions) => stack.extend(functions.iter().map(String::as_str)),
            Code::Native(name) if COLLECTOR_ENTRIES.contains(&name.as_str()) => {
                stack.push(COLLECTOR);
                break;
            }
            Code::Native(name) => stack.push(name),
            // Shared code is part of a function that calls it. One that jumps to it has left no trace.
            Code::Shared(start) => {
                let called = addresses.get(depth + 1).and_then(|call| names.callee(call.wrapping_add(1)));
                stack.extend((called != Some(*start)).then_some(SHARED_CODE));
            }
            Code::Outside => stack.push(LIBRARY),
        }
    }
    let is_in_between = stack.last().is_some_and(|name| is_go_between(name));
    stack.retain(|name| !is_go_between(name));
    stack.extend(is_in_between.then_some(EVALUATION));
    stack.dedup();
    stack.into_iter().map(String::from).collect()
}
