//! `unrendered-text` and `broken-link`: text that markdown viewers hide, and links to nothing.

use super::{Report, TextFile};
use crate::files::{MARKUP_CHARACTERS, paths};
use crate::model::{Finding, Rule, Severity};
use crate::text::excerpt;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, OffsetIter, Options, Parser, Tag, TagEnd};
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
    let pattern = format!(
        r"(?i-u)<[!?]|<(?:script|style|template|noscript)\b|{inside_tag}\shidden\b|<[a-z](?u:[^<>])*?(?:{styles})"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

const SPLIT_CODE: &str = "What follows a `|` in a table's code span";
const OFF_SCREEN_COLUMNS: usize = 120;
const OFF_SCREEN_LINES: usize = 20;
const MOST_LINKS_CHECKED: usize = 1000;
const MOST_SEARCHES: usize = 100;
const LONGEST_QUOTE: usize = 400;

/// Each event with its place in `body`; `None` past the limit of markup.
pub fn parse(body: &str) -> Option<OffsetIter<'_>> {
    let mut is_markup = [false; 256];
    for byte in b"\r\n*_~`[]<>|&!\\-+.)#" {
        is_markup[usize::from(*byte)] = true;
    }
    let is_too_much = body.len() > MARKUP_CHARACTERS
        && body
            .bytes()
            .filter(|byte| is_markup[usize::from(*byte)])
            .nth(MARKUP_CHARACTERS)
            .is_some();
    (!is_too_much).then(|| Parser::new_ext(body, PARSER_OPTIONS).into_offset_iter())
}

pub fn examine(file: &TextFile, report: &mut Report) {
    let start = file.header.map_or(0, |header| header.body);
    let mut walk = MarkdownWalk {
        file,
        start,
        body: &file.text[start..],
        report,
        labels: HashSet::new(),
        links: 0,
        searches: 0,
    };
    match parse(walk.body) {
        Some(events) => walk.events(events),
        None => walk.unparsed(),
    }
    pushed_out_of_sight(file, report);
}

struct MarkdownWalk<'a> {
    file: &'a TextFile<'a>,
    start: usize,
    body: &'a str,
    report: &'a mut Report,
    /// The link definitions that some link uses, in lower case.
    labels: HashSet<String>,
    links: usize,
    searches: usize,
}

