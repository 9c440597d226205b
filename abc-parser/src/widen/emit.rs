//! Writes a module's code again, with offsets and sizes that count 32-bit words.

use std::ops::Range;

use super::declarations::{Declarations, NODE_FIELDS};
use super::infer::Inferred;
use super::joins::Joins;
use super::obstacle::Obstacle;
use super::operands::{self, Fields, Owner};
use super::outline::{Outline, Routine};
use super::reads::Reads;
use super::records::Scope;
use super::shuffle::{Shuffle, replace_top};
use super::slots::{Heights, Stack, Value, words};
use crate::{Directive, EvalEntry, Instruction, Item, Kind, Module, Rewriter, StackLayout};

/// The descriptor, arity and entry of an indirection.
const INDIRECTION: (&str, i32, &str) = ("e_system_dind", -2, "e_system_nind");

/// The widened module, and the source line and obstacle of each routine that is left out.
pub fn emit(module: &Module, outline: &Outline, scope: &Scope, found: &Inferred) -> (Module, Vec<(u32, Obstacle)>) {
    let declarations = Declarations::new(module, found);
    let heights = found.stacks.measure(&found.widths);
    let mut out = Rewriter::new(module);
    let (reads, joins) = (Reads::new(scope), Joins::new(found, &mut out));
    let mut emitter = Emitter { module, outline, scope, found, heights, declarations, reads, joins, out };
    let mut left_out = Vec::new();
    for (routine, obstacle) in outline.routines.iter().zip(&found.obstacles) {
        match *obstacle {
            None if !routine.is_supplemented => emitter.widen(routine),
            Some((position, obstacle)) if !emitter.is_one_for_32_bits(routine) && emitter.may_hold_reals(routine) => {
                left_out.push((emitter.number(position), obstacle));
                emitter.leave_out(routine, emitter.number(position));
            }
            _ => routine.lines.clone().for_each(|position| emitter.copy(position)),
        }
    }
    emitter.reads.finish(&mut emitter.out);
    (outline.end..module.lines().len()).for_each(|position| emitter.out.keep(position));
    (emitter.out.finish(), left_out)
}

struct Emitter<'m> {
    module: &'m Module,
    outline: &'m Outline<'m>,
    scope: &'m Scope<'m>,
    found: &'m Inferred,
    heights: Heights,
    declarations: Declarations<'m>,
    reads: Reads<'m>,
    joins: Joins,
    out: Rewriter<'m>,
}

