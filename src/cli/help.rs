//! `--help` leads with the few commands that a new user needs. `skillvet help` has them all.

use super::args::Args;
use crate::files::{Env, Tree};
use crate::hosts::{self, WITH_A_PROMPT, chroxy};
use clap::{Arg, Command, CommandFactory};

const USAGE: &str =
    "skillvet [DIR]      Browse a repo, and decide with one key\n       skillvet COMMAND";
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
    let more = format!("More commands, each with its --help: {}.", more.join(", "));
    let only_the_usual = |arg: Arg| match arg.get_id().as_str() {
        "provider" | "author" => arg.hide(!has_chroxy),
        "everything" => arg.hide(true),
        _ => arg,
    };
    let shown = |command: Command| {
        let is_first = FIRST.contains(&command.get_name());
        command.hide(!is_first).mut_args(only_the_usual)
    };
    // `skillvet help` is then no command of this one, and gets the whole help.
    let command = command.disable_help_subcommand(true).override_usage(USAGE).after_help(more);
    command.mut_arg("open", |arg| arg.hide(true)).mut_args(only_the_usual).mut_subcommands(shown)
}
