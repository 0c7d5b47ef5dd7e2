//! The project's files that a program takes in or starts.
//!
//! Imports have one plain form in each language, so patterns find them. One in a comment or a
//! string is found too, which covers a file too many and never one too few.

mod commands;
pub mod go;
pub mod javascript;
pub mod python;
mod strings;

use super::language::Language;
use super::repo::Repo;
use super::task::{Process, Task};
use std::path::Path;

/// `folder` is the one that the text lies in.
pub fn of(repo: &Repo, language: Language, text: &str, folder: &Path, at: &Process) -> Vec<Task> {
    let mut tasks = match language {
        Language::JavaScript => javascript::imports(repo, text, folder),
        Language::Python => python::imports(repo, text, folder, at),
        Language::Go => go::imports(repo, text, folder),
        Language::Shell | Language::Other => Vec::new(),
    };
    tasks.extend(strings::scripts_and_commands(repo, language, text, folder));
    tasks
}
