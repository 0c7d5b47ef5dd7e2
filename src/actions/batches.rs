//! Groups the changes that can be made in one go, since each go rewrites git's whole index.

use crate::files::text_path;
use crate::git::aside::root_above;
use crate::store::Change;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// A batch is one change, or tracked files of one checkout that all move the same way. A change
/// stays after every earlier one at its path, inside it or around it.
pub fn of(changes: &[Change]) -> Vec<Vec<&Change>> {
    // The first round that comes after all changes at a path, and after all at or below it.
    let (mut after, mut after_below) = <(HashMap<&Path, usize>, HashMap<&Path, usize>)>::default();
    let (mut batches, mut firsts) = (BTreeMap::<_, Vec<_>>::new(), HashMap::new());
    for (position, change) in changes.iter().enumerate() {
        let paths = paths_of(change);
        let around = paths.iter().flat_map(|path| path.ancestors()).filter_map(|it| after.get(it));
        let inside = paths.iter().filter_map(|path| after_below.get(path));
        let round = around.chain(inside).max().copied().unwrap_or(0);
        for path in paths {
            after.insert(path, round + 1);
            for folder in path.ancestors() {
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

fn paths_of(change: &Change) -> Vec<&Path> {
    match change {
        Change::Rename { from, to, .. } => vec![from.as_ref(), to.as_ref()],
        Change::Aside { file, copy, .. } => vec![file.as_ref(), copy.as_ref()],
        Change::Settings { file, .. } => vec![file.as_ref()],
        _ => Vec::new(),
    }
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
