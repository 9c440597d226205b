//! The C header of a library.

use abc_parser::{CSignature, CType};
use clean_thumb_rts::{CLEAN_H, LIBRARY_H};

use super::Export;

/// It needs no other header of ours, and may be included beside those.
pub fn text(exports: &[Export]) -> String {
    let prototypes: String = exports.iter().map(|export| prototype(&export.name, &export.signature)).collect();
    format!(
        "/* Written by clean-thumb, with the library of the same name. */\n\n{CLEAN_H}\n{LIBRARY_H}\n\
         /* The foreign exports. A string or array that one gives lasts until the caller's next call of Clean. */\n\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{prototypes}\n#ifdef __cplusplus\n}}\n#endif\n"
    )
}

fn prototype(name: &str, signature: &CSignature) -> String {
    let inputs = signature.parameters.iter().map(|&ty| c_type(ty).to_owned());
    let outputs = signature.pointer_results.iter().map(|&ty| format!("{} *", c_type(ty)));
    let parameters = inputs.chain(outputs).collect::<Vec<_>>().join(", ");
    let parameters = if parameters.is_empty() { "void" } else { &parameters };
    format!("{} {name}({parameters});\n", signature.result.map_or("void", c_type))
}

fn c_type(ty: CType) -> &'static str {
    match ty {
        CType::Int => "int",
        CType::Real => "double",
        CType::Float => "float",
        CType::String => "CleanString",
        CType::Chars => "CleanCharArray",
        CType::IntArray => "CleanIntArray",
        CType::RealArray => "CleanRealArray",
        CType::Pointer | CType::Array | CType::Function | CType::Object => "void *",
    }
}
