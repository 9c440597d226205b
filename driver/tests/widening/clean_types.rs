//! Random Clean types that hold unboxed Reals beside other fields, and their values.

use std::rc::Rc;

use fastrand::Rng;

/// Keeps unboxed records within what the Clean compiler can pass.
const MOST_SLOTS: usize = 8;
const ELEMENTS: usize = 2;

#[derive(Clone, Debug)]
pub enum Value {
    Int(i32),
    Real(f64),
    /// The index of a variant, and its fields.
    Node(usize, Vec<Value>),
}

impl Value {
    pub fn int(&self) -> i32 {
        if let Self::Int(int) = *self { int } else { panic!("{self:?} is no Int") }
    }

    pub fn real(&self) -> f64 {
        if let Self::Real(real) = *self { real } else { panic!("{self:?} is no Real") }
    }

    pub fn node(self) -> (usize, Vec<Value>) {
        if let Self::Node(variant, fields) = self { (variant, fields) } else { panic!("{self:?} is no node") }
    }

    /// What the type's `flat` function gives.
    pub fn flat(&self) -> Vec<i32> {
        match self {
            Self::Int(int) => vec![*int],
            Self::Real(real) => vec![real.floor() as i32, ((real - real.floor()) * 1e9).floor() as i32],
            Self::Node(variant, fields) => {
                [*variant as i32].into_iter().chain(fields.iter().flat_map(Self::flat)).collect()
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Int,
    Real,
    Record,
    /// Passed as a node, where a strict `Record` is passed as its fields.
    BoxedRecord,
    Algebraic,
    Tuple,
    Array,
    List,
    Maybe,
}

#[derive(Clone)]
pub struct Field {
    pub of: Rc<Type>,
    is_strict: bool,
}

impl Field {
    /// Mostly a strict Int or Real, so that many records have the same sizes.
    pub fn random(types: &[Rc<Type>], rng: &mut Rng) -> Self {
        let choices = if rng.u8(..3) == 0 { types.len() } else { 2 };
        Self { of: types[rng.usize(..choices)].clone(), is_strict: rng.u8(..5) != 0 }
    }

    pub fn text(&self) -> String {
        format!("{}{}", if self.is_strict { "!" } else { "" }, self.of.text(self.is_strict))
    }
}

pub struct Type {
    pub number: usize,
    pub form: Form,
    pub variants: Vec<Vec<Field>>,
}

/// Int, Real, and so many more, each made of earlier ones.
pub fn random_types(count: usize, rng: &mut Rng) -> Vec<Rc<Type>> {
    let basic = |number, form| Rc::new(Type { number, form, variants: Vec::new() });
    let mut types = vec![basic(0, Form::Int), basic(1, Form::Real)];
    while types.len() < 2 + count {
        let new = Type::random(&types, rng);
        if new.variants.iter().all(|fields| slots(fields) <= MOST_SLOTS) {
            types.push(Rc::new(new));
        }
    }
    types
}

fn slots(fields: &[Field]) -> usize {
    fields.iter().map(|field| field.of.variants.iter().map(|inner| slots(inner)).max().unwrap_or(1)).sum()
}

pub fn joined(texts: impl IntoIterator<Item = String>, separator: &str) -> String {
    texts.into_iter().collect::<Vec<_>>().join(separator)
}

impl Type {
    fn random(earlier: &[Rc<Type>], rng: &mut Rng) -> Self {
        use Form::*;
        let forms = [Record, Record, BoxedRecord, BoxedRecord, Algebraic, Algebraic, Tuple, Array, List, Maybe];
        let form = forms[rng.usize(..forms.len())];
        let unboxable = earlier.iter().filter(|element| matches!(element.form, Real | Record));
        let element = Field { of: rng.choice(unboxable.collect::<Vec<_>>()).unwrap().clone(), is_strict: false };
        // The compiler tells few, several and many constructors apart in different ways.
        let variant_count = rng.usize(2..=9);
        let mut fields = |least| (0..rng.usize(least..=3)).map(|_| Field::random(earlier, rng)).collect();
        let variants = match form {
            Algebraic => (0..variant_count).map(|variant| fields(usize::from(variant < 2))).collect(),
            Tuple => vec![fields(2)],
            Array | List => vec![vec![element; ELEMENTS]],
            Maybe => vec![vec![element]],
            _ => vec![fields(1)],
        };
        Self { number: earlier.len(), form, variants }
    }

    /// A tuple's parts can be strict only where it is.
    pub fn text(&self, is_strict: bool) -> String {
        let element = || self.variants[0][0].of.text(false);
        match self.form {
            Form::Int => "Int".into(),
            Form::Real => "Real".into(),
            Form::Record | Form::BoxedRecord | Form::Algebraic => format!("T{}", self.number),
            Form::Tuple => {
                let part = |field: &Field| if is_strict { field.text() } else { field.of.text(false) };
                format!("({})", joined(self.variants[0].iter().map(part), ", "))
            }
            Form::Array => format!("{{#{}}}", element()),
            Form::List => format!("[#{}]", element()),
            Form::Maybe => format!("(?# {})", element()),
        }
    }

    pub fn field_name(&self, index: usize) -> String {
        format!("f{}_{index}", self.number)
    }

    /// A variant with these fields: an expression, and but for an array a pattern too.
    pub fn with(&self, variant: usize, fields: &[String]) -> String {
        match self.form {
            Form::Record | Form::BoxedRecord => {
                let named = fields.iter().enumerate().map(|(at, field)| format!("{} = {field}", self.field_name(at)));
                format!("{{{}}}", joined(named, ", "))
            }
            Form::Algebraic => format!("(C{}_{variant} {})", self.number, fields.join(" ")),
            Form::Tuple => format!("({})", fields.join(", ")),
            Form::Array => format!("(array{} [{}])", self.number, fields.join(", ")),
            Form::List => format!("[# {}]", fields.join(", ")),
            Form::Maybe => format!("(?#Just {})", fields[0]),
            Form::Int | Form::Real => panic!("a basic type has no variants"),
        }
    }

    /// Takes `subject` apart. Each variant has names for its fields, and a body.
    pub fn case(&self, subject: &str, alternatives: &[(Vec<String>, String)]) -> String {
        let alternative = |(variant, (names, body)): (usize, &(Vec<String>, String))| match self.form {
            Form::Array => format!("all -> case (all.[0], all.[1]) of {{ ({}) -> {body} }}", names.join(", ")),
            _ => format!("{} -> {body}", self.with(variant, names)),
        };
        format!("(case {subject} of {{ {} }})", joined(alternatives.iter().enumerate().map(alternative), "; "))
    }

    pub fn definition(&self) -> Option<String> {
        let body = match self.form {
            Form::Record | Form::BoxedRecord => {
                let fields = self.variants[0].iter().enumerate();
                let fields = fields.map(|(at, field)| format!("{} :: {}", self.field_name(at), field.text()));
                format!("{}{{ {} }}", if self.form == Form::Record { "" } else { "! " }, joined(fields, ", "))
            }
            Form::Algebraic => {
                let variants = self.variants.iter().enumerate().map(|(variant, fields)| {
                    format!("C{}_{variant} {}", self.number, joined(fields.iter().map(Field::text), " "))
                });
                joined(variants, " | ")
            }
            _ => return None,
        };
        Some(format!(":: T{} = {body}", self.number))
    }

    /// The type and the rule of each function that goes with the type.
    pub fn functions(&self) -> Vec<[String; 2]> {
        let (number, text) = (self.number, self.text(false));
        let flat_variant = |(variant, fields): (usize, &Vec<Field>)| {
            let parts = fields.iter().enumerate().map(|(at, field)| format!(" ++ flat{} p{at}", field.of.number));
            ((0..fields.len()).map(|at| format!("p{at}")).collect(), format!("[{variant}]{}", joined(parts, "")))
        };
        let flat = match self.form {
            Form::Int => "[x]".into(),
            Form::Real => "[entier x, entier ((x - toReal (entier x)) * 1.0E9)]".into(),
            _ => self.case("x", &self.variants.iter().enumerate().map(flat_variant).collect::<Vec<_>>()),
        };
        let mut functions = vec![[format!("flat{number} :: {text} -> [Int]"), format!("flat{number} x = {flat}")]];
        if self.form == Form::Array {
            let element = self.variants[0][0].of.text(false);
            functions.push([
                format!("array{number} :: [{element}] -> {text}"),
                format!("array{number} [first, second] = {{createArray {ELEMENTS} first & [1] = second}}"),
            ]);
        }
        functions
    }
}
