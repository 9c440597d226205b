//! Cyclic `where`s: nodes that are created, put in each other's fields, and only then filled.
//!
//! The Clean compiler counts a node that will be a constructor as evaluated from the start. So it may lie unfilled in a
//! strict field, or in a thunk that reads it without evaluating it.

use super::frame::Variable;
use super::signature::{Function, Kind};
use super::site::Site;
use super::types::{Shape, Type, sizes};
use super::writer::Generator;

impl Generator<'_> {
    /// Pushes a node of a shared data type, which leads back to itself.
    pub fn cyclic(&mut self, site: &mut Site, ty: Type) {
        let (scope, others) = (self.frame.scope(), self.member_types(site));
        self.tie(site, &[&[ty], &others[1..]].concat());
        self.frame.close(&scope, &[ty]);
    }

    /// A statement that declares nodes which lead to each other.
    pub fn bind_cycle(&mut self, site: &mut Site) {
        let types = self.member_types(site);
        self.tie(site, &types);
        self.frame.declare(site, &types);
    }

    /// A strict member will be a constructor, and a lazy one a thunk.
    fn member_types(&mut self, site: &mut Site) -> Vec<Type> {
        let count = site.pick(&[1, 1, 2, 3]);
        self.types(&mut site.part(1), count, |this, site| {
            let data = (0..this.shapes.len()).filter(|&shape| matches!(this.shapes[shape], Shape::Data(_)));
            match site.favourite(data, |&shape| shape as u64) {
                Some(shape) if !site.one_in(3) => Type::Strict(shape),
                _ => Type::Lazy(this.shared_shape(site)),
            }
        })
    }

    /// Pushes the members, the first on top.
    fn tie(&mut self, site: &mut Site, types: &[Type]) {
        let mut thunks = Vec::new();
        for (index, &ty) in types.iter().enumerate().rev() {
            let others = [&types[..index], &types[index + 1..]].concat();
            let thunk = matches!(ty, Type::Lazy(_)).then(|| self.thunk_over(&mut site.part(types.len()), &others, ty));
            let size = thunk.as_ref().map(|thunk| sizes(&thunk.params)).map(|(a, b)| format!(" {}", a + b));
            self.frame.apply(format!("create{}", size.unwrap_or_default()), &[], &[ty]);
            thunks.insert(0, thunk);
        }
        let members = self.frame.top(site, types);
        for (&member, thunk) in members.iter().zip(thunks) {
            let site = &mut site.part(types.len());
            match thunk {
                Some(thunk) => {
                    let others: Vec<_> = members.iter().copied().filter(|other| other.id != member.id).collect();
                    self.push_captured(site, &thunk, &others);
                    self.fill_with_thunk(site, &thunk, member);
                }
                None => {
                    let constructor = site.pick(self.shapes[member.ty.shape().unwrap()].constructors());
                    self.tied_values(site, &constructor.fields, &members);
                    self.fill(&constructor, member);
                }
            }
            if members.len() > 1 && site.one_in(2) {
                self.frame.emit(format!(".keep {} 0", self.frame.offset(member)));
            }
        }
    }

    /// For a lazy pattern, the compiler builds the thunk apart and copies it unevaluated.
    fn fill_with_thunk(&mut self, site: &mut Site, thunk: &Function, member: Variable) {
        if site.one_in(4) {
            self.frame.apply(format!("build{}", thunk.thunk_operands()), &thunk.params, &[member.ty]);
            self.frame.apply(format!("fill_a 0 {}; pop_a 1", self.frame.offset(member)), &[member.ty], &[]);
        } else {
            self.frame.apply(
                format!("fill{} {}", thunk.thunk_operands(), self.frame.offset(member)),
                &thunk.params,
                &[],
            );
        }
    }

    /// A function for a thunk that holds some members. It is mostly short, lest it come upon itself.
    fn thunk_over(&mut self, site: &mut Site, members: &[Type], ty: Type) -> Function {
        let mut params: Vec<_> = members.iter().copied().filter(|_| !site.one_in(4)).collect();
        params.extend(site.one_in(3).then(|| self.any_type(site)));
        let budget = site.pick(&[0, 1, 1, 2, 6]);
        self.new_function(&mut site.within(budget), Kind::Thunk, params, &[Type::Strict(ty.shape().unwrap())])
    }

    fn push_captured(&mut self, site: &mut Site, thunk: &Function, members: &[Variable]) {
        for &ty in thunk.params.iter().rev() {
            match site.favourite(members.iter().filter(|member| member.ty == ty), |member| member.id) {
                Some(&member) => self.frame.push(member),
                None => self.value(site.small(), ty),
            }
        }
    }

    fn tied_values(&mut self, site: &mut Site, types: &[Type], members: &[Variable]) {
        let parts: Vec<_> = types.iter().map(|&ty| (site.part(types.len()), ty)).collect();
        parts.into_iter().rev().for_each(|(mut site, ty)| self.tied_value(&mut site, ty, members));
    }

    /// Pushes a value that may hold members, but is made without looking into them.
    fn tied_value(&mut self, site: &mut Site, ty: Type, members: &[Variable]) {
        let Some(shape) = ty.shape().filter(|_| self.keeps(site)) else { return self.value(site.part(1), ty) };
        let is_lazy = ty == Type::Lazy(shape);
        let fitting = members.iter().filter(|member| member.ty == ty || member.ty == Type::Strict(shape));
        let member = site.favourite(fitting, |member| member.id);
        let product = site.pick(members);
        let field = self.selectable(product.ty.shape().unwrap()).into_iter().find(|field| field.1 == shape);
        match (site.below(8), member, field, self.shapes[shape].clone()) {
            (0..3, Some(&member), ..) => self.frame.push(member),
            (3, _, Some((index, _)), _) if is_lazy => self.push_selector(product, index),
            (4, .., Shape::Data(constructors)) if site.budget > 0 => {
                let constructor = site.pick(&constructors);
                self.tied_values(site, &constructor.fields, members);
                self.build(&constructor, ty);
            }
            (0..7, ..) if is_lazy => {
                let types: Vec<_> = members.iter().map(|member| member.ty).collect();
                let thunk = self.thunk_over(&mut site.part(1), &types, ty);
                self.thunk(site, &thunk, |this, site| this.push_captured(site, &thunk, members));
            }
            _ => self.value(site.part(1), ty),
        }
    }
}
