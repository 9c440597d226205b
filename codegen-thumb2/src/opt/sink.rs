//! Moves loads and computations down into the one branch that uses them, and a counter's step to the end of its block.
//!
//! Nothing passes a safepoint, so no frame waits with the operands. A load passes no write that may alias, so
//! it finds the same, even if a heap check comes to stand at the start of its new block.

use crate::ir::*;
use smallvec::SmallVec;

/// The blocks that use each value, once for each use.
type Users = ValueMap<SmallVec<[Block; 2]>>;

pub fn sink(function: &mut Function, favour_size: bool) {
    if function.blocks.len() == 1 {
        return;
    }
    let mut users: Users = function.value_map(SmallVec::new());
    for (block, data) in &function.blocks {
        data.uses().filter(|&value| function.constant(value).is_none()).for_each(|value| users[value].push(block));
    }
    let (flow, cold, aliases) = (Flow::new(function), function.cold_blocks(), Aliases::new(function));
    let mut sinker = Sinker { flow, cold, aliases, users, favour_size };
    for block in function.blocks.keys() {
        for (position, target) in sinker.plan(function, block) {
            let inst = function[block].insts.remove(position);
            function[target].insts.insert(0, inst);
        }
        sinker.delay_steps(&mut function[block], block);
    }
}

struct Sinker {
    flow: Flow,
    cold: BlockMap<bool>,
    aliases: Aliases,
    users: Users,
    favour_size: bool,
}

impl Sinker {
    /// The most writes that a load is checked against.
    const MOST_WRITES: usize = 8;
    /// The most arguments of a jump that are looked at.
    const MOST_STEPS: usize = 8;
    /// The most instructions of a block that are looked at. Else all might be handed down a long chain of guards.
    const MOST_MOVES: usize = 256;
    /// A value with more uses stays where it is, so its uses need not be kept up to date.
    const MOST_USES: usize = 256;

    /// The positions of the instructions to move, the last first, and where each goes.
    fn plan(&mut self, function: &Function, block: Block) -> SmallVec<[(usize, Block); 8]> {
        let (data, mut moves) = (&function[block], SmallVec::new());
        if data.exit.targets.len() < 2 {
            return moves;
        }
        let mut writes: SmallVec<[&Inst; Self::MOST_WRITES]> = SmallVec::new();
        let last_ones = data.insts.iter().enumerate().rev().take(Self::MOST_MOVES);
        for (position, inst) in last_ones.take_while(|(_, inst)| !inst.op.is_safepoint()) {
            if inst.op.writes_memory() {
                writes.push(inst);
            }
            let may_move = inst.op.is_pure() || self.finds_the_same(function, inst, &writes);
            if may_move && let Some(target) = self.better_place(data, block, position) {
                for &arg in &inst.args {
                    let mut users = self.users[arg].iter_mut().take(Self::MOST_USES);
                    users.find(|user| **user == block).into_iter().for_each(|user| *user = target);
                }
                moves.push((position, target));
            }
        }
        moves
    }

    /// Moves the sums that only a jump uses past the last use of their operand, whose register they can then take.
    fn delay_steps(&self, data: &mut BlockData, block: Block) {
        for &passed in data.exit.args.iter().filter(|&&passed| self.users[passed][..] == [block]).take(Self::MOST_STEPS)
        {
            let is_quiet = |inst: &&Inst| !inst.op.is_safepoint() && !inst.op.is_call();
            let start = data.insts.len() - data.insts.iter().rev().take_while(is_quiet).count();
            let stretch = &mut data.insts[start..];
            let Some(position) = stretch.iter().position(|inst| inst.results.contains(&passed)) else { continue };
            if let View::Int { op: IntOp::Add, left, .. } = stretch[position].view()
                && let Some(last_use) = stretch.iter().rposition(|inst| inst.args.contains(&left))
            {
                stretch[position..=last_use].rotate_left(1);
            }
        }
    }

    /// Whether an instruction is a load that these writes leave alone.
    fn finds_the_same(&self, function: &Function, inst: &Inst, writes: &[&Inst]) -> bool {
        let place = inst.place_read(function).filter(|&place| place != Place::Anywhere && inst.op.is_removable());
        let is_safe = |place| writes.iter().all(|write| !self.aliases.may_change(function, write, place));
        writes.len() <= Self::MOST_WRITES && place.is_some_and(is_safe)
    }

    /// The target that has all uses of an instruction, if the paths through the others gain by doing without it.
    fn better_place(&self, data: &BlockData, block: Block, position: usize) -> Option<Block> {
        let users = Some(&self.users[data.insts[position].result()]).filter(|users| users.len() <= Self::MOST_USES)?;
        let has_all_uses = |&target: &Block| users.iter().all(|&user| self.flow.dominates(target, user));
        let target = data.exit.targets.iter().copied().find(has_all_uses)?;
        let is_fork = data.exit.targets.iter().filter(|&&target| !self.cold[target]).count() > 1;
        // A load that shares an instruction with one that stays is free where it is.
        let rides_along = neighbours(data, position).any(|other| self.users[other.result()].contains(&block));
        ((is_fork || self.cold[target]) && (self.favour_size || !rides_along)).then_some(target)
    }
}

/// The loads of the fields next to the one that an instruction loads, just before and after it.
fn neighbours(block: &BlockData, position: usize) -> impl Iterator<Item = &Inst> {
    let loaded_field = |inst: &Inst| match inst.view() {
        View::Load { node, field } if field != Field::HEADER => Some((node, field.location())),
        _ => None,
    };
    let own = loaded_field(&block.insts[position]);
    let touches = move |other: &&Inst| {
        own.zip(loaded_field(other)).is_some_and(
            |((node, (in_block, offset)), (other, (other_in_block, other_offset)))| {
                (node, in_block) == (other, other_in_block) && (offset - other_offset).abs() == crate::abi::WORD
            },
        )
    };
    block.insts[position.saturating_sub(1)..block.insts.len().min(position + 2)].iter().filter(touches)
}
