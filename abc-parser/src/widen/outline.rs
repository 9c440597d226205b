//! Cuts a module into routines.
//!
//! An *entry* is a label with an `.o`, which says all there is to know of the B stack there. A *routine* is a run of
//! lines that starts at an entry, and that code elsewhere comes into only through entries. So each routine can be
//! widened, copied or given up by itself.

use std::ops::Range;

use crate::{Directive, Item, Label, Module, StackLayout};

pub struct Routine {
    pub lines: Range<usize>,
    /// Whether the supplement replaces or joins it in the middle. It is then a code block that is 32-bit ABC already.
    pub is_supplemented: bool,
}

/// Where a label's code is.
#[derive(Clone, Copy)]
pub struct Place<'m> {
    pub position: usize,
    /// For an entry.
    pub layout: Option<&'m StackLayout>,
}

pub struct Outline<'m> {
    places: Vec<Option<Place<'m>>>,
    /// The positions of the `.o`s that give the results of a call, ascending.
    results: Vec<usize>,
    /// They cover all lines up to the supplement.
    pub routines: Vec<Routine>,
    /// The position of `.supplement`, or else the number of lines.
    pub end: usize,
}

impl<'m> Outline<'m> {
    pub fn of(module: &'m Module) -> Self {
        let is_supplement = |item: &Item| matches!(item, Item::Directive(Directive::Supplement));
        let end = module.lines().iter().take_while(|line| !is_supplement(line.item)).count();
        let mut outline =
            Self { places: vec![None; module.label_count()], results: Vec::new(), routines: Vec::new(), end };
        let starts = outline.find_labels(module);
        outline.cut(module, &starts);
        outline.note_supplement(module);
        outline
    }

    pub fn place(&self, label: Label) -> Option<Place<'m>> {
        self.places[label.index()]
    }

    /// The `.o` of an entry.
    pub fn layout(&self, label: Label) -> Option<&'m StackLayout> {
        self.place(label)?.layout
    }

    pub fn gives_results(&self, position: usize) -> bool {
        self.results.binary_search(&position).is_ok()
    }

    /// The position of a label that is no entry.
    fn inner(&self, label: Label) -> Option<usize> {
        self.place(label).filter(|place| place.layout.is_none()).map(|place| place.position)
    }

    /// Returns the position of the first entry in each row of labels.
    fn find_labels(&mut self, module: &'m Module) -> Vec<usize> {
        let mut starts = Vec::new();
        let (mut layout, mut after_call, mut in_row) = (None, false, false);
        for (position, line) in module.lines().iter().enumerate().take(self.end) {
            match line.item {
                Item::Instruction(instruction) => (layout, after_call, in_row) = (None, instruction.is_call(), false),
                Item::Directive(Directive::O { .. }) if std::mem::take(&mut after_call) => self.results.push(position),
                Item::Directive(Directive::O { layout: declared }) => layout = Some(declared),
                Item::Directive(_) => {}
                Item::Label(label) => {
                    self.places[label.index()] = Some(Place { position, layout });
                    if layout.is_some() && !std::mem::replace(&mut in_row, true) {
                        starts.push(position);
                    }
                }
            }
        }
        starts
    }

    /// Starts a routine at each of `starts` that no jump to an inner label crosses.
    fn cut(&mut self, module: &Module, starts: &[usize]) {
        let mut crossed_until = vec![0; self.end];
        for (from, line) in module.lines().iter().enumerate().take(self.end) {
            if let Item::Instruction(instruction) = line.item {
                for to in instruction.targets().filter_map(|label| self.inner(label)) {
                    crossed_until[from.min(to)] = crossed_until[from.min(to)].max(from.max(to));
                }
            }
        }
        let (mut first, mut scanned, mut crossed) = (0, 0, 0);
        for &start in starts.iter().chain([&self.end]) {
            crossed = crossed_until[scanned..start].iter().copied().fold(crossed, usize::max);
            scanned = start;
            if crossed < start {
                self.routines.push(Routine { lines: first..start, is_supplemented: false });
                first = start;
            }
        }
    }

    fn note_supplement(&mut self, module: &Module) {
        for line in module.lines().iter().skip(self.end) {
            line.item.for_each_label(|label| {
                if let Some(position) = self.inner(label) {
                    let index = self.routines.partition_point(|routine| routine.lines.end <= position);
                    self.routines[index].is_supplemented = true;
                }
            });
        }
    }
}
