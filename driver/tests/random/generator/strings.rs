//! Strings, and the runtime's routines on them.

use super::site::Site;
use super::types::{BOOL, CHAR, INT, Shape, TEXT, Type};
use super::writer::Generator;

const LONGEST_LITERAL: usize = 12;

impl Generator<'_> {
    /// The type of arrays with this element, if the program has one.
    pub fn array_holding(&self, element: Type) -> Option<Type> {
        let holds = |shape: &Shape| matches!(shape, Shape::Array(_, parts) if parts[..] == [element]);
        let is_unboxed = |shape: &Shape| !matches!(shape, Shape::Array(operands, _) if operands.starts_with('r'));
        self.shapes.iter().position(|shape| holds(shape) && is_unboxed(shape)).map(Type::Strict)
    }

    /// That of shared strings, or of those that are written to.
    pub fn string_type(&self, site: &mut Site) -> Type {
        self.array_holding(CHAR).filter(|_| site.one_in(3)).unwrap_or(TEXT)
    }

    fn string_literal(site: &mut Site) -> String {
        let text: String = (0..site.below(LONGEST_LITERAL)).map(|_| site.character()).collect();
        format!("\"{text}\"")
    }

    fn routine(&mut self, site: &mut Site, name: &str, params: &[Type], result: Type) {
        self.values(site, params);
        self.frame.call(&format!("jsr {name}"), params, &[result]);
    }

    pub fn new_string(&mut self, site: &mut Site) {
        let [first, second] = [(); 2].map(|()| self.string_type(site));
        match site.below(if site.budget == 0 { 4 } else { 10 }) {
            0 => self.frame.apply(format!("buildAC {}", Self::string_literal(site)), &[], &[TEXT]),
            1 => self.routine(site, "ItoAC", &[INT], TEXT),
            2 | 3 => {
                self.values(site, &[CHAR]);
                self.frame.apply("CtoAC", &[CHAR], &[TEXT]);
            }
            4..7 => self.routine(site, "catAC", &[first, second], TEXT),
            7 => {
                self.push_count(site);
                self.push_count(site);
                self.frame.emit("decI");
                self.values(site, &[first]);
                self.frame.call("jsr sliceAC", &[first, INT, INT], &[TEXT]);
            }
            8 => {
                self.values(&mut site.part(2), &[CHAR]);
                self.frame.apply("pushI 0", &[], &[INT]);
                self.values(&mut site.part(2), &[first]);
                self.frame.call("jsr updateAC", &[first, INT, CHAR], &[TEXT]);
            }
            _ => {
                self.values(site, &[first]);
                self.frame.apply("ccall reversed \"S:S\"", &[first], &[TEXT]);
            }
        }
    }

    pub fn string_size(&mut self, site: &mut Site) {
        self.values(site, &[TEXT]);
        self.frame.apply("push_arraysize CHAR 0 1", &[TEXT], &[INT]);
    }

    pub fn compare_strings(&mut self, site: &mut Site) {
        let strings = [(); 2].map(|()| self.string_type(site));
        match site.below(3) {
            0 => self.routine(site, "eqAC", &strings, BOOL),
            1 => {
                self.routine(site, "cmpAC", &strings, INT);
                self.frame.emit("pushI 0; gtI");
            }
            _ => {
                self.values(site, &strings[..1]);
                self.frame.apply(format!("eqAC_a {}", Self::string_literal(site)), &strings[..1], &[BOOL]);
            }
        }
    }
}
