//! Invents a program's shapes. Each mentions only earlier ones, or itself in any constructor but its first.

use super::site::Site;
use super::style::Feature;
use super::types::{BASICS, BOOL, Basic, CHAR, Constructor, INT, REAL, Shape, TEXT, TUPLE, Type, WRAPPER, sizes};
use super::writer::Generator;

/// Picks the type of a field.
type Fields<'a> = fn(&Generator<'a>, &mut Site) -> Type;
type Invention<'a> = fn(&mut Generator<'a>, &mut Site) -> Shape;

impl<'a> Generator<'a> {
    pub fn invent_shapes(&mut self, site: &mut Site) {
        self.shapes.extend(BASICS.map(Shape::Boxed));
        self.shapes.push(Shape::Text);
        let needed: [(Feature, Invention); 11] = [
            (Feature::Loops, |_, _| Self::array_of(INT)),
            (Feature::Loops, Self::array_type),
            (Feature::Foreign, |_, site| Self::array_of(site.pick(&[INT, CHAR]))),
            (Feature::Strings, |_, _| Self::array_of(CHAR)),
            (Feature::Denotations, Self::wide_record),
            (Feature::Denotations, |this, site| Shape::Data(this.list(site, Self::shared_type))),
            (Feature::Streams, Self::stream_and_product),
            (Feature::Streams, Self::wide_record),
            (Feature::Cycles, Self::tuple),
            (Feature::Uniqueness, Self::unique_type),
            (Feature::Uniqueness, Self::unique_type),
        ];
        for (feature, invent) in needed {
            let site = &mut site.part(1);
            if self.style.wants(site, feature, 3) {
                self.invent(site, invent);
            }
        }
        for _ in 0..site.below(6) {
            let site = &mut site.part(1);
            let invent = site.weigh::<Invention>(&[
                (5, |this, site| Shape::Data(this.algebraic_type(site, Self::shared_type))),
                (2, |this, site| Shape::Data(this.list(site, Self::shared_type))),
                (2, |this, site| Shape::Data(vec![this.record(site, Self::shared_type)])),
                (2, |this, site| Shape::Cell(this.record(site, Self::shared_type))),
                (2, Self::tuple),
                (3, Self::array_type),
                (1, Self::wrapper),
                (5, Self::function_type),
                (1, Self::dictionary),
            ]);
            self.invent(site, invent);
        }
    }

    /// Gives the new shape.
    fn invent(&mut self, site: &mut Site, invention: Invention<'a>) -> usize {
        let shape = invention(self, site);
        self.shapes.push(shape);
        self.shapes.len() - 1
    }

    fn any_shape(&self, site: &mut Site, fits: impl Fn(&Shape) -> bool) -> usize {
        let weight = |shape: &Shape| match shape {
            _ if !fits(shape) => 0,
            Shape::Boxed(Basic::Int) => 3,
            Shape::Boxed(_) => 1,
            Shape::Text => self.style.weight(Feature::Strings),
            Shape::Unique(_) => 3 * self.style.weight(Feature::Uniqueness),
            _ => 3,
        };
        site.weigh(&self.shapes.iter().map(weight).zip(0..).collect::<Vec<_>>())
    }

    /// One that thunks may have as their value, and that any node may hold.
    pub fn shared_shape(&self, site: &mut Site) -> usize {
        self.any_shape(site, |shape| shape.is_copyable() && !shape.is_unique())
    }

    fn type_around(&self, site: &mut Site, shape: usize) -> Type {
        let basic = site.weigh(&[(12, INT), (2, BOOL), (6, REAL), (1, CHAR)]);
        let lazy = if self.shapes[shape].is_copyable() { Type::Lazy(shape) } else { Type::Strict(shape) };
        site.weigh(&[(4, basic), (3, Type::Strict(shape)), (2, lazy), (1, Type::Lazy(Basic::Int as usize))])
    }

