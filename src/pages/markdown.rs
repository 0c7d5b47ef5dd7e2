//! Markdown rendered with nothing left out. The model reads the source, so whatever the parser
//! passes over and is not plain markup is shown in place, marked.

use super::literal::{awaited_closing, literal_marks};
use super::margin::Margin;
use super::page::{Page, push_source, source_lines};
use super::table::Table;
use crate::content::HIDING_HTML;
use crate::content::findings::parse_markdown;
use crate::syntax::{BOM, Header};
use crate::text::look::Style;
use crate::text::{Line, look};
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use std::ops::Range;

const UNRENDERED_LABEL: &str = "‹unrendered› ";
/// A paragraph longer than this is laid out in parts, so a jump lands near its line.
const LONGEST_RUN: usize = 2000;

/// Each line in `flagged` starts a row, so that a jump to it lands on it.
pub fn write(page: &mut Page, text: &str, flagged: &[usize]) {
    let text = page.part_to_show(text);
    let header = Header::read(text);
    let (head, body) = text.split_at(header.body);
    let Some(events) = parse_markdown(body) else {
        page.warn("It has too much markup to render. This is its source.");
        return super::source::lines(page, "", text);
    };
    super::header::write(page, head.strip_prefix(BOM).unwrap_or(head));
    page.body_starts_at = page.rows.len() + usize::from(header.yaml.is_some());
    let mut renderer = Renderer {
        line_number: head.matches('\n').count() + 1,
        wants_gap: header.yaml.is_some(),
        margin: Margin::new(page.width.min(120) / 2),
        page,
        text: body,
        covered: 0,
        counted: 0,
        open: Vec::new(),
        line: Line::default(),
        line_start: None,
        pending: (String::new(), look::PLAIN),
        table: None,
        hidden_until: None,
        language: String::new(),
        flagged,
    };
    for (event, range) in events {
        renderer.take(event, range);
    }
    renderer.reveal(body.len());
    renderer.end_line();
    page.source_line = 0;
}

/// An element that has started and not ended.
struct Open {
    style: Style,
    /// The characters that are only markup directly inside it.
    markup: &'static str,
    /// Set where line breaks count: what each line starts with.
    verbatim: Option<&'static str>,
    /// How many of its first and last bytes are shown although they are markup.
    literal_marks: usize,
}

struct Renderer<'a> {
    page: &'a mut Page,
    text: &'a str,
    /// All source before this offset is on the page or is markup.
    covered: usize,
    /// `line_number` is the line of this offset.
    counted: usize,
    line_number: usize,
    open: Vec<Open>,
    margin: Margin,
    line: Line,
    line_start: Option<usize>,
    /// Text of one style is escaped together, so that a run spelled as entities reads as one.
    pending: (String, Style),
    wants_gap: bool,
    table: Option<Table>,
    /// The closing tag of an element whose content a browser hides, and how many
    /// blocks were open around it.
    hidden_until: Option<(String, usize)>,
    flagged: &'a [usize],
    /// Of the code block that is open.
    language: String,
}

