//! The function being written: its text, the depths of its stacks, and the variables that lie on them.

use super::signature::Function;
use super::site::Site;
use super::types::{Constructor, Type, layout, sizes};

/// The heights of the A stack and the B stack.
pub type Depths = (usize, usize);

#[derive(Clone, Copy)]
pub struct Variable {
    pub id: u64,
    pub ty: Type,
    /// The height of its stack when it was on top.
    height: usize,
    pub is_assignable: bool,
    /// Whether it is still needed after this code, which therefore cannot take over a unique node.
    pub is_borrowed: bool,
}

impl Variable {
    pub fn has_place_of(&self, other: &Variable) -> bool {
        self.height == other.height && self.ty.shape() == other.ty.shape()
    }
}

/// A unique node that has been matched, and whose room is free.
#[derive(Clone)]
pub struct Spare {
    pub node: Variable,
    pub constructor: Constructor,
    /// Where the match put the fields.
    pub fields: Vec<Variable>,
}

/// An Int that is cheap to compute, and that is computed anew wherever it is needed.
#[derive(Clone)]
pub enum Term {
    Constant(i32),
    Variable(Variable),
    Size(Variable),
    /// Of an array of Ints or Chars.
    Element(Variable, Box<Term>),
    Operation(&'static str, Box<[Term; 2]>),
}

impl Term {
    pub fn with(&self, instruction: &'static str, second: Term) -> Term {
        Term::Operation(instruction, Box::new([self.clone(), second]))
    }

    pub fn plus(&self, amount: i32) -> Term {
        match amount {
            0 => self.clone(),
            1.. => self.with("addI", Term::Constant(amount)),
            _ => self.with("subI", Term::Constant(-amount)),
        }
    }
}

#[derive(Default)]
pub struct Frame {
    pub text: String,
    pub depths: Depths,
    pub variables: Vec<Variable>,
    pub spares: Vec<Spare>,
    /// Arrays, each with an index that is in its range.
    pub indices: Vec<(Variable, Term)>,
    /// The variables and spares that have had their last use, on some way to here.
    pub spent: Vec<u64>,
    /// The function itself and its counter, where that is known to be positive.
    pub recursion: Option<(Function, Variable)>,
}

/// What to go back to at the end of a branch.
#[derive(Clone)]
pub struct Scope {
    pub depths: Depths,
    variables: Vec<Variable>,
    spares: Vec<Spare>,
    indices: Vec<(Variable, Term)>,
    spent: Vec<u64>,
}

/// Where branches come together, with new values on top.
pub struct Join {
    pub label: String,
    pub scope: Scope,
    pub results: Vec<Type>,
}

impl Frame {
    /// Adds lines, separated by semicolons, that leave the depths as they are.
    pub fn emit(&mut self, lines: impl AsRef<str>) {
        for line in lines.as_ref().split("; ") {
            self.text.extend([if line.starts_with('.') { "" } else { "\t" }, line, "\n"]);
        }
    }

    /// Adds lines that replace some values by others.
    pub fn apply(&mut self, lines: impl AsRef<str>, taken: &[Type], given: &[Type]) {
        self.emit(lines);
        let (taken, given) = (sizes(taken), sizes(given));
        self.depths = (self.depths.0 + given.0 - taken.0, self.depths.1 + given.1 - taken.1);
    }

    pub fn place(&mut self, label: &str) {
        self.text.extend([label, "\n"]);
    }

    pub fn entry(&mut self, label: &str, types: &[Type]) {
        self.emit(format!(".o {}", layout(types)));
        self.place(label);
        self.depths = sizes(types);
    }

    pub fn call(&mut self, instruction: &str, params: &[Type], results: &[Type]) {
        self.apply(format!(".d {}; {instruction}; .o {}", layout(params), layout(results)), params, results);
    }

    /// Leaves the function with the values on top, and so many nodes at the bottom.
    pub fn leave(&mut self, instruction: &str, types: &[Type], roots: usize) {
        self.slide(types, (roots, 0));
        self.emit(instruction);
    }

    /// Names the values on top, without making them variables that others may pick.
    pub fn top(&self, site: &mut Site, types: &[Type]) -> Vec<Variable> {
        let name = |(index, &ty): (usize, &Type)| {
            let above = sizes(&types[..index]);
            let height = if ty.shape().is_some() { self.depths.0 - above.0 } else { self.depths.1 - above.1 };
            Variable { id: site.bits(), ty, height, is_assignable: false, is_borrowed: false }
        };
        types.iter().enumerate().map(name).collect()
    }

