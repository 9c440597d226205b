//! The Clean modules that come with the command, for programs on a board.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use clean_thumb_rts::BOARD_MODULES;

use crate::cache::Cache;
use crate::output::{self, Mode};

/// A folder in the cache that holds them.
pub fn folder(cache: &Cache) -> Result<PathBuf> {
    // The cache gives each text a folder of its own, so two versions of the modules never share one.
    let whole: String = BOARD_MODULES.iter().map(|file| file.1).collect();
    let folder = cache.file("modules", whole.as_bytes())?.with_file_name("");
    for (name, text) in BOARD_MODULES {
        let path = folder.join(name);
        if fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
            output::write(&path, text.as_bytes(), Mode::Data)?;
        }
    }
    Ok(folder)
}
