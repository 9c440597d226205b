//! The program being written, and the steps that all forms are made of. Each area adds its forms in a file of its own.

use std::collections::{BTreeSet, HashMap};

use super::frame::{Frame, Variable};
use super::signature::Function;
use super::site::Site;
use super::style::{Feature, Style};
use super::types::{INT, REAL, Shape, Type};

const HEADER: &str = ".comp 920 000000000000000\n.start main\n.endinfo\n.module m \"main\"\n";
const SYSTEM_DESCRIPTORS: &str = "INT BOOL REAL CHAR ARRAY _Tuple _Nil _Cons _Consi _Consr e_system_dAP e_system_dif \
                                  d_S.1 d_S.2 d_S.3 d_S.4 d_S.5 d_S.6";
const SYSTEM_CODE: &str =
    "_cycle_in_spine _hnf _match_error e_system_nAP e_system_nif n_S.1 n_S.2 n_S.3 n_S.4 n_S.5 n_S.6";

/// Writes a value, of a type that its caller knows.
pub type Form<'a> = fn(&mut Generator<'a>, &mut Site);

pub struct Generator<'a> {
    pruned: &'a BTreeSet<u64>,
    pub sites: Vec<u64>,
    pub style: Style,
    /// The declarations, and the functions that are finished.
    pub text: String,
    labels: usize,
    pub shapes: Vec<Shape>,
    /// Only finished functions are called, so all recursion is by a counter.
    pub functions: Vec<Function>,
    /// By shape, the function that gives a node's checksum.
    pub digests: HashMap<usize, String>,
    pub frame: Frame,
    /// Whether the code being written runs over and over, so that it must not take long itself.
    pub is_repeated: bool,
}

impl<'a> Generator<'a> {
    pub fn write_program(pruned: &'a BTreeSet<u64>, site: &mut Site) -> Self {
        let descriptors = SYSTEM_DESCRIPTORS.split_whitespace().map(|label| format!(".impdesc {label}\n"));
        let code = SYSTEM_CODE.split_whitespace().map(|label| format!(".implab {label}\n"));
        let mut generator = Self {
            pruned,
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
        generator.define(|generator| generator.start(site));
        generator
    }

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

    pub fn print(&mut self) {
        self.frame.apply("print_int; print \" \"", &[INT], &[]);
    }

    pub fn label(&mut self, prefix: &str) -> String {
        self.labels += 1;
        format!("{prefix}{}", self.labels)
    }

    /// Whether a site is not pruned.
    pub fn keeps(&mut self, site: &Site) -> bool {
        let is_kept = !self.pruned.contains(&site.id);
        self.sites.extend(is_kept.then_some(site.id));
        is_kept
    }

    /// Whether a site gets more than the least.
    pub fn grows(&mut self, site: &mut Site) -> bool {
        if site.budget > 0 && !self.keeps(site) {
            site.budget = 0;
        }
        site.budget > 0
    }

    pub fn optional(&mut self, mut site: Site, write: impl FnOnce(&mut Self, &mut Site)) {
        if self.keeps(&site) {
            write(self, &mut site);
        }
    }

    /// Writes another function, and then goes on with this one.
    pub fn define(&mut self, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.frame);
        write(self);
        self.text.extend(["\n", &std::mem::replace(&mut self.frame, outer).text]);
    }

    /// Writes the body of a loop or a recursion.
    pub fn repeated(&mut self, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_repeated, true);
        write(self);
        self.is_repeated = outer;
    }

    /// Pushes a value.
    pub fn value(&mut self, mut site: Site, ty: Type) {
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
    pub fn values(&mut self, site: &mut Site, types: &[Type]) {
        let parts: Vec<_> = types.iter().map(|&ty| (site.part(types.len()), ty)).collect();
        parts.into_iter().rev().for_each(|(site, ty)| self.value(site, ty));
    }

    /// Pushes a variable, or a value without any computation to speak of.
    pub fn leaf(&mut self, site: &mut Site, ty: Type) {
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
    pub fn push_as(&mut self, variable: Variable, ty: Type) {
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
    pub fn compute(&mut self, site: &mut Site, ty: Type) {
        match ty {
            Type::Unboxed(basic) => self.arithmetic(site, basic),
            Type::Lazy(shape) if site.budget > 0 && site.below(5) <= 2 * self.style.weight(Feature::Thunks) => {
                self.suspended(site, shape)
            }
            Type::Strict(shape) | Type::Lazy(shape) => self.evaluated(site, shape),
        }
    }
}
