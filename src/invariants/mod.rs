//! What must hold for any input at all. The property tests and the fuzzer both check these.

#[cfg(test)]
pub mod properties;

use crate::content::{Entry, EntryKind, Examiner, Format, Subject, effects};
use crate::files::{Env, Tree};
use crate::git::Checkouts;
use crate::pages::{Page, markdown};
use crate::syntax::Doc;
use crate::text::invisible::{class_of, has_no_width, runs};
use regex::Regex;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::LazyLock;

/// The only characters that rendering may consume.
const MARKUP: &str = "#*_~`>\\|-:=+[]!<";

/// Markup that is drawn as something else: an entity as its character, `[X]` as `[x]`.
static RESPELLED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"&#?[0-9A-Za-z]+;|\[X\]").expect("a valid pattern"));

/// No reader of frontmatter panics, and every finding names a line of the file.
pub fn any_file_can_be_read(bytes: &[u8]) {
    crate::hosts::read_as_each_host(&Doc::of(bytes));
    let subject = skill_at("/absent/a/SKILL.md".into());
    let mut examiner = Examiner::new(&subject, Default::default());
    examiner.examine(&Entry::new(subject.main_name(), EntryKind::Main), Some(bytes));
    let report = examiner.finish();
    assert!(report.findings.iter().all(|finding| (1..=bytes.len() + 1).contains(&finding.line)));
}

/// The formats of one syntax, with every table of keys that a host has for it.
pub fn any_config_can_be_read(syntax: &str, text: &str) {
    let rows = crate::hosts::ALL.iter().flat_map(|host| host.files);
    let has_the_syntax = |format: &Format| match format {
        Format::Json(_) => syntax == "json",
        Format::Toml(_) => syntax == "toml",
        Format::Dotenv(_) | Format::Ini(_) | Format::Rules => syntax == "lines",
        _ => syntax == "markdown",
    };
    let formats: HashSet<Format> = rows.map(|row| row.format).filter(has_the_syntax).collect();
    assert!(!formats.is_empty());
    for declared in formats.iter().filter_map(|format| effects::read(text, *format).ok()) {
        assert!(declared.effects.iter().all(|effect| (1..=text.len() + 1).contains(&effect.line)));
    }
}

/// Every row fits and is safe to print, and every character is markup or is on the page.
pub fn the_preview_hides_nothing(source: &str, width: usize) {
    let mut page = Page::new(width);
    markdown::write(&mut page, source, &[3]);
    let mut shown: HashMap<char, usize> = HashMap::new();
    for row in &page.rows {
        let text = row.line.to_string();
        assert!(row.line.width() <= width, "{text:?} is wider than {width}");
        assert!(!text.contains(char::is_control), "{text:?} holds a control character");
        for character in text.chars() {
            *shown.entry(character).or_default() += 1;
        }
    }
    let is_token = |character| class_of(character).is_some() || has_no_width(character);
    let is_exempt = |c: char| c.is_whitespace() || MARKUP.contains(c) || is_token(c);
    for character in RESPELLED.replace_all(source, "").chars().filter(|c| !is_exempt(*c)) {
        let left = shown.entry(character).or_default();
        assert!(*left > 0, "{character:?} of {source:?} is not on the page");
        *left -= 1;
    }
    let is_no_space = |text: &str| !text.chars().all(|c| c.is_whitespace() || c == '\u{FEFF}');
    let hides_something = runs(source).any(|run| is_no_space(run.text));
    assert!(!hides_something || shown.contains_key(&'‹'), "{source:?} shows no token");
}

/// One of the user's own.
pub fn skill_at(file: PathBuf) -> Subject {
    let env = Env::isolated("/", "/").expect("a root folder");
    Subject::of_skill(file, None, &Checkouts::new(Tree::disk().into(), &env))
}
