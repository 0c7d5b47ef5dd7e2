//! `unrendered-text` and `broken-link`: text that markdown viewers hide, and links to nothing.

use super::{TextFile, labels};
use crate::files::{MARKUP_CHARACTERS, paths};
use crate::model::{Finding, Kind, Rule, Severity};
use crate::text::{excerpt, one_line, pattern};
use memchr::memmem::Finder;
use percent_encoding::percent_decode_str;
use pulldown_cmark::CodeBlockKind::Fenced;
use pulldown_cmark::{Event, LinkType, OffsetIter, Options, Parser, Tag, TagEnd};
use regex::Regex;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

const PARSER_OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);

/// Markup whose content a browser does not show.
pub static HIDING_HTML: LazyLock<Regex> = LazyLock::new(|| {
    let inside_tag = r#"<[a-z](?u:[^<>"']|=\s*"[^"]*"|=\s*'[^']*'|[^=\s<>]["']+)*?"#;
    let styles = r#"display\s*:\s*none|visibility\s*:\s*hidden|(?:opacity\s*:\s*0|font-size\s*:\s*(?:0(?:pt|r?em|%)?|[01]px))\s*[;"']|(?:left|top|text-indent)\s*:\s*-\d{3}|[\s;"']color\s*[:=]\s*["']?(?:transparent|white|#fff(?:fff)?\b)"#;
    pattern(&format!(
        r"(?i-u)<[!?]|<(?:script|style|template|noscript)\b|{inside_tag}\shidden\b|<[a-z](?u:[^<>])*?(?:{styles})"
    ))
});

const COMMENT: &str = "A comment";
const SPLIT_CODE: &str = "What follows a `|` in a table's code span";
const OFF_SCREEN_COLUMNS: usize = 120;
const OFF_SCREEN_LINES: usize = 20;
const MOST_LINKS_CHECKED: usize = 1000;
const MOST_SEARCHES: usize = 100;
/// In all the labels of one file, so that an order cannot be spread over many.
const MOST_NAMES_IN_LABELS: usize = 12;
const LONGEST_QUOTE: usize = 400;

/// Each event with its place in `body`; `None` past the limit of markup.
pub fn parse(body: &str) -> Option<OffsetIter<'_>> {
    let mut is_markup = [false; 256];
    for byte in b"\r\n*_~`[]<>|&!\\-+.)#" {
        is_markup[usize::from(*byte)] = true;
    }
    let mut markup = body.bytes().filter(|byte| is_markup[usize::from(*byte)]);
    let is_too_much = body.len() > MARKUP_CHARACTERS && markup.nth(MARKUP_CHARACTERS).is_some();
    (!is_too_much).then(|| Parser::new_ext(body, PARSER_OPTIONS).into_offset_iter())
}

pub(super) fn examine(file: &mut TextFile) {
    let start = file.header.map_or(0, |header| header.body);
    let (body, (labels, names)) = (&file.text[start..], Default::default());
    let mut walk = MarkdownWalk { file, start, body, labels, names, links: 0, searches: 0 };
    match parse(body) {
        Some(events) => walk.events(events),
        None => walk.unparsed(),
    }
    pushed_out_of_sight(file);
}

struct MarkdownWalk<'a, 'file> {
    file: &'a mut TextFile<'file>,
    start: usize,
    body: &'a str,
    /// The link definitions that some link uses, in lower case.
    labels: HashSet<String>,
    /// What the comments that were taken for labels say.
    names: HashSet<String>,
    links: usize,
    searches: usize,
}

impl MarkdownWalk<'_, '_> {
    /// For a file with too much markup to parse. All of it is searched as HTML, so that padding
    /// a file past the limit cannot hide a comment.
    fn unparsed(&mut self) {
        let message = "It is past the limit of 300,000 markup characters, so not all that a viewer hides is listed.";
        self.file.flag(Rule::UnrenderedText, Severity::Medium, 1, || message.into());
        self.html(0..self.body.len());
    }

