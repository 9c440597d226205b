//! Results of earlier builds: ABC, objects and executables, kept apart from the sources and from any host build.
//!
//! An entry is a folder with one product and a record of the files that it was made from, by content. A file that was
//! sought and not found is recorded too, so a new one that hides another is noticed. So is the product itself. The record is
//! removed before the product changes and written after it, under a lock, so an interrupted or concurrent build leaves
//! no stale product in use. A job that cannot name all that it reads or seeks must not rely on the record: it puts what
//! matters in its recipe, or is forgotten before it runs.
//!
//! Locking an entry dates its lock file. Once an hour at most, a build that makes something removes the entries that
//! were used longest ago, until the cache is within its limit.

use std::collections::HashMap;
use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::Hash;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path, PathBuf};
use std::slice;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result};
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::output::{self, Mode};

const FOLDER_VARIABLE: &str = "CLEAN_THUMB_CACHE";
const RECORD: &str = ".record";
const LOCK: &str = ".lock";
/// The file whose date says when the cache was last pruned.
const PRUNED: &str = ".pruned";
const MOST_BYTES: u64 = 1 << 30;
/// How often to prune, and how long an entry stays in any case: a running build may still need it.
const GRACE: Duration = Duration::from_secs(60 * 60);
/// Ends each field of a record. No path holds it.
const FIELD_END: u8 = 0;
/// These tell gcc where to find its parts, headers and libraries, or what to write into an executable.
const TOOL_VARIABLES: [&str; 6] =
    ["GCC_EXEC_PREFIX", "COMPILER_PATH", "CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH"];

pub struct Cache {
    folder: PathBuf,
    /// Most inputs are definition modules that many entries share.
    digests: Mutex<HashMap<(PathBuf, Stamp), String>>,
}

/// Differs after any write to a file, also one that keeps or sets its date.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Stamp {
    bytes: u64,
    inode: u64,
    /// Seconds and nanoseconds, by the file system's clock.
    changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> io::Result<Self> {
        let facts = fs::metadata(path)?;
        Ok(Self { bytes: facts.len(), inode: facts.ino(), changed: (facts.ctime(), facts.ctime_nsec()) })
    }
}

