//! The parts of a settings file that the user refused, and what each agent makes of that.

use super::found::Found;
use crate::content::{Effect, PartKind};
use crate::files::file_names;
use crate::hosts::{self, Off, Refused, Scan, Verdict, Way};
use crate::model::{Kind, Status};
use crate::store::Decisions;
use crate::text::some_of;
use std::sync::Arc;

/// How each caveat about a refused part starts.
pub const REFUSED: &str = "You refused";

/// `is_a_check` leaves out what only a page would show.
pub fn apply(scan: &Scan, decisions: &Decisions, all: &mut [Arc<Found>], is_a_check: bool) {
    for found in all.iter_mut().filter(|found| found.kind() == Kind::Settings) {
        let places = found.keys.where_rejections_lie().filter_map(|key| decisions.places.get(key));
        let refusals = places.map(|place| &place.refusals).find(|it| !it.is_empty()).cloned();
        if is_a_check && refusals.is_none() {
            continue;
        }
        let found = Arc::make_mut(found);
        found.refusals = refusals.unwrap_or_default();
        for at in 0..found.verdicts.len() {
            let mut verdict = found.verdicts[at].clone();
            if let Some(host) = verdict.host.and_then(hosts::by_id).filter(|_| !is_a_check) {
                verdict.parts_off = (host.refusing.off_by_user)(scan, found.file());
            }
            found.explain(&mut verdict);
            found.verdicts[at] = verdict;
        }
    }
}

impl Found {
    /// The id of one of its effects or parts.
    pub(crate) fn id_of(&self, name: &str) -> String {
        format!("{}#{name}", self.name)
    }

    pub(crate) fn is_refused(&self, effect: &Effect) -> bool {
        effect.part.as_ref().is_some_and(|part| self.refusals.parts.contains_key(&part.name))
    }

    /// The agents for which the user's own settings switch this effect off.
    pub(crate) fn off_for(&self, effect: &Effect) -> Vec<&'static str> {
        let is_off = |it: &&Verdict| {
            effect.part.as_ref().is_some_and(|part| it.parts_off.contains(&part.name))
        };
        self.verdicts.iter().filter(is_off).filter_map(|verdict| verdict.host).collect()
    }

    pub(crate) fn way_for(&self, host: Option<&str>, kind: PartKind) -> Option<Way> {
        let file = file_names::with_name(self.file(), file_names::enabled);
        (hosts::by_id(host?)?.refusing.way)(&file, kind).filter(|_| kind != PartKind::Other)
    }

    /// `None` if no agent that reads it can skip such a part.
    pub(crate) fn way_to_refuse(&self, kind: PartKind) -> Option<Way> {
        let readers = self.verdicts.iter().filter(|_| self.kind() == Kind::Settings);
        let ways = readers.filter_map(|verdict| self.way_for(verdict.host, kind));
        ways.max_by_key(|way| *way == Way::HandOver)
    }

    pub(crate) fn is_renamed(&self) -> bool {
        self.verdicts.iter().all(|verdict| verdict.off == Some(Off::Renamed))
    }

    /// Whether it was set aside because of a refused part, and is in its place again.
    pub(crate) fn is_back_with_a_refused_part(&self) -> bool {
        self.refusals.is_handed_over && !self.is_renamed()
    }

    pub(crate) fn as_refused(&self) -> Refused {
        let (file, refusals) = (self.file().to_owned(), self.refusals.clone());
        Refused { file, refusals, is_set_aside: self.is_renamed() }
    }

    /// The names of the refused parts that this agent would load, and has no switch for.
    pub(crate) fn cannot_be_skipped(&self, verdict: &Verdict) -> Vec<&String> {
        let parts = self.refusals.parts.iter().filter(|_| verdict.off.is_none());
        let loaded = parts.filter(|(_, kind)| self.way_for(verdict.host, **kind).is_none());
        loaded.map(|(name, _)| name).collect()
    }

    fn explain(&self, verdict: &mut Verdict) {
        let parts = &self.refusals.parts;
        let has = |way| parts.values().any(|kind| self.way_for(verdict.host, *kind) == Some(way));
        let names = some_of(&Vec::from_iter(parts.keys()), 5);
        let caveat = if self.definition().is_handed_over && !has(Way::HandOver) {
            verdict.status = Status::Disabled;
            verdict.reason =
                "It is set aside for a refused part, and this agent gets none of it.".into();
            return;
        } else if self.definition().is_handed_over {
            format!(
                "{REFUSED} {names}. `skillvet run` hands over the rest; started any other way, the agent gets none of this file but its deny rules."
            )
        } else if parts.is_empty() || verdict.off.is_some() {
            return;
        } else if self.is_back_with_a_refused_part() {
            format!(
                "{REFUSED} {names}, but the file is back, so all of it loads. Refuse that part again to set it aside."
            )
        } else if parts.keys().all(|name| verdict.parts_off.contains(name)) {
            format!("{REFUSED} {names}, which is off however the agent is started.")
        } else if self.cannot_be_skipped(verdict).is_empty() {
            format!("{REFUSED} {names}, which is off only if `skillvet run` starts the agent.")
        } else {
            format!(
                "{REFUSED} {names}, but this agent cannot skip one part, so `skillvet run` does not start it."
            )
        };
        verdict.caveats.push(caveat);
    }
}
