//! Statements: new variables, assignments, evaluations and output.

use super::frame::Variable;
use super::site::Site;
use super::style::Feature;
use super::types::{Basic, CHAR, Constructor, INT, Shape, Type};
use super::writer::{Form, Generator};

/// What a look at a node's header prints. An optimiser may evaluate a thunk early, but cannot undo an evaluation.
pub const PERHAPS_EVALUATED: u8 = b'?';
pub const EVALUATED: u8 = PERHAPS_EVALUATED + EVALUATED_BIT;
const EVALUATED_BIT: u8 = 2;

impl Generator<'_> {
    pub fn statements(&mut self, site: &mut Site) {
        let count = site.width().min(site.budget as usize);
        for _ in 0..count {
            self.optional(site.part(count), Self::statement);
        }
    }

    pub fn statement(&mut self, site: &mut Site) {
        let nested = usize::from(site.budget > 3);
        let weight = |feature| self.style.weight(feature);
        site.weigh::<Form>(&[
            (8, Self::bind),
            (3, Self::assign),
            (1, Self::force),
            (4, Self::mutate),
            (1, |this, site| {
                this.value(site.part(1), INT);
                this.print();
            }),
            (1, Self::bind_pattern),
            (weight(Feature::Foreign), Self::bind_foreign),
            (weight(Feature::Peeks), Self::peek),
            (weight(Feature::Denotations) * nested, Self::bind_node),
            (weight(Feature::Uniqueness) * 2, Self::transform),
            (weight(Feature::Cycles) * nested, Self::bind_cycle),
            (weight(Feature::Streams) * nested * usize::from(!self.is_repeated), Self::pipeline),
            ((1 + 2 * weight(Feature::Loops)) * nested, Self::bind_loop),
            (3 * nested, Self::bind_results),
            (3 * nested, |this, site| this.choose(site, &[])),
        ])(self, site);
    }

    fn bind(&mut self, site: &mut Site) {
        let ty = self.any_type(site);
        self.value(Site::new(site.bits(), site.budget.max(1)), ty);
        self.frame.declare(site, &[ty]);
    }

    /// Declares a denotation, more often of a larger data type.
    pub fn bind_node(&mut self, site: &mut Site) {
        let weight = |shape: &Shape| match shape {
            Shape::Data(constructors) => constructors.iter().map(Constructor::words).max().unwrap_or(0),
            _ => 0,
        };
        let weights: Vec<_> = self.shapes.iter().map(weight).zip(0..).filter(|choice| choice.0 > 0).collect();
        if !weights.is_empty() {
            let shape = site.weigh(&weights);
            self.denotation(site, shape);
            self.frame.declare(site, &[Type::Strict(shape)]);
        }
    }

    /// Declares the fields of a tuple or record, lazily.
    fn bind_pattern(&mut self, site: &mut Site) {
        let products = (0..self.shapes.len()).filter(|&shape| self.shapes[shape].product().is_some());
        if let Some(shape) = site.favourite(products, |&shape| shape as u64) {
            self.value(site.part(1), Type::Lazy(shape));
            self.declare_selectors(site, Type::Lazy(shape));
        }
    }

    pub fn bind_results(&mut self, site: &mut Site) {
        let known =
            site.favourite(self.functions.iter(), |function| function.id).map(|function| function.results.clone());
        let fresh = if site.one_in(2) { vec![self.any_type(site)] } else { self.any_types(&mut site.part(1)) };
        let results = known.filter(|_| site.one_in(3)).unwrap_or(fresh);
        self.call(&mut site.part(1), &results);
        self.frame.declare(site, &results);
    }

    fn assign(&mut self, site: &mut Site) {
        if let Some(variable) = self.frame.find(site, |variable| variable.is_assignable && !self.is_unique(variable.ty))
        {
            self.value(site.part(1), variable.ty);
            self.frame.assign(variable);
        }
    }

    fn force(&mut self, site: &mut Site) {
        if let Some(variable) = self.frame.find(site, |variable| matches!(variable.ty, Type::Lazy(_))) {
            self.frame.emit(format!("jsr_eval {}", self.frame.offset(variable)));
            self.frame.fix(variable, Type::Strict(variable.ty.shape().unwrap()));
        }
    }

    /// Prints whether a node is evaluated, before and after other code runs.
    fn peek(&mut self, site: &mut Site) {
        for _ in 0..site.below(3) {
            self.optional(site.part(3), |this, site| {
                let ty = Type::Lazy(Basic::Int as usize);
                this.suspended(&mut Site::new(site.bits(), site.budget.max(4)), Basic::Int as usize);
                this.frame.declare(site, &[ty]);
            });
        }
        let is_shared_thunk =
            |variable: &Variable| matches!(variable.ty, Type::Lazy(_)) && !self.is_unique(variable.ty);
        let Some(node) = self.frame.find(site, is_shared_thunk) else { return };
        self.push_state(node);
        let before = self.frame.name(site, CHAR);
        for _ in 0..=site.below(2) {
            self.optional(site.small(), if site.one_in(4) { Self::statement } else { Self::force });
        }
        self.push_state(node);
        self.frame.push(before);
        self.frame.apply("print_char; print_char", &[CHAR, CHAR], &[]);
    }

    fn push_state(&mut self, node: Variable) {
        let (offset, mask) = (self.frame.offset(node), EVALUATED_BIT);
        self.frame.apply(
            format!("pushD_a {offset}; pushI {mask}; and%; pushI {PERHAPS_EVALUATED}; addI"),
            &[],
            &[CHAR],
        );
    }

    /// Pushes a small number that is not negative.
    pub fn push_count(&mut self, site: &mut Site) {
        if site.one_in(2) {
            return self.frame.apply(format!("pushI {}", site.below(6)), &[], &[INT]);
        }
        self.value(site.small(), INT);
        self.frame.emit(format!("pushI {}; and%", site.pick(&[3, 7])));
    }
}
