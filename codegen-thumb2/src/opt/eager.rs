//! Runs a cheap thunk instead of building it, if its fields turn out to be evaluated when the program gets there.
//!
//! [`mod@super::speculate`] says which thunks are cheap, and why their results serve as well. It needs the fields that the
//! code looks into to be evaluated. A header with the evaluated bit shows that: a node that is not filled yet, or is
//! under evaluation, has the header of a thunk. Otherwise the thunk is built as before.
//!
//! The collector may run at the start of each new block. So a block stays whole if it has a node's address, or a
//! selector that it opens itself.

use super::clean::clean;
use super::context::Context;
use super::speculate::Template;
use super::splice::{append_returning_to, cut_at, note_inlined};
use crate::abi::node;
use crate::analysis::uses;
use crate::ir::*;
use cranelift_entity::EntityRef;

/// The most thunks of one function that are run so. Each adds blocks, which cost time for every value that is live.
const MOST_SITES: usize = 32;

struct Site<'a> {
    block: Block,
    position: usize,
    template: &'a Template,
    /// The fields that may not be evaluated.
    doubtful: Values,
}

/// Returns whether it changed anything.
pub fn run_thunks_eagerly(context: Context, function: &mut Function) -> bool {
    if !function.insts().any(|inst| template_of(context, function, inst).is_some()) {
        return false;
    }
    let sites = find_sites(context, function);
    // From the end, so that cutting a block leaves the sites yet to come in it.
    sites.iter().rev().for_each(|site| run_if_ready(context.symbols, function, site));
    clean(function);
    !sites.is_empty()
}

/// With the fields of the thunk, if the instruction builds one that is cheap.
fn template_of<'a, 'b>(
    context: Context<'a>,
    function: &Function,
    inst: &'b Inst,
) -> Option<(&'a Template, &'b [Value])> {
    let View::Allocate { form: Form::Thunk | Form::Selector, header, fields, .. } = inst.view() else { return None };
    let template = context.survey.templates[function.symbol(header)?].as_deref()?;
    template.fits(function, fields).then_some((template, fields))
}

fn find_sites<'a>(context: Context<'a>, function: &Function) -> Vec<Site<'a>> {
    let (mut known, cold) = (context.knowledge(function), function.cold_blocks());
    // The thunks that are always built, and so are not worth a test.
    let (mut sites, mut is_new_thunk) = (Vec::new(), function.value_map(false));
    for (block, data) in &function.blocks {
        let may_cut = known.enter(function, block)
            && !cold[block]
            && !data.insts.iter().any(|inst| uses::needs_whole_stretch(inst, &known.overwritten));
        for (position, inst) in data.insts.iter().enumerate() {
            let site = template_of(context, function, inst).map(|(template, fields)| {
                let inspected = template.inspected.iter().map(|&index| fields[index]);
                Site {
                    block,
                    position,
                    template,
                    doubtful: inspected.filter(|&field| !known.is_evaluated(function, field)).collect(),
                }
            });
            let may_run = |site: &Site| {
                !known.overwritten[inst.result()] && !site.doubtful.iter().any(|&field| is_new_thunk[field])
            };
            match site.filter(|site| may_cut && sites.len() < MOST_SITES && may_run(site)) {
                Some(site) => sites.push(site),
                None if matches!(inst.op, Op::Allocate(Form::Thunk | Form::Selector)) => {
                    is_new_thunk[inst.result()] = true
                }
                None => {}
            }
            known.follow(function, inst);
        }
        known.leave(block);
    }
    sites
}

fn run_if_ready(symbols: &Symbols, function: &mut Function, site: &Site) {
    let (allocation, rest) = cut_at(function, site.block, site.position);
    let View::Allocate { form, fields, contents, .. } = allocation.view() else {
        unreachable!("a site builds a thunk")
    };
    let entry = append_returning_to(symbols, function, &site.template.function, rest);
    note_inlined(symbols, function, entry, allocation.origin, &site.template.function);
    for inst in function.blocks.values_mut().skip(entry.index()).flat_map(|block| &mut block.insts) {
        if inst.op == Op::Evaluate {
            inst.op = Op::Load(Field::HEADER);
        }
    }
    let mut code = Builder { function, block: site.block, origin: allocation.origin };
    let headers: Values = site.doubtful.iter().map(|&field| code.load(field, Field::HEADER, Type::Word)).collect();
    if let Some(in_all) = headers.into_iter().reduce(|all, header| code.binary(IntOp::And, all, header)) {
        let evaluated = code.int(1 << node::EVALUATED_BIT);
        let [ready, waiting] = code.branch(Test::Bits(Cond::Ne), in_all, evaluated);
        code.block = waiting;
        let thunk = code.value(Op::Allocate(form), contents, Type::Node);
        code.finish(Exit::jump(rest, &[thunk]));
        code.block = ready;
    }
    code.finish(Exit::jump(entry, fields));
}
