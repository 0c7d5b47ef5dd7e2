//! Two settings files often run one script, which the user need read only once.

use super::decided::{Accepted, Decided};
use super::{Discovery, Item};
use crate::content::{Entry, EntryKind};
use crate::files::Tree;
use crate::model::Trust;
use std::collections::BTreeMap;

impl Discovery {
    /// For an item that is not approved: each file that it runs and that, as it is now, is part of
    /// an approved item. With that item's name.
    pub(crate) fn scripts_approved_elsewhere(
        &self,
        tree: &Tree,
        item: &Item,
    ) -> BTreeMap<String, String> {
        let mut holders = BTreeMap::new();
        if item.trust == Trust::Approved || item.report.effects.is_empty() {
            return holders;
        }
        let runs = |entry: &&Entry| {
            entry.kind == EntryKind::File
                && item.report.effects.iter().any(|effect| effect.reaches(&entry.path))
        };
        let scripts = item.entries().iter().filter(runs);
        let scripts = BTreeMap::from_iter(scripts.map(|it| (item.found.locate(&it.path), it)));
        for other in self.found.iter().filter(|other| other.id != item.found.id) {
            let Some(subject) = &other.subject else { continue };
            let decided = Decided::on(other, &self.decisions);
            if decided.approval.is_none() || !scripts.keys().any(|file| subject.holds(file)) {
                continue;
            }
            let Ok(content) = subject.hash(tree) else { continue };
            if decided.accepts(other, &content, &self.decisions) != Some(Accepted::Read) {
                continue;
            }
            for held in &content.entries {
                let script = scripts.get(&subject.locate(&held.path));
                if let Some(script) = script.filter(|it| it.sha256 == held.sha256) {
                    holders.insert(script.path.clone(), other.name.clone());
                }
            }
        }
        holders
    }
}
