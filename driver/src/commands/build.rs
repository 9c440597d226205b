//! `clean-thumb build`: a program to an executable.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueHint};
use clean_thumb_rts::{Addon, SYSTEM_ABC, Variant};
use codegen_thumb2::Options;
use rayon::prelude::*;

use crate::abc::{AbcFile, SYSTEM_MODULE};
use crate::board::Board;
use crate::cache::{Cache, Job};
use crate::defaults::RuntimeDefaults;
use crate::firmware::{self, Image, ImageFormat, Plan};
use crate::generate::{self, Format};
use crate::link::Link;
use crate::native::{NativeBuilder, NativeOptions};
use crate::options::CodeOptions;
use crate::output::{self, Mode};
use crate::profile;
use crate::program::{Extent, Program, ProgramOptions};
use crate::project::{self, Project};
use crate::static_library::{self, Library};
use crate::target::Target;
use crate::{objects, report, runtime};

#[derive(Args)]
pub struct Build {
    /// Build for a microcontroller: a built-in one such as pico2, or a file that describes one
    #[arg(long, value_name = "NAME|FILE", value_hint = ValueHint::FilePath, conflicts_with = "cpu")]
    pub board: Option<PathBuf>,
    /// Link the C library in, so that the executable needs nothing on the target
    #[arg(long = "static")]
    is_static: bool,
    /// Write the executable to FILE, or a library if it ends in .a [default: the main module's name for `build`, none for `run`]
    #[arg(short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,
    /// Find where the time or the memory goes. `run` reports it; what `build` makes leaves a file for `clean-thumb profile`
    #[arg(long, value_name = "WHAT")]
    pub profile: Option<profile::Kind>,
    /// Only compile the main module, or all modules, into the cache [clm's -c, -ABC and -O, or -PABC and -PO]
    #[arg(long, value_name = "MODULES", hide_short_help = true)]
    pub compile_only: Option<Extent>,
    /// Of the programs in nitrile.yml, build the one with this goal or main module
    #[arg(long, value_name = "NAME")]
    goal: Option<String>,
    #[arg(skip)]
    project: Option<Project>,
    #[command(flatten)]
    program: ProgramOptions,
    #[command(flatten)]
    native: NativeOptions,
    #[command(flatten)]
    code: CodeOptions,
    #[command(flatten)]
    runtime: RuntimeDefaults,
}

/// An executable in the cache.
pub struct Built {
    pub executable: PathBuf,
    pub program: Program,
    pub target: Target,
    /// Where its shared libraries may be.
    pub library_folders: Vec<PathBuf>,
    /// For a board: the contents of its flash.
    image: Option<Image>,
}

