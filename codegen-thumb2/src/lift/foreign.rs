//! Lifts what crosses to and from C: `ccall`, `centry`, printing, raw addresses and finalizers.

use super::control::Lifter;
use super::declare::{c_name, terminated};
use super::problems::Lifted;
use crate::abi::c_call::{self, Class, Place};
use crate::abi::descriptor::{self, Core};
use crate::abi::runtime::{self, c};
use crate::abi::{WORD, library, node};
use crate::ir::*;
use abc_parser::{CSignature, CType, Instruction, Label};

/// The most parameters and results of a C function.
const MOST_C_VALUES: usize = u64::BITS as usize;

impl Lifter<'_> {
    pub fn foreign(&mut self, instruction: &Instruction) -> Lifted<bool> {
        use Instruction::*;
        match *instruction {
            CCall { ref function, ref signature } => self.ccall(function, signature)?,
            // It is a function of its own, which control goes around.
            CEntry { .. } => {}
            PushL { ref symbol } | PushLc { ref symbol } => {
                self.push_constant(Constant::Address(self.c_symbol(symbol)?, 0))
            }
            PushZs { ref text } => {
                self.push_constant(Constant::Address(self.context.literals.texts[&*terminated(text)], WORD))
            }
            PushDesc { descriptor } => self.push_name(descriptor)?,
            PushAB { node } => {
                let address = self.code.value(Op::Expose, &[self.stacks.node(node)?], Type::Word);
                self.push(&[address]);
            }
            PushBA { offset } => {
                let address = self.stacks.word(offset, &mut self.code)?;
                let node = self.code.value(Op::Forge, &[address], Type::Node);
                self.push(&[node]);
            }
            PushFinalizers => {
                let list = self.finalizer_list();
                let head = self.code.value(Op::Read(Access::word_at(0)), &[list], Type::Node);
                self.push(&[head]);
            }
            SetFinalizers => {
                let list = self.finalizer_list();
                self.code.effect(Op::Write(Access::word_at(0)), &[list, self.stacks.node(0)?]);
            }
            Print { ref text } => self.call_with_text(c::PRINT_TEXT, text),
            PrintSc { ref text } => self.call_with_text(c::PRINT_SYNTAX, text),
            PrintChar => self.print(c::PRINT_CHAR, Type::Word)?,
            PrintInt => self.print(c::PRINT_INT, Type::Word)?,
            PrintReal => self.print(c::PRINT_REAL, Type::Real)?,
            PrintD => self.print(c::PRINT_DESCRIPTOR, Type::Word)?,
            PrintSymbol { node } | PrintSymbolSc { node } => {
                let obeys_basic_only = self.code.int(matches!(instruction, PrintSymbolSc { .. }).into());
                self.call_c(c::PRINT_SYMBOL, &[self.stacks.node(node)?, obeys_basic_only], &[]);
            }
            EqSymbol { first, second } => {
                let same =
                    self.call_c(c::SAME_SYMBOL, &[self.stacks.node(first)?, self.stacks.node(second)?], &[Type::Word]);
                self.push(&same);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Calls a C function of the runtime, which gets each node as its address.
    pub fn call_c(&mut self, name: &str, args: &[Value], results: &[Type]) -> Values {
        let mut passed = Values::new();
        for &arg in args {
            passed.push(arg);
            passed.extend((self.code.function.ty(arg) == Type::Node).then(|| self.code.int(0)));
        }
        let call = CCall::plain(self.routine(name), results.len());
        self.code.many(Op::Call(Callee::C(call)), &passed, results.iter().copied())
    }

    /// Calls a C function that only computes.
    pub fn compute_in_c(&mut self, name: &str, args: &[Value], results: &[Type]) -> Values {
        let call = CCall { pure: true, ..CCall::plain(self.routine(name), results.len()) };
        self.code.many(Op::Call(Callee::C(call)), args, results.iter().copied())
    }

    pub fn call_with_text(&mut self, function: &str, text: &[u8]) {
        let text = self.code.constant(Constant::Address(self.context.literals.texts[text], 0));
        self.call_c(function, &[text], &[]);
    }

    fn print(&mut self, function: &str, ty: Type) -> Lifted {
        let value = self.pop_all(ty, 1)?;
        self.call_c(function, &value, &[]);
        Ok(())
    }

    /// Pushes a text's address, or for a descriptor a word by which its name is found.
    fn push_name(&mut self, label: Label) -> Lifted {
        let symbol = self.unit.symbol(label)?;
        let is_descriptor = self.context.symbols.descriptor(symbol).is_some();
        self.push_constant(Constant::Address(symbol, if is_descriptor { descriptor::TAG } else { 0 }));
        Ok(())
    }

    fn finalizer_list(&mut self) -> Value {
        self.code.constant(Constant::Address(self.routine(runtime::FINALIZER_LIST), 0))
    }

    fn c_symbol(&self, name: &str) -> Lifted<Symbol> {
        let symbol = self.context.symbols.runtime(&c_name(name));
        if self.context.literals.hidden_from_c.contains(&symbol) {
            return Err(format!("`{name}` is a label of Clean's own, so the C function needs another name"));
        }
        Ok(symbol)
    }

    fn ccall(&mut self, name: &str, signature: &CSignature) -> Lifted {
        let outputs = outputs(signature)?;
        let (mut args, mut address) = (Values::new(), None);
        for &parameter in &signature.parameters {
            let value = self.stacks.pop(clean_type(parameter), &mut self.code)?;
            if matches!(parameter, CType::Function | CType::Object) {
                let follow = |address, &offset| self.code.read(address, Width::Word, offset as i32);
                address = Some(signature.callee_loads.iter().fold(value, follow));
            }
            match (parameter, offset_for_c(parameter)) {
                (CType::Function, _) => {}
                (CType::Float, _) => args.push(self.code.real(RealOp::ToSingle, &[value])),
                (_, Some(offset)) => args.extend([value, self.code.int(offset)]),
                (_, None) => args.push(value),
            }
        }
        args.extend(address);
        let passed = signature.parameters.iter().filter(|&&parameter| parameter != CType::Function);
        let call = CCall {
            function: address.is_none().then(|| self.c_symbol(name)).transpose()?,
            reenters: signature.may_call_back,
            returned: signature.result.is_some().into(),
            singles: passed.enumerate().map(|(index, &ty)| u64::from(ty == CType::Float) << index).sum(),
            ..CCall::default()
        };
        // A `float` comes back where the low half of a `double` does, under either float ABI.
        let returns_float = signature.result == Some(CType::Float);
        let mut types: Types = outputs.iter().map(|&output| c_type(output)).collect();
        types.iter_mut().take(returns_float.into()).for_each(|ty| *ty = Type::Real);
        let mut raw = self.code.many(Op::Call(Callee::C(call)), &args, types);
        raw.iter_mut().take(returns_float.into()).for_each(|real| *real = self.code.real(RealOp::Low, &[*real]));
        let results = self.values_from_c(&outputs, &raw);
        self.push(&results);
        Ok(())
    }

    /// What a callback hands to C. An address is good until Clean next runs. In a library that may be at once, for
    /// another thread, so there it is the address of a copy.
    fn value_for_c(&mut self, ty: CType, value: Value) -> Value {
        match offset_for_c(ty) {
            Some(offset) if self.context.for_library => {
                let (offset, bytes) = (self.code.int(offset), if ty == CType::RealArray { 2 * WORD } else { WORD });
                let (keep, args) = match ty {
                    CType::String => (library::KEEP_STRING, &[value, offset][..]),
                    _ => (library::KEEP_ARRAY, &[value, offset, self.code.int(bytes)][..]),
                };
                let call = CCall::plain(self.routine(keep), 1);
                self.code.value(Op::Call(Callee::C(call)), args, Type::Word)
            }
            Some(offset) => {
                let address = self.code.value(Op::Expose, &[value], Type::Word);
                self.code.binary_with(IntOp::Add, address, offset)
            }
            None if ty == CType::Float => self.code.real(RealOp::ToSingle, &[value]),
            None => value,
        }
    }

    /// C may hand over strings and arrays that are in the heap, and the copy of one may collect. So the frame holds
    /// the nodes of all but the first meanwhile.
    fn values_from_c(&mut self, types: &[CType], raw: &[Value]) -> Values {
        let mut anchors = vec![None; types.len()];
        for (index, &ty) in types.iter().enumerate().filter(|&(_, &ty)| element_bytes(ty).is_some()).skip(1) {
            let past_size = if ty == CType::String { 0 } else { (node::ARRAY_ELEMENTS - node::ARRAY_SIZE) / WORD };
            let (past_size, otherwise) = (self.code.int(past_size), self.code.constant(Constant::Boxed(Core::Int, 0)));
            let address = self.call_c(c::ANCHOR, &[raw[index], past_size, otherwise], &[Type::Word]);
            anchors[index] = Some((past_size, self.code.value(Op::Forge, &address, Type::Node)));
        }
        let mut values = Values::new();
        for ((&ty, &given), anchor) in types.iter().zip(raw).zip(anchors) {
            let source = anchor.map_or(given, |(past_size, anchor)| {
                self.call_c(c::FOLLOW_ANCHOR, &[given, past_size, anchor], &[Type::Word])[0]
            });
            values.push(self.value_from_c(ty, source));
        }
        values
    }

    fn value_from_c(&mut self, ty: CType, value: Value) -> Value {
        match (ty, element_bytes(ty)) {
            (CType::Float, _) => self.code.real(RealOp::FromSingle, &[value]),
            (CType::String, _) => self.code.call(Callee::Routine(Routine::StringFromC), &[value]),
            (_, Some(bytes)) => {
                let core = if ty == CType::RealArray { Core::Real } else { Core::Int };
                let args = [value, self.code.constant(self.context.symbols.core_header(core)), self.code.int(bytes)];
                self.code.call(Callee::Routine(Routine::ArrayFromC), &args)
            }
            (_, None) => value,
        }
    }

    /// Builds the body of a C entry, whose parameters are those of [`runtime::CALLBACK`].
    pub fn callback(&mut self, entry: Label, signature: &CSignature) -> Lifted {
        let outputs = outputs(signature)?;
        let (core, reals) = (self.code.function.params()[0], self.code.function.params()[1]);
        let pointers = signature.pointer_results.iter().map(|_| CType::Pointer);
        let incoming: Vec<_> = signature.parameters.iter().copied().chain(pointers).collect();
        let classes = incoming.iter().map(|&ty| class(ty));
        let has_vfp = self.context.has_hard_float_abi;
        let places: Vec<_> = match has_vfp {
            true => c_call::assign(classes).places.into_iter().map(|place| saved_at(place, core, reals)).collect(),
            false => c_call::soft_float_positions(classes).map(|position| (core, WORD * position as i32)).collect(),
        };
        let raw: Values = (incoming.iter().zip(places))
            .map(|(&ty, (base, offset))| self.code.value(Op::Read(Access::word_at(offset)), &[base], c_type(ty)))
            .collect();
        let values = self.values_from_c(&incoming, &raw);
        let (parameters, pointers) = values.split_at(signature.parameters.len());

        self.push(parameters);
        let args = self.stacks.pop_all(nodes_first(&signature.parameters).into_iter(), &mut self.code)?;
        let callee = self.unit.symbol(entry)?;
        let results = self.code.many(Op::Call(Callee::Direct(callee)), &args, nodes_first(&outputs));
        self.claim_call(callee, &args, Some(&results));
        self.push(&results);

        let returned = signature.result.map(|ty| if class(ty) != Class::Word && has_vfp { reals } else { core });
        for (&ty, destination) in outputs.iter().zip(returned.iter().chain(pointers)) {
            let value = self.stacks.pop(clean_type(ty), &mut self.code)?;
            let value = self.value_for_c(ty, value);
            self.code.effect(Op::Write(Access::word_at(0)), &[*destination, value]);
        }
        self.leave(ExitKind::Return, &[], Types::new())
    }
}

/// The base and offset at which a callback finds an argument.
fn saved_at(place: Place, core: Value, reals: Value) -> (Value, i32) {
    match place {
        Place::Core(register) => (core, WORD * i32::from(register.0)),
        Place::Stack(offset) => (core, WORD * c_call::CORE_ARGUMENTS as i32 + offset),
        Place::Double(register) => (reals, 2 * WORD * i32::from(register.0)),
        Place::Single(register) => (reals, WORD * i32::from(register.0)),
    }
}

fn outputs(signature: &CSignature) -> Lifted<Vec<CType>> {
    let outputs: Vec<_> = signature.result.iter().chain(&signature.pointer_results).copied().collect();
    match signature.parameters.len() + outputs.len() < MOST_C_VALUES {
        true => Ok(outputs),
        false => Err(format!("a C function must have fewer than {MOST_C_VALUES} parameters and results")),
    }
}

fn clean_type(ty: CType) -> Type {
    match ty {
        _ if ty.is_node() => Type::Node,
        CType::Real | CType::Float => Type::Real,
        _ => Type::Word,
    }
}

/// The size of an element, for the types that are copied from C.
fn element_bytes(ty: CType) -> Option<i32> {
    match ty {
        CType::String => Some(1),
        CType::IntArray => Some(WORD),
        CType::RealArray => Some(2 * WORD),
        _ => None,
    }
}

/// Where in a node C's pointer points.
fn offset_for_c(ty: CType) -> Option<i32> {
    match ty {
        CType::String => Some(node::ARRAY_SIZE),
        CType::Chars => Some(node::STRING_BYTES),
        CType::Array | CType::IntArray | CType::RealArray => Some(node::ARRAY_ELEMENTS),
        CType::Int | CType::Pointer | CType::Real | CType::Float | CType::Function | CType::Object => None,
    }
}

fn class(ty: CType) -> Class {
    match ty {
        CType::Real => Class::Double,
        CType::Float => Class::Single,
        _ => Class::Word,
    }
}

fn c_type(ty: CType) -> Type {
    if ty == CType::Real { Type::Real } else { Type::Word }
}

/// The Clean types in the order of the calling convention.
fn nodes_first(types: &[CType]) -> Vec<Type> {
    let mut types: Vec<_> = types.iter().map(|&ty| clean_type(ty)).collect();
    types.sort_by_key(|&ty| ty != Type::Node);
    types
}
