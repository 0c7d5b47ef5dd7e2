//! The event loop. One channel carries input, watcher and worker messages.

use super::app::{App, Mode, PageRequest, Request};
use super::keymap::{self, KeyCommand};
use super::message::Message;
use super::terminal::Terminal;
use super::typeahead::Typeahead;
use super::workers::{Job, RenderJob, Scanner, render_pages};
use super::{Ending, Purpose, view};
use crate::env::Env;
use crate::platform;
use crate::resolver::Options;
use crate::text::look;
use crate::watch::{Changed, Watcher};
use anyhow::{Context, Result};
use crossterm::event::{Event, MouseEventKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

/// A page that arrives this soon is drawn with the key that asked for it, without a flicker.
const PAGE_WAIT: Duration = Duration::from_millis(2);
/// Keys typed this soon after the start wait for the first scan instead of being refused.
const START_WAIT: Duration = Duration::from_millis(300);
/// How long a key that depends on an action or a page waits for it.
const KEY_WAIT: Duration = Duration::from_secs(2);

/// The terminal and the keyboard, which outlast one view of one folder.
pub struct Session {
    terminal: Terminal,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// The input thread reads one event for each of these, so it never competes with an editor.
    read_next: Sender<()>,
    is_editing: Arc<AtomicBool>,
    typeahead: Typeahead,
    /// Counts the calls of `show`.
    view: usize,
}

impl Session {
    pub fn open() -> Result<Self> {
        let (sender, messages) = mpsc::channel();
        let is_editing = Arc::new(AtomicBool::new(false));
        let (signals, editing) = (sender.clone(), is_editing.clone());
        platform::on_termination(move |signal| {
            if !(editing.load(Ordering::SeqCst) && platform::is_keyboard_signal(signal)) {
                _ = signals.send(Message::Signal(signal));
            }
        })?;
        let terminal = Terminal::open().context("cannot use the terminal")?;
        let mut typeahead = Typeahead::default();
        typeahead.is_pending = crossterm::event::poll(Duration::from_millis(1))?;
        let (read_next, turns) = mpsc::channel();
        let input = sender.clone();
        std::thread::spawn(move || {
            while input.send(Message::Input(next_event())).is_ok() && turns.recv().is_ok() {}
        });
        Ok(Self { terminal, sender, messages, read_next, is_editing, typeahead, view: 0 })
    }

    pub fn show(&mut self, env: &Env, options: &Options, purpose: Purpose) -> Result<Ending> {
        let (jobs, job_queue) = mpsc::channel();
        let (orders, order_queue) = mpsc::channel();
        self.view += 1;
        self.typeahead.queue_was_drawn = false;
        let (view, scanner_env, scanner_options) = (self.view, env.clone(), options.clone());
        let [scanned, rendered, changed] = [(); 3].map(|()| self.sender.clone());
        std::thread::spawn(move || {
            Scanner::run(view, scanner_env, scanner_options, job_queue, scanned)
        });
        std::thread::spawn(move || render_pages(order_queue, rendered));
        let watcher = Watcher::start(move |change| _ = changed.send(Message::Changed(change)));
        let app = App::new(env, options, purpose, self.terminal.area()?);
        Runtime {
            session: self,
            app,
            jobs,
            orders,
            watcher,
            ordered: None,
            input: None,
            ending: None,
            started: Instant::now(),
        }
        .run()
    }
}

/// Mouse movement would only wake the screen for nothing.
fn next_event() -> std::io::Result<Event> {
    loop {
        match crossterm::event::read()? {
            Event::Mouse(mouse)
                if matches!(
                    mouse.kind,
                    MouseEventKind::Moved | MouseEventKind::Drag(_) | MouseEventKind::Up(_)
                ) => {}
            event => return Ok(event),
        }
    }
}

struct Runtime<'a> {
    session: &'a mut Session,
    app: App,
    jobs: Sender<Job>,
    orders: Sender<RenderJob>,
    watcher: Watcher,
    ordered: Option<PageRequest>,
    /// An event that has been read and not yet handled.
    input: Option<Event>,
    ending: Option<Ending>,
    started: Instant,
}

