//! The one source of truth. [`discover`] asks the hosts, and a [`Catalog`] adds the content.

pub mod always_sent;
pub mod base;
mod catalog;
pub mod changes;
pub mod cost;
mod decided;
mod delta;
mod discovery;
mod excuse;
mod following;
mod found;
pub mod gate;
mod gather;
mod guards;
pub mod incomplete;
mod index;
mod inspect;
mod item;
mod keys;
pub mod lock;
mod look_alike;
mod nothing_new;
mod plugins;
mod refusals;
pub mod repos;
mod select;
mod select_parts;
mod shared_scripts;
pub mod snapshot;
mod steps;
#[cfg(all(test, unix))]
mod tests;
mod twins;

pub use base::Change;
pub use catalog::Catalog;
pub use changes::{Changes, Compared, NewEffect};
pub use discovery::{Discovery, discover, discover_in};
pub use following::Advice;
pub use found::{Found, ItemId};
pub use gate::{Counting, Ruling};
pub use inspect::{Inspection, inspect};
pub use item::Item;
pub use keys::distinct;
pub use lock::Lock;
pub use refusals::REFUSED;
pub use select::{SelectError, Selected, discover_and_select, select};
pub use select_parts::discover_and_select_parts;
pub use snapshot::Snapshot;
pub use steps::Covered;

use crate::files::Env;
use crate::store::Decisions;
use std::path::PathBuf;
use std::sync::Arc;

/// Which host and provider to resolve for. The default is every host.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Only this host, by the word that `--host` takes. An unknown one is a
    /// [`Problem`](crate::Problem).
    pub host: Option<String>,
    /// Chroxy's provider, instead of the one in its settings.
    pub provider: Option<String>,
    pub(crate) ignored: Ignored,
    /// `--everything`.
    pub(crate) ignores_following: bool,
    /// For `check` and `run`, which count more than a list shows for one host.
    pub(crate) is_a_check: bool,
    /// Only what was added or changed since this commit.
    pub(crate) base: Option<Arc<base::Base>>,
    pub(crate) read_once: Option<Arc<ReadOnce>>,
}

/// What is the same for every repository, and so is not read for each of many.
#[derive(Debug)]
pub(crate) struct ReadOnce {
    decisions: Arc<Decisions>,
    users_folders: Vec<PathBuf>,
}

impl PartialEq for ReadOnce {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// What becomes of a folder that git ignores and that holds nothing tracked.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ignored {
    /// As at the gate.
    Skip,
    /// They are listed, but need no review.
    #[default]
    FindSkills,
    FindAll,
}

impl Options {
    pub(crate) fn with(&self, ignored: Ignored) -> Self {
        Self { ignored, ..self.clone() }
    }
}

/// Finds every item, with each host's verdict, the user's trust and the findings.
///
/// It writes nothing and never fails: what cannot be read is in [`Catalog::problems`], or is an
/// item whose status is [`Status::Unknown`](crate::Status::Unknown).
pub fn resolve(env: &Env, options: &Options) -> Catalog {
    Catalog::new(discover(env, options), |tree, subject| {
        Arc::new(inspect(tree, subject, |_, _| {}))
    })
}
