//! Finds the values on the B stack before each line of a module, and their widths.
//!
//! Widths come from `.d` and `.o`, from the instructions that make and use values, and from the types of records. A
//! field that is read without a descriptor starts out unknown, and gets its width from its uses. So do the arguments
//! of a thunk and the value of a CAF, which are the same values wherever they are written or read.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::obstacle::Obstacle;
use super::operands::{self, Fields, Owner, Read};
use super::outline::{Outline, Place, Routine};
use super::records::Scope;
use super::shuffle::Shuffle;
use super::slots::{Stack, Stacks, Value, Widths};
use crate::{CType, Directive, Instruction, Item, Kind, Label, Module, StackLayout};

type Step<T = ()> = Result<T, Obstacle>;

/// A way into a label that is no entry.
pub struct Edge {
    /// The position of the jump, unless control falls into the label.
    pub jump: Option<usize>,
    pub label: Label,
    /// The label's.
    pub position: usize,
    pub stack: Stack,
}

pub struct Inferred {
    pub widths: Widths,
    pub stacks: Stacks,
    /// For each line that can run, the stack before it. A [`Shuffle`] counts as its first line.
    pub before: Vec<Option<Stack>>,
    pub edges: Vec<Edge>,
    /// By the position of an instruction: its [`Fields`], or what it pushes of the record that it [`Read`]s.
    pub fields: FxHashMap<usize, Vec<Value>>,
    /// The unboxed arguments of each thunk's entry, and the unboxed values of each CAF.
    pub of_code: FxHashMap<Label, Vec<Value>>,
    /// For each routine, the position of the line that shows an obstacle, if one does.
    pub obstacles: Vec<Option<(usize, Obstacle)>>,
}

pub fn infer(module: &Module, outline: &Outline, scope: &Scope) -> Inferred {
    let found = Inferred {
        widths: Widths::default(),
        stacks: Stacks::default(),
        before: vec![None; outline.end],
        edges: Vec::new(),
        fields: FxHashMap::default(),
        of_code: FxHashMap::default(),
        obstacles: Vec::new(),
    };
    let mut walker =
        Walker { module, outline, scope, found, pending: BTreeMap::new(), stack: Stack::EMPTY, position: 0 };
    walker.declare_code();
    for routine in &outline.routines {
        let obstacle = if routine.is_supplemented { None } else { walker.routine(routine).err() };
        walker.found.obstacles.push(obstacle.map(|obstacle| (walker.position, obstacle)));
    }
    walker.found
}

fn values_of(layout: &StackLayout) -> Vec<Value> {
    layout.kinds.iter().copied().flat_map(Value::of).copied().collect()
}

fn values_in_c<'t>(types: impl IntoIterator<Item = &'t CType>) -> Vec<Value> {
    let unboxed = types.into_iter().filter(|c_type| !c_type.is_node());
    unboxed.map(|c_type| if matches!(c_type, CType::Real | CType::Float) { Value::REAL } else { Value::WORD }).collect()
}

/// What one side of a [stack effect](crate::STACK_EFFECT_NOTATION) has on the B stack. A run of slots is `fields`.
fn values_in_effect(side: &str, fields: &[Value]) -> Vec<Value> {
    let values = side.split_ascii_whitespace().flat_map(|term| match term.as_bytes() {
        [b'a', ..] => &[],
        [b'w', b'*', ..] => fields,
        b"r" => Value::of(Kind::Real),
        b"f" => Value::of(Kind::File),
        _ => Value::of(Kind::Int),
    });
    values.copied().collect()
}

struct Walker<'m> {
    module: &'m Module,
    outline: &'m Outline<'m>,
    scope: &'m Scope<'m>,
    found: Inferred,
    /// By the position of each label whose code is still to be walked, the entry that leads to it. The first comes first,
    /// when all jumps forward to it have been seen.
    pending: BTreeMap<usize, Label>,
    stack: Stack,
    position: usize,
}

