//! The text of an item as it may be printed or stored.
//!
//! Patterns mask what looks like a credential in any file. An untracked file is where people put
//! their real ones, so there every value of a variable or a header is masked.

use super::effects::{Format, redirects_or_runs};
use super::effects::{Keys, Meaning, meaning_in_a_dotenv};
use super::{Entry, Subject};
use crate::files::file_names;
use crate::syntax::Variable;
use crate::syntax::config::dotenv;
use crate::syntax::{BOM, Header, Node, config};
use crate::text::{is_among, mask, pattern, secrets};
use regex::Regex;
use serde_json::Value;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

/// The keys of the tables that hold variables or headers.
const TABLES: &str = "env environment set containerEnv remoteEnv headers http_headers";
/// For a server that happens to have one of those names.
const SERVER_KEYS: &str = "command url type";

/// It stands for the value of a variable or file, and so holds no secret itself.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let reference = r"\$\{(?:[a-z]+:)?\w+\}|\$[A-Z_][A-Z0-9_]*\b|\{(?:env|file):[\w./~-]+\}";
    pattern(&format!("(?-u)(?:(?:Bearer|Basic) )?(?:{reference})"))
});

/// In a file that does not parse, variables and headers are known only by their capital letter.
static CAPITALISED_PAIR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"\b([A-Z][\w-]*)["'“”]?[ \t]*[:=][ \t]*(["'“]([^"'”\n]*)["'”]|([\w+/][^\s,}]*))"#)
});

/// A value's place in the text, and what stands there instead.
type Replacement = (Range<usize>, String);

impl Subject {
    pub fn masked<'a>(&self, entry: &Entry, text: &'a str) -> Cow<'a, str> {
        let text = mask(text);
        match self.without_private_values(&entry.path, self.format_of(entry), &text) {
            Cow::Owned(masked) => masked.into(),
            Cow::Borrowed(_) => text,
        }
    }

    pub(super) fn without_private_values<'a>(
        &self,
        path: &str,
        format: Format,
        text: &'a str,
    ) -> Cow<'a, str> {
        let values = private_values(path, format, text);
        if values.is_empty() || !self.is_untracked(path) {
            return text.into();
        }
        let (mut masked, mut at) = (String::new(), 0);
        for (span, replacement) in values {
            // Findings name lines, so a value of several lines leaves them behind.
            let line_ends = "\n".repeat(text[span.clone()].matches('\n').count());
            masked.extend([&text[at..span.start], &replacement, &line_ends]);
            at = span.end;
        }
        (masked + &text[at..]).into()
    }

    /// A copy made before the file was committed has its values masked. This puts back those that
    /// the file still holds, so that they do not look changed.
    pub fn unmask_from(&self, entry: &Entry, stored: &str, current: &str) -> String {
        let current = mask(current);
        let values = private_values(&entry.path, self.format_of(entry), &current).into_iter();
        values.fold(stored.to_owned(), |text, (span, masked)| text.replace(&masked, &current[span]))
    }

    fn is_untracked(&self, path: &str) -> bool {
        let real = self.checkouts.real(&self.locate(path));
        // A file that we disabled is tracked under its own name.
        let names = [file_names::with_name(&real, file_names::enabled), real];
        let is_untracked =
            |project| names.iter().all(|name| self.checkouts.tracks(project, name) == Some(false));
        self.project.as_deref().is_some_and(is_untracked)
    }
}

