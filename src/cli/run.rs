//! `run`: the gate. It is a launcher because a repo can switch off an agent's own hooks.

use super::check::against_decisions;
use super::check_output::write_text;
use super::decide::set_aside_again;
use super::{Invocation, NEEDS_REVIEW, Output, flag_to_work_in, killed_by};
use crate::files::{Env, Tree, path_text, platform};
use crate::hosts::launch;
use crate::resolver::{Counting, Ignored, Options};
use crate::tui::{Ending, Purpose, Session};
use anyhow::{Context, Result, bail};
use std::collections::HashSet;
use std::ffi::OsString;

/// Set for whatever `run` starts.
pub const MARK: &str = "SKILLVET_RUN";

impl Invocation {
    pub(super) fn run(&mut self, command: &[OsString]) -> Result<u8> {
        let only_asks = matches!(command, [_, flag] if flag == "--version" || flag == "--help");
        if !only_asks && let Some(status) = self.hold_until_reviewed(command)? {
            return Ok(status);
        }
        let mut agent = platform::command(&command[0]);
        agent.args(&command[1..]).env(MARK, "1");
        if !self.flags.is_empty() {
            agent.current_dir(&self.env.cwd).env("PWD", &self.env.cwd);
        }
        Err(platform::become_command(&mut agent))
            .with_context(|| format!("cannot start {}", path_text(&command[0])))
    }

    /// Returns an exit status if the command must not start. Its last step is always a fresh check.
    fn hold_until_reviewed(&self, command: &[OsString]) -> Result<Option<u8>> {
        let can_ask = self.is_at_a_terminal();
        let launch = launch::read(Tree::disk(), &self.env, command, self.options.host.as_deref())?;
        if let Some(flag) = launch.creates_a_folder.filter(|_| !can_ask) {
            bail!(
                "`{flag}` starts the agent in a folder that does not exist yet; create it and run skillvet there"
            );
        }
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
        while let Some(mut result) = places.iter().map(check).find(|result| !result.passes()) {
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
                    Ending::Signal(number) => return Ok(Some(killed_by(number))),
                    Ending::Quit => result = check(env),
                }
            }
            drop(session);
            let mut errors = Output::stderr();
            write_text(&mut errors, &result)?;
            errors.say("The command was not started.")?;
            return Ok(Some(NEEDS_REVIEW));
        }
        if let Some(flag) = launch.creates_a_folder {
            let question = format!(
                "Nothing in this checkout needs review. But `{flag}` starts the agent in a new folder, whose files may differ and were not checked. Start it?"
            );
            if !session.map_or_else(Session::open, Ok)?.confirm(&question)? {
                Output::stderr().say("The command was not started.")?;
                return Ok(Some(NEEDS_REVIEW));
            }
        }
        Ok(None)
    }
}
