//! The threads that keep the disk away from the keyboard: one scans and acts, and two render.

use super::message::{Message, PageRequest, PageTopic, RenderedPage, Request};
use crate::content::Subject;
use crate::files::Env;
use crate::pages::{Page, Reading, catalog as about, overview, search};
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

pub struct Scanner {
    view: usize,
    env: Env,
    /// Those of the latest request.
    options: Options,
    messages: Sender<Message>,
    /// What earlier scans read. It only spares work: a page and an approval always read the disk.
    known: HashMap<Subject, Arc<Inspection>>,
    /// Only this scan's progress is shown. During later ones the totals stay in its place.
    is_first_scan: bool,
}

impl Scanner {
    pub fn new(view: usize, env: &Env, options: &Options, messages: Sender<Message>) -> Self {
        let (env, options) = (env.clone(), options.clone());
        Self { view, env, options, messages, known: HashMap::new(), is_first_scan: true }
    }

    /// One scan follows all the requests that came together.
    pub fn run(mut self, jobs: Receiver<(Options, Request)>) {
        let discovered = discover(&self.env, &self.options);
        self.send(Message::Discovery(self.view, Arc::new(discovered.clone())));
        self.complete(discovered);
        while let Ok(first) = jobs.recv() {
            for (options, request) in std::iter::once(first).chain(jobs.try_iter()) {
                self.options = options;
                self.work(request);
            }
            self.complete(discover(&self.env, &self.options));
        }
    }

    fn send(&self, message: Message) {
        // Only a closed TUI stops listening.
        _ = self.messages.send(message);
    }

    fn work(&mut self, request: Request) {
        if request.is_an_action() && Store::is_busy(&self.env) {
            self.send(Message::WaitingForStore);
        }
        match request {
            Request::Scan(paths) => self.forget(paths.iter().map(PathBuf::as_path).collect()),
            Request::Act(action, targets) => {
                let outcome = actions::perform(&self.env, &self.options, &action, &targets);
                self.send(Message::Outcome(outcome));
                self.forget(targets.iter().map(|target| target.item.found.file()).collect());
            }
            Request::Undo(how) => {
                self.send(Message::Outcome(actions::undo(&self.env, how)));
                self.known.clear();
            }
            Request::Follow => self.send(Message::Outcome(actions::follow(&self.env, None))),
            Request::StopFollowing => {
                self.send(Message::Outcome(actions::stop_following(&self.env)))
            }
            _ => self.known.clear(),
        }
    }

    fn forget(&mut self, changed: HashSet<&Path>) {
        self.known.retain(|_, inspection| inspection.outlasts(&changed));
    }

    fn complete(&mut self, discovery: Discovery) {
        let (done, total) = (AtomicUsize::new(0), discovery.found.len());
        let mut catalog = Catalog::new(discovery, |tree, subject| {
            let done = done.fetch_add(1, Ordering::Relaxed);
            if self.is_first_scan && done % PROGRESS_STEP == 0 {
                self.send(Message::Progress(done, total));
            }
            let known = self.known.get(subject).cloned();
            known.unwrap_or_else(|| Arc::new(inspect(tree, subject, |_, _| {})))
        });
        let due = Vec::from_iter(catalog.items.iter().filter(|item| item.needs_review()).cloned());
        catalog.advice = catalog.discovery.advice_on_following(&due);
        self.is_first_scan = false;
        // A skill that is not in this catalog is not watched, so what was known of it expires.
        self.known = catalog
            .items()
            .filter_map(|item| item.found.subject.clone().zip(item.inspection.clone()))
            .collect();
        self.send(Message::Catalog(self.view, Arc::new(catalog)));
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
        let is_lacking = quick.page.has_put_off_work();
        let whole = is_lacking.then(|| RenderJob { reading: quick.reading.clone(), ..latest });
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

pub fn render(job: RenderJob, blank: fn(usize) -> Page) -> RenderedPage {
    let RenderJob { wanted, discovery, catalog, reading: current } = job;
    let (width, catalog, mut reading) = (wanted.width, catalog.as_deref(), None);
    let page = match &wanted.topic {
        PageTopic::Item { id, tab, supporting } => {
            let found = discovery.position(id).map(|position| &discovery.found[position]);
            let earlier = catalog.and_then(|catalog| catalog.item(id)?.inspection.as_ref());
            let read = || Some(Arc::new(Reading::reusing(&discovery, found?, earlier)));
            reading = current.clone().or_else(read);
            let render =
                |it| pages::render_on(blank(width), &discovery, it, *tab, supporting.as_deref());
            reading.as_deref().map(render).unwrap_or_default()
        }
        PageTopic::Folder(folder) => about::folder(&discovery, catalog, folder, width),
        PageTopic::Problem(index) => {
            let fault = discovery.faults().nth(*index);
            fault.map(|fault| about::problem(&discovery, fault, width)).unwrap_or_default()
        }
        PageTopic::Overview { height } => {
            catalog.map(|catalog| overview::page(catalog, width, *height)).unwrap_or_default()
        }
        PageTopic::Prompt => about::prompts(&discovery, width),
        PageTopic::NothingFound => about::nothing_found(&discovery, width),
        PageTopic::Blank => Page::new(width),
    };
    let (tree, words) = (discovery.tree(), &wanted.text_filter);
    let matches = match (reading.as_ref().or(current.as_ref()), &wanted.search) {
        (Some(reading), Some(word)) => search::matches(&tree, &reading.item.found, word),
        _ => Vec::new(),
    };

    let mut with_the_text = HashSet::new();
    if !words.is_empty() {
        let those = discovery.found.par_iter().filter(|it| search::has_all(&tree, it, words));
        with_the_text = those.map(|found| found.id.clone()).collect();
    }
    RenderedPage { wanted, page, reading, matches, with_the_text }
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
        jobs.send((Options::default(), Request::ScanAfresh)).unwrap();
        drop(jobs);
        Scanner::new(0, &example.env, &Options::default(), sender).run(job_queue);
        let kind = |message| match message {
            Message::Discovery(..) => "discovery",
            Message::Progress(..) => "progress",
            Message::Catalog(..) => "catalog",
            _ => "other",
        };
        let sent: Vec<&str> = messages.iter().map(kind).collect();
        assert_eq!(sent, ["discovery", "progress", "catalog", "catalog"]);
    }
}
