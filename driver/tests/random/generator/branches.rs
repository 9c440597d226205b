//! Conditionals, switches and pattern matches.

use super::frame::{Join, Variable};
use super::site::Site;
use super::style::Feature;
use super::types::{BOOL, Constructor, INT, Shape, Type, WRAPPER, sizes};
use super::writer::Generator;

/// Writes one branch, which must end in a jump or a return. The values of these types are on top.
pub type Arm<'w, 'a> = &'w mut dyn FnMut(&mut Generator<'a>, &mut Site, &[Type]);

impl<'a> Generator<'a> {
    /// Branches, and joins again with new values on top.
    pub fn choose(&mut self, site: &mut Site, results: &[Type]) {
        let join = self.join(results);
        self.branch(site, &mut |this, site, parts| {
            this.frame.declare(site, parts);
            if results.is_empty() || site.one_in(3) {
                this.statements(&mut site.part(if results.is_empty() { 1 } else { 2 }));
            }
            this.values(site, results);
            this.frame.jump_to(&join);
        });
        self.frame.arrive(&join);
    }

    /// For the branches that start here.
    pub fn join(&mut self, results: &[Type]) -> Join {
        Join { label: self.label("l"), scope: self.frame.scope(), results: results.into() }
    }

    pub fn branch(&mut self, site: &mut Site, arm: Arm<'_, 'a>) {
        if self.style.wants(site, Feature::Guards, 12) {
            return self.guards(site, arm);
        }
        match (site.below(6), self.subject(&mut site.part(1))) {
            (0, _) => self.switch(site, arm),
            (1..4, Some(shape)) => {
                self.value(site.part(3), Type::Strict(shape));
                self.match_last_use(site, shape, arm);
            }
            _ => {
                let labels = [self.label("l"), self.label("l")];
                for _ in 0..site.pick(&[1, 1, 2]) {
                    self.value(Site::new(site.bits(), (site.budget / 4).max(site.budget.min(2) / 2)), BOOL);
                    self.frame.apply(format!("{} {}", site.pick(&["jmp_true", "jmp_false"]), labels[1]), &[BOOL], &[]);
                }
                self.arms(site, &labels, |this, site, _| arm(this, site, &[]));
            }
        }
    }

    /// A shape to match on, mostly that of a variable.
    fn subject(&self, site: &mut Site) -> Option<usize> {
        let fits = |&shape: &usize| self.shapes[shape].constructors().len() > 1 || self.shapes[shape].is_unique();
        let any = site.favourite((0..self.shapes.len()).filter(fits), |&shape| shape as u64);
        let variable = self.frame.find(site, |variable| variable.ty.shape().as_ref().is_some_and(fits));
        variable.filter(|_| !site.one_in(3)).map_or(any, |variable| variable.ty.shape())
    }

    /// The code before falls into the first label.
    pub fn arms(&mut self, site: &mut Site, labels: &[String], mut arm: impl FnMut(&mut Self, &mut Site, usize)) {
        let (scope, mut spent) = (self.frame.scope(), Vec::new());
        for (index, label) in labels.iter().enumerate() {
            self.frame.resume(label, &scope);
            arm(self, &mut site.part(labels.len()), index);
            spent.append(&mut self.frame.spent);
        }
        spent.sort_unstable();
        spent.dedup();
        self.frame.spent = spent;
    }

    fn switch(&mut self, site: &mut Site, arm: Arm<'_, 'a>) {
        let labels: Vec<_> = (0..site.pick(&[2, 3, 5])).map(|_| self.label("l")).collect();
        let (mut case, stride) = (if site.one_in(3) { site.int() } else { 0 }, site.pick(&[1, 2, 3, 1000]));
        self.value(site.small(), INT);
        if !site.one_in(3) {
            self.frame.emit(format!("pushI 15; and%; pushI {}; addI", case.wrapping_sub(1)));
        }
        for _ in 0..site.pick(&[2, 4, 6, 12]) {
            self.frame.emit(format!("eqI_b {case} 0; jmp_true {}", site.pick(&labels)));
            case = case.wrapping_add(site.below(stride + 1) as i32);
        }
        let scope = self.frame.scope();
        // Every branch is reached from somewhere, or its stacks would be unknown.
        for label in &labels[1..] {
            self.frame.emit(format!("eqI_b {} 0; jmp_true {label}", site.int()));
        }
        self.frame.close(&scope, &[]);
        self.arms(site, &labels, |this, site, _| arm(this, site, &[INT]));
    }

    /// Takes apart the evaluated node on top: to its fields, an element, or its result for some arguments.
    pub fn open(&mut self, site: &mut Site, node: Variable, arm: Arm<'_, 'a>) {
        let shape = node.ty.shape().unwrap();
        let parts = match self.shapes[shape].clone() {
            Shape::Array(..) => self.select(site, node),
            Shape::Function(_, result) => {
                self.apply(site, node, 1);
                vec![Type::Strict(result)]
            }
            Shape::Member(_, results) => {
                self.call_member(site, node);
                results
            }
            other => {
                return self.match_constructors(site, other.constructors(), |this, site, constructor| {
                    this.push_fields(site, 0, constructor);
                    arm(this, site, &constructor.fields);
                });
            }
        };
        arm(self, site, &parts);
    }

