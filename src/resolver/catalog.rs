//! The resolver's answer.

use super::index::Index;
use super::{Options, Skill};
use crate::env::Env;
use crate::hosts::HostAnswer;
use crate::model::{Problem, Scope, Severity, Trust};
use crate::text::some_of;
use crate::tree::{Asked, Storage, Tree};
use crate::trust::Decisions;
use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

/// Every skill within reach of a folder, as it was at one moment.
#[derive(Clone, Debug)]
pub struct Catalog {
    pub(crate) env: Env,
    pub(crate) options: Options,
    /// By source folder, the project's first, then by name.
    pub(crate) skills: Vec<Arc<Skill>>,
    pub(crate) problems: Vec<Problem>,
    /// What each host said besides its verdicts.
    pub(crate) answers: Vec<(&'static str, Arc<HostAnswer>)>,
    pub(crate) unreviewed: Vec<PathBuf>,
    pub(crate) storage: Arc<dyn Storage>,
    pub(crate) asked: Arc<Asked>,
    pub(crate) decisions: Arc<Decisions>,
    pub(crate) started: SystemTime,
    /// Whether digests, trust and findings have arrived.
    pub(crate) is_complete: bool,
    pub(super) index: OnceLock<Index>,
}

impl Catalog {
    /// One for each skill on disk, however many hosts or links reach it.
    pub fn skills(&self) -> impl Iterator<Item = &Skill> {
        self.skills.iter().map(|skill| &**skill)
    }

    /// Folders and settings that could not be read.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub(crate) fn empty(env: &Env, options: &Options) -> Self {
        Self {
            env: env.clone(),
            options: options.clone(),
            skills: Vec::new(),
            problems: Vec::new(),
            answers: Vec::new(),
            unreviewed: Vec::new(),
            storage: Tree::disk().storage(),
            asked: Arc::default(),
            decisions: Arc::default(),
            started: SystemTime::now(),
            is_complete: false,
            index: OnceLock::new(),
        }
    }

    /// A reader of the same files as they are now.
    pub(crate) fn tree(&self) -> Tree {
        Tree::new(self.storage.clone())
    }

    /// Whether a host shows a sign of use here, or was asked for by name.
    pub(crate) fn is_in_use(&self, host: Option<&str>) -> bool {
        self.options.host.is_some()
            || self.answers.iter().any(|(id, answer)| Some(*id) == host && answer.in_use)
    }

    /// Built-ins of a host that nobody uses here would only be noise in a list.
    pub(crate) fn is_listed(&self, skill: &Skill) -> bool {
        skill.scope() != Scope::Builtin || self.is_in_use(skill.first_verdict().host)
    }

    pub(crate) fn provider(&self) -> Option<&(String, &'static [&'static str])> {
        self.answers.iter().find_map(|(_, answer)| answer.provider.as_ref())
    }

    /// What needs review, worst first; among equals, the shortest read.
    pub(crate) fn review_queue(&self, all: bool) -> Vec<&Arc<Skill>> {
        let mut queue: Vec<_> =
            self.skills.iter().filter(|skill| skill.must_be_reviewed(all)).collect();
        queue.sort_by_cached_key(|skill| {
            let has = |severity| Reverse(skill.report.count_of(severity) > 0);
            (
                has(Severity::High),
                skill.trust.min(Trust::New),
                has(Severity::Medium),
                skill.report.lines,
            )
        });
        queue
    }

    pub(crate) fn unreviewed_sentence(&self) -> Option<String> {
        let names: Vec<String> = self.unreviewed.iter().map(|path| self.env.short(path)).collect();
        (!names.is_empty())
            .then(|| format!("Agents also obey, not reviewed here: {}", some_of(&names, 6)))
    }
}
