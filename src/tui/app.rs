//! The TUI's state, and what follows from it. Nothing in here or in `update` does I/O.

use super::keymap::KeyCommand;
use super::layout::{Layout, ListVisibility};
use super::list::{List, ListRow};
use super::pace::Pace;
use super::queue::Queue;
use super::seen::Seen;
use super::{Ending, Purpose};
use crate::actions::{Action, Target, Undo};
use crate::files::Env;
use crate::model::{Status, Trust};
use crate::pages::row::Totals;
use crate::pages::{Page, Reading, Tab};
use crate::resolver::{Discovery, Item, ItemId, Options};
use crate::text::look::Style;
use crate::text::{Line, look};
use crossterm::event::Event;
use ratatui::layout::Rect;
use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

/// What `update` asks the runtime to do.
#[derive(Debug)]
pub enum Request {
    /// `fresh` forgets what earlier scans read.
    Scan {
        fresh: bool,
    },
    /// This skill is not as the catalog has it.
    Reread(PathBuf),
    Act(Action, Vec<Target>),
    Undo(Undo),
    Suspend,
    Edit(PathBuf),
    Exit(Ending),
}

/// What the reading pane should show. The runtime has it rendered whenever this changes.
#[derive(Clone, Debug, PartialEq)]
pub struct PageRequest {
    pub topic: PageTopic,
    pub width: usize,
    /// Counts catalogs, so that each one renders anew.
    pub generation: u64,
    /// A word to look for in the selected item.
    pub search: Option<String>,
    /// Words to look for in every item.
    pub text_filter: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PageTopic {
    Item { id: ItemId, tab: Tab, supporting: Option<String> },
    Overview { height: usize },
    Folder(PathBuf),
    Problem(usize),
    Prompt,
    NothingFound,
    Blank,
}

pub struct RenderedPage {
    pub wanted: PageRequest,
    pub page: Page,
    pub reading: Option<Arc<Reading>>,
    /// Where the request's `search` is.
    pub matches: Vec<(String, usize)>,
    /// The items that pass its `text_filter`.
    pub with_the_text: HashSet<ItemId>,
}

impl RenderedPage {
    pub fn is_only_the_start_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|shown| shown.reading.as_ref()?.item.digest());
        self.page.is_cut_short
            && self.wanted.topic == other.wanted.topic
            && own.is_some()
            && own == others
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    List,
    Reader,
}

pub enum Mode {
    Browse,
    Filter,
    Search,
    Help { scroll: usize },
    Ask(Question),
}

pub struct Question {
    pub title: &'static str,
    pub text: Vec<Line>,
    pub on_yes: Request,
    pub asked_at: Instant,
    /// Asked below the skill's text, with the choice of approving its author instead.
    pub is_first_activation: bool,
}

impl Request {
    pub fn targets(&self) -> &[Target] {
        if let Self::Act(_, targets) = self { targets } else { &[] }
    }
}

pub enum Input {
    /// The key before this stood alone.
    Pause,
    /// The key before this ran into the next.
    Hurry,
    Event(Event, KeyTiming),
}

#[derive(Clone, Copy)]
pub struct KeyTiming {
    pub at: Instant,
    pub is_hurried: bool,
}

/// Where the user is within the selected skill. It starts afresh with each selection.
#[derive(Default)]
pub struct Reader {
    pub scroll: usize,
    /// The supporting file that Source shows.
    pub supporting: Option<String>,
    /// The tab, scroll and pointer from which that file was opened.
    pub came_from: Option<(Tab, usize, usize)>,
    /// The scroll and pointer to restore once that tab's page has arrived.
    pub returns_to: Option<(usize, usize)>,
    /// Which of the rows that can be opened is pointed at.
    pub file_cursor: usize,
    /// The finding or hunk last jumped to.
    pub stop: Option<usize>,
    /// The line of the file to scroll to once its page has arrived.
    pub jump_to: Option<usize>,
    /// The tab chosen for this skill.
    pub tab: Option<Tab>,
    pub seen: Seen,
    pub search: super::matches::Search,
}

