//! What a killed action leaves behind: temporary files, and a record that says it is unfinished.

use super::name_action;
use crate::files::{Env, Tree, paths, text_path, write};
use crate::git::{Checkouts, aside};
use crate::store::Carried;
use crate::store::{Change, Record, Store, copies};
use crate::text::some_of;
use std::collections::HashSet;
use std::path::PathBuf;

fn cut_short(store: &Store) -> Option<&Record> {
    store.decisions.log.last().filter(|record| record.unfinished)
}

/// Clears up after the last action, and says in sentences what was found.
pub fn after_a_kill(env: &Env, store: &Store) -> Vec<String> {
    let told = cut_short(store).map(|record| {
        let what = name_action(record);
        format!("An earlier `{what}` was cut short and may be half done; do it again, or undo back to it.")
    });
    told.into_iter().chain(clear_up(env, store)).collect()
}

/// Looks wherever the last action, or `lock`, may have been writing.
pub fn clear_up(env: &Env, store: &Store) -> Option<String> {
    let mut folders = vec![env.project().to_owned(), env.data.clone(), copies::folder(env)];
    let mut cleared = HashSet::new();
    for change in cut_short(store).iter().flat_map(|record| &record.changes) {
        if let Change::Settings { file, .. } | Change::Carry { carried: Carried { file, .. }, .. } =
            change
        {
            folders.push(paths::parent(&Tree::disk().destination(&text_path(file))).to_owned());
        } else if let Change::Aside { file, .. } = change {
            if cleared.insert(aside::root_above(&text_path(file)).map(PathBuf::from)) {
                aside::clear_leftovers(env, &text_path(file));
            }
            folders.push(paths::parent(&text_path(file)).to_owned());
        }
    }
    clear_leftovers(env, &folders)
}

pub fn clear_leftovers(env: &Env, folders: &[PathBuf]) -> Option<String> {
    let mut leftovers =
        Vec::from_iter(folders.iter().flat_map(|folder| write::leftovers_in(folder)));
    if leftovers.is_empty() {
        return None;
    }
    let checkouts = Checkouts::new(Tree::disk().into(), env);
    leftovers.retain(|file| checkouts.tracks(env.project(), file) != Some(true));
    leftovers.retain(|file| std::fs::remove_file(file).is_ok());
    let names: Vec<String> = leftovers.iter().map(|file| env.short(file)).collect();
    (!names.is_empty())
        .then(|| format!("Removed what a killed skillvet left: {}.", some_of(&names, 3)))
}
