//! Markdown for a comment or a job summary on GitHub.
//!
//! A stranger's text appears only as code, where nothing is markup, a picture, a link or a mention.

use crate::text::{Line, mask};

/// GitHub takes 65,536 characters. The rest is for the lines that say what was left out.
const MOST_BYTES: usize = 64_000;
/// So that a flood in one list leaves room for the others.
const MOST_BYTES_IN_A_LIST: usize = 12_000;
const MOST_COLUMNS: usize = 400;

pub struct Markdown(pub String);

/// One line, masked and of bounded length, in which nothing is invisible.
fn visible(text: &str) -> String {
    let masked = mask(text).replace("\r\n", "\n").replace('\n', " ⏎ ");
    // A cell can hold many bytes, so the characters are bounded too.
    let start: String = masked.chars().take(2 * MOST_COLUMNS).collect();
    let line = Line::plain(start).cut(MOST_COLUMNS).to_string();
    // GitHub's parser stops counting at some length, so no longer fence could hold a long run.
    line.replace("``````````", "‹`×10›")
}

/// More backticks than `text` has in a row.
fn fence_for(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub fn code(text: &str) -> String {
    let text = visible(text);
    let fence = fence_for(&text, 1);
    let gap = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

pub fn code_block(language: &str, lines: &[String]) -> String {
    let text = lines.iter().map(|line| visible(line)).collect::<Vec<_>>().join("\n");
    let fence = fence_for(&text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

impl Markdown {
    pub fn new(title: &str) -> Self {
        Self(format!("## skillvet: {title}\n"))
    }

    pub fn paragraph(&mut self, text: &str) {
        self.0 += &format!("\n{text}\n");
    }

    /// Nothing at all if there are no lines.
    pub fn list(&mut self, title: &str, lines: Vec<String>) {
        if !lines.is_empty() {
            self.0 += &format!("\n### {title}\n\n");
        }
        let end = MOST_BYTES.min(self.0.len() + MOST_BYTES_IN_A_LIST);
        for (index, line) in lines.iter().enumerate() {
            if self.0.len() + line.len() > end {
                self.0 += &format!("- and {} more\n", lines.len() - index);
                return;
            }
            self.0 += &format!("- {line}\n");
        }
    }

    /// Adds `body` folded under a stranger's `name` and our `note`. Returns whether it fitted.
    pub fn fold(&mut self, name: &str, note: &str, body: &str) -> bool {
        let spell = |character: char| match character {
            _ if character.is_alphanumeric() || " ./-".contains(character) => character.to_string(),
            _ => format!("&#{};", u32::from(character)),
        };
        let name: String = visible(name).chars().map(spell).collect();
        let folded = format!(
            "\n<details><summary><code>{name}</code> {note}</summary>\n\n{body}\n\n</details>\n"
        );
        let fits = self.0.len() + folded.len() <= MOST_BYTES;
        if fits {
            self.0 += &folded;
        }
        fits
    }
}
