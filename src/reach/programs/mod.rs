//! What a program runs, going by its name and its arguments.

mod interpreters;
mod packages;
mod recipes;
mod targets;

use super::language::Language;
use super::task::{Process, Task};
use super::trail::Trail;
use super::word::{self, GAP, after_flags};
use crate::text::is_among;

/// Each runs the rest of its words, after some of its own.
const WRAPPERS: &str = "exec command env sudo doas nohup time timeout gtimeout nice ionice xargs stdbuf setsid flock chronic caffeinate watch parallel cmd wsl npx bunx pnpx corepack cross-env dotenv dotenvx direnv mise asdf rtx fnm nvm volta devbox nix bundle doppler op infisical conda micromamba uvx";
/// Those that take `run` first.
const PYTHON_RUNNERS: &str = "uv poetry pipenv pdm hatch rye pixi pipx";
const PYTHON_FLAGS: &str = "--with --with-requirements --with-editable --python -p --package --extra --group --only-group --env-file --index --from --spec -e --environment";
/// They read, lint, format or test the files that they are given.
const CHECKERS: &str = "eslint eslint_d prettier biome oxlint oxfmt stylelint markdownlint markdownlint-cli2 tsc vue-tsc jest vitest mocha playwright ruff black isort flake8 pylint mypy pyright ty pytest shellcheck shfmt gofmt goimports golangci-lint rustfmt rubocop dprint clang-format";
/// After any other flag of theirs, a file may be a config or a plugin, which does run.
const CHECKERS_SWITCHES: &str = "-- --write -w --fix --check --noEmit --quiet -q -l -x -v --run";
const MOST_WRAPPERS: usize = 16;

/// `input` is what it may get on standard input.
pub fn follow(trail: &mut Trail, mut words: Vec<String>, input: &[String], process: &Process) {
    for _ in 0..MOST_WRAPPERS {
        let Some(inner) = follow_one(trail, &words, input, process) else { return };
        words = inner;
    }
    trail.give_up(&words.join(" "), process);
}

/// Returns the command that it wraps, if it wraps one.
fn follow_one(
    trail: &mut Trail,
    words: &[String],
    input: &[String],
    process: &Process,
) -> Option<Vec<String>> {
    let (program, arguments) = words.split_first()?;
    let name = word::name_of(program);
    let name = name.split('@').next().filter(|name| !name.is_empty()).unwrap_or(name);
    let is_ours = run_as_a_file(trail, words, process);
    match name {
        "npm" | "pnpm" | "yarn" | "bun" => packages::follow(trail, name, arguments, process),
        "run-s" | "run-p" | "npm-run-all" => packages::follow_each(trail, arguments, process),
        "make" | "gmake" => targets::follow_make(trail, arguments, process),
        "just" => targets::follow_just(trail, arguments, process),
        "go" => interpreters::follow_go(trail, arguments, process),
        "concurrently" => packages::follow_side_by_side(trail, arguments, process),
        "uvicorn" | "gunicorn" | "hypercorn" | "daphne" => {
            interpreters::follow_app(trail, arguments, process)
        }
        "uvx" if let Some(run) = as_a_run_of_the_project(arguments) => {
            follow_python_runner(trail, &run, process)
        }
        "deno" if arguments.first().is_some_and(|first| first == "task") => {
            trail.give_up(&words.join(" "), process)
        }
        "run-parts" => {
            let folders = after_flags(arguments, "").iter();
            folders.for_each(|folder| _ = trail.run(&[format!("{folder}/*")], None, process));
        }
        "cargo" | "dotnet" | "gradle" | "mvn" | "turbo" | "nx" if is_run(arguments) => {
            trail.give_up(&words.join(" "), process)
        }
        "task" | "rake" | "pre-commit" | "lefthook" | "lint-staged" | "tox" | "nox" => {
            trail.give_up(&words[..words.len().min(2)].join(" "), process)
        }
        "command" if arguments.first().is_some_and(|flag| is_among(flag, "-v -V")) => {}
        "xargs" => return wrapped(trail, &with_input(arguments, input), process),
        _ if is_among(name, WRAPPERS) => return wrapped(trail, arguments, process),
        _ if is_among(name, PYTHON_RUNNERS) => follow_python_runner(trail, arguments, process),
        _ if is_among(name, CHECKERS) => note_checked(trail, arguments, process),
        _ if let Some(language) = Language::of_interpreter(name) => {
            interpreters::follow(trail, language, name, arguments, input, process)
        }
        _ if is_ours || packages::follow_own_program(trail, program, arguments, process) => {}
        // It may be an interpreter that a variable names.
        _ if !word::has_a_known_name(program) => {
            trail.give_up(program, process);
            return wrapped(trail, arguments, process);
        }
        _ if program.contains('/') && !program.starts_with(['/', '@']) => {
            trail.give_up(program, process)
        }
        _ => {}
    }
    None
}