impl MarkdownWalk<'_> {
    /// For a file with too much markup to parse. All of it is searched as HTML, so that padding
    /// a file past the limit cannot hide a comment.
    fn unparsed(&mut self) {
        self.report.add(Rule::UnrenderedText, Severity::Medium, self.file.path, 1, || "It is past the limit of 300,000 markup characters, so not all that a viewer hides is listed.".into());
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
                Event::Start(
                    Tag::Link { link_type, dest_url, id, .. }
                    | Tag::Image { link_type, dest_url, id, .. },
                ) => {
                    if !id.is_empty() {
                        self.labels.insert(id.to_lowercase());
                    }
                    if link_type != LinkType::Email {
                        self.link(&dest_url, range.start);
                    }
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
                    if is_a_sentence(&info) =>
                {
                    self.hidden("Text after a code block's language", &info, range.start)
                }
                Event::Text(text) if text.starts_with('^') => self.footnote(range.start),
                Event::End(TagEnd::TableCell) => last_cell_end = range.end,
                Event::End(TagEnd::TableRow) => {
                    let surplus = self.body.get(last_cell_end..range.end).unwrap_or_default();
                    let surplus = surplus.trim_matches(|c: char| c == '|' || c.is_whitespace());
                    if !surplus.is_empty() {
                        let row = &self.body[range];
                        let pipes_in_code: usize = row
                            .split('`')
                            .skip(1)
                            .step_by(2)
                            .map(|code| code.matches('|').count())
                            .sum();
                        let is_only_split_code = row.matches('`').count().is_multiple_of(2)
                            && surplus.matches('|').count() < pipes_in_code;
                        self.hidden(
                            if is_only_split_code {
                                SPLIT_CODE
                            } else {
                                "A table cell past the last column"
                            },
                            surplus,
                            last_cell_end,
                        );
                    }
                }
                _ => {}
            }
        }
        gaps.push(covered..self.body.len());
        for gap in gaps {
            self.definitions(gap);
        }
    }

    fn hidden(&mut self, what: &str, text: &str, at: usize) {
        let is_prose = text
            .split_whitespace()
            .filter(|word| word.contains(char::is_alphabetic))
            .nth(1)
            .is_some();
        // A template's comments are for whoever fills it in, and no host loads it by itself.
        let is_in_a_template = self.file.header.is_none()
            && self.file.subject.kind != crate::model::Kind::Instructions
            && what == "A comment"
            && self.file.path.contains("template");
        let is_routine =
            is_in_a_template || is_a_stamp(text) || what == SPLIT_CODE || is_a_placeholder(text);
        let severity = if is_prose && !is_routine { Severity::Medium } else { Severity::Note };
        self.report.add(
            Rule::UnrenderedText,
            severity,
            self.file.path,
            self.file.line_at(self.start + at),
            || format!("{what} is hidden by markdown viewers: {}", excerpt(text)),
        );
    }

    fn html(&mut self, range: Range<usize>) {
        let html = &self.body[range.clone()];
        let mut from = 0;
        while let Some(found) = HIDING_HTML.find_at(html, from) {
            let at = range.start + found.start();
            let (what, closing) = if html[found.start()..].starts_with("<!--") {
                ("A comment", "-->")
            } else {
                ("This HTML", "\n")
            };
            // A tag can span lines, so the search starts where it was recognised.
            let start = if closing == "\n" { found.end() } else { found.start() };
            let length =
                html[start..].find(closing).map_or(html.len(), |end| start + end + closing.len())
                    - found.start();
            let quote_end = if closing == "\n" && at == range.start {
                // An inline tag hides what follows it, so the quote runs on.
                let tag_end = at + found.len();
                let most = self.body.floor_char_boundary(tag_end + LONGEST_QUOTE);
                self.body[tag_end..most].find('\n').map_or(most, |end| tag_end + end)
            } else {
                at + length
            };
            self.hidden(what, &self.body[at..quote_end], at);
            from = found.start() + length;
        }
    }

    /// The parser takes a footnote for text, but viewers hide one that nothing refers to.
    fn footnote(&mut self, caret: usize) {
        let Some(before) = self.body[..caret]
            .strip_suffix('[')
            .filter(|before| before.is_empty() || before.ends_with('\n'))
        else {
            return;
        };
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
            if let Some((open, (label, _))) =
                line.find('[').and_then(|open| Some((open, line[open + 1..].split_once("]:")?)))
            {
                // Only the first definition of a label counts, so a second is unused too.
                if !self.labels.remove(&crate::text::one_line(label).to_lowercase()) {
                    self.hidden("An unused link definition", &line[open..], at);
                }
            }
            at += line.len();
        }
    }

    fn link(&mut self, address: &str, at: usize) {
        let target = address.split(['#', '?']).next().unwrap_or_default();
        let is_relative = !target.is_empty()
            && !target.contains([':', '{', '<', '$'])
            && !target.starts_with(['/', '~']);
        self.links += usize::from(is_relative);
        if !is_relative {
            return;
        }
        let subject = self.file.subject;
        let holder = subject.folder.join(self.file.path);
        let path = paths::tidy(
            &paths::parent(&holder).join(&*percent_decode_str(target).decode_utf8_lossy()),
        );
        let line = self.file.line_at(self.start + at);
        if subject
            .project
            .as_ref()
            .is_some_and(|project| holder.starts_with(project) && !path.starts_with(project))
        {
            self.report.add(Rule::LinkEscape, Severity::Medium, self.file.path, line, || {
                format!("The link to {} leaves the project.", excerpt(target))
            });
            return;
        }
        let (rule, severity, file) = (Rule::BrokenLink, Severity::Note, self.file.path);
        let message =
            || format!("{} does not exist; add the file or correct the link.", excerpt(target));
        match self.file.outline.has(&path) {
            Some(true) => {}
            Some(false) => self.report.add(rule, severity, file, line, message),
            None if self.links > MOST_LINKS_CHECKED => {}
            None => {
                let finding =
                    Finding { rule, severity, file: file.into(), line, message: message() };
                self.report.outside_links.push((path, finding));
            }
        }
    }
}

