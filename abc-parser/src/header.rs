//! What a module says about itself before its code.

use crate::Directive;
use crate::label::Labels;

/// The digit among the options of `.comp` that a 64-bit compiler sets.
const OPTION_64_BIT: usize = 10;

/// The facts that finding and linking a module need.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// The version of the compiler.
    pub version: u32,
    /// One digit for each option of the compiler.
    pub options: String,
    /// The module's name, if it has a `.module`.
    pub name: Option<String>,
    /// The label that starts the program, if the module has a `Start` function.
    pub start: Option<String>,
    /// The modules that this one needs.
    pub depends: Vec<String>,
    /// The object files that `.impobj` names.
    pub objects: Vec<String>,
    /// The libraries that `.implib` names.
    pub libraries: Vec<String>,
}

impl Header {
    /// Whether a 64-bit compiler made the module. A Real then takes one slot of the B stack instead of two.
    pub fn is_64_bit(&self) -> bool {
        self.options.as_bytes().get(OPTION_64_BIT) == Some(&b'1')
    }

    /// The options, as a 32-bit compiler would have written them.
    pub(crate) fn options_for_32_bits(&self) -> String {
        self.options.char_indices().map(|(index, digit)| if index == OPTION_64_BIT { '0' } else { digit }).collect()
    }

    pub(crate) fn record(&mut self, directive: &Directive, labels: &Labels) {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        match directive {
            Directive::Comp { version, options } => (self.version, self.options) = (*version, options.to_string()),
            Directive::Module { name, .. } => self.name = Some(text(name)),
            Directive::Start { label } => self.start = label.map(|label| labels.name(label).to_owned()),
            Directive::Depend { module, .. } => self.depends.push(text(module)),
            Directive::ImpObj { file } => self.objects.push(text(file)),
            Directive::ImpLib { library } => self.libraries.push(text(library)),
            _ => {}
        }
    }
}