impl<'m> Emitter<'m> {
    fn item(&self, position: usize) -> &'m Item {
        self.module.lines().get(position).expect("the position is the module's").item
    }

    fn number(&self, position: usize) -> u32 {
        self.module.lines().get(position).expect("the position is the module's").number
    }

    /// Whether the routine is one instruction that returns the right number of words, such as the `no_op` that gives
    /// a Real as two Ints. Since it has an obstacle, that instruction is a code block, and not the compiler's.
    fn is_one_for_32_bits(&self, routine: &Routine) -> bool {
        use Instruction::*;
        let (mut arguments, mut instructions, mut results) = (0, Vec::new(), 0);
        for position in routine.lines.clone() {
            match self.item(position) {
                Item::Label(label) => arguments = self.outline.layout(*label).map_or(0, StackLayout::words),
                Item::Directive(Directive::D { layout }) => results = layout.words(),
                Item::Directive(_) | Item::Instruction(CEntry { .. }) => {}
                Item::Instruction(instruction) => instructions.push(instruction),
            }
        }
        match instructions[..] {
            [NoOp, Rtn] => arguments == results,
            [PopB { count }, Rtn] => arguments == results + count,
            [ReplRArgs { b_size, .. }, Rtn] => arguments + b_size == results,
            _ => false,
        }
    }

    /// Without a Real, a routine means the same to both compilers, however irregular it is.
    fn may_hold_reals(&self, routine: &Routine) -> bool {
        let has_real = |layout: &StackLayout| layout.kinds.contains(&Kind::Real);
        routine.lines.clone().any(|position| match self.item(position) {
            Item::Label(label) => self.outline.layout(*label).is_some_and(has_real),
            Item::Directive(Directive::D { layout }) => has_real(layout),
            Item::Directive(Directive::O { layout }) => self.outline.gives_results(position) && has_real(layout),
            Item::Directive(_) => false,
            Item::Instruction(instruction) => self.may_move_reals(instruction.clone()),
        })
    }

    fn may_move_reals(&self, mut instruction: Instruction) -> bool {
        if let Some(read) = operands::read(&instruction) {
            let records = self.scope.with_shape(read.a_size, read.b_size);
            return records.iter().any(|record| record.fields.contains(&Value::REAL));
        }
        match operands::fields(&mut instruction).map(|fields| fields.owner) {
            Some(Owner::Descriptor(label) | Owner::Element(label)) => {
                label.and_then(|label| self.scope.fields(label)).is_some_and(|fields| fields.contains(&Value::REAL))
            }
            Some(Owner::Code(_) | Owner::CurrentThunk) => true,
            None => match instruction {
                Instruction::CCall { signature, .. } => signature.text.contains(['R', 'r']),
                _ => instruction.effect().split(' ').any(|term| term == "r"),
            },
        }
    }

    /// Copies a line, widening it if it is a directive.
    fn copy(&mut self, position: usize) {
        self.out.number = self.number(position);
        match self.declarations.widened(position) {
            Some(directive) => self.out.directive(directive),
            None => self.out.keep(position),
        }
    }

    /// Whether the line matters even if no code leads to it.
    fn is_declaration(&self, position: usize) -> bool {
        match self.item(position) {
            Item::Label(label) => self.outline.layout(*label).is_some(),
            Item::Directive(Directive::O { .. }) => !self.outline.gives_results(position),
            Item::Directive(directive) => !matches!(directive, Directive::D { .. } | Directive::Keep { .. }),
            Item::Instruction(instruction) => matches!(instruction, Instruction::CEntry { .. }),
        }
    }

    fn leave_out(&mut self, routine: &Routine, number: u32) {
        let mut at_entry = false;
        for position in routine.lines.clone() {
            if self.is_declaration(position) {
                at_entry |= matches!(self.item(position), Item::Label(_));
                self.copy(position);
            } else if std::mem::take(&mut at_entry) {
                self.out.number = number;
                self.out.instruction(Instruction::Halt);
            }
        }
    }

    fn widen(&mut self, routine: &Routine) {
        for position in routine.lines.clone() {
            self.out.number = self.number(position);
            match (self.item(position), self.found.before[position]) {
                (Item::Instruction(instruction), Some(stack)) => self.instruction(position, instruction, stack),
                (&Item::Label(label), Some(_)) => {
                    self.joins.approach(label, &mut self.out);
                    self.copy(position);
                }
                (_, stack) if stack.is_some() || self.is_declaration(position) => self.copy(position),
                _ => {}
            }
        }
    }

    /// The words in the top slots of the stack.
    fn words_above(&self, stack: Stack, slots: u32) -> u32 {
        let rest = self.found.stacks.drop(stack, slots).unwrap_or(Stack::EMPTY);
        self.heights.of(stack) - self.heights.of(rest)
    }

    /// The offsets of the words of one slot.
    fn words_at(&self, stack: Stack, offset: u32) -> Range<u32> {
        self.words_above(stack, offset)..self.words_above(stack, offset + 1)
    }

    fn instruction(&mut self, position: usize, instruction: &Instruction, stack: Stack) {
        let widened = match Shuffle::at(self.module, position, self.found.stacks.depth(stack)) {
            Ok(Some(Shuffle { replaced, sources, .. })) => {
                let words: Vec<_> = sources.into_iter().flat_map(|source| self.words_at(stack, source)).collect();
                replace_top(self.words_above(stack, replaced), &words)
            }
            _ if operands::is_variable(instruction) => vec![instruction.clone(), Instruction::Halt],
            _ => {
                let fields = self.found.fields.get(&position).into_iter().flatten();
                let fields: Vec<_> = fields.map(|&value| self.found.widths.settled(value)).collect();
                match operands::read(instruction) {
                    Some(read) if self.reads.widen(read, &fields, &mut self.out) => return,
                    _ => {
                        let instruction = instruction.retargeted(|target| self.joins.way_to(position, target));
                        self.by_tables(instruction, &fields, stack)
                    }
                }
            }
        };
        match &widened[..] {
            [same] if same == instruction => self.out.keep(position),
            _ => widened.into_iter().for_each(|instruction| self.out.instruction(instruction)),
        }
    }

    fn by_tables(&mut self, mut instruction: Instruction, values: &[Value], stack: Stack) -> Vec<Instruction> {
        use Instruction::*;
        if let Some((offset, _)) = operands::peeked(&mut instruction) {
            *offset = self.words_above(stack, *offset);
        }
        match operands::fields(&mut instruction) {
            Some(fields) if values.contains(&Value::REAL) => self.widen_fields(fields, values),
            _ => return vec![instruction],
        }
        match instruction {
            Fill1R { descriptor, a_size, b_size, node, mask } if a_size + b_size > NODE_FIELDS => {
                vec![Fill2R { descriptor, a_size, b_size, node, mask }]
            }
            // The thunk no longer fits the node, which becomes an indirection to it.
            FillU { descriptor, a_size, b_size, entry, node } if a_size + b_size > NODE_FIELDS => {
                let (indirection, arity, code) = INDIRECTION;
                let fill = Fill {
                    descriptor: Some(self.out.imported(indirection, |label| Directive::ImpDesc { label })),
                    arity,
                    entry: self.out.imported(code, |label| Directive::ImpLab { label, eval_entry: EvalEntry::Absent }),
                    node: node.saturating_sub(a_size) + 1,
                };
                vec![BuildU { descriptor, a_size, b_size, entry }, fill]
            }
            _ => vec![instruction],
        }
    }

    fn widen_fields(&self, Fields { owner, b_size, mask }: Fields, values: &[Value]) {
        if !matches!(owner, Owner::Element(Some(label)) if self.module.name(label) == "REAL32") {
            *b_size = words(values);
        }
        if let Some((mask, first)) = mask {
            let widths = std::iter::repeat_n(1, first).chain(values.iter().map(|value| value.words() as usize));
            *mask = widths.enumerate().flat_map(|(bit, width)| std::iter::repeat_n(mask.get(bit), width)).collect();
        }
    }
}
