//! What `run` must know of an agent besides its flags. All of it was seen in the real programs.

use super::Scan;
use crate::git::StartPoint;
use std::path::PathBuf;

#[derive(Clone, Copy)]
pub struct Starting {
    /// Whole lines of arguments with which it neither loads nor runs anything of the project.
    /// One more word could make a prompt of them.
    pub unchecked: &'static [&'static str],
    /// Where it works if these arguments ask for a worktree; `None` if that is not certain.
    pub worktree: fn(&Scan, &[String]) -> Option<Worktree>,
}

pub struct Worktree {
    pub start: StartPoint,
    /// One of that name that exists, and which the agent opens again.
    pub existing: Option<PathBuf>,
}

impl Starting {
    pub const UNKNOWN: Self = Self { unchecked: &[], worktree: |_, _| None };

    pub fn needs_no_check(&self, arguments: &[String]) -> bool {
        let words = arguments.strip_suffix(&["--help".to_owned()]).unwrap_or(arguments);
        self.unchecked.iter().any(|line| line.split(' ').eq(words))
    }
}

impl Worktree {
    pub fn from(start: StartPoint) -> Option<Self> {
        Some(Self { start, existing: None })
    }

    /// Empty if the agent makes one up. `None` unless the flag is given once and plainly, with a
    /// name that cannot mean a pull request or another folder.
    pub fn name_in(arguments: &[String]) -> Option<&str> {
        let mut names = arguments.iter().enumerate().filter_map(|(at, word)| match &**word {
            "-w" | "--worktree" => Some(
                arguments.get(at + 1).filter(|next| !next.starts_with('-')).map_or("", |name| name),
            ),
            _ => word.strip_prefix("--worktree="),
        });
        let is_plain = |name: &&str| {
            name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
                && !name.contains("..")
        };
        names.next().filter(is_plain).filter(|_| names.next().is_none())
    }
}