    /// Matches the evaluated node on top, which nothing needs afterwards. Now and then an alternative is missing.
    pub fn match_last_use(&mut self, site: &mut Site, shape: usize, arm: Arm<'_, 'a>) {
        let (node, shape) = (self.frame.name(site, Type::Strict(shape)), self.shapes[shape].clone());
        let constructors = shape.constructors();
        let missing = constructors.get(1 + site.below(40)).map(|constructor| &constructor.label);
        self.match_constructors(site, constructors, |this, site, constructor| {
            if missing == Some(&constructor.label) {
                return this.fail_to_match();
            }
            let (a, b) = sizes(&constructor.fields);
            match shape.is_unique() {
                _ if a + b == 0 => {}
                true => this.open_for_reuse(site, node, constructor),
                false if site.one_in(2) => this.push_fields(site, 0, constructor),
                false => {
                    let (suffix, count) = (constructor.suffix(), if constructor.is_record { b } else { a });
                    this.frame.apply(format!("push_a 0; repl{suffix}_args {a} {count}"), &[], &constructor.fields);
                }
            }
            arm(this, site, &constructor.fields);
        });
    }

    fn fail_to_match(&mut self) {
        let rule = self.label("rule");
        self.frame.slide(&[], (0, 0));
        self.frame.emit(format!("pushD {rule}; pushD {rule}; .d 0 2 ii; jmp _match_error; .string {rule} \"rule\""));
    }

    fn match_constructors(
        &mut self,
        site: &mut Site,
        constructors: &[Constructor],
        mut arm: impl FnMut(&mut Self, &mut Site, &Constructor),
    ) {
        let labels: Vec<_> = constructors.iter().map(|_| self.label("l")).collect();
        let by_order = constructors.len() > 2 && site.one_in(2);
        if by_order {
            self.frame.apply("pushD_a 0", &[], &[INT]);
            self.frame.emit(format!("jmpD be {} {} {}", constructors[1].pattern(), labels[0], labels[1]));
        }
        for (constructor, label) in constructors.iter().zip(&labels).skip(1 + usize::from(by_order)) {
            let pattern = constructor.pattern();
            let test = if by_order { format!("eqD_b {pattern}") } else { format!("eq_desc {pattern} 0") };
            self.frame.emit(format!("{test}; jmp_true {label}"));
        }
        self.arms(site, &labels, |this, site, index| {
            if by_order {
                this.frame.apply("pop_b 1", &[INT], &[]);
            }
            arm(this, site, &constructors[index]);
        });
    }

    /// Pushes the fields of a node, together or a few at a time.
    pub fn push_fields(&mut self, site: &mut Site, offset: usize, constructor: &Constructor) {
        let (a, b) = sizes(&constructor.fields);
        let line = match (constructor.is_record, site.one_in(4)) {
            _ if a + b == 0 => return,
            _ if constructor.label == WRAPPER => format!("push_array {offset}"),
            (true, true) if a > 0 && b > 0 => {
                format!("push_r_args_b {offset} {a} {b} 1 {b}; push_r_args_a {offset} {a} {b} 1 {a}")
            }
            (true, _) => format!("push_r_args {offset} {a} {b}"),
            (false, true) => {
                let single = |pushed| format!("push_arg {} {a} {}", offset + pushed, a - pushed);
                (0..a).map(single).collect::<Vec<_>>().join("; ")
            }
            (false, false) => format!("push_args {offset} {a} {a}"),
        };
        self.frame.apply(line, &[], &constructor.fields);
    }

    /// Pushes a value that comes out of a node, if one yields its type. Without a budget, that is a variable's field.
    pub fn take_apart(&mut self, site: &mut Site, ty: Type) -> bool {
        let (fits, has_budget) = (|part: &Type| part.yields(ty), site.budget > 0);
        let last_stage = |this: &Self, shape| this.stages(shape).iter().position(|stage| fits(&Type::Strict(stage.1)));
        let yields = |&shape: &usize| match &self.shapes[shape] {
            Shape::Array(_, parts) | Shape::Member(_, parts) => has_budget && parts.iter().any(fits),
            Shape::Function(..) => has_budget && last_stage(self, shape).is_some(),
            // The node is only borrowed, so it keeps its unique fields.
            _ if self.is_unique(ty) => false,
            other => matches!(other.constructors(), [only] if only.fields.iter().any(fits)),
        };
        let variable = self.frame.find(site, |variable| variable.ty.shape().as_ref().is_some_and(yields));
        let any = site.favourite((0..self.shapes.len()).filter(yields), |&shape| shape as u64).filter(|_| has_budget);
        let variable = variable.filter(|_| !(has_budget && site.one_in(3)));
        let Some(shape) = variable.map_or(any, |variable| variable.ty.shape()) else { return false };
        let scope = self.frame.scope();
        match variable {
            Some(variable) => self.push_as(variable, Type::Strict(shape)),
            None => self.value(site.part(2), Type::Strict(shape)),
        }
        let node = self.frame.name(site, Type::Strict(shape));
        let mut finish = |this: &mut Self, site: &mut Site, parts: &[Type]| {
            let parts: Vec<_> = this.frame.top(site, parts).into_iter().filter(|part| fits(&part.ty)).collect();
            this.push_as(site.pick(&parts), ty);
            this.frame.close(&scope, &[ty]);
        };
        match last_stage(self, shape) {
            Some(last) => {
                self.apply(&mut site.part(2), node, last + 1);
                finish(self, site, &[Type::Strict(self.stages(shape)[last].1)]);
            }
            None => self.open(&mut site.part(2), node, &mut finish),
        }
        true
    }
}
