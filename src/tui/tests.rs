//! The TUI on the demo, without a terminal or threads: effects are carried out on the spot.

use super::app::App;
use super::keymap::{BINDINGS, Binding, Group};
use super::message::Request;
use super::session::PAUSE;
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
    /// When the input thread would report a pause.
    pause_at: Option<Instant>,
    /// What was asked of the world outside the screen.
    deeds: Vec<String>,
    /// Each decision with the name of its item.
    decided: Vec<String>,
    /// No worker answers, and no frame is drawn.
    is_stalled: bool,
}

impl Screen {
    fn open(purpose: Purpose, width: u16, height: u16) -> Self {
        let example = demo::build().unwrap();
        let area = Rect::new(0, 0, width, height);
        let app = App::new(&example.env, &Options::default(), purpose, area);
        let mut screen = Self {
            example,
            app,
            pause_at: None,
            deeds: Vec::new(),
            decided: Vec::new(),
            is_stalled: false,
        };
        screen.scan();
        screen.catch_up();
        screen
    }

    /// The unlocked gate on the second item of its queue.
    fn in_the_queue() -> Self {
        Self::open(Purpose::Gate, 80, 24).press("\trs")
    }

    fn stalled_for(mut self, keys: &str, gap: u64) -> Self {
        self.is_stalled = true;
        self = self.type_keys(keys, gap);
        self.is_stalled = false;
        self.catch_up();
        self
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
        if self.is_stalled {
            return;
        }
        for request in std::mem::take(&mut self.app.requests) {
            let (env, app) = (&self.example.env, &mut self.app);
            let is_routine = matches!(request, Request::Scan(_) | Request::ScanAfresh);
            if !is_routine && !matches!(request, Request::Suspend | Request::Exit(Ending::Quit)) {
                self.deeds.push(format!("{request:?}").chars().take(11).collect());
            }
            match request {
                Request::Act(action, targets) => {
                    self.decided
                        .extend(targets.iter().map(|it| format!("{action:?} {}", it.item.name())));
                    app.on_outcome(actions::perform(env, &app.options, &action, &targets))
                }
                Request::Undo(how) => app.on_outcome(actions::undo(env, how)),
                _ => {}
            }
            self.scan();
        }
        self.render(Page::new);
        if self.app.on_drawn() || !self.app.page_is_current() || !self.app.requests.is_empty() {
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
        if let Some(pause_at) = self.pause_at.take_if(|pause_at| *pause_at <= later) {
            self.app.now = pause_at;
            self.app.on_pause();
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
            self.pause_at = Some(self.app.now + PAUSE);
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
    let row = |binding: &Binding| format!("| `{}` | {} |\n", binding.label, binding.help);
    let (first, more): (Vec<_>, _) = BINDINGS.iter().partition(|it| it.group == Group::First);
    let table: String = first.into_iter().chain(more).map(row).collect();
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
fn a_held_key_decides_one_item_whenever_it_starts_to_repeat() {
    for (key, delay) in [("x", 250), ("x", 500), ("a", 500)] {
        let screen =
            Screen::in_the_queue().press("s").type_keys(key, delay).type_keys(&key.repeat(9), 30);
        assert!(screen.shows("was ignored"), "{}", screen.text());
        let screen = screen.press("j");
        assert_eq!(screen.deeds.len(), 1, "{}", screen.text());
    }
}

#[test]
fn a_locked_gate_takes_only_the_arrows_and_a_lone_tab() {
    let mut screen = Screen::open(Purpose::Gate, 80, 10).press("rxoyBy/Mq?");
    assert!(screen.shows("Tab to review") && screen.shows("was ignored"));
    assert!(screen.deeds.is_empty() && screen.app.is_on_the_overview() && !screen.app.is_leaving);
    for _ in 0..9 {
        screen.app.on_input(Event::Key(KeyCode::Down.into()), screen.app.now);
    }
    assert!(screen.app.reader.scroll > 0);
    let screen = screen.press("j").type_keys("\t", 30).press("j");
    assert!(screen.shows("Tab to review"));
    let screen = screen.press("\t");
    assert!(!screen.shows("Tab to review") && screen.app.pane == super::app::Pane::Reader);
}

#[test]
fn the_gate_has_the_filter_and_the_marks() {
    let gate = || Screen::open(Purpose::Gate, 80, 24).press("\t");
    assert_eq!(gate().press("/tidy\rx").decided, ["Reject tidy"]);
    assert_eq!(gate().press("/is:changed\rMay").decided.len(), 2);
    assert_eq!(gate().press("rmxy").decided, ["Reject tidy"]);
    let screen = gate().press("M");
    assert_eq!(screen.app.list.marked.len(), screen.app.totals.to_review);
    let screen = screen.press("\x1bm\x1b\x1b");
    assert!(screen.app.list.marked.is_empty() && screen.app.is_on_the_overview());
    assert!(!screen.app.is_leaving && screen.press("\x1b").app.is_leaving);
}

#[test]
fn quick_keys_count_as_pressed_even_ahead_of_the_screen() {
    let slowly = Screen::in_the_queue().press("xax").decided;
    assert_eq!(slowly.len(), 3);
    assert_eq!(Screen::in_the_queue().type_keys("xax", 150).decided, slowly);
    assert_eq!(Screen::in_the_queue().stalled_for("xax", 150).decided, slowly);
    assert_eq!(Screen::in_the_queue().type_keys("xq", 150).decided, slowly[..1]);
}

#[test]
fn a_key_with_another_close_by_is_never_shown_as_decided() {
    for keys in ["xk", "kx"] {
        let screen = Screen::in_the_queue().type_keys(keys, 50).stalled_for("", 0);
        assert!(screen.shows("Review 2 of") && screen.shows("was ignored"));
        assert!(screen.press("j").deeds.is_empty());
    }
}

#[test]
fn keys_long_before_their_item_was_on_screen_are_ignored_together() {
    let screen = Screen::in_the_queue().stalled_for("xxa", 400);
    assert!(screen.deeds.len() == 1 && screen.shows("not on screen yet"));
}

#[test]
fn a_key_whose_item_goes_away_is_not_given_to_the_next() {
    for is_expected in [false, true] {
        let mut screen = Screen::in_the_queue().type_keys("x", 10);
        std::fs::remove_file(screen.app.list.found().unwrap().file()).unwrap();
        screen.app.awaits_scan = is_expected;
        screen.scan();
        screen.wait(600);
        assert!(screen.deeds.is_empty() && screen.shows("was ignored"));
    }
}

#[test]
fn space_pages_down_at_the_gate() {
    let screen = Screen::open(Purpose::Gate, 80, 24).press("\tr ");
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
            screen.pause_at = Some(screen.app.now + PAUSE); screen.wait(if is_in_time { 600 } else { 10 });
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
    fn a_paste_decides_and_starts_nothing(
        sentence in "[axyAueBo ]{2,4}|okay fix it|[a-z \r]{2,12}",
        gap in select(&[0, 30, 70][..]),
        before in select(&["", "r", "ra", "B", "o", "jjmx"][..]),
        purpose in select(&[Purpose::Gate, Purpose::Browse][..]),
    ) {
        let before = if purpose == Purpose::Gate { format!("\t{before}") } else { before.into() };
        let mut screen = Screen::open(purpose, 80, 24).press(&before).type_keys(&sentence, gap);
        screen.wait(2000);
        prop_assert_eq!(screen.deeds, [""; 0]);
    }

    #[test]
    fn a_sentence_at_any_speed_leaves_the_gate_locked(
        sentence in "[raxyAueBoq /\r]{2,12}",
        gap in select(&[30, 250, 600][..]),
    ) {
        let screen = Screen::open(Purpose::Gate, 80, 24).type_keys(&sentence, gap);
        prop_assert!(screen.deeds.is_empty() && screen.app.is_locked && !screen.app.is_leaving);
    }
}
