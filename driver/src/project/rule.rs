//! The conditions of nitrile's rules, such as `linux and not (x64 or arm64)`.

use std::iter::Peekable;
use std::str::SplitWhitespace;

const MALFORMED: &str = "a rule's condition is made of names, `not`, `and`, `or` and brackets";
/// It bounds the depth of the recursion.
const MOST_BYTES: usize = 1000;

/// Whether the condition holds where just these names are true.
pub fn holds(condition: &str, truths: &[&str]) -> Result<bool, &'static str> {
    let spaced = condition.replace('(', " ( ").replace(')', " ) ");
    let mut reader = Reader { words: spaced.split_whitespace().peekable(), truths };
    let truth = (condition.len() <= MOST_BYTES).then(|| reader.disjunction()).flatten();
    truth.filter(|_| reader.words.next().is_none()).ok_or(MALFORMED)
}

struct Reader<'a> {
    words: Peekable<SplitWhitespace<'a>>,
    truths: &'a [&'a str],
}

impl Reader<'_> {
    fn disjunction(&mut self) -> Option<bool> {
        let first = self.conjunction()?;
        Some(if self.words.next_if_eq(&"or").is_some() { first | self.disjunction()? } else { first })
    }

    fn conjunction(&mut self) -> Option<bool> {
        let first = self.term()?;
        Some(if self.words.next_if_eq(&"and").is_some() { first & self.conjunction()? } else { first })
    }

    fn term(&mut self) -> Option<bool> {
        match self.words.next()? {
            "not" => self.term().map(|truth| !truth),
            "(" => self.disjunction().filter(|_| self.words.next() == Some(")")),
            ")" | "and" | "or" => None,
            name => Some(self.truths.contains(&name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::holds;

    #[test]
    fn not_binds_closest_and_or_loosest() {
        let truth = |condition| holds(condition, &["a", "b"]).ok();
        assert_eq!(["a and b", "a or x and x", "not x and a", "not(x or y)"].map(truth), [Some(true); 4]);
        assert_eq!(["x", "(a or x) and x", "not a or x"].map(truth), [Some(false); 3]);
        assert_eq!(["", "a b", "a and", "(a", "a)"].map(truth), [None; 5]);
    }
}
