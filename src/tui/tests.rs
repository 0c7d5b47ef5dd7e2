//! The TUI on the demo, without a terminal or threads: effects are carried out on the spot.

use super::app::App;
use super::keymap::BINDINGS;
use super::message::Request;
use super::pace::QUIET;
use super::{Ending, Purpose, view, workers};
use crate::actions;
use crate::cli::demo;
use crate::invariants::properties::seeded;
use crate::pages::Page;
use crate::resolver::{Catalog, Options, discover, inspect};
use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use proptest::sample::select;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use std::sync::Arc;
use std::time::{Duration, Instant};
use unicode_width::UnicodeWidthStr;

struct Screen {
    example: demo::Example,
    app: App,
    /// When the input thread would report a silence.
    quiet_at: Option<Instant>,
    /// What was asked of the world outside the screen.
    deeds: Vec<String>,
}

impl Screen {
    fn open(purpose: Purpose, width: u16, height: u16) -> Self {
        let example = demo::build().unwrap();
        let area = Rect::new(0, 0, width, height);
        let app = App::new(&example.env, &Options::default(), purpose, area);
        let mut screen = Self { example, app, quiet_at: None, deeds: Vec::new() };
        screen.scan();
        screen.catch_up();
        screen
    }

    /// Dates are pinned, since they show on screen.
    fn scan(&mut self) {
        let mut discovery = discover(&self.example.env, &self.app.options);
        let day = jiff::civil::date(2026, 3, 3).to_zoned(jiff::tz::TimeZone::system());
        let day = day.unwrap().timestamp();
        for decided in Arc::get_mut(&mut discovery.decisions).unwrap().places.values_mut() {
            if let Some(approval) = &mut decided.approval {
                approval.at = day;
            }
            if let Some(at) = &mut decided.rejected_at {
                *at = day;
            }
        }
        let read = |tree: &_, subject: &_| Arc::new(inspect(tree, subject, |_, _| {}));
        self.app.on_catalog(&Arc::new(Catalog::new(discovery, read)));
    }

    fn catch_up(&mut self) {
        for request in std::mem::take(&mut self.app.requests) {
            let (env, app) = (&self.example.env, &mut self.app);
            let is_routine = matches!(request, Request::Scan(_) | Request::ScanAfresh);
            if !is_routine && !matches!(request, Request::Suspend | Request::Exit(Ending::Quit)) {
                self.deeds.push(format!("{request:?}").chars().take(11).collect());
            }
            match request {
                Request::Act(action, targets) => {
                    app.on_outcome(actions::perform(env, &app.options, &action, &targets))
                }
                Request::Undo(how) => app.on_outcome(actions::undo(env, how)),
                _ => {}
            }
            self.scan();
        }
        self.render(Page::new);
        if !self.app.page_is_current() {
            self.catch_up();
        }
    }

    fn render(&mut self, blank: fn(usize) -> Page) {
        let (wanted, discovery) = (self.app.wanted(), self.app.discovery().clone());
        let catalog = self.app.list.catalog.clone();
        let job = workers::RenderJob { wanted, discovery, catalog, reading: None };
        self.app.on_page(workers::render(job, blank));
        self.app.take_inputs();
    }

    /// Moves the fake clock on.
    fn wait(&mut self, millis: u64) {
        let later = self.app.now + Duration::from_millis(millis);
        if let Some(quiet_at) = self.quiet_at.take_if(|quiet_at| *quiet_at <= later) {
            self.app.now = quiet_at;
            self.app.on_quiet();
            self.catch_up();
        }
        self.app.now = later;
    }

    /// Each key with a pause after it, as a reader presses them.
    fn press(self, keys: &str) -> Self {
        self.type_keys(keys, 600)
    }

    fn type_keys(mut self, keys: &str, gap: u64) -> Self {
        for key in keys.chars() {
            let code = match key {
                '\r' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                _ => KeyCode::Char(key),
            };
            self.app.on_input(Event::Key(code.into()), self.app.now);
            self.quiet_at = Some(self.app.now + QUIET);
            self.catch_up();
            self.wait(gap);
        }
        self
    }

    fn shows(&self, text: &str) -> bool {
        self.text().contains(text)
    }

    fn text(&self) -> String {
        let mut buffer = Buffer::empty(self.app.area);
        view::draw(&self.app, &mut buffer);
        let row = |y| {
            let mut text = String::new();
            while text.width() < buffer.area.width.into() {
                text += buffer[(text.width() as u16, y)].symbol();
            }
            text.trim_end().to_owned() + "\n"
        };
        (0..buffer.area.height).map(row).collect()
    }
}

/// One test for each screen, so that one difference does not hide the next.
macro_rules! screens {
    ($($name:ident: $width:literal x $height:literal after $keys:literal,)*) => {$(
        #[test]
        #[cfg_attr(not(target_os = "linux"), ignore = "the demo has Linux's paths and names")]
        fn $name() {
            let screen = Screen::open(Purpose::Browse, $width, $height).press($keys);
            insta::assert_snapshot!(stringify!($name), screen.text());
        }
    )*};
}