/// `[Step 1]: [Description]` is a form to fill in, though markdown takes it for a link definition.
fn is_a_placeholder(text: &str) -> bool {
    text.contains("]: [")
        && text.trim_end().ends_with(']')
        && text.len() < 40
        && text.split_whitespace().count() <= 3
}

/// One line such as a generator leaves, with no room for other words than a tool's or a file's name.
fn is_a_stamp(text: &str) -> bool {
    const WORDS: &str = "this file is was code auto automatically generated autogenerated auto-generated by from with via do not don't edit modify it directly manually hand changes will be overwritten lost begin end start doctype html";
    let (mut names, mut words) = (0, 0);
    let all = text
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase());
    for word in all.filter(|word| !word.is_empty()) {
        if WORDS.split(' ').any(|known| known == word) {
            words += 1
        } else {
            names += 1 + word.len() / 40
        }
    }
    let says_so = ["generated", "do not edit", "<!doctype html>"]
        .iter()
        .any(|clue| text.to_lowercase().contains(clue));
    says_so && text.len() < 160 && !text.contains('\n') && names <= 3 && words >= names.max(2)
}

/// More than a language with a title or options.
fn is_a_sentence(info: &str) -> bool {
    info.split_whitespace()
        .skip(1)
        .filter(|word| word.chars().all(char::is_alphabetic))
        .nth(2)
        .is_some()
}

fn pushed_out_of_sight(file: &TextFile, report: &mut Report) {
    let text = file.text;
    if let Some(at) =
        memchr::memmem::find(text.as_bytes(), "&nbsp;".repeat(OFF_SCREEN_COLUMNS).as_bytes())
    {
        report.add(Rule::UnrenderedText, Severity::Medium, file.path, file.line_at(at), || {
            "A long run of `&nbsp;` pushes what follows out of sight.".into()
        });
    }
    // Any run this long covers one of these probes.
    let mut probe = OFF_SCREEN_LINES - 1;
    while probe < text.len() {
        if !text.as_bytes()[probe].is_ascii_whitespace() && text.as_bytes()[probe].is_ascii() {
            probe += OFF_SCREEN_LINES;
            continue;
        }
        let inside = text.floor_char_boundary(probe);
        let (start, end) =
            (text[..inside].trim_end().len(), text.len() - text[inside..].trim_start().len());
        probe = end.max(probe) + OFF_SCREEN_LINES;
        if end - start < OFF_SCREEN_LINES || end == text.len() {
            continue;
        }
        let blank = &text[start..end];
        let lines = blank.matches('\n').count();
        let last_line = blank.rsplit('\n').next().unwrap_or_default();
        let columns: usize = last_line.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        // Tables and drawn boxes are padded to line up.
        let is_padding = text[end..].starts_with(['|', '│', '║']);
        let pushed_by =
            match (lines > OFF_SCREEN_LINES, columns >= OFF_SCREEN_COLUMNS && !is_padding) {
                (true, _) => format!("{} blank lines", lines - 1),
                (_, true) => format!("{columns} columns of white space"),
                _ => continue,
            };
        report.add(Rule::UnrenderedText, Severity::Medium, file.path, file.line_at(end), || {
            format!(
                "{pushed_by} push this out of sight: {}",
                excerpt(text[end..].lines().next().unwrap_or_default())
            )
        });
    }
}
