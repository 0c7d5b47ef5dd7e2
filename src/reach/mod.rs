//! Which of a project's files a command runs, to any depth. Nothing is run to find out.
//!
//! A command becomes tasks, and each task may add more: a shell script yields its commands, a
//! command its script or target, and a program its imports. What cannot be worked out is named.

mod imports;
mod language;
mod programs;
mod repo;
mod shell;
mod task;
mod trail;
mod word;
mod workspaces;

pub use repo::Repo;
pub use shell::messages_in;
pub use trail::Notes;

use crate::files::{NAMED_FILES, paths};
use language::Language;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use task::{Process, Task};
use trail::Trail;

/// Where an agent starts a command, and what its variables stand for.
pub struct Start<'a> {
    pub working_folder: &'a Path,

    pub plugin: &'a Path,
    pub skill: &'a Path,
}

/// Follows the commands of one item.
pub struct Reach<'a> {
    repo: &'a Repo<'a>,
    notes: &'a mut Notes,
    known: Known,
}

/// Hooks share their libraries, which are then parsed once.
#[derive(Default)]
struct Known {
    scripts: shell::Scripts,
    imports: HashMap<[PathBuf; 3], Vec<Task>>,
}

impl<'a> Reach<'a> {
    pub fn new(repo: &'a Repo<'a>, notes: &'a mut Notes) -> Self {
        Self { repo, notes, known: Known::default() }
    }

    /// The files that a command line runs, each with its depth and before those that it leads to.
    /// `named` has a script each time that a word names it. Those run too, unless it only checks them.
    pub fn of(&mut self, command: &str, named: &[PathBuf], start: &Start) -> Vec<(usize, PathBuf)> {
        let folders = [
            (shell::PROJECT, start.working_folder),
            (shell::PLUGIN, start.plugin),
            (shell::SKILL, start.skill),
        ];
        let variables = folders.map(|(name, path)| (name.into(), vec![self.repo.word_for(path)]));
        let (folder, environment) = (start.working_folder.to_owned(), Rc::new(variables.into()));
        let process = Process { folder, environment, ..Process::default() };
        let checked_before = self.notes.checked.len();
        let mut trail = Trail::new(self.repo, self.notes);
        trail.then(Task::shell(command.to_owned()), &process);
        self.known.follow(&mut trail);
        let times = |files: &[PathBuf], file| files.iter().filter(|it| *it == file).count();
        for file in named.iter().take_while(|_| self.repo.take_steps(named.len() / 16)) {
            let is_only_checked =
                times(&trail.notes.checked[checked_before..], file) == times(named, file);
            if !is_only_checked && !trail.has_reached(file) {
                trail.then(Task::run(file.clone()), &process);
            }
        }
        self.known.follow(&mut trail);
        trail.into_tree()
    }
}

impl Known {
    fn follow(&mut self, trail: &mut Trail) {
        while trail.notes.whole.len() <= NAMED_FILES
            && trail.repo.take_steps(1)
            && let Some((task, process)) = trail.tasks.pop_front()
        {
            match task {
                Task::Command { words, input } => programs::follow(trail, words, &input, &process),
                Task::Run { file, language, arguments } => {
                    self.run(trail, &file, language, arguments, &process)
                }
                Task::Import(file) => self.import(trail, &file, &process),
                Task::Code { language, text, arguments } => {
                    self.code(trail, language, &text, arguments, &process)
                }
                Task::Guess(line) => {
                    trail.then(Task::shell(line), &Process { is_a_guess: true, ..process })
                }
                Task::NotFollowed(what) => trail.give_up(&what, &process),
            }
        }
    }

    fn code(
        &mut self,
        trail: &mut Trail,
        language: Language,
        text: &str,
        arguments: Vec<String>,
        process: &Process,
    ) {
        if let Some(file) = word::file_behind(text) {
            if !trail.run(&[file.to_owned()], Some(language), process) {
                trail.give_up(text, process);
            }
        } else if language == Language::Shell {
            shell::follow(trail, &mut self.scripts, text, None, arguments, process);
        } else {
            for task in imports::of(trail.repo, language, text, &process.folder, process) {
                trail.then(task, process);
            }
        }
    }

    fn run(
        &mut self,
        trail: &mut Trail,
        file: &Path,
        language: Option<Language>,
        arguments: Vec<String>,
        process: &Process,
    ) {
        let Some(within) = trail.enter(file, process) else { return };
        let within = Process { script: Some(file.to_owned()), is_a_guess: false, ..within };
        for sibling in scripts_beside(trail.repo, file, &arguments) {
            trail.then(Task::run(sibling), &within);
        }
        if !trail.is_new(file, &arguments, process) {
            return;
        }
        let text = trail.repo.text(file);
        let Some(text) = text.as_deref() else {
            return trail.give_up_on(file, "not read", &within);
        };
        match language.unwrap_or_else(|| Language::of_program(file, text)) {
            _ if text.starts_with(['\0', '\u{7F}', '\u{FFFD}']) || text.starts_with("MZ") => {
                trail.give_up_on(file, "not text", &within)
            }
            Language::Shell => {
                shell::follow(trail, &mut self.scripts, text, Some(file), arguments, &within)
            }
            language => self.follow_imports(trail, language, file, text, &within),
        }
    }

    fn import(&mut self, trail: &mut Trail, file: &Path, process: &Process) {
        let Some(within) = trail.enter(file, process) else { return };
        let name = paths::name_of(file);
        let language = match Language::of_name(&name) {
            // Node.js takes any other file for JavaScript.
            None if !name.ends_with(".json") => Language::JavaScript,
            None => return,
            Some(language) => language,
        };
        if trail.is_new(file, &[], process) {
            match trail.repo.text(file).as_deref() {
                Some(text) => self.follow_imports(trail, language, file, text, &within),
                None => trail.give_up_on(file, "not read", &within),
            }
        }
    }

    fn follow_imports(
        &mut self,
        trail: &mut Trail,
        language: Language,
        file: &Path,
        text: &str,
        process: &Process,
    ) {
        if language == Language::Other {
            trail.give_up_on(file, "its imports", process);
        }
        let started_in = process.script.as_deref().map_or(&*process.folder, paths::parent);
        let key = [file, &process.folder, started_in].map(Path::to_owned);
        let find = || {
            let real = trail.repo.real(file);
            imports::of(trail.repo, language, text, paths::parent(&real), process)
        };
        for task in self.imports.entry(key).or_insert_with(find).clone() {
            trail.then(task, process);
        }
    }
}

/// A launcher often takes the name of the script to start, as in `run-hook.cmd session-start`.
fn scripts_beside(repo: &Repo, program: &Path, arguments: &[String]) -> Vec<PathBuf> {
    let names = arguments.iter().filter(|it| !word::is_a_flag(it) && !it.starts_with(['.', '/']));
    let ends = ["", ".sh", ".py", ".js", ".mjs", ".ts"];
    let spellings = names.flat_map(|name| ends.map(|end| format!("{name}{end}")));
    let files = spellings.map(|name| paths::tidy(&paths::parent(program).join(name)));
    files.filter(|file| file != program && repo.is_a_script(file)).collect()
}
