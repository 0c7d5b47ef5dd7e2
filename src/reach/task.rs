//! What is still to be followed, and the state of the process in which it happens.

use super::language::Language;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

#[derive(Clone)]
pub enum Task {
    /// A program with its arguments, and what it may read on standard input.
    Command {
        words: Vec<String>,
        input: Vec<String>,
    },
    /// Without a language, the file says which it is in.
    Run {
        file: PathBuf,
        language: Option<Language>,
        arguments: Vec<String>,
    },
    Import(PathBuf),
    /// Code that stands in a command, a package script or a recipe.
    Code {
        language: Language,
        text: String,
        arguments: Vec<String>,
    },
    /// A command line that was pieced together from a program's strings, and may be none.
    Guess(String),
    NotFollowed(String),
}

impl Task {
    pub fn command(words: &[String]) -> Self {
        Self::Command { words: words.to_vec(), input: Vec::new() }
    }

    pub fn run(file: PathBuf) -> Self {
        Self::Run { file, language: None, arguments: Vec::new() }
    }

    pub fn shell(text: String) -> Self {
        Self::Code { language: Language::Shell, text, arguments: Vec::new() }
    }
}

/// Each variable with the values that it may have.
pub type Variables = BTreeMap<String, Vec<String>>;

#[derive(Clone, Default)]
pub struct Process {
    /// The reached file that is running; `None` for the command itself.
    pub caller: Option<usize>,
    /// The working folder.
    pub folder: PathBuf,
    /// The file that the process was started with.
    pub script: Option<PathBuf>,
    pub environment: Rc<Variables>,
    /// What a guess leads to counts, but what it misses is not worth saying.
    pub is_a_guess: bool,
}

impl Process {
    pub fn within(&self, folder: PathBuf) -> Self {
        Self { folder, ..self.clone() }
    }

    pub fn called_by(&self, caller: usize) -> Self {
        Self { caller: Some(caller), ..self.clone() }
    }

    /// The folders in a variable such as `PATH`.
    pub fn search_path(&self, name: &str) -> impl Iterator<Item = &str> {
        self.environment.get(name).into_iter().flatten().flat_map(|list| list.split(':'))
    }
}
