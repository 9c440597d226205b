//! The checksums that make values count.

use super::frame::Variable;
use super::site::Site;
use super::types::{Basic, INT, REAL, Shape, Type};
use super::writer::Generator;

/// How many levels of a structure its checksum covers.
const DIGEST_DEPTH: usize = 3;

impl Generator<'_> {
    /// Pushes an Int that depends on many variables, which keeps them all alive up to here.
    pub fn checksum(&mut self, site: &mut Site) {
        let salt = site.bits();
        self.frame.apply("pushI 1", &[], &[INT]);
        for variable in self.frame.visible() {
            let mut site = Site::new(variable.id ^ salt, 0);
            if !site.one_in(3) && self.keeps(&site) {
                self.digest(&mut site, variable);
                self.mix();
            }
        }
    }

    /// Makes one Int of two.
    pub fn mix(&mut self) {
        self.frame.apply("pushI 5; push_b 2; rotl%; addI; updatepop_b 0 1", &[INT], &[]);
    }

    /// Pushes the checksum of a variable.
    pub fn digest(&mut self, site: &mut Site, variable: Variable) {
        self.digest_to(site, variable, |this| this.frame.apply(format!("pushI {DIGEST_DEPTH}"), &[], &[INT]));
    }

    fn digest_to(&mut self, site: &mut Site, variable: Variable, push_depth: impl Fn(&mut Self)) {
        match (variable.ty, variable.ty.shape().map(|shape| &self.shapes[shape])) {
            (Type::Unboxed(basic), _) | (_, Some(&Shape::Boxed(basic))) => {
                self.push_as(variable, Type::Unboxed(basic));
                if basic == Basic::Real {
                    self.digest_real();
                }
            }
            (Type::Strict(shape) | Type::Lazy(shape), _) => {
                let label = self.digest_function(site, shape);
                push_depth(self);
                self.frame.push(variable);
                self.frame.call(&format!("jsr {label}"), &[Type::Lazy(shape), INT], &[INT]);
            }
        }
    }

    /// All bits count, except those of a NaN, which processors do not agree on.
    fn digest_real(&mut self) {
        self.frame.apply("push_b 1; push_b 1; push_b 1; push_b 1; eqR; negI", &[], &[INT]);
        self.frame.apply("push_b 2; push_b 2; subI; and%; updatepop_b 0 2", &[INT, REAL], &[INT]);
    }

    fn digest_function(&mut self, site: &mut Site, shape: usize) -> String {
        if let Some(label) = self.digests.get(&shape) {
            return label.clone();
        }
        let (label, deeper, params) = (self.label("digest"), self.label("l"), [Type::Lazy(shape), INT]);
        self.digests.insert(shape, label.clone());
        let site = &mut Site::new(shape as u64, site.budget);
        self.define(|this| {
            this.frame.entry(&label, &params);
            let [node, depth] = this.frame.top(site, &params)[..] else { unreachable!() };
            this.frame.emit(format!("eqI_b 0 0; jmp_false {deeper}; pop_a 1; .d 0 1 i; rtn"));
            this.frame.place(&deeper);
            this.frame.emit("decI; jsr_eval 0");
            if this.shapes[shape].element().is_some() {
                return this.digest_elements(site, node, depth);
            }
            this.open(site, node, &mut |this, site, parts| {
                this.digest_parts(site, parts, depth);
                this.frame.leave(".d 0 1 i; rtn", &[INT], 0);
            });
        });
        label
    }

    /// Pushes the checksum of the values on top.
    fn digest_parts(&mut self, site: &mut Site, parts: &[Type], depth: Variable) {
        let parts = self.frame.top(site, parts);
        self.frame.apply(format!("pushI {}", site.below(100)), &[], &[INT]);
        for part in parts {
            self.digest_to(site, part, |this| this.frame.push(depth));
            self.mix();
        }
    }

    fn digest_elements(&mut self, site: &mut Site, array: Variable, depth: Variable) {
        let (head, done) = (self.label("l"), self.label("l"));
        self.push_size(array);
        self.frame.apply("push_b 0", &[], &[INT]);
        let [index, sum] = self.frame.top(site, &[INT, INT])[..] else { unreachable!() };
        self.frame.place(&head);
        self.frame.emit(format!("eqI_b 0 0; jmp_true {done}; decI"));
        let body = self.frame.scope();
        self.frame.push(index);
        let parts = self.select_at_top(array);
        self.digest_parts(site, &parts, depth);
        self.frame.push(sum);
        self.mix();
        self.frame.assign(sum);
        self.frame.close(&body, &[]);
        self.frame.emit(format!("jmp {head}"));
        self.frame.place(&done);
        self.frame.push(sum);
        self.frame.leave(".d 0 1 i; rtn", &[INT], 0);
    }
}
