//! Random Clean programs of two modules, with the output that they must have.
//!
//! Each expression is made together with a closure that evaluates it. The compiler's own strictness analysis then
//! decides what is unboxed, and which calls become thunks with unboxed arguments.

use std::rc::Rc;

use fastrand::Rng;

use crate::clean_types::{Field, Form, Type, Value, joined, random_types};

const TYPES: usize = 14;
const FUNCTIONS: usize = 24;
const DEPTH: u32 = 3;
/// Calls in one function. It bounds the time that a program takes.
const MOST_CALLS: u32 = 2;
const IMPORTS: &str = "import StdEnv, StdStrictLists, _SystemStrictMaybes;\n";
/// Its argument is lazy, as far as the compiler can see.
const DELAY: [&str; 2] = ["delay :: Int a -> a", "delay n x = if (n == 0) x (abort \"\")"];

pub struct Program {
    /// The name and text of each file. The main module is `main`.
    pub files: [(&'static str, String); 3],
    pub output: String,
}

/// Takes the values of the variables in scope.
type Meaning = Rc<dyn Fn(&[Value]) -> Value>;

struct Expression {
    text: String,
    meaning: Meaning,
}

fn expression(text: String, meaning: impl Fn(&[Value]) -> Value + 'static) -> Expression {
    Expression { text, meaning: Rc::new(meaning) }
}

fn texts(expressions: &[Expression]) -> Vec<String> {
    expressions.iter().map(|expression| expression.text.clone()).collect()
}

fn values(expressions: &[Expression], scope: &[Value]) -> Vec<Value> {
    expressions.iter().map(|expression| (expression.meaning)(scope)).collect()
}

fn variables(indices: std::ops::Range<usize>) -> Vec<String> {
    indices.map(|index| format!("v{index}")).collect()
}

#[derive(Clone)]
struct Function {
    number: usize,
    parameters: Vec<Field>,
    result: Rc<Type>,
    meaning: Meaning,
}

struct Generator {
    rng: Rng,
    types: Vec<Rc<Type>>,
    functions: Vec<Function>,
    /// The type of each variable.
    scope: Vec<Rc<Type>>,
    calls_left: u32,
}

pub fn random(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    let types = random_types(TYPES, &mut rng);
    let mut exported: Vec<_> = types.iter().flat_map(|ty| ty.functions()).chain([DELAY.map(String::from)]).collect();
    let definitions = joined(types.iter().filter_map(|ty| ty.definition()), ";\n");
    let mut generator = Generator { rng, types, functions: Vec::new(), scope: Vec::new(), calls_left: 0 };
    exported.extend((0..FUNCTIONS / 2).map(|_| generator.function()));
    let local: Vec<_> = (0..FUNCTIONS / 2).map(|_| generator.function()).collect();

    generator.scope.clear();
    let (mut results, mut output) = (Vec::new(), Vec::new());
    for function in generator.functions.clone() {
        let call = generator.call(&function, 0);
        results.push(format!("flat{} {}", function.result.number, call.text));
        output.extend((call.meaning)(&[]).flat());
    }
    let types = joined(exported.iter().map(|[ty, _]| ty.clone()), ";\n");
    let start = format!("Start = flatten [{}];\n", results.join(", "));
    Program {
        files: [
            ("Lib.dcl", format!("definition module Lib;\n{IMPORTS}{definitions};\n{types};\n")),
            ("Lib.icl", format!("implementation module Lib;\n{IMPORTS}{};\n", exported.concat().join(";\n"))),
            ("main.icl", format!("module main;\nimport Lib;\n{};\n{start}", local.concat().join(";\n"))),
        ],
        output: format!("[{}]\n", joined(output.iter().map(i32::to_string), ",")),
    }
}

impl Generator {
    fn any_type(&mut self) -> Rc<Type> {
        self.types[self.rng.usize(..self.types.len())].clone()
    }

    /// Its type and its rule. One without parameters is a CAF.
    fn function(&mut self) -> [String; 2] {
        let mut parameters: Vec<_> =
            (0..self.rng.usize(..=4)).map(|_| Field::random(&self.types, &mut self.rng)).collect();
        parameters.iter_mut().take(1).for_each(|first| first.of = self.any_type());
        let (number, result) = (self.functions.len(), Field::random(&self.types, &mut self.rng).of);
        (self.scope, self.calls_left) = (parameters.iter().map(|field| field.of.clone()).collect(), MOST_CALLS);
        let body = self.of_type(&result, DEPTH);
        let (arrow, defines) = if parameters.is_empty() { ("", "=:") } else { ("->", "=") };
        let texts = [
            format!("g{number} :: {} {arrow} {}", joined(parameters.iter().map(Field::text), " "), result.text(true)),
            format!("g{number} {} {defines} {}", variables(0..parameters.len()).join(" "), body.text),
        ];
        self.functions.push(Function { number, parameters, result, meaning: body.meaning });
        texts
    }

    fn of_type(&mut self, ty: &Rc<Type>, depth: u32) -> Expression {
        let Some(depth) = depth.checked_sub(1) else { return self.variable(ty).unwrap_or_else(|| self.fresh(ty, 0)) };
        let chosen = match self.rng.u8(..10) {
            0 | 1 => self.any_call(ty, depth),
            2 | 3 => self.case(ty, depth),
            4 | 5 => self.selection(ty, depth),
            6 => Some(self.conditional(ty, depth)),
            7 => {
                let Expression { text, meaning } = self.of_type(ty, depth);
                Some(Expression { text: format!("(delay 0 {text})"), meaning })
            }
            _ => self.arithmetic(ty, depth).or_else(|| self.update(ty, depth)),
        };
        chosen.unwrap_or_else(|| self.fresh(ty, depth))
    }

    fn each(&mut self, fields: &[Field], depth: u32) -> Vec<Expression> {
        fields.iter().map(|field| self.of_type(&field.of, depth)).collect()
    }

    fn variable(&mut self, ty: &Rc<Type>) -> Option<Expression> {
        let fitting: Vec<_> = (0..self.scope.len()).filter(|&index| self.scope[index].number == ty.number).collect();
        let index = self.rng.choice(fitting)?;
        Some(expression(format!("v{index}"), move |scope| scope[index].clone()))
    }

    /// A literal, or a constructor.
    fn fresh(&mut self, ty: &Rc<Type>, depth: u32) -> Expression {
        let int = self.rng.i32(0..1000);
        let real = f64::from(int) / 7.0;
        match ty.form {
            Form::Int => expression(int.to_string(), move |_| Value::Int(int)),
            Form::Real => expression(format!("{real:?}"), move |_| Value::Real(real)),
            _ => {
                let variant = self.rng.usize(..ty.variants.len());
                let fields = self.each(&ty.variants[variant], depth);
                expression(ty.with(variant, &texts(&fields)), move |scope| Value::Node(variant, values(&fields, scope)))
            }
        }
    }

    fn arithmetic(&mut self, ty: &Rc<Type>, depth: u32) -> Option<Expression> {
        let form = Some(ty.form).filter(|form| matches!(form, Form::Int | Form::Real))?;
        let operands = [0, 1].map(|number| self.of_type(&self.types[number].clone(), depth));
        let [int, real] = operands.each_ref().map(|operand| &operand.text);
        let text = match form {
            Form::Int => format!("({int} - entier {real})"),
            _ => format!("(toReal ({int} rem 1000) - {real})"),
        };
        Some(expression(text, move |scope| {
            let (int, real) = ((operands[0].meaning)(scope).int(), (operands[1].meaning)(scope).real());
            match form {
                Form::Int => Value::Int(int.wrapping_sub(real.floor() as i32)),
                _ => Value::Real(f64::from(int % 1000) - real),
            }
        }))
    }

    fn conditional(&mut self, ty: &Rc<Type>, depth: u32) -> Expression {
        let real = self.types[1].clone();
        let [left, right, yes, no] = [&real, &real, ty, ty].map(|ty| self.of_type(ty, depth));
        expression(format!("(if ({} < {}) {} {})", left.text, right.text, yes.text, no.text), move |scope| {
            let holds = (left.meaning)(scope).real() < (right.meaning)(scope).real();
            (if holds { &yes } else { &no }.meaning)(scope)
        })
    }

    fn any_call(&mut self, ty: &Rc<Type>, depth: u32) -> Option<Expression> {
        self.calls_left = self.calls_left.checked_sub(1)?;
        let fitting: Vec<_> = self.functions.iter().filter(|function| function.result.number == ty.number).collect();
        let function = self.rng.choice(fitting)?.clone();
        Some(self.call(&function, depth))
    }

    fn call(&mut self, function: &Function, depth: u32) -> Expression {
        let (arguments, body) = (self.each(&function.parameters, depth), function.meaning.clone());
        let text = format!("(g{} {})", function.number, texts(&arguments).join(" "));
        expression(text, move |scope| body(&values(&arguments, scope)))
    }

    /// Takes apart a value whose type some variable has, if one does.
    fn case(&mut self, ty: &Rc<Type>, depth: u32) -> Option<Expression> {
        let other = self.any_type();
        let in_scope: Vec<_> = self.scope.iter().filter(|ty| !ty.variants.is_empty()).collect();
        let inspected =
            Some(self.rng.choice(in_scope).unwrap_or(&other).clone()).filter(|ty| !ty.variants.is_empty())?;
        let (subject, outer) = (self.of_type(&inspected, depth / 2), self.scope.len());
        let (mut alternatives, mut bodies) = (Vec::new(), Vec::new());
        for fields in &inspected.variants {
            self.scope.extend(fields.iter().map(|field| field.of.clone()));
            let body = self.of_type(ty, depth);
            alternatives.push((variables(outer..self.scope.len()), body.text));
            bodies.push(body.meaning);
            self.scope.truncate(outer);
        }
        Some(expression(inspected.case(&subject.text, &alternatives), move |scope| {
            let (variant, fields) = (subject.meaning)(scope).node();
            bodies[variant](&[scope, &fields].concat())
        }))
    }

    fn selection(&mut self, ty: &Rc<Type>, depth: u32) -> Option<Expression> {
        let records = self.types.iter().filter(|ty| matches!(ty.form, Form::Record | Form::BoxedRecord));
        let fields = records.flat_map(|record| (0..record.variants[0].len()).map(|index| (record.clone(), index)));
        let fitting: Vec<_> = fields.filter(|(record, at)| record.variants[0][*at].of.number == ty.number).collect();
        let (record, index) = self.rng.choice(fitting)?;
        let subject = self.of_type(&record, depth);
        let text = format!("({}).{}", subject.text, record.field_name(index));
        Some(expression(text, move |scope| (subject.meaning)(scope).node().1.swap_remove(index)))
    }

    fn update(&mut self, ty: &Rc<Type>, depth: u32) -> Option<Expression> {
        let fields = ty.variants.first().filter(|_| matches!(ty.form, Form::Record | Form::BoxedRecord))?;
        let index = self.rng.usize(..fields.len());
        let (old, new) = (self.of_type(ty, depth), self.of_type(&fields[index].of, depth));
        Some(expression(format!("{{({}) & {} = {}}}", old.text, ty.field_name(index), new.text), move |scope| {
            let (variant, mut fields) = (old.meaning)(scope).node();
            fields[index] = (new.meaning)(scope);
            Value::Node(variant, fields)
        }))
    }
}
