//! Tells the TUI which paths changed, from the system's notifications. Nothing polls.

mod interest;

use crate::files::WATCHES_WHOLE_TREES;
use crate::resolver::Catalog;
use interest::Interest;
use notify::event::ModifyKind;
use notify::{
    Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

/// A save or a checkout is many events; they are gathered for this long.
const DEBOUNCE: Duration = Duration::from_millis(40);
/// The user's other programs need some of the system's watches too.
const MOST_WATCHES: usize = 50_000;

pub enum Changed {
    Paths(Vec<PathBuf>),
    Anything,
    /// The system refused to watch, so changes may go unseen.
    Unwatchable(String),
}

enum Input {
    Follow(Arc<Catalog>),
    Event(notify::Result<Event>),
    Stop,
}

pub struct Watcher(Sender<Input>);

impl Watcher {
    pub fn start(report: impl Fn(Changed) + Send + 'static) -> Self {
        let (sender, inputs) = mpsc::channel();
        let events = sender.clone();
        std::thread::spawn(move || {
            // Setting up thousands of watches must give way to the keyboard.
            crate::files::platform::lower_this_threads_priority();
            // Without the mask, our own reads would be events.
            let config = Config::default().with_event_kinds(EventKindMask::CORE);
            let forward = move |event| _ = events.send(Input::Event(event));
            match RecommendedWatcher::new(forward, config) {
                Ok(watcher) => Watch::new(watcher).run(&inputs, &report),
                Err(error) => report(Changed::Unwatchable(error.to_string())),
            }
        });
        Self(sender)
    }

    /// Watches whatever could make this catalog wrong.
    pub fn follow(&self, catalog: Arc<Catalog>) {
        _ = self.0.send(Input::Follow(catalog));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.0.send(Input::Stop);
    }
}

struct Watch {
    watcher: RecommendedWatcher,
    watched: HashSet<PathBuf>,
    interest: Interest,
    has_warned: bool,
}

impl Watch {
    fn new(watcher: RecommendedWatcher) -> Self {
        Self { watcher, watched: HashSet::new(), interest: Interest::default(), has_warned: false }
    }

    fn run(mut self, inputs: &Receiver<Input>, report: &dyn Fn(Changed)) {
        let mut changed: HashSet<PathBuf> = HashSet::new();
        let mut due: Option<Instant> = None;
        loop {
            let input = match due {
                Some(due) => due
                    .checked_duration_since(Instant::now())
                    .and_then(|left| inputs.recv_timeout(left).ok()),
                None => Some(inputs.recv().unwrap_or(Input::Stop)),
            };
            match input {
                Some(Input::Stop) => return,
                Some(Input::Follow(catalog)) => self.follow(&catalog, report),
                Some(Input::Event(Ok(event))) if !event.need_rescan() => {
                    self.forget_removed_folders(&event);
                    let paths = event.paths.into_iter();
                    changed.extend(paths.filter(|path| self.interest.covers(event.kind, path)));
                    if due.is_none() && !changed.is_empty() {
                        due = Some(Instant::now() + DEBOUNCE);
                    }
                }
                Some(Input::Event(_)) => report(Changed::Anything),
                None => {
                    due = None;
                    report(Changed::Paths(changed.drain().collect()));
                }
            }
        }
    }

    /// The system drops a watch with its folder, so one that is made again needs a new watch.
    fn forget_removed_folders(&mut self, event: &Event) {
        if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            for gone in &event.paths {
                if self.watched.contains(gone) {
                    self.watched.retain(|folder| !folder.starts_with(gone));
                }
            }
        }
    }

    fn follow(&mut self, catalog: &Catalog, report: &dyn Fn(Changed)) {
        self.interest = Interest::of(catalog);
        let folders = self.interest.folders();
        let mut is_past_the_limit = folders.len() > MOST_WATCHES;
        let mut missed = Vec::new();
        // A whole home folder would bring far more events than are worth sifting.
        let is_a_root = |folder: &Path| !catalog.discovery.env.home.starts_with(folder);
        for folder in folders.into_iter().take(MOST_WATCHES) {
            if self.watched.contains(folder) {
                continue;
            }
            let is_covered = WATCHES_WHOLE_TREES
                && folder.ancestors().any(|above| is_a_root(above) && self.watched.contains(above));
            let is_whole = WATCHES_WHOLE_TREES && is_a_root(folder);
            let mode =
                if is_whole { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            match if is_covered { Ok(()) } else { self.watcher.watch(folder, mode) } {
                Ok(()) => {
                    self.watched.insert(folder.to_owned());
                    missed.extend(self.changed_since_the_scan(folder, catalog));
                }
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    is_past_the_limit = true;
                    break;
                }
                // A folder that is gone or closed to us could not be read either.
                Err(_) => {}
            }
        }
        if is_past_the_limit && !std::mem::replace(&mut self.has_warned, true) {
            report(Changed::Unwatchable("there are more folders than can be watched".into()));
        }
        if !missed.is_empty() {
            report(Changed::Paths(missed));
        }
    }

    /// Timestamps only decide whether to read again here, never what is trusted.
    #[expect(clippy::disallowed_methods, reason = "only the disk has timestamps")]
    fn changed_since_the_scan(&self, folder: &Path, catalog: &Catalog) -> Option<PathBuf> {
        let is_recent = |entry: &walkdir::DirEntry| {
            let modified = entry.metadata().ok().and_then(|metadata| metadata.modified().ok());
            modified.is_some_and(|time| time >= catalog.discovery.started - DEBOUNCE)
        };
        let matters = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || self.interest.covers(EventKind::Any, entry.path())
        };
        let mut entries = walkdir::WalkDir::new(folder).max_depth(1).into_iter().flatten();
        entries.any(|entry| matters(&entry) && is_recent(&entry)).then(|| folder.to_owned())
    }
}
