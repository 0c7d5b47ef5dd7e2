//! The first half of resolving: ask every host what it finds, without reading whole items yet.

use super::guards;
use super::index::Index;
use super::refusals;
use super::twins::Twins;
use super::{Found, Ignored, ItemId, Options, gather, plugins};
use crate::files::{Asked, Env, Storage, Tree};
use crate::git::Provenance;
use crate::git::aside::with_lost_copies;
use crate::hosts::origin::InstallerLocks;
use crate::hosts::{self, Host, HostAnswer, Scan, chroxy, half_there, published, tables, unloaded};
use crate::model::{Problem, Scope, Status};
use crate::store::{Decisions, NewerFormat, store_file};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

/// Every item within reach of a folder, with its verdicts but no digest, trust or findings.
#[derive(Clone, Debug)]
pub struct Discovery {
    pub(crate) env: Env,
    pub(crate) options: Options,
    /// By source folder, the project's first, then by name.
    pub(crate) found: Vec<Arc<Found>>,
    pub(crate) problems: Vec<Problem>,
    /// Faults that do not fail the gate.
    pub(crate) notes: Vec<Problem>,
    /// What each host said besides its verdicts.
    pub(crate) answers: Vec<(&'static str, Arc<HostAnswer>)>,
    /// The hosts from a table that the user has.
    pub(crate) more_hosts: Vec<&'static str>,
    pub(crate) decisions: Arc<Decisions>,
    pub(crate) asked: Arc<Asked>,
    pub(crate) started: SystemTime,
    index: OnceLock<Index>,
    twins: OnceLock<Twins>,
    hosts_with_a_sign: OnceLock<Vec<&'static str>>,
    pub(super) provenance: Arc<OnceLock<Option<Result<Provenance, String>>>>,
    storage: Arc<dyn Storage>,
}

pub fn discover(env: &Env, options: &Options) -> Discovery {
    let mut discovery = discover_in(with_lost_copies(Tree::disk(), env), env, options);
    if let Some(base) = &options.base {
        base.narrow(&mut discovery);
    }
    discovery
}

pub fn discover_in(tree: Tree, env: &Env, options: &Options) -> Discovery {
    // On a worker, the many short parallel steps need not each wake the pool and wait for it.
    rayon::scope(|_| ask_the_hosts(tree, env, options))
}

fn ask_the_hosts(tree: Tree, env: &Env, options: &Options) -> Discovery {
    let mut discovery = Discovery { storage: tree.storage(), ..Discovery::empty(env, options) };
    let mut scan = Scan::new(env, tree, options.provider.as_deref());
    scan.skips_ignored = options.ignored == Ignored::Skip;
    scan.is_for_one_host = options.host.is_some();
    scan.passed_over = options.read_once.as_ref().map_or(&[], |once| &once.users_folders);
    let only = options.host.as_deref().and_then(hosts::by_id);
    let may_be_asked_about = hosts::ALL.iter().filter(|_| only.is_none() || !options.is_a_check);
    let installed = may_be_asked_about
        .filter(|host| host.is_from_a_table() && host.is_installed(env, &scan.tree));
    scan.in_use = installed.copied().chain(only).map(|host| host.id).collect();
    discovery.more_hosts.clone_from(&scan.in_use);
    // Git's index is needed soon, and the decisions later. Each is one long read for one worker.
    let (decisions, answers) = rayon::join(
        || {
            scan.git();
            let known = options.read_once.as_ref().map(|once| Ok(once.decisions.clone()));
            known.unwrap_or_else(|| Decisions::read(&scan.tree, env).map(Arc::new))
        },
        || answers(&scan, only, options),
    );
    let total = answers.iter().map(|(_, answer)| answer.verdicts.len()).sum();
    let mut verdicts = Vec::with_capacity(total);
    for (host, mut answer) in answers {
        verdicts.extend(std::mem::take(&mut answer.verdicts));
        discovery.answers.push((host, Arc::new(answer)));
    }
    match &options.host {
        None => {
            verdicts.extend(unloaded::survey(&scan, &verdicts));
            verdicts.extend(published::survey(&scan, &verdicts));
        }
        Some(unknown) if discovery.answers.is_empty() => {
            scan.problem(&env.cwd, format!("No host is called {unknown}."))
        }
        Some(_) => {}
    }
    if !discovery.answers.is_empty() {
        let mut from_tables = tables::survey(&scan, only, &verdicts);
        from_tables.retain(|verdict| !verdict.is_left_out || options.ignored == Ignored::FindAll);
        from_tables.retain(|verdict| !published::covers(&verdicts, verdict));
        verdicts.append(&mut from_tables);
    }
    if let Ok(decisions) = &decisions {
        verdicts.extend(guards::deleted(&scan, decisions, options.host.as_deref(), &verdicts));
    }
    if !options.is_a_check {
        half_there::note(&scan);
    }
    let locks = InstallerLocks::read(&scan);
    discovery.found = gather::by_item(&scan, verdicts, &locks, &|host| discovery.is_in_use(host));
    if let Ok(decisions) = &decisions {
        refusals::apply(&scan, decisions, &mut discovery.found, options.is_a_check);
        plugins::say_what_is_back_on(decisions, &mut discovery.found);
    }
    (discovery.problems, discovery.notes) = (scan.problems(), scan.notes());
    match decisions {
        Ok(decisions) => discovery.decisions = decisions,
        Err(error) => discovery.problems.push(unreadable_store(env, &error)),
    }
    discovery.asked = Arc::new(scan.finish());
    discovery
}

fn unreadable_store(env: &Env, error: &anyhow::Error) -> Problem {
    let cause = "Your decisions could not be read, so nothing counts as approved";
    let advice = match error.is::<NewerFormat>() {
        true => "upgrade skillvet, and keep this file",
        false => "restore this file, or move it away to start afresh",
    };
    Problem { advice, ..Problem::new(&store_file(env), format!("{cause}: {error:#}.")) }
}

/// `only` is the host that was asked for, if there is one by that name.
fn answers(scan: &Scan, only: Option<&Host>, options: &Options) -> Vec<(&'static str, HostAnswer)> {
    // Chroxy starts an agent such as Claude Code, so a check for Chroxy covers that agent's skills too.
    let provider = only
        .filter(|host| host.id == chroxy::ID && options.is_a_check)
        .and_then(|_| chroxy::agent_that_it_starts(scan));
    let is_asked =
        |id| options.host.as_deref().is_none_or(|name| name == id) || provider == Some(id);
    // In turn, since hosts that ran side by side would each read the files that they share.
    let asked = hosts::ALL.iter().filter(|host| is_asked(host.id));
    let ask = |host: &&Host| {
        let mut answer = (host.survey)(host, scan);
        answer.in_use |= match host.is_from_a_table() {
            true => scan.in_use.contains(&host.id),
            false => host.is_installed(scan.env, &scan.tree),
        };
        (host.id, answer)
    };
    asked.map(ask).collect()
}

impl Discovery {
    pub(crate) fn empty(env: &Env, options: &Options) -> Self {
        Self {
            env: env.clone(),
            options: options.clone(),
            found: Vec::new(),
            problems: Vec::new(),
            notes: Vec::new(),
            answers: Vec::new(),
            more_hosts: Vec::new(),
            decisions: Arc::default(),
            asked: Arc::default(),
            started: SystemTime::now(),
            index: OnceLock::new(),
            twins: OnceLock::new(),
            hosts_with_a_sign: OnceLock::new(),
            provenance: Arc::default(),
            storage: Tree::disk().storage(),
        }
    }