    pub fn any_type(&self, site: &mut Site) -> Type {
        let shape = self.any_shape(site, |_| true);
        self.type_around(site, shape)
    }

    /// One that any node may hold.
    fn shared_type(&self, site: &mut Site) -> Type {
        let shape = self.any_shape(site, |shape| !shape.is_unique());
        self.type_around(site, shape)
    }

    /// Up to `count` types: shrinking may leave out all but the first.
    pub fn types(&mut self, site: &mut Site, count: usize, choose: impl Fn(&Self, &mut Site) -> Type) -> Vec<Type> {
        let sites = (0..count).map(|index| (index, site.part(1)));
        sites
            .filter_map(|(index, mut site)| (index == 0 || self.keeps(&site)).then(|| choose(self, &mut site)))
            .collect()
    }

    pub fn any_types(&mut self, site: &mut Site) -> Vec<Type> {
        let count = site.width();
        self.types(site, count, Self::any_type)
    }

    fn record(&mut self, site: &mut Site, field: Fields<'a>) -> Constructor {
        let count = site.width();
        let fields = self.types(site, count, field);
        self.declare_record(fields, "", "")
    }

    fn wide_record(&mut self, site: &mut Site) -> Shape {
        let field: Fields =
            |this, site| if site.one_in(6) { this.shared_type(site) } else { site.pick(&[INT, INT, REAL]) };
        let count = 6 + site.below(18);
        let fields = self.types(site, count, field);
        Shape::Data(vec![self.declare_record(fields, "", "")])
    }

    fn declare_record(&mut self, fields: Vec<Type>, prefix: &str, suffix: &str) -> Constructor {
        let (label, (a, b)) = (self.label("r"), sizes(&fields));
        let letters: String = fields.iter().map(|ty| ty.letter()).collect();
        self.text += &format!(".record {label} {prefix}{letters} {a} {b} \"{label}{suffix}\"\n");
        Constructor { label, fields, is_record: true }
    }

    fn declare_constructor(&mut self, fields: Vec<Type>) -> Constructor {
        if sizes(&fields).1 > 0 {
            return self.declare_record(fields, "d", "");
        }
        let label = self.label("k");
        self.text += &format!(".desc {label} _hnf _add_arg {} 0 \"{label}\"\n", fields.len());
        Constructor { label, fields, is_record: false }
    }

    fn algebraic_type(&mut self, site: &mut Site, field: Fields<'a>) -> Vec<Constructor> {
        let (itself, mut constructors) = (self.shapes.len(), Vec::<Constructor>::new());
        for index in 0..site.pick(&[2, 2, 2, 3, 4, 7]) {
            let site = &mut site.part(1);
            if index > 1 && !self.keeps(site) {
                continue;
            }
            let mut fields = match (site.below(5), constructors.last()) {
                (0, _) => Vec::new(),
                (1, Some(sibling)) => sibling.fields.clone(),
                (kind, _) => {
                    let count = site.below(4) + 1;
                    let mut fields = self.types(site, count, field);
                    fields.extend((index > 0 && kind == 2).then_some(Type::Lazy(itself)));
                    fields.extend((index > 0 && site.one_in(4)).then_some(Type::Strict(itself)));
                    fields
                }
            };
            if site.one_in(3) {
                fields
                    .iter_mut()
                    .for_each(|ty| *ty = if let Type::Unboxed(basic) = *ty { Type::Lazy(basic as usize) } else { *ty });
            }
            constructors.push(self.declare_constructor(fields));
        }
        constructors
    }

