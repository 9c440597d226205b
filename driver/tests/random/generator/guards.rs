//! Chains of tests on terms that share their variables. One test may imply or contradict another, and it guards the
//! divisions that come after it.

use super::branches::Arm;
use super::frame::{Term, Variable};
use super::site::Site;
use super::types::{BOOL, CHAR, INT, Shape};
use super::writer::Generator;

/// An instruction, whether the test passes when that gives True, and what it gives for two Ints.
type Relation = (&'static str, bool, fn(i32, i32) -> bool);

const RELATIONS: [(usize, Relation); 8] = [
    (4, ("ltI", true, |a, b| a < b)),
    (4, ("ltI", false, |a, b| a < b)),
    (4, ("gtI", true, |a, b| a > b)),
    (3, ("gtI", false, |a, b| a > b)),
    (1, ("eqI", true, |a, b| a == b)),
    (3, ("eqI", false, |a, b| a == b)),
    (1, ("ltU", true, |a, b| (a as u32) < b as u32)),
    (1, ("ltU", false, |a, b| (a as u32) < b as u32)),
];

/// What the tests so far have been about.
struct Chain {
    terms: Vec<Term>,
    /// Those that a test has shown not to be zero.
    divisors: Vec<Term>,
}

impl<'a> Generator<'a> {
    pub fn push_term(&mut self, term: &Term) {
        match term {
            Term::Constant(number) => self.frame.apply(format!("pushI {number}"), &[], &[INT]),
            &Term::Variable(variable) => self.push_as(variable, INT),
            &Term::Size(array) => self.push_size(array),
            Term::Element(array, index) => {
                self.push_term(index);
                self.select_at_top(*array);
            }
            Term::Operation(instruction, operands) => {
                operands.iter().rev().for_each(|operand| self.push_term(operand));
                self.frame.apply(instruction, &[INT], &[]);
            }
        }
    }

    /// A variable, an element or a constant.
    pub fn term(&self, site: &mut Site) -> Term {
        let holds_words = |variable: &Variable| {
            let shape = variable.ty.shape().map(|shape| &self.shapes[shape]);
            matches!(shape, Some(Shape::Array(_, parts)) if matches!(parts[..], [INT | CHAR]))
        };
        let array = self.frame.find(site, holds_words).filter(|_| site.one_in(4));
        match (array, self.frame.find(site, |variable| variable.ty == INT)) {
            (Some(array), _) => Term::Element(array, Box::new(self.index(site, array))),
            (None, Some(variable)) => Term::Variable(variable),
            (None, None) => Term::Constant(site.int()),
        }
    }

    /// A term that has a part in common with another.
    pub fn derive(&self, site: &mut Site, base: &Term) -> Term {
        match site.below(12) {
            0..4 => base.clone(),
            4..8 => base.plus(site.pick(&[-2, -1, -1, 1, 1, 2])),
            8 => base.with("and%", Term::Constant(site.pick(&[1, 3, 7, 255, i32::MAX]))),
            9 => {
                let instruction = site.pick(&["mulI", "shiftl%", "shiftr%", "shiftrU", "divI", "remI"]);
                base.with(instruction, Term::Constant(site.pick(&[1, 2, 3, 4, 30])))
            }
            _ => base.with(site.pick(&["addI", "subI", "mulI", "xor%", "or%"]), self.term(site)),
        }
    }

    fn next_term(&self, site: &mut Site, chain: &Chain, division_weight: usize) -> Term {
        let base = if site.one_in(2) { chain.terms[0].clone() } else { site.pick(&chain.terms) };
        if chain.divisors.is_empty() || site.below(8) >= division_weight {
            return self.derive(site, &base);
        }
        let dividend = match site.below(4) {
            0 => base,
            1 => Term::Constant(site.below(100) as i32),
            2 => self.term(site).with("and%", Term::Constant(255)),
            _ => self.term(site),
        };
        let instruction =
            site.weigh(&[(6, "divI"), (3, "remI"), (1, "divU"), (1, "remU"), (1, "floordivI"), (1, "modI")]);
        dividend.with(instruction, site.pick(&chain.divisors))
    }

    /// Jumps to a label unless a comparison gives this answer.
    pub fn require(&mut self, comparison: &Term, answer: bool, otherwise: &str) {
        self.push_term(comparison);
        self.frame.apply(format!("jmp_{} {otherwise}", !answer), &[BOOL], &[]);
    }

    fn test(&mut self, site: &mut Site, chain: &mut Chain, otherwise: &str) {
        let (term, (instruction, answer, compare)) = (self.next_term(site, chain, 3), site.weigh(&RELATIONS));
        let other = match site.below(10) {
            0 => Term::Constant(site.int()),
            1 => self.term(site),
            2 => site.pick(&chain.terms),
            _ => Term::Constant(site.tiny()),
        };
        if matches!(other, Term::Constant(bound) if compare(0, bound) != answer) {
            chain.divisors.push(term.clone());
        }
        self.require(&term.with(instruction, other), answer, otherwise);
        chain.terms.push(term);
    }

    /// The branch in which all tests hold gets an Int that is computed from their terms.
    pub fn guards(&mut self, site: &mut Site, arm: Arm<'_, 'a>) {
        let labels = [self.label("l"), self.label("l")];
        let subject = self.term(site);
        let subject =
            if site.one_in(3) { subject.with("and%", Term::Constant(site.pick(&[1, 3, 7]))) } else { subject };
        let mut chain = Chain { terms: vec![subject], divisors: Vec::new() };
        self.test(&mut site.part(1), &mut chain, &labels[1]);
        for _ in 0..site.pick(&[0, 0, 1, 2, 3, 5]) {
            self.optional(site.part(1), |this, site| this.test(site, &mut chain, &labels[1]));
        }
        let guarded = self.next_term(site, &chain, 6);
        self.arms(site, &labels, |this, site, index| {
            if index > 0 {
                return arm(this, site, &[]);
            }
            this.push_term(&guarded);
            arm(this, site, &[INT]);
        });
    }

    /// Pushes an Int, which is chosen by guards without any call.
    pub fn guarded_term(&mut self, site: &mut Site) {
        let join = self.join(&[INT]);
        self.guards(site, &mut |this, site, parts| {
            if parts.is_empty() {
                this.push_term(&this.term(site));
            }
            this.frame.jump_to(&join);
        });
        self.frame.arrive(&join);
    }
}
