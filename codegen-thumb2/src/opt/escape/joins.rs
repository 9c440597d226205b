//! Works out what is tracked where paths meet. A node stays virtual only if all agree on it, and a loop only if that
//! cannot allocate it: see [`Escape::passing_through`].

use super::Escape;
use super::tracked::{Status, Tracked, Virtual};
use crate::ir::*;
use smallvec::SmallVec;

/// A block, and what is tracked at the end of each block before it.
struct Join<'a> {
    block: Block,
    /// The predecessors that have been rebuilt, which are all but those that close a loop.
    earlier: SmallVec<[Block; 2]>,
    /// At the head of a loop, the nodes that it leaves alone.
    untouched: Option<Values>,
    at_end: &'a mut BlockMap<Tracked>,
}

impl Join<'_> {
    /// What each earlier predecessor has, for a node that all of them track.
    fn statuses(&self, node: Value) -> impl Iterator<Item = (&Tracked, &Status)> {
        let tracked = self.earlier.iter().map(|&from| &self.at_end[from]);
        tracked.map(move |tracked| (tracked, tracked.status(node).expect("all track it")))
    }

    fn agreed_status(&self, node: Value) -> Option<&Status> {
        let mut statuses = self.statuses(node).map(|(_, status)| status);
        statuses.next().filter(|&first| statuses.all(|other| other == first))
    }

    /// Whether a node is in the heap on every path, under a name that needs no tracking.
    fn is_allocated(&self, node: Value) -> bool {
        self.statuses(node).all(|(tracked, status)| matches!(*status, Status::Actual(actual) if !tracked.has(actual)))
    }

    /// Whether a node can go on as it is. What it mentions must then go on too.
    fn may_pass(&self, node: Value, joined: &Tracked) -> bool {
        let is_left_behind = |&held: &Value| self.at_end[self.earlier[0]].has(held) && !joined.has(held);
        self.untouched.as_ref().is_none_or(|untouched| untouched.contains(&node))
            && self.agreed_status(node).is_some_and(|status| !status.held().iter().any(is_left_behind))
    }
}

impl Escape<'_> {
    /// Sets what is tracked at the start of a block, allocating in its predecessors where they disagree.
    pub(super) fn enter(&mut self, block: Block, flow: &Flow, at_end: &mut BlockMap<Tracked>) {
        let earlier = flow.predecessors[block].iter().copied().filter(|&from| from < block).collect();
        let mut join = Join { block, earlier, untouched: None, at_end };
        let Some(mut joined) = self.common_nodes(&join) else { return };
        join.untouched = flow.is_loop_header(block).then(|| self.passing_through(block, flow, &joined));
        if flow.predecessors[block].len() > 1 {
            // Allocating one node allocates those in it, so this goes on until the rest agree.
            let is_disputed = |join: &Join, node| !join.is_allocated(node) && !join.may_pass(node, &joined);
            while let Some(node) = joined.nodes().into_iter().find(|&node| is_disputed(&join, node)) {
                self.allocate_before(&mut join, node);
            }
            for node in joined.nodes() {
                let status = join.agreed_status(node).cloned();
                joined.set(node, status.unwrap_or_else(|| self.add_parameter(&join, flow, node)));
            }
        }
        self.tracked = joined;
    }

    /// The virtual nodes that are still the same when the loop with this header comes round. It does not mention them,
    /// and no frame waits with their contents, which are constants. Most are roots that are filled on the way out.
    fn passing_through(&self, header: Block, flow: &Flow, tracked: &Tracked) -> Values {
        let function = &*self.code.function;
        let is_weightless = |node: &Virtual| {
            node.form != Form::Selector && node.contents.iter().all(|&part| function.constant(part).is_some())
        };
        let mut nodes = tracked.nodes();
        nodes.retain(|node| tracked.as_virtual(*node).is_some_and(is_weightless));
        if nodes.is_empty() {
            return nodes;
        }
        for data in flow.loop_at(header).blocks.iter().map(|&block| &function[block]) {
            let mentions = |node| data.uses().any(|used| tracked.identity(self.replacements.resolve(used)) == node);
            nodes.retain(|node| !data.exposes_address() && !mentions(*node));
        }
        nodes
    }

    /// The nodes that all earlier predecessors track, and that this block or a later one can mention.
    fn common_nodes(&self, join: &Join) -> Option<Tracked> {
        let (&first, others) = join.earlier.split_first()?;
        let mut common = join.at_end[first].clone();
        common.retain(|node| others.iter().all(|&from| join.at_end[from].has(node)));
        let start = self.prospects.start_of(join.block);
        let used =
            common.reached_from(common.nodes().into_iter().filter(|&node| self.prospects.is_used_from(node, start)));
        common.retain(|node| used.contains(&node));
        Some(common)
    }

    fn allocate_before(&mut self, join: &mut Join, node: Value) {
        for &from in &join.earlier {
            (self.code.block, self.tracked) = (from, std::mem::take(&mut join.at_end[from]));
            let actual = self.actual(node);
            self.tracked.set(node, Status::Actual(actual));
            join.at_end[from] = std::mem::take(&mut self.tracked);
        }
    }

    /// Gives the block a parameter for a node that each predecessor has allocated by itself.
    fn add_parameter(&mut self, join: &Join, flow: &Flow, node: Value) -> Status {
        let function = &mut *self.code.function;
        let param = function.new_value(Type::Node);
        function[join.block].params.push(param);
        for &from in &flow.predecessors[join.block] {
            let arg = if from < join.block { join.at_end[from].identity(node) } else { param };
            function[from].exit.args.push(arg);
        }
        Status::Actual(param)
    }
}
