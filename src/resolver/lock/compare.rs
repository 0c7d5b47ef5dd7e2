//! What differs between a lock and the project.

use super::incomplete::gap_in_item;
use super::{Lock, Locked, VERSION_1, discover_project, path_of};
use crate::files::{Env, Tree, file_names, paths, text_path};
use crate::git::{Gap, Gaps, clean_clone};
use crate::resolver::{Discovery, Found};
use anyhow::Result;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

/// The folders that were searched when version 1 was released.
const FOLDERS_OF_VERSION_1: &str = ".chroxy/skills .agents/skills .agents/plugins .claude/skills .claude/commands .codex/skills .gemini/skills .github/skills .cursor/skills .opencode/skills";

pub enum State {
    Added,
    /// With the paths in it that differ.
    Changed(Vec<String>),
    Removed,
    Unreadable(String),
    /// The checkout lacks some of it, so whether it changed is not known.
    Incomplete(Gap),
}

pub struct Difference<'a> {
    pub state: State,
    /// `None` if it was removed.
    pub found: Option<Arc<Found>>,
    /// `None` if it was added.
    pub locked: Option<&'a Locked>,
}

pub fn compare<'a>(env: &Env, lock: &'a Lock) -> Result<(Discovery, Vec<Difference<'a>>)> {
    // A lock from before ignored files were left out may list some, and those are still compared.
    let listed = lock.skills.iter().flat_map(|skill| {
        let file = env.project().join(text_path(&skill.path));
        let files = skill
            .files
            .keys()
            .map(move |name| paths::tidy(&paths::parent(&file).join(text_path(name))));
        files.chain(skill.also_at.iter().map(|path| env.project().join(text_path(path))))
    });
    let portable = compare_in(clean_clone(env, listed), env, lock)?;
    if lock.version == VERSION_1 && !portable.1.is_empty() {
        // Such a lock may also hold modes and links as this very disk has them.
        let literal = compare_in(Tree::disk(), env, lock)?;
        if literal.1.is_empty() {
            return Ok(literal);
        }
    }
    let (discovery, mut differences) = portable;
    if !differences.is_empty() {
        let (gaps, tree) = (Gaps::find(env), discovery.tree());
        for Difference { state, found, locked } in &mut differences {
            if let Some(gap) = gap_in_item(&gaps, &tree, env.project(), found.as_deref(), *locked) {
                *state = State::Incomplete(gap);
            }
        }
    }
    Ok((discovery, differences))
}

fn compare_in<'a>(
    tree: Tree,
    env: &Env,
    lock: &'a Lock,
) -> Result<(Discovery, Vec<Difference<'a>>)> {
    let (root, discovery) = (env.project(), discover_project(tree, env, lock.version)?);
    let mut locked: BTreeMap<_, _> =
        lock.items().map(|item| ((item.path.clone(), item.kind()), item)).collect();
    let tree = discovery.tree();
    let current: Vec<_> =
        discovery.found.par_iter().map(|found| Locked::of(&tree, root, found)).collect();
    let is_known = |path: &str| lock.version > VERSION_1 || is_in_a_folder_of_version_1(path);
    let mut differences = Vec::new();
    for (found, now) in discovery.found.iter().zip(current) {
        let earlier =
            locked.remove(&(path_of(root, found).unwrap_or_default(), found.id.0.as_str()));
        let state = match (now, earlier) {
            (Err(error), _) => State::Unreadable(error.to_string()),
            (Ok(now), None) if lock.version == VERSION_1 && !version_1_finds(found, &now) => {
                continue;
            }
            (Ok(_), None) => State::Added,
            (Ok(now), Some(earlier)) => {
                let names: BTreeSet<&String> =
                    now.files.keys().chain(earlier.files.keys()).collect();
                let files = names
                    .into_iter()
                    .filter(|name| now.files.get(*name) != earlier.files.get(*name));
                let new_paths =
                    now.also_at.difference(&earlier.also_at).filter(|path| is_known(path));
                let changed: Vec<String> = files
                    .chain(new_paths)
                    .chain(earlier.also_at.difference(&now.also_at))
                    .cloned()
                    .collect();
                if changed.is_empty() {
                    continue;
                }
                State::Changed(changed)
            }
        };
        differences.push(Difference { state, found: Some(found.clone()), locked: earlier });
    }
    differences.extend(locked.into_values().map(|gone| Difference {
        state: State::Removed,
        found: None,
        locked: Some(gone),
    }));
    Ok((discovery, differences))
}

fn is_in_a_folder_of_version_1(path: &str) -> bool {
    Path::new(path)
        .ancestors()
        .any(|folder| FOLDERS_OF_VERSION_1.split(' ').any(|name| folder.ends_with(name)))
}

/// What only a newer rule finds is no change to a version 1 lock.
fn version_1_finds(found: &Found, now: &Locked) -> bool {
    let is_any_skill_file = file_names::owns_folder(now.path.as_ref())
        && !now.path.split('/').any(|part| part == "node_modules");
    is_any_skill_file
        || now.also_at.iter().chain([&now.path]).any(|path| is_in_a_folder_of_version_1(path))
        || found.verdicts.iter().any(|verdict| verdict.host == Some("boxel"))
}
