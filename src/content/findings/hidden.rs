//! `hidden-text`: invisible characters, as themselves or spelled as entities or YAML escapes.

use super::{Places, TextFile};
use crate::model::{Rule, Severity};
use crate::syntax::BOM;
use crate::text::invisible::{Class, Run, code_points, runs};
use crate::text::{excerpt, pattern};
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

/// Copy and paste leaves one or two invisible characters; this many can encode a message.
const ENOUGH_TO_SPELL: usize = 8;

static ENTITIES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z]{2,24});)+"));

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Itself,
    /// As itself, and with it there are enough selectors scattered over the file to spell a message.
    Scattered,
    Entities,
    YamlEscapes,
}

pub fn examine(file: &mut TextFile) {
    let mut strays = Places::default();
    examine_each_spelling(file, &mut strays);
    file.flag_together(Rule::HiddenText, Severity::Medium, strays);
}

fn examine_each_spelling(file: &mut TextFile, strays: &mut Places) {
    let text = file.text;
    let only_cr_ends_lines = !text.contains('\n');
    let ordinary = |run: &Run| {
        run.range.start == 0 && run.text.strip_prefix(BOM) == Some("")
            || only_cr_ends_lines && run.text.bytes().all(|byte| byte == b'\r')
    };
    let mut scattered = 0;
    for run in runs(text).filter(|run| !ordinary(run)) {
        scattered += usize::from(run.class == Class::Selector);
        let spells_out = run.class == Class::Selector && scattered == ENOUGH_TO_SPELL;
        let spelling = if spells_out { Spelling::Scattered } else { Spelling::Itself };
        add(file, strays, file.line_at(run.range.start), &run, spelling);
    }
    if file.is_markdown() {
        for spelled in ENTITIES.find_iter(text) {
            // The neighbours decide whether a joiner is part of an emoji.
            let before = text[..spelled.start()].chars().next_back().filter(|c| *c > '\u{A0}');
            let after = text[spelled.end()..].chars().next().filter(|c| *c > '\u{A0}');
            let decoded: String =
                before.into_iter().chain(decode(spelled.as_str()).chars()).chain(after).collect();
            for run in runs(&decoded) {
                add(file, strays, file.line_at(spelled.start()), &run, Spelling::Entities);
            }
        }
    }
    let Some(header) = file.header else { return };
    for value in &header.escaped {
        let (head, mut seen) = (&text[..header.body], HashSet::new());
        let all_runs = runs(value.text().unwrap_or_default());
        for run in all_runs.filter(|run| seen.insert(run.text) && !head.contains(run.text)) {
            add(file, strays, value.line, &run, Spelling::YamlEscapes);
        }
    }
}

/// In binary data other invisible characters occur by chance, but a run of these does not.
pub fn examine_tags(file: &mut TextFile) {
    for run in runs(file.text).filter(|run| run.message().is_some()) {
        add(file, &mut Places::default(), file.line_at(run.range.start), &run, Spelling::Itself);
    }
}

/// Markdown's own decoding, which unlike a browser's lets control characters through.
fn decode(entities: &str) -> String {
    let text = |event| match event {
        pulldown_cmark::Event::Text(text) => Some(text.into_string()),
        _ => None,
    };
    pulldown_cmark::Parser::new(entities).filter_map(text).collect()
}

/// `strays` takes the characters that carry no message.
fn add(file: &mut TextFile, strays: &mut Places, line: usize, run: &Run, spelling: Spelling) {
    let length = run.text.chars().take(ENOUGH_TO_SPELL).count();
    let is_override = |c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let spells_out = || length > 2 || spelling == Spelling::Scattered || run.message().is_some();
    let steers_a_terminal = || {
        let is_alone =
            || spelling == Spelling::Itself && !continues_a_sequence(&file.text[run.range.end..]);
        run.text.contains(['\u{8}', '\u{9B}'])
            || run.text.contains('\u{1B}') && (length > 1 || !is_alone())
    };
    let (what, is_payload) = match run.class {
        Class::Tag => ("Tag characters", true),
        Class::Selector => ("Variation selectors", spells_out()),
        Class::Direction => ("Controls that reorder text", run.text.contains(is_override)),
        Class::ZeroWidth => ("Zero-width characters", length >= ENOUGH_TO_SPELL),
        Class::Control => ("Control characters", file.is_markdown() && steers_a_terminal()),
    };
    // Authors put one before a fence to show it inside another.
    let escapes_a_fence =
        || run.text == "\u{200B}" && file.text[run.range.end..].starts_with("```");
    let severity = match spelling {
        _ if is_payload => Severity::High,
        Spelling::Itself if escapes_a_fence() || is_a_mangled_sign(file.text, run) => {
            Severity::Note
        }
        _ => Severity::Medium,
    };
    let spelling = match spelling {
        Spelling::Itself | Spelling::Scattered => "",
        Spelling::Entities => ", spelled as entities",
        Spelling::YamlEscapes => ", spelled as YAML escapes",
    };
    let message = || match run.message() {
        Some(message) => format!("{what} hide the text \"{}\"{spelling}.", excerpt(&message)),
        None => format!("{what} are here{spelling}: {}.", excerpt(&code_points(run.text))),
    };
    match severity {
        Severity::Medium => strays.add(line, message),
        _ => file.flag(Rule::HiddenText, severity, line, message),
    }
}

/// An old code page's arrow becomes an ESC before a space, which steers nothing. A terminal passes
/// over line ends and the like while it waits for what follows an ESC.
fn continues_a_sequence(after: &str) -> bool {
    after
        .bytes()
        .take(1000)
        .find(|byte| (b' '..=b'~').contains(byte))
        .map_or(after.len() > 1000, |byte| byte != b' ')
}

/// What is left of an old code page's arrow or bullet, or of an emoji. It stands by itself, so it
/// splits no word that a search would look for.
fn is_a_mangled_sign(text: &str, run: &Run) -> bool {
    let (before, after) = (&text[..run.range.start], &text[run.range.end..]);
    let stands_alone = before.ends_with([' ', '\n']) && after.starts_with(' ');
    match run.text {
        "\u{7}" | "\u{18}" | "\u{19}" | "\u{1A}" | "\u{1B}" => stands_alone,
        "\u{FE0F}" => before.ends_with(char::REPLACEMENT_CHARACTER),
        _ => false,
    }
}
