//! `init`: shell functions that put the gate before each agent on PATH.

use super::args::Shell;
use crate::files::Env;
use crate::files::{FileType, Tree, platform};
use crate::hosts;
use crate::hosts::Host;
use crate::text::is_among;

/// An alias that only adds arguments expands to the function, so it stays. Any other would go
/// around it. With the word `function`, the shell does not expand the name that it defines.
const BASH_AND_ZSH: &str = r#"if alias AGENT >/dev/null 2>&1; then
  case "$(alias AGENT)" in
    *"AGENT='AGENT "*) ;;
    *"skillvet run "*"-- AGENT'") unalias AGENT ;;
    *) unalias AGENT; echo 'skillvet: replaced your alias AGENT' >&2 ;;
  esac
fi
function AGENT { command skillvet run -- AGENT "$@"; }
"#;

/// In fish an alias is a function, so the new one takes its place.
const FISH: &str = r#"if functions -q AGENT; and not functions AGENT | string match -qr 'skillvet run .*-- AGENT \$argv'
  echo 'skillvet: replaced your alias AGENT' >&2
end
function AGENT --description 'Review, then start AGENT'
  command skillvet run -- AGENT $argv
end
"#;

pub fn script(shell: Shell) -> String {
    let template = match shell {
        Shell::Bash | Shell::Zsh => BASH_AND_ZSH,
        Shell::Fish => FISH,
    };
    // Other programs are called `amp` or `pi` too.
    let env = Env::capture("/").ok();
    let is_installed =
        |host: &Host| env.as_ref().is_some_and(|env| host.is_installed(env, &Tree::disk()));
    let hosts = hosts::ALL.iter().filter(|host| !host.is_from_a_table() || is_installed(host));
    let agents =
        hosts.flat_map(|host| host.command_names()).filter(|it| !is_among(it, hosts::EDITORS));
    agents.filter(|agent| is_on_path(agent)).map(|agent| template.replace("AGENT", agent)).collect()
}

fn is_on_path(command: &str) -> bool {
    let (disk, path) = (Tree::disk(), std::env::var_os("PATH").unwrap_or_default());
    let mut files =
        std::env::split_paths(&path).filter_map(|folder| disk.stat(&folder.join(command)).ok());
    files.any(|file| file.file_type == FileType::File && file.executable)
        || platform::is_found_by_extension(command)
}
