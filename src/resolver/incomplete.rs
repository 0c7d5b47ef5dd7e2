//! Which items a partial checkout cannot speak for. Locking there would drop or spoil them.

use super::Discovery;
use super::snapshot::{Difference, State};
use crate::content::Shape;
use crate::files::{Tree, file_names, text_path};
use crate::git::{Gap, Gaps};
use crate::{content, hosts};
use std::path::{Path, PathBuf};

/// Says so of each difference that may be due to what the checkout lacks.
pub fn mark_incomplete(discovery: &Discovery, differences: &mut [Difference]) {
    if !differences.iter().any(Difference::differs) {
        return;
    }
    let (gaps, tree) = (Gaps::find(&discovery.env), discovery.tree());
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
    let is_a_skill = |gap: &&Gap| {
        let path = gap.path.strip_prefix(root).unwrap_or(&gap.path);
        file_names::owns_folder(path) || hosts::readers_of(path).next().is_some()
    };
    changes
        .iter()
        .find_map(|difference| gap_in_item(gaps, &tree, root, difference))
        .or_else(|| discovery.problems.iter().find_map(|problem| gaps.at(&tree, &problem.path)))
        .or_else(|| gaps.missing().find(is_a_skill).cloned())
}
