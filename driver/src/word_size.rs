//! Fits ABC to a 32-bit machine, and tells the user of what does not fit: wide Int literals, patterns that
//! differ only with 64 bits, and code blocks that cannot be widened. None is mentioned if the program cannot reach it.

use std::cell::LazyCell;
use std::collections::HashSet;

use abc_parser::{Diagnostic, Directive, Instruction, Item, Module, Obstacle, Reach, Rewriter, Unwidened};
use anyhow::Result;
use codegen_thumb2::abi::runtime;
use codegen_thumb2::debug::names::function_by_line;

use crate::abc::AbcFile;
use crate::report;

/// `files` are those that `modules` were parsed from. Of less than a whole program, all code counts as reachable.
pub fn fit(files: &[AbcFile], modules: &mut [Module], is_whole_program: bool) -> Result<()> {
    let literals: Vec<_> = modules.iter_mut().map(stop_at_wide_literals).collect();
    let in_module = |(index, module)| patterns_spelt_twice(module).into_iter().map(move |fault| (index, fault));
    let mut faults: Vec<_> = modules.iter().enumerate().flat_map(in_module).collect();
    faults.extend(abc_parser::widen(modules).iter().map(|routine| (routine.module, refusal(routine))));
    let reach = LazyCell::new(|| Reach::of(modules));
    let can_run = |module, line| !is_whole_program || reach.includes(module, line);

    for (index, (file, literals)) in files.iter().zip(literals).enumerate() {
        let mut reached: Vec<_> = literals.into_iter().filter(|literal| can_run(index, literal.line)).collect();
        reached.dedup_by(|one, other| one.description == other.description);
        for WideLiteral { description, .. } in reached {
            report::warn(format!("{}: {description}; the program stops if it gets there", file.origin()));
        }
    }
    faults.retain(|(module, fault)| can_run(*module, fault.line));
    let errors = faults.iter().map(|(module, fault)| files[*module].errors(&fault.clone().into()));
    if faults.is_empty() { Ok(()) } else { Err(report::combine(errors)) }
}

fn refusal(routine: &Unwidened) -> Diagnostic {
    let fault = match routine.obstacle {
        Obstacle::Confusion => "a code block uses one value both as a Real and as another type",
        Obstacle::Depth => "a code block does not leave the B stack as deep as a 64-bit Clean expects it",
        Obstacle::Size => "a code block gives a node other sizes than a 64-bit Clean does",
    };
    Diagnostic::new(routine.line, fault).with_help(
        "with a 64-bit Clean, a code block must count a Real as one slot, whatever `IF_INT_64_OR_32` says: \
         write it so, or compile with a 32-bit Clean. If the function has no code block, the Clean compiler has \
         gone wrong: write its patterns and guards another way",
    )
}

/// A 64-bit Clean takes `0xFFFFFFFF` and `-1` for two cases, so a guard that fails in the one does not lead to the other.
fn patterns_spelt_twice(module: &Module) -> Vec<Diagnostic> {
    let (mut cases, mut found) = (HashSet::new(), Vec::new());
    for line in module.lines().iter().filter(|_| module.header().is_64_bit()) {
        match *line.item {
            Item::Instruction(
                Instruction::EqIntA { value, node: place } | Instruction::EqIntB { value, offset: place },
            ) => {
                if !cases.insert((value, place)) && value < 0 {
                    let fault = format!("patterns spell one Int both as {value} and as {value:#X}");
                    found.push(
                        Diagnostic::new(line.number, fault).with_help("an Int has 32 bits here: use one spelling"),
                    );
                }
            }
            Item::Instruction(Instruction::JmpTrue { .. }) => {}
            _ if cases.is_empty() => {}
            _ => cases = HashSet::new(),
        }
    }
    found
}

struct WideLiteral {
    line: u32,
    description: String,
}

/// Makes each instruction with a wide literal say why it stops the program.
fn stop_at_wide_literals(module: &mut Module) -> Vec<WideLiteral> {
    let mut found = Vec::new();
    if !module.items().iter().any(|item| matches!(item, Item::Directive(Directive::WideInt { .. }))) {
        return found;
    }
    let (mut out, function_at) = (Rewriter::new(module), function_by_line(module));
    for (position, line) in module.lines().iter().enumerate() {
        out.number = line.number;
        match line.item {
            Item::Directive(Directive::WideInt { .. }) if asks_for_word_size(module, position) => {
                out.instruction(Instruction::PushInt { value: 0 });
            }
            Item::Instruction(Instruction::Halt) if asks_for_word_size(module, position - 1) => {}
            Item::Directive(Directive::WideInt { literal }) => {
                let function = function_at(line.number).unwrap_or_default();
                let description = format!("the Int {literal} in `{function}` does not fit 32 bits");
                out.instruction(Instruction::BuildString { text: description.as_bytes().into() });
                out.text(&format!("\tccall {} \"S:V\"", runtime::c::UNSUPPORTED));
                found.push(WideLiteral { line: line.number, description });
            }
            _ => out.keep(position),
        }
    }
    *module = out.finish();
    found
}

/// Code blocks for any machine, such as WrapDebug's, compute `2^32 >> 32` to learn whether Ints have 64 bits.
fn asks_for_word_size(module: &Module, position: usize) -> bool {
    let probe = [
        Item::Instruction(Instruction::PushInt { value: 32 }),
        Item::Directive(Directive::WideInt { literal: (1u64 << 32).to_string().into() }),
        Item::Instruction(Instruction::Halt),
        Item::Instruction(Instruction::ShiftR),
    ];
    let item = |position| module.lines().get(position).map(|line| line.item);
    (position.saturating_sub(1)..).zip(&probe).all(|(position, expected)| item(position) == Some(expected))
}
