//! The TUI's state, and what follows from it. Nothing in here or in `update` does I/O.

use super::Purpose;

use crate::text::{excerpt, some_of};

use super::layout::{Layout, ListVisibility};
use super::list::{List, ListRow};
use super::message::{Input, PageRequest, PageTopic, RenderedPage, Request};
use super::queue::Queue;
use super::seen::Seen;
use crate::files::Env;
use crate::pages::row::Totals;
use crate::pages::{Page, Reading, Tab};
use crate::resolver::{Discovery, ItemId, Options};
use crate::text::look::Style;
use crate::text::{Line, look};
use ratatui::layout::Rect;
use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Instant;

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

/// A search within the selected item.
#[derive(Default)]
pub struct Search {
    pub text: String,
    /// Whether the renderer is still to look for it.
    pub is_awaited: bool,
    pub matches: Vec<(String, usize)>,
    /// Which of them the user is on.
    pub at: usize,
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
    /// Whether the user has moved the pointer. Until then `x` is about the whole item.
    pub has_pointed: bool,
    /// The finding or hunk last jumped to.
    pub stop: Option<usize>,
    /// The line of the file to scroll to once its page has arrived.
    pub jump_to: Option<usize>,
    /// The tab chosen for this skill.
    pub tab: Option<Tab>,
    pub seen: Seen,
    pub search: Search,
}

pub struct App {
    pub purpose: Purpose,
    pub options: Options,
    /// What `h` goes through, as it was when all agents were last shown.
    pub hosts_to_cycle: Vec<&'static str>,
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
    /// Until Tab, a key may be meant for the agent that the user thinks has started.
    pub is_locked: bool,
    /// There has been no pause since the last key.
    pub is_typing: bool,
    /// Whether the screen shows the last key's result and the latest page.
    pub is_drawn: bool,
    /// Those that wait for a pause, a worker or a frame, and all that came after them.
    pub inputs: VecDeque<Input>,
    /// Decided on screen, but not yet in the catalog.
    pub just_decided: HashSet<ItemId>,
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
        Self {
            purpose,
            options: options.clone(),
            hosts_to_cycle: Vec::new(),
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
            now: Instant::now(),
            is_locked: purpose == Purpose::Gate,
            is_typing: false,
            is_drawn: false,
            inputs: VecDeque::new(),
            just_decided: HashSet::new(),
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

    pub fn say(&mut self, text: impl AsRef<str>) {
        self.tell(text, look::PLAIN);
    }

    pub fn warn(&mut self, text: impl AsRef<str>) {
        self.tell(text, look::CAUTION);
    }

    /// Whether the selection is not the user's to move.
    pub fn is_led(&self) -> bool {
        self.queue.is_some() || self.is_locked
    }

    pub fn pane_for_keys(&self) -> Pane {
        let only_reads =
            self.is_led() || self.first_activation().is_some() || self.list.rows.is_empty();
        if only_reads { Pane::Reader } else { self.pane }
    }

    pub fn first_activation(&self) -> Option<&Question> {
        match &self.mode {
            Mode::Ask(question) if question.is_first_activation => Some(question),
            _ => None,
        }
    }

    pub fn layout(&self) -> Layout {
        let is_empty =
            self.list.rows.is_empty() && self.list.filter.is_empty() && self.list.catalog.is_some();
        let list = if self.first_activation().is_some() || is_empty {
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
        let mut lines = Vec::from_iter(self.refusal.map(|text| Line::new(text, look::CAUTION)));
        lines.extend_from_slice(self.first_activation().map_or(&self.notice, |asked| &asked.text));
        let is_harmless = || self.list.item().is_some_and(|item| item.can_be_accepted_unread());
        if self.queue.is_some() && self.totals.only_text > 3 && is_harmless() {
            let text = "From here on nothing acts by itself. B accepts the rest unread.";
            lines.push(Line::new(text, look::ACCENT));
        }
        let settled =
            self.list.item().filter(|it| it.has_changed()).map(|it| self.settled_with(it));
        let names = Vec::from_iter(settled.iter().flatten().map(|item| excerpt(item.name())));
        if !names.is_empty() {
            lines.push(Line::new(
                format!("Approving it settles {} too: the change is the same.", some_of(&names, 3)),
                look::ACCENT,
            ));
        }
        let advice = self.list.catalog.as_ref().and_then(|catalog| catalog.advice.as_ref());
        if let Some(advice) = advice.filter(|_| self.queue.is_some() || self.is_on_the_overview()) {
            lines.push(Line::new(advice.sentence("F"), look::ACCENT));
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
        let (list, area, search) = (&self.list, self.layout().text, &self.reader.search);
        let topic = match list.row() {
            _ if self.shows_prompt => PageTopic::Prompt,
            Some(ListRow::Item(index)) => PageTopic::Item {
                id: list.discovery.found[*index].id.clone(),
                tab: self.current_tab(),
                supporting: self.reader.supporting.clone(),
            },
            Some(ListRow::Overview) => PageTopic::Overview { height: area.height.into() },
            Some(ListRow::Group(group)) => PageTopic::Folder(list.folder_of(group).to_owned()),
            Some(ListRow::Problem(index)) => PageTopic::Problem(*index),
            None if list.catalog.is_some() && list.filter.is_empty() => PageTopic::NothingFound,
            None => PageTopic::Blank,
        };
        PageRequest {
            topic,
            width: area.width.into(),
            generation: self.generation,
            search: search.is_awaited.then(|| search.text.clone()),
            text_filter: list.awaited_text(),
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

    /// Whether it is current, and the end of a long text has been laid out too.
    pub fn page_is_whole(&self) -> bool {
        self.page_is_current() && self.page().is_some_and(|page| !page.is_cut_short)
    }

    /// The reading on screen, if it is of the selected skill.
    pub fn reading(&self) -> Option<&Arc<Reading>> {
        let (reading, item) = (self.shown.as_ref()?.reading.as_ref()?, self.list.found()?);
        let is_same = reading.item.found.id == item.id
            || !item.keys.places.is_empty()
                && reading.item.found.keys.places.first() == item.keys.places.first();
        is_same.then_some(reading)
    }
}
