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
        let off = targets.iter().filter(|target| target.skill.status() == Status::Disabled);
        return off
            .map(|target| {
                format!("{} stays disabled until you enable it.", excerpt(&target.skill.name))
            })
            .collect();
    }
    let catalog = discover(env, &Options { host: None, ..options.clone() });
    let mut at_place: HashMap<&str, Vec<&Verdict>> = HashMap::new();
    let mut loaded_as: HashMap<(Option<&str>, &str), Vec<&Verdict>> = HashMap::new();
    for skill in catalog.skills() {
        skill
            .places
            .iter()
            .for_each(|place| at_place.entry(place).or_default().extend(&skill.verdicts));
        for way in skill.verdicts.iter().filter(|way| way.status.loads()) {
            loaded_as.entry((way.host, &way.name)).or_default().push(way);
        }
    }
    for Target { skill, .. } in targets {
        let name = excerpt(&skill.name);
        let ways: Vec<&Verdict> = skill
            .places
            .iter()
            .filter_map(|place| at_place.get(&**place))
            .flatten()
            .copied()
            .collect();
        if *action == Action::Enable {
            let asked = ways.iter().filter(|way| {
                !way.status.loads()
                    && (options.host.is_none() || way.host == options.host.as_deref())
            });
            let asked = asked.filter(|way| {
                catalog.is_in_use(way.host)
                    || way.status == Status::Disabled
                    || options.host.is_some()
            });
            notes.extend(asked.map(|way| {
                format!("For {}, {name} is {}. {}", way.host_name(), way.status, way.reason)
            }));
            continue;
        }
        let in_reach = ways.iter().filter(|way| {
            !matches!(way.status, Status::Disabled | Status::Invalid | Status::Unloaded)
        });
        notes.extend(in_reach.map(|way| match way.status.loads() {
            true => format!("{} still loads {name}, from {}.", way.host_name(), way.location(env)),
            false => {
                format!("{} can still reach {name}, where it is {}.", way.host_name(), way.status)
            }
        }));
        for before in skill.verdicts.iter().filter(|way| way.status.loads()) {
            let is_off = !ways.iter().any(|way| way.host == before.host && way.status.loads());
            let heirs = loaded_as
                .get(&(before.host, &before.name))
                .into_iter()
                .flatten()
                .filter(|_| is_off);
            notes.extend(heirs.map(|heir| {
                format!("For {}, {} takes over.", heir.host_name(), heir.location(env))
            }));
        }
    }
    let mut seen = std::collections::HashSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    notes
}
