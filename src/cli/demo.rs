//! Builds the embedded example in a throwaway home, making its decisions through real actions.

use crate::actions::{self, Action, Target};
use crate::files::{Env, Tree, paths};
use crate::resolver::{Options, discover, select};
use anyhow::{Result, bail, ensure};
use regex::{Captures, Regex};
use std::path::Path;
use tempfile::TempDir;

const STEPS: &str = include_str!("../../assets/demo.txt");
const PROJECT: &str = "shop";

pub struct Example {
    pub env: Env,
    /// Removed when this is dropped.
    _home: TempDir,
}

pub fn build() -> Result<Example> {
    let home = tempfile::Builder::new().prefix("skillvet-demo-").tempdir()?;
    let root = Tree::disk().real_or_same(home.path());
    for step in STEPS.replace("\r\n", "\n").split("\n>>> ").skip(1) {
        let (command, text) = step.split_once('\n').unwrap_or((step, ""));
        match command.split_once(' ') {
            Some(("write", file)) => {
                std::fs::create_dir_all(paths::parent(&root.join(file)))?;
                std::fs::write(
                    root.join(file),
                    with_invisible_characters(text.trim_end())? + "\n",
                )?;
            }
            Some(("approve", paths)) => decide(&root, &Action::Approve, paths)?,
            Some(("reject", paths)) => decide(&root, &Action::Reject, paths)?,
            Some(("disable", paths)) => decide(&root, &Action::Disable, paths)?,
            _ => bail!("the example has an unknown step: {command}"),
        }
    }
    let mut env = Env::isolated(&root, root.join(PROJECT))?;
    env.vars.extend(std::env::vars_os().filter(|(name, _)| name == "VISUAL" || name == "EDITOR"));
    Ok(Example { env, _home: home })
}

fn with_invisible_characters(text: &str) -> Result<String> {
    if !text.contains("{U+") && !text.contains("{tags:") {
        return Ok(text.to_owned());
    }
    let spell = |found: &Captures| -> String {
        let codes: Vec<u32> = match &found[1] {
            "U+" => u32::from_str_radix(&found[2], 16).into_iter().collect(),
            _ => found[2].bytes().map(|byte| 0xE0000 + u32::from(byte)).collect(),
        };
        codes.into_iter().filter_map(char::from_u32).collect()
    };
    Ok(Regex::new(r"\{(U\+|tags:)([^}]*)\}")?.replace_all(text, spell).into_owned())
}

fn decide(home: &Path, action: &Action, paths: &str) -> Result<()> {
    let (env, options) = (Env::isolated(home, home.join(PROJECT))?, Options::default());
    let words: Vec<_> = paths.split(' ').map(|path| home.join(path)).collect();
    let discovery = discover(&env, &options);
    let selected = select(&discovery, None, &words)?;
    let read = selected.iter().map(|chosen| discovery.read_item(&discovery.tree(), &chosen.found));
    let targets: Vec<Target> = read.map(|item| Target::of(&item)).collect();
    let failures = actions::perform(&env, &options, action, &targets)?.failures;
    ensure!(failures.is_empty(), "cannot set the example up: {}", failures.join("; "));
    Ok(())
}
