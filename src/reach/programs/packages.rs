//! The scripts in `package.json` that npm, pnpm, Yarn or Bun runs.

use crate::files::paths;
use crate::reach::task::{Process, Task};
use crate::reach::trail::Trail;
use crate::reach::word::{self, after_flags, take_values};
use crate::reach::workspaces::{self, MANIFEST};
use crate::text::is_among;
use std::path::{Path, PathBuf};

const INSTALLS: &str = "install i ci add clean-install update rebuild";
const ON_INSTALL: [&str; 2] = ["install", "prepare"];
/// Subcommands that run no script, whatever the scripts are called.
const OWN: &str = "ls list view info outdated audit config get set root bin prefix why cache store pm init link remove uninstall whoami version help";

pub fn follow(trail: &mut Trail, manager: &str, arguments: &[String], process: &Process) {
    let mut words = arguments.to_vec();
    let process = &trail.repo.moved_by(&mut words, "--prefix -C --dir --cwd", process);
    let filter_flags = if manager == "npm" { "--workspace -w" } else { "--filter -F" };
    let mut filters = take_values(&mut words, filter_flags);
    let has = |flags: &str| words.iter().any(|word| is_among(word, flags));
    filters.extend(has("-r --recursive --workspaces -ws workspaces").then(|| "**".into()));
    let mut command = after_flags(&words, "--loglevel --reporter");
    match command {
        [first, name, rest @ ..] if first == "workspace" => {
            (filters, command) = (vec![name.clone()], after_flags(rest, ""));
        }
        [first, rest @ ..] if first == "workspaces" => {
            command = &rest[rest.iter().position(|word| word == "run").unwrap_or(0)..];
        }
        _ => {}
    }
    let installs = command
        .first()
        .map_or(manager == "yarn" && words.is_empty(), |first| is_among(first, INSTALLS));
    if installs && !has("--ignore-scripts -g --global") {
        let members = manifests(trail, &["**".into()], process);
        for file in manifests(trail, &[], process).iter().chain(&members) {
            ON_INSTALL.iter().for_each(|name| _ = run_script(trail, file, name, &[], process));
        }
    }
    let script = match command.first().map(String::as_str) {
        None => return,
        Some(first) if installs || is_among(first, OWN) => return,
        Some(first)
            if is_among(first, "exec dlx") || first == "x" && is_among(manager, "npm bun") =>
        {
            return trail.then(Task::command(&[&["npx".into()], &command[1..]].concat()), process);
        }
        Some("run" | "run-script") => after_flags(&command[1..], ""),
        Some("test") if manager == "bun" => return,
        Some("t") => &["test".to_owned()],
        Some(_) => command,
    };
    let Some((name, rest)) = script.split_first() else { return };
    let mut is_found = false;
    for file in manifests(trail, &filters, process) {
        is_found |= run_script(trail, &file, name, rest, process);
    }
    match manager {
        _ if is_found => {}
        "bun"
            if name.contains(['/', '.']) || words.first().is_some_and(|it| word::is_a_flag(it)) =>
        {
            let words = words.iter().filter(|word| *word != "run").cloned();
            trail.then(
                Task::command(&Vec::from_iter(["node".into()].into_iter().chain(words))),
                process,
            )
        }
        // These take any other word for a program that a dependency brings.
        "pnpm" | "yarn" | "bun" if command[0] != "run" && word::is_known(name) => {
            trail.then(Task::command(script), process)
        }
        _ => trail.give_up(&format!("{manager} run {name}"), process),
    }
}

/// `run-s a b:*`.
pub fn follow_each(trail: &mut Trail, patterns: &[String], process: &Process) {
    for file in manifests(trail, &[], process) {
        let manifest = trail.repo.json(&file);
        let scripts = manifest.get("scripts").into_iter().flat_map(|scripts| scripts.pairs());
        for name in scripts.map(|(name, _)| name.spelled()) {
            if patterns.iter().any(|it| paths::fits(it.split(' ').next().unwrap_or(it), &name)) {
                run_script(trail, &file, &name, &[], process);
            }
        }
    }
}

/// `concurrently "make a" npm:b`.
pub fn follow_side_by_side(trail: &mut Trail, commands: &[String], process: &Process) {
    for command in commands {
        match command.split_once(':').filter(|(by, _)| is_among(by, "npm pnpm yarn bun")) {
            Some((_, script)) => follow_each(trail, &[script.into()], process),
            None => trail.then(Task::shell(command.clone()), process),
        }
    }
}

/// Returns whether the nearest package has a program of this name, as `npx` would find it.
pub fn follow_own_program(trail: &mut Trail, name: &str, words: &[String], at: &Process) -> bool {
    let Some(file) = trail.repo.nearest(&at.folder, MANIFEST) else { return false };
    let manifest = trail.repo.json(&file);
    let only_one = manifest.text_of("bin").filter(|_| manifest.text_of("name") == Some(name));
    let Some(path) = only_one.or_else(|| manifest.get("bin")?.text_of(name)) else { return false };
    let path = trail.repo.word_for(&paths::tidy(&paths::parent(&file).join(path)));
    trail.run(&[&[path], words].concat(), None, at)
}

/// Of the packages that the filters pick, or without any, of the nearest package.
fn manifests(trail: &Trail, filters: &[String], process: &Process) -> Vec<PathBuf> {
    if filters.is_empty() {
        return Vec::from_iter(trail.repo.nearest(&process.folder, MANIFEST));
    }
    let mut packages = workspaces::packages(trail.repo, &process.folder);
    packages.retain(|package| {
        let (folder, name) = (paths::relative(&process.folder, &package.folder), package.name());
        filters.iter().any(|filter| {
            let filter = word::as_a_glob(filter.trim_start_matches("./").trim_matches(['.', '^']));
            [&folder, name, word::name_of(name)].iter().any(|it| paths::fits(&filter, it))
        })
    });
    packages.into_iter().map(|package| package.folder.join(MANIFEST)).collect()
}

/// With those before and after it. Returns whether there is a script of that very name.
fn run_script(trail: &mut Trail, file: &Path, name: &str, words: &[String], at: &Process) -> bool {
    let manifest = trail.repo.json(file);
    let Some(scripts) = manifest.get("scripts") else { return false };
    let arguments = Vec::from_iter(words.iter().filter(|word| *word != "--").cloned());
    for stage in ["pre", "", "post"] {
        let name = format!("{stage}{name}");
        let Some(script) = scripts.text_of(&name) else { continue };
        let Some(within) = trail.enter_part(file, [&name, script], at) else { continue };
        let within = within.within(paths::parent(file).to_owned());
        let arguments = if stage.is_empty() { arguments.clone() } else { Vec::new() };
        if trail.is_new(&file.join(&name), &arguments, &within) {
            let text = format!("{script}{}", if arguments.is_empty() { "" } else { " \"$@\"" });
            let language = crate::reach::language::Language::Shell;
            trail.then(Task::Code { language, text, arguments }, &within);
        }
    }
    scripts.get(name).is_some()
}
