//! Decides where each constant comes from, and places the literal pools.
//!
//! Sizes are not final yet, so positions are counted twice. By the *largest* sizes, every load reaches its literal,
//! and so it does whatever relaxation chooses. By the *likely* sizes, a pool waits for as many loads as can share it
//! while they stay 16 bits. It goes at the end of a function if it can, else after an unconditional transfer, and
//! gets a branch around it only where a load would otherwise not reach at all.

use super::element::{HALFWORD, Place, WORD};
use super::node::{LiteralId, Node, Text};
use super::reference::Kind;
use super::relax::Addresses;
use crate::isa::{PAIR_REACH, WIDE_REACH};
use cranelift_entity::SecondaryMap;
use std::mem;

/// What may come between the code and a pool's first literal: a branch around it, and padding.
const POOL_HEADER: u32 = WORD + HALFWORD;
/// Allows for errors in the likely sizes.
const LIKELY_MARGIN: u32 = 16;
/// A new literal takes as much room as this many 16-bit loads save over 32-bit instructions that need none.
const BREAK_EVEN_LOADS: u32 = 2;

/// A distance along the code, without its pools.
#[derive(Clone, Copy, Default)]
struct Position {
    likely: u32,
    largest: u32,
}

impl Position {
    const NEVER: Position = Position { likely: u32::MAX, largest: u32::MAX };

    fn leaves_room_by(self, deadline: Position) -> bool {
        self.likely + POOL_HEADER <= deadline.likely && self.largest + POOL_HEADER <= deadline.largest
    }
}

/// A point after a node that control never passes.
#[derive(Clone, Copy)]
struct Gap {
    node: usize,
    position: Position,
    ends_function: bool,
    /// The next gap that is as good a place for a pool.
    next: Option<Position>,
}

/// What is known before any pool is placed.
struct Survey {
    /// For each node.
    sizes: Vec<Position>,
    gaps: Vec<Gap>,
    /// For each constant in order, whether it is the address of code that `addw` or `subw` should reach.
    nearby: Vec<bool>,
}

impl Survey {
    fn of(text: &Text) -> Survey {
        // Generous, and with a literal for every load.
        let rough_size = |node: &Node, at| match *node {
            Node::Constant(_, literal) => HALFWORD + text.literals[literal].size(),
            Node::Reference(_) => WORD,
            _ => text.size(node, at),
        };
        let rough = Addresses::assign(text, rough_size);
        let mut survey = Survey { sizes: Vec::with_capacity(text.nodes.len()), gaps: Vec::new(), nearby: Vec::new() };
        let mut at = 0;
        for node in &text.nodes {
            let likely = match *node {
                Node::Reference(reference) => {
                    reference.grown(at, rough.target(reference), 0, text.huge).unwrap_or(reference).size()
                }
                Node::Constant(kind, literal) => {
                    let distance = text.code_address(literal).map(|(place, _)| rough.of(place).abs_diff(at));
                    survey.nearby.push(distance.is_some_and(|bytes| bytes + LIKELY_MARGIN < WIDE_REACH as u32));
                    if can_be_narrow(kind) { HALFWORD } else { WORD }
                }
                _ => text.size(node, HALFWORD),
            };
            survey.sizes.push(Position { likely, largest: text.largest_size(node) });
            at += rough_size(node, at);
        }
        survey.find_gaps(text);
        survey
    }

    fn find_gaps(&mut self, text: &Text) {
        // A jump that has a captured return address is a call, and nothing may come after it.
        let (mut position, mut awaited_return) = (Position::default(), None);
        for (index, (node, size)) in text.nodes.iter().zip(&self.sizes).enumerate() {
            position = Position { likely: position.likely + size.likely, largest: position.largest + size.largest };
            let ends_flow = match *node {
                Node::Run { ends_flow, .. } => ends_flow,
                Node::Switch(_) => true,
                Node::Reference(reference) => {
                    if let Kind::Address(..) = reference.kind {
                        awaited_return = Some(reference.target);
                    }
                    reference.kind == Kind::Jump
                }
                Node::Place(place) => {
                    awaited_return.take_if(|awaited| *awaited == place);
                    false
                }
                Node::End { falls_through } => !falls_through,
                _ => false,
            };
            if ends_flow && awaited_return.is_none() {
                self.gaps.pop_if(|gap| gap.position.largest == position.largest);
                let ends_function = matches!(node, Node::End { .. });
                self.gaps.push(Gap { node: index, position, ends_function, next: None });
            }
        }
        let (mut next, mut next_end) = (None, None);
        for gap in self.gaps.iter_mut().rev() {
            gap.next = if gap.ends_function { next_end.replace(gap.position) } else { next };
            next = Some(gap.position);
        }
    }
}

fn can_be_narrow(kind: Kind) -> bool {
    matches!(kind, Kind::Load(register) if register.is_low())
}

#[derive(Clone, Copy, Default)]
struct LiteralState {
    /// Its latest copy in a pool, and the largest position of that, pools included.
    latest: Option<(Place, u32)>,
    /// Whether a load waits for it in the next pool.
    pending: bool,
    /// Whether one of those has no other way.
    needed: bool,
    narrow_loads: u32,
}

/// A load that waits for the next pool. Its node holds its other way, or is still a [`Node::Constant`].
struct Load {
    node: usize,
    kind: Kind,
    literal: LiteralId,
}

struct Placer<'a> {
    text: &'a mut Text,
    states: SecondaryMap<LiteralId, LiteralState>,
    pending: Vec<LiteralId>,
    pending_size: u32,
    loads: Vec<Load>,
    position: Position,
    /// Where the next pool's first literal must be at the latest.
    deadline: Position,
    /// The largest size of all pools so far.
    pooled: u32,
}