screens! {
    list: 80 x 24 after "/migrate\r\x1b",
    preview: 80 x 24 after "/migrate\r\tG",
    source: 80 x 24 after "/tidy\r2\t",
    diff: 80 x 24 after "/deploy\r\t",
    files: 80 x 24 after "/deploy\r4\t",
    why: 80 x 24 after "/deploy\r5\t",
    shadowed: 80 x 24 after "/style\rc3\t",
    mismatch: 80 x 24 after "/commits\r\t",
    first_activation: 80 x 24 after "/triage\ra",
    hidden_text: 80 x 24 after "/tidy\r\tG",
    queue_question: 80 x 24 after "ra",
    prompt: 80 x 24 after "hP",
    help: 80 x 24 after "?",
    filter: 80 x 24 after "/st",
    wide: 160 x 45 after "",
    overview: 80 x 24 after "",
    settings: 80 x 24 after "/settings\r\t",
    search: 80 x 24 after "/deploy\r\t/rsync\r",
    narrow: 50 x 16 after "jj",
}

#[test]
fn the_manual_has_every_key() {
    let row =
        |binding: &super::keymap::Binding| format!("| `{}` | {} |\n", binding.label, binding.help);
    let table: String = BINDINGS.iter().map(row).collect();
    let manual = include_str!("../../docs/usage.md").replace("\r\n", "\n");
    assert!(manual.contains(&format!("|---|---|\n{table}\n")), "the table should be:\n{table}");
}

#[test]
fn a_screen_too_small_to_read_decides_nothing() {
    let screen = Screen::open(Purpose::Browse, 80, 9);
    let due = screen.app.totals.to_review;
    assert_eq!(screen.press("x").app.totals.to_review, due);
    let screen = Screen::open(Purpose::Browse, 80, 10).press("/tidy\rx");
    assert_eq!(screen.app.totals.to_review, due - 1);
}

#[test]
fn a_held_key_decides_nothing_whenever_it_starts_to_repeat() {
    for (purpose, delay, repeats) in
        [(Purpose::Gate, 500, 9), (Purpose::Gate, 500, 1), (Purpose::Browse, 250, 9)]
    {
        for key in ["a", "x", " ", "u", "e"] {
            let screen = Screen::open(purpose, 80, 24)
                .press(if purpose == Purpose::Gate { "r" } else { "jj" })
                .type_keys(key, delay);
            let mut screen = screen.type_keys(&key.repeat(repeats), 30);
            screen.wait(2000);
            assert_eq!(screen.deeds, [""; 0], "{key}");
        }
    }
}

#[test]
fn a_lone_key_moves_on_at_once_and_a_second_close_behind_takes_it_back() {
    let screen = Screen::open(Purpose::Gate, 80, 24).press("r").type_keys("x", 100);
    assert!(screen.deeds.is_empty());
    assert!(screen.shows("Review 2 of") && screen.shows("Rejecting tidy…"));
    let screen = screen.type_keys("k", 600);
    assert!(screen.deeds.is_empty());
    assert!(screen.shows("Review 1 of") && screen.shows("too close together"));
    assert_eq!(screen.press("ayx").deeds, ["Act(Approve", "Act(Reject,"]);
}

#[test]
fn a_key_from_before_the_item_was_on_screen_decides_nothing() {
    let mut screen = Screen::open(Purpose::Gate, 80, 24).press("r");
    let earlier = screen.app.now - Duration::from_millis(601);
    screen.app.on_input(Event::Key(KeyCode::Char('x').into()), earlier);
    screen.app.on_quiet();
    assert!(screen.app.requests.is_empty() && screen.shows("not on screen yet"));
}

#[test]
fn space_pages_down_at_the_gate() {
    let screen = Screen::open(Purpose::Gate, 80, 24).press("r").press(" ");
    assert!(screen.deeds.is_empty() && screen.app.reader.scroll > 0);
}

#[test]
fn a_small_screen_approves_only_once_the_text_has_been_in_view() {
    let screen = Screen::open(Purpose::Browse, 40, 10).press("/glossary\r\ra");
    assert!(screen.deeds.is_empty() && screen.shows("none of its text"));
    assert_eq!(screen.press("Ga").deeds, ["Act(Approve"]);
}

#[test]
fn the_filter_takes_properties_and_text_and_all_of_it_can_be_marked() {
    for (filter, marked) in
        [("is:changed", 2), ("kind:settings has:runs", 2), ("text:rsync", 1), ("has:high tidy", 1)]
    {
        let screen = Screen::open(Purpose::Browse, 80, 24).press(&format!("/{filter}\rM"));
        assert_eq!(screen.app.list.marked.len(), marked, "{filter}");
    }
}

