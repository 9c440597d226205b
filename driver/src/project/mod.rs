//! Project files, which say how to build a program: `.prj` and `nitrile.yml`.

mod description;
mod nitrile;
mod prj;
mod rule;
mod setting;

use std::env;
use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Result, bail, ensure};

pub use description::{NO_PROFILERS, Project};

const NITRILE_FILE: &str = "nitrile.yml";
const NICKEL_FILE: &str = "nitrile.ncl";

/// The project that the MAIN argument names, or without one the nitrile project around the current folder.
pub fn find(main: Option<&Path>, goal: Option<&str>) -> Result<Option<Project>> {
    let Some(main) = main else { return around_here(goal).map(Some) };
    let extension = main.extension().and_then(OsStr::to_str).unwrap_or_default().to_lowercase();
    if extension == "yml" {
        return nitrile::read(main, goal).map(Some);
    }
    ensure!(goal.is_none(), "--goal chooses a program of a nitrile project, and {} is not one", main.display());
    (extension == "prj").then(|| prj::read(main)).transpose()
}

fn around_here(goal: Option<&str>) -> Result<Project> {
    for folder in env::current_dir()?.ancestors() {
        if folder.join(NITRILE_FILE).is_file() {
            return nitrile::read(&folder.join(NITRILE_FILE), goal);
        }
        ensure!(
            !folder.join(NICKEL_FILE).is_file(),
            "{NICKEL_FILE} is not read\nhelp: run `nickel export {NICKEL_FILE} --format yaml > {NITRILE_FILE}`"
        );
    }
    bail!("there is no {NITRILE_FILE} in or above this folder\nhelp: name the main module, or a .prj file")
}
