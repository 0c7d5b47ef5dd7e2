//! What the log remembers of earlier renames and switches, ready to look up.

use crate::store::{Change, Record};
use crate::syntax::Edit;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Past<'a> {
    /// Every name that we gave a file.
    pub new_names: HashSet<&'a String>,
    /// By the name that a file got, the one that it last had before.
    pub earlier_names: HashMap<&'a str, &'a str>,
    /// By settings file and key.
    pub last_edits: HashMap<(&'a str, &'a [String]), &'a Edit>,
}

impl<'a> Past<'a> {
    pub fn of(log: &'a [Record]) -> Self {
        let new_names = log.iter().flat_map(Record::new_names).collect();
        let mut past = Self { new_names, ..Self::default() };
        for change in log.iter().rev().flat_map(|record| &record.changes) {
            match change {
                Change::Rename { from, to, .. } | Change::Aside { file: from, copy: to, .. } => {
                    past.earlier_names.entry(to).or_insert(from);
                }
                Change::Settings { file, edits, .. } => {
                    for edit in edits {
                        past.last_edits.entry((file, &edit.key)).or_insert(edit);
                    }
                }
                _ => {}
            }
        }
        past
    }
}
