//! What an item costs an agent, in estimated tokens.

use super::{Discovery, Item};
use crate::content::EntryKind;
use crate::hosts::budget::SentAs;
use crate::hosts::{self, Context, Verdict};
use crate::model::{Kind, Status};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Tokens {
    /// Sent in every request.
    pub always: usize,
    /// Sent once it is called for.
    pub on_use: usize,
}

/// Markdown has about four bytes to a token.
pub fn tokens_of_text(bytes: usize) -> usize {
    bytes.div_ceil(4)
}

/// Descriptions are plain prose, which has about five.
pub fn tokens_of_a_list(bytes: usize) -> usize {
    bytes.div_ceil(5)
}

fn context_of(verdict: &Verdict) -> Context {
    verdict.host.and_then(hosts::by_id).map_or(Context::PLAIN, |host| host.context)
}

fn of_a_skill(skill: &Verdict) -> Tokens {
    let (form, text) = (context_of(skill).skills, tokens_of_text(skill.definition.body.bytes));
    let sent = skill.sent.unwrap_or_else(|| form.bytes_of(skill));
    match skill.status {
        Status::Active if form == SentAs::WholeText => {
            Tokens { always: tokens_of_text(sent), on_use: 0 }
        }
        Status::Active => Tokens { always: tokens_of_a_list(sent), on_use: text },
        Status::Manual => Tokens { always: 0, on_use: text },
        _ => Tokens::default(),
    }
}

impl Item {
    /// For the host of one of its verdicts. A plugin costs what its skills do.
    pub(crate) fn tokens(&self, verdict: &Verdict) -> Tokens {
        let text = || {
            let has_imports =
                self.kind() == Kind::Instructions && context_of(verdict).follows_imports;
            let sent = self.entries().iter().filter(|entry| {
                entry.kind == EntryKind::Main || has_imports && entry.kind == EntryKind::File
            });
            tokens_of_text(
                verdict.sent.unwrap_or_else(|| sent.map(|entry| entry.size as usize).sum()),
            )
        };
        match (self.kind(), verdict.status) {
            (Kind::Skill, _) => of_a_skill(verdict),
            (Kind::Plugin, _) => {
                let skills = self.found.skills.iter().flat_map(|skill| &skill.verdicts);
                let own = skills.filter(|it| it.host == verdict.host && it.source.plugin.is_some());
                own.map(of_a_skill).fold(Tokens::default(), |sum, one| Tokens {
                    always: sum.always + one.always,
                    on_use: sum.on_use + one.on_use,
                })
            }
            (Kind::Instructions, Status::Active) => Tokens { always: text(), on_use: 0 },
            (Kind::Agent, Status::Active) => {
                Tokens { always: tokens_of_a_list(SentAs::Line.bytes_of(verdict)), on_use: text() }
            }
            (Kind::Instructions | Kind::Agent | Kind::Command, status) if status.loads() => {
                Tokens { always: 0, on_use: text() }
            }
            _ => Tokens::default(),
        }
    }

    /// The most that it costs any of the user's agents.
    pub(crate) fn cost(&self, discovery: &Discovery) -> Tokens {
        let users = self.verdicts().iter().filter(|verdict| discovery.leads_with(verdict.host));
        users.map(|verdict| self.tokens(verdict)).max().unwrap_or_default()
    }

    /// Sorts the costliest first. Plugins come last, since their skills have said the same.
    pub(crate) fn rank_by_cost(&self, discovery: &Discovery) -> impl Ord + use<> {
        (self.kind() == Kind::Plugin, std::cmp::Reverse(self.cost(discovery)))
    }
}
