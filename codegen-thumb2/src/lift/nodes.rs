//! Lifts the instructions that build and overwrite nodes.

use super::control::Lifter;
use super::declare::MOST_RECORD_FIELDS;
use super::notes::{Claim, ClaimKind};
use super::problems::Lifted;
use super::{external, holes};
use crate::abi::descriptor::Core;
use crate::abi::node::MOST_FIELDS;
use crate::abi::{node, runtime};
use crate::ir::*;
use abc_parser::{Instruction, Label};

/// What goes in a new or overwritten node.
pub struct Contents {
    pub form: Form,
    pub header: Constant,
    pub fields: Values,
}

impl Lifter<'_> {
    pub fn construction(&mut self, instruction: &Instruction) -> Lifted<bool> {
        use Instruction::*;
        // An offset counts from before the fields are popped.
        let target = match *instruction {
            Fill { node, .. } | FillU { node, .. } | FillH { node, .. } | FillR { node, .. } => Some(node),
            FillBool { node, .. } | FillChar { node, .. } | FillInt { node, .. } | FillReal { node, .. } => Some(node),
            FillBoolB { node, .. } | FillCharB { node, .. } | FillIntB { node, .. } => Some(node),
            FillRealB { node, .. } | FillFileB { node, .. } => Some(node),
            _ => None,
        };
        let target = target.map(|offset| self.stacks.node(offset)).transpose()?;
        let Some(Contents { form, header, fields }) = self.contents(instruction)? else {
            return self.partial_fill(instruction);
        };
        match target {
            Some(target) => self.fill(target, form, header, &fields),
            None => {
                let node = match header.as_header() {
                    Some((descriptor, 0)) if matches!(instruction, Build { .. } | BuildH { .. }) => {
                        self.code.constant(nullary(descriptor))
                    }
                    _ => self.code.allocate(form, header, &fields),
                };
                if let Create { size: Some(_) } = instruction {
                    self.holes_for_thunks.insert(node);
                }
                self.stacks.a.push(node);
            }
        }
        Ok(true)
    }

    fn contents(&mut self, instruction: &Instruction) -> Lifted<Option<Contents>> {
        use Instruction::*;
        Ok(Some(match *instruction {
            Create { size } => self.unfilled(size.unwrap_or(0))?,
            Build { descriptor, arity, entry } | Fill { descriptor, arity, entry, .. } => {
                if self.unit.module.name(entry) != "_hnf" {
                    self.thunk(Form::of_thunk(arity), entry, thunk_pointers(arity), 0)?
                } else {
                    self.constructor(descriptor.ok_or("a head normal form needs a descriptor")?, thunk_pointers(arity))?
                }
            }
            BuildU { a_size, b_size, entry, .. } | FillU { a_size, b_size, entry, .. } => {
                self.thunk(Form::Thunk, entry, a_size, b_size)?
            }
            BuildH { descriptor, arity } | FillH { descriptor, arity, .. } => self.constructor(descriptor, arity)?,
            BuildHR { descriptor, a_size, b_size } => {
                let contents = self.record(descriptor, 0..a_size, 0..b_size)?;
                self.stacks.discard(a_size, b_size)?;
                contents
            }
            BuildR { descriptor, a_size, b_size, a_offset, b_offset }
            | FillR { descriptor, a_size, b_size, a_offset, b_offset, .. } => {
                self.record(descriptor, a_offset..a_offset + a_size, b_offset..b_offset + b_size)?
            }
            BuildBool { value } | FillBool { value, .. } => {
                self.boxed_constant(Core::Bool, Constant::Int(value.into()))
            }
            BuildChar { value } | FillChar { value, .. } => {
                self.boxed_constant(Core::Char, Constant::Int(value.into()))
            }
            BuildInt { value } | FillInt { value, .. } => self.boxed_constant(Core::Int, Constant::Int(value)),
            BuildReal { value } | FillReal { value, .. } => {
                self.boxed_constant(Core::Real, Constant::Real(value.to_bits()))
            }
            BuildBoolB { offset } | FillBoolB { offset, .. } => self.boxed_word(Core::Bool, offset)?,
            BuildCharB { offset } | FillCharB { offset, .. } => self.boxed_word(Core::Char, offset)?,
            BuildIntB { offset } | FillIntB { offset, .. } => self.boxed_word(Core::Int, offset)?,
            BuildRealB { offset } | FillRealB { offset, .. } => {
                let real = self.stacks.real(offset, &mut self.code)?;
                self.boxed(Core::Real, &[real])
            }
            BuildFileB { offset } | FillFileB { offset, .. } => {
                let fields = [self.stacks.word(offset + 1, &mut self.code)?, self.stacks.word(offset, &mut self.code)?];
                let header = header(self.routine(runtime::FILE), 0);
                Contents { form: Form::Inline, header, fields: Values::from_slice(&fields) }
            }
            CtoAC => {
                let fields = [self.code.int(1), self.stacks.pop(Type::Word, &mut self.code)?];
                self.boxed(Core::String, &fields)
            }
            _ => return Ok(None),
        }))
    }

    fn fill(&mut self, target: Value, form: Form, header: Constant, fields: &[Value]) {
        let contents = [&[self.code.constant(header)], fields].concat();
        self.code.push(Inst::fill(form, target, &contents));
    }

    /// Only for a lazy pattern on a cycle, as in `(Pair least tree) = walk old least`, does the Clean compiler copy a node
    /// that may be unevaluated or unfilled. It then evaluates the target before any use. That is also its only `fill_a`
    /// over the node of a `create` with a size. So an [`Op::Copy`] always has an evaluated source.
    fn copy(&mut self, target: Value, source: Value) {
        if self.holes_for_thunks.contains(&target) {
            let indirection = holes::indirection(self.context, self.code.function, target, source);
            self.code.push(indirection);
        } else {
            self.code.copy(target, source);
        }
    }

    fn unfilled(&mut self, size: u32) -> Lifted<Contents> {
        check_size(size, MOST_FIELDS)?;
        let (header, fields) = holes::contents(self.context, self.code.function, size);
        Ok(Contents { form: Form::Thunk, header, fields })
    }

    fn thunk(&mut self, form: Form, entry: Label, pointers: u32, unboxed: u32) -> Lifted<Contents> {
        let header = self.thunk_code(entry, pointers, unboxed)?;
        Ok(Contents { form, header, fields: self.stacks.pop_fields(pointers, unboxed, &mut self.code)? })
    }

    fn thunk_code(&mut self, entry: Label, pointers: u32, unboxed: u32) -> Lifted<Constant> {
        check_size(pointers + unboxed, MOST_FIELDS)?;
        let code = self.unit.code(entry)?;
        self.notes.claims.push(Claim { line: self.line, about: code, kind: ClaimKind::Thunk(pointers, unboxed) });
        Ok(Constant::Address(code, 0))
    }

    fn constructor(&mut self, descriptor: Label, arity: u32) -> Lifted<Contents> {
        let header = self.header_constant(descriptor, arity)?;
        Ok(Contents { form: Form::of_value(arity), header, fields: self.stacks.pop_fields(arity, 0, &mut self.code)? })
    }

    fn record(
        &mut self,
        descriptor: Label,
        nodes: std::ops::Range<u32>,
        slots: std::ops::Range<u32>,
    ) -> Lifted<Contents> {
        let (pointers, unboxed) = (nodes.len() as u32, slots.len() as u32);
        let header = self.record_header(descriptor, pointers, unboxed)?;
        let fields = self.stacks.fields(nodes, slots, &mut self.code)?;
        self.steps += fields.len();
        Ok(Contents { form: Form::of_value(pointers + unboxed), header, fields })
    }

    fn boxed(&self, core: Core, fields: &[Value]) -> Contents {
        Contents {
            form: Form::Inline,
            header: self.context.symbols.core_header(core),
            fields: Values::from_slice(fields),
        }
    }

    fn boxed_constant(&mut self, core: Core, constant: Constant) -> Contents {
        let value = self.code.constant(constant);
        self.boxed(core, &[value])
    }

    fn boxed_word(&mut self, core: Core, offset: u32) -> Lifted<Contents> {
        let word = self.stacks.word(offset, &mut self.code)?;
        Ok(self.boxed(core, &[word]))
    }

    /// The header of a node that holds so many arguments, which its descriptor must allow.
    pub fn header_constant(&self, label: Label, arguments: u32) -> Lifted<Constant> {
        let symbol = self.unit.symbol(label)?;
        let most = match &self.context.symbols[symbol].definition {
            Definition::Descriptor(descriptor) => match descriptor.kind {
                DescriptorKind::Curried { arity, .. } | DescriptorKind::Named { arity, .. } => arity.into(),
                DescriptorKind::Selector { .. } => 1,
                DescriptorKind::Record { .. } => 0,
            },
            Definition::External if external::signature(self.context.symbols, symbol).is_none() => {
                self.context.symbols.as_core(symbol).map_or(MOST_FIELDS, |core| core.declaration().1 as u32)
            }
            _ => return Err(format!("`{}` is not a descriptor", self.unit.module.name(label))),
        };
        match arguments <= most {
            true => Ok(header(symbol, arguments)),
            false => Err(format!("`{}` takes at most {most} arguments", self.unit.module.name(label))),
        }
    }

    pub fn header(&mut self, label: Label, arguments: u32) -> Lifted<Value> {
        let header = self.header_constant(label, arguments)?;
        Ok(self.code.constant(header))
    }

    pub fn record_header(&self, label: Label, a_size: u32, b_size: u32) -> Lifted<Constant> {
        check_size(a_size + b_size, MOST_RECORD_FIELDS)?;
        let kind = self.context.symbols.descriptor(self.unit.symbol(label)?).map(|descriptor| &descriptor.kind);
        match kind {
            Some(&DescriptorKind::Record { pointers, unboxed, .. })
                if (a_size, b_size) != (pointers.into(), unboxed.into()) =>
            {
                Err(format!("`{}` is declared with the sizes {pointers} and {unboxed}", self.unit.module.name(label)))
            }
            _ => self.header_constant(label, 0),
        }
    }

    /// Lifts the instructions that overwrite the words of a node which a mask picks.
    fn partial_fill(&mut self, instruction: &Instruction) -> Lifted<bool> {
        use Instruction::*;
        match *instruction {
            FillA { from, to } if from == to => _ = self.stacks.node(to)?,
            FillA { from, to } => self.copy(self.stacks.node(to)?, self.stacks.node(from)?),
            Fill1 { descriptor, arity, node, ref mask } | Fill2 { descriptor, arity, node, ref mask } => {
                let header = descriptor.filter(|_| mask.get(0)).map(|label| self.header_constant(label, arity));
                let form = if matches!(instruction, Fill1 { .. }) { inline(arity)? } else { Form::Split };
                self.overwrite(node, header.transpose()?, form, (arity, 0), mask.bits())?;
            }
            Fill1R { descriptor, a_size, b_size, node, ref mask }
            | Fill2R { descriptor, a_size, b_size, node, ref mask } => {
                let header = descriptor.filter(|_| mask.get(0)).map(|label| self.record_header(label, a_size, b_size));
                let form = if matches!(instruction, Fill1R { .. }) { inline(a_size + b_size)? } else { Form::Split };
                self.overwrite(node, header.transpose()?, form, (a_size, b_size), mask.bits())?;
            }
            FillCp { arity, entry, node, ref mask, .. } => {
                self.refill_thunk(node, entry, (thunk_pointers(arity), 0), mask.bits())?
            }
            FillCpU { a_size, b_size, entry, node, ref mask, .. } => {
                self.refill_thunk(node, entry, (a_size, b_size), mask.bits())?
            }
            Fill3 { descriptor, arity, node, ref mask } => {
                self.take_over_block(node, self.header_constant(descriptor, arity)?, (arity, 0), mask.bits())?;
            }
            Fill3R { descriptor, a_size, b_size, node, ref mask } => {
                self.take_over_block(
                    node,
                    self.record_header(descriptor, a_size, b_size)?,
                    (a_size, b_size),
                    mask.bits(),
                )?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn refill_thunk(&mut self, node: u32, entry: Option<Label>, sizes: (u32, u32), mask: &[bool]) -> Lifted {
        let code = entry.filter(|_| mask.first() == Some(&true)).map(|entry| self.thunk_code(entry, sizes.0, sizes.1));
        self.overwrite(node, code.transpose()?, Form::Thunk, sizes, mask)
    }

    /// The mask starts with the header's bit.
    fn overwrite(
        &mut self,
        node: u32,
        header: Option<Constant>,
        form: Form,
        sizes: (u32, u32),
        mask: &[bool],
    ) -> Lifted {
        let target = self.stacks.node(node)?;
        let patches = self.pop_patches(form, sizes, mask.get(1..).unwrap_or(&[]))?;
        match header {
            Some(header) if form == Form::Split => self.reuse_block(target, target, header, sizes, &patches),
            _ => self.patch(target, header, form, &patches),
        }
        Ok(())
    }

    /// Pops a value for each field that the mask picks.
    fn pop_patches(&mut self, form: Form, (a_size, b_size): (u32, u32), mask: &[bool]) -> Lifted<Vec<(Field, Value)>> {
        check_size(a_size + b_size, MOST_RECORD_FIELDS)?;
        self.steps += (a_size + b_size) as usize;
        let mut patches = Vec::new();
        let picked = |index: u32| index < a_size + b_size && mask.get(index as usize) == Some(&true);
        let mut index = 0;
        while index < a_size + b_size {
            // The fields in a run come from one stack, and two of them may make a Real.
            let run = (index..).take_while(|&end| picked(end) && (end < a_size) == (index < a_size)).count() as u32;
            let (nodes, slots) = if index < a_size { (run, 0) } else { (0, run) };
            let mut word = index + 1;
            for value in self.stacks.pop_fields(nodes, slots, &mut self.code)? {
                patches.push((Field::of(form, word), value));
                word += self.code.function.ty(value).words();
            }
            index += run.max(1);
        }
        Ok(patches)
    }

    /// Writes the fields, with the header if there is one.
    fn patch(&mut self, target: Value, header: Option<Constant>, form: Form, fields: &[(Field, Value)]) {
        let header = header.map(|header| (Field::HEADER, self.code.constant(header)));
        let patch = Inst::patch(self.code.function, form, target, &[header.as_slice(), fields].concat());
        self.code.push(patch);
    }

    /// Fills a node, reusing the argument block of the dead node on top.
    fn take_over_block(&mut self, node: u32, header: Constant, sizes: (u32, u32), mask: &[bool]) -> Lifted {
        let (target, donor) = (self.stacks.node(node)?, self.stacks.pop_node()?);
        let patches = self.pop_patches(Form::Split, sizes, mask)?;
        self.reuse_block(target, donor, header, sizes, &patches);
        Ok(())
    }

    /// Fills `target` with the header, the patches, and the other fields of `donor`, which may be the same node.
    ///
    /// The donor's block is reused only for the same descriptor. A copy of the donor that is dead to the program may
    /// still be reachable, and share that block; the collector needs all of them to agree on where its pointers are.
    fn reuse_block(
        &mut self,
        target: Value,
        donor: Value,
        header: Constant,
        sizes: (u32, u32),
        patches: &[(Field, Value)],
    ) {
        let (old, new) = (self.code.load(donor, Field::HEADER, Type::Word), self.code.constant(header));
        let [same, other] = self.code.branch(Test::EQUAL, old, new);
        let done = self.code.function.new_block([]);

        self.code.block = same;
        self.patch(donor, Some(header), Form::Split, patches);
        if target != donor {
            self.code.copy(target, donor);
        }
        self.code.finish(Exit::jump(done, &[]));

        self.code.block = other;
        let fields = self.patched_fields(donor, sizes, patches);
        self.fill(target, Form::Split, header, &fields);
        self.code.finish(Exit::jump(done, &[]));
        self.code.block = done;
    }

    /// All fields of a node with an argument block, as they are after the patches, which ascend.
    fn patched_fields(&mut self, node: Value, (a_size, b_size): (u32, u32), patches: &[(Field, Value)]) -> Values {
        let (mut fields, mut patches, mut word) = (Values::new(), patches.iter().peekable(), 1);
        while word <= a_size + b_size {
            let field = Field::of(Form::Split, word);
            let value = match patches.next_if(|patch| patch.0 == field) {
                Some(&(_, value)) => value,
                None => self.code.load(node, field, if word <= a_size { Type::Node } else { Type::Word }),
            };
            word += self.code.function.ty(value).words();
            fields.push(value);
        }
        fields
    }
}

/// Selectors and indirections have a negative arity, and one pointer.
pub fn thunk_pointers(arity: i32) -> u32 {
    u32::try_from(arity).unwrap_or(1)
}

fn inline(words: u32) -> Lifted<Form> {
    check_size(words, node::INLINE_FIELDS).map(|()| Form::Inline)
}

pub fn check_size(words: u32, most: u32) -> Lifted {
    if words <= most { Ok(()) } else { Err(format!("a node of {words} words is past the limit of {most}")) }
}
