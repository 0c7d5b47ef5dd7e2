//! The targets that `make` or `just` runs. Their file counts whole, since any line can change them.

use super::recipes::{Recipes, Tool};
use crate::files::paths;
use crate::reach::language::Language;
use crate::reach::task::{Process, Task};
use crate::reach::trail::Trail;
use crate::reach::word::{self, take_values};
use std::collections::BTreeSet;
use std::path::PathBuf;

fn only_asks(words: &[String]) -> bool {
    words.iter().any(|word| word == "--version" || word == "--help")
}

pub fn follow_make(trail: &mut Trail, arguments: &[String], process: &Process) {
    let mut words = arguments.to_vec();
    let process = &trail.repo.moved_by(&mut words, "-C --directory", process);
    let mut names = take_values(&mut words, "-f --file --makefile");
    if names.is_empty() {
        names = ["GNUmakefile", "makefile", "Makefile"].map(str::to_owned).into();
    }
    let files = names.iter().flat_map(|name| trail.repo.files(name, process).into_iter().next());
    let files = files.collect();
    if !only_asks(&words) {
        words.retain(|word| !word::is_a_flag(word) && word.parse::<usize>().is_err());
        follow(trail, Tool::Make, files, words, process);
    }
}

pub fn follow_just(trail: &mut Trail, arguments: &[String], process: &Process) {
    let mut words = arguments.to_vec();
    let named = take_values(&mut words, "-f --justfile").pop();
    let file = match named {
        Some(name) => trail.repo.files(&name, process).into_iter().next(),
        None => trail.repo.nearest(&process.folder, "justfile Justfile .justfile JUSTFILE"),
    };
    take_values(&mut words, "-d --working-directory");
    let folder = file.as_deref().map_or(&*process.folder, paths::parent).to_owned();
    if !only_asks(&words) {
        words.retain(|word| !word::is_a_flag(word));
        follow(trail, Tool::Just, Vec::from_iter(file), words, &process.within(folder));
    }
}

fn follow(trail: &mut Trail, tool: Tool, files: Vec<PathBuf>, words: Vec<String>, at: &Process) {
    let name = if tool == Tool::Make { "make" } else { "just" };
    let command = [&[name.to_owned()], &words[..]].concat().join(" ");
    let Some(main) = files.first().cloned() else { return trail.give_up(&command, at) };
    if !trail.is_new(&main, &words, at) {
        return;
    }
    let (mut recipes, within) = read(trail, tool, files, at);
    let (assignments, mut goals): (Vec<_>, Vec<_>) =
        words.into_iter().partition(|it| it.contains('='));
    for (name, value) in assignments.iter().filter_map(|word| word.split_once('=')) {
        recipes.variables.insert(name.to_owned(), value.to_owned());
    }
    for (file, line) in &recipes.preamble {
        if line.contains("$(shell") || line.contains('`') {
            trail.then(Task::shell(format!(": {}", recipes.expand(line))), &within[*file]);
        }
    }
    let mut names = recipes.all.iter().flat_map(|recipe| &recipe.names);
    if goals.is_empty() {
        let first = names.find(|name| !name.starts_with('.') && !name.contains('%'));
        goals.extend(recipes.variables.get(".DEFAULT_GOAL").or(first).cloned());
    }
    if !run_goals(trail, &recipes, goals, &within) {
        trail.give_up(&command, at);
    }
}

/// With the process as it is within each file.
fn read(
    trail: &mut Trail,
    tool: Tool,
    mut files: Vec<PathBuf>,
    at: &Process,
) -> (Recipes, Vec<Process>) {
    let (mut recipes, mut within, mut seen) = (Recipes::new(tool), Vec::new(), BTreeSet::new());
    while let Some(file) = files.pop() {
        // None lies below another, since each may define the target itself.
        let Some(process) = trail.enter(&file, at).filter(|_| seen.insert(file.clone())) else {
            continue;
        };
        let text = trail.repo.text(&file);
        let text = text.as_deref().filter(|text| trail.repo.take_steps(text.len() / 4));
        for name in recipes.read(text.unwrap_or_default(), within.len()) {
            let beside = Process { script: Some(file.clone()), ..at.clone() };
            let included = trail.repo.files(&name, &beside);
            if included.is_empty() {
                trail.give_up(&name, at);
            }
            files.extend(included);
        }
        within.push(process);
    }
    (recipes, within)
}

/// Returns whether any of them has a rule.
fn run_goals(
    trail: &mut Trail,
    recipes: &Recipes,
    mut goals: Vec<String>,
    within: &[Process],
) -> bool {
    let (mut seen, mut has_a_rule) = (BTreeSet::new(), false);
    while let Some(goal) = goals.pop().filter(|_| trail.repo.take_steps(recipes.all.len())) {
        let is_for_it = |name: &String| {
            *name == goal || name.contains('%') && paths::fits(&name.replace('%', "*"), &goal)
        };
        for (at, recipe) in recipes.all.iter().enumerate() {
            if !recipe.names.iter().any(is_for_it) || !seen.insert((at, goal.clone())) {
                continue;
            }
            has_a_rule = true;
            let (needs, process) = (recipes.expand(&recipe.needs), &within[recipe.file]);
            trail.repo.take_steps(needs.len() / 16 + recipe.lines.len());
            goals.extend(needs.split([' ', '\t', '(', ')']).map(str::to_owned));
            let lines = recipe.lines.iter().filter(|line| !line.is_empty());
            let lines = Vec::from_iter(lines.map(|line| recipes.expand_for(&goal, &needs, line)));
            // With a `#!` line, a recipe is one script. Else each line has a shell of its own.
            if lines.first().is_some_and(|line| line.starts_with("#!")) {
                let text = lines.join("\n");
                let language = Language::of_program("".as_ref(), &text);
                trail.then(Task::Code { language, text, arguments: Vec::new() }, process);
            } else {
                lines.into_iter().for_each(|line| trail.then(Task::shell(line), process));
            }
        }
    }
    has_a_rule
}
