//! What differs between two versions of an item, file by file.

use super::findings::{describe, text_of};
use super::{Entry, EntryKind, Subject};
use crate::text::{Packing, byte_size};
use similar::{ChangeTag, InlineChange, TextDiff};
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

const CONTEXT_LINES: usize = 3;
/// Past this the diff gets coarser, never incomplete.
const TIME_LIMIT: Duration = Duration::from_millis(400);

/// One copy: all its entries, and the bytes of those that differ from the other copy, masked.
#[derive(Default)]
pub struct Side {
    pub entries: Vec<Entry>,
    bytes: HashMap<String, Vec<u8>>,
}

#[derive(Default)]
pub struct FileDiff {
    pub path: String,
    /// What happened to the file, each a short phrase.
    pub notes: Vec<String>,
    pub hunks: Vec<Vec<DiffLine>>,
    pub only_line_endings: bool,
}

impl FileDiff {
    pub fn lines(&self) -> impl Iterator<Item = &DiffLine> {
        self.hunks.iter().flatten()
    }
}

pub struct DiffLine {
    pub sign: char,
    pub number: usize,
    /// The text in pieces, each with whether it is a changed word.
    pub pieces: Vec<(bool, String)>,
}

/// Main files pair up whatever they are called, and sort first.
pub fn key(entry: &Entry) -> &str {
    if entry.kind == EntryKind::Main { "" } else { &entry.path }
}

fn by_key(entries: &[Entry]) -> BTreeMap<&str, &Entry> {
    entries.iter().filter(|entry| entry.is_in_digest()).map(|entry| (key(entry), entry)).collect()
}

impl Side {
    /// Only if it differs from the other side's.
    pub fn main_text(&self) -> Option<String> {
        self.text_of(Some(self.entries.first().filter(|entry| entry.kind == EntryKind::Main)?))
    }

    /// A visitor that fills this side, keeping only the bytes that `other` does not share.
    pub fn collector<'a>(
        &'a mut self,
        subject: &'a Subject,
        other: &'a [Entry],
    ) -> impl FnMut(&Entry, Option<&[u8]>) + 'a {
        let other = by_key(other);
        move |entry, bytes| {
            let differs = other.get(key(entry)).is_none_or(|twin| twin.sha256 != entry.sha256);
            if differs && let Some(bytes) = bytes {
                let masked = |text: Cow<str>| subject.masked(entry, &text).as_bytes().to_vec();
                let bytes = text_of(entry, bytes).map_or_else(|| bytes.to_vec(), masked);
                self.bytes.insert(key(entry).to_owned(), bytes);
            }
            self.entries.push(entry.clone());
        }
    }

    fn bytes_of(&self, entry: &Entry) -> Option<&[u8]> {
        self.bytes.get(key(entry)).map(Vec::as_slice)
    }

    /// Empty for a file that this side lacks; `None` for one that is not text.
    fn text_of(&self, entry: Option<&Entry>) -> Option<String> {
        match entry.filter(|entry| entry.sha256.is_some()) {
            Some(entry) => Some(text_of(entry, self.bytes_of(entry)?)?.into_owned()),
            None => Some(String::new()),
        }
    }
}

pub fn compare(old: &Side, new: &Side) -> Vec<FileDiff> {
    let deadline = Instant::now() + TIME_LIMIT;
    let (before, after) = (by_key(&old.entries), by_key(&new.entries));
    let all: BTreeMap<&str, &Entry> =
        before.iter().chain(&after).map(|(key, entry)| (*key, *entry)).collect();
    let mut diffs = Vec::new();
    for (key, latest) in all {
        let (before, after) = (before.get(key).copied(), after.get(key).copied());
        let (path, notes) = (latest.path.clone(), notes(before, after));
        let diff = diffs.push_mut(FileDiff { path, notes, ..FileDiff::default() });
        let [old_hash, new_hash] = [before, after].map(|entry| entry?.sha256.as_ref());
        if old_hash == new_hash {
            continue;
        }
        if let Some(text) = new.text_of(after) {
            diff.compare_text(&old.text_of(before).unwrap_or_default(), &text, deadline);
        } else if latest.is_secret {
            diff.notes.push("private, so it is not shown".into());
        } else {
            let (what, _) = describe(latest, new.bytes_of(latest));
            diff.notes.push(format!("{what}, {}", byte_size(latest.size)));
        }
    }
    diffs.retain(|diff| !diff.notes.is_empty() || !diff.hunks.is_empty());
    diffs
}

fn notes(before: Option<&Entry>, after: Option<&Entry>) -> Vec<String> {
    let Some(after) = after else { return vec!["removed".into()] };
    let origin = match before {
        None => Some("added".into()),
        Some(before) => (before.path != after.path).then(|| format!("was {}", before.path)),
    };
    let mode = (after.executable != before.is_some_and(|entry| entry.executable))
        .then(|| if after.executable { "now executable" } else { "no longer executable" }.into());
    let link = match (before.and_then(|entry| entry.link.as_ref()), &after.link) {
        (Some(old), Some(new)) if old != new => Some(format!("links to {new} instead of {old}")),
        (None, Some(new)) => Some(format!("links to {new}")),
        (Some(old), None) => Some(format!("no longer a link to {old}")),
        _ => None,
    };
    [origin, mode, link].into_iter().flatten().collect()
}

impl FileDiff {
    fn compare_text(&mut self, before: &str, after: &str, deadline: Instant) {
        let (old, new) = (before.replace("\r\n", "\n"), after.replace("\r\n", "\n"));
        if old == new && !new.is_empty() {
            self.only_line_endings = before != after && self.notes.is_empty();
            let note = match before == after {
                true => "only bytes that are not valid UTF-8 changed",
                false => "only line endings changed",
            };
            return self.notes.push(note.into());
        }
        if !old.is_empty() && !new.is_empty() && before.contains("\r\n") != after.contains("\r\n") {
            self.notes.push("line endings changed too".into());
        }
        let packing = Packing::for_lines(old.lines().count().max(new.lines().count()));
        let (old, new) = (packing.pack(&old), packing.pack(&new));
        let diff = TextDiff::configure().deadline(deadline).diff_lines(&*old, &*new);
        let line_of = |change: InlineChange<str>| {
            let piece = |&(new, text): &(bool, &str)| (new, text.trim_end_matches('\n').to_owned());
            let mut pieces: Vec<_> = change.values().iter().map(piece).collect();
            if change.missing_newline() && change.tag() != ChangeTag::Equal && !old.is_empty() {
                pieces.push((false, " ‹no line end›".into()));
            }
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            let row = change.new_index().or(change.old_index()).unwrap_or_default();
            DiffLine { sign, number: packing.line_of(row) + 1, pieces }
        };
        for group in diff.grouped_ops(CONTEXT_LINES) {
            let changes = |op| diff.iter_inline_changes_deadline(op, Some(deadline));
            self.hunks.push(group.iter().flat_map(changes).map(line_of).collect());
        }
    }
}
