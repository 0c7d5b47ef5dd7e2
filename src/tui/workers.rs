//! The threads that keep the disk away from the keyboard: one scans and acts, and two render.

use super::app::{PageRequest, PageTopic, RenderedPage};
use super::message::Message;
use crate::actions::{Action, Target, Undo};
use crate::content::Subject;
use crate::files::Env;
use crate::pages::{Page, Reading, catalog as catalog_pages};
use crate::resolver::{Catalog, Discovery, Inspection, Options, discover, inspect};
use crate::store::Store;
use crate::{actions, pages};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

const PROGRESS_STEP: usize = 100;
/// Longer than the gap between the repeats of a held key.
const WHOLE_PAGE_WAIT: std::time::Duration = std::time::Duration::from_millis(80);

pub enum Job {
    /// Scans again, reading the content only of skills that these paths touch; `None` is all.
    Scan(Options, Option<Vec<PathBuf>>),
    Act(Options, Action, Vec<Target>),
    Undo(Options, Undo),
}

pub struct Scanner {
    view: usize,
    env: Env,
    messages: Sender<Message>,
    /// What earlier scans read. It only spares work: a page and an approval always read the disk.
    known: HashMap<Subject, Arc<Inspection>>,
    /// Only this scan's progress is shown. During later ones the totals stay in its place.
    is_first_scan: bool,
}

impl Scanner {
    pub fn run(
        view: usize,
        env: Env,
        mut options: Options,
        jobs: Receiver<Job>,
        messages: Sender<Message>,
    ) {
        let mut scanner = Self { view, env, messages, known: HashMap::new(), is_first_scan: true };
        let discovered = discover(&scanner.env, &options);
        scanner.send(Message::Discovery { view, discovery: Arc::new(discovered.clone()) });
        scanner.complete(discovered);
        while let Ok(first) = jobs.recv() {
            for job in std::iter::once(first).chain(jobs.try_iter()) {
                options = scanner.work(job);
            }
            scanner.complete(discover(&scanner.env, &options));
        }
    }

    fn send(&self, message: Message) {
        // Only a closed TUI stops listening.
        _ = self.messages.send(message);
    }

    /// Returns the options for the scan that follows every job.
    fn work(&mut self, job: Job) -> Options {
        if !matches!(job, Job::Scan(..)) && Store::is_busy(&self.env) {
            self.send(Message::WaitingForStore);
        }
        match job {
            Job::Scan(options, paths) => {
                self.forget(paths.as_deref());
                options
            }
            Job::Act(options, action, targets) => {
                self.send(Message::Outcome(actions::perform(
                    &self.env, &options, &action, &targets,
                )));
                self.forget(Some(
                    &targets
                        .iter()
                        .map(|target| target.item.found.file().to_owned())
                        .collect::<Vec<_>>(),
                ));
                options
            }
            Job::Undo(options, how) => {
                self.send(Message::Outcome(actions::undo(&self.env, how)));
                self.forget(None);
                options
            }
        }
    }

    fn forget(&mut self, paths: Option<&[PathBuf]>) {
        let Some(paths) = paths else { return self.known.clear() };
        let changed: HashSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        self.known.retain(|_, inspection| inspection.outlasts(&changed));
    }

    fn complete(&mut self, discovery: Discovery) {
        let (done, total) = (AtomicUsize::new(0), discovery.found.len());
        let catalog = Catalog::new(discovery, |tree, subject| {
            let done = done.fetch_add(1, Ordering::Relaxed);
            if self.is_first_scan && done % PROGRESS_STEP == 0 {
                self.send(Message::Progress(done, total));
            }
            let known = self.known.get(subject).cloned();
            known.unwrap_or_else(|| Arc::new(inspect(tree, subject, |_, _| {})))
        });
        self.is_first_scan = false;
        // A skill that is not in this catalog is not watched, so what was known of it expires.
        self.known = catalog
            .items()
            .filter_map(|item| item.found.subject.clone().zip(item.inspection.clone()))
            .collect();
        self.send(Message::Catalog { view: self.view, catalog: Arc::new(catalog) });
    }
}

#[derive(Clone)]
pub struct RenderJob {
    pub wanted: PageRequest,
    pub discovery: Arc<Discovery>,
    pub catalog: Option<Arc<Catalog>>,
    /// A reading that is still current, when only the tab or the width changed.
    pub reading: Option<Arc<Reading>>,
}

