//! Following: the user's word that they trust what a project merges. This says what it lets pass.

use super::delta::{Delta, Role};
use super::found::Found;
use crate::files::{Env, Tree, file_names, paths};
use crate::git::{History, Provenance, RemoteBranch, Source};
use crate::model::Scope;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What the gate has to say about following.
#[derive(Clone, Debug)]
pub enum Advice {
    /// Following this branch would have spared the stop.
    Offer(String),
    /// The user follows a branch, but nothing passes. With the cause.
    Broken(String),
}

pub fn open(env: &Env, branch: &RemoteBranch) -> Result<Provenance> {
    Provenance::open(env, History::of_the_project(env)?, branch)
}

pub fn could_ever_pass(found: &Found) -> bool {
    found.scope() == Scope::Project && found.author().is_none() && found.ledger_mismatch().is_none()
}

pub fn passes(
    provenance: &Provenance,
    env: &Env,
    tree: &Tree,
    found: &Found,
    delta: &Delta,
) -> bool {
    let Some(subject) = found.subject.as_ref().filter(|_| delta.is_at_most(Role::Code)) else {
        return false;
    };
    let source_of = |file: &Path, approved: Option<&str>| {
        let is_a_copy = found.definition().is_handed_over && file == found.file();
        let known_as =
            if is_a_copy { file_names::with_name(file, file_names::enabled) } else { file.into() };
        let is_tracked = subject.checkouts.tracks(env.project(), &known_as) == Some(true);
        if is_tracked || !tree.is_taken(file) {
            provenance.of(tree, file, &known_as, approved)
        } else {
            Source::Elsewhere
        }
    };
    let files_pass = delta.files.iter().filter(|file| !tree.is_folder(&file.real)).all(|file| {
        match source_of(&file.real, file.approved_sha256.as_deref()) {
            Source::Merged => true,
            Source::OwnEdit => file.role <= Role::Config && found.claims.is_empty(),
            Source::Elsewhere => false,
        }
    });
    // A link can bring merged text to where an agent reads it.
    let ways = found.paths().into_iter().chain(delta.files.iter().map(|file| &*file.path));
    let links = || BTreeSet::from_iter(ways.flat_map(|path| links_on_the_way(env, tree, path)));
    files_pass && links().iter().all(|link| source_of(link, None) != Source::Elsewhere)
}

fn links_on_the_way(env: &Env, tree: &Tree, path: &Path) -> Vec<PathBuf> {
    const MOST_LINKS: usize = 40;
    let (mut links, mut pending) = (Vec::new(), vec![path.to_owned()]);
    while let Some(path) = pending.pop().filter(|_| links.len() < MOST_LINKS) {
        for step in path.ancestors().take_while(|step| *step != env.project()) {
            if let Some((target, name)) = tree.link_target(step).zip(step.file_name()) {
                let folder = tree.real_or_same(paths::parent(step));
                pending.push(paths::tidy(&folder.join(target)));
                links.push(folder.join(name));
            }
        }
    }
    links
}

impl Advice {
    /// `way` is the command or the key that starts following.
    pub fn sentence(&self, way: &str) -> String {
        match self {
            Self::Offer(branch) => format!(
                "All of it is text from {branch}, or your own. {way} lets such changes pass."
            ),
            Self::Broken(cause) => format!("You follow this project, but nothing passes: {cause}."),
        }
    }
}
