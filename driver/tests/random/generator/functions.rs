//! Functions of every kind: their entries, their calls, and the ways in which they end.

use super::frame::Variable;
use super::nodes::Destination;
use super::signature::{Function, Kind};
use super::site::Site;
use super::types::{INT, REAL, Shape, Type, layout, sizes, thunk_size};
use super::writer::Generator;

/// How the function being written gives its results.
#[derive(Clone, Copy)]
pub struct Ending<'r> {
    pub results: &'r [Type],
    pub root: Option<Variable>,
}

impl Ending<'_> {
    /// How many nodes lie below the results.
    pub fn roots(self) -> usize {
        usize::from(self.root.is_some())
    }
}

impl Generator<'_> {
    /// Mostly the types of variables, so that the arguments are.
    pub fn parameters(&mut self, site: &mut Site) -> Vec<Type> {
        let count = site.width();
        self.types(site, count, |this, site| {
            let (any, variable) = (this.any_type(site), this.frame.find(site, |_| true));
            variable.filter(|_| site.one_in(2)).map_or(any, |variable| variable.ty)
        })
    }

    /// An old function or a new one.
    pub fn function(&mut self, site: &mut Site, kind: Kind, results: &[Type]) -> Function {
        let fitting = self.functions.iter().filter(|old| old.kind == kind && old.results == results);
        let old = site.favourite(fitting, |old| old.id);
        if let Some(old) = old.filter(|old| site.budget > 0 && site.one_in(2) || old.held == 0 && old.params.is_empty())
        {
            return old.clone();
        }
        let params = match &kind {
            Kind::Caf => Vec::new(),
            Kind::Curried(_) | Kind::Member(_) => {
                let count = site.pick(&[0, 0, 1, 2, 3, 5]).min(site.budget as usize);
                self.types(&mut site.part(1), count, |this, site| Type::Lazy(this.shared_shape(site)))
            }
            _ if site.budget == 0 || site.one_in(12) => Vec::new(),
            _ => self.parameters(&mut site.part(1)),
        };
        self.new_function(site, kind, params, results)
    }

    pub fn new_function(&mut self, site: &mut Site, kind: Kind, mut params: Vec<Type>, results: &[Type]) -> Function {
        let counts = matches!(kind, Kind::Plain | Kind::Filling) && site.budget > 3 && site.one_in(3);
        let held = params.len();
        match &kind {
            Kind::Curried(missing) | Kind::Member(missing) => params.extend(missing),
            _ if counts => params.insert(0, INT),
            _ => {}
        }
        let function =
            Function { id: site.id, label: self.label("f"), kind, params, results: results.into(), held, counts };
        self.define_function(site, &function, |this, site, ending| match counts {
            true => this.repeated(|this| this.recursion(site, &function, ending)),
            false => this.body(&mut site.part(1), ending),
        });
        function
    }

    /// Writes the entries, and has the parameters as variables for the body.
    pub fn define_function(
        &mut self,
        site: &mut Site,
        function: &Function,
        body: impl FnOnce(&mut Self, &mut Site, Ending),
    ) {
        let Function { params, results, .. } = function;
        self.define(|this| {
            let has_root = this.entries(site, function);
            let root = has_root.then(|| this.frame.top(site, &[&params[..], results].concat()).pop().unwrap());
            this.frame.declare(site, params);
            if function.kind == Kind::Thunk {
                this.claim_cells(site);
            }
            body(this, site, Ending { results, root });
        });
        self.functions.push(function.clone());
    }

    /// In Clean, a thunk that reads a cell owns it until it is evaluated. One that also writes it is as good as that.
    fn claim_cells(&mut self, site: &mut Site) {
        for variable in self.frame.variables.clone() {
            if let Some(Shape::Cell(record)) = variable.ty.shape().map(|shape| self.shapes[shape].clone()) {
                self.overwrite(&mut Site::new(site.bits(), 0), variable, &record);
            }
        }
    }

    /// Writes all that comes before the body, and tells whether that has a node to fill.
    fn entries(&mut self, site: &mut Site, function: &Function) -> bool {
        let Function { label, params, results, .. } = function;
        match &function.kind {
            Kind::Plain | Kind::Filling => self.frame.entry(label, &function.passed()),
            Kind::Thunk => {
                let ((suffix, size), eval_entry) = (thunk_size(params), site.one_in(2).then(|| format!("ea{label}")));
                self.frame.emit(match sizes(params).1 {
                    0 => format!(".n {size} _ {}", eval_entry.as_deref().unwrap_or_default()),
                    _ => format!(".nu {size} _"),
                });
                self.frame.entry(label, results);
                self.frame.apply(format!("push_node{suffix} _cycle_in_spine {size}"), &[], params);
                if let Some(entry) = eval_entry {
                    self.frame.entry(&entry, &[&params[..], results].concat());
                }
            }
            Kind::Caf => self.caf_entry(label, results),
            Kind::Curried(_) => return self.apply_entries(site, function),
            Kind::Member(missing) => {
                let arity = params.len();
                self.frame
                    .emit(format!(".desc {label} _hnf l{label} {arity} 0 \"{label}\"; .ai {arity} _ i{label}; .o 2 0"));
                self.frame.place(&format!("l{label}"));
                self.frame.emit("halt");
                let node = [Type::Lazy(0)];
                self.frame.entry(&format!("i{label}"), &[&node, &missing[..]].concat());
                self.frame.apply(Self::unpack(function.held), &node, &params[..function.held]);
            }
        }
        matches!(function.kind, Kind::Filling | Kind::Thunk)
    }

    fn unpack(held: usize) -> String {
        if held == 0 { "pop_a 1".into() } else { format!("repl_args {held} {held}") }
    }

    fn caf_entry(&mut self, label: &str, results: &[Type]) {
        let ((a, b), layout) = (sizes(results), layout(results));
        self.frame.emit(format!(".caf v{label} {a} {b}"));
        self.frame.entry(label, &[]);
        self.frame.emit(format!("testcaf v{label}; jmp_false m{label}; pushcaf v{label} {a} {b}; .d {layout}; rtn"));
        self.frame.place(&format!("m{label}"));
        self.frame.emit(format!(".d 0 0; jsr s{label}; .o {layout}; fillcaf v{label} {a} {b}; .d {layout}; rtn"));
        self.frame.entry(&format!("s{label}"), &[]);
    }

    fn apply_entries(&mut self, site: &mut Site, Function { label, params, results, .. }: &Function) -> bool {
        let (arity, has_shortcut) = (params.len(), params.len() > 1 && !site.one_in(4));
        let has_root = has_shortcut && site.one_in(2);
        self.frame.emit(format!(".desc {label} _hnf l{label} {arity} 0 \"{label}\""));
        if has_shortcut {
            self.frame.emit(format!(".a {} a{label}", if has_root { arity } else { 0 }));
        }
        self.frame.emit(".o 2 0");
        self.frame.place(&format!("l{label}"));
        self.frame.emit(match (has_root, arity - 1) {
            (true, held) => {
                format!("push_args 0 {held} {held}; update_a {arity} {held}; create; update_a 0 {}; pop_a 1", arity + 1)
            }
            (false, held) => Self::unpack(held),
        });
        self.frame.entry(&format!("a{label}"), &[&params[..], if has_root { results } else { &[] }].concat());
        has_root
    }

    /// The shape of the one result, if a node can be overwritten with it.
    pub fn fillable(&self, results: &[Type]) -> Option<usize> {
        match *results {
            [Type::Strict(shape)] if self.shapes[shape].is_copyable() => Some(shape),
            _ => None,
        }
    }

    pub fn call(&mut self, site: &mut Site, results: &[Type]) {
        let kind = site.weigh(&[
            (12, Kind::Plain),
            (usize::from(!results.iter().any(|&ty| self.is_unique(ty))), Kind::Caf),
            (if self.fillable(results).is_some() { 12 } else { 0 }, Kind::Filling),
        ]);
        let function = self.function(&mut Site::new(site.bits(), site.budget * 3 / 4), kind, results);
        self.call_function(&mut site.part(4), &function, None);
    }

    pub fn recur(&mut self, site: &mut Site) {
        let (function, counter) = self.frame.recursion.clone().unwrap();
        self.call_function(&mut site.small(), &function, Some(counter));
    }

    fn call_function(&mut self, site: &mut Site, function: &Function, counter: Option<Variable>) {
        self.call_with(site, function, |this, site| this.arguments(site, function, counter));
    }

    pub fn call_with(&mut self, site: &mut Site, function: &Function, arguments: impl FnOnce(&mut Self, &mut Site)) {
        if function.kind == Kind::Filling {
            self.push_room(site, function.results[0]);
        }
        arguments(self, site);
        self.frame.call(&format!("jsr {}", function.label), &function.passed(), &function.results);
    }

    /// A recursive call has the counter of its caller.
    fn arguments(&mut self, site: &mut Site, function: &Function, counter: Option<Variable>) {
        self.values(site, &function.params[usize::from(function.counts)..]);
        match counter {
            Some(counter) => {
                self.frame.apply(format!("pushI {}", site.pick(&[1, 1, 2])), &[], &[INT]);
                self.frame.push(counter);
                self.frame.apply("subI", &[INT], &[]);
            }
            None if function.counts => self.push_count(site),
            None => {}
        }
    }

    fn recursion(&mut self, site: &mut Site, function: &Function, ending: Ending) {
        let (counter, deeper) = (self.frame.variables[0], self.label("l"));
        self.frame.fix(counter, INT);
        let scope = self.frame.scope();
        self.frame.emit(format!("pushI {}; push_b 1; ltI; jmp_false {deeper}", site.pick(&[1, 2])));
        let mut base_case = if site.one_in(2) { site.small() } else { Site::new(site.bits(), 0) };
        self.body(&mut base_case, ending);
        self.frame.resume(&deeper, &scope);
        self.frame.recursion = Some((function.clone(), counter));
        if site.one_in(2) {
            self.statements(&mut site.part(2));
        }
        match site.below(4) {
            0 => self.body(&mut site.part(1), ending),
            1 | 2 if matches!(*ending.results, [INT | REAL]) && site.one_in(4) => {
                self.branch(site, &mut |this, site, parts| {
                    this.frame.declare(site, parts);
                    this.accumulate(site, ending);
                })
            }
            1 | 2 if matches!(*ending.results, [INT | REAL]) && !site.one_in(4) => self.accumulate(site, ending),
            1 | 2 => self.jump(&mut site.part(2), function, Some(counter)),
            _ => {
                self.recur(site);
                self.frame.declare(site, ending.results);
                self.body(&mut site.part(2), ending);
            }
        }
    }

    /// Ends with a chain of one operator, on recursive calls and other terms.
    fn accumulate(&mut self, site: &mut Site, ending: Ending) {
        let ty = ending.results[0];
        let operators: &[_] =
            if ty == INT { &["addI", "addI", "addI; incI", "mulI", "subI", "xor%", "or%"] } else { &["addR", "mulR"] };
        let (operator, terms) = (site.pick(operators), site.pick(&["rr", "rv", "vr", "rrv", "rvr", "vrr", "rvrv"]));
        for (index, term) in terms.chars().enumerate() {
            if term == 'r' {
                self.recur(site)
            } else {
                self.value(site.small(), ty)
            }
            if index > 0 {
                self.frame.apply(operator, &[ty], &[]);
            }
        }
        self.give(ending);
    }

    fn jump(&mut self, site: &mut Site, function: &Function, counter: Option<Variable>) {
        self.arguments(site, function, counter);
        self.jump_with_arguments(function);
    }

    pub fn jump_with_arguments(&mut self, function: &Function) {
        let line = format!(".d {}; jmp {}", layout(&function.passed()), function.label);
        self.frame.leave(&line, &function.params, usize::from(function.kind == Kind::Filling));
    }

    pub fn body(&mut self, site: &mut Site, ending: Ending) {
        if !self.grows(site) {
            return self.finish(site, ending);
        }
        if site.budget > 4 && !site.one_in(3) {
            site.budget /= 2;
            self.statements(&mut site.part(1));
            self.optional(site.part(1), |this, site| this.observe(site));
        }
        let site = &mut site.part(1);
        match (site.below(10), self.frame.recursion.clone()) {
            (0..3, _) if site.budget > 2 => self.branch(site, &mut |this, site, parts| {
                this.frame.declare(site, parts);
                this.body(site, ending);
            }),
            (3..5, Some((function, counter))) => self.jump(site, &function, Some(counter)),
            (3..5, _) if site.budget > 1 => self.tail_call(site, ending),
            (5..8, _) if self.tail_apply(&mut site.part(1), ending) => {}
            _ => self.finish(site, ending),
        }
    }

    pub fn observe(&mut self, site: &mut Site) {
        match site.below(4) {
            0 => {}
            form => {
                self.checksum(site);
                if form == 1 { self.print() } else { self.frame.declare(site, &[INT]) }
            }
        }
    }

    fn tail_call(&mut self, site: &mut Site, ending: Ending) {
        let updates = ending.root.is_some() && site.one_in(2);
        let kind = if ending.root.is_some() && !updates { Kind::Filling } else { Kind::Plain };
        let function = self.function(&mut site.part(1), kind, ending.results);
        if !updates {
            return self.jump(&mut site.part(3), &function, None);
        }
        self.arguments(&mut site.part(3), &function, None);
        self.frame.leave(&format!(".d {}; jmp_upd {}", layout(&function.params), function.label), &function.params, 1);
    }

    /// Ends by applying a function or a member, if any shape gives the results.
    fn tail_apply(&mut self, site: &mut Site, ending: Ending) -> bool {
        let count = |shape: usize| match &self.shapes[shape] {
            Shape::Member(params, results) => {
                (results == ending.results && ending.root.is_none()).then_some(params.len())
            }
            _ => self
                .stages(shape)
                .iter()
                .position(|stage| [Type::Strict(stage.1)] == ending.results)
                .map(|last| last + 1),
        };
        let candidates = (0..self.shapes.len()).filter_map(|shape| Some((shape, count(shape)?)));
        let Some((shape, count)) = site.favourite(candidates, |it| it.0 as u64).filter(|_| site.budget > 0) else {
            return false;
        };
        self.value(site.part(2), Type::Strict(shape));
        let function = self.frame.name(site, Type::Strict(shape));
        let taken = self.push_application(&mut site.part(2), function, count);
        let line = match self.shapes[shape] {
            Shape::Member(..) => format!(".d {}; jmp_i {count}", layout(&taken)),
            _ => format!("jmp_ap{} {count}", if ending.root.is_some() { "_upd" } else { "" }),
        };
        self.frame.leave(&line, &taken, ending.roots());
        true
    }

    fn finish(&mut self, site: &mut Site, ending: Ending) {
        match (
            self.fillable(ending.results).map(|shape| (shape, self.shapes[shape].clone())),
            ending.root,
            site.below(5),
        ) {
            (Some((shape, _)), root, 0) => {
                self.values(site, &[Type::Lazy(shape)]);
                let line = if root.is_some() { "jmp_eval_upd" } else { "jmp_eval" };
                return self.frame.leave(line, ending.results, ending.roots());
            }
            (Some((_, Shape::Boxed(basic))), Some(root), 2..) => {
                self.value(Site::new(site.bits(), site.budget), Type::Unboxed(basic));
                self.frame.emit(format!("fill{}_b 0 {}", basic.letter(), self.frame.offset(root)));
            }
            (Some((_, shape @ (Shape::Data(_) | Shape::Unique(_) | Shape::Wrapper(_)))), Some(root), 2..) => {
                let constructor = Self::pick_constructor(site, &shape);
                self.construct(site, &constructor, &[], Destination::Root(root));
            }
            _ => {
                self.values(site, ending.results);
                return self.give(ending);
            }
        }
        self.frame.leave(".d 1 0; rtn", &[], 1);
    }

    /// Ends with the results that are on top.
    pub fn give(&mut self, ending: Ending) {
        match ending.root {
            Some(root) => {
                self.frame.emit(format!("fill_a 0 {}", self.frame.offset(root)));
                self.frame.leave(".d 1 0; rtn", &[], 1);
            }
            None => self.frame.leave(&format!(".d {}; rtn", layout(ending.results)), ending.results, 0),
        }
    }
}
