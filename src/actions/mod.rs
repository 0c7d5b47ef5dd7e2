//! The only writer. An action is planned as reversible changes, logged, and then applied.

mod batches;
mod came_back;
mod carry;
mod consequences;
mod decide;
mod follow;
mod journal;
mod maintenance;
mod obstacle;
mod parts;
mod past;
mod plan;
mod plugins;
mod recovery;
mod stays_off;
mod switch;
mod tracked;
mod undo;

pub use came_back::set_aside_again;
pub use follow::{follow, stop_following};
pub use maintenance::{prune, write_lock};
pub use obstacle::Obstacle;
pub use stays_off::switch_off_again;
pub use undo::{NoLongerApplies, Undo, undo};

use crate::content::PartKind;
use crate::text::some_of;
use std::collections::BTreeMap;

use crate::files::{Env, Tree, path_text, paths, text_path};
use crate::model::{Scope, Status};
use crate::resolver::{Found, Item, Options, distinct};
use crate::store::{Change, Decisions, LoggedItem, Record, Store};
use crate::text::{count, excerpt};
use anyhow::{Result, bail};
use plan::Plan;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

pub const WAITING: &str = "Waiting for another skillvet, which holds the lock on your decisions.";

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Approve,
    /// Grants the author, and approves the targets too.
    ApproveAuthor(String),
    /// Approves for this repository only, and tells no host.
    AcceptUnread,
    Reject,
    Disable,
    Enable,
    /// Withdraws an approval or a rejection.
    Forget,
}

impl Action {
    /// Its word in the log, and those that report it under way and done.
    fn words(&self) -> [&'static str; 3] {
        match self {
            Self::Approve | Self::ApproveAuthor(_) => ["approve", "Approving", "Approved"],
            Self::AcceptUnread => ["accept unread", "Accepting unread", "Accepted unread:"],
            Self::Reject => ["reject", "Rejecting", "Rejected"],
            Self::Disable => ["disable", "Disabling", "Disabled"],
            Self::Enable => ["enable", "Enabling", "Enabled"],
            Self::Forget => ["forget", "Forgetting", "Forgot the decision on"],
        }
    }

    pub fn in_progress(&self) -> &'static str {
        self.words()[1]
    }
}

#[derive(Clone, Debug)]
pub struct Target {
    pub item: Arc<Item>,
    /// The digest that the user saw. Nothing else is ever approved.
    pub digest: Option<String>,
    /// The path by which the user named it.
    pub via: Option<PathBuf>,
    /// For `Reject` and `Forget`: only these parts of it. Empty for the whole item.
    pub parts: BTreeMap<String, PartKind>,
}

impl Target {
    /// The skill with the digest that its catalog has for it.
    pub fn of(item: &Arc<Item>) -> Self {
        let digest = item.digest().map(str::to_owned);
        Self { item: item.clone(), digest, via: None, parts: BTreeMap::new() }
    }

    fn found(&self) -> &Found {
        &self.item.found
    }

    /// Short enough for a sentence.
    fn name(&self) -> String {
        let ids = Vec::from_iter(self.parts.keys().map(|name| self.found().id_of(&excerpt(name))));
        if ids.is_empty() { excerpt(self.item.name()) } else { some_of(&ids, 3) }
    }

    fn is_off_for(&self, host: Option<&str>) -> bool {
        self.found().verdicts_of(host).all(|verdict| verdict.status == Status::Disabled)
    }

    /// Whether the user gave a path in their own folders, not a project's link to it.
    fn is_named_by_own_path(&self) -> bool {
        let own = self.found().verdicts.iter().filter(|verdict| verdict.scope() != Scope::Project);
        let mut paths = own.filter_map(|verdict| verdict.path.as_ref().zip(self.via.as_ref()));
        paths.any(|(path, via)| paths::parent(path) == via || path == via)
    }
}

/// What to tell the user, in sentences.
#[derive(Debug, Default)]
pub struct Outcome {
    pub notes: Vec<String>,
    /// What could not be done. The rest was.
    pub failures: Vec<String>,
}

impl Outcome {
    pub fn of(note: String) -> Self {
        Self { notes: vec![note], failures: Vec::new() }
    }
}

/// `Err` means that nothing was changed. With `options.host`, a switch is that host's own.
pub fn perform(
    env: &Env,
    options: &Options,
    action: &Action,
    targets: &[Target],
) -> Result<Outcome> {
    perform_with(Store::open(env)?, env, options, action, targets)
}