#[test]
fn a_script_is_named_by_the_frame_and_is_marked_once_opened() {
    let screen = Screen::open(Purpose::Browse, 80, 24).press("/deploy\r4");
    assert!(!screen.shows("opened"));
    let screen = screen.press("]");
    assert!(screen.shows("╰ .agents/skills/deploy/scripts/ship.sh"));
    assert!(screen.press("4").text().contains("opened"));
}

#[test]
fn a_long_text_shows_its_start_at_once_and_never_passes_for_all_of_it() {
    let mut screen = Screen::open(Purpose::Browse, 80, 24).press("/migrate\r1\t");
    let file = screen.app.list.found().unwrap().file().to_owned();
    std::fs::write(file, "A line of text.\n\n".repeat(20_000) + "The end.").unwrap();
    screen.scan();
    // As if the item had only now been selected.
    (screen.app.shown, screen.app.reader.seen) = Default::default();
    screen.app.on_input(Event::Key(KeyCode::Char('G').into()), screen.app.now);
    screen.app.take_inputs();
    screen.render(Page::quick);
    let last_row = screen.app.page().unwrap().rows.last().unwrap().line.to_string();
    assert!(last_row.starts_with("There is more."), "{last_row}");

    screen.render(Page::new);
    assert!(screen.shows("The end."), "G waits for the whole page");

    screen.scan();
    screen.render(Page::quick);
    assert!(screen.shows("The end."), "a new scan keeps the reader's place");
}

#[test]
fn a_waiting_key_does_not_clear_the_warning_that_the_text_changed() {
    let mut screen = Screen::open(Purpose::Browse, 80, 24).press("/migrate\r1\t");
    std::fs::write(screen.app.list.found().unwrap().file(), "Something else.").unwrap();
    screen.scan();
    screen.app.on_input(Event::Key(KeyCode::Char('G').into()), screen.app.now);
    screen.app.take_inputs();
    screen.render(Page::quick);
    assert!(screen.shows("It changed while you were reading"), "{}", screen.text());
}

#[test]
fn a_page_has_the_findings_of_its_own_text_and_not_those_of_the_list() {
    let mut screen = Screen::open(Purpose::Browse, 80, 24).press("/migrate\r\t");
    let has_hidden_text = |screen: &Screen| {
        let findings = screen.app.reading().unwrap().item.findings();
        findings.iter().any(|finding| finding.rule == crate::Rule::HiddenText)
    };
    assert!(!has_hidden_text(&screen));
    std::fs::write(screen.app.list.found().unwrap().file(), "a\u{202E}b").unwrap();
    screen.render(Page::new);
    assert!(has_hidden_text(&screen));
}

fn event() -> impl Strategy<Value = Event> {
    let bound = BINDINGS.iter().flat_map(|binding| binding.keys).map(|(code, _)| *code);
    let keys: Vec<_> =
        bound.chain("yyy語".chars().map(KeyCode::Char)).chain([KeyCode::Backspace]).collect();
    let click = MouseEventKind::Down(MouseButton::Left);
    let kinds = vec![click, MouseEventKind::ScrollDown, MouseEventKind::ScrollUp];
    let mouse = |(kind, column, row)| {
        Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })
    };
    prop_oneof![
        12 => select(keys).prop_map(|code| Event::Key(code.into())),
        2 => (select(kinds), 0..130_u16, 0..40_u16).prop_map(mouse),
        1 => (0..130_u16, 0..40_u16).prop_map(|(width, height)| Event::Resize(width, height)),
    ]
}

proptest! {
    #![proptest_config(seeded(16))]

    /// The workers are sometimes late, as they are for fast typing.
    #[test]
    fn no_sequence_of_keys_and_resizes_panics(
        events in prop::collection::vec((event(), prop::bool::weighted(0.8)), 100),
        at_the_gate in prop::bool::weighted(0.2),
    ) {
        let mut screen = Screen::open(if at_the_gate { Purpose::Gate } else { Purpose::Browse }, 80, 24);
        for (event, is_in_time) in events {
            screen.app.on_input(event, screen.app.now);
            screen.wait(if is_in_time { 600 } else { 10 });
            if is_in_time {
                screen.catch_up();
            }
            prop_assert!(!screen.text().contains(|c: char| c.is_control() && c != '\n'));
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// `before` leaves a question open, or a row marked, for the sentence to run into.
    #[test]
    fn a_sentence_decides_and_starts_nothing(
        sentence in "[axyAueBo ]{2,4}|okay fix it|[a-z \r]{2,12}",
        gap in select(&[0, 30, 200][..]),
        before in select(&["", "r", "ra", "B", "o", "jjmx"][..]),
        purpose in select(&[Purpose::Gate, Purpose::Browse][..]),
    ) {
        let before = if purpose == Purpose::Gate { before.replace("jjmx", "") } else { before.into() };
        let mut screen = Screen::open(purpose, 80, 24).press(&before).type_keys(&sentence, gap);
        screen.wait(2000);
        prop_assert_eq!(screen.deeds, [""; 0]);
    }
}