impl Renderer<'_> {
    fn style(&self) -> Style {
        let style = self.open.last().map_or(look::PLAIN, |open| open.style);
        self.hidden_until.as_ref().map_or(style, |_| look::UNRENDERED)
    }

    fn take(&mut self, event: Event, range: Range<usize>) {
        let source = &self.text[range.clone()];
        if let Event::End(tag) = event {
            return self.end(tag, range);
        }
        self.reveal(range.start);
        self.covered = self.covered.max(range.start);
        match event {
            Event::Start(tag) => return self.start(tag, range),
            // The parser turns NUL into U+FFFD, which would hide what it was.
            Event::Text(_) | Event::Html(_) if source.contains('\0') => {
                self.push(source, self.style())
            }
            Event::Text(text) | Event::Html(text) => self.push(&text, self.style()),
            Event::Code(code) => self.push(&code, self.style().patch(look::CODE)),
            Event::InlineHtml(_) => {
                let style = self.html_style(source);
                self.push(&unbroken(source), style);
            }
            Event::SoftBreak if self.may_join_row_at(range.end) => self.push(" ", self.style()),
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::TaskListMarker(done) => {
                self.push(if done { "[x] " } else { "[ ] " }, look::ACCENT)
            }
            Event::Rule => {
                self.end_block();
                self.push(&"─".repeat(self.page.width.min(40) / 2), look::FAINT);
                self.end_block();
            }
            _ => self.push(source, self.style()),
        }
        self.covered = self.covered.max(range.end);
    }

    /// Whether the line that starts at `offset` may share a row with the one before.
    fn may_join_row_at(&mut self, offset: usize) -> bool {
        let start = self.line_start.unwrap_or(offset);
        let run = self.text.get(start..offset).unwrap_or_default();
        let line_ends = || memchr::memchr_iter(b'\n', run.as_bytes()).count();
        run.len() < LONGEST_RUN && !self.flagged.contains(&(self.line_of(start) + line_ends()))
    }

    fn html_style(&mut self, html: &str) -> Style {
        let was_hidden = self.hidden_until.is_some();
        self.hidden_until.take_if(|(closing, _)| html.to_ascii_lowercase().contains(&**closing));
        let Some(hiding) = HIDING_HTML.find(html) else {
            return if was_hidden { look::UNRENDERED } else { look::FAINT };
        };
        if !was_hidden {
            self.hidden_until = awaited_closing(&html[hiding.start()..]).zip(Some(self.open.len()));
        }
        self.push(UNRENDERED_LABEL, look::UNRENDERED);
        look::UNRENDERED
    }

    fn start(&mut self, tag: Tag, range: Range<usize>) {
        let source = &self.text[range.clone()];
        let style = self.open.last().map_or(look::PLAIN, |open| open.style);
        let literal_marks = literal_marks(self.text, &tag, &range);
        let mut open = Open { style, markup: "", verbatim: None, literal_marks };
        let mut inline =
            |style, markup| (open.style, open.markup) = (open.style.patch(style), markup);
        match tag {
            Tag::Emphasis => inline(look::ITALIC, "*_"),
            Tag::Strong => inline(look::STRONG, "*_"),
            Tag::Strikethrough => inline(look::STRUCK, "~"),
            Tag::Link { .. } => inline(look::LINK, "[<"),
            Tag::Image { .. } => {
                inline(look::LINK, "![");
                self.push("‹image› ", look::FAINT);
            }
            Tag::TableCell => open.markup = "|",
            Tag::TableHead | Tag::TableRow => {
                open.markup = "|";
                let line = self.line_of(range.start);
                if let Some(table) = &mut self.table {
                    table.start_row(line);
                }
            }
            Tag::Table(alignments) => {
                self.end_block();
                (self.table, open.markup) = (Some(Table::new(alignments)), "|-:");
            }
            Tag::Heading { level, .. } => {
                self.end_block();
                open.style = if level as usize <= 2 { look::HEADING } else { look::STRONG };
                open.markup = "#=-";
                self.push(&format!("{} ", "#".repeat(level as usize)), look::FAINT);
            }
            Tag::CodeBlock(kind) => {
                self.end_block();
                if let CodeBlockKind::Fenced(info) = kind {
                    self.language = info.split([' ', ',']).next().unwrap_or_default().to_owned();
                    let fence = source.lines().next().unwrap_or_default();
                    self.push(fence.trim_ascii().trim_start_matches(['`', '~']), look::FAINT);
                    self.covered = range.start + fence.len();
                    self.lay_out("╭ ");
                }
                (open.style, open.markup, open.verbatim) = (look::CODE, "`~", Some("│ "));
            }
            Tag::HtmlBlock => {
                self.end_block();
                (open.style, open.verbatim) = (self.html_style(source), Some(""));
            }
            Tag::BlockQuote(_) => {
                if !self.margin.is_full() {
                    self.end_block();
                    self.write_pending_gap();
                }
                self.indent(Line::new("▎ ", look::ACCENT), Line::new("▎ ", look::ACCENT));
            }
            Tag::Item => self.start_item(range.clone()),
            Tag::List(_) if self.margin.is_full() => {}
            Tag::List(_) if self.margin.is_nested() => self.end_line(),
            Tag::Paragraph if self.margin.awaits_a_row() => {}
            _ => self.end_block(),
        }
        self.open.push(open);
        self.push_marks(range.start..range.start + literal_marks);
    }

    fn push_marks(&mut self, marks: Range<usize>) {
        if !marks.is_empty() {
            self.push(&self.text[marks.clone()], self.style());
            self.covered = self.covered.max(marks.end);
        }
    }

    /// The number shown is the one written, whatever a viewer would count.
    fn start_item(&mut self, range: Range<usize>) {
        if !self.margin.is_full() {
            self.end_line();
        }
        let item = self.text[range.clone()]
            .trim_start_matches(|c: char| c.is_ascii_whitespace() || c == '>');
        let digits = item.bytes().take_while(u8::is_ascii_digit).count();
        let is_a_marker = |start: &&str| start.ends_with(['-', '+', '*', '.', ')']);
        let written = item.get(..=digits).filter(is_a_marker).unwrap_or_default();
        self.covered = self.covered.max(range.end - item.len() + written.len());
        let marker =
            Line::new(if digits > 0 { written } else { "•" }, look::ACCENT).with(" ", look::PLAIN);
        self.indent(marker.clone(), Line::default().padded(marker.width()));
    }

    /// Once the margin is full, markers join the text.
    fn indent(&mut self, first: Line, rest: Line) {
        if let Some(marker) = self.margin.open(first, rest) {
            self.flush();
            self.line.append(&marker);
        }
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        if matches!(tag, TagEnd::Link | TagEnd::Image) {
            self.link_target(range.end);
        }
        let marks = range.end - self.open.last().map_or(0, |open| open.literal_marks)..range.end;
        self.reveal(marks.start);
        self.push_marks(marks);
        self.covered = self.covered.max(range.end);
        match tag {
            TagEnd::TableCell | TagEnd::TableHead | TagEnd::TableRow => {
                match (self.take_line(), &mut self.table) {
                    (cell, Some(table)) if tag == TagEnd::TableCell => table.add_cell(cell),
                    (surplus, Some(table)) => table.extend_row(&surplus),
                    (_, None) => {}
                }
            }
            TagEnd::Table => self.end_table(),
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.end_line();
                if self.margin.awaits_a_row() {
                    self.emit("", Line::default());
                }
                self.margin.close();
            }
            TagEnd::List(_) if self.margin.is_nested() => {}
            TagEnd::Paragraph
            | TagEnd::Heading(_)
            | TagEnd::CodeBlock
            | TagEnd::HtmlBlock
            | TagEnd::List(_) => self.end_block(),
            _ => {}
        }
        self.open.pop();
        self.hidden_until.take_if(|(_, depth)| self.open.len() < *depth);
    }

    /// The address and title come from the source, so none of them is lost.
    fn link_target(&mut self, end: usize) {
        let tail = self.text.get(self.covered..end).unwrap_or_default();
        let tail = tail.trim_start_matches(['!', '[']);
        let target = tail.strip_prefix(']').unwrap_or(tail);
        if !matches!(target, "" | ">") {
            self.push(&format!(" {}", unbroken(target)), look::FAINT);
        }
        self.covered = self.covered.max(end);
    }

    fn end_table(&mut self) {
        let width = self.page.width - self.margin.width();
        for (number, line) in self.table.take().into_iter().flat_map(|table| table.lay_out(width)) {
            self.page.source_line = number;
            self.emit("", line);
        }
        self.end_block();
    }

    /// Shows the source up to `end` that no event covered, unless it is all markup.
    fn reveal(&mut self, end: usize) {
        let Some(skipped) = self.text.get(self.covered..end) else { return };
        let markup = self.open.last().map_or("", |open| open.markup);
        if skipped.chars().all(|c| " \t\r\n>\\".contains(c) || markup.contains(c)) {
            // An escape is shown, since in a path or a pattern the model reads it as a backslash.
            return self.push_marks(end - usize::from(skipped.ends_with('\\'))..end);
        }
        let is_block = markup.is_empty() && self.table.is_none();
        if is_block {
            self.end_line();
        }
        for part in skipped.split_inclusive('\n') {
            let text = part.trim_ascii();
            if !text.is_empty() {
                self.push(if self.table.is_some() { " " } else { "" }, look::PLAIN);
                self.push(&format!("{UNRENDERED_LABEL}{text}"), look::UNRENDERED);
                if is_block {
                    self.end_line();
                }
            }
            self.covered += part.len();
        }
    }

    fn push(&mut self, text: &str, style: Style) {
        if style != self.pending.1 {
            self.flush();
        }
        self.line_start.get_or_insert(self.covered);
        self.pending.0 += text;
        self.pending.1 = style;
    }

    fn flush(&mut self) {
        push_source(&mut self.line, &std::mem::take(&mut self.pending.0), self.pending.1);
    }

    fn take_line(&mut self) -> Line {
        self.flush();
        self.line_start = None;
        std::mem::take(&mut self.line)
    }

    fn line_of(&mut self, offset: usize) -> usize {
        if let Some(passed) = self.text.as_bytes().get(self.counted..offset) {
            self.line_number += memchr::memchr_iter(b'\n', passed).count();
            self.counted = offset;
        }
        self.line_number
    }

    fn end_block(&mut self) {
        self.end_line();
        self.wants_gap = !self.page.rows.is_empty() && !self.margin.awaits_a_row();
    }

    fn end_line(&mut self) {
        let verbatim = self.open.last().and_then(|open| open.verbatim);
        let Some(bar) = verbatim else { return self.lay_out("") };
        let (text, style) = (std::mem::take(&mut self.pending.0), self.pending.1);
        let first = self.line_start.map_or(self.line_number, |start| self.line_of(start));
        let mut lines = source_lines(&text, first, style);
        if style == look::CODE {
            self.page.painter.paint(&std::mem::take(&mut self.language), &text, first, &mut lines);
        }
        for (number, text) in lines {
            let line = self.take_line().then(&text);
            self.page.source_line = number;
            self.emit(bar, line);
        }
        self.lay_out(bar);
    }

    fn lay_out(&mut self, bar: &str) {
        let start = self.line_start;
        let line = self.take_line();
        if !line.is_empty() {
            self.page.source_line = self.line_of(start.unwrap_or(self.covered));
            self.emit(bar, line);
        }
    }

    fn write_pending_gap(&mut self) {
        if std::mem::take(&mut self.wants_gap) {
            self.page.rows.push(super::Row { line: self.margin.continued(), ..Default::default() });
        }
    }

    fn emit(&mut self, bar: &str, line: Line) {
        self.write_pending_gap();
        let [first, rest] = [self.margin.take_start(), self.margin.continued()]
            .map(|margin| margin.with(bar, look::FAINT));
        self.page.hang_with(&first, &rest, line);
    }
}

fn unbroken(text: &str) -> String {
    text.replace("\r\n", " ").replace('\n', " ")
}
