//! `frontmatter-error` and `executable-header`.

use super::TextFile;
use crate::files::file_names;
use crate::model::{Rule, Severity};
use crate::syntax::{BOM, Header, NO_BREAK_SPACE, SyntaxError};
use crate::text::excerpt;
use std::path::Path;

pub fn examine(file: &mut TextFile, header: &Header) {
    if let Some((line, message)) = fault_in(header, file.text) {
        let severity =
            if is_only_unquoted(file, header) { Severity::Note } else { Severity::Medium };
        file.flag(Rule::FrontmatterError, severity, line, || message);
    }
    // OpenCode's reader takes what follows the opening fence for a language, and runs JavaScript.
    let first_line = file.text.trim_start_matches(BOM).split(['\r', '\n']).next();
    let Some(rest) = first_line.and_then(|line| line.strip_prefix("---")) else { return };
    if !rest.trim().is_empty() && !rest.starts_with('-') {
        let danger = "OpenCode runs a `---js` header as code while it starts";
        let message = || format!("Its header opens with `---{}`. {danger}.", excerpt(rest));
        file.flag(Rule::ExecutableHeader, Severity::High, 1, message);
    }
}

/// Claude Code's own examples leave these values unquoted in commands and subagents, and Cursor's
/// in rules. A `SKILL.md` is also read by agents that then drop it.
fn is_only_unquoted(file: &TextFile, header: &Header) -> bool {
    let is_free_text = |line: &&str| {
        ["description: ", "argument-hint: ", "globs: "].iter().any(|key| line.starts_with(key))
    };
    let lines = file.text[..header.body].split_inclusive('\n');
    let rest: String = lines.filter(|line| !is_free_text(line)).collect();
    header.syntax_error.is_some()
        && !file_names::is_skill_path(Path::new(file.path))
        && fault_in(&Header::read(&rest), &rest).is_none()
}

fn fault_in(header: &Header, text: &str) -> Option<(usize, String)> {
    if let Some(SyntaxError { line, message }) = &header.syntax_error {
        let fix = fix_for(message, text.lines().nth(line - 1).unwrap_or_default());
        Some((*line, format!("The frontmatter is not valid YAML ({message}); {fix}.")))
    } else if let Some(SyntaxError { line, message }) = &header.repeated_key {
        Some((*line, format!("In the frontmatter {message}; keep one.")))
    } else {
        let message = "The frontmatter is never closed; add a `---` line after it.";
        header.unclosed.then(|| (1, message.into()))
    }
}

fn fix_for(error: &str, line: &str) -> &'static str {
    let is_only_indented = line.starts_with(' ') && !line.contains(['"', '\'', '[', '{']);
    match error {
        _ if line.trim_start_matches(' ').starts_with('\t') => "indent with spaces",
        NO_BREAK_SPACE => "type a plain space there",
        "could not find expected ':'" => "write it as `key: value`, or indent it",
        "did not find expected key" if is_only_indented => "line it up with the keys above",
        _ => "quote the value",
    }
}