    /// Mostly with the descriptors of `_system`, which all lists share.
    fn list(&mut self, site: &mut Site, element: Fields<'a>) -> Vec<Constructor> {
        let fields = vec![element(self, site), Type::Lazy(self.shapes.len())];
        let (label, is_record) = match fields[0] {
            INT => ("_Consi", true),
            REAL => ("_Consr", true),
            Type::Lazy(_) | Type::Strict(_) if !site.one_in(4) => ("_Cons", false),
            _ => return vec![self.declare_constructor(Vec::new()), self.declare_constructor(fields)],
        };
        vec![
            Constructor { label: "_Nil".into(), fields: Vec::new(), is_record: false },
            Constructor { label: label.into(), fields, is_record },
        ]
    }

    fn unique_type(&mut self, site: &mut Site) -> Shape {
        Shape::Unique(match site.below(4) {
            0 => self.list(site, Self::any_type),
            1 => vec![self.record(site, Self::any_type)],
            _ => self.algebraic_type(site, Self::any_type),
        })
    }

    fn tuple(&mut self, site: &mut Site) -> Shape {
        let fields = (0..site.pick(&[2, 2, 3, 6])).map(|_| Type::Lazy(self.shared_shape(site))).collect();
        Shape::Data(vec![Constructor { label: TUPLE.into(), fields, is_record: false }])
    }

    /// A list, and a tuple or record that holds at least one.
    fn stream_and_product(&mut self, site: &mut Site) -> Shape {
        let stream = Type::Lazy(self.invent(site, |this, site| Shape::Data(this.list(site, Self::shared_type))));
        let is_tuple = site.one_in(2);
        let other = |site: &mut Site| match site.one_in(2) {
            true => stream,
            false if is_tuple => Type::Lazy(self.shared_shape(site)),
            false => self.shared_type(site),
        };
        let mut fields: Vec<_> = (0..site.pick(&[1, 1, 2, 3])).map(|_| other(site)).collect();
        fields.insert(site.below(fields.len() + 1), stream);
        Shape::Data(vec![match is_tuple {
            true => Constructor { label: TUPLE.into(), fields, is_record: false },
            false => self.declare_record(fields, "", ""),
        }])
    }

    fn array_of(element: Type) -> Shape {
        match element {
            Type::Unboxed(basic) => {
                Shape::Array(format!("{} 0 {}", basic.descriptor(), sizes(&[element]).1), vec![element])
            }
            _ => Shape::Array("_ 1 0".into(), vec![element]),
        }
    }

    fn array_type(&mut self, site: &mut Site) -> Shape {
        if site.one_in(5) {
            let record = self.record(site, Self::shared_type);
            return Shape::Array(record.operands(), record.fields);
        }
        Self::array_of(self.shared_type(site))
    }

    fn wrapper(&mut self, site: &mut Site) -> Shape {
        let array = if site.one_in(2) { TEXT } else { Type::Strict(self.invent(site, Self::array_type)) };
        Shape::Wrapper(Constructor { label: WRAPPER.into(), fields: vec![array], is_record: false })
    }

    /// At times it is the type of a constructor that lacks its last argument. Its result may be a function again.
    /// Only the last argument may be unique, since a partial application holds the others.
    fn function_type(&mut self, site: &mut Site) -> Shape {
        let [mut argument, mut result] = [(); 2].map(|()| self.any_shape(site, Shape::is_copyable));
        if let Some(Constructor { fields, .. }) = self.shapes[result].constructors().last()
            && let Some(&Type::Lazy(last)) = fields.last()
        {
            argument = last;
        }
        for _ in 0..site.pick(&[0, 0, 1, 1, 2, 4, 7]) {
            self.shapes.push(Shape::Function(argument, result));
            (argument, result) = (self.shared_shape(site), self.shapes.len() - 1);
        }
        Shape::Function(argument, result)
    }

    fn dictionary(&mut self, site: &mut Site) -> Shape {
        let member: Invention =
            |this, site| Shape::Member(this.any_types(&mut site.part(1)), vec![this.any_type(site)]);
        let members = (0..=site.below(3)).map(|_| Type::Strict(self.invent(site, member))).collect();
        Shape::Dictionary(self.declare_record(members, "", ";"))
    }
}
