//! Random programs of 64-bit ABC, with the output that they must have. They need no Clean compiler, and mix slots
//! and records more freely than one does.

use fastrand::Rng;

const RECORDS: usize = 16;
const STEPS: usize = 400;
/// Below this many slots the stack grows, and above it shrinks.
const USUAL_DEPTH: usize = 10;

#[derive(Clone, Copy)]
struct Slot {
    is_real: bool,
    number: u16,
}

impl Slot {
    /// A Real has bits in both of its words.
    fn text(self) -> String {
        format!("{}{}", self.number, if self.is_real { ".1" } else { "" })
    }
}

/// The unboxed fields of a record: whether each is a Real.
type Shape = Vec<bool>;

fn letters(shape: &[bool]) -> String {
    shape.iter().map(|&is_real| if is_real { 'r' } else { 'i' }).collect()
}

#[derive(Clone)]
struct Record {
    label: String,
    pointers: usize,
    shape: Shape,
}

impl Record {
    fn sizes(&self) -> String {
        format!("{} {}", self.pointers, self.shape.len())
    }
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    records: Vec<Record>,
    /// The B stack, top first.
    stack: Vec<Slot>,
    declarations: String,
    code: String,
    output: String,
}

/// The module `main`, and its output.
pub fn random(seed: u64) -> (String, String) {
    let mut generator = Generator { rng: Rng::with_seed(seed), ..Generator::default() };
    (0..RECORDS).for_each(|number| generator.declare_record(number));
    (0..STEPS).for_each(|step| generator.step(step));
    let Generator { declarations, code, output, stack, .. } = generator;
    (module(&declarations, &format!("{code}\tpop_b {}\n\tpushI 0\n", stack.len())), output + "0\n")
}

/// A main module whose result is the Int that its code leaves.
pub fn module(declarations: &str, code: &str) -> String {
    format!(
        ".comp 920 000000000010000\n.start start\n.endinfo\n.module m \"main\"\n{declarations}.export start\n\
         .o 0 0\nstart\n\tbuild _ 0 entry\n.d 1 0\n\tjmp _driver\n\
         .n 0 _\n.o 1 0\nentry\n\tpush_node _cycle_in_spine 0\n{code}\tfillI_b 0 0\n\tpop_b 1\n.d 1 0\n\trtn\n"
    )
}

fn print_top(is_real: bool) -> String {
    format!("\tprint_{}\n\tprint \" \"\n", if is_real { "real" } else { "int" })
}

impl Generator {
    fn emit(&mut self, instruction: impl AsRef<str>) {
        self.code += &format!("\t{}\n", instruction.as_ref());
    }

    fn shape(&mut self) -> Shape {
        (0..self.rng.usize(1..=3)).map(|_| self.rng.bool()).collect()
    }

    fn declare_record(&mut self, number: usize) {
        let record = Record { label: format!("r{number}"), pointers: self.rng.usize(..=2), shape: self.shape() };
        let types = letters(&record.shape) + &"a".repeat(record.pointers);
        self.declarations += &format!(".record {0} {types} {1} \"{0}\"\n", record.label, record.sizes());
        self.records.push(record);
    }

    fn step(&mut self, step: usize) {
        if self.stack.len() < 2 {
            let shape = self.shape();
            return self.push_all(&shape);
        }
        let [from, to] = [(); 2].map(|()| self.rng.usize(..self.stack.len()));
        match self.rng.u8(..12) {
            0 | 1 => {
                self.emit(format!("update_b {from} {to}"));
                self.stack[to] = self.stack[from];
            }
            2 | 3 => self.print(from),
            4 if self.rng.bool() => self.dead_slot(step, from, to),
            4 => {
                // Both ways arrive with the same slots.
                self.emit(format!("pushB TRUE\n\tjmp_false join{step}"));
                self.print(from);
                self.code += &format!("join{step}\n");
            }
            _ if self.stack.len() > USUAL_DEPTH => {
                self.emit(format!("updatepop_b {from} {to}"));
                self.stack[to] = self.stack[from];
                self.stack.drain(..to);
            }
            5 => self.thunk(step),
            6 => self.caf(step),
            7 => self.array(),
            _ => self.record(),
        }
    }

    /// Two ways meet with a slot that may differ in width, and that is then overwritten.
    fn dead_slot(&mut self, step: usize, from: usize, dead: usize) {
        let ([first, second], jumps) = ([(); 2].map(|()| ["I 1", "R 1.5"][self.rng.usize(..2)]), self.rng.bool());
        let spoil = |constant| format!("push{constant}\n\tupdate_b 0 {}\n\tpop_b 1", dead + 2);
        self.emit(format!("push_b {from}\n\t{}", spoil(first)));
        self.emit(format!(
            "pushB {}\n\tjmp_true join{step}\n\t{}",
            if jumps { "TRUE" } else { "FALSE" },
            spoil(second)
        ));
        self.code += &format!("join{step}\n");
        self.emit(format!("update_b 0 {}\n\tpop_b 1", dead + 1));
        self.stack[dead] = self.stack[from];
    }

