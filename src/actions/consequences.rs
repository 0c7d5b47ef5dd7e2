//! Asks the hosts again after an action, so that we report what happened and not what we meant.

use super::{Action, Target};
use crate::files::Env;
use crate::hosts::Verdict;
use crate::model::Status;
use crate::resolver::{Discovery, Ignored, Options, discover};
use crate::text::excerpt;
use std::collections::{HashMap, HashSet};

pub fn describe(env: &Env, options: &Options, action: &Action, targets: &[Target]) -> Vec<String> {
    if matches!(
        action,
        Action::Approve | Action::ApproveAuthor(_) | Action::AcceptUnread | Action::Forget
    ) {
        let disabled =
            targets.iter().filter(|target| target.item.found.status() == Status::Disabled);
        let names = disabled.map(|target| excerpt(target.item.name()));
        return names.map(|name| format!("{name} stays disabled until you enable it.")).collect();
    }
    let discovery =
        discover(env, &Options { host: None, base: None, ..options.with(Ignored::Skip) });
    let mut at_place: HashMap<&str, Vec<&Verdict>> = HashMap::new();
    let mut loaded_as: HashMap<(Option<&str>, &str), Vec<&Verdict>> = HashMap::new();
    for found in &discovery.found {
        for place in &found.keys.places {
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
        let name = excerpt(item.name());
        let verdicts_now =
            || item.found.keys.places.iter().filter_map(|place| at_place.get(&**place)).flatten();
        if *action == Action::Enable {
            for now in verdicts_now().filter(|now| !now.status.loads()) {
                let is_asked_about = match &options.host {
                    Some(asked) => asked == now.host_name(),
                    None => discovery.is_in_use(now.host) || now.status == Status::Disabled,
                };
                notes.extend(is_asked_about.then(|| {
                    format!("For {}, {name} is {}. {}", now.host_name(), now.status, now.reason)
                }));
            }
        } else {
            notes.extend(what_still_reaches(
                &discovery,
                &name,
                &verdicts_now().copied().collect::<Vec<_>>(),
            ));
        }
        for before in item
            .found
            .verdicts
            .iter()
            .filter(|verdict| verdict.status.loads() && discovery.leads_with(verdict.host))
        {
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

/// The user's own agents come first, and the others share one sentence.
fn what_still_reaches(discovery: &Discovery, name: &str, verdicts: &[&Verdict]) -> Vec<String> {
    let within_reach = verdicts
        .iter()
        .filter(|now| !matches!(now.status, Status::Disabled | Status::Invalid | Status::Unloaded));
    let (users, others): (Vec<&&Verdict>, Vec<_>) =
        within_reach.partition(|now| discovery.leads_with(now.host));
    let describe = |now: &&&Verdict| match now.status {
        status if status.loads() && now.location(&discovery.env) == name => {
            format!("{} can still load {name}.", now.host_name())
        }
        status if status.loads() => format!(
            "{} still loads {name}, from {}.",
            now.host_name(),
            now.location(&discovery.env)
        ),
        status => format!("{} can still reach {name}, where it is {status}.", now.host_name()),
    };
    let mut notes: Vec<String> = users.iter().map(describe).collect();
    if !others.is_empty() {
        notes.extend((users.is_empty()).then(|| format!("None of your agents loads {name} now.")));
        let hosts: std::collections::BTreeSet<&str> =
            others.iter().map(|now| now.host_name()).collect();
        notes.push(format!(
            "It is still within reach of {}, which you do not seem to use.",
            Vec::from_iter(hosts).join(", ")
        ));
    }
    notes
}
