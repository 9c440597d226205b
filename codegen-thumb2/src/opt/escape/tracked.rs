//! The new nodes that are followed at one point, and what has become of each.

use crate::ir::*;

/// The most nodes that are followed at once.
const MOST_TRACKED: usize = 32;

/// A node that is not in the heap yet. Its fields may be other such nodes, but none leads back to it.
#[derive(Clone, PartialEq)]
pub struct Virtual {
    pub form: Form,
    pub contents: Values,
}

impl Virtual {
    pub fn header(&self) -> Value {
        self.contents[0]
    }
}

#[derive(Clone, PartialEq)]
pub enum Status {
    Virtual(Virtual),
    /// Allocated, or found to be another node.
    Actual(Value),
}

impl Status {
    /// The values that it mentions.
    pub fn held(&self) -> &[Value] {
        match self {
            Status::Virtual(node) => &node.contents,
            Status::Actual(other) => std::slice::from_ref(other),
        }
    }
}

#[derive(Clone, Default)]
pub struct Tracked(Vec<(Value, Status)>);

impl Tracked {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_room(&self) -> bool {
        self.0.len() < MOST_TRACKED
    }

    pub fn nodes(&self) -> Values {
        self.0.iter().map(|&(node, _)| node).collect()
    }

    pub fn status(&self, node: Value) -> Option<&Status> {
        self.0.iter().rev().find(|(tracked, _)| *tracked == node).map(|(_, status)| status)
    }

    pub fn has(&self, node: Value) -> bool {
        self.status(node).is_some()
    }

    pub fn set(&mut self, node: Value, status: Status) {
        match self.0.iter_mut().rev().find(|(tracked, _)| *tracked == node) {
            Some((_, old)) => *old = status,
            None => self.0.push((node, status)),
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(Value) -> bool) {
        self.0.retain(|&(node, _)| is_kept(node));
    }

    /// The node that one stands for, which may be virtual.
    pub fn identity(&self, mut node: Value) -> Value {
        while let Some(&Status::Actual(other)) = self.status(node) {
            node = other;
        }
        node
    }

    pub fn as_virtual(&self, node: Value) -> Option<&Virtual> {
        match self.status(node)? {
            Status::Virtual(node) => Some(node),
            Status::Actual(_) => None,
        }
    }

    /// The tracked nodes among some values, and all that they lead to.
    pub fn reached_from(&self, values: impl IntoIterator<Item = Value>) -> Values {
        let (mut pending, mut reached): (Values, _) = (values.into_iter().collect(), Values::new());
        while let Some(value) = pending.pop() {
            if let Some(status) = self.status(value).filter(|_| !reached.contains(&value)) {
                reached.push(value);
                pending.extend_from_slice(status.held());
            }
        }
        reached
    }
}
