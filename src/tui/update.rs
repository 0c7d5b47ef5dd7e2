//! What keys and the mouse do to the state.

use super::app::{App, Mode, Pane, Reader};
use super::keymap::KeyCommand;
use super::layout::Layout;
use super::list::ListRow;
use super::message::Request;
use super::review::FEW;
use super::{Purpose, keymap, view};
use crate::actions::Undo;
use crate::content::EntryKind;
use crate::files::text_path;
use crate::hosts;
use crate::pages::Tab;
use crate::resolver::Discovery;
use crate::text::excerpt;
use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::layout::Rect;

impl App {
    pub fn on_event(&mut self, event: Event) {
        let selected = self.list.found().map(|found| found.id.clone());
        let cursor = self.list.cursor;
        let quits = event
            .as_key_event()
            .is_some_and(|key| matches!(key.code, KeyCode::Char('q') | KeyCode::Esc));
        let takes_the_mouse =
            matches!(self.mode, Mode::Browse) || self.first_activation().is_some();
        match event {
            Event::Key(_) | Event::Mouse(_) if Layout::is_too_small(self.area) && !quits => {}
            Event::Key(key) => self.on_key(key),
            Event::Mouse(mouse) if takes_the_mouse => self.on_mouse(mouse),
            Event::Resize(width, height) => self.area = Rect::new(0, 0, width, height),
            // Pasted text is never taken for commands.
            Event::Paste(text) if matches!(self.mode, Mode::Filter) => {
                self.list.set_filter(self.list.filter.clone() + &excerpt(&text));
            }
            _ => {}
        }
        let now_selected = self.list.found().map(|found| &found.id);
        if now_selected != selected.as_ref() || selected.is_none() && cursor != self.list.cursor {
            self.reader = Reader::default();
        }
        self.keep_in_bounds();
    }

    pub fn keep_in_bounds(&mut self) {
        let layout = self.layout();
        self.list.scroll_into_view(layout.list_rows());
        if let Some(page) = self.page() {
            let (rows, height) = (page.rows.len(), usize::from(layout.text.height));
            let body = page.body_starts_at.min(rows.saturating_sub(1));
            let top = self.reader.scroll.min(rows.saturating_sub(height));
            let ends = page.script_ends.iter().filter(|(row, _)| (top..top + height).contains(row));
            let read = Vec::from_iter(ends.map(|(_, hash)| hash.clone()));
            self.opened.extend(read);
            self.reader.scroll = top;
            self.reader.seen.has_reached_body |= body < self.reader.scroll + height;
        }
    }

    fn on_key(&mut self, key: KeyEvent) {
        let help_rows = usize::from(self.area.height.saturating_sub(4));
        let overflow = view::help_overflow(self);
        match (&mut self.mode, keymap::command_for(key)) {
            (_, Some(KeyCommand::Suspend)) => self.requests.push(Request::Suspend),
            (Mode::Filter, _) => self.type_filter(key),
            (Mode::Search, _) => self.type_search(key),
            (Mode::Ask(_), command) => self.answer(key, command),
            (Mode::Help { scroll }, command) => match command.and_then(|it| it.rows(help_rows)) {
                Some(by) => *scroll = scroll.saturating_add_signed(by).min(overflow),
                None => self.mode = Mode::Browse,
            },
            (Mode::Browse, Some(command)) => {
                self.notice.clear();
                self.run(command);
            }
            (Mode::Browse, None) => {}
        }
    }

    fn type_filter(&mut self, key: KeyEvent) {
        let mut filter = self.list.filter.clone();
        match key.code {
            KeyCode::Char(character) if keymap::is_bare(key) => filter.push(character),
            KeyCode::Char('u') => filter.clear(),
            KeyCode::Backspace => _ = filter.pop(),
            KeyCode::Down => self.step(Pane::List, 1),
            KeyCode::Up => self.step(Pane::List, -1),
            KeyCode::Enter => self.mode = Mode::Browse,
            KeyCode::Esc => (filter, self.mode) = (String::new(), Mode::Browse),
            _ => {}
        }
        if filter != self.list.filter {
            self.list.set_filter(filter);
        }
    }