    /// Names the one value on top.
    pub fn name(&self, site: &mut Site, ty: Type) -> Variable {
        self.top(site, &[ty])[0]
    }

    pub fn declare(&mut self, site: &mut Site, types: &[Type]) {
        let named = self.top(&mut site.part(1), types);
        self.variables.extend(named.into_iter().map(|variable| Variable { is_assignable: true, ..variable }));
    }

    pub fn offset(&self, variable: Variable) -> usize {
        (if variable.ty.shape().is_some() { self.depths.0 } else { self.depths.1 }) - variable.height
    }

    pub fn push(&mut self, variable: Variable) {
        let (offset, (a, b)) = (self.offset(variable), sizes(&[variable.ty]));
        let line =
            if a > 0 { format!("push_a {offset}") } else { vec![format!("push_b {}", offset + b - 1); b].join("; ") };
        self.apply(line, &[], &[variable.ty]);
    }

    /// Pops a value into a variable.
    pub fn assign(&mut self, variable: Variable) {
        let (offset, (a, b)) = (self.offset(variable), sizes(&[variable.ty]));
        let stack = if a > 0 { 'a' } else { 'b' };
        self.apply(vec![format!("update_{stack} 0 {offset}; pop_{stack} 1"); a + b].join("; "), &[variable.ty], &[]);
    }

    /// Moves the values on top down, to lie just above `floor`.
    pub fn slide(&mut self, types: &[Type], floor: Depths) {
        let (a, b) = sizes(types);
        for (stack, kept, gap) in [('a', a, self.depths.0 - floor.0 - a), ('b', b, self.depths.1 - floor.1 - b)] {
            if gap > 0 {
                (1..kept).rev().for_each(|slot| self.emit(format!("update_{stack} {slot} {}", slot + gap)));
                self.emit(if kept > 0 { format!("updatepop_{stack} 0 {gap}") } else { format!("pop_{stack} {gap}") });
            }
        }
        self.depths = (floor.0 + a, floor.1 + b);
    }

    pub fn scope(&self) -> Scope {
        Scope {
            depths: self.depths,
            variables: self.variables.clone(),
            spares: self.spares.clone(),
            indices: self.indices.clone(),
            spent: self.spent.clone(),
        }
    }

    fn forget_since(&mut self, scope: &Scope) {
        self.variables.clone_from(&scope.variables);
        self.spares.clone_from(&scope.spares);
        self.indices.clone_from(&scope.indices);
    }

    /// Drops all that came after the scope began, but for the values on top.
    pub fn close(&mut self, scope: &Scope, results: &[Type]) {
        self.slide(results, scope.depths);
        self.forget_since(scope);
    }

    /// Starts a branch that is jumped to from the beginning of the scope.
    pub fn resume(&mut self, label: &str, scope: &Scope) {
        self.place(label);
        self.depths = scope.depths;
        self.spent.clone_from(&scope.spent);
        self.forget_since(scope);
    }

    pub fn jump_to(&mut self, join: &Join) {
        self.close(&join.scope, &join.results);
        self.emit(format!("jmp {}", join.label));
    }

    pub fn arrive(&mut self, Join { label, scope, results }: &Join) {
        let (a, b) = sizes(results);
        self.place(label);
        self.depths = (scope.depths.0 + a, scope.depths.1 + b);
        self.forget_since(scope);
    }

    /// The rest of the scope may run many times, so it cannot take over any unique node from before.
    pub fn lend(&mut self) {
        self.variables.iter_mut().for_each(|variable| variable.is_borrowed = true);
        self.spares.clear();
    }

    pub fn visible(&self) -> Vec<Variable> {
        self.variables.iter().copied().filter(|variable| !self.spent.contains(&variable.id)).collect()
    }

    /// For the rest of the scope, a variable keeps its value and has this type.
    pub fn fix(&mut self, variable: Variable, ty: Type) {
        for own in self.variables.iter_mut().filter(|own| own.id == variable.id) {
            (own.ty, own.is_assignable) = (ty, false);
        }
    }

    pub fn find(&self, site: &mut Site, fits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let mut candidates = self.visible().into_iter().filter(&fits);
        let (prefers_latest, any) = (site.one_in(3), site.favourite(candidates.clone(), |variable| variable.id));
        if prefers_latest { candidates.next_back() } else { any }
    }
}
