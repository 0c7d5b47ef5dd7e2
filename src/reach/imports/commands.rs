//! The commands that a program starts, pieced together from its strings.

use crate::reach::task::Task;
use crate::text::pattern;
use regex::Regex;
use std::sync::LazyLock;

const STARTERS: &str = "subprocess.run( subprocess.call( subprocess.check_call( subprocess.check_output( Popen( os.system( os.popen( exec( execSync( execFile( execFileSync( spawn( spawnSync( execa( execaSync( exec.Command( exec.CommandContext( $`";
/// After these, a program starts commands under a name that we do not know.
const RENAMERS: [&str; 2] = ["from subprocess import", "promisify("];
/// How a program names the interpreter that runs it.
const OWN_INTERPRETER: [(&str, &str); 2] = [("sys.executable", "python3"), ("execPath", "node")];
const LONGEST_CALL: usize = 400;
const MOST_CALLS: usize = 200;

static STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[^"\n]*"|'[^'\n]*'|`[^`]*`"#));

static FOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"cwd\s*[=:]\s*["']([\w./-]+)["']"#));

/// A string or a list that is assigned or passed, and starts with a program that runs scripts.
static HELD_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    let runner = "(?:make|just|npm|pnpm|yarn|bun|uv)";
    let (line, list) = (r#" [^"'`\n]*["'`]"#, r#"["'](?:\s*,\s*["'][^"'\n]*["'])+"#);
    pattern(&format!(r#"(?-u:[=(]\s*\[?\s*)(["'`]{runner}(?:{line}|{list}))"#))
});

pub fn strings_in(text: &str) -> impl Iterator<Item = &str> {
    STRING.find_iter(text).map(|found| &text[found.start() + 1..found.end() - 1])
}

pub fn started_by(text: &str) -> Vec<Task> {
    let (mut lines, mut is_indirect) = (Vec::new(), RENAMERS.iter().any(|it| text.contains(it)));
    for starter in STARTERS.split(' ') {
        for (at, _) in text.match_indices(starter).take(MOST_CALLS) {
            let start = at + starter.trim_end_matches('`').len();
            let call = &text[start..text.floor_char_boundary(start + LONGEST_CALL)];
            lines.push(command_line(call, starter.ends_with('`')));
            is_indirect |= call.trim_start().starts_with(|c: char| c.is_alphabetic());
        }
    }
    // The command is in a variable, or goes through a helper, so any that the text holds may be it.
    if is_indirect {
        let held = HELD_COMMAND.captures_iter(text).take(MOST_CALLS);
        lines.extend(held.map(|found| Vec::from_iter(strings_in(&found[1])).join(" ")));
    }
    lines.iter().map(|line| Task::Guess(line.replace("${", "{").replace('{', "${"))).collect()
}

/// `call` starts with its arguments.
fn command_line(call: &str, is_one_string: bool) -> String {
    let in_brackets = call.split(')').next().unwrap_or(call);
    let arguments = in_brackets.split(']').next().unwrap_or(call);
    let first = arguments.split([',', '"', '\'', '`']).next().unwrap_or_default();
    let own = OWN_INTERPRETER.iter().find(|(name, _)| first.contains(name)).map(|it| it.1);
    let strings = strings_in(arguments).take(if is_one_string { 1 } else { usize::MAX });
    let line = Vec::from_iter(own.into_iter().chain(strings)).join(" ");
    match FOLDER.captures(in_brackets).filter(|_| !line.is_empty()) {
        Some(folder) => format!("cd {}; {line}", &folder[1]),
        None => line,
    }
}