    pub(super) fn run(&mut self, command: KeyCommand) {
        let (is_led, pane) = (self.is_led(), self.pane_for_keys());
        if let Some(rows) = command.rows(self.layout().list_rows()) {
            return self.step(pane, rows);
        }
        let reads_an_item =
            pane == Pane::Reader && self.list.found().is_some() && !self.shows_prompt;
        match command {
            KeyCommand::Toggle if pane == Pane::Reader => self.run(KeyCommand::Page(1)),
            KeyCommand::Open => self.open(pane),
            KeyCommand::Back => self.back(),
            KeyCommand::Show(tab) => self.choose(tab),
            KeyCommand::Approve | KeyCommand::ApproveAuthor => self.decide(command),
            KeyCommand::Reject | KeyCommand::Toggle => self.decide(command),
            KeyCommand::Undo => {
                self.carry_out(Request::Undo(Undo { in_this_project: true, skip: false }))
            }
            KeyCommand::AcceptRest => self.ask_to_accept_the_rest(),
            KeyCommand::Follow => {
                let Discovery { decisions, env, .. } = &**self.discovery();
                self.carry_out(if decisions.followed_in(env).is_some() {
                    Request::StopFollowing
                } else {
                    Request::Follow
                })
            }
            KeyCommand::StartOnce => self.ask_to_start_once(),
            KeyCommand::NextFile(by) => self.step_to_file(by),
            KeyCommand::Review if self.queue.is_none() => self.start_queue(),
            KeyCommand::Filter if reads_an_item => {
                (self.mode, self.reader.search) = (Mode::Search, Default::default());
            }
            KeyCommand::Skip => self.skip(),
            KeyCommand::Mark => self.mark(),
            KeyCommand::MarkAll => self.mark_all(),
            KeyCommand::Jump(by) => self.jump(by),
            KeyCommand::Prompt => {
                self.shows_prompt = !self.shows_prompt;
                self.reader.scroll = 0;
                self.pane = if self.shows_prompt || is_led { Pane::Reader } else { Pane::List };
            }
            KeyCommand::Edit => self.edit(),
            KeyCommand::Reload => self.requests.push(Request::ScanAfresh),
            KeyCommand::Help => self.mode = Mode::Help { scroll: 0 },
            KeyCommand::Quit => self.leave(),
            KeyCommand::NextProvider => self.next_provider(),
            // The queue decides what is selected, so what follows would lead away from it.
            _ if is_led => {}
            KeyCommand::SwitchPane if self.pane == Pane::List => self.pane = Pane::Reader,
            KeyCommand::SwitchPane => self.pane = Pane::List,
            KeyCommand::Fold(_) if self.pane == Pane::Reader => self.pane = Pane::List,
            KeyCommand::Fold(fold) => self.list.fold(Some(fold)),
            KeyCommand::Filter => {
                (self.mode, self.pane, self.shows_prompt) = (Mode::Filter, Pane::List, false);
                self.list.set_filter(String::new());
            }

            KeyCommand::NextCopy => self.next_copy(),
            KeyCommand::Sort => {
                (self.pane, self.shows_prompt) = (Pane::List, false);
                self.list.toggle_order();
            }
            KeyCommand::NextHost if self.purpose == Purpose::Browse => self.next_host(),
            _ => {}
        }
    }

    pub(super) fn step(&mut self, pane: Pane, by: isize) {
        if pane == Pane::List {
            self.shows_prompt = false;
            return self.list.move_to(self.list.cursor.saturating_add_signed(by));
        }
        self.reader.seen.user_looked();
        let was_hidden = self.awaits_pointing();
        self.reader.has_pointed =
            by == 1 || by == -1 && self.reader.has_pointed && self.reader.file_cursor > 0;
        if was_hidden && by == 1 {
            return;
        }
        let (links, height) = (self.file_rows().to_vec(), usize::from(self.layout().text.height));
        let last_top =
            self.page().map_or(usize::MAX, |page| page.rows.len().saturating_sub(height));
        let reader = &mut self.reader;
        let is_in_view = |row: &usize, top: usize| (top..top + height).contains(row);
        let next = reader.file_cursor.saturating_add_signed(by).min(links.len().saturating_sub(1));
        let can_point =
            |index: usize| links.get(index).is_some_and(|row| is_in_view(row, reader.scroll));
        // A step goes to the next row that can be opened, but never past text that was not shown.
        let is_a_step = by.abs() == 1 && next != reader.file_cursor;
        if is_a_step && can_point(next) && can_point(reader.file_cursor) {
            reader.file_cursor = next;
            return;
        }
        reader.scroll = reader.scroll.saturating_add_signed(by).min(last_top);
        let first = links.partition_point(|row| *row < reader.scroll);
        let in_view =
            links[first..].iter().take_while(|row| is_in_view(row, reader.scroll)).count();
        if in_view > 0 {
            reader.file_cursor = next.clamp(first, first + in_view - 1);
        }
    }

    /// The rows of the page that can be opened.
    pub fn file_rows(&self) -> &[usize] {
        self.page().map_or(&[], |page| &page.links)
    }

    /// A tab that the user picks stays for the next skill; one that a jump leads to does not.
    pub(super) fn choose(&mut self, tab: Tab) {
        self.tab = tab;
        self.show(tab, None);
    }