fn is_run(arguments: &[String]) -> bool {
    after_flags(arguments, "").first().is_some_and(|first| first == "run")
}

/// Returns whether the program is a file of the project's.
fn run_as_a_file(trail: &mut Trail, words: &[String], process: &Process) -> bool {
    if words[0].contains('/') {
        return trail.run(words, None, process);
    }
    let mut is_found = false;
    for folder in process.search_path("PATH").filter(|folder| word::has_a_known_name(folder)) {
        let words = [&[format!("{folder}/{}", words[0])], &words[1..]].concat();
        is_found |= trail.run(&words, None, process);
    }
    is_found
}

/// A wrapper's own words differ for each, so the command starts at the first that looks like one.
fn wrapped(trail: &Trail, words: &[String], process: &Process) -> Option<Vec<String>> {
    let starts_one = |word: &String| {
        let name = word::name_of(word).split('@').next().unwrap_or_default();
        let is_known = [CHECKERS, PYTHON_RUNNERS, WRAPPERS, "npm pnpm yarn make just go"];
        is_known.iter().any(|names| is_among(name, names))
            || Language::of_interpreter(name).is_some()
            || word.contains('/')
                && trail.repo.files(word, process).iter().any(|file| trail.repo.is_a_script(file))
    };
    let is_its_own = |word: &String| {
        word::is_a_flag(word)
            || word.contains('=')
            || word.starts_with(|c: char| c.is_ascii_digit())
            || is_among(word, "run exec x develop shell . /c")
    };
    let after_dashes = words.iter().position(|word| word == "--").map(|at| at + 1);
    let is_a_value = |at: usize| at > 0 && word::is_a_flag(&words[at - 1]);
    let first = (0..words.len()).find(|&at| {
        let is_plain = !is_its_own(&words[at]) && !is_a_value(at) && word::is_known(&words[at]);
        !is_its_own(&words[at]) && starts_one(&words[at])
            || after_dashes.map_or(is_plain && !words[at].contains('/'), |start| at == start)
    });
    let first = first.or_else(|| words.iter().position(|word| !is_its_own(word)))?;
    Some(words[first..].to_vec())
}

fn with_input(arguments: &[String], input: &[String]) -> Vec<String> {
    let listed = input.iter().flat_map(|line| line.split(GAP)).map(str::to_owned);
    let listed = listed.filter(|word| word::file_behind(word).is_none());
    arguments.iter().filter(|word| *word != "{}").cloned().chain(listed).collect()
}

/// `uvx --from . NAME` starts what `uv run --project . NAME` does.
fn as_a_run_of_the_project(arguments: &[String]) -> Option<Vec<String>> {
    let is_local =
        arguments.array_windows().any(|[flag, from]| flag == "--from" && from.starts_with('.'));
    let words = arguments.iter().map(|word| word.replace("--from", "--project"));
    is_local.then(|| ["run".into()].into_iter().chain(words).collect())
}

fn follow_python_runner(trail: &mut Trail, arguments: &[String], process: &Process) {
    let mut arguments = arguments.to_vec();
    let process = &trail.repo.moved_by(&mut arguments, "--directory --project -C", process);
    let Some([_, rest @ ..]) = is_run(&arguments).then(|| after_flags(&arguments, "")) else {
        return;
    };
    let command = after_flags(rest, PYTHON_FLAGS);
    let Some(program) = command.first() else { return };
    let flags = &rest[..rest.len() - command.len()];
    let has = |wanted: &str| flags.iter().any(|flag| is_among(flag, wanted));
    if has("-m --module") {
        interpreters::follow_module(trail, command, process);
    } else if program.ends_with(".py") || has("--script -s") {
        interpreters::follow(trail, Language::Python, "python", command, &[], process);
    } else if !interpreters::follow_entry_point(trail, program, process) {
        trail.then(Task::command(command), process);
    }
}

fn note_checked(trail: &mut Trail, arguments: &[String], process: &Process) {
    for (at, argument) in arguments.iter().enumerate().filter(|_| process.caller.is_none()) {
        let before = arguments[..at].last().filter(|before| word::is_a_flag(before));
        if before.is_none_or(|flag| is_among(flag, CHECKERS_SWITCHES)) && !argument.contains('*') {
            trail.notes.checked.extend(trail.repo.files(argument, process));
        }
    }
}
