//! `--help` leads with the few commands that a new user needs. The manual page has them all.

use super::args::Args;
use crate::files::{Env, Tree};
use crate::hosts::{self, WITH_A_PROMPT, chroxy};
use clap::{Arg, Command, CommandFactory};

const FIRST: [&str; 6] = ["status", "approve", "reject", "undo", "check", "init"];

/// Whether the user has the agent, or the project has its folder.
fn has_a_sign_of(id: &str) -> bool {
    let (Ok(env), Some(host)) = (Env::capture("."), hosts::by_id(id)) else {
        return false;
    };
    let (disk, own_folder) = (Tree::disk(), host.own_folders.first());
    host.is_installed(&env, &disk)
        || own_folder.is_some_and(|folder| disk.is_folder(&env.project().join(folder)))
}

/// The same command line, as help should show it here.
pub fn command() -> Command {
    let (has_chroxy, has_a_prompt) =
        (has_a_sign_of(chroxy::ID), WITH_A_PROMPT.into_iter().any(has_a_sign_of));
    let is_worth_naming = |name: &&str| match *name {
        "serve" => has_chroxy,
        "prompt" => has_a_prompt,
        name => !FIRST.contains(&name),
    };
    let command = Args::command();
    let more =
        Vec::from_iter(command.get_subcommands().map(Command::get_name).filter(is_worth_naming));
    let ending = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let ending = format!("More commands, each with its --help: {}.\n{ending}", more.join(", "));
    let without_chroxy = |arg: Arg| match arg.get_id().as_str() {
        "provider" | "author" => arg.hide(!has_chroxy),
        _ => arg,
    };
    let shown = |command: Command| {
        let is_first = FIRST.contains(&command.get_name());
        command.hide(!is_first).mut_args(without_chroxy)
    };
    command.after_help(ending).mut_args(without_chroxy).mut_subcommands(shown)
}
