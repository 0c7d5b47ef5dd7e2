//! Which items a partial checkout cannot speak for. Locking there would drop or spoil them.

use super::Discovery;
use super::snapshot::{Difference, Snapshot, State, compare};
use crate::content::Shape;
use crate::files::{Env, Tree, file_names, text_path};
use crate::git::{Commit, Gap, Gaps, Side};
use crate::{content, hosts};
use std::path::{Path, PathBuf};

/// Says so of each difference that may be due to what the checkout lacks.
pub fn mark_incomplete(side: &Side, discovery: &Discovery, differences: &mut [Difference]) {
    if !differences.iter().any(Difference::differs) {
        return;
    }
    let (gaps, tree) = (side.gaps(&discovery.env), discovery.tree());
    for difference in differences.iter_mut().filter(|difference| difference.differs()) {
        if let Some(gap) = gap_in_item(&gaps, &tree, discovery.env.project(), difference) {
            difference.state = State::Incomplete(gap);
        }
    }
}

/// The gap in an item as it is now, or in any path that it had before.
fn gap_in_item(gaps: &Gaps, tree: &Tree, root: &Path, difference: &Difference) -> Option<Gap> {
    let (found, locked) = (difference.found_now(), difference.record_before());
    let mut paths: Vec<PathBuf> = Vec::new();
    if let Some(locked) = locked {
        // A plugin's path ends with its name.
        let main = locked.path.strip_suffix(&format!("#{}", locked.name)).unwrap_or(&locked.path);
        let all = locked.also_at.iter().map(String::as_str).chain([main]);
        paths.extend(all.map(|path| root.join(text_path(path))));
    }
    if let Some(subject) = found.and_then(|found| found.subject.as_ref()) {
        let listed = content::list(tree, subject).unwrap_or_default();
        let now = listed.iter().map(|listed| &listed.entry).filter(|entry| entry.is_in_digest());
        let earlier = locked.into_iter().flat_map(|locked| locked.files.keys());
        paths.extend(now.map(|entry| &entry.path).chain(earlier).map(|name| subject.locate(name)));
        paths.extend(subject.has_main_file().then(|| subject.file.clone()));
        paths.extend((subject.shape == Shape::Folder).then(|| subject.folder.clone()));
    }
    // Some items are known by the root, and do not hold all that lies below it.
    paths.iter().filter(|path| *path != root).find_map(|path| gaps.at(tree, path))
}

/// A gap that is known to touch what a lock of `discovery` should cover.
pub fn gap_in_project(gaps: &Gaps, discovery: &Discovery, changes: &[Difference]) -> Option<Gap> {
    let (tree, root) = (discovery.tree(), discovery.env.project());
    let is_in_an_agents_place = |gap: &&Gap| {
        let path = gap.path.strip_prefix(root).unwrap_or(&gap.path);
        let is_in_a_dot_folder = path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        file_names::owns_folder(path)
            || hosts::readers_of(path).next().is_some()
            || gap.is_a_submodule() && is_in_a_dot_folder
    };
    changes
        .iter()
        .find_map(|difference| gap_in_item(gaps, &tree, root, difference))
        .or_else(|| discovery.problems.iter().find_map(|problem| gaps.at(&tree, &problem.path)))
        .or_else(|| gaps.missing().find(is_in_an_agents_place).cloned())
        .or_else(|| gap_that_was_looked_into(gaps, discovery))
        .or_else(|| item_left_out(gaps, &discovery.env))
}

/// A hook's script, an import or a plugin that is not there was still looked for.
fn gap_that_was_looked_into(gaps: &Gaps, discovery: &Discovery) -> Option<Gap> {
    gaps.missing().next()?;
    let is_gits_own = |path: &Path| path.ends_with(".git") || path.ends_with(".gitignore");
    let tree = discovery.tree();
    let mut paths = discovery.asked.paths.iter().filter(|path| !is_gits_own(path));
    paths.find_map(|path| gaps.around(&tree, path)).cloned()
}

/// The index still has what a sparse checkout leaves out, so its items show what is hidden.
fn item_left_out(gaps: &Gaps, env: &Env) -> Option<Gap> {
    let first = gaps.missing().find(|gap| !gap.is_a_submodule())?;
    let search = || {
        let staged = Commit::staged(env)?;
        let (_, items) = Snapshot::take(staged.tree.with_own_notes(), env)?;
        let nothing = Snapshot::default();
        let in_item = |item: &Difference| gap_in_item(gaps, &staged.tree, env.project(), item);
        let in_an_item = compare(&nothing, &items).iter().find_map(in_item);
        anyhow::Ok(in_an_item.or_else(|| gaps.at(&staged.tree, staged.missing_file()?)))
    };
    search().unwrap_or_else(|_| Some(first.clone()))
}
