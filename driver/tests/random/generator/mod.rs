//! Writes a random, well-typed ABC program that prints checksums of what it computes.
//!
//! A program keeps to what compiled Clean guarantees, and to no more:
//!
//! - Boxes, partial applications, dictionaries and shared strings are never overwritten.
//! - What is updated through aliases (a cell or an array) is never copied by `fill_a`.
//! - Any other node is overwritten only by its one owner: see `unique`.
//! - A node of a strict type is evaluated by the time that it is read. Until then it may be unfilled: see `cycles`.
//!
//! A blank line ends each definition, and control never falls through one.

mod arithmetic;
mod arrays;
mod branches;
mod cells;
mod checksums;
mod cycles;
mod foreign;
mod frame;
mod functions;
mod guards;
mod loops;
mod nodes;
mod shapes;
mod site;
mod statements;
mod streams;
mod strings;
mod style;
mod thunks;
mod types;
mod unique;

use std::collections::{BTreeSet, HashMap};

use frame::{Frame, Variable};
use functions::Function;
use site::Site;
use style::{Feature, Style};
use types::{INT, REAL, Shape, Type};

pub use statements::{EVALUATED, PERHAPS_EVALUATED};

const HEADER: &str = ".comp 920 000000000000000\n.start main\n.endinfo\n.module m \"main\"\n";
const SYSTEM_DESCRIPTORS: &str = "INT BOOL REAL CHAR ARRAY _Tuple _Nil _Cons _Consi _Consr e_system_dAP e_system_dif \
                                  d_S.1 d_S.2 d_S.3 d_S.4 d_S.5 d_S.6";
const SYSTEM_CODE: &str =
    "_cycle_in_spine _hnf _match_error e_system_nAP e_system_nif n_S.1 n_S.2 n_S.3 n_S.4 n_S.5 n_S.6";

/// All that decides a program.
#[derive(Clone, Default)]
pub struct Recipe {
    pub seed: u64,
    /// The sites that get nothing, or the least that their type allows.
    pub pruned: BTreeSet<u64>,
}

pub struct Program {
    pub text: String,
    /// The sites that could be pruned, each before its parts.
    pub sites: Vec<u64>,
}

/// Writes a value, of a type that its caller knows.
type Form<'a> = fn(&mut Generator<'a>, &mut Site);

struct Generator<'a> {
    pruned: &'a BTreeSet<u64>,
    sites: Vec<u64>,
    style: Style,
    /// The declarations, and the functions that are finished.
    text: String,
    labels: usize,
    shapes: Vec<Shape>,
    /// Only finished functions are called, so all recursion is by a counter.
    functions: Vec<Function>,
    /// By shape, the function that gives a node's checksum.
    digests: HashMap<usize, String>,
    frame: Frame,
    /// Whether the code being written runs over and over, so that it must not take long itself.
    is_repeated: bool,
}

impl Recipe {
    pub fn generate(&self) -> Program {
        let mut site = Site::new(self.seed, 0);
        site.budget = site.pick(&[40, 80, 160, 320]);
        let descriptors = SYSTEM_DESCRIPTORS.split_whitespace().map(|label| format!(".impdesc {label}\n"));
        let code = SYSTEM_CODE.split_whitespace().map(|label| format!(".implab {label}\n"));
        let mut generator = Generator {
            pruned: &self.pruned,
            sites: Vec::new(),
            style: Style::new(&mut site.part(1)),
            text: [HEADER.into()].into_iter().chain(descriptors).chain(code).collect(),
            labels: 0,
            shapes: Vec::new(),
            functions: Vec::new(),
            digests: HashMap::new(),
            frame: Frame::default(),
            is_repeated: false,
        };
        generator.invent_shapes(&mut site.part(1));
        generator.define(|generator| generator.start(&mut site));
        Program { text: generator.text, sites: generator.sites }
    }
}

