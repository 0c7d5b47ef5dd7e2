//! The two threads that keep the disk away from the keyboard: one scans and acts, one renders.

use super::app::{PageRequest, PageTopic, RenderedPage};
use super::message::Message;
use crate::actions::{self, Action, Target};
use crate::content::Subject;
use crate::env::Env;
use crate::pages::{self, Page, Reading, overview};
use crate::resolver::{Catalog, Depth, Inspection, Options, Skill, discover};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender};

const PROGRESS_STEP: usize = 100;

pub enum Job {
    /// Scans again, reading the content only of skills that these paths touch; `None` is all.
    Scan(Options, Option<Vec<PathBuf>>),
    Act(Options, Action, Vec<Target>),
    Undo(Options),
}

pub struct Scanner {
    view: usize,
    env: Env,
    messages: Sender<Message>,
    /// What earlier scans read. It only spares work: a page and an approval always read the disk.
    known: HashMap<Subject, Arc<Inspection>>,
}

impl Scanner {
    pub fn run(
        view: usize,
        env: Env,
        mut options: Options,
        jobs: Receiver<Job>,
        messages: Sender<Message>,
    ) {
        let mut scanner = Self { view, env, messages, known: HashMap::new() };
        let discovered = discover(&scanner.env, &options);
        scanner.show(discovered.clone());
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

    fn show(&self, catalog: Catalog) {
        self.send(Message::Catalog { view: self.view, catalog: Arc::new(catalog) });
    }

    /// Returns the options for the scan that follows every job.
    fn work(&mut self, job: Job) -> Options {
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
                        .map(|target| target.skill.file().to_owned())
                        .collect::<Vec<_>>(),
                ));
                options
            }
            Job::Undo(options) => {
                self.send(Message::Outcome(actions::undo(&self.env)));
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

    fn complete(&mut self, catalog: Catalog) {
        let (done, total) = (AtomicUsize::new(0), catalog.skills.len());
        let is_first = self.known.is_empty();
        let known = |skill: &Skill| self.known.get(skill.subject.as_ref()?).cloned();
        let catalog = catalog.complete(
            |skill| known(skill).map_or(Depth::Full, Depth::Known),
            || match done.fetch_add(1, Ordering::Relaxed) {
                done if is_first && done % PROGRESS_STEP == 0 => {
                    self.send(Message::Progress(done, total))
                }
                _ => {}
            },
        );
        // A skill that is not in this catalog is not watched, so what was known of it expires.
        self.known = catalog
            .skills()
            .filter_map(|skill| skill.subject.clone().zip(skill.inspection.clone()))
            .collect();
        self.show(catalog);
    }
}

pub struct RenderJob {
    pub wanted: PageRequest,
    pub catalog: Arc<Catalog>,
    /// A reading that is still current, when only the tab or the width changed.
    pub reading: Option<Arc<Reading>>,
}

pub fn render_pages(orders: Receiver<RenderJob>, messages: Sender<Message>) {
    while let Ok(order) = orders.recv() {
        let RenderJob { wanted, catalog, reading } = orders.try_iter().last().unwrap_or(order);
        _ = messages.send(Message::Page(render(&catalog, wanted, reading)));
    }
}

pub fn render(
    catalog: &Catalog,
    wanted: PageRequest,
    reading: Option<Arc<Reading>>,
) -> RenderedPage {
    let width = wanted.width;
    let (page, reading) = match &wanted.topic {
        PageTopic::Skill { file, tab, supporting } => {
            let reading =
                reading.or_else(|| Some(Arc::new(Reading::of(catalog, catalog.find(file)?))));
            let page = reading
                .as_ref()
                .map(|reading| pages::render(catalog, reading, *tab, supporting.as_deref(), width));
            (page.unwrap_or_default(), reading)
        }
        PageTopic::Folder(folder) => (overview::folder(catalog, folder, width), None),
        PageTopic::Problem(index) => {
            (overview::problem(catalog, &catalog.problems[*index], width), None)
        }
        PageTopic::Prompt => (overview::prompts(catalog, width), None),
        PageTopic::NothingFound => (overview::nothing_found(catalog, width), None),
        PageTopic::Blank => (Page::new(width), None),
    };
    RenderedPage { wanted, page, reading }
}