impl Build {
    pub fn execute(&self) -> Result<()> {
        if let Some(extent) = self.compile_only {
            return self.program(extent, &Cache::open()?).map(drop);
        }
        if let Some(path) = self.library_path() {
            return self.make_library(path);
        }
        let built = self.make()?;
        let named_by_project = self.project.as_ref().and_then(|project| project.executable.as_deref());
        if let (None, Some(folder)) = (&self.output, named_by_project.and_then(Path::parent)) {
            fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
        self.save(&built, self.output.as_deref().or(named_by_project).unwrap_or(Path::new(built.program.name())))
    }

    /// The project that the arguments name, with only the options that suit the target.
    pub fn find_project(&self) -> Result<Option<Project>> {
        let mut found = project::find(self.program.main.as_deref(), self.goal.as_deref())?;
        if let Some(project) = found.as_mut().filter(|_| self.board.is_none()) {
            project.options.append(&mut project.linux_options);
        }
        if let Some(project) = found.as_mut().filter(|_| self.runtime.asks_for_result()) {
            project.print_result();
        }
        Ok(found)
    }

    /// Takes over what the project's options cannot say.
    pub fn adopt(&mut self, project: Project) {
        self.program.main = Some(project.main.clone());
        self.program.folders.extend_from_slice(&project.folders);
        self.program.compiler.modules.clone_from(&project.modules);
        self.project = Some(project);
    }

    fn library_path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| static_library::is_asked_for(path))
    }

    fn program(&self, extent: Extent, cache: &Cache) -> Result<Program> {
        let is_firmware = self.board.is_some() && self.library_path().is_none();
        let shipped = is_firmware.then(|| firmware::modules::folder(cache)).transpose()?;
        Program::compile(&self.program, extent, shipped, cache)
    }

    /// A profile takes its names and its rules for unwinding from debug information.
    fn generator(&self) -> Options {
        let options = self.code.generator();
        Options { annotate: options.annotate || self.profile.is_some(), ..options }
    }

    fn addons(&self) -> Vec<Addon> {
        let backtrace = self.code.generator().annotate.then_some(Addon::Backtrace);
        backtrace.into_iter().chain(self.profile.map(profile::Kind::addon)).collect()
    }

    fn refuse_profile(&self, of_what: &str) -> Result<()> {
        ensure!(
            self.profile.is_none(),
            "{of_what} cannot be profiled\nhelp: profile the same code as a program for Linux, with a Start function"
        );
        Ok(())
    }

    fn target(&self) -> Result<Target> {
        let options = Options { for_library: self.library_path().is_some(), ..self.generator() };
        let find = |name| Board::find(name)?.adapted_to(&self.native.files());
        Target::find(&options, self.board.as_deref().map(find).transpose()?)
    }

    fn make_library(&self, path: &Path) -> Result<()> {
        self.refuse_profile("a library")?;
        let (cache, mut target) = (Cache::open()?, self.target()?);
        target.variant.fixed_flags = Some(self.runtime.flags());
        let program = self.program(Extent::All, &cache)?;
        self.protect(&program, path).and(self.protect(&program, &static_library::header_beside(path)))?;
        let native = NativeBuilder { program: &program, target: &target, cache: &cache }.build(&self.native)?;
        let (object, runtime) = (self.object(&program, &target.variant, &cache)?, runtime::archive(&target, &cache)?);
        Library { program: &program, object: &object, runtime: &runtime, native: &native, defaults: &self.runtime }
            .save(&target, path)
    }

    pub fn make(&self) -> Result<Built> {
        ensure!(self.library_path().is_none(), "a library cannot be run\nhelp: make it with `clean-thumb build`");
        if self.board.is_some() {
            self.refuse_profile("a program for a board")?;
        }
        let cache = Cache::open()?;
        let mut target = self.target()?;
        let program = self.program(Extent::All, &cache)?;
        let native = NativeBuilder { program: &program, target: &target, cache: &cache }.build(&self.native)?;
        if !program.has_start() {
            ensure!(
                target.board.is_none() && objects::define(&native.files, "main")?,
                "module {} has no Start function, so it cannot be the main module\n\
                 help: for C to call its foreign exports, make a library with `-o libNAME.a`",
                program.name()
            );
            self.refuse_profile("a program whose `main` is in C")?;
            target.variant.is_library = true;
        }
        let library_folders = native.library_folders();
        let plan = Plan::new(&mut target, &self.runtime, &native)?;
        let object = self.object(&program, &target.variant, &cache)?;
        let link = Link {
            name: program.name(),
            object,
            native,
            is_static: self.is_static,
            checks_collector: plan.is_none() && self.code.keeps_collector_checks(),
            addons: self.addons(),
            defaults: &self.runtime,
            script: plan.as_ref().map(Plan::linker_script),
        };
        let executable = link.execute(&target, &cache)?;
        let firmware = plan.map(|plan| plan.firmware(&executable)).transpose()?;
        firmware.iter().for_each(|firmware| report::say(&firmware.to_string()));
        Ok(Built { executable, program, library_folders, image: firmware.map(|firmware| firmware.image), target })
    }

    pub fn save(&self, built: &Built, path: &Path) -> Result<()> {
        self.protect(&built.program, path)?;
        match (&built.image, ImageFormat::of(path)) {
            (Some(image), Some(format)) => return output::write(path, &image.encode(format)?, Mode::Data),
            (None, Some(ImageFormat::IntelHex | ImageFormat::Uf2)) => {
                bail!("{} would be an image of a board's flash\nhelp: name the board with `--board`", path.display())
            }
            _ => {}
        }
        // A stream or a device has no place beside it for the image.
        let is_file = path != Path::new(output::STANDARD_OUTPUT) && (path.is_file() || !path.exists());
        if let Some(image) = built.image.as_ref().filter(|_| is_file) {
            let beside = path.with_added_extension("bin");
            self.protect(&built.program, &beside)?;
            output::write(&beside, &image.bytes, Mode::Data)?;
        }
        output::copy_executable(&built.executable, path)
    }

    /// Fails if the path is that of an input.
    pub fn protect(&self, program: &Program, path: &Path) -> Result<()> {
        let files = [program.files(), self.native.files()].concat();
        let project = self.project.iter().map(|project| &project.file);
        output::protect(files.iter().chain(&self.board).chain(project).map(PathBuf::as_path), path)
    }

    fn object(&self, program: &Program, variant: &Variant, cache: &Cache) -> Result<PathBuf> {
        let (cpu, for_library) = (variant.cpu, variant.is_library);
        let main = for_library.then(|| static_library::main_module(cache)).transpose()?;
        let paths: Vec<_> =
            main.iter().cloned().chain(program.modules.iter().map(|module| module.abc.clone())).collect();
        let (file_name, system) = (format!("{}.o", program.name()), self.system_module(cache)?);
        let options = Options { cpu, for_library, ..self.generator() };
        let recipe = (&paths, &self.code, cpu, options.annotate);
        let job = Job { file_name: file_name.as_ref(), tool: &env::current_exe()?, recipe };
        if self.code.asks_for_dumps() {
            cache.forget(&job)?;
        }
        cache.get(job, |object| {
            report::status(format!("generating code for {} modules", paths.len()));
            let mut files = report::all(program.modules.par_iter().map(|module| module.read()).collect())?;
            files.splice(..0, main.as_deref().map(AbcFile::read).transpose()?);
            let image = generate::program(files, system, &options)?;
            output::write(object, &Format::Elf.encode(&image), Mode::Data)?;
            Ok(paths.clone())
        })
    }

    /// For a debugger's sake, its text is put in the cache.
    fn system_module(&self, cache: &Cache) -> Result<AbcFile> {
        let mut system = AbcFile::system();
        if self.generator().annotate {
            system.path = Some(cache.file(&format!("{SYSTEM_MODULE}.abc"), SYSTEM_ABC.as_bytes())?);
        }
        Ok(system)
    }
}
