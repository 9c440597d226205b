//! Expressions that build thunks: of functions, of selectors, and those that `_system` supplies.

use super::frame::Variable;
use super::functions::Ending;
use super::signature::{Function, Kind};
use super::site::Site;
use super::types::{Basic, Constructor, INT, Shape, TUPLE, Type, sizes, thunk_size};
use super::writer::Generator;

/// Any node that may become a thunk has room for so many of its fields.
pub const SMALL_THUNK_WORDS: usize = 2;

impl Function {
    /// What follows `build` or `fill` in the instruction that makes its thunk.
    pub fn thunk_operands(&self) -> String {
        let (suffix, size) = thunk_size(&self.params);
        format!("{suffix} _ {size} {}", self.label)
    }
}

impl Generator<'_> {
    pub fn suspended(&mut self, site: &mut Site, shape: usize) {
        match site.below(16) {
            0..4 if self.selector(&mut site.part(1), shape) => {}
            4 | 5 if self.lazy_application(&mut site.part(1), shape) => {}
            6 => {
                let params = [Type::Lazy(Basic::Bool as usize), Type::Lazy(shape), Type::Lazy(shape)];
                self.values(site, &params);
                self.frame.apply("build e_system_dif 3 e_system_nif", &params, &[Type::Lazy(shape)]);
            }
            7..12 if shape == Basic::Int as usize => self.cheap_thunk(site),
            _ => {
                let thunk = self.function(&mut site.part(2), Kind::Thunk, &[Type::Strict(shape)]);
                self.thunk(site, &thunk, |this, site| this.values(&mut site.part(2), &thunk.params));
                if site.one_in(8) && !thunk.params.is_empty() {
                    self.change_thunk(site, &thunk);
                }
            }
        }
    }

    /// Pushes the thunk of one operation on lazy Ints, perhaps after a branch. It is cheap enough to be run early.
    fn cheap_thunk(&mut self, site: &mut Site) {
        let (lazy, results) = (Type::Lazy(Basic::Int as usize), vec![Type::Strict(Basic::Int as usize)]);
        let params = site.pick(&[vec![lazy], vec![lazy, lazy], vec![lazy, INT]]);
        let (id, label, held) = (site.id, self.label("f"), params.len());
        let thunk = Function { id, label, kind: Kind::Thunk, params, results, held, counts: false };
        self.define_function(site, &thunk, |this, site, ending| {
            if site.one_in(2) {
                return this.finish_cheaply(site, ending);
            }
            let labels = [this.label("l"), this.label("l")];
            this.push_two_fields(site);
            this.frame.apply(format!("{}; jmp_true {}", site.pick(&["ltI", "eqI"]), labels[1]), &[INT; 2], &[]);
            this.arms(site, &labels, |this, site, _| this.finish_cheaply(site, ending));
        });
        self.thunk(site, &thunk, |this, site| this.values(&mut Site::new(site.bits(), 0), &thunk.params));
    }

    fn push_two_fields(&mut self, site: &mut Site) {
        for _ in 0..2 {
            let field = site.pick(&self.frame.variables);
            self.push_as(field, INT);
        }
    }

    fn finish_cheaply(&mut self, site: &mut Site, ending: Ending) {
        if site.one_in(4) {
            self.frame.push(self.frame.variables[0]);
            return self.frame.leave("jmp_eval_upd", ending.results, ending.roots());
        }
        self.push_two_fields(site);
        let (operation, root) = (site.pick(&["addI", "mulI", "subI; incI"]), ending.root.expect("a thunk has one"));
        self.frame.apply(format!("{operation}; fillI_b 0 {}", self.frame.offset(root)), &[INT; 2], &[INT]);
        self.frame.leave(".d 1 0; rtn", &[], 1);
    }

    /// Pushes a thunk, in a new node or in the room of a unique one.
    pub fn thunk(&mut self, site: &mut Site, thunk: &Function, arguments: impl FnOnce(&mut Self, &mut Site)) {
        let (ty, (a, b)) = (Type::Lazy(thunk.results[0].shape().unwrap()), sizes(&thunk.params));
        let spare = if a + b <= SMALL_THUNK_WORDS { self.spare_for_thunk(site) } else { None };
        match spare {
            Some(node) => self.frame.push(node),
            None if site.one_in(8) => self.frame.apply(format!("create {}", a + b), &[], &[ty]),
            None => {
                arguments(self, site);
                return self.frame.apply(format!("build{}", thunk.thunk_operands()), &thunk.params, &[ty]);
            }
        }
        arguments(self, site);
        self.frame.apply(format!("fill{} {a}", thunk.thunk_operands()), &thunk.params, &[]);
    }

    /// Overwrites some fields of the thunk on top.
    fn change_thunk(&mut self, site: &mut Site, thunk: &Function) {
        let (picked, mask) = self.some_fields(&mut site.small(), &thunk.params);
        let (operands, offset, header) = (thunk.thunk_operands(), sizes(&picked).0, site.below(2));
        self.frame.apply(format!("fillcp{operands} {offset} {header}{mask}"), &picked, &[]);
    }

    /// Pushes a thunk that applies a function, if any gives this shape.
    fn lazy_application(&mut self, site: &mut Site, shape: usize) -> bool {
        let argument = |function: usize| match self.shapes[function] {
            Shape::Function(argument, result) if result == shape => Some([function, argument].map(Type::Lazy)),
            _ => None,
        };
        let candidates = (0..self.shapes.len()).filter_map(argument);
        let Some(params) = site.favourite(candidates, |params| params[0].shape().unwrap() as u64) else { return false };
        self.values(site, &params);
        self.frame.apply("build e_system_dAP 2 e_system_nAP", &params, &[Type::Lazy(shape)]);
        true
    }

    /// The fields of a tuple or record that a selector thunk can stand for, each with the shape of that thunk.
    pub fn selectable(&self, product: usize) -> Vec<(usize, usize)> {
        let fields = self.shapes[product].product().map_or(&[][..], |only| &only.fields);
        let shapes = fields.iter().map(|&field| match field {
            Type::Unboxed(basic) => basic as usize,
            Type::Strict(shape) | Type::Lazy(shape) => shape,
        });
        shapes.enumerate().filter(|field| self.shapes[field.1].is_copyable()).collect()
    }

    /// Pushes a thunk that selects from a tuple or a record, if any has a field of this shape.
    fn selector(&mut self, site: &mut Site, shape: usize) -> bool {
        let fields = (0..self.shapes.len()).flat_map(|product| {
            let fitting = self.selectable(product).into_iter().filter(|field| field.1 == shape);
            fitting.map(move |field| (product, field.0))
        });
        let Some((product, index)) = site.favourite(fields, |field| (field.0 * 100 + field.1) as u64) else {
            return false;
        };
        self.value(site.part(1), Type::Lazy(product));
        self.select_lazily(product, index);
        true
    }

    /// Pushes a thunk for one field of a variable.
    pub fn push_selector(&mut self, variable: Variable, index: usize) {
        self.frame.push(variable);
        self.select_lazily(variable.ty.shape().unwrap(), index);
    }

    fn select_lazily(&mut self, product: usize, index: usize) {
        let only = self.shapes[product].constructors()[0].clone();
        let line = match only.label == TUPLE {
            true => format!("build d_S.{0} -1 n_S.{0}", index + 1),
            false => self.record_selector(&only, index),
        };
        self.frame.emit(line);
    }

    /// Defines a selector, and gives the instruction that builds its thunk.
    fn record_selector(&mut self, record: &Constructor, index: usize) -> String {
        let (label, (a, b), before) = (self.label("select"), sizes(&record.fields), sizes(&record.fields[..index]));
        // The collector finds a word by its number, in which the pointer to the block counts.
        let place = |word: usize| word + usize::from(word > 1 && record.is_split());
        let (arity, result, code) = match record.fields[index] {
            ty @ Type::Unboxed(basic) => {
                let (word, count) = (a + before.1 + 1, sizes(&[ty]).1);
                let result =
                    format!("{} {} {}", basic.descriptor(), place(word), if count > 1 { place(word + 1) } else { 0 });
                let read = format!("push_r_args_b 0 {a} {b} {} {count}; pop_a 1", before.1 + 1);
                (-3, result, format!("{read}; fill{}_b 0 0; pop_b {count}", basic.letter()))
            }
            _ => {
                let read = format!("repl_r_args_a {a} {b} {} 1", before.0 + 1);
                (-4, format!("_ {} 0", place(before.0 + 1)), format!("{read}; jsr_eval 0; fill_a 0 1; pop_a 1"))
            }
        };
        self.define(|this| {
            this.frame.emit(format!(".descs d{label} {label} {result} \"{label}\"; .n {arity} d{label}; .o 1 0"));
            this.frame.place(&label);
            this.frame.emit(format!("push_node _cycle_in_spine 1; jsr_eval 0; {code}; .d 1 0; rtn"));
        });
        format!("build d{label} {arity} {label}")
    }
}
