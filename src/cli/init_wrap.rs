//! Puts the gate into a user's own function or alias, which stays as it is otherwise.
//! Each returns shell code that defines it anew, or nothing if it is guarded already.

use super::args::Shell;
use super::run::MARK;
use crate::hosts::launch::agent_called;
use crate::text::pattern;

const RUN: &str = "command skillvet run";
/// How a function passes on all its arguments.
const ALL_ARGUMENTS: [&str; 4] = ["$@", "${@", "$*", "$argv"];

/// `definition` is as the shell prints it.
pub fn function(shell: Shell, agent: &str, definition: &str) -> String {
    let (head, rest) = match shell {
        Shell::Fish => {
            let from_the_head = definition.lines().skip_while(|line| line.starts_with('#'));
            let lines = Vec::from_iter(from_the_head);
            let Some((head, rest)) = lines.split_first() else { return String::new() };
            ((*head).to_owned(), rest.join("\n"))
        }
        Shell::Bash | Shell::Zsh => {
            let Some((_, rest)) = definition.split_once('{') else { return String::new() };
            (format!("function {agent} {{"), rest.to_owned())
        }
    };
    guarded(shell, agent, &rest).map(|rest| format!("{head}\n{rest}\n")).unwrap_or_default()
}

/// The alias comes to stand for a function that holds its text.
pub fn alias(shell: Shell, agent: &str, definition: &str) -> String {
    let text = match shell {
        Shell::Bash => {
            let words = shell_words::split(definition).unwrap_or_default();
            words.last().and_then(|word| word.split_once('=')).map(|(_, text)| text.to_owned())
        }
        _ => Some(definition.trim_end().to_owned()),
    };
    let name = format!("_skillvet_{agent}");
    let Some(text) = text.filter(|text| *text != name && !ends_in_the_function(agent, text)) else {
        return String::new();
    };
    let Some(body) = guarded(shell, agent, &format!("{text} \"$@\"\n}}")) else {
        return String::new();
    };
    // The alias is gone while the text is parsed, or a mention of the agent would call it again.
    let define = format!("function {name} {{\n{body}");
    format!("unalias {agent}\neval {}\nalias {agent}={name}\n", shell_words::quote(&define))
}

/// As `cd work && A=1 claude --continue` does: the shell then calls the guarded function.
fn ends_in_the_function(agent: &str, alias: &str) -> bool {
    let last = alias.rsplit([';', '&', '|']).next().unwrap_or_default();
    let words = shell_words::split(last).unwrap_or_default();
    words.iter().find(|word| !is_an_assignment(word)).is_some_and(|word| word == agent)
}

fn is_an_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

/// `body` ends with the line that closes it. `None` if it needs no change.
fn guarded(shell: Shell, agent: &str, body: &str) -> Option<String> {
    let (call, gated) = (format!("command {agent} "), format!("{RUN} -- {agent} "));
    let (arguments, mark) = match shell {
        Shell::Fish => ("$argv", format!("set -lx {MARK} 1")),
        Shell::Bash | Shell::Zsh => ("\"$@\"", format!("local -x {MARK}=1")),
    };
    let code = Vec::from_iter(
        body.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')),
    );
    if code.iter().any(|line| line.contains("skillvet run ")) {
        return None;
    }
    // There the gate sees the folder, the variables and the arguments that the agent gets.
    let gated_body = body.replace(&call, &gated);
    let may_start_it_otherwise = |line: &&str| {
        let passes_arguments = ALL_ARGUMENTS.iter().any(|all| line.contains(all));
        line.replace(&call, "").contains(agent) || passes_arguments && !line.contains(&call)
    };
    if code.iter().any(|line| line.contains(&call)) && !code.iter().any(may_start_it_otherwise) {
        return Some(gated_body);
    }
    let command = match code[..] {
        [only, "}" | "end"] if is_a_plain_command(only, arguments) => {
            format!(
                "{}{only}",
                if only.split(' ').next().is_some_and(is_an_assignment) { "env " } else { "" }
            )
        }
        _ => format!("{agent} {arguments}"),
    };
    let host = agent_called(&agent.into())?.id;
    let review = format!("{RUN} --review-only --host {host} -- {command} || return");
    let body = reviewed_after_each_move(shell, agent, &gated_body, &review);
    Some(format!("{review}\n{mark}\n{body}"))
}

/// The agent reads the folder that the function has moved to by then.
fn reviewed_after_each_move(shell: Shell, agent: &str, body: &str, review: &str) -> String {
    let piece = r#""(?:\$\([^)]*\)|\\.|[^"])*"|'[^']*'|\$?\([^)]*\)|\\.|>&|&>"#;
    let word = format!(r#"(?:{piece}|[^\s;&|)#])(?:{piece}|[^\s;&|)])*"#);
    let start = r"(?m)(?:^|[;&|({]|\b(?:if|then|else|and|or) )[ \t]*(?:builtin )?";
    let moves = pattern(&format!(r"{start}(?:cd|pushd)(?: +{word})+"));
    let last_start = ALL_ARGUMENTS.iter().chain([&agent]).flat_map(|it| body.rfind(it)).max();
    let then_review = |found: &regex::Captures| {
        let (text, end) = (&found[0], found.get_match().end());
        let line = body[..end].rsplit('\n').next().unwrap_or_default();
        let is_open = line.matches('(').count() > line.matches(')').count();
        let is_only_text = shell_words::split(line).is_err()
            || is_open && (matches!(shell, Shell::Fish) || line.contains("$("));
        match shell {
            _ if is_only_text || last_start.is_some_and(|at| at < end - text.len()) => {
                text.to_owned()
            }
            Shell::Fish => format!("{text} && begin; {review}; end"),
            Shell::Bash | Shell::Zsh => format!("{text} && {{ {review}; }}"),
        }
    };
    moves.replace_all(body, then_review).into_owned()
}

/// Whether its words can be expanded once more, for the gate, without running anything.
fn is_a_plain_command(line: &str, arguments: &str) -> bool {
    line.ends_with(arguments) && !line.contains([';', '&', '|', '<', '>', '(', '`', '#'])
}