    pub(super) fn show(&mut self, tab: Tab, supporting: Option<String>) {
        self.shows_prompt = false;
        (self.reader.tab, self.reader.supporting, self.reader.scroll) = (Some(tab), supporting, 0);
        if tab != Tab::Source {
            self.reader.file_cursor = 0;
        }
    }

    pub(super) fn open(&mut self, pane: Pane) {
        if pane == Pane::List {
            match self.list.row() {
                Some(ListRow::Group(_)) => self.list.fold(None),
                _ => self.pane = Pane::Reader,
            }
        } else if self.is_on_the_overview() {
            self.follow_overview_line();
        } else if let Some(&row) = self.file_rows().get(self.reader.file_cursor)
            && let Some(target) = self.page().and_then(|page| page.rows[row].opens.clone())
        {
            self.open_file(target.0, target.1);
        }
    }

    fn back(&mut self) {
        let is_in_the_list = self.queue.is_none()
            && !self.is_at_closed_gate()
            && !(self.is_on_the_overview() && self.list.marked.is_empty());
        if self.shows_prompt {
            self.run(KeyCommand::Prompt);
        } else if self.is_on_a_part() && !self.is_on_the_overview() {
            self.reader.has_pointed = false;
        } else if self.reader.supporting.is_some() {
            let (tab, scroll, cursor) = self.reader.came_from.take().unwrap_or((Tab::Files, 0, 0));
            self.show(tab, None);
            self.reader.returns_to = Some((scroll, cursor));
            self.reader.search = Default::default();
        } else if self.purpose == Purpose::Gate && !is_in_the_list {
            let has_many_left = self.queue.is_some() && self.totals.to_review > FEW;
            if has_many_left { self.show_the_overview() } else { self.leave() }
        } else if self.queue.take().is_some()
            || self.pane == Pane::Reader
                && (self.list.marked.is_empty() || !self.is_on_the_overview())
        {
            self.pane = Pane::List;
        } else if !self.list.marked.is_empty() {
            self.list.marked.clear();
        } else if self.purpose == Purpose::Gate && self.list.filter.is_empty() {
            self.show_the_overview();
        } else {
            self.list.set_filter(String::new());
        }
    }

    fn next_copy(&mut self) {
        let discovery = self.discovery().clone();
        let Some(item) = self.list.found() else { return };
        let here = discovery.position(&item.id);
        let listed = discovery.copies_of(item).into_iter().filter(|copy| discovery.is_listed(copy));
        let next = listed.min_by_key(|copy| {
            let there = discovery.position(&copy.id);
            (there < here, there)
        });
        match next {
            Some(copy) => self.list.reveal(copy),
            None => self.say("No other item has this name."),
        }
    }

    /// After the last one come all of them together.
    fn next_host(&mut self) {
        let discovery = &self.list.discovery;
        if discovery.options.host.is_none() {
            let is_offered = |host: &&&hosts::Host| match host.is_from_a_table() {
                true => discovery.more_hosts.contains(&host.id),
                false => discovery.speaks_of(host.id),
            };
            self.hosts_to_cycle = hosts::ALL.iter().filter(is_offered).map(|it| it.id).collect();
        }
        let mut ids = self.hosts_to_cycle.iter().copied();
        let next = match &self.options.host {
            Some(current) => ids.skip_while(|id| id != current).nth(1),
            None => ids.next(),
        };
        self.options.host = next.map(str::to_owned);
        self.requests.push(Request::Scan(Vec::new()));
    }

    fn next_provider(&mut self) {
        let discovery = self.discovery();
        let provider = discovery.provider().filter(|_| discovery.speaks_of(hosts::chroxy::ID));
        let Some((configured, all)) = provider else {
            return self.say("That key does nothing for this agent.");
        };
        let current = self.options.provider.as_ref().unwrap_or(configured);
        let next = all.iter().skip_while(|provider| *provider != current).nth(1);
        self.options.provider = next.or(all.first()).map(ToString::to_string);
        self.requests.push(Request::Scan(Vec::new()));
    }

    fn edit(&mut self) {
        let Some(subject) = self.list.found().and_then(|it| it.subject.as_ref()) else { return };
        let entries = self.reading().into_iter().flat_map(|reading| reading.item.entries());
        let mut files = entries.filter(|entry| entry.kind == EntryKind::File);
        let file = match files.find(|entry| Some(&entry.path) == self.reader.supporting.as_ref()) {
            Some(entry) => subject.folder.join(text_path(&entry.path)),
            None => subject.file.clone(),
        };
        self.requests.push(Request::Edit(file));
    }
}
