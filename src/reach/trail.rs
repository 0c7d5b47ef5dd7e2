//! What one command has reached so far, and what is still to be followed.

use super::language::Language;
use super::repo::{Repo, is_a_dependency};
use super::task::{Process, Task};
use super::word;
use crate::files::paths;
use crate::text::quote;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};

pub struct Trail<'a> {
    pub repo: &'a Repo<'a>,
    pub tasks: VecDeque<(Task, Process)>,
    pub notes: &'a mut Notes,
    /// Each file with the position of the one that first led to it.
    files: Vec<(PathBuf, Option<usize>)>,
    positions: HashMap<PathBuf, usize>,
    visits: HashMap<PathBuf, BTreeSet<String>>,
}

/// What all of an item's commands come to, besides their files.
#[derive(Default)]
pub struct Notes {
    pub not_followed: BTreeSet<String>,
    /// For a file of which only some keys count, such as `package.json`: those, with their values.
    pub parts: BTreeMap<PathBuf, BTreeMap<String, String>>,
    /// The files that count whole.
    pub whole: BTreeSet<PathBuf>,
    /// Each time that a command itself hands a file to a linter or a test runner.
    pub checked: Vec<PathBuf>,
}

/// A script that calls itself with ever more arguments has to end somewhere.
const MOST_VISITS: usize = 100;

impl<'a> Trail<'a> {
    pub fn new(repo: &'a Repo<'a>, notes: &'a mut Notes) -> Self {
        let (tasks, files, positions, visits) = Default::default();
        Self { repo, notes, tasks, files, positions, visits }
    }

    pub fn then(&mut self, task: Task, process: &Process) {
        self.tasks.push_back((task, process.clone()));
    }

    pub fn give_up(&mut self, what: &str, process: &Process) {
        if !process.is_a_guess && !is_a_dependency(what) {
            self.notes.not_followed.insert(quote(&word::shown(what)));
        }
    }

    /// `why` follows the file's name.
    pub fn give_up_on(&mut self, file: &Path, why: &str, process: &Process) {
        self.give_up(&format!("{} ({why})", paths::relative(self.repo.root, file)), process);
    }

    fn add(&mut self, file: &Path, process: &Process) -> Option<Process> {
        if self.repo.is_ignored(file) {
            self.give_up_on(file, "ignored", process);
            return None;
        }
        let position = *self.positions.entry(file.to_owned()).or_insert(self.files.len());
        if position == self.files.len() {
            self.files.push((file.to_owned(), process.caller));
        }
        Some(process.called_by(position))
    }

    pub fn has_reached(&self, file: &Path) -> bool {
        self.positions.contains_key(file)
    }

    /// Makes a file part of the reach, and gives the process as it is within that file.
    pub fn enter(&mut self, file: &Path, process: &Process) -> Option<Process> {
        let within = self.add(file, process)?;
        self.notes.whole.insert(file.to_owned());
        Some(within)
    }

    /// The same where only one key of the file counts.
    pub fn enter_part(&mut self, file: &Path, pair: [&str; 2], at: &Process) -> Option<Process> {
        let within = self.add(file, at)?;
        let part = self.notes.parts.entry(file.to_owned()).or_default();
        part.insert(pair[0].to_owned(), pair[1].to_owned());
        Some(within)
    }

    /// Whether the file has not yet been followed in this way, which is what ends a loop.
    pub fn is_new(&mut self, file: &Path, how: &[String], process: &Process) -> bool {
        let visits = self.visits.entry(file.to_owned()).or_default();
        if visits.len() >= MOST_VISITS {
            self.give_up_on(file, "called in over 100 ways", process);
            return false;
        }
        visits.insert(format!("{how:?} {:?}", process.folder))
    }

    /// Runs each file that a word may mean. Returns whether there is one.
    pub fn run(&mut self, words: &[String], language: Option<Language>, process: &Process) -> bool {
        let Some((script, arguments)) = words.split_first() else { return false };
        let files = self.repo.files(script, process);
        for file in files.iter().cloned() {
            self.then(Task::Run { file, language, arguments: arguments.to_vec() }, process);
        }
        !files.is_empty()
    }

    /// Each file with its depth, and after it those that it leads to.
    pub fn into_tree(self) -> Vec<(usize, PathBuf)> {
        let mut called: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
        for (position, (_, caller)) in self.files.iter().enumerate().rev() {
            called.entry(*caller).or_default().push(position);
        }
        let mut below = |caller, depth| {
            called.remove(&caller).unwrap_or_default().into_iter().map(move |at| (depth, at))
        };
        let (mut pending, mut tree) = (Vec::from_iter(below(None, 0)), Vec::new());
        while let Some((depth, position)) = pending.pop() {
            tree.push((depth, self.files[position].0.clone()));
            pending.extend(below(Some(position), depth + 1));
        }
        tree
    }
}
