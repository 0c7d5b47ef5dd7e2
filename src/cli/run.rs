//! `run`: the gate. It is a launcher because a repo can switch off an agent's own hooks.

use super::check::against_decisions;
use super::check_output::write_text;
use super::decide::set_aside_again;
use super::run_refusals::{CommandLine, without_refused_parts};
use super::{FINE, Invocation, NEEDS_REVIEW, Output, flag_to_work_in, killed_by, run_worktree};
use crate::files::{Env, Tree, path_text, platform};
use crate::hosts::{self, Scan, launch};
use crate::resolver::Discovery;
use crate::resolver::{Counting, Ignored, Options};
use crate::tui::{Ending, Purpose, Session};
use anyhow::{Context, Result, bail};
use std::collections::HashSet;
use std::ffi::OsString;

/// Set for whatever `run` starts.
pub const MARK: &str = "SKILLVET_RUN";

enum Gate {
    /// With what was found where the agent starts.
    Open(Box<Discovery>),
    /// With the exit status.
    Shut(u8),
}

fn arguments_of(command: &[OsString]) -> Vec<String> {
    command[1..].iter().map(path_text).collect()
}

impl Invocation {
    pub(super) fn run(&mut self, command: &[OsString], review_only: bool) -> Result<u8> {
        let only_asks = matches!(command, [_, flag] if flag == "--version" || flag == "--help")
            || launch::agent_called(&command[0])
                .is_some_and(|agent| agent.starting.needs_no_check(&arguments_of(command)));
        let line = match (!only_asks).then(|| self.hold_until_reviewed(command)).transpose()? {
            Some(Gate::Shut(status)) => return Ok(status),
            Some(Gate::Open(discovery)) => {
                without_refused_parts(&discovery, command, !review_only)?
            }
            None => CommandLine { words: command.to_vec(), variables: Vec::new() },
        };
        if review_only {
            return Ok(FINE);
        }
        let mut agent = platform::command(&command[0]);
        agent.args(&line.words[1..]).envs(line.variables).env(MARK, "1");
        if !self.flags.is_empty() {
            agent.current_dir(&self.env.cwd).env("PWD", &self.env.cwd);
        }
        Err(platform::become_command(&mut agent))
            .with_context(|| format!("cannot start {}", path_text(&command[0])))
    }

    /// Its last step is always a fresh check.
    fn hold_until_reviewed(&self, command: &[OsString]) -> Result<Gate> {
        let can_ask = self.is_at_a_terminal();
        let launch = launch::read(Tree::disk(), &self.env, command, self.options.host.as_deref())?;
        let options = &Options {
            host: self.options.host.clone().or(launch.host.map(str::to_owned)),
            provider: launch.provider.or(self.options.provider.clone()),
            is_a_check: true,
            ..self.options.with(Ignored::Skip)
        };
        let check = |env: &Env| {
            let flags =
                if env.cwd == self.env.cwd { self.flags.clone() } else { flag_to_work_in(env) };
            against_decisions(env, options, Counting::Usual, &flags)
        };
        let (mut session, mut places, mut came_back) = (None, launch.places, HashSet::new());
        let (here, host) = (places[0].clone(), launch.host.or(options.host.as_deref()));
        let worktree = launch.creates_a_folder.and(host).and_then(hosts::by_id).and_then(|agent| {
            (agent.starting.worktree)(&Scan::new(&here, Tree::disk(), None), &arguments_of(command))
        });
        if let Some(existing) = worktree.as_ref().and_then(|worktree| worktree.existing.as_ref()) {
            places.push(here.moved_to(existing)?);
        }
        let mut where_it_starts = None;
        loop {
            let mut results = places.iter().map(check).enumerate();
            let shut = results.find_map(|(at, result)| match result.passes() {
                false => Some(result),
                true => {
                    if at == 0 && result.discovery.env.cwd == here.cwd {
                        where_it_starts = Some(result.discovery);
                    }
                    None
                }
            });
            let Some(mut result) = shut else { break };
            where_it_starts = None;
            if session.is_none() && set_aside_again(&result, &mut came_back)? {
                continue;
            }
            if can_ask && !result.notices.is_empty() {
                let open = session.take().map_or_else(Session::open, Ok)?;
                let env = &result.discovery.env;
                match session.insert(open).show(env, options, Purpose::Gate)? {
                    Ending::Cleared => continue,
                    Ending::StartOnce => {
                        let undecided = check(env).notices.into_iter().filter_map(|due| due.item);
                        crate::actions::log_start(env, &Vec::from_iter(undecided))?;
                        places.retain(|place| place.cwd != env.cwd);
                        continue;
                    }
                    Ending::Signal(number) => return Ok(Gate::Shut(killed_by(number))),
                    Ending::Quit => result = check(env),
                }
            }
            drop(session);
            let mut errors = Output::stderr();
            write_text(&mut errors, &result)?;
            errors.say("The command was not started.")?;
            return Ok(Gate::Shut(NEEDS_REVIEW));
        }
        if let Some(flag) = launch.creates_a_folder
            && let Some(doubt) =
                run_worktree::doubt(&here, host, worktree.as_ref().map(|it| &it.start))
        {
            if !can_ask {
                bail!(
                    "`{flag}` starts the agent in a folder that does not exist yet, and {doubt}; create it and run skillvet there"
                );
            }
            let question = format!(
                "`{flag}` starts the agent in a new folder, whose files may differ and were not checked: {doubt}. Start it?"
            );
            if !session.map_or_else(Session::open, Ok)?.confirm(&question)? {
                Output::stderr().say("The command was not started.")?;
                return Ok(Gate::Shut(NEEDS_REVIEW));
            }
        }
        Ok(Gate::Open(where_it_starts.unwrap_or_else(|| check(&here).discovery).into()))
    }
}