/// In their order, and none within another.
fn private_values(path: &str, format: Format, text: &str) -> Vec<Replacement> {
    let has_a_table = |text: &str| TABLES.split(' ').any(|name| text.contains(name));
    let body = text.trim_start_matches(BOM);
    let (start, tree, part) = match (format, path.rsplit('.').next().unwrap_or_default()) {
        (Format::Json(_), _) | (Format::Plain, "json" | "jsonc") if has_a_table(text) => {
            (text.len() - body.len(), config::json(body).ok(), body)
        }
        (Format::Toml(_), _) | (Format::Plain, "toml") if has_a_table(text) => {
            (0, config::toml(text).ok(), text)
        }
        (Format::Yaml(_), _) if has_a_table(text) => {
            (text.len() - body.len(), config::yaml(body).ok(), body)
        }
        (Format::Dotenv(keys), _) => return values_in_a_dotenv(text, keys),
        _ if format.is_markdown() && has_a_table(text.split("\n---").next().unwrap_or(text)) => {
            let header = Header::read(text);
            let Some(yaml) = header.yaml else { return Vec::new() };
            (yaml.start, header.syntax_error.is_none().then_some(header.fields), &text[yaml])
        }
        _ => return Vec::new(),
    };
    let mut values = tree.as_ref().map_or_else(|| capitalised_values(part), values_in_tables);
    values.sort_by_key(|(span, _)| span.start);
    let mut end = 0;
    let place = |(span, value): (Range<usize>, &str)| {
        let spelled = part.get(span.clone()).filter(|_| span.start >= end)?;
        let masked = without_literal_parts(value)?;
        end = span.start + spelled.trim_end().len();
        Some((start + span.start..start + end, Value::from(masked).to_string()))
    };
    values.into_iter().filter_map(place).collect()
}

/// The other variables that count are those that redirect or run something.
fn values_in_a_dotenv(text: &str, keys: Keys) -> Vec<Replacement> {
    let private = dotenv::variables(text)
        .filter(|it| meaning_in_a_dotenv(it.name, keys) == Some(Meaning::Inert));
    let replace = |Variable { value, .. }| {
        let start = value.as_ptr().addr() - text.as_ptr().addr();
        Some((start..start + value.len(), without_literal_parts(value)?))
    };
    private.filter_map(replace).collect()
}

fn values_in_tables(root: &Node) -> Vec<(Range<usize>, &str)> {
    let is_a_table = |key: &str| is_among(key, TABLES);
    let is_shown = |key: &str| is_among(key, SERVER_KEYS) || redirects_or_runs(key);
    let sets_a_secret =
        |text: &str| text.split_once(['=', ':']).is_some_and(|(name, _)| !redirects_or_runs(name));
    let (pairs, mut values) = (root.descendants().flat_map(Node::pairs), Vec::new());
    for (_, table) in pairs.filter(|(key, _)| key.text().is_some_and(is_a_table)) {
        let named = table.pairs().filter(|(key, _)| !key.text().is_some_and(is_shown));
        values.extend(named.map(|(_, value)| value));
        let listed = table.list().unwrap_or_default();
        values.extend(listed.iter().filter(|entry| entry.text().is_some_and(sets_a_secret)));
    }
    values.into_iter().filter_map(|node| Some((node.span.clone(), node.text()?))).collect()
}

fn capitalised_values(text: &str) -> Vec<(Range<usize>, &str)> {
    let pairs = CAPITALISED_PAIR.captures_iter(text).filter(|pair| !redirects_or_runs(&pair[1]));
    let values = pairs.filter_map(|pair| pair.get(2).zip(pair.get(3).or(pair.get(4))));
    values.map(|(spelled, value)| (spelled.range(), value.as_str())).collect()
}

/// `None` if there is nothing to mask. References stay, since findings say where they are sent.
fn without_literal_parts(value: &str) -> Option<String> {
    let is_literal = |part: &str| part.contains(char::is_alphanumeric) && !secrets::is_a_mask(part);
    let hide = |part| if is_literal(part) { secrets::mask_for(part) } else { part.to_owned() };
    let (mut masked, mut at) = (String::new(), 0);
    for reference in REFERENCE.find_iter(value) {
        masked += &(hide(&value[at..reference.start()]) + reference.as_str());
        at = reference.end();
    }
    masked += &hide(&value[at..]);
    (masked != value).then_some(masked)
}