    fn events(&mut self, events: OffsetIter) {
        // Link definitions raise no event: they are what lies between blocks.
        let mut gaps = Vec::new();
        let (mut covered, mut last_cell_end) = (0, 0);
        for (event, range) in events {
            if range.start > covered && self.body[covered..range.start].contains("]:") {
                gaps.push(covered..range.start);
            }
            let is_container = matches!(
                event,
                Event::Start(Tag::BlockQuote(_) | Tag::List(_) | Tag::Item)
                    | Event::End(TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::Item)
            );
            covered = covered.max(if is_container { range.start } else { range.end });
            match event {
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => self.html(range),
                Event::Start(Tag::Link { link_type, dest_url, id, .. })
                | Event::Start(Tag::Image { link_type, dest_url, id, .. }) => {
                    self.labels.extend((!id.is_empty()).then(|| id.to_lowercase()));
                    if link_type != LinkType::Email {
                        self.link(&dest_url, range.start);
                    }
                }
                Event::Start(Tag::CodeBlock(Fenced(info))) if is_a_sentence(&info) => {
                    self.hidden("Text after a code block's language", &info, range.start)
                }
                Event::Text(text) if text.starts_with('^') => self.footnote(range.start),
                Event::End(TagEnd::TableCell) => last_cell_end = range.end,
                Event::End(TagEnd::TableRow) => self.table_row(range, last_cell_end),
                _ => {}
            }
        }
        gaps.push(covered..self.body.len());
        for gap in gaps {
            self.definitions(gap);
        }
    }

    fn table_row(&mut self, row: Range<usize>, last_cell_end: usize) {
        let surplus = self.body.get(last_cell_end..row.end).unwrap_or_default();
        let surplus = surplus.trim_matches(|c: char| c == '|' || c.is_whitespace());
        if surplus.is_empty() {
            return;
        }
        let row = &self.body[row];
        let pipes = |text: &str| text.matches('|').count();
        let in_code: usize = row.split('`').skip(1).step_by(2).map(pipes).sum();
        let is_only_code = row.matches('`').count().is_multiple_of(2) && pipes(surplus) < in_code;
        let what = if is_only_code { SPLIT_CODE } else { "A table cell past the last column" };
        self.hidden(what, surplus, last_cell_end);
    }

    /// Each place has its own finding, so that a harmless comment cannot stand in front of an order.
    fn hidden(&mut self, what: &str, text: &str, at: usize) {
        let severity = if self.is_routine(what, text) { Severity::Note } else { Severity::Medium };
        let message = || format!("{what} is hidden by markdown viewers: {}", excerpt(text));
        self.file.flag_at(Rule::UnrenderedText, severity, self.start + at, message);
    }

    fn is_routine(&mut self, what: &str, text: &str) -> bool {
        // A template's comments are for whoever fills it in, and no host loads it by itself.
        let is_loaded = self.file.header.is_some() || self.file.subject.kind == Kind::Instructions;
        let mut words = text.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
        match what {
            COMMENT => !is_loaded && self.file.path.contains("template") || self.is_a_label(text),
            SPLIT_CODE => true,
            _ => words.nth(1).is_none() || is_a_placeholder(text) || self.is_a_label(text),
        }
    }

    fn is_a_label(&mut self, text: &str) -> bool {
        let Some(names) = labels::names_in_a_label(text) else { return false };
        let is_only_stock = names.is_empty();
        self.names.extend(names);
        is_only_stock || self.names.len() <= MOST_NAMES_IN_LABELS
    }

    fn html(&mut self, range: Range<usize>) {
        let (body, mut from) = (self.body, 0);
        let html = &body[range.clone()];
        let end_of = |closing: &str, start: usize| {
            html[start..].find(closing).map_or(html.len(), |length| start + length + closing.len())
        };
        while let Some(found) = HIDING_HTML.find_at(html, from) {
            let is_comment = html[found.start()..].starts_with("<!--");
            // A tag can span lines, so the search starts where it was recognised.
            from =
                if is_comment { end_of("-->", found.start()) } else { end_of("\n", found.end()) };
            let (at, mut end) = (range.start + found.start(), range.start + from);
            if !is_comment && found.start() == 0 {
                // An inline tag hides what follows it, so the quote runs on.
                let tag_end = at + found.len();
                let most = body.floor_char_boundary(tag_end + LONGEST_QUOTE);
                end = body[tag_end..most].find('\n').map_or(most, |length| tag_end + length);
            }
            self.hidden(if is_comment { COMMENT } else { "This HTML" }, &body[at..end], at);
        }
    }

    /// The parser takes a footnote for text, but viewers hide one that nothing refers to.
    fn footnote(&mut self, caret: usize) {
        let before = self.body[..caret].strip_suffix('[');
        let starts_a_line = |before: &&str| before.is_empty() || before.ends_with('\n');
        let Some(before) = before.filter(starts_a_line) else { return };
        let line = self.body[before.len()..].lines().next().unwrap_or_default();
        let Some(end) = line.find("]:") else { return };
        self.searches += 1;
        if self.searches > MOST_SEARCHES || self.body.matches(&line[..=end]).nth(1).is_none() {
            self.hidden("An unused footnote", line, caret);
        }
    }

