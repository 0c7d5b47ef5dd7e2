//! Adds entries to the lists in the user's local settings, and takes them out again.
//!
//! The user and the agent write that file too, so only our own entries are ever touched.

use crate::files::{Env, SETTINGS_BYTES, Tree, paths, text_path, write};
use crate::git::{Checkouts, aside};
use crate::store::Carried;
use crate::syntax::settings::{self, strings};
use crate::syntax::{Edit, Syntax};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::path::Path;

fn rewrite(file: &Path, Carried { entries, .. }: &Carried, adds: bool) -> Result<()> {
    ensure!(Tree::disk().destination(file) == file, "it has become a link");
    let edit = |text: Option<&str>| {
        let now = settings::parse(text, Syntax::Json)?;
        let to_edit = |(key, text): &(String, String)| {
            let key = Vec::from_iter(key.split('.'));
            let is_there =
                strings(key.iter().fold(&now, |table, name| &table[name])).any(|it| it == text);
            let addition = Edit::item(&key, None, Some(Value::from(&**text)));
            (is_there != adds).then(|| if adds { addition } else { addition.reversed() })
        };
        let edits = Vec::from_iter(entries.iter().filter_map(to_edit));
        settings::rewrite(text.or(Some("{}\n")), Syntax::Json, &edits)
    };
    write::update(file, SETTINGS_BYTES, edit).with_context(|| settings::left_alone(file))
}

pub fn add(env: &Env, carried: &Carried) -> Result<()> {
    let (file, checkouts) = (text_path(&carried.file), Checkouts::new(Tree::disk().into(), env));
    if !Tree::disk().is_taken(&file) && !checkouts.ignores("".as_ref(), &file, false) {
        aside::exclude_own_file(env, &file)?;
    }
    std::fs::create_dir_all(paths::parent(&file))?;
    rewrite(&file, carried, true)
}

/// A file that held nothing else goes too.
pub fn remove(env: &Env, carried: &Carried, is_alone: bool) -> Result<()> {
    let (file, disk) = (text_path(&carried.file), Tree::disk());
    if disk.is_taken(&file) {
        rewrite(&file, carried, false)?;
        if settings::read(&disk, &file, Syntax::Json)?.as_object().is_some_and(|it| it.is_empty()) {
            std::fs::remove_file(&file)?;
            _ = std::fs::remove_dir(paths::parent(&file));
        }
    }
    if is_alone || !disk.is_taken(&file) { aside::stop_excluding(env, &file) } else { Ok(()) }
}
