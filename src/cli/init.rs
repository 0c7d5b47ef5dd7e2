//! `init`: shell functions that put the gate before each agent.

use super::args::Shell;
use crate::files::Env;
use crate::files::{FileType, Tree, platform};
use crate::hosts;
use crate::hosts::Host;
use crate::text::is_among;

/// Only the shell knows the user's functions and aliases, so it hands each back to be wrapped.
/// Aliases are off meanwhile, or a function's body would expand them a second time.
const BASH: &str = r#"for _skillvet in AGENTS; do
  if declare -F "$_skillvet" >/dev/null; then
    if shopt -q expand_aliases; then _skillvet_aliases=-s; else _skillvet_aliases=-u; fi
    shopt -u expand_aliases
    eval "$(declare -f "$_skillvet" | command skillvet init bash --function "$_skillvet")"
    shopt "$_skillvet_aliases" expand_aliases
  fi
  if alias "$_skillvet" >/dev/null 2>&1; then
    eval "$(alias "$_skillvet" | command skillvet init bash --alias "$_skillvet")"
  fi
done
unset _skillvet _skillvet_aliases
"#;

const ZSH: &str = r#"for _skillvet in AGENTS; do
  if (( ${+functions[$_skillvet]} )); then () {
    setopt local_options no_aliases
    autoload +X "$_skillvet" 2>/dev/null || true
    eval "$(typeset -f "$_skillvet" | command skillvet init zsh --function "$_skillvet")"
  }; fi
  if (( ${+aliases[$_skillvet]} )); then
    eval "$(print -r -- "${aliases[$_skillvet]}" | command skillvet init zsh --alias "$_skillvet")"
  fi
done
unset _skillvet
"#;

/// In fish an alias is a function.
const FISH: &str = r#"for _skillvet in AGENTS
  if functions -q $_skillvet
    functions $_skillvet | command skillvet init fish --function $_skillvet | source
  end
end
set -e _skillvet
"#;

/// With the word `function`, the shell does not expand the name that it defines.
const PLAIN: &str = r#"typeset -f AGENT >/dev/null ||
function AGENT { command skillvet run -- AGENT "$@"; }
"#;

const PLAIN_IN_FISH: &str = r#"functions -q AGENT; or \
function AGENT --description 'Review, then start AGENT'
  command skillvet run -- AGENT $argv
end
"#;

pub fn script(shell: Shell) -> String {
    let (wrap_the_users, template) = match shell {
        Shell::Bash => (BASH, PLAIN),
        Shell::Zsh => (ZSH, PLAIN),
        Shell::Fish => (FISH, PLAIN_IN_FISH),
    };
    // Other programs are called `amp` or `pi` too.
    let env = Env::capture("/").ok();
    let is_installed =
        |host: &Host| env.as_ref().is_some_and(|env| host.is_installed(env, &Tree::disk()));
    let hosts = hosts::ALL.iter().filter(|host| !host.is_from_a_table() || is_installed(host));
    let agents =
        hosts.flat_map(|host| host.command_names()).filter(|it| !is_among(it, hosts::EDITORS));
    let agents = Vec::from_iter(agents.copied());
    let on_path = agents.iter().filter(|agent| is_on_path(agent));
    let functions: String = on_path.map(|agent| template.replace("AGENT", agent)).collect();
    wrap_the_users.replace("AGENTS", &agents.join(" ")) + &functions
}

fn is_on_path(command: &str) -> bool {
    let (disk, path) = (Tree::disk(), std::env::var_os("PATH").unwrap_or_default());
    let mut files =
        std::env::split_paths(&path).filter_map(|folder| disk.stat(&folder.join(command)).ok());
    files.any(|file| file.file_type == FileType::File && file.executable)
        || platform::is_found_by_extension(command)
}
