//! The project files of cpm and the Clean IDE.
//!
//! Settings that are not named here have no bearing on what the program does: those of the editor, of upstream's
//! linker, and the tuning of its collector.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};

use super::description::{NO_PROFILERS, NO_RESULT, Project};
use super::setting::Setting;
use crate::clean::{Installation, ModuleOptions};

const VERSIONS: [(&str, ()); 3] = [("1.3", ()), ("1.4", ()), ("1.5", ())];
const PROJECT: &str = "{Project}";
const APPLICATION: &str = "{Application}";
/// Those of Windows, of Unix, of the files that cpm writes, and of the old Macintosh.
const SEPARATORS: [char; 4] = ['\\', '/', '*', ':'];
/// Every program searches this library, which is all that the environment of that name has.
const STANDARD: &str = "StdEnv";

const NO_DYNAMIC_LINKER: &str = "there is no dynamic linker, so dynamics stay within the program";

pub fn read(file: &Path) -> Result<Project> {
    let root = Setting::from_outline(file)?;
    root.required("Version")?.choice(&VERSIONS)?;
    let (global, main) = (root.required("Global")?, root.required("MainModule")?);
    let places = Places::new(file, global)?;
    let mut reader = Reader { project: Project { file: file.to_owned(), ..Project::default() }, places };
    let lists: [&[&str]; 2] = [&["OtherModules", "Module"], &["ProjectModules", "DirModules", "Modules", "Module"]];
    for module in lists.into_iter().flat_map(|list| root.all(list)).chain([main]) {
        reader.module(module)?;
    }
    global.parts.iter().try_for_each(|setting| reader.global(setting))?;
    global.all(&["Paths", "Path"]).into_iter().for_each(|path| reader.folder(path));
    if let Some(target) = global.part("Target") {
        reader.environment(target, &root)?;
    }
    let home = main.part("Dir").and_then(|folder| reader.places.expand(&folder.value));
    let name = main.required("Name")?;
    reader.project.set_main(name, module_name(name), home.as_ref().unwrap_or(&reader.places.project))?;
    Ok(reader.project)
}

/// Old versions add the extension.
fn module_name<'a>(name: &'a Setting) -> &'a str {
    name.value.strip_suffix(".icl").unwrap_or(&name.value)
}

/// The folders that paths start from.
struct Places {
    project: PathBuf,
    application: Option<PathBuf>,
}

impl Places {
    fn new(file: &Path, global: &Setting) -> Result<Self> {
        let file = path::absolute(file)?;
        let mut project = file.parent().unwrap_or(&file).canonicalize()?;
        // Each dot after the first goes one folder up.
        if let Some(root) = global.part("ProjectRoot") {
            let is_reached =
                root.value.chars().all(|letter| letter == '.') && (1..root.value.len()).all(|_| project.pop());
            ensure!(is_reached, root.error(format!("`{}` is not a dot, and one more for each folder up", root.value)));
        }
        let application = Installation::find(&project)?.map(|installation| installation.root);
        Ok(Self { project, application })
    }

    /// None for a path in the installation, if there is none.
    fn expand(&self, path: &str) -> Option<PathBuf> {
        let under = |folder: &Path, rest: &str| {
            rest.split(SEPARATORS).filter(|step| !step.is_empty()).fold(folder.to_owned(), |path, step| path.join(step))
        };
        let has_drive = path.get(1..).is_some_and(|rest| rest.starts_with(":\\"));
        Some(match path.strip_prefix(APPLICATION) {
            // Windows has `Libraries` for `lib`.
            Some(rest) => match rest.trim_start_matches(SEPARATORS).strip_prefix("Libraries") {
                Some(library) => under(&self.application.as_ref()?.join("lib"), library),
                None => under(self.application.as_ref()?, rest),
            },
            None if path.starts_with('/') || has_drive => path.into(),
            None => under(&self.project, path.strip_prefix(PROJECT).unwrap_or(path)),
        })
    }
}

struct Reader {
    project: Project,
    places: Places,
}

impl Reader {
    fn global(&mut self, setting: &Setting) -> Result<()> {
        let project = &mut self.project;
        let warn_if_on = |cause: &str| setting.is_on().map(|is_on| is_on.then(|| setting.warn(cause))).map(drop);
        match setting.name.as_str() {
            "CodeGen" | "Application" | "Profile" | "Link" | "Static" | "Output" if setting.value.is_empty() => {
                setting.parts.iter().try_for_each(|part| self.global(part))?;
            }
            "Exec" => self.executable(setting),
            "CheckIndexes" => project.add_if(setting, false, &["--no-index-checks"])?,
            "HeapSize" => project.need_heap(setting)?,
            "StackSize" => project.need_stack(setting)?,
            "ShowExecutionTime" => project.report_time(setting)?,
            "ShowGC" => project.add_if(setting, true, &["--gc"])?,
            "ShowStackSize" => project.add_if(setting, true, &["--st"])?,
            "DisableRTSFlags" => project.add_if(setting, true, &["--nortsopts"])?,
            "Dynamics" => project.add_if(setting, true, &["--dynamics"])?,
            "GenericFusion" => project.add_if(setting, true, &["--Pgeneric_fusion"])?,
            "DescExL" => project.add_if(setting, true, &["--desc", "--exl"])?,
            "Stack" => project.add_if(setting, true, &["-g"])?,
            "Output" => project.add(setting.choice(&[
                ("ShowConstructors", "--sc"),
                ("BasicValuesOnly", "-b"),
                ("NoReturnType", NO_RESULT),
                ("NoConsole", NO_RESULT),
            ])?),
            "LinkMethod" if setting.choice(&[("Static", false), ("Eager", true), ("Dynamic", true)])? => {
                ["--dynamics", "--desc", "--exl"].into_iter().for_each(|option| project.add(option));
                setting.warn(NO_DYNAMIC_LINKER);
            }
            "ExtraObjects" | "ExtraLibraries" => setting.parts.iter().for_each(|path| self.extra(path)),
            "Memory" | "Time" | "Callgraph" => warn_if_on(NO_PROFILERS)?,
            "GenerateByteCode" | "PrelinkByteCode" => warn_if_on("no bytecode is written")?,
            "GenerateDLL" => warn_if_on("shared libraries cannot be written in Clean, so this is an executable")?,
            "GenerateLinkMap" => warn_if_on("no map is written; `clean-thumb size` shows where the bytes go")?,
            "WriteStdErr" => warn_if_on("the program's standard error is not sent to a file")?,
            "StaticLibs" if !setting.parts.is_empty() => setting.warn("upstream's objects cannot be linked in"),
            "Precompile" | "Postlink" if !setting.value.is_empty() => setting.warn("the command is not run"),
            _ => {}
        }
        Ok(())
    }

