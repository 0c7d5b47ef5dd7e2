//! What a shell, Node.js, Python, Go or another interpreter is told to run.

use crate::files::paths;
use crate::reach::imports::{go, javascript, python};
use crate::reach::language::Language;
use crate::reach::task::{Process, Task};
use crate::reach::trail::Trail;
use crate::reach::word::{self, after_flags};
use crate::syntax::config;
use crate::text::is_among;

const PRELOADS: &str = "-r --require --import --loader --experimental-loader --preload";

/// The flags whose value is code, and those whose value is neither code nor the script.
fn flags_of(language: Language) -> [&'static str; 2] {
    match language {
        Language::Shell => ["-c", "-o -O +o +O --rcfile --init-file"],
        Language::JavaScript => [
            "-e --eval -p --print eval",
            "--env-file --conditions -C --tsconfig --project -P --config -c --input-type --import-map",
        ],
        Language::Python => ["-c", "-W -X"],
        Language::Go | Language::Other => {
            ["-e -c -Command -r", "-ExecutionPolicy -WindowStyle -I -d"]
        }
    }
}

pub fn follow(
    trail: &mut Trail,
    language: Language,
    name: &str,
    mut words: &[String],
    input: &[String],
    process: &Process,
) {
    let [code_flags, value_flags] = flags_of(language);
    let is_a_subcommand =
        |word: &str| is_among(name, "deno tsx dart") && is_among(word, "run watch");
    while let [flag, rest @ ..] = words
        && (word::is_a_flag(flag) || is_a_subcommand(flag) || flag == "eval")
    {
        let (flag, attached) =
            flag.split_once('=').map_or((&**flag, None), |it| (it.0, Some(it.1)));
        let has = |letter| !flag.starts_with("--") && flag.contains(letter);
        let is_a_shell = language == Language::Shell;
        if is_among(flag, code_flags) || is_a_shell && has('c') {
            let text = attached.or(after_flags(rest, "").first().map(String::as_str));
            let arguments = rest.get(2..).unwrap_or_default().to_vec();
            let text = text.unwrap_or_default().to_owned();
            return trail.then(Task::Code { language, text, arguments }, process);
        }
        match (language, flag) {
            (Language::Python, "-m") => return follow_module(trail, rest, process),
            (Language::JavaScript, "--run") => {
                let words = [&["npm".into(), "run".into()], rest].concat();
                return trail.then(Task::command(&words), process);
            }
            // These only check the syntax, or run tests.
            (Language::Shell, "-n") | (Language::JavaScript, "--check" | "--test") => return,
            (Language::Shell, "-s") => break,
            _ => {}
        }
        let preloads = language == Language::JavaScript && is_among(flag, PRELOADS);
        if let Some(module) = attached.or(rest.first().map(String::as_str)).filter(|_| preloads) {
            let files = javascript::script(trail.repo, module, process);
            files.into_iter().for_each(|file| trail.then(Task::Import(file), process));
        }
        let has_a_value = preloads || is_among(flag, value_flags) || is_a_shell && has('o');
        words = rest.get(usize::from(has_a_value && attached.is_none())..).unwrap_or_default();
    }
    match words.first().filter(|script| !is_among(script, "- -s /dev/stdin")) {
        Some(script) if word::file_behind(script).is_some() => {
            trail.then(Task::Code { language, text: script.clone(), arguments: vec![] }, process)
        }
        Some(_) if name == "deno" && is_among(&words[0], "fmt lint test check") => {}
        Some(_) => follow_script(trail, language, words, process),
        None => input.iter().cloned().for_each(|text| {
            trail.then(Task::Code { language, text, arguments: Vec::new() }, process)
        }),
    }
}

fn follow_script(trail: &mut Trail, language: Language, words: &[String], process: &Process) {
    if trail.run(words, Some(language), process) {
        return;
    }
    // A folder stands for its entry point, and Node.js adds a missing extension.
    let files = match language {
        Language::JavaScript => javascript::script(trail.repo, &words[0], process),
        Language::Python => trail.repo.files(&format!("{}/__main__.py", words[0]), process),
        _ => Vec::new(),
    };
    if files.is_empty() {
        trail.give_up(&words[0], process);
    }
    files.into_iter().for_each(|file| trail.then(Task::run(file), process));
}

/// `python -m`. A module that is not the project's is a tool, such as `pytest`.
pub fn follow_module(trail: &mut Trail, words: &[String], process: &Process) {
    let Some(module) = words.first() else { return };
    let files = python::module(trail.repo, &format!("{module}.__main__"), process);
    if files.is_empty() {
        trail.then(Task::command(words), process);
    }
    let process = Process { script: None, ..process.clone() };
    files.into_iter().for_each(|file| trail.then(Task::Import(file), &process));
}

/// `uvicorn app.main:app`.
pub fn follow_app(trail: &mut Trail, words: &[String], process: &Process) {
    let modules = words.iter().filter_map(|word| Some(word.split_once(':')?.0));
    for file in modules.flat_map(|name| python::module(trail.repo, name, process)) {
        trail.then(Task::Import(file), process);
    }
}

/// Returns whether `pyproject.toml` defines a command of this name.
pub fn follow_entry_point(trail: &mut Trail, name: &str, process: &Process) -> bool {
    let Some(file) = trail.repo.nearest(&process.folder, "pyproject.toml") else { return false };
    let project = trail.repo.text(&file).as_deref().and_then(|text| config::toml(text).ok());
    let tables = project.iter().flat_map(|project| project.descendants());
    let Some(target) = tables.filter_map(|table| table.get("scripts")?.text_of(name)).next() else {
        return false;
    };
    if let Some(within) = trail.enter_part(&file, [name, target], process)
        && trail.is_new(&file, &[name.to_owned()], process)
    {
        let within = within.within(paths::parent(&file).to_owned());
        match target.split_once(':').filter(|_| !target.contains(' ')) {
            Some((module, _)) => follow_module(trail, &[module.to_owned()], &within),
            None => trail.then(Task::shell(target.to_owned()), &within),
        }
    }
    true
}

pub fn follow_go(trail: &mut Trail, arguments: &[String], process: &Process) {
    let mut arguments = arguments.to_vec();
    let process = &trail.repo.moved_by(&mut arguments, "-C", process);
    let rest = match arguments.split_first().map(|(it, rest)| (it.as_str(), rest)) {
        Some(("run", rest)) => rest,
        // What is built under a name is there to be run.
        Some(("build", rest))
            if rest.array_windows().any(|[a, b]| a == "-o" && b != "/dev/null") =>
        {
            rest
        }
        Some(("generate" | "tool", _)) => {
            return trail.give_up(&format!("go {}", arguments.join(" ")), process);
        }
        _ => return,
    };
    let operands = after_flags(rest, "-tags -ldflags -gcflags -mod -modfile -exec -o");
    let Some(first) = operands.first() else { return };
    let named = operands.iter().take_while(|operand| operand.ends_with(".go"));
    let mut files = Vec::from_iter(named.flat_map(|file| trail.repo.files(file, process)));
    let folders = trail.repo.folders(first, process).into_iter().take(1);
    files.extend(folders.flat_map(|folder| go::files_in(trail.repo, &folder)));
    files.extend(go::package(trail.repo, &process.folder, first));
    if files.is_empty() && !first.contains('@') {
        trail.give_up(&format!("go run {first}"), process);
    }
    files.into_iter().for_each(|file| trail.then(Task::Import(file), process));
}
