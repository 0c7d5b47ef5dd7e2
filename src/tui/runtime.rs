//! The event loop. One channel carries input, watcher and worker messages.

use super::app::App;
use super::input::OVERTAKEN;
use super::message::{Message, PageRequest, Request};
use super::session::Clock;
use super::watch::{Changed, Watcher};
use super::workers::{RenderJob, Scanner, render_pages};
use super::{Ending, Purpose, Session, view};
use crate::actions::WAITING;
use crate::files::Env;
use crate::resolver::Options;
use crate::text::look;
use anyhow::{Context, Result};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

/// A page that arrives this soon is drawn with the key that asked for it, without a flicker.
const PAGE_WAIT: Duration = Duration::from_millis(2);
/// The same for the first list.
const LIST_WAIT: Duration = Duration::from_millis(100);

/// So many items are read within that time, and the first frame can be the overview.
const QUICKLY_READ: usize = 150;

impl Session {
    pub fn show(&mut self, env: &Env, options: &Options, purpose: Purpose) -> Result<Ending> {
        let (jobs, job_queue) = mpsc::channel();
        let (orders, order_queue) = mpsc::channel();
        self.view += 1;
        self.read_on();
        let [scanned, rendered, changed] = [(); 3].map(|()| self.sender.clone());
        let scanner = Scanner::new(self.view, env, options, scanned);
        std::thread::spawn(move || scanner.run(job_queue));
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
            ending: None,
            is_starting: true,
            is_waiting_for_store: false,
        }
        .run()
    }
}

struct Runtime<'a> {
    session: &'a mut Session,
    app: App,
    jobs: Sender<(Options, Request)>,
    orders: Sender<RenderJob>,
    watcher: Watcher,
    ordered: Option<PageRequest>,
    ending: Option<Ending>,
    /// It is not yet known what to open on, so a page would only slow the first scan.
    is_starting: bool,
    /// Another skillvet holds the store, perhaps for good, and our action has not begun.
    is_waiting_for_store: bool,
}

impl Runtime<'_> {
    fn run(mut self) -> Result<Ending> {
        let is_ready =
            |app: &App| app.list.catalog.is_some() || app.discovery().found.len() > QUICKLY_READ;
        self.wait_until(Instant::now() + LIST_WAIT, is_ready)?;
        self.is_starting = false;
        self.order_page()?;
        loop {
            self.wait_until(Instant::now() + PAGE_WAIT, App::page_is_current)?;
            if let Some(ending) = self.ending {
                // An action that was asked for is finished before the program ends.
                while self.app.actions_under_way > 0 && !self.is_waiting_for_store {
                    match self.session.messages.recv()? {
                        Message::Outcome(outcome) => self.app.on_outcome(outcome),
                        Message::WaitingForStore => break,
                        Message::Pause => self.session.is_paused = true,
                        _ => {}
                    }
                }
                return Ok(ending);
            }
            self.session.terminal.draw(|buffer| {
                self.app.area = buffer.area;
                view::draw(&self.app, buffer)
            })?;
            if self.app.on_drawn() {
                self.serve_requests()?;
                continue;
            }
            let has_caught_up = self.app.is_settled() && self.app.page_is_current();
            let leaves_the_keys =
                self.app.is_about_to_start_the_agent() && !self.is_waiting_for_store;
            if !leaves_the_keys && (has_caught_up || self.session.clock == Clock::Real) {
                self.session.read_on();
            }
            self.receive(self.session.messages.recv()?)?;
            // Keys that came together are drawn together.
            let deadline = Instant::now() + PAGE_WAIT;
            while self.ending.is_none()
                && Instant::now() < deadline
                && let Ok(message) = self.session.messages.try_recv()
            {
                self.receive(message)?;
            }
        }
    }

    fn wait_until(&mut self, deadline: Instant, is_done: impl Fn(&App) -> bool) -> Result<()> {
        while !is_done(&self.app)
            && self.ending.is_none()
            && let Some(left) = deadline.checked_duration_since(Instant::now())
            && let Ok(message) = self.session.messages.recv_timeout(left)
        {
            self.receive(message)?;
        }
        Ok(())
    }

    fn receive(&mut self, message: Message) -> Result<()> {
        let app = &mut self.app;
        app.now = Instant::now();
        match message {
            Message::Input(read, at) => app.on_input(read.context("cannot read the keyboard")?, at),
            Message::Pause => {
                self.session.is_paused = true;
                app.on_pause();
            }
            Message::Resumed => self.session.terminal.take_again()?,
            Message::WaitingForStore => {
                self.is_waiting_for_store = true;
                app.warn(WAITING);
            }
            Message::Signal(number) => self.ending = Some(Ending::Signal(number)),
            Message::Changed(Changed::Paths(paths)) => app.requests.push(Request::Scan(paths)),
            Message::Changed(Changed::Anything) => app.requests.push(Request::ScanAfresh),
            Message::Changed(Changed::Unwatchable(cause)) => {
                app.watch_warning =
                    Some(format!("Not watching all: {cause}. R reads everything again."));
            }
            // The gate may show several folders in turn, and an earlier one's scan can arrive late.
            Message::Discovery(view, _) | Message::Catalog(view, _)
                if view != self.session.view => {}
            Message::Discovery(_, discovery) => app.on_discovery(discovery),
            Message::Catalog(_, catalog) => {
                app.on_catalog(&catalog);
                self.watcher.follow(catalog);
            }
            Message::Progress(done, total) => app.progress = (done, total),
            Message::Outcome(outcome) => {
                self.is_waiting_for_store = false;
                app.on_outcome(outcome);
            }
            Message::Page(shown) => app.on_page(*shown),
        }
        self.app.take_inputs();
        self.serve_requests()
    }

    fn serve_requests(&mut self) -> Result<()> {
        for request in std::mem::take(&mut self.app.requests) {
            match request {
                Request::Suspend => self.session.terminal.suspend(),
                Request::Exit(ending) => self.ending = Some(ending),
                // The keyboard is being read, so the editor would lose keys to us.
                Request::Edit(_) if !self.session.is_paused => {
                    self.app.ignore_waiting_keys(OVERTAKEN)
                }
                Request::Edit(file) => {
                    self.app.reader.seen.editor_opened();
                    let edited = self.session.terminal.edit(&self.app.discovery().env, &file);
                    edited
                        .unwrap_or_else(|error| self.app.tell(format!("{error:#}"), look::DANGER));
                    self.hand_to_scanner(Request::Scan(vec![file]))?;
                }
                request => self.hand_to_scanner(request)?,
            }
        }
        self.order_page()
    }

    fn hand_to_scanner(&self, request: Request) -> Result<()> {
        self.jobs.send((self.app.options.clone(), request)).ok().context("the scanner has stopped")
    }

    fn order_page(&mut self) -> Result<()> {
        let wanted = self.app.wanted();
        if self.is_starting || self.ordered.as_ref() == Some(&wanted) {
            return Ok(());
        }
        let shown = self.app.shown.as_ref().map(|shown| shown.wanted.generation);
        let reading = self.app.reading().filter(|_| shown == Some(wanted.generation)).cloned();
        let (discovery, catalog) = (self.app.discovery().clone(), self.app.list.catalog.clone());
        self.ordered = Some(wanted.clone());
        let job = RenderJob { wanted, discovery, catalog, reading };
        self.orders.send(job).ok().context("the renderer has stopped")
    }
}
