//! Asks the hosts again after an action, so that we report what happened and not what we meant.

use super::{Action, Target};
use crate::env::Env;
use crate::hosts::shared::Verdict;
use crate::model::Status;
use crate::resolver::{Ignored, Options, discover};
use crate::text::excerpt;
use std::collections::{HashMap, HashSet};

pub fn describe(env: &Env, options: &Options, action: &Action, targets: &[Target]) -> Vec<String> {
    if matches!(action, Action::Approve | Action::ApproveAuthor(_) | Action::Forget) {
        let disabled = targets.iter().filter(|target| target.item.status() == Status::Disabled);
        let names = disabled.map(|target| excerpt(&target.item.name));
        return names.map(|name| format!("{name} stays disabled until you enable it.")).collect();
    }
    let discovery = discover(env, &Options { host: None, ..options.with(Ignored::Skip) });
    let mut at_place: HashMap<&str, Vec<&Verdict>> = HashMap::new();
    let mut loaded_as: HashMap<(Option<&str>, &str), Vec<&Verdict>> = HashMap::new();
    for found in &discovery.found {
        for place in &found.places {
            at_place.entry(place).or_default().extend(&found.verdicts);
        }
        for verdict in
            found.verdicts.iter().filter(|verdict| found.is_a_skill() && verdict.status.loads())
        {
            loaded_as.entry((verdict.host, &verdict.name)).or_default().push(verdict);
        }
    }
    let mut notes = Vec::new();
    for Target { item, .. } in targets {
        let name = excerpt(&item.name);
        let verdicts_now =
            || item.places.iter().filter_map(|place| at_place.get(&**place)).flatten();
        for now in verdicts_now() {
            let (host, status) = (now.host_name(), now.status);
            if *action == Action::Enable {
                let is_asked_about = match &options.host {
                    Some(asked) => asked == host,
                    None => discovery.is_in_use(now.host) || status == Status::Disabled,
                };
                if is_asked_about && !status.loads() {
                    notes.push(format!("For {host}, {name} is {status}. {}", now.reason));
                }
            } else if status.loads() {
                notes.push(format!("{host} still loads {name}, from {}.", now.location(env)));
            } else if !matches!(status, Status::Disabled | Status::Invalid | Status::Unloaded) {
                notes.push(format!("{host} can still reach {name}, where it is {status}."));
            }
        }
        for before in item.verdicts.iter().filter(|verdict| verdict.status.loads()) {
            if !verdicts_now().any(|now| now.host == before.host && now.status.loads()) {
                for next in loaded_as.get(&(before.host, &before.name)).into_iter().flatten() {
                    notes.push(format!(
                        "For {}, {} takes over.",
                        next.host_name(),
                        next.location(env)
                    ));
                }
            }
        }
    }
    let mut seen = HashSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    notes
}
