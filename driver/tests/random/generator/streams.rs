//! Recursions that go on for long enough to show what a program keeps in the heap and on the stack.
//!
//! A *traversal* counts down, and may follow the links of a structure as it does. It makes its recursive call last, or
//! first, or lazily. So it may be a loop, a deep recursion, or a producer, consumer or splitter of streams.

use super::frame::Variable;
use super::functions::Ending;
use super::nodes::Destination;
use super::signature::{Function, Kind};
use super::site::Site;
use super::types::{Constructor, INT, REAL, Type, layout};
use super::writer::Generator;

const LENGTHS: [usize; 3] = [150, 300, 450];
/// Of what a traversal does at each step.
const STEP_BUDGET: u32 = 8;

/// A traversal, while it is being written.
struct Traversal<'f> {
    function: &'f Function,
    /// Its thunk, if it has a result that can be delayed.
    thunk: Option<&'f Function>,
    counter: Variable,
    ending: Ending<'f>,
}

impl Generator<'_> {
    /// A constructor with a field of its own shape, and which field that is.
    pub fn link(&self, site: &mut Site, shape: usize) -> Option<(Constructor, usize)> {
        let links = self.shapes[shape].constructors().iter().enumerate().filter_map(|(number, constructor)| {
            Some((number, constructor, constructor.fields.iter().position(|field| field.shape() == Some(shape))?))
        });
        site.favourite(links, |link| link.0 as u64).map(|(_, constructor, field)| (constructor.clone(), field))
    }

    fn is_linked(&self, shape: usize) -> bool {
        let holds_itself = |constructor: &Constructor| constructor.fields.iter().any(|it| it.shape() == Some(shape));
        self.shapes[shape].constructors().iter().any(holds_itself)
    }

    /// A statement: a long structure is made, perhaps transformed or split, and perhaps consumed.
    pub fn pipeline(&mut self, site: &mut Site) {
        let stages = site.pick(&[1, 1, 2, 2, 2, 3]);
        for stage in 1..=stages {
            self.optional(site.part(stages), |this, site| this.traverse(site, stage > 1, stage < stages));
            if site.one_in(4) {
                self.statements(&mut site.small());
            }
        }
    }

    /// Declares the results of a long traversal.
    fn traverse(&mut self, site: &mut Site, consumes: bool, produces: bool) {
        let is_source = |variable: &Variable| {
            variable.ty.shape().is_some_and(|shape| self.is_linked(shape)) && self.may_pass_on(variable)
        };
        let latest = self.frame.visible().into_iter().rfind(is_source).filter(|_| consumes);
        let source = self.frame.find(site, is_source).filter(|_| site.one_in(4)).or(latest);
        let holds_stream = |&shape: &usize| {
            self.is_linked(shape) || self.selectable(shape).iter().any(|field| self.is_linked(field.1))
        };
        let result = match site.favourite((0..self.shapes.len()).filter(holds_stream), |&shape| shape as u64) {
            Some(shape) if produces => Type::Strict(shape),
            _ if site.one_in(3) => self.any_type(site),
            _ => site.pick(&[INT, INT, INT, REAL]),
        };
        let (function, thunk) = self.traversal(&mut site.part(1), source.map(|source| source.ty), result);
        let arguments = |this: &mut Self, site: &mut Site| {
            // Mostly it is the last use, so that what has been passed can be collected.
            this.frame.spent.extend(source.filter(|it| this.is_unique(it.ty) || !site.one_in(6)).map(|it| it.id));
            this.traversal_arguments(site, &function, source);
            this.push_length(site);
        };
        let ty = match thunk.filter(|_| !site.one_in(4)) {
            Some(thunk) => {
                self.thunk(site, &thunk, arguments);
                Type::Lazy(result.shape().unwrap())
            }
            None => {
                self.call_with(site, &function, arguments);
                result
            }
        };
        if site.one_in(6) || !self.declare_selectors(site, ty) {
            self.frame.declare(site, &[ty]);
        }
    }

    /// Declares selector thunks for the fields of the value on top, as a lazy pattern does, if it has any.
    pub fn declare_selectors(&mut self, site: &mut Site, ty: Type) -> bool {
        let (product, fields) = (self.frame.name(site, ty), ty.shape().map(|shape| self.selectable(shape)));
        let mut fields = fields.unwrap_or_default();
        let first = site.below(fields.len().max(1));
        fields.rotate_left(first);
        for &(index, shape) in fields.iter().take(4) {
            self.optional(site.part(1), |this, site| {
                this.push_selector(product, index);
                this.frame.declare(site, &[Type::Lazy(shape)]);
            });
        }
        !fields.is_empty()
    }

    fn push_length(&mut self, site: &mut Site) {
        let site = &mut site.part(1);
        if self.is_repeated || !self.keeps(site) {
            return self.push_count(site);
        }
        self.push_count(site);
        self.frame.emit(format!("pushI {}; addI", site.pick(&LENGTHS)));
    }

    /// All but the counter.
    fn traversal_arguments(&mut self, site: &mut Site, function: &Function, source: Option<Variable>) {
        let others = &function.params[1 + usize::from(source.is_some())..];
        self.values(&mut site.within(1 + others.len() as u32), others);
        source.inspect(|&source| self.push_as(source, function.params[1]));
    }

    /// Its parameters are the counter, the structure to follow if there is one, and a few that it carries along.
    fn traversal(&mut self, site: &mut Site, source: Option<Type>, result: Type) -> (Function, Option<Function>) {
        let count = site.below(3);
        let carried = self.types(&mut site.part(1), count, |this, site| match site.one_in(3) {
            true => Type::Lazy(this.shared_shape(site)),
            false => site.pick(&[INT, INT, REAL]),
        });
        let source = source.map(|ty| Type::Lazy(ty.shape().unwrap()));
        let params: Vec<_> = [INT].into_iter().chain(source).chain(carried).collect();
        let is_fillable = self.fillable(&[result]).is_some();
        let function = Function {
            id: site.id,
            label: self.label("f"),
            kind: if is_fillable && site.one_in(2) { Kind::Filling } else { Kind::Plain },
            held: params.len(),
            params,
            results: vec![result],
            counts: true,
        };
        let thunk = is_fillable.then(|| self.delay(site, &function));
        self.define_function(site, &function, |this, site, ending| {
            let counter = this.frame.variables[0];
            let traversal = Traversal { function: &function, thunk: thunk.as_ref(), counter, ending };
            this.repeated(|this| this.traversal_body(&mut site.within(STEP_BUDGET), &traversal, source.is_some()));
        });
        (function, thunk)
    }

    /// Defines the thunk that calls a function. Nothing else builds it, as its counter could be anything.
    fn delay(&mut self, site: &mut Site, function: &Function) -> Function {
        let thunk = Function { label: self.label("f"), kind: Kind::Thunk, ..function.clone() };
        self.define_function(site, &thunk, |this, site, ending| match function.kind {
            Kind::Filling => this.jump_with_arguments(function),
            _ if site.one_in(2) => this.frame.emit(format!(".d {}; jmp_upd {}", layout(&thunk.params), function.label)),
            _ => {
                this.frame.call(&format!("jsr {}", function.label), &function.params, &function.results);
                this.give(ending);
            }
        });
        self.functions.pop();
        thunk
    }

    fn traversal_body(&mut self, site: &mut Site, traversal: &Traversal, has_source: bool) {
        let source = has_source.then(|| self.frame.variables.remove(1));
        self.frame.fix(traversal.counter, INT);
        let (scope, more) = (self.frame.scope(), self.label("l"));
        self.frame.emit(format!("pushI 0; push_b 1; gtI; jmp_true {more}"));
        self.body(&mut site.within(1), traversal.ending);
        self.frame.resume(&more, &scope);
        let Some(source) = source else { return self.step(site, traversal, None) };
        let (shape, budget) = (source.ty.shape().unwrap(), site.budget);
        self.push_as(source, Type::Strict(shape));
        self.match_last_use(site, shape, &mut |this, site, parts| {
            let fields = this.frame.variables.len();
            this.frame.declare(site, parts);
            match parts.iter().position(|part| part.shape() == Some(shape)) {
                Some(index) => {
                    let next = this.frame.variables.remove(fields + index);
                    this.step(&mut Site::new(site.bits(), budget), traversal, Some(next));
                }
                None => this.body(&mut site.within(1), traversal.ending),
            }
        });
    }

    fn step(&mut self, site: &mut Site, traversal: &Traversal, next: Option<Variable>) {
        let &Traversal { function, thunk, counter, ending } = traversal;
        let arguments = |this: &mut Self, site: &mut Site| {
            this.traversal_arguments(site, function, next);
            this.frame.push(counter);
            this.frame.emit("decI");
        };
        for _ in 0..site.pick(&[0, 1, 1, 2]) {
            self.optional(site.part(1), if site.one_in(2) { Self::bind_node } else { Self::statement });
        }
        let result = function.results[0];
        let is_extensible = |&shape: &usize| self.is_linked(shape) || self.shapes[shape].product().is_some();
        let rest = match (site.below(8), result.shape().filter(is_extensible), thunk) {
            (0..6, Some(shape), Some(thunk)) => {
                self.thunk(site, thunk, arguments);
                Type::Lazy(shape)
            }
            (0..4, ..) => {
                arguments(self, site);
                return self.jump_with_arguments(function);
            }
            (_, shape, _) => {
                self.call_with(site, function, arguments);
                if shape.is_none() {
                    self.frame.declare(site, &[result]);
                    return self.after_deep_call(site, ending);
                }
                result
            }
        };
        let rest = self.frame.name(site, rest);
        match site.one_in(3) {
            true => self.branch(&mut site.small(), &mut |this, site, _| this.extend(site, rest, ending)),
            false => self.extend(&mut site.small(), rest, ending),
        }
    }

    fn after_deep_call(&mut self, site: &mut Site, ending: Ending) {
        if ending.results == [INT] && !site.one_in(3) {
            if !self.take_apart(&mut site.within(0), INT) {
                self.values(&mut site.small(), &[INT]);
            }
            self.checksum(site);
            self.mix();
            return self.give(ending);
        }
        self.body(&mut site.part(1), ending);
    }

    /// Ends with a node before `rest`, or with a product whose fields go on in those of `rest`.
    fn extend(&mut self, site: &mut Site, rest: Variable, ending: Ending) {
        let shape = rest.ty.shape().unwrap();
        let (constructor, given) = match self.link(site, shape) {
            Some((constructor, field)) => (constructor, vec![(field, rest)]),
            None => (self.shapes[shape].constructors()[0].clone(), self.continued_fields(site, rest)),
        };
        let to = ending.root.map_or(Destination::Top(ending.results[0]), Destination::Root);
        self.construct(site, &constructor, &given, to);
        self.frame.leave(".d 1 0; rtn", if ending.root.is_some() { &[] } else { ending.results }, ending.roots());
    }

    /// Pushes, for most lazy fields, a selector of `rest` or a node before one.
    fn continued_fields(&mut self, site: &mut Site, rest: Variable) -> Vec<(usize, Variable)> {
        let product = rest.ty.shape().unwrap();
        let mut given = Vec::new();
        for (index, shape) in self.selectable(product) {
            let ty = Type::Lazy(shape);
            if self.shapes[product].constructors()[0].fields[index] != ty || site.one_in(6) {
                continue;
            }
            self.push_selector(rest, index);
            if let Some((constructor, field)) = self.link(site, shape).filter(|_| !site.one_in(4)) {
                let selector = self.frame.name(site, ty);
                self.construct(&mut site.part(2), &constructor, &[(field, selector)], Destination::Top(ty));
            }
            given.push((index, self.frame.name(site, ty)));
        }
        given
    }
}