    /// A place outside the project is one on the machine where the file was saved.
    fn executable(&mut self, setting: &Setting) {
        let is_ours = |path: &PathBuf| path.starts_with(&self.places.project) && *path != self.places.project;
        let path = self.places.expand(&setting.value).filter(is_ours);
        let is_for_windows =
            |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe"));
        self.project.executable = path.map(|path| if is_for_windows(&path) { path.with_extension("") } else { path });
    }

    fn extra(&mut self, setting: &Setting) {
        match self.places.expand(&setting.value) {
            _ if setting.value.starts_with('-') => self.project.add_with("-l", &setting.value),
            Some(file) if file.extension().is_some() => self.project.add_with("-l", file),
            Some(_) => setting.warn("a list of another system's symbols is left out"),
            None => setting.warn("there is no Clean installation to find it in"),
        }
    }

    fn folder(&mut self, setting: &Setting) {
        let is_standard = setting.value.starts_with(APPLICATION) && setting.value.ends_with(STANDARD);
        match self.places.expand(&setting.value) {
            _ if is_standard => {}
            Some(folder) => self.project.add_folder(setting, folder),
            None => setting.warn("there is no Clean installation to find it in"),
        }
    }

    fn module(&mut self, module: &Setting) -> Result<()> {
        let mut options = ModuleOptions::default();
        for setting in module.part("Compiler").iter().flat_map(|compiler| &compiler.parts) {
            match setting.name.as_str() {
                "Fusion" => {
                    options.fusion = setting.choice(&[("True", Some(true)), ("False", None), ("Off", Some(false))])?
                }
                "ReuseUniqueNodes" => options.no_reuse = !setting.is_on()?,
                "StrictnessAnalysis" => options.no_strictness_analysis = !setting.is_on()?,
                "Warnings" => options.no_warnings = !setting.is_on()?,
                _ => {}
            }
        }
        self.project.modules.insert(module_name(module.required("Name")?).to_owned(), options);
        Ok(())
    }

    /// An environment of the installation has more folders, and names the compiler.
    fn environment(&mut self, target: &Setting, project_file: &Setting) -> Result<()> {
        if ["", STANDARD].contains(&target.value.as_str()) {
            return Ok(());
        }
        for file in self.environment_files() {
            let root = Setting::from_outline(&file)?;
            let is_meant =
                |found: &&Setting| found.part("EnvironmentName").is_some_and(|name| name.value == target.value);
            if let Some(found) = root.all(&["Environments", "Environment"]).into_iter().find(is_meant) {
                found.all(&["EnvironmentPaths", "Path"]).into_iter().for_each(|path| self.folder(path));
                found.part("EnvironmentCompiler").into_iter().for_each(|compiler| self.compiler(&compiler.value));
                return Ok(());
            }
        }
        target.warn(format!(
            "the installation has no environment `{}`, so only the libraries that the project has used are searched",
            target.value
        ));
        let lists: [&[&str]; 2] = [&["OtherModules", "Module", "Dir"], &["ProjectModules", "DirModules", "Dir"]];
        let used = lists.into_iter().flat_map(|list| project_file.all(list));
        let used = used.filter(|folder| folder.value.starts_with(APPLICATION) && !folder.value.ends_with(STANDARD));
        self.project
            .folders
            .extend(used.filter_map(|folder| self.places.expand(&folder.value)).filter(|path| path.is_dir()));
        Ok(())
    }

    /// `IDEEnvs` sorts first, and is the one that cpm reads.
    fn environment_files(&self) -> Vec<PathBuf> {
        let entries =
            self.places.application.iter().flat_map(|home| fs::read_dir(home.join("etc"))).flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.retain(|file| file.ends_with("IDEEnvs") || file.extension() == Some("env".as_ref()));
        files.sort_by_key(|file| (file.extension().is_some(), file.clone()));
        files
    }

    /// The compiler's path, and after colons its arguments.
    fn compiler(&mut self, command: &str) {
        let (path, arguments) = command.split_once(':').unwrap_or((command, ""));
        if let Some(home) = &self.places.application {
            self.project.add_with("--clc", home.join(path));
        }
        for argument in arguments.split([':', ' ']).filter(|argument| !argument.is_empty()) {
            self.project.add_with("--compiler-options", argument);
        }
    }
}
