//! Groups the changes that can be made in one go, since each go rewrites git's whole index.

use crate::files::text_path;
use crate::git::aside::root_above;
use crate::store::Change;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// For a change that keeps its place among all the others.
const EVERYWHERE: &str = "";

/// A batch is one change, or tracked files of one checkout that all move the same way. A change
/// stays after every earlier one at its path, inside it or around it.
pub fn of(changes: &[Change]) -> Vec<Vec<&Change>> {
    // The first round that comes after all changes at a path, and after all at or below it.
    let (mut after, mut after_below) = <(HashMap<&Path, usize>, HashMap<&Path, usize>)>::default();
    let (mut batches, mut firsts) = (BTreeMap::<_, Vec<_>>::new(), HashMap::new());
    for (position, change) in changes.iter().enumerate() {
        let paths = Vec::from_iter(paths_of(change).into_iter().map(Path::new));
        let around = paths.iter().flat_map(|path| and_above(path)).filter_map(|it| after.get(it));
        let inside = paths.iter().filter_map(|path| after_below.get(path));
        let round = around.chain(inside).max().copied().unwrap_or(0);
        for path in paths {
            after.insert(path, round + 1);
            for folder in and_above(path) {
                let known = after_below.entry(folder).or_default();
                *known = (round + 1).max(*known);
            }
        }
        let first = match change {
            Change::Aside { file, away, everywhere, .. } => {
                let root = root_above(&text_path(file)).map(Path::to_owned);
                *firsts.entry((round, root, away, everywhere)).or_insert(position)
            }
            _ => position,
        };
        batches.entry((round, first)).or_default().push(change);
    }
    batches.into_values().collect()
}

/// The file that it changes comes first.
pub fn paths_of(change: &Change) -> Vec<&str> {
    match change {
        Change::Rename { from, to, .. } => vec![from, to],
        Change::Aside { file, copy, .. } => vec![file, copy],
        Change::Settings { file, .. } => vec![file],
        _ if change.is_ours() => Vec::new(),
        _ => vec![EVERYWHERE],
    }
}

fn and_above(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().chain([Path::new(EVERYWHERE)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_waits_only_for_those_at_its_path() {
        let aside = |file: &str| {
            let copy = format!("{file}.disabled");
            Change::Aside { file: file.into(), copy, away: true, everywhere: true }
        };
        let (from, to) = ("/absent/b.disabled".into(), "/absent/b.disabled.1".into());
        let spare = Change::Rename { from, to, sha256: None };
        let all = [
            aside("/absent/a/x"),
            aside("/absent/a"),
            spare,
            aside("/absent/b"),
            aside("/absent/c"),
        ];
        assert_eq!(of(&all), [vec![&all[0], &all[4]], vec![&all[2]], vec![&all[1], &all[3]]]);
    }
}
