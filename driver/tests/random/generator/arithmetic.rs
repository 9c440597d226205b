//! Expressions on Ints, Bools, Reals and Chars.

use super::site::Site;
use super::style::Feature;
use super::types::{BOOL, Basic, CHAR, INT, REAL, Type};
use super::writer::{Form, Generator};

impl<'a> Generator<'a> {
    pub fn arithmetic(&mut self, site: &mut Site, basic: Basic) {
        if site.budget == 0 {
            let literal = Self::literal(site, basic);
            return self.frame.apply(format!("push{} {literal}", basic.letter()), &[], &[Type::Unboxed(basic)]);
        }
        let form = match basic {
            Basic::Int => self.int_form(site),
            Basic::Bool => self.bool_form(site),
            Basic::Real => Self::real_form(site),
            Basic::Char => |this: &mut Self, site: &mut Site| this.operate(site, "ItoC", &[INT], CHAR),
        };
        form(self, site);
    }

    pub fn literal(site: &mut Site, basic: Basic) -> String {
        match basic {
            Basic::Int => site.int().to_string(),
            Basic::Bool => site.pick(&["TRUE", "FALSE"]).into(),
            Basic::Real => site.real(),
            Basic::Char => format!("'{}'", site.character()),
        }
    }

    fn int_form(&self, site: &mut Site) -> Form<'a> {
        site.weigh::<Form>(&[
            (10, |this, site| this.operate(site, "addI|addI|subI|subI|mulI|and%|or%|xor%", &[INT, INT], INT)),
            (2, |this, site| this.operate(site, "shiftl%|shiftr%|shiftrU|rotl%|rotr%", &[INT, INT], INT)),
            (2, |this, site| {
                this.operate(site, "negI|incI|decI|not%|clzb|ItoC; CtoI|ccall htonl \"I:I\"", &[INT], INT)
            }),
            (2, |this, site| this.operate(site, "RtoI|entierR|ceilingR|truncateR", &[REAL], INT)),
            (1, |this, site| {
                this.operate(site, "mulUUL; xor%|mulUUL; pop_b 1|addIo; addI|subIo; addI|mulIo; addI", &[INT; 2], INT)
            }),
            (1, |this, site| this.operate(site, "addLU; xor%|subLU; subI", &[INT; 3], INT)),
            (6, Self::with_constant),
            (3, Self::divide),
            (2, Self::checksum),
            (1, |this, site| this.operate(site, "CtoI", &[CHAR], INT)),
            (1, |this, site| this.unknown(site, INT)),
            (self.style.weight(Feature::Guards), Self::guarded_term),
            (self.style.weight(Feature::Strings), Self::string_size),
            (self.style.weight(Feature::Foreign), Self::absorb),
        ])
    }

    fn bool_form(&self, site: &mut Site) -> Form<'a> {
        site.weigh::<Form>(&[
            (8, |this, site| this.operate(site, "eqI|ltI|ltI|ltI; notB|gtI|ltU|gtU|eqI; notB", &[INT, INT], BOOL)),
            (3, |this, site| this.operate(site, "eqR|ltR|gtR|ltR; notB|eqR; notB", &[REAL, REAL], BOOL)),
            (2, |this, site| this.operate(site, "andB|orB|eqB", &[BOOL, BOOL], BOOL)),
            (1, Self::same_node),
            (1, |this, site| this.operate(site, "eqC|ltC|gtC", &[CHAR, CHAR], BOOL)),
            (self.style.weight(Feature::Strings), Self::compare_strings),
            (1, |this, site| this.operate(site, "notB", &[BOOL], BOOL)),
            (1, |this, site| {
                this.operate(
                    site,
                    "addIo; updatepop_b 0 1|subIo; updatepop_b 0 1|mulIo; updatepop_b 0 1",
                    &[INT; 2],
                    BOOL,
                )
            }),
            (5, |this, site| {
                let test = format!("pushI {}; {}", site.int(), site.pick(&["eqI", "ltI", "gtI", "ltU", "gtU"]));
                this.operate(site, &test, &[INT], BOOL);
            }),
        ])
    }

    fn real_form(site: &mut Site) -> Form<'a> {
        site.weigh::<Form>(&[
            (8, |this, site| this.operate(site, "addR|addR|subR|mulR|mulR|divR", &[REAL, REAL], REAL)),
            (2, |this, site| this.operate(site, "mulR; addR|mulR; subR|mulR; negR; addR", &[REAL; 3], REAL)),
            (2, |this, site| this.operate(site, "negR|absR|sqrtR", &[REAL], REAL)),
            (3, |this, site| this.operate(site, "ItoR", &[INT], REAL)),
            (2, Self::real_choice),
        ])
    }

    /// Compares two Reals, and adds to the one in each branch and to the other after them.
    fn real_choice(&mut self, site: &mut Site) {
        let scope = self.frame.scope();
        self.values(site, &[REAL; 2]);
        let operands = self.frame.top(site, &[REAL; 2]);
        let push_sum = |this: &mut Self, site: &mut Site, operand| {
            this.frame.push(operand);
            this.frame.emit(format!("pushR {}; {}", site.real(), site.pick(&["addR", "subR"])));
        };
        let (join, labels) = (self.join(&[REAL]), [self.label("l"), self.label("l")]);
        operands.iter().for_each(|&operand| self.frame.push(operand));
        self.frame.apply(format!("ltR; jmp_true {}", labels[1]), &[REAL; 2], &[]);
        self.arms(site, &labels, |this, site, _| {
            push_sum(this, site, operands[0]);
            this.frame.jump_to(&join);
        });
        self.frame.arrive(&join);
        push_sum(self, site, operands[1]);
        self.frame.apply("mulR", &[REAL; 2], &[REAL]);
        self.frame.close(&scope, &[REAL]);
    }

    /// Applies one of the operations, which bars separate, to new operands.
    fn operate(&mut self, site: &mut Site, operations: &str, operands: &[Type], result: Type) {
        let operation = site.pick(&operations.split('|').collect::<Vec<_>>());
        self.values(site, operands);
        self.frame.apply(operation, operands, &[result]);
    }

    fn with_constant(&mut self, site: &mut Site) {
        let (constant, operations) = match site.one_in(2) {
            true => (site.below(34) as i32, "shiftl%|shiftr%|shiftrU|rotr%|mulI"),
            false => (site.int(), "addI|subI|mulI|and%|or%|xor%"),
        };
        self.frame.apply(format!("pushI {constant}"), &[], &[INT]);
        self.value(site.part(1), INT);
        self.frame.apply(site.pick(&operations.split('|').collect::<Vec<_>>()), &[INT], &[]);
    }

    /// Now and then the divisor may be zero.
    fn divide(&mut self, site: &mut Site) {
        if site.one_in(2) {
            self.frame.apply(format!("pushI {}", Some(site.int()).filter(|&int| int != 0).unwrap_or(7)), &[], &[INT]);
        } else {
            let nonzero = format!("pushI {}; or%", site.weigh(&[(1, 0), (8, 1), (4, 4)]));
            self.operate(&mut site.part(2), &nonzero, &[INT], INT);
        }
        self.value(site.part(2), INT);
        self.frame.apply(
            site.pick(&["divI", "divI", "remI", "remI", "floordivI", "modI", "divU", "remU"]),
            &[INT],
            &[],
        );
    }
}
