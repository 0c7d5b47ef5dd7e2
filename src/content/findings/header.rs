//! `frontmatter-error` and `executable-header`.

use super::{Report, TextFile};
use crate::model::{Rule, Severity};
use crate::syntax::{Header, NO_BREAK_SPACE};
use crate::text::excerpt;

pub fn examine(file: &TextFile, header: &Header, report: &mut Report) {
    let mut fault = |line, message: String| {
        report.add(Rule::FrontmatterError, Severity::Medium, file.path, line, || message);
    };
    if let Some(error) = &header.syntax_error {
        let line = file.text.lines().nth(error.line - 1).unwrap_or_default();
        let fix = match &*error.message {
            _ if line.trim_start_matches(' ').starts_with('\t') => "indent with spaces",
            NO_BREAK_SPACE => "type a plain space there",
            "could not find expected ':'" => "write it as `key: value`, or indent it",
            "did not find expected key"
                if line.starts_with(' ') && !line.contains(['"', '\'', '[', '{']) =>
            {
                "line it up with the keys above"
            }
            _ => "quote the value",
        };
        fault(error.line, format!("The frontmatter is not valid YAML ({}); {fix}.", error.message));
    } else if let Some(error) = &header.repeated_key {
        fault(error.line, format!("In the frontmatter {}; keep one.", error.message));
    } else if header.unclosed {
        fault(1, "The frontmatter is never closed; add a `---` line after it.".into());
    }
}

/// OpenCode's reader takes what follows the opening fence for a language, and runs JavaScript.
pub fn examine_opening_fence(file: &TextFile, report: &mut Report) {
    let first_line = file.text.trim_start_matches(crate::syntax::BOM).lines().next();
    let Some(rest) = first_line.and_then(|line| line.split('\r').next()?.strip_prefix("---"))
    else {
        return;
    };
    if !rest.trim().is_empty() && !rest.starts_with('-') {
        report.add(Rule::ExecutableHeader, Severity::High, file.path, 1, || {
            format!("Its header opens with `---{}`. OpenCode runs a `---js` header as code while it starts.", excerpt(rest))
        });
    }
}
