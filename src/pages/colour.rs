//! Syntax colour in the terminal's own palette. It only ever changes styles, never the text.

use crate::text::Line;
use crate::text::look::{self, Style};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

/// For one page. What is left after it stays plain.
const TIME_LIMIT: Duration = Duration::from_millis(120);
/// One line cannot be interrupted, and a long one can take seconds.
const LONGEST_LINE: usize = 300;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static STYLES: LazyLock<Vec<(Scope, Style)>> = LazyLock::new(|| {
    // A comment can hold words for the model, so it is not dimmed.
    let styles = [
        ("comment", look::ITALIC),
        ("meta.mapping.key", look::ACCENT),
        ("entity.name", look::ACCENT),
        ("string", look::GOOD),
        ("constant", look::CODE),
        ("variable.other.readwrite.shell", look::CODE),
        ("keyword", look::KEYWORD),
        ("storage", look::KEYWORD),
        ("support.function", look::CODE),
    ];
    styles.into_iter().filter_map(|(name, style)| Some((Scope::new(name).ok()?, style))).collect()
});

/// The time that a page has spent on colour.
#[derive(Debug, Default)]
pub struct Painter {
    spent: Duration,
    pub is_off: bool,
    /// Whether the page has code that was left plain because of that.
    pub has_put_off_work: bool,
}

impl Painter {
    /// Colours those of `lines` that show a line of `text` as it is. `language` is a name or an
    /// extension, and the first line of `text` has the number `first`.
    pub fn paint(&mut self, language: &str, text: &str, first: usize, lines: &mut [(usize, Line)]) {
        let language = match language {
            "md" | "markdown" | "mdc" | "txt" | "text" => return,
            "jsonc" => "json",
            "shell" | "console" => "sh",
            "mjs" | "cjs" => "js",
            other => other,
        };
        if self.spent > TIME_LIMIT || language.is_empty() && !text.starts_with("#!") {
            return;
        }
        if self.is_off {
            self.has_put_off_work = true;
            return;
        }
        LazyLock::force(&SYNTAXES);
        let deadline = Instant::now() + (TIME_LIMIT - self.spent);
        let first_line = text.lines().next().filter(|line| line.len() < LONGEST_LINE);
        let by_first_line = || SYNTAXES.find_syntax_by_first_line(first_line?);
        let Some(syntax) = SYNTAXES.find_syntax_by_token(language).or_else(by_first_line) else {
            return;
        };
        let (mut state, mut scopes) = (ParseState::new(syntax), ScopeStack::new());
        let in_time = text.split_inclusive('\n').take_while(|_| Instant::now() < deadline);
        for (source, number) in in_time.zip(first..).filter(|(it, _)| it.len() <= LONGEST_LINE) {
            let Ok(steps) = state.parse_line(source, &SYNTAXES) else { continue };
            let mut coloured = Line::default();
            for (piece, step) in ScopeRegionIterator::new(&steps, source) {
                _ = scopes.apply(step);
                coloured.push(piece.trim_end_matches(['\r', '\n']), style_of(scopes.as_slice()));
            }
            if let Ok(index) = lines.binary_search_by_key(&number, |(number, _)| *number)
                && lines[index].1.to_string() == coloured.to_string()
            {
                lines[index].1 = coloured;
            }
        }
        self.spent = TIME_LIMIT + Duration::from_nanos(1)
            - deadline.saturating_duration_since(Instant::now());
    }
}

fn style_of(open: &[Scope]) -> Style {
    let is_open = |wanted: &Scope| open.iter().any(|scope| wanted.is_prefix_of(*scope));
    STYLES.iter().find(|(scope, _)| is_open(scope)).map_or(look::PLAIN, |(_, style)| *style)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_gets_colour_and_keeps_its_hidden_characters_in_view() {
        let text = "if a; then echo \"b\u{200B}\"; fi\n";
        let mut lines = crate::pages::page::source_lines(text, 1, look::PLAIN);
        Painter::default().paint("sh", text, 1, &mut lines);
        let spans: Vec<_> = lines[0].1.spans().collect();
        assert!(
            spans.contains(&("if", look::KEYWORD)) && spans.contains(&("‹U+200B›", look::REVEALED)),
            "{spans:?}"
        );
    }
}
