//! How far a rule for a tool reaches.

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
