//! The only writer. An action is planned as reversible changes, logged, and then applied.

mod consequences;
mod decide;
mod journal;
mod maintenance;
mod switch;

pub use journal::undo;
pub use maintenance::{prune, write_lock};

use crate::env::Env;
use crate::hosts::Host;
use crate::hosts::shared::Scan;
use crate::hosts::shared::settings::FileEdits;
use crate::model::{Scope, Status};
use crate::paths;
use crate::platform::path_text;
use crate::resolver::{Item, Options};
use crate::text::{count, excerpt};
use crate::tree::Tree;
use crate::trust::{Change, LoggedItem, Store};
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Approve,
    /// Grants the author, and approves the targets too.
    ApproveAuthor(String),
    Reject,
    Disable,
    Enable,
}

impl Action {
    /// Its word in the log, and the one that reports it done.
    fn words(&self) -> (&'static str, &'static str) {
        match self {
            Self::Approve | Self::ApproveAuthor(_) => ("approve", "Approved"),
            Self::Reject => ("reject", "Rejected"),
            Self::Disable => ("disable", "Disabled"),
            Self::Enable => ("enable", "Enabled"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Target {
    pub item: Arc<Item>,
    /// The digest that the user saw. Nothing else is ever approved.
    pub digest: Option<String>,
    /// The path by which the user named it.
    pub via: Option<PathBuf>,
}

impl Target {
    /// The skill with the digest that its catalog has for it.
    pub fn of(item: &Arc<Item>) -> Self {
        Self { item: item.clone(), digest: item.digest().map(str::to_owned), via: None }
    }

    fn is_off_for(&self, host: Option<&str>) -> bool {
        let mut verdicts =
            self.item.verdicts.iter().filter(|verdict| host.is_none() || verdict.host == host);
        verdicts.all(|verdict| verdict.status == Status::Disabled)
    }

    /// Whether the user gave a path in their own folders, not a project's link to it.
    fn is_named_by_own_path(&self) -> bool {
        let own = self.item.verdicts.iter().filter(|verdict| verdict.scope() != Scope::Project);
        own.filter_map(|verdict| verdict.path.as_ref().zip(self.via.as_ref()))
            .any(|(path, via)| paths::parent(path) == via || path == via)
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
    fn of(note: String) -> Self {
        Self { notes: vec![note], failures: Vec::new() }
    }
}

struct Plan<'a> {
    scan: Scan<'a>,
    store: &'a Store,
    now: jiff::Timestamp,
    changes: Vec<Change>,
    outcome: Outcome,
}

impl Plan<'_> {
    /// Edits to one file are gathered, so that it is written once.
    fn edit(&mut self, host: &dyn Host, FileEdits { file, edits }: FileEdits) {
        let path = path_text(file);
        let planned = self.changes.iter_mut().find_map(|change| match change {
            Change::Settings { file, edits, .. } if *file == path => Some(edits),
            _ => None,
        });
        match planned {
            Some(planned) => {
                let new: Vec<_> =
                    edits.into_iter().filter(|edit| !planned.contains(edit)).collect();
                planned.extend(new);
            }
            None if edits.is_empty() => {}
            None => {
                self.changes.push(Change::Settings { host: host.id().into(), file: path, edits })
            }
        }
    }

    fn note(&mut self, note: String) {
        if !self.outcome.notes.contains(&note) {
            self.outcome.notes.push(note);
        }
    }
}

/// `Err` means that nothing was changed. With `options.host`, a switch is that host's own.
pub fn perform(
    env: &Env,
    options: &Options,
    action: &Action,
    targets: &[Target],
) -> Result<Outcome> {
    for Target { item, .. } in targets {
        ensure!(
            item.subject.is_some(),
            "{} is built into its host, so there is no file to decide on",
            item.name
        );
    }
    let mut store = Store::open(env)?;
    let mut plan = Plan {
        scan: Scan::new(env, Tree::disk(), None),
        store: &store,
        now: jiff::Timestamp::now(),
        changes: Vec::new(),
        outcome: Outcome::default(),
    };
    let host = options.host.as_deref();
    let mut items: Vec<LoggedItem> = targets.iter().map(logged_item).collect();
    match action {
        Action::Approve => plan.approve(targets)?,
        Action::ApproveAuthor(author) => {
            plan.approve_author(author)?;
            items.insert(
                0,
                LoggedItem { name: format!("author {author}"), path: None, digest: None },
            );
            plan.approve(targets)?;
        }
        Action::Reject => plan.reject(targets),
        Action::Disable => targets.iter().for_each(|target| plan.disable(target, host)),
        Action::Enable => targets.iter().for_each(|target| plan.enable(target, host)),
    }
    let (verb, past) = action.words();
    let Plan { changes, mut outcome, now, .. } = plan;
    let what = name_all(&items);
    let applied = journal::commit(&mut store, now, verb, items, changes, &mut outcome)?;
    drop(store);
    let summary = match (applied, outcome.failures.is_empty()) {
        (true, true) => Some(format!("{past} {what}.")),
        (true, false) if *action == Action::Reject => {
            Some(format!("Recorded the refusal of {what}."))
        }
        (false, true)
            if *action == Action::Enable
                && targets.iter().any(|target| target.is_off_for(host)) =>
        {
            outcome.failures.push(format!("cannot enable {what}: no rename and no switch for it in your own settings turned it off"));
            None
        }
        (false, true) => {
            Some(format!("Nothing to change: {what} already {}.", past.to_lowercase()))
        }
        _ => None,
    };
    outcome.notes.splice(..0, summary);
    outcome.notes.extend(consequences::describe(env, options, action, targets));
    Ok(outcome)
}

fn logged_item(target: &Target) -> LoggedItem {
    LoggedItem {
        name: excerpt(&target.item.name),
        path: target.item.places.first().cloned(),
        digest: target.digest.clone(),
    }
}

fn name_all(items: &[LoggedItem]) -> String {
    match items {
        [only] => only.name.clone(),
        [first, second] => format!("{} and {}", first.name, second.name),
        _ => count(items.len(), "skill"),
    }
}

/// To be said before an author is granted.
pub fn author_warning(author: &str) -> String {
    format!(
        "A grant for {author} covers future files too, and any repo with a community/{author} folder: an author is only a folder name."
    )
}
