//! Runs the code generator over ABC files, and reports what it finds.

use anyhow::{Error, Result};
use codegen_thumb2::layout::{self, Image};
use codegen_thumb2::{Options, Problem, Scope, assembly, debug, elf};
use rayon::prelude::*;

use crate::abc::AbcFile;
use crate::{exported_names, report, word_size};

/// What an object is written as.
#[derive(Clone, Copy)]
pub enum Format {
    Elf,
    Assembly,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Elf => "o",
            Self::Assembly => "s",
        }
    }

    pub fn encode(self, image: &Image) -> Vec<u8> {
        match self {
            Self::Elf => elf::write(image),
            Self::Assembly => assembly::write(image).into_bytes(),
        }
    }
}

/// One module, to be linked with others that are compiled the same way.
pub fn module(file: AbcFile, options: &Options) -> Result<Image> {
    compile(&[file], Scope::Module, options)
}

/// A whole program, whose main module comes first.
pub fn program(mut files: Vec<AbcFile>, system: AbcFile, options: &Options) -> Result<Image> {
    files.push(system);
    compile(&files, Scope::Program { roots: &clean_thumb_rts::ROOTS }, options)
}

fn compile(files: &[AbcFile], scope: Scope, options: &Options) -> Result<Image> {
    let mut modules = report::all(files.par_iter().with_max_len(1).map(AbcFile::parse).collect())?;
    word_size::fit(files, &mut modules, matches!(scope, Scope::Program { .. }))?;
    let compiled = exported_names::compile(&modules, scope, options).map_err(|problems| errors(files, &problems))?;
    for Problem { module, diagnostic } in &compiled.warnings {
        report::warn(files[*module].describe(diagnostic));
    }
    report::say(&compiled.dumps);
    let mut object = compiled.object;
    for (source, file) in object.sources.iter_mut().zip(files) {
        file.path.iter().for_each(|path| source.path.clone_from(path));
    }
    // Only single modules are written as assembly.
    if options.annotate && matches!(scope, Scope::Module) {
        debug::add_listing(&mut object, &modules.iter().collect::<Vec<_>>());
    }
    Ok(layout::lay_out(object))
}

fn errors(files: &[AbcFile], problems: &[Problem]) -> Error {
    report::combine(files.iter().enumerate().filter_map(|(index, file)| {
        let own = problems.iter().filter(|problem| problem.module == index);
        let diagnostics: Vec<_> = own.map(|problem| problem.diagnostic.clone()).collect();
        (!diagnostics.is_empty()).then(|| file.errors(&diagnostics.into()))
    }))
}
