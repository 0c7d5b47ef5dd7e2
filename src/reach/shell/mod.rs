//! Follows a shell script far enough to know which commands it may run, and with which words.

mod builtins;
mod expansion;
mod messages;
mod output;
mod parse;
mod state;
mod statements;

pub use messages::messages_in;
pub use parse::Scripts;
pub use state::{PLUGIN, PROJECT, SKILL};

use super::task::Process;
use super::trail::Trail;
use super::word;
use state::Shell;
use std::path::Path;

/// `file` is `None` for a command line.
pub fn follow(
    trail: &mut Trail,
    scripts: &mut Scripts,
    text: &str,
    file: Option<&Path>,
    arguments: Vec<String>,
    process: &Process,
) {
    let mut shell = Shell {
        trail,
        scripts,
        process: process.clone(),
        folders: vec![process.folder.clone()],
        variables: (*process.environment).clone(),
        functions: Default::default(),
        running: Default::default(),
        arguments,
        file: file.map(Path::to_owned),
        input: Vec::new(),
        is_in_a_branch: false,
        depth: 0,
    };
    shell.follow_text(text);
    // A function can be called by a name that is put together as the script runs.
    for name in Vec::from_iter(shell.functions.keys().cloned()) {
        if shell.functions[&name].iter().any(|function| !function.was_called) {
            shell.call(&name, &[word::unknown("1")]);
        }
    }
}
