//! The commands that we suggest. Each of them must work, and must bring the user a step further.

use crate::actions::{Obstacle, obstacle_to_rejecting};
use crate::files::Tree;
use crate::model::Trust;
use crate::resolver::{Discovery, Item};
use crate::store::{Decisions, Record, store_file};
use crate::text::shell_word;
use std::cell::OnceCell;
use std::sync::Arc;

pub struct Hints<'a> {
    discovery: &'a Discovery,
    /// What a suggested command needs to work in the same folder.
    flags: &'a str,
    /// With the log, which few hints need.
    decisions: OnceCell<Decisions<Vec<Record>>>,
}

impl<'a> Hints<'a> {
    pub fn new(discovery: &'a Discovery, flags: &'a str) -> Self {
        Self { discovery, flags, decisions: OnceCell::new() }
    }

    pub fn command(&self, verb: &str, item: &Item) -> String {
        // Only those that move an agent's folders: any other may hold a secret.
        let env = &self.discovery.env;
        let moves_a_folder = |name: &&String| {
            (name.ends_with("HOME") || name.ends_with("_DIR"))
                && name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
                && *name != "HOME"
        };
        let assignment = |name: &String| Some(format!("{name}={} ", shell_word(env.var(name)?)));
        let names = env.set_by_command.iter().filter(moves_a_folder);
        let variables: String = names.filter_map(assignment).collect();
        format!("{variables}skillvet {verb}{} {}", self.flags, self.discovery.word_for(&item.found))
    }

    pub fn refuse_again(&self, item: &Item) -> String {
        let part = item.found.refusals.parts.keys().next().map_or("", String::as_str);
        format!("{}{}", self.command("reject", item), shell_word(&format!("#{part}")))
    }

    /// No decision can be stored while the store cannot be read, so that comes first.
    pub fn mend_the_store(&self) -> Option<String> {
        let store = store_file(&self.discovery.env);
        Some(self.discovery.problems.iter().find(|problem| problem.path == store)?.advice.into())
    }

    /// For an item that cannot be read. A slip in saving it is better mended than rejected.
    pub fn mend_or_reject(&self, item: &Arc<Item>) -> (String, Option<Obstacle>) {
        if !item.found.unreadable.as_ref().is_some_and(|cause| cause.is_a_slip) {
            return self.reject(item);
        }
        let file = self.discovery.env.short(item.found.file());
        (format!("mend {file}, then run `skillvet check` again"), None)
    }

    /// Rejects the item, after clearing whatever would make that fail. Also gives that obstacle.
    pub fn reject(&self, item: &Arc<Item>) -> (String, Option<Obstacle>) {
        let (env, reject) = (&self.discovery.env, self.command("reject", item));
        let read = || Decisions::read(&Tree::disk(), env).unwrap_or_default();
        let obstacle = obstacle_to_rejecting(env, self.decisions.get_or_init(read), item);
        let command = match &obstacle {
            None => reject,
            Some(obstacle) if obstacle.settles_it => obstacle.remedy.clone(),
            Some(obstacle) => format!("{} && {reject}", obstacle.remedy),
        };
        (command, obstacle)
    }

    /// The ways to decide on an item that has just been shown.
    pub fn decisions_on(&self, item: &Arc<Item>) -> Vec<String> {
        if let Some(advice) = self.mend_the_store() {
            return vec![advice];
        }
        let approve = |digest| format!("{} --digest {digest}", self.command("approve", item));
        let mut hints = Vec::from_iter(item.digest().map(approve));
        let position = if item.trust == Trust::Rejected { 0 } else { hints.len() };
        hints.insert(position, self.mend_or_reject(item).0);
        hints
    }
}
