//! The one source of truth. [`discover`] asks the hosts; [`Catalog::complete`] reads the content.

mod catalog;
mod index;
mod inspect;
pub mod lock;
mod look_alike;
mod rows;
mod select;
mod skill;

pub use catalog::Catalog;
pub use inspect::{Depth, Inspection, examiner, inspect};
pub use select::{SelectError, Selected, select};
pub use skill::Skill;

use crate::env::Env;
use crate::hosts::origin::InstallerLocks;
use crate::hosts::shared::Scan;
use crate::hosts::{self, unloaded};
use crate::model::Problem;
use crate::tree::Tree;
use crate::trust::{Decisions, store_file};
use std::sync::Arc;

/// Which host and provider to resolve for. The default is every host.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Only this host, by the word that `--host` takes. An unknown one is a [`Problem`].
    pub host: Option<String>,
    /// Chroxy's provider, instead of the one in its settings.
    pub provider: Option<String>,
}

/// Finds every skill, with each host's verdict, the user's trust and the findings.
///
/// It writes nothing and never fails: what cannot be read is in [`Catalog::problems`], or is a
/// skill whose status is [`Status::Unknown`](crate::Status::Unknown).
pub fn resolve(env: &Env, options: &Options) -> Catalog {
    discover(env, options).complete(|_| Depth::Full, || {})
}

/// Every skill with its verdicts; digests and findings are still to come.
pub fn discover(env: &Env, options: &Options) -> Catalog {
    let scan = &Scan::new(env, Tree::disk(), options.provider.as_deref());
    let mut catalog = Catalog::empty(env, options);
    let mut verdicts = Vec::new();
    for host in
        hosts::ALL.iter().filter(|host| options.host.as_ref().is_none_or(|only| only == host.id()))
    {
        let mut answer = host.survey(scan);
        verdicts.append(&mut answer.verdicts);
        catalog.answers.push((host.id(), Arc::new(answer)));
    }
    if options.host.is_none() {
        let unloaded = unloaded::survey(scan, &verdicts);
        verdicts.extend(unloaded);
    }
    catalog.unreviewed = unloaded::unreviewed(scan, options.host.is_none());
    catalog.skills =
        rows::build(scan, verdicts, &InstallerLocks::read(scan, options.host.is_none()), &catalog);
    match Decisions::read(&scan.tree, env) {
        Ok(decisions) => catalog.decisions = Arc::new(decisions),
        Err(error) => scan.problem(
            &store_file(env),
            format!("Your decisions could not be read, so nothing counts as approved: {error:#}."),
        ),
    }
    catalog.problems = scan.problems();
    if let Some(unknown) = options.host.as_ref().filter(|_| catalog.answers.is_empty()) {
        catalog.problems.push(Problem::new(&env.cwd, format!("No host is called {unknown}.")));
    }
    catalog.asked = Arc::new(scan.tree.take_asked());
    catalog
}

impl Catalog {
    /// Reads each skill's content as far as `depth` asks, and applies the user's decisions.
    /// `progress` is called once for each skill.
    pub(crate) fn complete(
        mut self,
        depth: impl Fn(&Skill) -> Depth + Sync,
        progress: impl Fn() + Sync,
    ) -> Self {
        use rayon::prelude::*;
        let tree = self.tree();
        self.skills.par_iter_mut().for_each(|skill| {
            let depth = depth(skill);
            inspect::settle(&tree, Arc::make_mut(skill), depth, &self.decisions);
            progress();
        });
        self.is_complete = true;
        self
    }
}
