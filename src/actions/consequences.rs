//! Asks the hosts again after an action, so that we report what happened and not what we meant.

use super::{Action, Target};
use crate::env::Env;
use crate::hosts::shared::Verdict;
use crate::model::Status;
use crate::resolver::{Options, discover};
use crate::text::excerpt;
use std::collections::HashMap;

pub fn describe(env: &Env, options: &Options, action: &Action, targets: &[Target]) -> Vec<String> {
    let mut notes = Vec::new();
    if matches!(action, Action::Approve | Action::ApproveAuthor(_)) {
        let off = targets.iter().filter(|target| target.item.status() == Status::Disabled);
        return off
            .map(|target| {
                format!("{} stays disabled until you enable it.", excerpt(&target.item.name))
            })
            .collect();
    }
    let discovery = discover(env, &Options { host: None, ..options.clone() });
    let mut at_place: HashMap<&str, Vec<&Verdict>> = HashMap::new();
    let mut loaded_as: HashMap<(Option<&str>, &str), Vec<&Verdict>> = HashMap::new();
    for item in &discovery.found {
        item.places
            .iter()
            .for_each(|place| at_place.entry(place).or_default().extend(&item.verdicts));
        for verdict in item.verdicts.iter().filter(|verdict| verdict.status.loads()) {
            loaded_as.entry((verdict.host, &verdict.name)).or_default().push(verdict);
        }
    }
    for Target { item, .. } in targets {
        let name = excerpt(&item.name);
        let verdicts: Vec<&Verdict> = item
            .places
            .iter()
            .filter_map(|place| at_place.get(&**place))
            .flatten()
            .copied()
            .collect();
        if *action == Action::Enable {
            let asked = verdicts.iter().filter(|verdict| {
                !verdict.status.loads()
                    && (options.host.is_none() || verdict.host == options.host.as_deref())
            });
            let asked = asked.filter(|verdict| {
                discovery.is_in_use(verdict.host)
                    || verdict.status == Status::Disabled
                    || options.host.is_some()
            });
            notes.extend(asked.map(|verdict| {
                format!(
                    "For {}, {name} is {}. {}",
                    verdict.host_name(),
                    verdict.status,
                    verdict.reason
                )
            }));
            continue;
        }
        let in_reach = verdicts.iter().filter(|verdict| {
            !matches!(verdict.status, Status::Disabled | Status::Invalid | Status::Unloaded)
        });
        notes.extend(in_reach.map(|verdict| match verdict.status.loads() {
            true => format!(
                "{} still loads {name}, from {}.",
                verdict.host_name(),
                verdict.location(env)
            ),
            false => {
                format!(
                    "{} can still reach {name}, where it is {}.",
                    verdict.host_name(),
                    verdict.status
                )
            }
        }));
        for before in item.verdicts.iter().filter(|verdict| verdict.status.loads()) {
            let is_off = !verdicts
                .iter()
                .any(|verdict| verdict.host == before.host && verdict.status.loads());
            let replacements = loaded_as
                .get(&(before.host, &before.name))
                .into_iter()
                .flatten()
                .filter(|_| is_off);
            notes.extend(replacements.map(|replacement| {
                format!(
                    "For {}, {} takes over.",
                    replacement.host_name(),
                    replacement.location(env)
                )
            }));
        }
    }
    let mut seen = std::collections::HashSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    notes
}