/// Replaces each [`Node::Constant`] by a reference.
pub fn place(text: &mut Text, favour_size: bool) {
    let survey = Survey::of(text);
    let room = Vec::with_capacity(text.nodes.len() + 2 * survey.nearby.len());
    let nodes = mem::replace(&mut text.nodes, room);
    let mut placer = Placer::new(text);
    let (mut gaps, mut nearby) = (survey.gaps.into_iter().peekable(), survey.nearby.into_iter());
    for (index, (node, size)) in nodes.into_iter().zip(survey.sizes).enumerate() {
        placer.make_room(&node, size.largest);
        match node {
            Node::Constant(kind, literal) => placer.constant(kind, literal, nearby.next() == Some(true), favour_size),
            _ => placer.text.nodes.push(node),
        }
        placer.position.likely += size.likely;
        placer.position.largest += size.largest;
        if let Some(gap) = gaps.next_if(|gap| gap.node == index) {
            placer.gap(gap);
        }
    }
}

impl Placer<'_> {
    fn new(text: &mut Text) -> Placer<'_> {
        Placer {
            text,
            states: SecondaryMap::new(),
            pending: Vec::new(),
            pending_size: 0,
            loads: Vec::new(),
            position: Position::default(),
            deadline: Position::NEVER,
            pooled: 0,
        }
    }

    /// The deadline that a new literal would set, for a load of it here.
    fn last_start(&self, kind: Kind) -> u32 {
        (self.position.largest + kind.reach()).saturating_sub(self.pending_size)
    }

    /// Places the pool now if it could not follow `node`.
    fn make_room(&mut self, node: &Node, largest_size: u32) {
        let deadline = match *node {
            Node::Constant(kind, literal) if !self.states[literal].pending => self.last_start(kind),
            _ => u32::MAX,
        };
        if self.position.largest + largest_size + POOL_HEADER > deadline.min(self.deadline.largest) {
            self.flush(true);
        }
    }

    fn gap(&mut self, gap: Gap) {
        let drift = self.position.likely - gap.position.likely;
        let can_wait = |next: Position| Position { likely: next.likely + drift, ..next }.leaves_room_by(self.deadline);
        if !gap.next.is_some_and(can_wait) {
            self.flush(false);
        }
    }

    fn constant(&mut self, kind: Kind, literal: LiteralId, nearby: bool, favour_size: bool) {
        let computed = match (kind, self.text.code_address(literal)) {
            (Kind::Load(register), Some((place, offset))) if nearby => {
                Some(self.text.reference(Kind::Address(register, offset), place))
            }
            _ => None,
        };
        let settled = computed.is_some() && !favour_size;
        let other_way = computed.or_else(|| self.earlier_copy(kind, literal));
        if other_way.is_some() && can_be_narrow(kind) {
            self.position.likely += HALFWORD;
        }
        if !settled && (other_way.is_none() || can_be_narrow(kind)) {
            self.await_pool(kind, literal, other_way.is_none());
        }
        self.text.nodes.push(other_way.unwrap_or(Node::Constant(kind, literal)));
    }

    fn earlier_copy(&self, kind: Kind, literal: LiteralId) -> Option<Node> {
        let (place, position) = self.states[literal].latest?;
        let distance = self.position.largest + self.pooled + WORD - position;
        (distance <= kind.reach()).then(|| self.text.reference(kind, place))
    }

    fn await_pool(&mut self, kind: Kind, literal: LiteralId, needed: bool) {
        if !self.states[literal].pending {
            self.deadline.largest = self.deadline.largest.min(self.last_start(kind));
            if can_be_narrow(kind) {
                let reach = (PAIR_REACH as u32 - LIKELY_MARGIN).saturating_sub(self.pending_size);
                self.deadline.likely = self.deadline.likely.min(self.position.likely + reach);
            }
            self.pending.push(literal);
            self.pending_size += self.text.literals[literal].size();
        }
        let state = &mut self.states[literal];
        state.pending = true;
        state.needed |= needed;
        state.narrow_loads += u32::from(can_be_narrow(kind));
        self.loads.push(Load { node: self.text.nodes.len(), kind, literal });
    }

    /// Places the pending literals that are worth their room, with a branch around them if control `arrives` here.
    fn flush(&mut self, arrives: bool) {
        self.pending.retain(|&literal| {
            let state = &mut self.states[literal];
            state.pending = mem::take(&mut state.needed) | (mem::take(&mut state.narrow_loads) > BREAK_EVEN_LOADS);
            state.pending
        });
        if !self.pending.is_empty() {
            self.push_pool(arrives);
        }
        for Load { node, kind, literal } in self.loads.drain(..) {
            if let LiteralState { pending: true, latest: Some((place, _)), .. } = self.states[literal] {
                self.text.nodes[node] = self.text.reference(kind, place);
            }
        }
        for literal in self.pending.drain(..) {
            self.states[literal].pending = false;
        }
        (self.pending_size, self.deadline) = (0, Position::NEVER);
    }

    fn push_pool(&mut self, arrives: bool) {
        let after = arrives.then(|| self.text.new_place());
        self.text.nodes.extend(after.map(|after| self.text.reference(Kind::Jump, after)));
        self.text.nodes.push(Node::Align);
        self.pooled += POOL_HEADER;
        for &literal in &self.pending {
            let place = self.text.new_place();
            self.text.nodes.push(Node::Literal(place, literal));
            self.states[literal].latest = Some((place, self.position.largest + self.pooled));
            self.pooled += self.text.literals[literal].size();
        }
        self.text.nodes.extend(after.map(Node::Place));
    }
}