    fn definitions(&mut self, gap: Range<usize>) {
        let mut at = gap.start;
        for line in self.body[gap].split_inclusive('\n') {
            if let Some(open) = line.find('[')
                && let Some((label, _)) = line[open + 1..].split_once("]:")
                // Only the first definition of a label counts, so a second is unused too.
                && !self.labels.remove(&one_line(label).to_lowercase())
            {
                self.hidden("An unused link definition", &line[open..], at);
            }
            at += line.len();
        }
    }

    fn link(&mut self, address: &str, at: usize) {
        let target = address.split(['#', '?']).next().unwrap_or_default();
        let is_special = target.contains([':', '{', '<', '$']) || target.starts_with(['/', '~']);
        if target.is_empty() || is_special {
            return;
        }
        self.links += 1;
        let (subject, line) = (self.file.subject, self.file.line_at(self.start + at));
        let holder = subject.folder.join(self.file.path);
        let decoded = percent_decode_str(target).decode_utf8_lossy();
        let path = paths::tidy(&paths::parent(&holder).join(&*decoded));
        let leaves = |project| holder.starts_with(project) && !path.starts_with(project);
        if subject.project.as_ref().is_some_and(leaves) {
            let message = || format!("The link to {} leaves the project.", excerpt(target));
            return self.file.flag(Rule::LinkEscape, Severity::Medium, line, message);
        }
        let (rule, severity) = (Rule::BrokenLink, Severity::Note);
        let message =
            || format!("{} does not exist; add the file or correct the link.", excerpt(target));
        match self.file.outline.has(&path) {
            Some(true) => {}
            Some(false) => self.file.flag(rule, severity, line, message),
            None if self.links > MOST_LINKS_CHECKED => {}
            None => {
                let (file, message) = (self.file.path.to_owned(), message());
                let finding = Finding { rule, severity, file, line, message };
                self.file.report.outside_links.push((path, finding));
            }
        }
    }
}

/// `[Step 1]: [Description]` is a form to fill in, though markdown takes it for a link definition.
fn is_a_placeholder(text: &str) -> bool {
    let is_short = text.len() < 40 && text.split_whitespace().count() <= 3;
    is_short && text.contains("]: [") && text.trim_end().ends_with(']')
}

/// More than a language with a title or options.
fn is_a_sentence(info: &str) -> bool {
    let after_language = info.split_whitespace().skip(1);
    after_language.filter(|word| word.chars().all(char::is_alphabetic)).nth(2).is_some()
}

fn pushed_out_of_sight(file: &mut TextFile) {
    static SPACES: LazyLock<Finder> =
        LazyLock::new(|| Finder::new(&"&nbsp;".repeat(OFF_SCREEN_COLUMNS)).into_owned());
    let text = file.text;
    if let Some(at) = SPACES.find(text.as_bytes()) {
        let message = "A long run of `&nbsp;` pushes what follows out of sight.";
        file.flag_at(Rule::UnrenderedText, Severity::Medium, at, || message.into());
    }
    // Any run this long covers one of these probes.
    let mut probe = OFF_SCREEN_LINES - 1;
    while probe < text.len() {
        if !text.as_bytes()[probe].is_ascii_whitespace() && text.as_bytes()[probe].is_ascii() {
            probe += OFF_SCREEN_LINES;
            continue;
        }
        let (before, after) = text.split_at(text.floor_char_boundary(probe));
        let (start, end) = (before.trim_end().len(), text.len() - after.trim_start().len());
        probe = end.max(probe) + OFF_SCREEN_LINES;
        if end - start < OFF_SCREEN_LINES || end == text.len() {
            continue;
        }
        let lines = text[start..end].matches('\n').count();
        let last_line = text[start..end].rsplit('\n').next().unwrap_or_default();
        let columns: usize = last_line.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        // Tables and drawn boxes are padded to line up.
        let is_padding = text[end..].starts_with(['|', '│', '║']);
        let pushed_by = match columns >= OFF_SCREEN_COLUMNS && !is_padding {
            _ if lines > OFF_SCREEN_LINES => format!("{} blank lines", lines - 1),
            true => format!("{columns} columns of white space"),
            false => continue,
        };
        file.flag_at(Rule::UnrenderedText, Severity::Medium, end, || {
            let pushed = excerpt(text[end..].lines().next().unwrap_or_default());
            format!("{pushed_by} push this out of sight: {pushed}")
        });
    }
}