/// The same for targets that were chosen while `store` was held, so that no other action came between.
pub fn perform_with(
    mut store: Store,
    env: &Env,
    options: &Options,
    action: &Action,
    targets: &[Target],
) -> Result<Outcome> {
    if let Some(built_in) = targets.iter().find(|target| target.found().subject.is_none()) {
        bail!("{} is built into its agent, so there is no file to decide on", built_in.item.name());
    }
    let recovered = recovery::after_a_kill(env, &store);
    let mut plan = Plan::new(env, &store.decisions);
    let (host, [verb, _, past]) = (options.host.as_deref(), action.words());
    let mut items = logged(targets);
    let (whole, of_parts): (Vec<_>, Vec<_>) =
        targets.iter().cloned().partition(|it| it.parts.is_empty());
    match action {
        Action::Approve => plan.approve(&with_their_skills(&plan.scan.tree, targets))?,
        Action::ApproveAuthor(author) => {
            plan.approve_author(author)?;
            let name = format!("author {author}");
            items.insert(0, LoggedItem { name, path: None, digest: None });
            plan.approve(targets)?;
        }
        Action::AcceptUnread => plan.accept_unread(targets)?,
        Action::Reject => {
            for target in &of_parts {
                let result = plan.refuse_parts(target);
                plan.record_failure(verb, target, result);
            }
            plan.reject(&whole)
        }
        Action::Forget => {
            plan.forget(&with_their_skills(&plan.scan.tree, &whole));
            for target in targets {
                let result = plan.forget_parts(target);
                plan.record_failure(verb, target, result);
            }
        }
        Action::Disable | Action::Enable => {
            let switch = if *action == Action::Enable {
                Plan::enable_for_good
            } else {
                Plan::disable_for_good
            };
            for target in targets {
                let result = switch(&mut plan, target, host);
                plan.record_failure(verb, target, result);
            }
        }
    }
    let Plan { changes, notes: planned_notes, failures, now, .. } = plan;
    let (what, project) = (name_all(&items), Some(path_text(env.project())));
    let record = Record { at: now, changes, ..Record::new(verb, items, project) };
    let mut outcome = Outcome { notes: Vec::new(), failures };
    let applied = journal::commit(env, &mut store, record, &mut outcome)?;
    drop(store);
    let headline = match (applied.is_empty(), outcome.failures.is_empty(), action) {
        (false, true, _) => Some(format!("{past} {what}.")),
        (false, false, Action::Reject) if targets.len() == 1 => {
            Some(format!("Recorded the refusal of {what}."))
        }
        (false, false, _) => Some(format!("`{verb} {what}` was done only in part.")),
        (true, false, _) => None,
        (true, true, Action::Enable) if targets.iter().any(|target| target.is_off_for(host)) => {
            let cause = "no rename and no switch for it in your own settings turned it off";
            outcome.failures.push(format!("cannot enable {what}: {cause}"));
            None
        }
        (true, true, Action::Forget) => Some(format!("There is no decision on {what}.")),
        _ => Some(format!("Nothing to change: {what} already {}.", past.to_lowercase())),
    };
    let mut notes = Vec::from_iter(headline);
    for change in applied.iter().filter(|_| matches!(action, Action::Disable | Action::Enable)) {
        if let Change::Settings { host, file, .. } = change {
            notes.push(format!("Set the switch for {host} in {}.", env.tilde(&text_path(file))));
        }
    }
    // The plan's notes are about renames and switches, so they hold only once one is made.
    if !applied.iter().all(Change::is_ours) || !applied.is_empty() && !of_parts.is_empty() {
        notes.extend(distinct(planned_notes.into_iter()));
    }
    outcome.notes.splice(..0, notes);
    outcome.notes.extend(consequences::describe(env, options, action, targets));
    outcome.notes.extend(recovered);
    Ok(outcome)
}

/// The skills are read before their plugin's digest is checked, so they are what was shown of it.
fn with_their_skills(tree: &Tree, targets: &[Target]) -> Vec<Target> {
    let skills = targets.iter().flat_map(|target| target.item.read_its_skills(tree));
    let mut seen: HashSet<_> = targets.iter().map(|target| target.item.found.id.clone()).collect();
    let skills = skills.filter(|skill| seen.insert(skill.found.id.clone()));
    targets.iter().cloned().chain(skills.map(|skill| Target::of(&skill))).collect()
}

/// Records that an agent was started with these items undecided.
pub fn log_start(env: &Env, undecided: &[Arc<Item>]) -> Result<()> {
    let mut store = Store::open(env)?;
    let items = logged(&Vec::from_iter(undecided.iter().map(Target::of)));
    store.decisions.log.push(Record::new("start once", items, Some(path_text(env.project()))));
    store.save()
}

/// What would keep `reject` from disabling an item. It changes nothing.
pub fn obstacle_to_rejecting(
    env: &Env,
    decisions: &Decisions<Vec<Record>>,
    item: &Arc<Item>,
) -> Option<Obstacle> {
    Plan::new(env, decisions).disable(&Target::of(item), None).err()?.downcast().ok()
}

fn logged(targets: &[Target]) -> Vec<LoggedItem> {
    let log = |target: &Target| {
        let path = target.found().keys.places.first().cloned();
        LoggedItem { name: target.name(), path, digest: target.digest.clone() }
    };
    targets.iter().map(log).collect()
}

pub fn name_targets(targets: &[Target]) -> String {
    name_all(&logged(targets))
}

fn name_all(items: &[LoggedItem]) -> String {
    match items {
        [only] => only.name.clone(),
        [first, second] => format!("{} and {}", first.name, second.name),
        _ => count(items.len(), "item"),
    }
}

/// Such as `approve deploy`.
fn name_action(record: &Record) -> String {
    format!("{} {}", record.action, name_all(&record.items))
}

/// To be said before an author is granted.
pub fn author_warning(author: &str) -> String {
    format!(
        "A grant for {author} covers future files too, and any repo with a community/{author} folder: an author is only a folder name."
    )
}
