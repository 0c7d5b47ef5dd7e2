//! How far a rule for a tool reaches.

use crate::text::is_among;

/// Commas and spaces separate tools, except inside `Bash(git add:*)`.
pub fn split_tools(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_i32;
    let separates = move |character: char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth <= 0 && (character == ',' || character.is_whitespace())
    };
    list.split(separates)
        .map(|tool| tool.trim_matches(['[', ']', '"', '\'']))
        .filter(|tool| !matches!(*tool, "" | "-"))
}

/// The widest sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum ToolAccess {
    AnyCommand,
    SomeCommands,
    Writing,
    Other,
}

impl ToolAccess {
    pub fn of(tool: &str) -> Self {
        let (name, pattern) = tool.split_once('(').unwrap_or((tool, ""));
        let name = name.to_ascii_lowercase();
        let is_a_shell = is_among(&name, "bash shell powershell run_shell_command");
        match &*name {
            _ if name == "*" || is_a_shell && runs_anything(pattern) => Self::AnyCommand,
            _ if is_a_shell => Self::SomeCommands,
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
        (Some(program), None, _) => is_among(program, RUNNERS),
        _ => false,
    }
}
