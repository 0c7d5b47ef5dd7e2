//! `frontmatter-error`, `executable-header` and `pre-approved-tools`.

use super::{Report, TextFile};
use crate::model::{Rule, Severity};
use crate::syntax::frontmatter::yaml::NO_BREAK_SPACE;
use crate::syntax::{Header, Node};
use crate::text::{excerpt, some_of};
use std::collections::HashSet;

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
    for tools in header.fields.all("allowed-tools") {
        add_tools(file, tools, report);
    }
}

pub fn allows_any_command(tool: &str) -> bool {
    ToolAccess::of(tool) == ToolAccess::AnyCommand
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

fn add_tools(file: &TextFile, node: &Node, report: &mut Report) {
    // Aliases can repeat a long list thousands of times.
    let (mut seen_lists, mut seen_tools) = (HashSet::new(), HashSet::new());
    let lists = node
        .descendants()
        .into_iter()
        .filter_map(Node::text)
        .filter(|list| seen_lists.insert(list.as_ptr()));
    let tools: Vec<&str> =
        lists.flat_map(split_tools).filter(|tool| seen_tools.insert(*tool)).collect();
    let Some(widest) = tools.iter().map(|tool| ToolAccess::of(tool)).min() else { return };
    let (severity, reach) = match widest {
        ToolAccess::AnyCommand => (Severity::Medium, "any shell command"),
        ToolAccess::SomeCommands => (Severity::Note, "some shell commands"),
        ToolAccess::Writing => (Severity::Note, "changes to files"),
        ToolAccess::Other => (Severity::Note, "only those tools"),
    };
    // The widest come first, so a long list cannot push them out of the sentence.
    let mut sorted = tools;
    sorted.sort_by_key(|tool| ToolAccess::of(tool));
    let named = some_of(&sorted.iter().map(|tool| excerpt(tool)).collect::<Vec<_>>(), 12);
    report.can(severity, format!("use {named} unasked"));
    report.add(Rule::PreApprovedTools, severity, file.path, node.line, || {
        format!("Pre-approves {named}, which covers {reach}.")
    });
}

/// Commas and spaces separate tools, except inside `Bash(git add:*)`.
fn split_tools(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_i32;
    let separates = move |character: char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth <= 0 && (character == ',' || character.is_whitespace())
    };
    list.split(separates)
        .map(|tool| tool.trim_matches(['[', ']', '"', '\'']))
        .filter(|tool| !matches!(*tool, "" | "-"))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ToolAccess {
    AnyCommand,
    SomeCommands,
    Writing,
    Other,
}

impl ToolAccess {
    fn of(tool: &str) -> Self {
        let (name, pattern) = tool.split_once('(').unwrap_or((tool, ""));
        match &*name.to_ascii_lowercase() {
            "*" => Self::AnyCommand,
            "bash" | "shell" | "powershell" | "run_shell_command" if runs_anything(pattern) => {
                Self::AnyCommand
            }
            "bash" | "shell" | "powershell" | "run_shell_command" => Self::SomeCommands,
            "write" | "edit" | "multiedit" | "notebookedit" => Self::Writing,
            _ => Self::Other,
        }
    }
}

/// Whether a pattern such as `/bin/sh -c *` leaves it open which program runs.
fn runs_anything(pattern: &str) -> bool {
    const RUNNERS: &str =
        "sh bash zsh env eval exec sudo xargs python python3 node npx bunx uvx perl ruby";
    let command = pattern.trim_end_matches([')', '*', ':', ' ']);
    let mut words = command.split_whitespace().filter(|word| !matches!(*word, "-c" | "-e"));
    let program = words.next().and_then(|path| path.rsplit('/').next());
    match (program, words.next(), words.next()) {
        (None, ..) | (Some("uv"), None | Some("run"), None) => true,
        (Some(program), None, _) => RUNNERS.split(' ').any(|runner| runner == program),
        _ => false,
    }
}
