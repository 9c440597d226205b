//! Records that are updated through their aliases, as the Heap module of the Clean compiler has them.

use super::frame::Variable;
use super::site::Site;
use super::types::{BOOL, Constructor, Shape, Type, mask, written};
use super::writer::Generator;

impl Generator<'_> {
    /// Writes to an array or a cell, or reads a cell.
    pub fn mutate(&mut self, site: &mut Site) {
        let is_mutable = |shape: usize| self.shapes[shape].is_mutable();
        let Some(variable) = self.frame.find(site, |variable| variable.ty.shape().is_some_and(is_mutable)) else {
            return;
        };
        match self.shapes[variable.ty.shape().unwrap()].clone() {
            Shape::Cell(record) if site.one_in(3) => {
                self.push_fields(site, self.frame.offset(variable), &record);
                self.frame.declare(site, &record.fields);
            }
            Shape::Cell(record) => self.overwrite(site, variable, &record),
            _ => self.write_element(site, variable),
        }
    }

    /// Pushes whether two cells or arrays are one, by their addresses.
    pub fn same_node(&mut self, site: &mut Site) {
        let mutable = (0..self.shapes.len()).filter(|&shape| self.shapes[shape].is_mutable());
        let Some(shape) = site.favourite(mutable, |&shape| shape as u64) else { return self.leaf(site, BOOL) };
        let nodes = [Type::Strict(shape); 2];
        self.values(&mut site.small(), &nodes);
        self.frame.apply("push_a_b 0; push_a_b 1; pop_a 2; eqI", &nodes, &[BOOL]);
    }

    /// Pushes new values for some fields, and gives their types and their mask.
    pub fn some_fields(&mut self, site: &mut Site, fields: &[Type]) -> (Vec<Type>, String) {
        let certain = site.below(fields.len());
        let is_written: Vec<_> = (0..fields.len()).map(|index| site.one_in(2) || index == certain).collect();
        let picked = written(fields, &is_written);
        self.values(site, &picked);
        (picked, mask(fields, &is_written))
    }

    pub fn overwrite(&mut self, site: &mut Site, cell: Variable, record: &Constructor) {
        let (picked, mask) = self.some_fields(site, &record.fields);
        let (kind, offset) = (if record.is_split() { 2 } else { 1 }, self.frame.offset(cell));
        self.frame.apply(format!("fill{kind}_r {} {offset} 0{mask}", record.operands()), &picked, &[]);
        if site.one_in(3) {
            self.frame.emit(format!(".keep {} 0", self.frame.offset(cell)));
        }
    }
}
