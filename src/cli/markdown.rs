//! Markdown for a comment or a job summary on GitHub.
//!
//! A stranger's text appears only as code, where nothing is markup, a picture, a link or a mention.

use super::check_result::CheckResult;
use crate::files::Env;
use crate::model::Finding;
use crate::resolver::Discovery;
use crate::text::{Line, mask};
use std::path::PathBuf;

/// GitHub takes 65,536 characters. The rest is for the lines that say what was left out.
const MOST_BYTES: usize = 64_000;
/// So that a flood in one list leaves room for the others.
const MOST_BYTES_IN_A_LIST: usize = 12_000;
const MOST_COLUMNS: usize = 400;

pub struct Markdown(String);

/// A check against the user's decisions or the lock.
pub fn of(result: &CheckResult) -> String {
    let env = &result.discovery.env;
    let mut page = Markdown::new(&match result.failures.len() {
        0 if result.is_clean() => "nothing to review".into(),
        0 => "not everything could be read".into(),
        _ => result.headline(),
    });
    let (mut effects, mut findings) = (Vec::new(), Vec::new());
    for item in result.items() {
        let place = |file: &str, line| place(env, (item.found.locate(file), line));
        for effect in &item.report.effects {
            let (order, heading) = crate::pages::effects::group_of(effect);
            let (what, place) = (code(&effect.what), place(&effect.file, effect.line));
            effects.push((order, format!("**{heading}:** {what} ({place})")));
        }
        let describe = |found: &Finding| finding_line(found, &place(&found.file, found.line));
        findings.extend(item.high_findings().map(describe));
    }
    effects.sort_by_key(|(order, _)| *order);
    page.list("Effects", effects.into_iter().map(|(_, line)| line));
    page.list("High findings", findings.into_iter());
    page.problems(&result.discovery);
    let items = result.failures.iter().map(|failure| {
        let (path, message) = (code(&env.short(&failure.path)), code(&failure.message));
        format!("{path} ({}): {message}. Next: {}", failure.state, code(&failure.next))
    });
    page.list("Items", items);
    page.finish()
}

pub fn place(env: &Env, (file, line): (PathBuf, usize)) -> String {
    code(&format!("{}:{line}", env.short(&file)))
}

pub fn finding_line(Finding { severity, rule, message, .. }: &Finding, place: &str) -> String {
    format!("**{severity}** {rule} at {place}: {}", code(message))
}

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
    pub fn list(&mut self, title: &str, mut lines: impl ExactSizeIterator<Item = String>) {
        if lines.len() == 0 {
            return;
        }
        self.0 += &format!("\n### {title}\n\n");
        let end = MOST_BYTES.min(self.0.len() + MOST_BYTES_IN_A_LIST);
        while let Some(line) = lines.next() {
            if self.0.len() + line.len() > end {
                self.0 += &format!("- and {} more\n", lines.len() + 1);
                return;
            }
            self.0 += &format!("- {line}\n");
        }
    }

    pub fn problems(&mut self, discovery: &Discovery) {
        let lines = discovery.problems.iter().map(|problem| {
            format!("{}: {}", code(&discovery.env.short(&problem.path)), code(&problem.message))
        });
        self.list("Could not be read", lines);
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

    pub fn finish(self) -> String {
        self.0
    }
}
