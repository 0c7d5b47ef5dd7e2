//! All that one agent sends in every request: where it comes from, and what its budgets cut.

use super::Catalog;
use super::cost::{tokens_of_a_list, tokens_of_text};
use crate::files::paths;
use crate::hosts::{self, Budget, Cut, Host, HostAnswer};
use crate::model::{Kind, Scope, Status};
use std::collections::BTreeMap;

pub struct AlwaysSent<'a> {
    pub host: &'static Host,
    /// In tokens: the project's, the user's own, and that of plugins.
    pub by_source: [usize; 3],
    pub budget: Option<&'a Budget>,
    /// Positions in the catalog.
    pub cut: BTreeMap<Cut, Vec<usize>>,
}

const PROJECT: usize = 0;
const USER: usize = 1;
const PLUGINS: usize = 2;

impl<'a> AlwaysSent<'a> {
    /// For each of the user's agents that is sent anything, the costliest first. For a user with
    /// none, the best known comes first.
    pub fn of(catalog: &'a Catalog) -> Vec<Self> {
        let users = catalog
            .discovery
            .answers
            .iter()
            .filter(|(id, _)| catalog.discovery.leads_with(Some(id)));
        let all =
            users.filter_map(|(id, answer)| Some(Self::to(hosts::by_id(id)?, answer, catalog)));
        let mut all = Vec::from_iter(all.filter(|sent| sent.total() > 0 || !sent.cut.is_empty()));
        match catalog.discovery.agents_in_use() {
            0 => all.sort_by_key(|sent| sent.host.is_lesser_known),
            _ => all.sort_by_key(|sent| std::cmp::Reverse(sent.total())),
        }
        all
    }

    pub fn total(&self) -> usize {
        self.by_source.iter().sum()
    }

    fn to(host: &'static Host, answer: &'a HostAnswer, catalog: &Catalog) -> Self {
        let (mut skills, mut rest, mut cut) = ([0; 3], [0; 3], BTreeMap::<_, Vec<_>>::new());
        let counted = catalog.items().enumerate();
        for (position, item) in
            counted.filter(|(_, it)| it.kind() != Kind::Plugin && it.found.subject.is_some())
        {
            for verdict in item.found.verdicts_of(Some(host.id)) {
                let source = match verdict.scope() {
                    _ if verdict.source.plugin.is_some() => PLUGINS,
                    Scope::Project => PROJECT,
                    _ => USER,
                };
                let sums = if item.found.is_a_skill() { &mut skills } else { &mut rest };
                sums[source] += item.tokens(verdict).always;
                let is_dropped = verdict.status == Status::OverBudget;
                if let Some(how) = is_dropped.then_some(Cut::LeftOut).or(verdict.cut) {
                    cut.entry(how).or_default().push(position);
                }
            }
        }
        rest[USER] += users_instructions(host, catalog).unwrap_or(0);

        // Nobody knows which skills lose these, so each source bears its share.
        let budget = answer.budget.as_ref();
        let listed: usize = skills.iter().sum();
        let kept = listed.saturating_sub(budget.map_or(0, |it| tokens_of_a_list(it.cut_somewhere)));
        let by_source = std::array::from_fn(|at| rest[at] + skills[at] * kept / listed.max(1));
        Self { host, by_source, budget, cut }
    }
}

fn users_instructions(host: &Host, Catalog { discovery, .. }: &Catalog) -> Option<usize> {
    let (env, tree) = (&discovery.env, discovery.tree());
    let file = host.user_folder?(env).join(host.context.users_instructions?);
    // In the project it is an item, and has been counted.
    let is_an_item = env.is_in_the_checkout(&tree.real_or_same(paths::parent(&file)));
    tree.stat(&file).ok().filter(|_| !is_an_item).map(|stat| tokens_of_text(stat.size as usize))
}