    /// A reader of the same files as they are now.
    pub(crate) fn tree(&self) -> Tree {
        Tree::new(self.storage.clone())
    }

    /// Built on first use, since most commands never look an item up.
    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.found))
    }

    pub(crate) fn position(&self, id: &ItemId) -> Option<usize> {
        self.index().by_id.get(id).copied()
    }

    fn twins(&self) -> &Twins {
        self.twins.get_or_init(|| Twins::of(&self.found, |host| self.leads_with(host)))
    }

    /// Whether one of the user's agents loads it beside another with its bare name or its body.
    pub(crate) fn is_a_duplicate(&self, found: &Found) -> bool {
        self.twins().has(found)
    }

    pub(crate) fn twins_of(&self, found: &Found) -> Vec<&Arc<Found>> {
        let all = self.twins().of_one(found).into_iter().map(|at| &self.found[at]);
        all.filter(|twin| twin.id != found.id).collect()
    }

    /// Its twins, and then the other items that share its name, with its winner or loser first.
    pub(crate) fn copies_of(&self, found: &Found) -> Vec<&Arc<Found>> {
        let (related, twins) = (self.index().related_to(found), self.twins().of_one(found));
        let related = related.difference(&twins).map(|&at| &self.found[at]);
        let mut copies: Vec<_> = related.filter(|copy| copy.id != found.id).collect();
        copies.sort_by_cached_key(|copy| (!found.loses_to(copy), !copy.loses_to(found)));
        [self.twins_of(found), copies].concat()
    }

    /// Whether a host is installed or configured on this machine, or was asked for by name.
    pub(crate) fn is_in_use(&self, host: Option<&str>) -> bool {
        self.options.host.is_some()
            || self.answers.iter().any(|(id, answer)| Some(*id) == host && answer.in_use)
    }

    /// Whether the screen speaks of a host unasked. A lesser known one needs a sign: the user has
    /// it, or it alone reads one of the items.
    pub(crate) fn speaks_of(&self, host: &str) -> bool {
        let has_a_sign = |id: &&str| {
            let is_its_alone = |found: &Arc<Found>| {
                found.subject.is_some() && found.verdicts.iter().all(|it| it.host == Some(id))
            };
            self.is_in_use(Some(id)) || self.found.iter().any(is_its_alone)
        };
        let with_a_sign = || self.answers.iter().map(|(id, _)| *id).filter(has_a_sign).collect();
        hosts::by_id(host).is_none_or(|host| !host.is_lesser_known)
            || self.hosts_with_a_sign.get_or_init(with_a_sign).contains(&host)
    }

    pub(crate) fn agents_in_use(&self) -> usize {
        self.answers.iter().filter(|(_, answer)| answer.in_use).count()
    }

    /// Whether a host's verdict is said in full: it is one of the user's, or they seem to have none.
    pub(crate) fn leads_with(&self, host: Option<&str>) -> bool {
        host.is_none()
            || self.is_in_use(host)
            || self.answers.iter().all(|(_, answer)| !answer.in_use)
    }

    /// The user's agents that do not look where this item lies, though another agent does.
    pub(crate) fn hosts_that_miss(&self, item: &Found) -> Vec<&'static Host> {
        let is_read = item.subject.is_some()
            && item.verdicts.iter().any(|it| it.host.is_some() || it.status.loads());
        let users = self
            .answers
            .iter()
            .filter(|(_, answer)| is_read && answer.in_use && self.options.host.is_none());
        users
            .filter(|(id, _)| !item.is_read_by(Some(id)))
            .filter_map(|(id, _)| hosts::by_id(id))
            .collect()
    }

    /// Whether the user has agents, and only others read this item.
    pub(crate) fn is_only_for_others(&self, item: &Found) -> bool {
        !item.verdicts.iter().any(|verdict| self.is_in_use(verdict.host))
            && !self.hosts_that_miss(item).is_empty()
    }

    /// An item's status with the user's own agents, or with all if the user seems to have none.
    pub(crate) fn leading_status(&self, item: &Found) -> Status {
        if item.status().loads() && self.is_only_for_others(item) {
            return Status::Unloaded;
        }
        let users = item.verdicts.iter().filter(|verdict| self.is_in_use(verdict.host));
        users.map(|verdict| verdict.status).min().unwrap_or(item.status())
    }

    /// Whether a budget of one of the user's agents cuts or drops it.
    pub(crate) fn is_cut(&self, item: &Found) -> bool {
        let mut users = item.verdicts.iter().filter(|verdict| self.leads_with(verdict.host));
        users.any(|verdict| verdict.cut.is_some() || verdict.status == Status::OverBudget)
    }

    pub(crate) fn is_the_users_and_loads(&self, item: &Found) -> bool {
        matches!(item.scope(), Scope::User | Scope::System) && self.leading_status(item).loads()
    }

    /// Built-ins of a host that nobody uses here would only be noise in a list.
    pub(crate) fn is_listed(&self, item: &Found) -> bool {
        item.scope() != Scope::Builtin || self.is_in_use(item.first_verdict().host)
    }

    /// What has a row and is no item: each problem, and then whatever is half there.
    pub(crate) fn faults(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().chain(self.notes.iter().filter(|note| note.is_half_there))
    }

    pub(crate) fn provider(&self) -> Option<&(String, &'static [&'static str])> {
        self.answers.iter().find_map(|(_, answer)| answer.provider.as_ref())
    }
}
