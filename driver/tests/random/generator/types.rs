//! The types of a random program, and how ABC spells them.

#[derive(Clone, Copy, PartialEq)]
pub enum Basic {
    Int,
    Bool,
    Real,
    Char,
}

pub const BASICS: [Basic; 4] = [Basic::Int, Basic::Bool, Basic::Real, Basic::Char];

impl Basic {
    /// As in `pushI`.
    pub fn letter(self) -> char {
        ['I', 'B', 'R', 'C'][self as usize]
    }

    pub fn descriptor(self) -> &'static str {
        ["INT", "BOOL", "REAL", "CHAR"][self as usize]
    }
}

/// A node's type is the index of its shape. The first shapes are the boxes, in the order of [`BASICS`], and
/// then comes [`TEXT`].
#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Unboxed(Basic),
    Strict(usize),
    Lazy(usize),
}

pub const INT: Type = Type::Unboxed(Basic::Int);
pub const BOOL: Type = Type::Unboxed(Basic::Bool);
pub const REAL: Type = Type::Unboxed(Basic::Real);
pub const CHAR: Type = Type::Unboxed(Basic::Char);
pub const TEXT: Type = Type::Strict(BASICS.len());

impl Type {
    pub fn shape(self) -> Option<usize> {
        match self {
            Type::Unboxed(_) => None,
            Type::Strict(shape) | Type::Lazy(shape) => Some(shape),
        }
    }

    /// Whether it becomes the other type by evaluating and unboxing.
    pub fn yields(self, other: Type) -> bool {
        self == other
            || self.shape() == if let Type::Unboxed(basic) = other { Some(basic as usize) } else { other.shape() }
    }

    pub fn letter(self) -> char {
        if let Type::Unboxed(basic) = self { basic.letter().to_ascii_lowercase() } else { 'a' }
    }
}

/// The room that values take on the A stack and on the B stack.
pub fn sizes(types: &[Type]) -> (usize, usize) {
    let nodes = types.iter().filter(|ty| ty.shape().is_some()).count();
    (nodes, types.len() - nodes + types.iter().filter(|&&ty| ty == REAL).count())
}

/// The operands of `.d` and `.o`.
pub fn layout(types: &[Type]) -> String {
    let (a, b) = sizes(types);
    format!("{a} {b} {}", types.iter().map(|ty| ty.letter()).filter(|&letter| letter != 'a').collect::<String>())
}

/// For a thunk with these fields: what its instructions have after their name, and their operands for its size.
pub fn thunk_size(fields: &[Type]) -> (&'static str, String) {
    match sizes(fields) {
        (a, 0) => ("", a.to_string()),
        (a, b) => ("_u", format!("{a} {b}")),
    }
}

pub const TUPLE: &str = "_Tuple";
/// The constructor of the node that wraps an array, so that a thunk can have it as its value.
pub const WRAPPER: &str = "ARRAY";

#[derive(Clone)]
pub struct Constructor {
    pub label: String,
    pub fields: Vec<Type>,
    pub is_record: bool,
}

impl Constructor {
    /// As in `eq_desc`.
    pub fn pattern(&self) -> String {
        format!("{} {}", self.label, if self.is_record { 0 } else { self.fields.len() })
    }

    /// As in `fill1` and `fill1_r`.
    pub fn operands(&self) -> String {
        let (a, b) = sizes(&self.fields);
        if self.is_record { format!("{} {a} {b}", self.label) } else { self.pattern() }
    }

    pub fn words(&self) -> usize {
        let (a, b) = sizes(&self.fields);
        a + b
    }

    /// Whether the fields after the first lie in a block of their own.
    pub fn is_split(&self) -> bool {
        self.words() > 2
    }

    /// The number of a field's first word, from 0. Pointers come first.
    pub fn position(&self, field: usize) -> usize {
        let (nodes_before, words_before) = sizes(&self.fields[..field]);
        if self.fields[field].shape().is_some() { nodes_before } else { sizes(&self.fields).0 + words_before }
    }

    /// What instructions on records have after their name.
    pub fn suffix(&self) -> &'static str {
        if self.is_record { "_r" } else { "" }
    }
}

/// The bits of `fill1` and its like that stand for the words of these fields.
pub fn mask(fields: &[Type], is_written: &[bool]) -> String {
    let bits = |words: fn((usize, usize)) -> usize| -> String {
        let field = |(&ty, &is_written)| u8::from(is_written).to_string().repeat(words(sizes(&[ty])));
        fields.iter().zip(is_written).map(field).collect()
    };
    bits(|sizes| sizes.0) + &bits(|sizes| sizes.1)
}

/// The fields that such a mask picks.
pub fn written(fields: &[Type], is_written: &[bool]) -> Vec<Type> {
    fields.iter().zip(is_written).filter_map(|(&ty, is_written)| is_written.then_some(ty)).collect()
}

#[derive(Clone)]
pub enum Shape {
    Boxed(Basic),
    /// A string that may be shared, and so is never written to.
    Text,
    /// An algebraic type, a record or a tuple.
    Data(Vec<Constructor>),
    /// Likewise, but each node has one owner.
    Unique(Vec<Constructor>),
    Wrapper(Constructor),
    Dictionary(Constructor),
    /// A record that is updated through any of its aliases.
    Cell(Constructor),
    /// The operands of `select`, and what an element consists of.
    Array(String, Vec<Type>),
    /// From a lazy argument to a result.
    Function(usize, usize),
    /// A member of a class, with its parameters and results.
    Member(Vec<Type>, Vec<Type>),
}

impl Shape {
    pub fn constructors(&self) -> &[Constructor] {
        match self {
            Shape::Data(constructors) | Shape::Unique(constructors) => constructors,
            Shape::Wrapper(only) | Shape::Dictionary(only) | Shape::Cell(only) => std::slice::from_ref(only),
            _ => &[],
        }
    }

    /// Whether `fill_a` may copy it, which a thunk's value must allow.
    pub fn is_copyable(&self) -> bool {
        !self.is_mutable() && !matches!(self, Shape::Text)
    }

    /// Whether it is updated through any of its aliases.
    pub fn is_mutable(&self) -> bool {
        matches!(self, Shape::Cell(_) | Shape::Array(..))
    }

    pub fn is_unique(&self) -> bool {
        matches!(self, Shape::Unique(_))
    }

    /// The constructor of a shared tuple or record, whose fields selector thunks can stand for.
    pub fn product(&self) -> Option<&Constructor> {
        match self {
            Shape::Data(constructors) if constructors.len() == 1 => constructors.first(),
            _ => None,
        }
    }

    /// Of an array or a string: the operands of `select`, and what an element consists of.
    pub fn element(&self) -> Option<(String, Vec<Type>)> {
        match self {
            Shape::Array(operands, parts) => Some((operands.clone(), parts.clone())),
            Shape::Text => Some(("CHAR 0 1".into(), vec![CHAR])),
            _ => None,
        }
    }
}
