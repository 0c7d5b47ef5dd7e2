//! What a shell may hold at one point of a script. Where it took a branch, it may hold either.

use super::parse::{Script, Scripts};
use crate::reach::task::{Process, Task, Variables};
use crate::reach::trail::Trail;
use crate::reach::word::{self, GAP};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

/// Each agent has its own names for these folders.
pub const PROJECT: &str = "the project";
pub const PLUGIN: &str = "the plugin";
pub const SKILL: &str = "the skill";

const MOST_VALUES: usize = 32;
const LONGEST_VALUE: usize = 16 << 10;

/// All that one word, variable or output may be.
pub type Values = Vec<String>;

pub struct Shell<'a, 'trail> {
    pub trail: &'a mut Trail<'trail>,
    pub scripts: &'a mut Scripts,
    pub process: Process,
    /// Those that it may be in.
    pub folders: Vec<PathBuf>,
    pub variables: Variables,
    pub functions: BTreeMap<String, Vec<Function>>,
    /// The functions and the sourced files that are running, since they must not run again.
    pub running: BTreeSet<String>,
    pub arguments: Vec<String>,
    /// The file that is being read, which for a sourced one is not `$0`.
    pub file: Option<PathBuf>,
    pub input: Values,
    pub is_in_a_branch: bool,
    pub depth: usize,
}

#[derive(Clone)]
pub struct Function {
    pub script: Rc<Script>,
    pub body: Range<usize>,
    pub file: Option<PathBuf>,
    pub caller: Option<usize>,
    pub was_called: bool,
}

/// Without repeats. Past a limit the rest is one unknown value.
pub fn limited(values: impl IntoIterator<Item = String>) -> Values {
    let mut kept = Values::new();
    for value in values {
        let is_too_much = kept.len() >= MOST_VALUES || value.len() > LONGEST_VALUE;
        let value = if is_too_much { word::unknown("...") } else { value };
        if !kept.contains(&value) {
            kept.push(value);
        }
    }
    kept
}

pub fn joined(starts: &[String], ends: &[String]) -> Values {
    limited(starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}"))))
}

/// Every word of every value.
pub fn each_word(values: &[String]) -> Values {
    limited(values.iter().flat_map(|value| value.split(GAP)).map(str::to_owned))
}

impl Shell<'_, '_> {
    pub fn word_for_each(&self, paths: &[PathBuf]) -> Values {
        paths.iter().map(|path| self.trail.repo.word_for(path)).collect()
    }

    /// `None` if the script has not set it, and the agent does not either.
    pub fn variable(&self, name: &str) -> Option<Values> {
        let ends_with = |ends: &str| ends.split(' ').any(|end| name.ends_with(end));
        let name = match name {
            _ if self.variables.contains_key(name) => name,
            "0" => return Some(self.word_for_each(self.process.script.as_slice())),
            "BASH_SOURCE" => return Some(self.word_for_each(self.file.as_slice())),
            "@" | "*" => return Some(vec![self.arguments.join(&GAP.to_string())]),
            "PWD" => return Some(self.word_for_each(&self.folders)),
            "HOME" => return Some(vec!["~".into()]),
            _ if let Ok(number @ 1..) = name.parse::<usize>() => {
                return self.arguments.get(number - 1).map(|argument| vec![argument.clone()]);
            }
            _ if ends_with("PLUGIN_ROOT extensionPath") => PLUGIN,
            _ if ends_with("_SKILL_DIR") => SKILL,
            _ if ends_with("_PROJECT_DIR _PROJECT_ROOT _CWD") || name.starts_with("workspace") => {
                PROJECT
            }
            _ => name,
        };
        self.variables.get(name).cloned()
    }

    pub fn set(&mut self, name: &str, values: Values) {
        let earlier = self.variables.remove(name).filter(|_| self.is_in_a_branch);
        let values = limited(values.into_iter().chain(earlier.into_iter().flatten()));
        self.variables.insert(name.to_owned(), values);
        if self.process.environment.contains_key(name) || name.ends_with("PATH") {
            self.export(name);
        }
    }

    pub fn export(&mut self, name: &str) {
        if let Some(values) = self.variables.get(name) {
            self.trail.repo.take_steps(self.process.environment.len());
            Rc::make_mut(&mut self.process.environment).insert(name.into(), values.clone());
        }
    }

    /// The process in each folder that it may be in.
    pub fn processes(&self) -> Vec<Process> {
        self.folders.iter().map(|folder| self.process.within(folder.clone())).collect()
    }

    pub fn then(&mut self, task: Task) {
        for process in self.processes() {
            self.trail.then(task.clone(), &process);
        }
    }

    /// A folder that is not known may be any, so the present one stays as the best guess.
    pub fn change_folder(&mut self, targets: &[String]) {
        let (repo, mut folders) = (self.trail.repo, Vec::new());
        for process in self.processes() {
            for target in targets {
                let found = repo.folders(target, &process).into_iter();
                folders.extend(found.take(if target.contains('*') { MOST_VALUES } else { 1 }));
            }
        }
        if self.is_in_a_branch || folders.is_empty() {
            folders.append(&mut self.folders);
        }
        let mut seen = BTreeSet::new();
        folders.retain(|folder| seen.len() < MOST_VALUES && seen.insert(folder.clone()));
        self.folders = folders;
    }

    pub fn give_up(&mut self, why: &str) {
        match &self.file {
            Some(file) => self.trail.give_up_on(file, why, &self.process),
            None => self.trail.give_up(&format!("a command ({why})"), &self.process),
        }
    }
}
