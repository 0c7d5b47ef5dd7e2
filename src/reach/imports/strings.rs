//! The scripts that a program's strings name, and the commands that it starts.

use super::commands::{self, strings_in};
use crate::files::paths;
use crate::reach::language::Language;
use crate::reach::repo::Repo;
use crate::reach::task::Task;
use crate::text::is_among;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// From the project's root, only a script in such a folder is taken to run. Others are more
/// often files that a hook guards or checks.
const SCRIPT_FOLDERS: &str = "scripts script bin tools hooks";

fn is_a_comment(line: &str) -> bool {
    ["#", "//", "* ", "/*", "REM "].iter().any(|start| line.trim_start().starts_with(start))
}

/// The words of its strings that could be a path. In a language that we do not know, all words.
fn paths_in(language: Language, text: &str) -> BTreeSet<&str> {
    let lines = text.lines().filter(|line| !is_a_comment(line));
    let parts: Vec<&str> = match language {
        Language::Other => lines.collect(),
        _ => lines.filter(|line| line.contains(['"', '\'', '`'])).flat_map(strings_in).collect(),
    };
    let is_no_part = |c: char| !c.is_alphanumeric() && !"._-/@".contains(c);
    let words = parts.into_iter().flat_map(|part| part.split(is_no_part));
    words.map(|word| word.trim_matches('/')).filter(|word| (1..300).contains(&word.len())).collect()
}

/// `folder`, and the folders below it whose names all stand in the strings, as in `here / "utils"`.
pub fn named_folders(repo: &Repo, text: &str, folder: &Path) -> Vec<PathBuf> {
    folders_among(repo, &paths_in(Language::Python, text), folder)
}

fn folders_among(repo: &Repo, words: &BTreeSet<&str>, folder: &Path) -> Vec<PathBuf> {
    let names = BTreeSet::from_iter(words.iter().flat_map(|word| word.split('/')));
    let (mut folders, mut at) = (vec![folder.to_owned()], 0);
    while let Some(folder) = folders.get(at).cloned() {
        let named =
            repo.entries(&folder).into_iter().filter(|it| names.contains(&*paths::name_of(it)));
        folders.extend(named.filter(|it| repo.is_folder(it) && repo.real(it) == *it));
        at += 1;
    }
    folders
}

pub fn scripts_and_commands(repo: &Repo, language: Language, text: &str, own: &Path) -> Vec<Task> {
    let mut tasks = commands::started_by(text);
    let starts_programs = !tasks.is_empty() || language == Language::Other;
    let words = paths_in(language, text);
    let scripts = Vec::from_iter(words.iter().filter(|word| Language::of_name(word).is_some()));
    if scripts.is_empty() {
        return tasks;
    }
    let in_each = |top: &Path, words: &BTreeSet<&str>| {
        let folders = folders_among(repo, words, top).into_iter();
        let files =
            folders.flat_map(|folder| Vec::from_iter(scripts.iter().map(|it| folder.join(it))));
        let files = files.take_while(|_| repo.take_steps(1)).map(|file| paths::tidy(&file));
        Vec::from_iter(files.filter(|file| repo.is_file(file)))
    };
    let is_meant_to_run = |file: &PathBuf| {
        let path = paths::relative(repo.root, file);
        path.starts_with('.')
            || path.split('/').any(|part| is_among(part, SCRIPT_FOLDERS))
            || Language::of_name(&path) == Some(Language::Shell)
    };
    let mut files = BTreeSet::from_iter(in_each(own, &words));
    // The code that starts a script may be in a module, which gets only the script's name.
    let is_placed = |word: &str| files.iter().any(|file| file.ends_with(word));
    if scripts.iter().any(|word| !is_placed(word) && (starts_programs || !word.contains('/'))) {
        let mut names = BTreeSet::from_iter(SCRIPT_FOLDERS.split(' '));
        names.extend(words.iter().filter(|_| starts_programs));
        files.extend(in_each(repo.root, &names).into_iter().filter(is_meant_to_run));
    }
    tasks.extend(files.into_iter().map(Task::run));
    tasks
}