/// A product, and how to tell it from others.
pub struct Job<'a, Recipe> {
    pub file_name: &'a OsStr,
    /// The program that makes it. A new version of that replaces the product.
    pub tool: &'a Path,
    /// Whatever else decides the product, apart from the contents of files.
    pub recipe: Recipe,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user_caches = || variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let folder = variable(FOLDER_VARIABLE)
            .or_else(|| Some(user_caches()?.join("clean-thumb")))
            .with_context(|| format!("there is no home folder to keep build results in: set {FOLDER_VARIABLE}"))?;
        Ok(Self { folder: path::absolute(folder)?, digests: Mutex::default() })
    }

    /// The job's product. Unless it is up to date, `make` writes it at the path given, and returns its inputs.
    pub fn get(&self, job: Job<impl Hash>, make: impl FnOnce(&Path) -> Result<Vec<PathBuf>>) -> Result<PathBuf> {
        let entry = self.entry(&job);
        let (product, record) = (entry.join(job.file_name), entry.join(RECORD));
        let _lock = lock(&entry).with_context(|| {
            format!("cannot keep build results in {} ({FOLDER_VARIABLE} names another folder)", self.folder.display())
        })?;
        let version = tool_version(job.tool)?;
        if fs::read(&record).is_ok_and(|record| self.still_holds(&record, &version)) {
            return Ok(product);
        }
        self.prune();
        output::write(&record, &[], Mode::Data)?;
        let scratch = tempfile::tempdir_in(&entry)?;
        let (fresh, started) = (scratch.path().join(job.file_name), Stamp::of(scratch.path())?.changed);
        [&fresh, &product].iter().filter_map(|path| path.parent()).try_for_each(fs::create_dir_all)?;
        let mut inputs = make(&fresh)?;
        fs::rename(&fresh, &product).with_context(|| format!("{} made no output", job.tool.display()))?;
        inputs.retain(|input| !input.starts_with(scratch.path()));
        let new_record = self.record(&version, &[&inputs[..], slice::from_ref(&product)].concat());
        // A file that was saved during the job may not be the one that the tool read.
        if !inputs.iter().any(|input| Stamp::of(input).is_ok_and(|stamp| stamp.changed > started)) {
            output::write(&record, &new_record, Mode::Data)?;
        }
        Ok(product)
    }

    /// A file with these contents, alone in its folder. `name` may start with folders.
    pub fn file(&self, name: &str, contents: &[u8]) -> Result<PathBuf> {
        let job = Job { file_name: name.as_ref(), tool: &env::current_exe()?, recipe: contents };
        self.get(job, |path| output::write(path, contents, Mode::Data).map(|()| Vec::new()))
    }

    /// Makes the next `get` of the job do the work.
    pub fn forget(&self, job: &Job<impl Hash>) -> Result<()> {
        let record = self.entry(job).join(RECORD);
        if record.exists() { output::write(&record, &[], Mode::Data) } else { Ok(()) }
    }

    /// A failure here costs only room, so it does not stop the build.
    fn prune(&self) {
        let stamp = self.folder.join(PRUNED);
        if age(&stamp).is_some_and(|age| age < GRACE) || File::create(stamp).is_err() {
            return;
        }
        let folders = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut entries: Vec<_> =
            folders.filter(|path| is_entry(path)).filter_map(|entry| Some((age(&entry.join(LOCK))?, entry))).collect();
        entries.sort();
        let mut total = 0;
        for (unused_for, entry) in entries {
            total += bytes_in(&entry);
            if total > MOST_BYTES && unused_for >= GRACE {
                remove_unless_in_use(&entry).ok();
            }
        }
    }

    fn entry(&self, job: &Job<impl Hash>) -> PathBuf {
        self.folder.join(fingerprint((job.file_name, job.tool, &job.recipe, TOOL_VARIABLES.map(env::var_os))))
    }

    /// The tool's version, then the path and digest of each input.
    fn record(&self, version: &str, inputs: &[impl AsRef<Path>]) -> Vec<u8> {
        let mut record = [version.as_bytes(), &[FIELD_END]].concat();
        for input in inputs.iter().map(AsRef::as_ref) {
            for field in [input.as_os_str().as_bytes(), self.digest(input).as_bytes()] {
                record.extend(field.iter().chain([&FIELD_END]));
            }
        }
        record
    }

    fn still_holds(&self, record: &[u8], version: &str) -> bool {
        let inputs: Vec<_> = record.split(|&byte| byte == FIELD_END).skip(1).collect();
        let inputs: Vec<_> = inputs.chunks_exact(2).map(|input| OsStr::from_bytes(input[0])).collect();
        record == self.record(version, &inputs)
    }

    /// Empty for a file that cannot be read.
    fn digest(&self, path: &Path) -> String {
        let Ok(stamp) = Stamp::of(path) else { return String::new() };
        let mut digests = self.digests.lock().expect("no thread panics while it digests");
        let compute = || fs::read(path).map(|bytes| format!("{:x}", xxh3_128(&bytes))).unwrap_or_default();
        digests.entry((path.to_owned(), stamp)).or_insert_with(compute).clone()
    }
}

fn fingerprint(value: impl Hash) -> String {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    format!("{:032x}", hasher.digest128())
}

/// The cache's folder may be one that holds other things too.
fn is_entry(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_bytes();
    name.len() == fingerprint(()).len() && name.iter().all(u8::is_ascii_hexdigit)
}

fn lock(entry: &Path) -> io::Result<File> {
    loop {
        fs::create_dir_all(entry)?;
        let file = File::create(entry.join(LOCK))?;
        file.lock()?;
        // Another build may have pruned the entry while this one waited.
        if file.metadata()?.nlink() > 0 {
            return Ok(file);
        }
    }
}

fn remove_unless_in_use(entry: &Path) -> io::Result<()> {
    let file = File::open(entry.join(LOCK))?;
    file.try_lock()?;
    if age(&entry.join(LOCK)).is_some_and(|age| age >= GRACE) { fs::remove_dir_all(entry) } else { Ok(()) }
}

fn age(path: &Path) -> Option<Duration> {
    Some(fs::metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

fn bytes_in(folder: &Path) -> u64 {
    WalkDir::new(folder).into_iter().filter_map(|entry| entry.ok()?.metadata().ok()).map(|facts| facts.len()).sum()
}

/// Tools are too large to read at every build.
fn tool_version(tool: &Path) -> Result<String> {
    Stamp::of(tool).map(fingerprint).with_context(|| format!("cannot read {}", tool.display()))
}