pub struct App {
    pub purpose: Purpose,
    pub options: Options,
    pub list: List,
    pub totals: Totals,
    pub generation: u64,
    /// Items read, and how many there are, while the first scan is running.
    pub progress: (usize, usize),
    pub area: Rect,
    pub pane: Pane,
    pub mode: Mode,
    /// The tab that the next skill opens on.
    pub tab: Tab,
    pub shows_prompt: bool,
    pub reader: Reader,
    pub shown: Option<RenderedPage>,
    pub queue: Option<Queue>,
    pub actions_under_way: usize,
    /// An action has ended, and the scan that follows it has not.
    pub awaits_scan: bool,
    /// The runtime's clock, or a test's.
    pub now: Instant,
    pub pace: Pace,
    /// Those that wait for a worker, and all that came after them.
    pub inputs: VecDeque<Input>,
    /// Of the key that is being handled.
    pub key: KeyTiming,
    /// What the last key asked for, until it is known to be deliberate.
    pub held: Option<Request>,
    /// Why a key decided nothing. It stays for as long as the typing goes on.
    pub refusal: Option<&'static str>,
    pub is_leaving: bool,
    /// Why changes on disk may go unseen.
    pub watch_warning: Option<String>,
    pub notice: Vec<Line>,
    pub can_undo: bool,
    /// Whether the user has moved or pressed anything yet.
    pub is_touched: bool,
    /// The hashes of the supporting files that have been on screen.
    pub opened: HashSet<String>,
    /// To be said once the action under way is done.
    pub afterword: Option<String>,
    pub requests: Vec<Request>,
}

impl App {
    pub fn new(env: &Env, options: &Options, purpose: Purpose, area: Rect) -> Self {
        let now = Instant::now();
        Self {
            purpose,
            options: options.clone(),
            list: List::new(Arc::new(Discovery::empty(env, options))),
            totals: Totals::default(),
            generation: 0,
            progress: (0, 0),
            area,
            pane: Pane::List,
            mode: Mode::Browse,
            tab: Tab::Preview,
            shows_prompt: false,
            reader: Reader::default(),
            shown: None,
            queue: None,
            actions_under_way: 0,
            awaits_scan: false,
            now,
            pace: Pace::default(),
            inputs: VecDeque::new(),
            key: KeyTiming { at: now, is_hurried: false },
            held: None,
            refusal: None,
            is_leaving: false,
            watch_warning: None,
            notice: Vec::new(),
            can_undo: false,
            is_touched: false,
            opened: HashSet::new(),
            afterword: None,
            requests: Vec::new(),
        }
    }

    pub fn discovery(&self) -> &Arc<Discovery> {
        &self.list.discovery
    }

    /// Whether the list reflects the disk, the options and the last action.
    pub fn is_settled(&self) -> bool {
        self.actions_under_way == 0
            && !self.awaits_scan
            && self.list.catalog.is_some()
            && self.discovery().options == self.options
    }

    pub fn tell(&mut self, text: impl AsRef<str>, style: Style) {
        self.notice.push(Line::new(text, style));
    }

    pub fn first_activation(&self) -> Option<&Question> {
        match &self.mode {
            Mode::Ask(question) if question.is_first_activation => Some(question),
            _ => None,
        }
    }

    pub fn layout(&self) -> Layout {
        let has_no_rows = self.list.rows.is_empty() && self.list.filter.is_empty();
        let list =
            if self.first_activation().is_some() || has_no_rows && self.list.catalog.is_some() {
                ListVisibility::Hidden
            } else if self.pane == Pane::Reader || self.is_on_the_overview() {
                ListVisibility::IfThereIsRoom
            } else {
                ListVisibility::Shown
            };
        Layout::new(self.area, &self.notice_lines(), list)
    }

    /// The question or the latest messages.
    pub fn notice_lines(&self) -> Vec<Line> {
        let mut lines =
            Vec::from_iter(self.refusal.map(|refusal| Line::new(refusal, look::CAUTION)));
        lines.extend_from_slice(
            self.first_activation().map_or(&self.notice, |question| &question.text),
        );
        if self.queue.is_some()
            && self.totals.backlog.rest > 3
            && self.list.item().is_some_and(|item| item.can_be_accepted_unread())
        {
            lines.push(Line::new(
                "From here on nothing acts by itself. B accepts the rest unread.",
                look::ACCENT,
            ));
        }
        lines.extend(self.watch_warning.iter().map(|warning| Line::new(warning, look::CAUTION)));
        lines
    }

    /// A changed skill opens on its diff.
    pub fn current_tab(&self) -> Tab {
        match self.reader.tab {
            _ if self.first_activation().is_some() => Tab::Preview,
            Some(tab) => tab,
            None if self.options.base.is_some() => Tab::Diff,
            None if self.list.item().is_some_and(|item| item.has_changed()) => Tab::Diff,
            None => self.tab,
        }
    }

