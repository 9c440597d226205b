//! Which code of a program can run, as far as labels tell: whatever running code mentions may run too.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Directive, Instruction, Item, Label, Module};

/// The instructions that a program's `.start` or one of its `centry`s leads to.
pub struct Reach {
    lines: FxHashSet<(usize, u32)>,
    labels: FxHashSet<(usize, Label)>,
}

impl Reach {
    /// The main module comes first.
    pub fn of(modules: &[Module]) -> Self {
        let mut search = Search::new(modules);
        for (index, module) in modules.iter().enumerate() {
            for item in module.items() {
                match *item {
                    Item::Directive(Directive::Start { label: Some(label) }) if index == 0 => {
                        search.pending.push((index, label));
                    }
                    Item::Instruction(Instruction::CEntry { entry, .. }) => search.pending.push((index, entry)),
                    _ => {}
                }
            }
        }
        let (mut seen, mut lines) = (FxHashSet::default(), FxHashSet::default());
        while let Some((module, label)) = search.pending.pop() {
            if seen.insert((module, label)) {
                search.follow(module, label, &mut lines);
            }
        }
        Self { lines, labels: seen }
    }

    /// Whether an instruction on this source line of the module at this index can run.
    pub fn includes(&self, module: usize, line: u32) -> bool {
        self.lines.contains(&(module, line))
    }

    /// Whether code that can run refers to this label, directly or through data.
    pub fn includes_label(&self, module: usize, label: Label) -> bool {
        self.labels.contains(&(module, label))
    }
}

struct Search<'m> {
    modules: &'m [Module],
    /// For each module and label, the position of its code or data.
    positions: Vec<Vec<Option<usize>>>,
    exports: FxHashMap<&'m str, (usize, Label)>,
    pending: Vec<(usize, Label)>,
}

impl<'m> Search<'m> {
    fn new(modules: &'m [Module]) -> Self {
        let mut exports = FxHashMap::default();
        for (index, module) in modules.iter().enumerate() {
            exports.extend(module.exports().map(|label| (module.name(label), (index, label))));
        }
        Self { modules, positions: modules.iter().map(positions).collect(), exports, pending: Vec::new() }
    }

    fn follow(&mut self, index: usize, label: Label, reached: &mut FxHashSet<(usize, u32)>) {
        let module = &self.modules[index];
        let Some(position) = self.positions[index][label.index()] else {
            return self.pending.extend(self.exports.get(module.name(label)));
        };
        let mut mention = |item: &Item| item.for_each_label(|label| self.pending.push((index, label)));
        let lines = module.lines();
        if matches!(&lines[position], Item::Directive(directive) if directive.data_label().is_some()) {
            return mention(&lines[position]);
        }
        let before = (0..position).rev().map(|position| &lines[position]);
        before
            .take_while(|item| matches!(item, Item::Directive(_)))
            .filter(|item| is_role(item))
            .for_each(&mut mention);
        for line in (position + 1..).map_while(|position| lines.get(position)) {
            match line.item {
                Item::Label(_) => return mention(line.item),
                Item::Instruction(instruction) => {
                    reached.insert((index, line.number));
                    mention(line.item);
                    if !instruction.continues() {
                        return;
                    }
                }
                Item::Directive(_) => {}
            }
        }
    }
}

/// Whether the item names other ways into the function at the next label.
fn is_role(item: &Item) -> bool {
    use Directive::*;
    matches!(item, Item::Directive(N { .. } | Nu { .. } | A { .. } | Ai { .. }))
}

/// A replaced label, and each label in a row with it, has its code at the `.replace`.
fn positions(module: &Module) -> Vec<Option<usize>> {
    let lines = module.lines();
    let mut positions = vec![None; module.label_count()];
    for (position, line) in lines.iter().enumerate() {
        match line.item {
            Item::Label(label) => positions[label.index()] = Some(position),
            Item::Directive(Directive::Replace { labels }) => {
                let firsts: Vec<_> = labels.iter().filter_map(|label| positions[label.index()]).collect();
                let row = |first| (first..position).take_while(|&next| !matches!(lines[next], Item::Instruction(_)));
                for next in firsts.into_iter().flat_map(row) {
                    if let Item::Label(label) = lines[next] {
                        positions[label.index()] = Some(position);
                    }
                }
            }
            Item::Directive(directive) => {
                directive.data_label().into_iter().for_each(|label| positions[label.index()] = Some(position));
            }
            Item::Instruction(_) => {}
        }
    }
    positions
}