impl Walker<'_> {
    fn declare_code(&mut self) {
        let mut thunk_size = None;
        for line in self.module.lines().iter().take(self.outline.end) {
            let (label, b_size) = match *line.item {
                Item::Directive(Directive::Nu { b_size, .. }) => {
                    thunk_size = Some(b_size);
                    continue;
                }
                Item::Directive(Directive::Caf { label, b_size, .. }) => (label, Some(b_size)),
                Item::Label(label) => (label, thunk_size.take()),
                _ => continue,
            };
            self.found.of_code.extend(b_size.map(|b_size| (label, self.found.widths.unknown(b_size))));
        }
    }

    fn routine(&mut self, routine: &Routine) -> Step {
        self.pending.clear();
        for position in routine.lines.clone() {
            if let Item::Label(label) = self.module.lines()[position]
                && let Some(layout) = self.outline.layout(label)
            {
                self.found.before[position] = Some(self.found.stacks.push(Stack::EMPTY, &values_of(layout)));
                self.pending.insert(position, label);
            }
        }
        while let Some((position, entry)) = self.pending.pop_first() {
            self.straight_line(position, entry)?;
        }
        Ok(())
    }

    /// Walks from a label to the next one, or to the first instruction that does not continue.
    fn straight_line(&mut self, start: usize, entry: Label) -> Step {
        self.stack = self.found.before[start].expect("a pending label has a stack");
        let mut demanded = Vec::new();
        let mut positions = start + 1..self.outline.end;
        while let Some(position) = positions.next() {
            let item = &self.module.lines()[position];
            if let Item::Label(label) = *item {
                return self.arrive(None, label, entry);
            }
            self.found.before[position] = Some(self.stack);
            match item {
                Item::Directive(Directive::D { layout }) => demanded = values_of(layout),
                Item::Directive(Directive::O { layout }) if self.outline.gives_results(position) => {
                    self.push(&values_of(layout));
                }
                Item::Instruction(instruction) if operands::is_variable(instruction) => break,
                Item::Instruction(instruction) => {
                    self.position = position;
                    if let Some(shuffle) = Shuffle::at(self.module, position, self.found.stacks.depth(self.stack))? {
                        positions.start = position + shuffle.length;
                        self.shuffle(&shuffle)?;
                        continue;
                    }
                    self.instruction(instruction, &std::mem::take(&mut demanded), entry)?;
                    instruction.targets().try_for_each(|target| self.arrive(Some(position), target, entry))?;
                    if !instruction.continues() {
                        break;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Goes on at a label with the current stack.
    fn arrive(&mut self, jump: Option<usize>, label: Label, entry: Label) -> Step {
        let Some(Place { position, layout }) = self.outline.place(label) else { return Ok(()) };
        if let Some(layout) = layout {
            return self.expect_only(&values_of(layout));
        }
        let (Inferred { stacks, widths, before, edges, .. }, stack) = (&mut self.found, self.stack);
        match before[position] {
            None => {
                before[position] = Some(stack);
                self.pending.insert(position, entry);
            }
            Some(earlier) if stacks.depth(earlier) != stacks.depth(stack) => return Err(Obstacle::Depth),
            Some(earlier) if self.pending.contains_key(&position) => {
                let top: Vec<_> = stacks.differences(earlier, stack).map(|(a, b)| widths.either(a, b)).collect();
                let shared = stacks.drop(stack, top.len() as u32)?;
                before[position] = Some(stacks.push(shared, &top));
            }
            Some(walked) => stacks.differences(walked, stack).try_for_each(|(a, b)| widths.merge(a, b))?,
        }
        edges.push(Edge { jump, label, position, stack });
        Ok(())
    }

    fn instruction(&mut self, instruction: &Instruction, demanded: &[Value], entry: Label) -> Step {
        use Instruction::*;
        match *instruction {
            Jsr { .. } | Jrsr { .. } | JsrI { .. } => self.stack = self.expect(0, demanded)?,
            Rtn | JmpI { .. } | JmpUpd { .. } => self.expect_only(demanded)?,
            Jmp { .. } => _ = self.expect(0, demanded)?,
            CCall { ref signature, .. } => {
                self.stack = self.expect(0, &values_in_c(&signature.parameters))?;
                self.push(&values_in_c(signature.result.iter().chain(&signature.pointer_results)));
            }
            _ => self.by_tables(instruction.clone(), entry)?,
        }
        Ok(())
    }

    fn shuffle(&mut self, shuffle: &Shuffle) -> Step {
        let stacks = &self.found.stacks;
        let top = shuffle.sources.iter().map(|&source| stacks.get(self.stack, source)).collect::<Step<Vec<_>>>()?;
        self.stack = stacks.drop(self.stack, shuffle.replaced)?;
        self.push(&top);
        Ok(())
    }

    fn by_tables(&mut self, mut instruction: Instruction, entry: Label) -> Step {
        let moved = match (operands::read(&instruction), operands::fields(&mut instruction)) {
            (Some(read), _) => self.read(read)?,
            (_, Some(fields)) => self.moved_fields(&fields, entry)?,
            _ => Vec::new(),
        };
        let (offset, peeked) = match instruction {
            Instruction::FillCaf { .. } => (0, &moved[..]),
            Instruction::JmpD { .. } | Instruction::EqDB { .. } | Instruction::JmpNotEqZ { .. } => {
                (0, &[Value::WORD][..])
            }
            _ => operands::peeked(&mut instruction)
                .map_or((0, &[][..]), |(offset, values)| (*offset, values.unwrap_or(&moved))),
        };
        self.expect(offset, peeked)?;
        if let Some((popped, pushed)) = instruction.effect().split_once("->") {
            self.stack = self.expect(0, &values_in_effect(popped, &moved))?;
            self.push(&values_in_effect(pushed, &moved));
        }
        Ok(())
    }

    fn read(&mut self, Read { b_size, unboxed, .. }: Read) -> Step<Vec<Value>> {
        if unboxed.first == 0 || unboxed.first - 1 + unboxed.count > b_size {
            return Err(Obstacle::Size);
        }
        let pushed = self.found.widths.unknown(unboxed.count);
        self.found.fields.insert(self.position, pushed.clone());
        Ok(pushed)
    }

    /// Notes all the fields, and returns those that the instruction takes from the stack or puts there.
    fn moved_fields(&mut self, fields: &Fields, entry: Label) -> Step<Vec<Value>> {
        let of_code = |label| self.found.of_code.get(&label).map(Vec::as_slice);
        let declared = match fields.owner {
            Owner::Descriptor(label) | Owner::Element(label) => label.and_then(|label| self.scope.fields(label)),
            Owner::Code(label) => label.and_then(of_code),
            Owner::CurrentThunk => of_code(entry),
        };
        let all = declared.map_or_else(|| vec![Value::WORD; *fields.b_size as usize], <[_]>::to_vec);
        if all.len() != *fields.b_size as usize && !matches!(fields.owner, Owner::Element(_)) {
            return Err(Obstacle::Size);
        }
        let is_moved = |index: &usize| fields.mask.as_ref().is_none_or(|(mask, first)| mask.get(first + index));
        let moved = (0..all.len()).filter(is_moved).map(|index| all[index]).collect();
        self.found.fields.insert(self.position, all);
        Ok(moved)
    }

    fn push(&mut self, values: &[Value]) {
        self.stack = self.found.stacks.push(self.stack, values);
    }

    /// Gives the slots from `offset` on the widths of `values`, and returns the stack below them.
    fn expect(&mut self, offset: u32, values: &[Value]) -> Step<Stack> {
        // The compiler gives any offset to no fields.
        let top = if values.is_empty() { self.stack } else { self.found.stacks.drop(self.stack, offset)? };
        values.iter().try_fold(top, |stack, &expected| {
            let (value, below) = self.found.stacks.pop(stack)?;
            self.found.widths.merge(value, expected).map(|()| below)
        })
    }

    fn expect_only(&mut self, values: &[Value]) -> Step {
        if self.expect(0, values)? == Stack::EMPTY { Ok(()) } else { Err(Obstacle::Depth) }
    }
}
