//! What the runtime supplies: the routines on strings, the print instructions, and the C functions that `_system` calls.

use abc_parser::Instruction;

use super::nodes::{Node, descriptor_in};
use super::{Machine, Step, fail};

/// As C's `%.15g`.
pub fn real_text(real: f64) -> String {
    const DIGITS: i32 = 15;
    const SMALLEST_PLAIN_EXPONENT: i32 = -4;
    let scientific = format!("{real:.*e}", DIGITS as usize - 1);
    let Some((digits, exponent)) = scientific.split_once('e') else { return scientific.to_lowercase() };
    let trim = |number: &str| match number.contains('.') {
        true => number.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => number.to_owned(),
    };
    match exponent.parse().unwrap() {
        exponent @ SMALLEST_PLAIN_EXPONENT..DIGITS => trim(&format!("{real:.*}", (DIGITS - 1 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trim(digits)),
    }
}

impl Machine<'_> {
    pub fn string(&self, bytes: &[u8]) -> Node {
        let words: Vec<_> = [bytes.len() as i32].into_iter().chain(bytes.iter().map(|&byte| byte.into())).collect();
        self.basic("_STRING_", &words)
    }

    pub fn push_string(&mut self, bytes: impl AsRef<[u8]>) {
        self.push_new(self.string(bytes.as_ref()));
    }

    pub fn pop_string(&mut self) -> Vec<u8> {
        self.heap[self.a.pop()].bytes()
    }

    fn pop_name(&mut self) -> Vec<u8> {
        self.code.text(descriptor_in(self.b.pop())).into()
    }

    /// A label that no module defines.
    pub fn routine(&mut self, name: &str) -> Step {
        match name {
            "ItoAC" => {
                let text = self.b.pop().to_string();
                self.push_string(text);
            }
            "catAC" | "eqAC" | "cmpAC" => {
                let (first, second) = (self.pop_string(), self.pop_string());
                // A string may double at each step.
                self.spend((first.len() + second.len()) as u64)?;
                match name {
                    "catAC" => self.push_string([first, second].concat()),
                    "eqAC" => self.b.push((first == second).into()),
                    _ => self.b.push(first.cmp(&second) as i32),
                }
            }
            "sliceAC" => {
                let (string, first, last) = (self.a.pop(), self.b.pop(), self.b.pop());
                let words = &self.heap[string].b;
                let slice: Vec<_> =
                    (first.max(0)..=last.min(words[0] - 1)).map(|index| words[1 + index as usize] as u8).collect();
                self.push_string(slice);
            }
            "updateAC" => {
                let (mut bytes, index, character) = (self.pop_string(), self.b.pop(), self.b.pop());
                let Some(byte) = bytes.get_mut(index as usize) else { return fail("index out of range") };
                *byte = character as u8;
                self.push_string(bytes);
            }
            _ => panic!("`{name}` is not defined"),
        }
        Ok(())
    }

    pub fn library_step(&mut self, instruction: &Instruction) -> Step {
        use Instruction::*;
        match *instruction {
            BuildString { ref text } => self.push_string(text),
            CtoAC => {
                let character = self.b.pop() as u8;
                self.push_string([character]);
            }
            EqStringA { ref text } => {
                let is_equal = self.pop_string() == **text;
                self.b.push(is_equal.into());
            }
            LoadI { offset } => self.load(offset, i32::from_le_bytes),
            LoadSi16 { offset } => self.load(offset, |[low, high]| i16::from_le_bytes([low, high]).into()),
            LoadUi8 { offset } => self.load(offset, |[byte]| byte.into()),

            Print { ref text } => self.output.extend(text),
            PrintSc { ref text } => self.syntax(text),
            PrintChar => self.output.push(self.b.pop() as u8),
            PrintInt => self.output.extend(self.b.pop().to_string().bytes()),
            PrintReal => {
                let real = self.pop_real();
                self.output.extend(real_text(real).bytes());
            }
            PrintD => {
                let name = self.pop_name();
                self.output.extend(name);
            }
            PrintSymbol { node } | PrintSymbolSc { node } => self.print_symbol(self.a.at(node)),
            CCall { ref function, .. } => return self.c_function(function),
            _ => panic!("the oracle does not know {instruction:?}"),
        }
        Ok(())
    }

    /// Only a string has addresses: its length is at 4, and its bytes follow.
    fn load<const BYTES: usize>(&mut self, offset: i32, decode: fn([u8; BYTES]) -> i32) {
        let string = &self.heap[self.b.pop() as usize];
        let memory = [&string.b[0].to_le_bytes()[..], &string.bytes()].concat();
        self.b.push(decode(*memory[offset as usize - size_of::<i32>()..].first_chunk().unwrap()));
    }

    fn c_function(&mut self, name: &str) -> Step {
        match name {
            "clean_cycle_error" => return fail("cycle in spine"),
            "clean_selector_error" => return fail("selector does not match"),
            "clean_match_error" => {
                let [rule, module] =
                    [self.pop_name(), self.pop_name()].map(|name| String::from_utf8_lossy(&name).into_owned());
                return fail(&format!("rule '{rule}' in module '{module}' does not match"));
            }
            "clean_finish_graph" | "clean_print_graph" | "clean_normalise_graph" => {
                let graph = self.a.pop();
                if name == "clean_normalise_graph" || self.setting.has_flag("-nr") {
                    return self.normalise(graph);
                }
                self.print(graph)?;
                self.syntax("\n");
            }
            "clean_finish_int" => {
                let number = self.b.pop();
                if !self.setting.has_flag("-nr") {
                    self.output.extend(number.to_string().bytes());
                    self.syntax("\n");
                }
            }
            "clean_print_text" => {
                let text = self.pop_string();
                self.output.extend(text);
            }
            "clean_real_text" => {
                let text = real_text(self.pop_real());
                self.push_string(text);
            }
            "clean_descriptor_name" => {
                let name = self.pop_name();
                self.push_string(name);
            }
            _ if self.foreign_function(name) => {}
            _ => self.file_function(name),
        }
        Ok(())
    }
}