    fn print(&mut self, offset: usize) {
        self.emit(format!("push_b {offset}"));
        self.code += &print_top(self.stack[offset].is_real);
        self.output += &(self.stack[offset].text() + " ");
    }

    /// Pushes a copy of a slot, or a constant, for each field.
    fn push_all(&mut self, shape: &[bool]) {
        for &is_real in shape.iter().rev() {
            let offset = self.rng.usize(..USUAL_DEPTH);
            let old = self.stack.get(offset).copied().filter(|slot| slot.is_real == is_real);
            let slot = old.unwrap_or(Slot { is_real, number: self.rng.u16(..) });
            let constant = format!("push{} {}", if is_real { 'R' } else { 'I' }, slot.text());
            self.emit(old.map_or(constant, |_| format!("push_b {offset}")));
            self.stack.insert(0, slot);
        }
    }

    /// Pushes values for the next instruction to pop.
    fn arguments(&mut self, shape: &[bool]) -> Vec<Slot> {
        self.push_all(shape);
        self.stack.drain(..shape.len()).collect()
    }

    /// The same, with an Int node for each pointer, which holds the pointer's number.
    fn fields(&mut self, record: &Record) -> Vec<Slot> {
        (1..=record.pointers).rev().for_each(|number| self.emit(format!("buildI {number}")));
        self.arguments(&record.shape)
    }

    fn pushed(&mut self, slots: &[Slot]) {
        self.stack.splice(..0, slots.iter().copied());
    }

    fn print_pointers(&mut self, count: usize) {
        for number in 1..=count {
            self.emit("pushI_a 0\n\tpop_a 1\n\tprint_int");
            self.output += &number.to_string();
        }
    }

    /// Builds a record, perhaps changes it, and reads some of it without its descriptor.
    fn record(&mut self) {
        let record = self.rng.choice(&self.records).unwrap().clone();
        let (label, sizes, pointers) = (&record.label, record.sizes(), record.pointers);
        let mut fields = self.fields(&record);
        match self.rng.bool() {
            true => self.emit(format!("buildhr {label} {sizes}")),
            false => {
                self.emit(format!("pushR 0.1\n\tbuild_r {label} {sizes} 0 1\n\tpop_b {}", fields.len() + 1));
                self.emit(format!("updatepop_a 0 {pointers}"));
            }
        }
        let index = self.rng.usize(..fields.len());
        if self.rng.bool() {
            fields[index] = self.arguments(&record.shape[index..=index])[0];
            let (words, mask) = (pointers + fields.len(), "0".repeat(1 + pointers + index));
            self.emit(format!("fill{}_r {label} {sizes} 0 {mask}1", if words > 2 { 2 } else { 1 }));
        }
        if self.rng.bool() {
            let count = self.rng.usize(1..=fields.len() - index);
            self.emit(format!("push_r_args_b 0 {sizes} {} {count}", index + 1));
            self.pushed(&fields[index..index + count]);
        }
        self.emit(format!("repl_r_args {sizes}"));
        self.pushed(&fields);
        self.print_pointers(pointers);
    }

    /// Makes and evaluates a thunk that prints its arguments.
    fn thunk(&mut self, step: usize) {
        let shape = self.shape();
        let (size, prints) = (shape.len(), shape.iter().map(|&is_real| print_top(is_real)).collect::<String>());
        self.declarations += &format!(
            ".nu 0 {size} _\n.o 1 0\nn{step}\n\tpush_node_u _cycle_in_spine 0 {size}\n{prints}\tfillI 0 0\n.d 1 0\n\trtn\n"
        );
        let arguments = self.arguments(&shape);
        match size <= 2 && self.rng.bool() {
            true => self.emit(format!("create\n\tfill_u _ 0 {size} n{step} 0")),
            false => self.emit(format!("build_u _ 0 {size} n{step}")),
        }
        self.emit("jsr_eval 0\n\tpop_a 1");
        self.output.extend(arguments.iter().map(|slot| slot.text() + " "));
    }

    fn caf(&mut self, step: usize) {
        let shape = self.shape();
        let (size, values) = (shape.len(), self.arguments(&shape));
        self.declarations += &format!(".caf c{step} 0 {size}\n");
        self.emit(format!("fillcaf c{step} 0 {size}\n\tpop_b {size}\n\tpushcaf c{step} 0 {size}"));
        self.pushed(&values);
    }

    /// Makes an array of two records, changes the second, and reads one.
    fn array(&mut self) {
        let reals = Record { label: "REAL".into(), pointers: 0, shape: vec![true] };
        let record = self.records.get(self.rng.usize(..RECORDS * 5 / 4)).cloned().unwrap_or(reals);
        let element = format!("{} {}", record.label, record.sizes());
        let first = self.fields(&record);
        self.emit(format!("pushI 2\n\tcreate_array {element}"));
        let second = self.fields(&record);
        self.emit(format!("push_a {}\n\tpushI 1\n\tupdate {element}\n\tpop_a 1", record.pointers));
        let index = self.rng.usize(..2);
        self.emit(format!("pushI {index}\n\tselect {element}"));
        self.pushed(&[first, second][index]);
        self.print_pointers(record.pointers);
    }
}