impl Runtime<'_> {
    fn run(mut self) -> Result<Ending> {
        self.wait_until(self.started + START_WAIT / 3, |app| app.generation > 0)?;
        loop {
            if let Some(event) = self.input.take() {
                self.handle(event)?;
            }
            if let Some(ending) = self.ending {
                // An action that was asked for is finished before the program ends.
                while self.app.busy == Some(super::app::Busy::Acting) {
                    self.receive(self.session.messages.recv()?)?;
                }
                return Ok(ending);
            }
            self.wait_until(Instant::now() + PAGE_WAIT, App::page_is_current)?;
            self.draw()?;
            if self.input.is_none() && self.ending.is_none() {
                self.receive(self.session.messages.recv()?)?;
            }
        }
    }

    fn draw(&mut self) -> Result<()> {
        self.session.typeahead.queue_was_drawn |=
            self.app.queue.is_some() && self.app.page_is_current();
        let is_too_early =
            self.app.purpose == Purpose::Gate && !self.session.typeahead.queue_was_drawn;
        Ok(self.session.terminal.draw(|buffer| {
            self.app.area = buffer.area;
            if is_too_early {
                view::draw_waiting(&self.app, buffer)
            } else {
                view::draw(&self.app, buffer)
            }
        })?)
    }

    /// A key that acts on what is shown first lets that arrive and be drawn, as if typed slowly.
    fn handle(&mut self, event: Event) -> Result<()> {
        let key = event.as_key_press_event();
        if self.app.purpose == Purpose::Gate
            && key.is_some_and(|key| !keymap::is_interrupt(key))
            && self.session.typeahead.drops_key_at(Instant::now())
        {
            self.app.notice.clear();
            self.app.tell("What you typed before this screen appeared was ignored.", look::CAUTION);
            _ = self.session.read_next.send(());
            return Ok(());
        }
        let command = key.and_then(keymap::command_for);
        let only_moves = matches!(
            command,
            None | Some(
                KeyCommand::Step(_) | KeyCommand::Page(_) | KeyCommand::Edge(_) | KeyCommand::Quit
            )
        );
        let is_ready = |app: &App| {
            app.is_settled() && app.page_is_current() && !app.page_is_newer_than_the_list()
        };
        if !only_moves && matches!(self.app.mode, Mode::Browse) && !is_ready(&self.app) {
            let deadline = if self.app.list.catalog.is_some() {
                Instant::now() + KEY_WAIT
            } else {
                self.started + START_WAIT
            };
            let is_decision = matches!(
                command,
                Some(
                    KeyCommand::Approve
                        | KeyCommand::ApproveAuthor
                        | KeyCommand::Jump(_)
                        | KeyCommand::Open
                )
            );
            self.wait_until(
                deadline,
                |app| if is_decision { is_ready(app) } else { app.is_settled() },
            )?;
            self.draw()?;
        }
        if self.ending.is_none() {
            self.app.on_event(event);
            self.serve_requests()?;
        }
        // After the last key the input thread stays parked, and later keys go to whoever runs next.
        if self.ending != Some(Ending::Quit) {
            _ = self.session.read_next.send(());
        }
        Ok(())
    }

    fn wait_until(&mut self, deadline: Instant, is_done: impl Fn(&App) -> bool) -> Result<()> {
        while !is_done(&self.app) && self.ending.is_none() {
            let left = deadline.checked_duration_since(Instant::now());
            let Some(message) = left.and_then(|left| self.session.messages.recv_timeout(left).ok())
            else {
                break;
            };
            self.receive(message)?;
        }
        Ok(())
    }

    fn receive(&mut self, message: Message) -> Result<()> {
        let app = &mut self.app;
        match message {
            Message::Input(event) => self.input = Some(event.context("cannot read the keyboard")?),
            Message::Signal(number) => self.ending = Some(Ending::Signal(number)),
            Message::Changed(Changed::Paths(paths)) => {
                _ = self.jobs.send(Job::Scan(app.options.clone(), Some(paths)))
            }
            Message::Changed(Changed::Anything) => app.requests.push(Request::Scan { fresh: true }),
            Message::Changed(Changed::Unwatchable(cause)) => {
                app.tell(
                    format!(
                        "Edits on disk may not show, because {cause}. R reads everything again."
                    ),
                    look::CAUTION,
                );
            }
            // The gate may show several folders in turn, and an earlier one's scan can arrive late.
            Message::Discovery { view, .. } | Message::Catalog { view, .. }
                if view != self.session.view => {}
            Message::Discovery { discovery, .. } => app.on_discovery(discovery),
            Message::Catalog { catalog, .. } => {
                app.on_catalog(&catalog);
                self.watcher.follow(catalog);
            }
            Message::Progress(done, total) => app.progress = (done, total),
            Message::Outcome(outcome) => app.on_outcome(outcome),
            Message::Page(shown) => app.on_page(shown),
        }
        self.serve_requests()
    }

    fn serve_requests(&mut self) -> Result<()> {
        for request in std::mem::take(&mut self.app.requests) {
            let options = self.app.options.clone();
            let job = match request {
                Request::Scan { fresh } => Job::Scan(options, (!fresh).then(Vec::new)),
                Request::Reread(file) => Job::Scan(options, Some(vec![file])),
                Request::Act(action, targets) => Job::Act(options, action, targets),
                Request::Undo => Job::Undo(options),
                Request::Edit(file) => {
                    self.session.is_editing.store(true, Ordering::SeqCst);
                    if let Err(error) = self.session.terminal.edit(&self.app.discovery().env, &file)
                    {
                        self.app.tell(format!("{error:#}"), look::DANGER);
                    }
                    self.session.is_editing.store(false, Ordering::SeqCst);
                    Job::Scan(options, Some(vec![file]))
                }
                Request::Exit(ending) => {
                    self.ending = Some(ending);
                    continue;
                }
            };
            self.jobs.send(job).ok().context("the scanner has stopped")?;
        }
        self.order_page()
    }

    fn order_page(&mut self) -> Result<()> {
        let wanted = self.app.wanted();
        if self.ordered.as_ref() == Some(&wanted) {
            return Ok(());
        }
        let is_of_this_scan = self
            .app
            .shown
            .as_ref()
            .is_some_and(|shown| shown.wanted.generation == wanted.generation);
        let reading = self.app.reading().filter(|_| is_of_this_scan).cloned();
        let (discovery, catalog) = (self.app.discovery().clone(), self.app.list.catalog.clone());
        self.ordered = Some(wanted.clone());
        let job = RenderJob { wanted, discovery, catalog, reading };
        self.orders.send(job).ok().context("the renderer has stopped")
    }
}