impl Generator<'_> {
    fn start(&mut self, site: &mut Site) {
        self.frame.emit(".export main");
        self.frame.entry("main", &[]);
        for ty in [INT, INT, INT, REAL] {
            self.optional(site.part(1), |this, site| {
                this.unknown(site, ty);
                this.frame.declare(site, &[ty]);
            });
        }
        self.statements(&mut site.part(2));
        for _ in 0..2 {
            self.optional(site.part(3), Self::bind_results);
        }
        for variable in self.frame.visible() {
            self.optional(Site::new(variable.id, 0), |this, site| {
                this.digest(site, variable);
                this.print();
            });
        }
        self.frame.leave(".d 0 0; rtn", &[], 0);
    }

    fn print(&mut self) {
        self.frame.apply("print_int; print \" \"", &[INT], &[]);
    }

    fn label(&mut self, prefix: &str) -> String {
        self.labels += 1;
        format!("{prefix}{}", self.labels)
    }

    /// Whether a site is not pruned.
    fn keeps(&mut self, site: &Site) -> bool {
        let is_kept = !self.pruned.contains(&site.id);
        self.sites.extend(is_kept.then_some(site.id));
        is_kept
    }

    /// Whether a site gets more than the least.
    fn grows(&mut self, site: &mut Site) -> bool {
        if site.budget > 0 && !self.keeps(site) {
            site.budget = 0;
        }
        site.budget > 0
    }

    fn optional(&mut self, mut site: Site, write: impl FnOnce(&mut Self, &mut Site)) {
        if self.keeps(&site) {
            write(self, &mut site);
        }
    }

    /// Writes another function, and then goes on with this one.
    fn define(&mut self, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.frame);
        write(self);
        self.text.extend(["\n", &std::mem::replace(&mut self.frame, outer).text]);
    }

    /// Writes the body of a loop or a recursion.
    fn repeated(&mut self, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_repeated, true);
        write(self);
        self.is_repeated = outer;
    }

    /// Pushes a value.
    fn value(&mut self, mut site: Site, ty: Type) {
        let site = &mut site;
        if !self.grows(site) {
            return self.leaf(site, ty);
        }
        match site.below(20) {
            0 => self.leaf(site, ty),
            17.. if ty.shape().is_some() => self.leaf(site, ty),
            1 | 2 => self.choose(site, &[ty]),
            3 | 4 if site.budget > 2 => self.call(site, &[ty]),
            5..8 if self.take_apart(&mut site.part(1), ty) => {}
            8..14 if self.frame.recursion.as_ref().is_some_and(|(own, _)| own.results == [ty]) => self.recur(site),
            _ => self.compute(site, ty),
        }
    }

    /// Pushes values, the first on top.
    fn values(&mut self, site: &mut Site, types: &[Type]) {
        let parts: Vec<_> = types.iter().map(|&ty| (site.part(types.len()), ty)).collect();
        parts.into_iter().rev().for_each(|(site, ty)| self.value(site, ty));
    }

    /// Pushes a variable, or a value without any computation to speak of.
    fn leaf(&mut self, site: &mut Site, ty: Type) {
        site.budget = 0;
        if site.one_in(4) && self.take_apart(site, ty) {
            return;
        }
        let found = self.frame.find(site, |variable| variable.ty.yields(ty) && self.may_pass_on(variable));
        match found.filter(|_| !site.one_in(if ty.shape().is_some() { 8 } else { 4 })) {
            Some(variable) => self.pass_on(variable, ty),
            None => self.compute(site, ty),
        }
    }

    /// Pushes a variable, evaluated and unboxed as far as `ty` asks.
    fn push_as(&mut self, variable: Variable, ty: Type) {
        let offset = self.frame.offset(variable);
        if matches!(variable.ty, Type::Lazy(_)) && variable.ty != ty {
            self.frame.emit(format!("jsr_eval {offset}"));
        }
        match ty {
            Type::Unboxed(basic) if variable.ty != ty => {
                self.frame.apply(format!("push{}_a {offset}", basic.letter()), &[], &[ty])
            }
            _ => self.frame.push(variable),
        }
    }

    /// Where there are few thunks, an analysis may wrongly find none.
    fn compute(&mut self, site: &mut Site, ty: Type) {
        match ty {
            Type::Unboxed(basic) => self.arithmetic(site, basic),
            Type::Lazy(shape) if site.budget > 0 && site.below(5) <= 2 * self.style.weight(Feature::Thunks) => {
                self.suspended(site, shape)
            }
            Type::Strict(shape) | Type::Lazy(shape) => self.evaluated(site, shape),
        }
    }
}
