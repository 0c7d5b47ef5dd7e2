//! `run`: changes the agent's command line so that it skips what the user refused.

use super::Output;
use crate::files::{path_text, paths, platform, write};
use crate::hosts::{self, Host, Refused, Scan, Start, launch};
use crate::model::{Kind, Status};
use crate::resolver::{Discovery, Found};
use crate::text::some_of;
use anyhow::{Context, Result, bail};
use std::ffi::OsString;
use std::sync::Arc;

/// A command, and the variables that it gains.
pub struct CommandLine {
    pub words: Vec<OsString>,
    pub variables: Vec<(&'static str, String)>,
}

/// The settings that one agent reads here, and to which the user has said no in some way.
fn refused_for<'a>(discovery: &'a Discovery, host: &Host) -> Vec<&'a Arc<Found>> {
    let was_refused = |found: &Found| {
        let mut places =
            found.keys.where_rejections_lie().map(|key| discovery.decisions.place(key));
        !found.refusals.is_empty() || places.any(|place| place.rejected_at.is_some())
    };
    let is_read =
        |found: &Found| found.verdicts_of(Some(host.id)).any(|it| it.status != Status::Unloaded);
    let settings = discovery.found.iter().filter(|found| found.kind() == Kind::Settings);
    settings.filter(|found| is_read(found) && was_refused(found)).collect()
}

/// `can_be_changed` is false where the user's own wrapper starts the agent after us.
pub fn without_refused_parts(
    discovery: &Discovery,
    command: &[OsString],
    can_be_changed: bool,
) -> Result<CommandLine> {
    let mut line = CommandLine { words: command.to_vec(), variables: Vec::new() };
    let named = launch::agent_within(command);
    let asked_for = discovery.options.host.as_deref().and_then(hosts::by_id);
    let certain = named.map(|(_, host)| host).or(asked_for);
    let in_use = hosts::ALL.iter().copied().filter(|host| discovery.is_in_use(Some(host.id)));
    for host in certain.map_or_else(|| in_use.collect(), |host| vec![host]) {
        let all = refused_for(discovery, host);
        if all.is_empty() {
            continue;
        }
        let position = named.filter(|_| can_be_changed).map(|(at, _)| at + 1);
        let given = position.map_or(&[][..], |at| &command[at..]);
        let mut start = Start { arguments: given.to_vec(), ..Start::default() };
        let scan = Scan::new(&discovery.env, discovery.tree(), None);
        let refused: Vec<Refused> = all.iter().map(|found| found.as_refused()).collect();
        (host.refusing.start_without)(&scan, &refused, &mut start)
            .with_context(|| format!("cannot start {} without what you refused", host.id))?;

        let is_lost = position.is_none() && !start.arguments.is_empty()
            || !can_be_changed && !start.variables.is_empty();
        let loaded = still_loaded(&all, host, is_lost);
        match (loaded.is_empty(), certain.is_some()) {
            (false, true) => bail!(
                "{} would still load {}, which you refused; reject the whole file, or `skillvet forget` that part",
                host.id,
                some_of(&loaded, 3)
            ),
            (false, false) => warn(&format!(
                "if this starts {}, it still loads {}.",
                host.id,
                some_of(&loaded, 3)
            ))?,
            _ if is_lost => warn(&format!(
                "this command cannot hand {} the rest of what you set aside.",
                host.id
            ))?,
            _ => {}
        }
        if let Some(at) = position {
            line.words.splice(at.., start.arguments);
            start.file.iter().try_for_each(|(file, text)| {
                platform::create_private_folder(paths::parent(file))
                    .and_then(|()| {
                        write::commit(write::stage_replacement(file, text.as_bytes())?, file)
                    })
                    .with_context(|| format!("cannot write {}", path_text(file)))
            })?;
        }
        line.variables.extend(start.variables);
    }
    Ok(line)
}

/// The ids of the refused parts that the agent would load. `is_lost` says that it gets no switch from us.
fn still_loaded(all: &[&Arc<Found>], host: &Host, is_lost: bool) -> Vec<String> {
    let of_one = |found: &&Arc<Found>| {
        let verdict = found.verdicts_of(Some(host.id)).find(|verdict| verdict.off.is_none());
        let names = match verdict {
            Some(_) if is_lost => found.refusals.parts.keys().collect(),
            Some(verdict) => found.cannot_be_skipped(verdict),
            None => Vec::new(),
        };
        Vec::from_iter(names.into_iter().map(|name| found.id_of(name)))
    };
    all.iter().flat_map(of_one).collect()
}

fn warn(text: &str) -> Result<()> {
    Ok(Output::stderr().say_all(&[format!("skillvet: {text}")])?)
}
