//! `nitrile.yml`. The program is a `clm` step of one of the first package's build goals.

use std::path::{self, Path, PathBuf};

use anyhow::{Result, bail};

use super::description::{NO_PROFILERS, NO_RESULT, Project};
use super::rule;
use super::setting::Setting;

/// What is true of the targets that rules may be written for. The first for which there is a program is taken.
const TARGETS: [&[&str]; 3] = [
    &["linux", "posix", "arm", "32bit"],
    &["linux", "posix", "intel", "x86", "32bit"],
    &["linux", "posix", "intel", "x64", "64bit"],
];

/// A package, with the rules that hold for one target.
struct Package<'a> {
    root: &'a Setting<'a>,
    rules: Vec<&'a Setting<'a>>,
}

struct Step<'a> {
    goal: &'a Setting<'a>,
    clm: &'a Setting<'a>,
    main: &'a Setting<'a>,
}

/// `goal` is the name of a goal or of a main module.
pub fn read(file: &Path, goal: Option<&str>) -> Result<Project> {
    let root = Setting::from_yaml(file)?;
    for target in TARGETS {
        let package = Package::new(&root, target)?;
        let steps = package.steps()?;
        let is_meant = |step: &&Step| goal.is_none_or(|name| step.goal.name == name || step.main.value == name);
        let programs =
            || steps.iter().map(|step| format!("\n  {} ({})", step.goal.name, step.main.value)).collect::<String>();
        match steps.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            [] if steps.is_empty() => {}
            [step] => return package.project(file, step),
            _ => bail!(
                "{}: choose one of its programs with `--goal NAME`, by goal or by module:{}",
                file.display(),
                programs()
            ),
        }
    }
    bail!("{}: no build goal for Linux has a `clm` step\nhelp: name the main module", file.display())
}

impl<'a> Package<'a> {
    fn new(root: &'a Setting<'a>, target: &[&str]) -> Result<Self> {
        let mut rules = Vec::new();
        for rule in root.all(&["rules"]).into_iter().flat_map(|rules| &rules.parts) {
            if rule::holds(&rule.name, target).map_err(|cause| rule.error(cause))? {
                rules.push(rule);
            }
        }
        Ok(Self { root, rules })
    }

    /// The package's setting, and what the rules add to it.
    fn settings(&self, name: &str) -> Vec<&'a Setting<'a>> {
        let extra = format!("extra_{name}");
        self.root.part(name).into_iter().chain(self.rules.iter().filter_map(|rule| rule.part(&extra))).collect()
    }

    fn goals(&self) -> impl Iterator<Item = &'a Setting<'a>> {
        self.settings("build").into_iter().flat_map(|build| &build.parts)
    }

    fn steps(&self) -> Result<Vec<Step<'a>>> {
        let steps =
            self.goals().flat_map(|goal| goal.all(&["script", "", "clm"]).into_iter().map(move |clm| (goal, clm)));
        steps.map(|(goal, clm)| Ok(Step { goal, clm, main: clm.required("main")? })).collect()
    }

    fn project(&self, file: &Path, step: &Step) -> Result<Project> {
        let folder = path::absolute(file)?.parent().map(Path::to_owned).unwrap_or_default();
        let target = step.clm.part("target").unwrap_or(step.main);
        let executable = Some(folder.join(&target.value));
        let mut project = Project { file: file.to_owned(), executable, ..Project::default() };
        // nitrile has no setting for them, and its projects use them.
        project.add("--dynamics");

        let defaults = self.settings("clm_options");
        let options: Vec<_> = defaults.into_iter().chain([step.clm]).flat_map(|options| &options.parts).collect();
        let own_sources = options.iter().copied().filter(|option| option.name == "src");
        for source in own_sources.chain(self.settings("src")).flat_map(Setting::items) {
            project.add_folder(source, folder.join(&source.value));
        }
        for (index, option) in options.iter().enumerate() {
            let is_overridden = options[index + 1..].iter().any(|later| later.name == option.name);
            if !is_overridden || option.name == "link" {
                add_option(&mut project, option, &folder)?;
            }
        }
        let home = project.folders.first().cloned().unwrap_or(folder.clone());
        project.folders.push(folder);
        project.set_main(step.main, &step.main.value, &home)?;
        self.warn_of_commands(step.goal);
        Ok(project)
    }

    /// They are for the host, whose objects are of no use here.
    fn warn_of_commands(&self, goal: &Setting) {
        let needs = |other: &&Setting| goal.all(&["depends", ""]).iter().any(|needed| needed.value == other.name);
        for goal in self.goals().filter(needs).chain([goal]) {
            if let Some(command) = goal.all(&["script", ""]).into_iter().find(|step| !step.value.is_empty()) {
                command.warn(format!("the shell commands of goal {} are not run", goal.name));
            }
        }
    }
}

fn add_option(project: &mut Project, option: &Setting, folder: &Path) -> Result<()> {
    match option.name.as_str() {
        // These have been read, or have no bearing on what the program does.
        "main" | "target" | "src" | "strip" | "garbage_collector" | "optimize_abc" => {}
        "compiler" => project.add_with("--clc", &option.value),
        "heap" => project.need_heap(option)?,
        "stack" => project.need_stack(option)?,
        "print_time" => project.report_time(option)?,
        "print_result" => project.add_if(option, false, &[NO_RESULT])?,
        "print_constructors" => project.add_if(option, false, &["-b"])?,
        "check_indices" => project.add_if(option, false, &["--no-index-checks"])?,
        "generate_descriptors" => project.add_if(option, true, &["--desc"])?,
        "export_local_labels" => project.add_if(option, true, &["--exl"])?,
        "fusion" => project.add(option.choice(&[
            ("NoFusion", "--nfusion"),
            ("Fusion", "--Pfusion"),
            ("GenericFusion", "--Pgeneric_fusion"),
        ])?),
        "profiling" => match option.value.as_str() {
            "NoProfiling" => {}
            "StackTracing" => project.add("-g"),
            _ => option.warn(NO_PROFILERS),
        },
        "link" => {
            for Setting { value, .. } in option.items() {
                project.add_with("-l", if value.starts_with('-') { PathBuf::from(value) } else { folder.join(value) });
            }
        }
        "bytecode" => option.warn("no bytecode is written"),
        "post_link" => option.warn("the command is not run"),
        _ => option.warn("this option is not known, and is left out"),
    }
    Ok(())
}
