//! Tells the TUI which paths changed, from the system's notifications. Nothing polls.

use crate::fs;
use crate::hosts::shared::is_markdown_name;
use crate::platform::text_path;
use crate::resolver::Catalog;
use notify::event::{CreateKind, ModifyKind, RemoveKind};
use notify::{
    Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

/// A save or a checkout is many events; they are gathered for this long.
const SETTLING: Duration = Duration::from_millis(40);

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
            // Without the mask, our own reads would be events.
            let config = Config::default().with_event_kinds(EventKindMask::CORE);
            match RecommendedWatcher::new(move |event| _ = events.send(Input::Event(event)), config)
            {
                Ok(watcher) => Watch {
                    watcher,
                    watched: HashSet::new(),
                    interest: Interest::default(),
                    has_warned: false,
                }
                .run(&inputs, &report),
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

#[derive(Default)]
struct Interest {
    /// Folders in which any change matters.
    whole: HashSet<PathBuf>,
    /// Paths that matter, present or not, and the folders that lead to them.
    named: HashSet<PathBuf>,
    /// Folders in which a new markdown file or subfolder could be a skill.
    searched: HashSet<PathBuf>,
    /// The nearest existing folder of each named path, since a missing one cannot be watched.
    nearest: HashSet<PathBuf>,
}

impl Interest {
    fn of(catalog: &Catalog) -> Self {
        let mut interest = Self {
            searched: catalog.searched_folders.iter().cloned().collect(),
            ..Self::default()
        };
        for path in &catalog.looked_at {
            interest.name(path);
            interest.whole.extend(Some(fs::real_or_same(path)).filter(|real| real.is_dir()));
        }
        // Swapping a folder or a link further up raises no event below it.
        let further_up: HashSet<&Path> =
            catalog.looked_at.iter().flat_map(|path| path.ancestors().skip(1)).collect();
        for folder in further_up {
            if folder.starts_with(catalog.env.project()) || folder.is_symlink() {
                interest.name(folder);
            }
        }
        for skill in catalog.skills() {
            let Some(subject) = &skill.subject else { continue };
            let content = skill.inspection.as_ref().and_then(|found| found.content.as_ref().ok());
            if !crate::file_names::owns_folder(&subject.file) {
                interest.name(&subject.file);
            }
            interest
                .whole
                .extend(content.into_iter().flat_map(|content| content.folders.iter().cloned()));
            interest.whole.extend(
                Some(subject.folder().to_owned())
                    .filter(|_| crate::file_names::owns_folder(&subject.file)),
            );
            let linked = content
                .into_iter()
                .flat_map(|content| &content.entries)
                .filter(|entry| entry.link.is_some() && entry.sha256.is_some());
            for path in linked.map(|entry| &entry.path).chain(&subject.named_files) {
                interest.name(&subject.folder().join(text_path(path)));
            }
        }
        interest
    }

    fn name(&mut self, path: &Path) {
        let mut ancestors = path.ancestors().skip(1);
        let Some(existing) = ancestors.find(|folder| folder.is_dir()) else { return };
        let real = fs::real_or_same(existing);
        self.named.extend(
            path.strip_prefix(existing)
                .ok()
                .and_then(|rest| rest.iter().next())
                .map(|next| real.join(next)),
        );
        self.nearest.insert(real);
        if let Some(target) = path.is_symlink().then(|| fs::destination(path)) {
            self.nearest.insert(fs::parent(&target).to_owned());
            self.named.insert(target);
        }
    }

    fn covers(&self, event: &Event, path: &Path) -> bool {
        let folder = fs::parent(path);
        let may_be_a_folder = || match event.kind {
            EventKind::Create(CreateKind::Folder) | EventKind::Remove(RemoveKind::Folder) => true,
            EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                path.is_dir() || self.searched.contains(path)
            }
            _ => false,
        };
        self.whole.contains(folder)
            || self.whole.contains(path)
            || self.named.contains(path)
            || self.searched.contains(folder)
                && (is_markdown_name(&fs::name_of(path)) || may_be_a_folder())
    }
}

struct Watch {
    watcher: RecommendedWatcher,
    watched: HashSet<PathBuf>,
    interest: Interest,
    has_warned: bool,
}

impl Watch {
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
                    if matches!(
                        event.kind,
                        EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
                    ) {
                        // The system drops a watch with its folder; one made again needs a new watch.
                        let gone: Vec<_> = event
                            .paths
                            .iter()
                            .filter(|path| self.watched.contains(*path))
                            .collect();
                        gone.iter().for_each(|gone| {
                            self.watched.retain(|folder| !folder.starts_with(gone))
                        });
                    }
                    changed.extend(
                        event
                            .paths
                            .iter()
                            .filter(|path| self.interest.covers(&event, path))
                            .cloned(),
                    );
                    due = due.or_else(|| (!changed.is_empty()).then(|| Instant::now() + SETTLING));
                }
                Some(Input::Event(_)) => report(Changed::Anything),
                None => {
                    due = None;
                    report(Changed::Paths(changed.drain().collect()));
                }
            }
        }
    }

    fn follow(&mut self, catalog: &Catalog, report: &dyn Fn(Changed)) {
        self.interest = Interest::of(catalog);
        let Interest { whole, nearest, searched, .. } = &self.interest;
        let mut added = Vec::new();
        for folder in nearest.iter().chain(whole).chain(searched) {
            if self.watched.contains(folder) {
                continue;
            }
            match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) => added.extend(self.watched.insert(folder.clone()).then(|| folder.clone())),
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    if !std::mem::replace(&mut self.has_warned, true) {
                        report(Changed::Unwatchable(
                            "the system's limit of watches is reached".into(),
                        ));
                    }
                    break;
                }
                Err(_) => {}
            }
        }
        // Something may have changed between the scan and the watch.
        added.retain(|folder| changed_since(folder, catalog));
        if !added.is_empty() {
            report(Changed::Paths(added));
        }
    }
}

/// Timestamps only decide whether to read again here, never what is trusted.
fn changed_since(folder: &Path, catalog: &Catalog) -> bool {
    let since = catalog.started - SETTLING;
    let is_recent = |metadata: std::io::Result<std::fs::Metadata>| {
        metadata.and_then(|found| found.modified()).is_ok_and(|time| time >= since)
    };
    is_recent(folder.metadata())
        || std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| is_recent(entry.metadata()))
}
