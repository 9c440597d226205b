//! Counted loops: over arrays, with computed indices, several exits, and bodies that are often free of calls.

use super::frame::{Term, Variable};
use super::site::Site;
use super::types::{BOOL, INT, REAL, Shape, Type};
use super::writer::Generator;

/// The values of a counter.
struct Range {
    first: Term,
    /// One past the last.
    limit: Term,
}

/// A loop whose body is being written.
struct Loop {
    counter: Term,
    accumulators: Vec<Variable>,
    arrays: Vec<Variable>,
    done: String,
}

impl Generator<'_> {
    /// A statement, which leaves the loop's accumulators as variables.
    pub fn bind_loop(&mut self, site: &mut Site) {
        let mut arrays = Vec::new();
        for _ in 0..site.pick(&[0, 1, 1, 1, 2]) {
            self.optional(site.part(4), |this, site| arrays.extend(this.array_variable(site)));
        }
        let mut accumulators = Vec::new();
        for ty in [INT, INT, REAL].into_iter().take(1 + site.below(3)) {
            self.value(site.within(0), ty);
            self.frame.declare(site, &[ty]);
            accumulators.extend(self.frame.variables.last());
        }
        self.repeated(|this| this.counted_loop(&mut site.part(1), &accumulators, &arrays, None));
    }

    /// It may be a new one.
    fn array_variable(&mut self, site: &mut Site) -> Option<Variable> {
        let arrays = (0..self.shapes.len()).filter(|&shape| matches!(self.shapes[shape], Shape::Array(..)));
        let ty = Type::Strict(site.favourite(arrays, |&shape| shape as u64)?);
        if site.one_in(3) || self.frame.find(site, |variable| variable.ty == ty).is_none() {
            self.values(site, &[ty]);
            self.frame.declare(site, &[ty]);
        }
        self.frame.find(site, |variable| variable.ty == ty).inspect(|&array| self.frame.fix(array, ty))
    }

    /// Computes a term once, for the rest of the scope.
    fn hold(&mut self, site: &mut Site, term: &Term) -> Variable {
        self.push_term(term);
        self.frame.name(site, INT)
    }

    /// The range of a counter, and how to make indices of it for the first array.
    fn range(&mut self, site: &mut Site, array: Option<Variable>, outer: Option<&Term>) -> (Range, Indexing) {
        let zero = Term::Constant(0);
        let Some(array) = array else {
            let first = if site.one_in(4) { self.term(site) } else { zero };
            let first = Term::Variable(self.hold(site, &first));
            self.push_count(site);
            let limit = first.with("addI", Term::Variable(self.frame.name(site, INT)));
            return (Range { first, limit }, Indexing::Margin(0));
        };
        match (outer, site.below(3)) {
            (Some(outer), 0) => {
                let width = Term::Variable(self.hold(site, &Term::Size(array).with("divI", Term::Constant(2))));
                let start = outer.with("and%", Term::Constant(1)).with("mulI", width.clone());
                (Range { first: zero, limit: width }, Indexing::Row(start))
            }
            (Some(outer), 1) => (Range { first: outer.plus(1), limit: Term::Size(array) }, Indexing::Margin(0)),
            _ => {
                let margin = site.pick(&[0, 0, 0, 1, 2]);
                (
                    Range { first: Term::Constant(margin), limit: Term::Size(array).plus(-margin) },
                    Indexing::Margin(margin),
                )
            }
        }
    }

    /// Now and then it goes one step too far.
    fn counted_loop(&mut self, site: &mut Site, accumulators: &[Variable], arrays: &[Variable], outer: Option<&Term>) {
        let (scope, head, done) = (self.frame.scope(), self.label("l"), self.label("l"));
        let (Range { first, mut limit }, indexing) = self.range(site, arrays.first().copied(), outer);
        if !site.one_in(3) {
            limit = Term::Variable(self.hold(site, &limit));
        }
        let (goes_up, excess) = (!site.one_in(3), i32::from(site.one_in(40)));
        let variable = self.hold(site, &if goes_up { first.clone() } else { limit.plus(-1) });
        let (counter, stride) = (Term::Variable(variable), site.pick(&[1, 1, 1, 1, 2, 3]));
        let (comparison, answer) = match (goes_up, site.below(4)) {
            (true, 0) if stride == 1 && outer.is_none() => (counter.with("eqI", limit.plus(excess)), false),
            (true, 1) => (counter.with("gtI", limit.plus(excess - 1)), false),
            (true, _) => (counter.with("ltI", limit.plus(excess)), true),
            (false, 0) => (counter.with("gtI", first.plus(-1 - excess)), true),
            (false, _) => (counter.with("ltI", first.plus(-excess)), false),
        };
        self.frame.variables.push(variable);
        self.frame.lend();
        self.frame.place(&head);
        self.require(&comparison, answer, &done);
        let body = self.frame.scope();
        if let Some(&array) = arrays.first() {
            self.frame.indices.extend(indexing.indices(array, &counter).into_iter().map(|index| (array, index)));
        }
        let the_loop = Loop { counter, accumulators: accumulators.into(), arrays: arrays.into(), done };
        self.loop_body(site, &the_loop, outer.is_none());
        self.frame.close(&body, &[]);
        self.frame.emit(format!("pushI {}; addI; jmp {head}", if goes_up { stride } else { -stride }));
        self.frame.place(&the_loop.done);
        self.frame.close(&scope, &[]);
    }

    /// The exits come first, while the stacks are as they are at the loop's head.
    fn loop_body(&mut self, site: &mut Site, the_loop: &Loop, may_nest: bool) {
        for _ in 0..site.pick(&[0, 0, 1, 1, 2]) {
            self.optional(site.small(), |this, site| this.exit(site, the_loop));
        }
        let steps = 1 + site.below(4);
        for _ in 0..steps {
            self.optional(site.part(steps), |this, site| match (site.below(12), the_loop.arrays.is_empty()) {
                (0 | 1, _) => this.statement(site),
                (2, _) if may_nest => {
                    this.counted_loop(site, &the_loop.accumulators, &the_loop.arrays, Some(&the_loop.counter))
                }
                (3..8, false) => this.visit(site, the_loop),
                _ => this.accumulate_in_loop(site, the_loop),
            });
        }
        self.optional(site.small(), |this, site| this.accumulate_in_loop(site, the_loop));
    }

    /// Leaves the loop on some condition, or unless a computed index is in range.
    fn exit(&mut self, site: &mut Site, Loop { counter, arrays, done, .. }: &Loop) {
        match (site.below(4), arrays.last()) {
            (0, _) => {
                self.value(site.small(), BOOL);
                self.frame.apply(format!("jmp_true {done}"), &[BOOL], &[]);
            }
            (1, _) | (_, None) => {
                let comparison = self.term(site).with(site.pick(&["eqI", "eqI", "ltI", "gtI"]), self.term(site));
                self.require(&comparison, false, done);
            }
            (_, Some(&array)) => {
                let index = match site.one_in(4) {
                    true => counter.with("mulI", Term::Constant(2)).plus(1),
                    false => self.derive(site, counter),
                };
                let is_unsigned = site.one_in(3);
                if !is_unsigned && !site.one_in(8) {
                    self.require(&index.with("ltI", Term::Constant(0)), false, done);
                }
                self.require(&index.with(if is_unsigned { "ltU" } else { "ltI" }, Term::Size(array)), true, done);
                self.frame.indices.push((array, index));
            }
        }
    }

    /// Reads an element, writes one, or moves one.
    fn visit(&mut self, site: &mut Site, the_loop: &Loop) {
        let array = site.pick(&the_loop.arrays);
        match site.below(4) {
            0 | 1 => {
                let parts = self.select(site, array);
                self.frame.declare(site, &parts);
                return;
            }
            2 if self.element(array.ty).1 == [INT] => self.push_term(&self.derive(site, &the_loop.counter)),
            2 => return self.write_element(&mut site.within(2), array),
            _ => _ = self.select(site, array),
        }
        let index = self.index(site, array);
        self.store(site, array, &index);
    }

    fn accumulate_in_loop(&mut self, site: &mut Site, the_loop: &Loop) {
        let accumulator = site.pick(&the_loop.accumulators);
        let (ty, base) = (accumulator.ty, self.term(site));
        match site.below(4) {
            _ if ty == REAL => self.value(site.within(2), ty),
            0 => self.value(site.within(2), ty),
            1 => self.push_term(&self.derive(site, &base)),
            _ => self.guarded_term(site),
        }
        self.frame.push(accumulator);
        let operators: &[_] = if ty == REAL { &["addR", "subR", "mulR"] } else { &["addI", "addI", "subI", "xor%"] };
        match site.one_in(3) && ty == INT {
            true => self.mix(),
            false => self.frame.apply(site.pick(operators), &[ty], &[]),
        }
        self.frame.assign(accumulator);
    }
}

/// How a counter makes indices that are in range.
enum Indexing {
    /// It stays so far from both ends.
    Margin(i32),
    /// It counts within a row of a matrix, which starts here.
    Row(Term),
}

impl Indexing {
    fn indices(&self, array: Variable, counter: &Term) -> Vec<Term> {
        match self {
            Indexing::Row(start) => vec![start.with("addI", counter.clone())],
            &Indexing::Margin(margin) => {
                let mirrored = Term::Size(array).plus(-1).with("subI", counter.clone());
                let halved = counter.with("shiftr%", Term::Constant(1));
                (-margin..=margin)
                    .map(|offset| counter.plus(offset))
                    .chain([counter.clone(), mirrored, halved])
                    .collect()
            }
        }
    }
}
