//! Asks the hosts again after an action, so that we report what happened and not what we meant.

use super::{Action, Target};
use crate::files::Env;
use crate::hosts::Verdict;
use crate::model::Status;
use crate::resolver::REFUSED;
use crate::resolver::{Discovery, Ignored, Options, discover, distinct};
use crate::text::shell_word;
use std::collections::{BTreeSet, HashMap};

pub fn describe(env: &Env, options: &Options, action: &Action, targets: &[Target]) -> Vec<String> {
    if !matches!(action, Action::Reject | Action::Disable | Action::Enable) {
        let disabled = targets.iter().filter(|target| target.found().status() == Status::Disabled);
        let names = disabled.map(Target::name);
        return names.map(|name| format!("{name} stays disabled until you enable it.")).collect();
    }
    let for_all_hosts = Options { host: None, base: None, ..options.with(Ignored::Skip) };
    let discovery = discover(env, &for_all_hosts);
    let mut at_place: HashMap<&str, Vec<&Verdict>> = HashMap::new();
    let mut loaded_as: HashMap<(Option<&str>, &str), Vec<&Verdict>> = HashMap::new();
    for found in &discovery.found {
        for place in &found.keys.places {
            at_place.entry(place).or_default().extend(&found.verdicts);
        }
        for verdict in &found.verdicts {
            if found.is_a_skill() && verdict.status.loads() {
                loaded_as.entry((verdict.host, &verdict.name)).or_default().push(verdict);
            }
        }
    }
    let is_asked_about = |now: &Verdict| match &options.host {
        Some(asked) => asked == now.host_name(),
        None => discovery.is_in_use(now.host) || now.status == Status::Disabled,
    };
    let mut notes = Vec::new();
    for target in targets {
        let (name, found) = (target.name(), target.found());
        let here = found.keys.places.iter().filter_map(|place| at_place.get(&**place));
        let verdicts_now: Vec<&Verdict> = here.flatten().copied().collect();
        if !target.parts.is_empty() {
            for now in verdicts_now.iter().filter(|now| discovery.leads_with(now.host)) {
                let told = now.caveats.iter().filter(|caveat| caveat.starts_with(REFUSED));
                let told = told.chain(now.is_switched_off().then_some(&now.reason));
                notes.extend(told.map(|sentence| format!("{}: {sentence}", now.host_name())));
            }
            continue;
        }
        if *action == Action::Enable {
            notes.extend(found.refusals.parts.keys().map(|part| {
                let id = found.id_of(part);
                format!(
                    "{id} stays refused. `skillvet forget {}` takes that back.",
                    shell_word(&id)
                )
            }));
            // An earlier copy may lie disabled beside the file.
            let is_off = |now: &Verdict| {
                verdicts_now.iter().all(|it| it.host != now.host || !it.status.loads())
            };
            for now in verdicts_now.iter().filter(|now| is_off(now) && is_asked_about(now)) {
                let (host, status) = (now.host_name(), now.status);
                notes.push(format!("For {host}, {name} is {status}. {}", now.reason));
            }
        } else {
            notes.extend(what_still_reaches(&discovery, &name, &verdicts_now));
        }
        let has_stopped_loading = |before: &&Verdict| {
            before.status.loads()
                && discovery.leads_with(before.host)
                && !verdicts_now.iter().any(|now| now.host == before.host && now.status.loads())
        };
        for before in found.verdicts.iter().filter(has_stopped_loading) {
            for next in loaded_as.get(&(before.host, &before.name)).into_iter().flatten() {
                notes.push(format!("For {}, {} takes over.", next.host_name(), next.location(env)));
            }
        }
    }
    distinct(notes.into_iter())
}

/// The user's own agents come first, and the others share one sentence.
fn what_still_reaches(discovery: &Discovery, name: &str, verdicts: &[&Verdict]) -> Vec<String> {
    let (mut notes, mut unused) = (Vec::new(), BTreeSet::new());
    for now in verdicts {
        let (host, place) = (now.host_name(), now.location(&discovery.env));
        match now.status {
            Status::Disabled | Status::Invalid | Status::Unloaded => {}
            _ if !discovery.leads_with(now.host) => _ = unused.insert(host),
            status if !status.loads() => {
                notes.push(format!("{host} can still reach {name}, where it is {status}."))
            }
            _ if place == name => notes.push(format!("{host} can still load {name}.")),
            _ => notes.push(format!("{host} still loads {name}, from {place}.")),
        }
    }
    if !unused.is_empty() {
        notes.extend(notes.is_empty().then(|| format!("None of your agents loads {name} now.")));
        let hosts = Vec::from_iter(unused).join(", ");
        notes.push(format!("It is still within reach of {hosts}, which you do not seem to use."));
    }
    notes
}
