//! Expressions that build evaluated nodes: constructors, denotations and partial applications.

use super::frame::{Term, Variable};
use super::signature::Kind;
use super::site::Site;
use super::style::Feature;
use super::types::{Constructor, INT, Shape, TUPLE, Type, sizes};
use super::writer::Generator;

/// So many cells take more than one heap check covers.
const LONGEST_DENOTATION: usize = 36;

/// Where a constructor's node goes.
#[derive(Clone, Copy)]
pub enum Destination {
    /// On top of the stack, with this type.
    Top(Type),
    /// Over a node that waits for its value.
    Root(Variable),
}

impl Generator<'_> {
    pub fn evaluated(&mut self, site: &mut Site, shape: usize) {
        let ty = Type::Strict(shape);
        match self.shapes[shape].clone() {
            other if other.is_copyable() && site.budget > 1 && site.one_in(5) => {
                self.suspended(site, shape);
                self.frame.emit("jsr_eval 0");
            }
            Shape::Boxed(basic) if site.budget == 0 && site.one_in(2) => {
                self.frame.apply(format!("build{} {}", basic.letter(), Self::literal(site, basic)), &[], &[ty])
            }
            Shape::Boxed(basic) => {
                let value = [Type::Unboxed(basic)];
                self.values(site, &value);
                self.frame.apply(format!("build{}_b 0; pop_b {}", basic.letter(), sizes(&value).1), &value, &[ty]);
            }
            Shape::Text => self.new_string(site),
            Shape::Array(..) => self.new_array(site, ty),
            Shape::Function(..) => self.partial_application(site, shape),
            Shape::Member(params, results) => {
                let member = self.function(&mut site.part(1), Kind::Member(params), &results);
                self.close_over(site, &member.label, &member.params[..member.held], ty);
            }
            Shape::Wrapper(wrapper) => {
                self.values(site, &wrapper.fields);
                self.build(&wrapper, ty);
            }
            Shape::Data(_) if site.budget > 2 && self.style.wants(site, Feature::Cycles, 14) => self.cyclic(site, ty),
            _ if site.budget > 2 && self.style.wants(site, Feature::Denotations, 9) => self.denotation(site, shape),
            other => {
                let constructor = Self::pick_constructor(site, &other);
                self.construct(site, &constructor, &[], Destination::Top(ty));
            }
        }
    }

    /// Without a budget, it is one that does not hold its own type.
    pub fn pick_constructor(site: &mut Site, shape: &Shape) -> Constructor {
        let any = site.pick(shape.constructors());
        if site.budget == 0 { shape.constructors()[0].clone() } else { any }
    }

    /// Makes a node, in the room of a unique one if that is free. The fields that are not `given` are made up.
    pub fn construct(&mut self, site: &mut Site, new: &Constructor, given: &[(usize, Variable)], to: Destination) {
        let given = |index| given.iter().find(|field| field.0 == index).map(|field| field.1);
        let spare = self.spare_for_constructor(site, new, to);
        let mut is_written = vec![true; new.fields.len()];
        if let Some(spare) = &spare {
            for index in (0..new.fields.len()).filter(|&index| given(index).is_none()) {
                is_written[index] = site.one_in(2) || !self.keep_field(spare, new, index);
            }
        }
        let sites: Vec<_> = new.fields.iter().map(|_| site.part(new.fields.len())).collect();
        for (index, site) in sites.into_iter().enumerate().rev().filter(|field| is_written[field.0]) {
            match given(index) {
                Some(variable) => self.push_as(variable, new.fields[index]),
                None => self.value(site, new.fields[index]),
            }
        }
        match (spare, to) {
            (Some(spare), _) => self.refill(site, &spare, new, &is_written, to),
            (None, Destination::Root(root)) => self.fill(new, root),
            (None, Destination::Top(ty)) => self.build(new, ty),
        }
    }

    pub fn build(&mut self, constructor: &Constructor, ty: Type) {
        let suffix = if constructor.is_record { "r" } else { "" };
        self.frame.apply(format!("buildh{suffix} {}", constructor.operands()), &constructor.fields, &[ty]);
    }

    pub fn fill(&mut self, constructor: &Constructor, node: Variable) {
        let (operands, offset, (a, b)) = (constructor.operands(), self.frame.offset(node), sizes(&constructor.fields));
        let line = match constructor.is_record {
            true => format!("fill_r {operands} {offset} 0 0; pop_a {a}; pop_b {b}"),
            false => format!("fillh {operands} {offset}"),
        };
        self.frame.apply(line, &constructor.fields, &[]);
    }

    /// Much allocation in a row: a long list written out, or else a node whose every field is computed.
    pub fn denotation(&mut self, site: &mut Site, shape: usize) {
        let (scope, ty) = (self.frame.scope(), Type::Strict(shape));
        let link = self.link(site, shape);
        let constructor = link.clone().map_or_else(|| site.pick(self.shapes[shape].constructors()), |link| link.0);
        let mut fields = Vec::new();
        for (index, &field) in constructor.fields.iter().enumerate() {
            if link.is_none() || !self.is_unique(field) && field.shape() != Some(shape) && !site.one_in(4) {
                self.optional(site.within(1), |this, site| {
                    match field {
                        INT if !site.one_in(4) => {
                            let (term, factor) = (this.term(site), Term::Constant(site.int()));
                            this.push_term(&term.with(site.pick(&["addI", "mulI", "xor%"]), factor));
                        }
                        _ => this.compute(site, field),
                    }
                    fields.push((index, this.frame.name(site, field)));
                });
            }
        }
        match link {
            None => self.construct(&mut site.within(0), &constructor, &fields, Destination::Top(ty)),
            Some((_, next)) => {
                self.value(site.within(0), ty);
                for _ in 0..site.below(LONGEST_DENOTATION) {
                    self.optional(site.within(0), |this, site| {
                        let (below, tail) = (this.frame.depths, this.frame.name(site, ty));
                        let given = [&fields[..], &[(next, tail)]].concat();
                        this.construct(site, &constructor, &given, Destination::Top(ty));
                        this.frame.slide(&[ty], (below.0 - 1, below.1));
                    });
                }
            }
        }
        self.frame.close(&scope, &[ty]);
    }

    /// The shapes of argument and result, for each argument that a node of this shape takes in turn.
    pub fn stages(&self, shape: usize) -> Vec<(usize, usize)> {
        let Shape::Function(argument, result) = self.shapes[shape] else { return Vec::new() };
        [vec![(argument, result)], self.stages(result)].concat()
    }

    fn partial_application(&mut self, site: &mut Site, shape: usize) {
        let (mut stages, ty) = (self.stages(shape), Type::Strict(shape));
        if site.one_in(2) {
            stages.truncate(site.below(stages.len()) + 1);
        }
        let missing: Vec<_> = stages.iter().map(|stage| Type::Lazy(stage.0)).collect();
        let result = stages[stages.len() - 1].1;
        let is_curried = |it: &&Constructor| {
            let held = it.fields.strip_suffix(&missing[..]);
            !it.is_record && it.label != TUPLE && held.is_some_and(|held| !held.iter().any(|&ty| self.is_unique(ty)))
        };
        match self.shapes[result].constructors().iter().find(is_curried).cloned() {
            Some(Constructor { label, fields, .. }) if site.one_in(2) => {
                self.close_over(site, &label, &fields[..fields.len() - missing.len()], ty)
            }
            _ => {
                let function = self.function(&mut site.part(2), Kind::Curried(missing), &[Type::Strict(result)]);
                self.close_over(site, &function.label, &function.params[..function.held], ty);
            }
        }
    }

    fn close_over(&mut self, site: &mut Site, descriptor: &str, held: &[Type], ty: Type) {
        self.values(&mut site.part(2), held);
        self.frame.apply(format!("buildh {descriptor} {}", held.len()), held, &[ty]);
    }

    /// Pushes arguments and then the function, and gives their types.
    pub fn push_application(&mut self, site: &mut Site, function: Variable, count: usize) -> Vec<Type> {
        let shape = function.ty.shape().unwrap();
        let arguments = match &self.shapes[shape] {
            Shape::Member(params, _) => params.clone(),
            _ => self.stages(shape)[..count].iter().map(|stage| Type::Lazy(stage.0)).collect(),
        };
        self.values(site, &arguments);
        self.frame.push(function);
        [vec![function.ty], arguments].concat()
    }

    pub fn apply(&mut self, site: &mut Site, function: Variable, count: usize) {
        let taken = self.push_application(site, function, count);
        self.frame.apply(format!("jsr_ap {count}"), &taken, &[function.ty]);
    }

    pub fn call_member(&mut self, site: &mut Site, member: Variable) {
        let Shape::Member(params, results) = self.shapes[member.ty.shape().unwrap()].clone() else { unreachable!() };
        let taken = self.push_application(site, member, params.len());
        self.frame.call(&format!("jsr_i {}", params.len()), &taken, &results);
    }
}
