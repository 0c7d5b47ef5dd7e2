//! What a command line says about which host will start, and in which folders.

use super::{ALL, DirectoryFlag, Host};
use crate::platform::{fold_case, path_text, text_path};
use crate::tree::Tree;
use anyhow::{Result, bail};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

type Flag = (&'static str, DirectoryFlag);

pub struct Launch {
    /// Set if the command is a known agent.
    pub host: Option<&'static str>,
    /// Relative to where the command starts.
    pub folders: Vec<PathBuf>,
}

fn agent_called(word: &OsString) -> Option<&'static dyn Host> {
    let name = fold_case(&crate::paths::name_of(Path::new(word)));
    let name =
        [".exe", ".cmd"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
    super::by_id(name.split('@').next().unwrap_or(name))
}

/// A wrapper may name the package, such as `claude-code`, instead of the command.
fn agent_packaged_as(word: &OsString) -> Option<&'static dyn Host> {
    agent_called(word).or(super::by_id(crate::paths::name_of(Path::new(word)).split('-').next()?))
}

/// Behind a wrapper it is not certain which agent starts, so the flags of each one named count.
fn wrapped_flags(command: &[OsString], forced_host: Option<&str>) -> Vec<Flag> {
    let named =
        command.iter().filter_map(agent_packaged_as).chain(forced_host.and_then(super::by_id));
    // A short flag means something else to every program.
    let long = ALL
        .iter()
        .flat_map(|host| host.directory_flags())
        .filter(|(flag, _)| flag.starts_with("--"));
    let is_env = command.iter().any(|word| Path::new(word).ends_with("env"));
    let of_wrapper = ["--chdir"]
        .into_iter()
        .chain(is_env.then_some("-C"))
        .map(|flag| (flag, DirectoryFlag::Moves));
    named.flat_map(|host| host.directory_flags()).chain(long).copied().chain(of_wrapper).collect()
}

/// Behind a wrapper such as `npx`, all hosts count, and so does the folder it starts in.
pub fn read(tree: &Tree, command: &[OsString], forced_host: Option<&str>) -> Result<Launch> {
    let host = command.first().and_then(agent_called);
    let flags = host.map_or_else(
        || wrapped_flags(command, forced_host),
        |host| host.directory_flags().to_vec(),
    );
    let (mut moved, mut added) = (Vec::new(), Vec::new());
    let mut words = command.iter().skip(1).map(path_text).peekable();
    while let Some(word) = words.next() {
        if word == "--" && host.is_some() {
            break;
        }
        let Some((flag, kind, attached)) =
            flags.iter().find_map(|&(flag, kind)| Some((flag, kind, value_in(&word, flag, kind)?)))
        else {
            continue;
        };
        let value =
            attached.map(str::to_owned).or_else(|| words.next()).map(|value| text_path(&value));
        match kind {
            DirectoryFlag::Creates => bail!(
                "`{flag}` starts the agent in a folder that does not exist yet; create it and run skillvet there"
            ),
            DirectoryFlag::Moves => moved.extend(value),
            DirectoryFlag::Adds => {
                let more = std::iter::from_fn(|| words.next_if(|word| !word.starts_with('-')))
                    .map(|word| text_path(&word));
                added.extend(value.into_iter().chain(more.filter(|path| tree.is_folder(path))));
            }
        }
    }
    if moved.is_empty() || host.is_none() {
        moved.push(".".into());
    }
    Ok(Launch { host: host.map(|host| host.id()), folders: [moved, added].concat() })
}

/// `Some` if the word is the flag, with its value if that is in the same word.
fn value_in<'a>(word: &'a str, flag: &str, kind: DirectoryFlag) -> Option<Option<&'a str>> {
    if kind == DirectoryFlag::Creates && !flag.starts_with("--") {
        // `-cw` is a cluster of flags; `-what is this` is a prompt.
        let cluster = word.strip_prefix('-')?.split('=').next()?;
        let is_in_cluster =
            cluster.chars().all(char::is_alphabetic) && cluster.contains(&flag[1..]);
        let has_value = word.starts_with(flag) && !word.contains(char::is_whitespace);
        return (is_in_cluster || has_value).then_some(None);
    }
    match word.strip_prefix(flag)? {
        "" => Some(None),
        rest if flag.starts_with("--") => rest.strip_prefix('=').map(Some),
        rest => Some(Some(rest.strip_prefix('=').unwrap_or(rest))),
    }
}
