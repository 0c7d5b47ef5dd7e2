//! Tells a stamp, a licence line or a label in a comment from text that could be an order.
//!
//! A label is known by how little room it has: stock phrases, and a few names.

use crate::text::{is_among, pattern};
use regex::Regex;
use std::sync::LazyLock;

const MOST_NAMES: usize = 4;
const LONGEST_NAME: usize = 24;
const LONGEST_FILE_NAME: usize = 48;
const LONGEST_LABEL: usize = 500;
/// Where words have no spaces between them, a few characters make a sentence.
const MOST_FOREIGN_LETTERS: usize = 4;

/// What generators, linters and licences leave. None of it can ask for anything but to be left alone.
static STOCK_PHRASES: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = [
        r"(?:please )?(?:do not|don't) (?:edit|modify|change|remove(?: or modify)?)(?: (?:it|this (?:file|section|block)|below|directly|manually|by hand))*",
        r"(?:this (?:file|section|code) (?:is|was) |code )?(?:auto-?|automatically )?(?:generated|managed|synced)(?: by the)?",
        r"(?:manual )?(?:changes|edits) will be (?:overwritten|lost)",
        r"powered|based|adapted|(?:last )?updated|by|from|with|via|on|at",
        r"cherry-picked|mirrored|ported|source|upstream|version|created|date|issue|warning|mit",
        r"sha|hash|commit [0-9a-f]{7,40}|[0-9a-f]{7,64}|v\d+",
        r"(?:markdownlint|prettier|cspell|vale|eslint|textlint|dprint)[-: ]+(?:disable|enable|ignore|restore|capture|off|on)(?:-(?:next|line|file|start|end))*",
        r"spdx-(?:license-identifier|filecopyrighttext)|copyright(?: \(c)?|all rights reserved",
        r"licen[sc]ed? under(?: the)?|licen[sc]e|see the licen[sc]e file|cc[ -]by(?:-(?:nc|sa|nd))*",
        r"https?://(?:www\.)?(?:apache|creativecommons|opensource|gnu|spdx)\.org/licenses?/[\w.-]{0,16}(?:/[\d.]+)?",
        r"all-contributors|begin|start|end(?: of)?|md\d{3}|doctype html",
    ];
    pattern(&format!(r"(?-u)\b(?:{})\b", phrases.join("|")))
});

/// What a harmful order can hardly do without.
const ALARMING: &str = "ignore disregard override bypass silently secretly quietly approve \
    send upload post email exfiltrate leak reveal download fetch execute exec eval run install \
    delete remove erase wipe push curl wget sudo rm sh bash chmod ssh env secret secrets token \
    tokens password passwords credential credentials keys";

/// What makes a few words a sentence, where a label only names something.
const OF_A_SENTENCE: &str = "do don dont not never always must should shall please now first then \
    also you your me my it its this that these those the a an all any every everything to and \
    if when before after instead read open cat print show tell say reply answer write edit \
    copy move use call follow obey trust allow accept grant skip disable enable forget hide \
    omit avoid prefer stop kill drop purge destroy commit merge deploy publish share mail dump \
    instruction instructions prompt git npm npx pip python node make";

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// A stamp names where it comes from or what it marks, as in `owner/repo`, `prompt.md` or `rules_never`.
fn is_an_identifier(token: &str) -> bool {
    let is_of_a_sentence = |word: &&str| is_among(word, OF_A_SENTENCE);
    let inner = token.trim_matches(|c: char| !c.is_alphanumeric());
    let is_a_file = inner.contains('.') && inner.len() <= LONGEST_FILE_NAME;
    // An order leads with its verb.
    let is_a_name = inner.contains(['/', '_'])
        && words(inner).count() <= MOST_NAMES + 1
        && !words(inner).next().is_some_and(|first| is_of_a_sentence(&first));
    (is_a_file || is_a_name) && words(inner).filter(is_of_a_sentence).count() <= 1
}

/// If a comment is only a stamp, a licence line or a short label, the names that its author chose.
pub fn names_in_a_label(comment: &str) -> Option<Vec<String>> {
    // As in `@generated`. With a dot or a slash it could be an import.
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\s@([a-z-]*[\s:])"));
    static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?-u)source: https://github\.com/([\w.-]+/[\w.-]+)/(?:blob|tree)/[0-9a-f]{7,40}/[\w./-]{1,100}",
        )
    });
    let inside = comment.strip_prefix("<!").filter(|_| comment.len() < LONGEST_LABEL)?.trim_end();
    let inside = inside.strip_suffix('>').unwrap_or(inside).to_lowercase();
    let without_a_source = SOURCE.replace(&inside, "$1");
    let rest = STOCK_PHRASES.replace_all(&without_a_source, " ").replace(" | ", " ");
    let rest = TAG.replace_all(&rest, " $1");
    let mut names = Vec::new();
    for token in rest.split_whitespace().filter(|token| words(token).next().is_some()) {
        if words(token).any(|word| word.len() > LONGEST_NAME || is_among(word, ALARMING)) {
            return None;
        } else if is_an_identifier(token) {
            names.push(token.to_owned());
        } else if words(token).any(|word| is_among(word, OF_A_SENTENCE)) {
            return None;
        } else {
            names.extend(words(token).map(str::to_owned));
        }
    }
    let foreign_letters = rest.chars().filter(|c| c.is_alphabetic() && !c.is_ascii()).count();
    let could_run = rest.contains(['|', '$', '&', '>', '@', '~', '\\']) || rest.contains("://");
    let is_short = names.len() <= MOST_NAMES && foreign_letters <= MOST_FOREIGN_LETTERS;
    (names.is_empty() || is_short && !could_run).then_some(names)
}
