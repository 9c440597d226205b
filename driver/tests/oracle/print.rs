//! Evaluates a program's result, and prints it.

use abc_parser::Directive;

use super::arithmetic::real_of;
use super::library::real_text;
use super::link::Address;
use super::nodes::{Head, Node, Pointer};
use super::{Machine, Step};

/// The letter that a record's type has for each basic type.
const BASIC_TYPES: [(&str, char); 6] =
    [("INT", 'i'), ("INT32", 'i'), ("CHAR", 'c'), ("BOOL", 'b'), ("REAL", 'r'), ("REAL32", 'r')];

impl<'m> Machine<'m> {
    fn evaluate(&mut self, node: Pointer) -> Step<Node> {
        if !self.heap[node].is_evaluated() {
            self.a.push(node);
            self.run(Self::evaluate_top)?;
            self.a.pop();
        }
        Ok(self.heap[node].clone())
    }

    pub fn normalise(&mut self, graph: Pointer) -> Step {
        let mut pending = vec![graph];
        while let Some(node) = pending.pop() {
            pending.extend(self.evaluate(node)?.a.iter().rev());
        }
        Ok(())
    }

    /// Prints what `-b` leaves out.
    pub fn syntax(&mut self, text: impl AsRef<[u8]>) {
        if !self.setting.has_flag("-b") {
            self.output.extend(text.as_ref());
        }
    }

    fn is(&self, node: &Node, descriptor: &str) -> bool {
        node.descriptor() == self.code.exported(descriptor)
    }

    fn basic_type(&self, descriptor: Address) -> Option<char> {
        BASIC_TYPES.iter().find(|basic| self.code.exported(basic.0) == descriptor).map(|basic| basic.1)
    }

    fn record_type(&self, descriptor: Address) -> &'m str {
        if let Directive::Record { types, .. } = self.code.directive(descriptor) { types } else { "" }
    }

    fn is_list(&self, node: &Node) -> bool {
        self.is(node, "_Cons") && node.a.len() == 2 || self.record_type(node.descriptor()).starts_with('l')
    }

    fn print_basic(&mut self, letter: char, words: &mut impl Iterator<Item = i32>) {
        let first = words.next().unwrap();
        match letter {
            'i' => self.output.extend(first.to_string().bytes()),
            'b' => self.output.extend(if first != 0 { "True" } else { "False" }.bytes()),
            'r' => self.output.extend(real_text(real_of(&[first, words.next().unwrap()])).bytes()),
            _ => self.print_quoted("'", &[first as u8]),
        }
    }

    fn print_quoted(&mut self, quote: &str, bytes: &[u8]) {
        self.syntax(quote);
        self.output.extend(bytes);
        self.syntax(quote);
    }

    pub fn print_symbol(&mut self, node: Pointer) {
        let node = self.heap[node].clone();
        match self.basic_type(node.descriptor()) {
            Some(letter) => self.print_basic(letter, &mut node.b.into_iter()),
            None => self.syntax(self.code.text(node.descriptor())),
        }
    }

    pub fn print(&mut self, pointer: Pointer) -> Step {
        let node = self.evaluate(pointer)?;
        match node.descriptor() {
            _ if self.is(&node, "ARRAY") => self.print(node.a[0])?,
            _ if self.is(&node, "_STRING_") => self.print_quoted("\"", &node.bytes()),
            _ if self.is(&node, "_ARRAY_") => self.print_array(&node)?,
            _ if self.is(&node, "_Nil") => self.syntax("[]"),
            _ if self.is(&node, "e__predef_d_Unit") => self.syntax("()"),
            _ if self.is_list(&node) => self.print_list(node)?,
            _ if node.a.is_empty() && !self.is_record(&node) => self.print_symbol(pointer),
            descriptor => {
                let is_tuple = self.is(&node, "_Tuple");
                self.syntax(["(".as_bytes(), if is_tuple { &[] } else { self.code.text(descriptor) }].concat());
                let types = match self.record_type(descriptor) {
                    "" => vec!["a"; node.a.len()].join(if is_tuple { "," } else { "" }),
                    types => types.into(),
                };
                self.print_fields(&node, &types, if is_tuple { "" } else { " " })?;
                self.syntax(")");
            }
        }
        Ok(())
    }

    /// In `types`, round brackets hold an unboxed tuple and braces an unboxed record.
    fn print_fields(&mut self, node: &Node, types: &str, mut separator: &str) -> Step {
        let (mut pointers, mut words) = (node.a.iter(), node.b.iter().copied());
        let mut nested = match self.code.directive(node.descriptor()) {
            Directive::Record { descriptors, .. } => descriptors.to_vec(),
            _ => Vec::new(),
        };
        for letter in types.chars().filter(|letter| !"dlR".contains(*letter)) {
            self.syntax(if ",)}".contains(letter) { "" } else { separator });
            separator = if "(,".contains(letter) { "" } else { " " };
            match letter {
                '(' | ',' | ')' => self.syntax([letter as u8]),
                '{' => self.syntax(
                    ["(".as_bytes(), self.code.text(self.code.resolve(node.descriptor(), nested.pop().unwrap()))]
                        .concat(),
                ),
                '}' => self.syntax(")"),
                'a' => self.print(*pointers.next().unwrap())?,
                _ => self.print_basic(letter, &mut words),
            }
        }
        Ok(())
    }

    /// The cell of a list of unboxed records is named `[#Record]`.
    fn print_list(&mut self, mut cell: Node) -> Step {
        let mut opening = "[";
        while self.is_list(&cell) {
            let (types, name) = (
                self.record_type(cell.descriptor()).strip_suffix('a').unwrap_or("a"),
                self.code.text(cell.descriptor()),
            );
            let holds_record = types.starts_with("lR");
            self.syntax(
                [opening.as_bytes(), if holds_record { &name["[#".len()..name.len() - 1] } else { b"" }].concat(),
            );
            self.print_fields(&cell, types, if holds_record { " " } else { "" })?;
            (cell, opening) = (self.evaluate(*cell.a.last().unwrap())?, ",");
        }
        self.syntax("]");
        Ok(())
    }

    fn print_array(&mut self, array: &Node) -> Step {
        let size = array.b[0] as usize;
        self.syntax("{");
        for index in 0..size {
            self.syntax(if index > 0 { "," } else { "" });
            let (a, b) = (array.a.len() / size, (array.b.len() - 1) / size);
            let Some(descriptor) = array.element else {
                self.print(array.a[index])?;
                continue;
            };
            let element = Node::new(
                Head::Value(descriptor),
                array.a[index * a..][..a].into(),
                array.b[1 + index * b..][..b].into(),
            );
            match self.basic_type(descriptor) {
                Some(letter) => self.print_basic(letter, &mut element.b.into_iter()),
                None => {
                    self.syntax(self.code.text(descriptor));
                    self.print_fields(&element, self.record_type(descriptor), " ")?;
                }
            }
        }
        self.syntax("}");
        Ok(())
    }
}
