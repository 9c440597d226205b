//! Checks that operations belong to the function's stage, and the types of operands and results.

use crate::ir::block::{Exit, Inst};
use crate::ir::function::Function;
use crate::ir::op::{Callee, Elements, IntOp, RealOp, Stage, Test};
use crate::ir::value::Type::{self, Interior, Node, Real, Word};
use crate::ir::value::{Types, Value};
use crate::ir::view::{ExitView, Patches, View};

pub fn check(function: &Function) -> Result<(), String> {
    let checker = Checker { function };
    if function.types(function.params()).any(|ty| ty == Interior) {
        return Err("a parameter is a pointer into a node".into());
    }
    for (block, data) in &function.blocks {
        for (position, inst) in data.insts.iter().enumerate() {
            if !inst.op.stages().contains(&function.stage) {
                return Err(format!("{block}: instruction {position} does not belong to this stage"));
            }
            if !checker.is_well_typed(inst) {
                return Err(format!("{block}: instruction {position} has the wrong operands or results"));
            }
        }
        if !checker.is_exit_well_typed(&data.exit) {
            return Err(format!("{block}: the exit has the wrong operands"));
        }
    }
    Ok(())
}

struct Checker<'a> {
    function: &'a Function,
}

impl Checker<'_> {
    fn types(&self, values: &[Value]) -> Types {
        self.function.types(values).collect()
    }

    fn is_well_typed(&self, inst: &Inst) -> bool {
        let Some(view) = inst.try_view() else { return false };
        let (args, results) = (self.types(&inst.args), self.types(&inst.results));
        let signature = (&args[..], &results[..]);
        let is_data = |ty: &Type| *ty != Interior;
        match view {
            View::Int { op: IntOp::Add, .. } => {
                matches!(signature, ([Word, Word], [Word]) | ([Interior, Word], [Interior]))
            }
            View::Int { .. } => signature == (&[Word, Word], &[Word]),
            View::LeadingZeros { .. } | View::Extract { .. } => signature == (&[Word], &[Word]),
            View::Real { op, .. } => signature == (real_operands(op), &[if op.yields_word() { Word } else { Real }]),
            View::Compare { test, .. } => can_test(test, &args) && results[..] == [Word],
            View::Guard { test, .. } => can_test(test, &args) && results.is_empty(),
            View::Hold { constant } => self.function.constant(constant).is_some() && args == results,

            View::Evaluate { .. } if self.function.stage == Stage::Lowered && results.len() > 1 => {
                matches!(signature, ([Node], [Word, Word | Node | Interior]))
            }
            View::Evaluate { .. } | View::Size { .. } | View::Expose { .. } | View::Peek { .. } => {
                signature == (&[Node], &[Word])
            }
            View::Allocate { .. } => matches!(signature, ([Word, fields @ ..], [Node]) if are_fields(fields)),
            View::Fill { .. } => matches!(signature, ([Node, Word, fields @ ..], []) if are_fields(fields)),
            View::Patch { patches, .. } => matches!(signature, ([Node, ..], [])) && self.are_patches(patches),
            View::Copy { .. } => signature == (&[Node, Node], &[]),
            View::BlackHole { .. } => signature == (&[Node, Word], &[]),
            View::Load { .. } | View::Unbox { .. } => matches!(signature, ([Node], [loaded]) if is_data(loaded)),
            View::Keep { .. } => signature == (&[Node], &[]),

            View::NewArray { elements: Elements::Nodes, .. } => signature == (&[Word, Word, Node], &[Node]),
            View::NewArray { .. } => matches!(signature, ([Word, Word, fields @ ..], [Node]) if are_fields(fields)),
            View::Select { .. } => matches!(signature, ([Node, Word], [element]) if is_data(element)),
            View::Update { .. } => matches!(signature, ([Node, Word, element], []) if is_data(element)),
            View::FillCaf { .. } => matches!(signature, ([Word, fields @ ..], []) if are_fields(fields)),

            View::Forge { .. } => signature == (&[Word], &[Node]),
            View::Address { .. } => matches!(signature, ([Node | Interior], [Interior])),
            View::Store { .. } => matches!(signature, ([Interior, stored], []) if is_data(stored)),
            View::Read { .. } => matches!(signature, ([_] | [_, Word], [_])),
            View::Write { .. } => matches!(signature, ([_, stored] | [_, Word, stored], []) if is_data(stored)),
            View::Call { callee, .. } => self.can_call(callee, &args, Some(&results)),

            View::CheckHeap | View::WriteMany { .. } => results.is_empty(),
            View::AllocateRow { .. } => matches!(signature, ([_, ..], [Node | Interior])),
            View::ReadHalves { .. } => matches!(results[..], [Type::Real]),
            View::ReadMany { .. } => !results.is_empty(),
            View::Shifted { .. } => {
                matches!(signature, ([Word, Word], [Word]) | ([Node | Interior, Word], [Interior]))
            }
            View::MulAdd { .. } => matches!(
                signature,
                ([Word, Word, Word], [Word])
                    | ([Real, Real, Real], [Real])
                    | ([Node | Interior, Word, Word], [Interior])
            ),
        }
    }

    fn is_exit_well_typed(&self, exit: &Exit) -> bool {
        let Some(view) = exit.try_view() else { return false };
        let (operands, results) = (self.types(&exit.args), self.function.results.as_deref());
        let returns_node = results == Some(&[Node]);
        match view {
            ExitView::Jump { .. } | ExitView::Stop => true,
            ExitView::Branch { test, .. } => can_test(test, &operands),
            ExitView::Switch { .. } => operands[..] == [Word],
            ExitView::Return { .. } => results == Some(&operands) && !operands.contains(&Interior),
            ExitView::TailCall { callee: Callee::C(_), .. } => false,
            ExitView::TailCall { callee, .. } => self.can_call(callee, &operands, results),
            ExitView::TailEvaluate { .. } | ExitView::TailUpdate { .. } => {
                returns_node && operands.iter().all(|&ty| ty == Node)
            }
            ExitView::TailCallUpdate { callee, args, root } => {
                returns_node && self.function.ty(root) == Node && self.can_call(callee, &self.types(args), results)
            }
        }
    }

    fn can_call(&self, callee: Callee, args: &[Type], results: Option<&[Type]>) -> bool {
        let returns = |expected: &[Type]| results == Some(expected);
        let crosses_safely = !args.contains(&Interior) && results.is_none_or(|results| !results.contains(&Interior));
        match callee {
            Callee::Direct(_) => crosses_safely,
            Callee::Instance(_) => crosses_safely && args.first() == Some(&Node),
            Callee::Routine(routine) => args == routine.contract().params && returns(routine.contract().results),
            Callee::Apply => args.len() >= 2 && args.iter().all(|&ty| ty == Node) && returns(&[Node]),
            Callee::ApplyThroughHeader => args == [Node, Node, Word] && returns(&[Node]),
            Callee::C(_) if self.function.stage == Stage::Lowered => !args.contains(&Node),
            Callee::C(_) => (0..args.len()).all(|index| args[index] != Node || args.get(index + 1) == Some(&Word)),
        }
    }

    fn are_patches(&self, patches: Patches) -> bool {
        let words: Option<Vec<_>> = patches.pairs.iter().map(|&[word, _]| self.function.as_int(word)).collect();
        words.is_some_and(|words| words.is_sorted_by(|earlier, later| earlier < later))
            && patches.pairs.iter().all(|&[_, value]| self.function.ty(value) != Interior)
    }
}

/// Whether the collector could scan these: the pointers come first.
fn are_fields(fields: &[Type]) -> bool {
    fields.iter().skip_while(|&&ty| ty == Node).all(|&ty| matches!(ty, Word | Real))
}

fn can_test(test: Test, operands: &[Type]) -> bool {
    match test {
        Test::Int(_) => matches!(operands, [Word, Word] | [Interior, Interior]),
        Test::Bits(_) => operands == [Word, Word],
        Test::Real(_) => operands == [Real, Real],
    }
}

fn real_operands(op: RealOp) -> &'static [Type] {
    use RealOp::*;
    match op {
        Add | Sub | Mul | Div => &[Real, Real],
        Neg | Abs | Sqrt | Round | Truncate | ToSingle | Low | High => &[Real],
        FromInt | FromSingle => &[Word],
        Join => &[Word, Word],
    }
}
