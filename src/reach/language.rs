//! Which language a file is in, going by its first line or its name.

use super::word;
use crate::files::{file_names, paths};
use crate::text::is_among;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Shell,
    /// With TypeScript.
    JavaScript,
    Python,
    Go,
    /// Its imports are not followed.
    Other,
}

impl Language {
    /// `python3.12` is `python`.
    pub fn of_interpreter(program: &str) -> Option<Self> {
        let name = word::name_of(program).trim_end_matches(".exe");
        match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" => Some(Self::Shell),
            "node" | "nodejs" | "tsx" | "ts-node" | "bun" | "deno" | "zx" | "jiti"
            | "vite-node" | "esno" => Some(Self::JavaScript),
            "python" | "py" | "pypy" => Some(Self::Python),
            "ruby" | "perl" | "php" | "lua" | "pwsh" | "powershell" | "fish" | "nu" | "Rscript"
            | "osascript" | "elixir" | "bb" | "swift" | "dart" => Some(Self::Other),
            _ => None,
        }
    }

    pub fn of_name(name: &str) -> Option<Self> {
        let extension = file_names::strip_suffix(name).0.rsplit_once('.')?.1;
        let languages = [
            ("sh bash zsh ksh", Self::Shell),
            ("js mjs cjs jsx ts mts cts tsx", Self::JavaScript),
            ("py", Self::Python),
            ("go", Self::Go),
            ("rb pl php lua ps1 psm1 bat cmd fish nu exs applescript vbs r R star", Self::Other),
        ];
        languages.into_iter().find(|(ends, _)| is_among(extension, ends)).map(|(_, it)| it)
    }

    /// A shell runs a file itself if nothing says otherwise, even a `.cmd` that starts with `:`.
    pub fn of_program(file: &Path, text: &str) -> Self {
        let first_line = text.lines().next().and_then(|line| line.strip_prefix("#!"));
        let named = first_line.and_then(|it| it.split_whitespace().find_map(Self::of_interpreter));
        match named.or(Self::of_name(&paths::name_of(file))) {
            _ if text.starts_with(": ") => Self::Shell,
            Some(language) => language,
            None if first_line.is_some_and(|line| line.contains("uv run")) => Self::Python,
            None if first_line.is_some() => Self::Other,
            None => Self::Shell,
        }
    }
}