/// A quick page comes at once. If it lacks colour or the end of its text, the whole one follows
/// from a thread of its own, so that the next key's page never waits for it.
pub fn render_pages(orders: Receiver<RenderJob>, messages: Sender<Message>) {
    let (unfinished, queue) = mpsc::channel();
    let finished = messages.clone();
    std::thread::spawn(move || finish_pages(queue, finished));
    while let Ok(order) = orders.recv() {
        let latest = orders.try_iter().last().unwrap_or(order);
        let quick = render(latest.clone(), Page::quick);
        let whole = quick
            .page
            .has_put_off_work()
            .then(|| RenderJob { reading: quick.reading.clone(), ..latest });
        _ = messages.send(Message::Page(Box::new(quick)));
        _ = unfinished.send(whole);
    }
}

/// Renders the latest page whole, once the user stays on it. `None` is a page that lacks nothing.
fn finish_pages(pages: Receiver<Option<RenderJob>>, messages: Sender<Message>) {
    crate::files::platform::lower_this_threads_priority();
    while let Ok(mut latest) = pages.recv() {
        while let Ok(newer) = pages.recv_timeout(WHOLE_PAGE_WAIT) {
            latest = newer;
        }
        if let Some(job) = latest {
            _ = messages.send(Message::Page(Box::new(render(job, Page::new))));
        }
    }
}

pub fn render(
    RenderJob { wanted, discovery, catalog, mut reading }: RenderJob,
    blank: fn(usize) -> Page,
) -> RenderedPage {
    let width = wanted.width;
    let page = match &wanted.topic {
        PageTopic::Item { id, tab, supporting } => {
            let found = discovery.position(id).map(|position| &discovery.found[position]);
            let earlier =
                catalog.as_ref().and_then(|catalog| catalog.item(id)?.inspection.as_ref());
            reading =
                reading.or_else(|| Some(Arc::new(Reading::reusing(&discovery, found?, earlier))));
            let render = |reading| {
                pages::render_on(blank(width), &discovery, reading, *tab, supporting.as_deref())
            };
            reading.as_deref().map(render).unwrap_or_default()
        }
        PageTopic::Folder(folder) => {
            catalog_pages::folder(&discovery, catalog.as_deref(), folder, width)
        }
        PageTopic::Problem(index) => {
            catalog_pages::problem(&discovery, &discovery.problems[*index], width)
        }
        PageTopic::Overview { height } => catalog
            .as_deref()
            .map(|catalog| pages::overview::page(catalog, width, *height))
            .unwrap_or_default(),
        PageTopic::Prompt => catalog_pages::prompts(&discovery, width),
        PageTopic::NothingFound => catalog_pages::nothing_found(&discovery, width),
        PageTopic::Blank => Page::new(width),
    };
    let is_of_an_item = matches!(wanted.topic, PageTopic::Item { .. });
    let tree = discovery.tree();
    let matches = reading
        .as_ref()
        .zip(wanted.search.as_ref())
        .map(|(reading, word)| pages::search::matches(&tree, &reading.item.found, word));
    let has_the_text = |found: &&Arc<crate::resolver::Found>| {
        wanted.text_filter.iter().all(|word| !pages::search::matches(&tree, found, word).is_empty())
    };
    let with_the_text = match wanted.text_filter.len() {
        0 => HashSet::new(),
        _ => {
            discovery.found.par_iter().filter(has_the_text).map(|found| found.id.clone()).collect()
        }
    };
    RenderedPage {
        matches: matches.unwrap_or_default(),
        with_the_text,
        wanted,
        page,
        reading: reading.filter(|_| is_of_an_item),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every message costs a frame, which a key would have to wait for.
    #[test]
    fn only_the_first_scan_reports_its_progress() {
        let example = crate::cli::demo::build().unwrap();
        let (jobs, job_queue) = mpsc::channel();
        let (sender, messages) = mpsc::channel();
        jobs.send(Job::Scan(Options::default(), None)).unwrap();
        drop(jobs);
        Scanner::run(0, example.env.clone(), Options::default(), job_queue, sender);
        let kind = |message| match message {
            Message::Discovery { .. } => "discovery",
            Message::Progress(..) => "progress",
            Message::Catalog { .. } => "catalog",
            _ => "other",
        };
        let sent: Vec<&str> = messages.iter().map(kind).collect();
        assert_eq!(sent, ["discovery", "progress", "catalog", "catalog"]);
    }
}
