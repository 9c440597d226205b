//! Rewrites clm's spelling into one that clap reads. Left alone, `-ou` would be `-o u`, and `-sc` a size for the stack.
//!
//! A word with one dash is a long option if the subcommand has one of that name. The rest of clm's flags are in
//! [`OTHER_FLAGS`]. The value of an option is never rewritten, nor is what follows `--`.

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::{Arg, Command};

use crate::project::NO_PROFILERS;

/// The subcommands that stand in for clm.
const BUILDERS: [&str; 2] = ["build", "run"];

enum Meaning {
    /// It is this option of ours.
    Ours(&'static str),
    /// It asks for what is always so, or for something that has no bearing on the program.
    Nothing,
    Refused(&'static str),
}

use Meaning::{Nothing, Ours, Refused};

const OTHER_FLAGS: [(&[&str], Meaning); 12] = [
    (&["P"], Ours("-I")),
    (&["c", "ABC", "O"], Ours("--compile-only=main")),
    (&["PABC", "PO"], Ours("--compile-only=all")),
    (&["tst"], Ours("-g")),
    (&["mv", "ms", "ns", "no-opt-link", "npt", "npg", "npm", "con", "no-redirect-stderr"], Nothing),
    (&["S", "PS"], Refused("a build leaves no assembly\nhelp: `clean-thumb compile -S FILE.abc` writes it")),
    (&["pt", "pg", "pm"], Refused(NO_PROFILERS)),
    (&["pic"], Refused("position-independent code is not supported")),
    (&["e", "E"], Refused("shared libraries cannot be written in Clean")),
    (&["sl"], Refused("link option files are not read\nhelp: give the options with `--ldflags`")),
    (&["RE", "RAE"], Refused("messages go to standard error\nhelp: redirect that with `2> FILE`")),
    (&["RO", "RAO"], Refused("listings go to standard output\nhelp: redirect that with `> FILE`")),
];

/// `arguments` are those after the subcommand's name.
pub fn respell(subcommand: &Command, arguments: &[OsString]) -> Result<Vec<OsString>> {
    let (mut respelled, mut rest) = (Vec::new(), arguments.iter());
    while let Some(argument) = rest.next() {
        let word = match argument.to_str() {
            Some("--") => {
                respelled.push(argument.clone());
                respelled.extend(rest.cloned());
                break;
            }
            Some(word) if word.starts_with('-') => word,
            _ => {
                respelled.push(argument.clone());
                continue;
            }
        };
        let next = rest.as_slice().first().and_then(|next| next.to_str()).unwrap_or_default();
        let Some(ours) = our_spelling(subcommand, word, next)? else { continue };
        let takes_value = option(subcommand, &ours).is_some_and(|option| option.get_action().takes_values());
        respelled.push(ours.into());
        respelled.extend(takes_value.then(|| rest.next().cloned()).flatten());
    }
    Ok(respelled)
}

fn our_spelling(subcommand: &Command, word: &str, next: &str) -> Result<Option<String>> {
    let (name, long) = (&word[1..], format!("-{word}"));
    let is_ours_already = match name {
        // Before a number it is the heap's size, and anywhere else it asks for help.
        "h" => !next.starts_with(|first: char| first.is_ascii_digit()),
        "O" => ["0", "1", "2", "s"].contains(&next),
        _ => name.starts_with('-'),
    };
    if is_ours_already {
        return Ok(Some(word.to_owned()));
    }
    if option(subcommand, &long).is_some() {
        return Ok(Some(long));
    }
    if !BUILDERS.contains(&subcommand.get_name()) {
        return Ok(Some(word.to_owned()));
    }
    Ok(match OTHER_FLAGS.iter().find(|(names, _)| names.contains(&name)) {
        Some((_, Ours(ours))) => Some(ours.to_string()),
        Some((_, Nothing)) => None,
        Some((_, Refused(reason))) => bail!("{word}: {reason}"),
        None => Some(match (name.strip_prefix("aC,"), name.strip_prefix('l')) {
            (Some(options), _) => format!("--compiler-options={options}"),
            // gcc's way to name a library.
            (_, Some(library)) if !library.is_empty() && !library.starts_with('=') => format!("-l={word}"),
            _ if is_flag_name(name) => {
                bail!("{word}: there is no such option\nhelp: an option's value goes in a word of its own")
            }
            _ => word.to_owned(),
        }),
    })
}

/// Later versions of clm have more flags, such as `-optabc`, which clap would take for a letter and its value.
fn is_flag_name(name: &str) -> bool {
    name.len() > 1 && name.chars().all(|letter| letter.is_ascii_lowercase() || "-_".contains(letter))
}

/// The option that `word` is the whole name of.
fn option<'a>(subcommand: &'a Command, word: &str) -> Option<&'a Arg> {
    subcommand.get_arguments().find(|option| match word.strip_prefix("--") {
        Some(name) => option.get_all_aliases().into_iter().flatten().chain(option.get_long()).any(|long| long == name),
        None => option.get_short().is_some_and(|short| word == format!("-{short}")),
    })
}