    pub fn wanted(&self) -> PageRequest {
        let topic = match self.list.row() {
            _ if self.shows_prompt => PageTopic::Prompt,
            Some(ListRow::Item(index)) => PageTopic::Item {
                id: self.discovery().found[*index].id.clone(),
                tab: self.current_tab(),
                supporting: self.reader.supporting.clone(),
            },
            Some(ListRow::Overview) => {
                PageTopic::Overview { height: self.layout().text.height.into() }
            }
            Some(ListRow::Group(group)) => PageTopic::Folder(self.list.folder_of(group).to_owned()),
            Some(ListRow::Problem(index)) => PageTopic::Problem(*index),
            None if self.list.catalog.is_some() && self.list.filter.is_empty() => {
                PageTopic::NothingFound
            }
            None => PageTopic::Blank,
        };
        PageRequest {
            topic,
            width: usize::from(self.layout().text.width),
            generation: self.generation,
            search: self.reader.search.awaited(),
            text_filter: self.list.awaited_text(),
        }
    }

    /// The page to draw. An older one of the same skill stays until its successor arrives.
    pub fn page(&self) -> Option<&Page> {
        let shown = self.shown.as_ref()?;
        let fits = self.reading().is_some() && !self.shows_prompt
            || shown.wanted.topic == self.wanted().topic;
        fits.then_some(&shown.page)
    }

    pub fn page_is_current(&self) -> bool {
        self.shown.as_ref().is_some_and(|shown| shown.wanted == self.wanted())
    }

    /// Whether the end of a long text is still being laid out.
    pub fn page_is_cut_short(&self) -> bool {
        self.page().is_some_and(|page| page.is_cut_short)
    }

    /// The reading on screen, if it is of the selected skill.
    pub fn reading(&self) -> Option<&Arc<Reading>> {
        let (reading, item) = (self.shown.as_ref()?.reading.as_ref()?, self.list.found()?);
        let is_same = reading.item.found.id == item.id
            || !item.keys.places.is_empty()
                && reading.item.found.keys.places.first() == item.keys.places.first();
        is_same.then_some(reading)
    }

    /// Whether the disk had moved on from the list by the time that the page was read.
    pub fn page_is_newer_than_the_list(&self) -> bool {
        let both = self.reading().zip(self.list.item());
        both.is_some_and(|(reading, listed)| reading.item.digest() != listed.digest())
    }

    /// Whether Space would enable this skill.
    pub fn is_off(item: &Item) -> bool {
        item.found.status() == Status::Disabled
    }

    /// The footer's word for a command, if it would do something now.
    pub fn hint(&self, command: KeyCommand, word: &'static str) -> Option<&'static str> {
        let item =
            self.list.item().filter(|item| item.found.subject.is_some() && !self.shows_prompt);
        let is_bulk =
            !self.list.marked.is_empty() || matches!(self.list.row(), Some(ListRow::Group(_)));
        let in_queue = self.queue.is_some();
        let works = match command {
            KeyCommand::AcceptRest => self.totals.backlog.rest > 0,
            KeyCommand::StartOnce => self.purpose == Purpose::Gate,
            KeyCommand::NextFile(_) => item.is_some_and(|item| item.entries().len() > 1),
            KeyCommand::Filter if self.pane == Pane::Reader && item.is_some() => {
                return Some("search");
            }
            KeyCommand::Jump(_) if self.reader.search.has_matches() => return Some("match"),
            KeyCommand::Approve => {
                is_bulk
                    || item.is_some_and(|item| {
                        item.digest().is_some()
                            && (item.trust != Trust::Approved
                                || item.found.is_pending()
                                || item.is_unread)
                    })
            }
            KeyCommand::Reject => {
                is_bulk
                    || item.is_some_and(|item| item.trust != Trust::Rejected || item.needs_review())
            }
            KeyCommand::Toggle if self.pane == Pane::Reader => return Some("page down"),
            KeyCommand::Toggle if !is_bulk && item.is_some_and(|item| Self::is_off(item)) => {
                return Some("enable");
            }
            KeyCommand::Toggle => !in_queue && (is_bulk || item.is_some()),
            KeyCommand::Skip => in_queue,
            KeyCommand::Review => !in_queue && self.totals.to_review + self.totals.optional > 0,
            KeyCommand::Undo => self.can_undo,
            KeyCommand::ApproveAuthor => item.is_some_and(|item| item.found.is_pending()),
            KeyCommand::Jump(_) if self.current_tab() == Tab::Diff => {
                return Some("hunk").filter(|_| item.is_some());
            }
            KeyCommand::Jump(_) => item.is_some_and(|item| !item.findings().is_empty()),
            KeyCommand::NextCopy => {
                !in_queue && self.reading().is_some_and(|reading| reading.has_copies)
            }
            KeyCommand::Edit => item.is_some(),
            KeyCommand::Filter | KeyCommand::Mark | KeyCommand::SwitchPane => {
                !in_queue && !self.list.rows.is_empty()
            }
            KeyCommand::NextHost => !in_queue,
            _ => true,
        };
        works.then_some(word)
    }
}
