//! The one table of keys. Dispatch, the footer, help and the manual all read it.

use crate::hosts::{WITH_A_PROMPT, chroxy};
use crate::pages::Tab;
use crossterm::event::KeyCode::{
    self, BackTab, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Up,
};
use crossterm::event::{KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyCommand {
    Step(isize),
    HalfPage(isize),
    Page(isize),
    Edge(isize),
    SwitchPane,
    Open,
    Fold(bool),
    Back,
    Show(Tab),
    Filter,
    Approve,
    ApproveAuthor,
    Reject,
    Toggle,
    Undo,
    Review,
    AcceptRest,
    StartOnce,
    Follow,
    Skip,
    MarkAll,
    NextFile(isize),
    Mark,
    Jump(isize),
    NextCopy,
    Sort,
    NextHost,
    NextProvider,
    Prompt,
    Edit,
    Reload,
    Help,
    Suspend,
    Quit,
}

impl KeyCommand {
    /// How far a moving key goes where a page has this many rows.
    pub fn rows(self, page: usize) -> Option<isize> {
        let page = (page as isize - 1).max(2);
        match self {
            Self::Step(by) => Some(by),
            Self::HalfPage(by) => Some(by * page / 2),
            Self::Page(by) => Some(by * page),
            Self::Edge(by) => Some(by * (isize::MAX / 2)),
            _ => None,
        }
    }
}

/// A letter with Ctrl, as the control character that a terminal sends for it.
const fn ctrl(letter: char) -> KeyCode {
    Char((letter as u8 & 0x1F) as char)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    /// All that a first review takes.
    First,
    More,
    /// Help shows it only where there is a sign of one of these agents.
    For(&'static [&'static str]),
}

pub struct Binding {
    pub group: Group,
    pub keys: &'static [(KeyCode, KeyCommand)],
    /// How the keys are written.
    pub label: &'static str,
    pub help: &'static str,
    /// Its word in the footer, where it shows whenever it would do something.
    pub hint: Option<&'static str>,
}

const fn bind(
    keys: &'static [(KeyCode, KeyCommand)],
    label: &'static str,
    help: &'static str,
    hint: Option<&'static str>,
) -> Binding {
    Binding { group: Group::More, keys, label, help, hint }
}

impl Binding {
    const fn first(self) -> Self {
        Self { group: Group::First, ..self }
    }

    const fn only_for(self, hosts: &'static [&'static str]) -> Self {
        Self { group: Group::For(hosts), ..self }
    }
}

use KeyCommand as C;

/// In the footer's order of importance.
#[rustfmt::skip]
pub const BINDINGS: &[Binding] = &[
    bind(&[(Char('r'), C::Review)], "r", "Review what needs it, worst first", Some("review")).first(),
    bind(&[(Char('a'), C::Approve)], "a", "Approve the item on screen", Some("approve")).first(),
    bind(&[(Char('x'), C::Reject)], "x", "Reject it, or refuse the hook or server pointed at", Some("reject")).first(),
    bind(&[(Char('s'), C::Skip)], "s", "Skip, in a review", Some("skip")),
    bind(&[(Char(' '), C::Toggle)], "space", "Disable or enable; while reading, page down", Some("disable")),
    bind(&[(Char('B'), C::AcceptRest)], "B", "Accept unread all that is only text", Some("accept text")).first(),
    bind(&[(Char('F'), C::Follow)], "F", "Follow this project, or stop", Some("follow")),
    bind(&[(Char('o'), C::StartOnce)], "o", "Start the agent once, deciding nothing", Some("start once")),
    bind(&[(Char(']'), C::NextFile(1)), (Char('['), C::NextFile(-1))], "] [", "Next and previous file of the item", Some("next file")),
    bind(&[(Char('/'), C::Filter)], "/", "Filter the list, or search the item", Some("filter")).first(),
    bind(&[(Char('u'), C::Undo)], "u", "Undo", Some("undo")).first(),
    bind(&[(Char('n'), C::Jump(1)), (Char('N'), C::Jump(-1))], "n N", "Next and previous match, finding or hunk", Some("finding")),
    bind(&[(Char('A'), C::ApproveAuthor)], "A", "Approve a Chroxy community skill's author", Some("author")).only_for(&[chroxy::ID]),
    bind(&[(Char('c'), C::NextCopy)], "c", "Go to a duplicate, or another copy", Some("other copy")),
    bind(&[(Char('S'), C::Sort)], "S", "Sort by cost in tokens, or by folder", Some("cost")),
    bind(&[(Char('m'), C::Mark)], "m", "Mark a row or a group, to decide together", Some("mark")),
    bind(&[(Char('M'), C::MarkAll)], "M", "Mark all rows that the filter shows", None),
    bind(&[(KeyCode::Tab, C::SwitchPane), (BackTab, C::SwitchPane)], "tab", "Switch pane; unlock the gate", Some("pane")).first(),
    bind(&[(Char('j'), C::Step(1)), (Char('k'), C::Step(-1)), (Down, C::Step(1)), (Up, C::Step(-1))], "j k ↓ ↑", "Move or scroll; the mouse works too", None),
    bind(&[(PageDown, C::Page(1)), (PageUp, C::Page(-1)), (ctrl('f'), C::Page(1)), (ctrl('b'), C::Page(-1))], "pgdn pgup", "By a page; also ctrl-f and ctrl-b", None),
    bind(&[(ctrl('d'), C::HalfPage(1)), (ctrl('u'), C::HalfPage(-1))], "ctrl-d", "Half a page down; ctrl-u goes up", None),
    bind(&[(Char('g'), C::Edge(-1)), (Char('G'), C::Edge(1)), (Home, C::Edge(-1)), (End, C::Edge(1))], "g G", "Go to the top or the bottom", None),
    bind(&[(Enter, C::Open)], "enter", "Open what is pointed at", None),
    bind(&[(Left, C::Fold(true)), (Right, C::Fold(false))], "← →", "Fold or unfold the group", None),
    bind(&[(Char('1'), C::Show(Tab::Preview)), (Char('2'), C::Show(Tab::Source)), (Char('3'), C::Show(Tab::Diff)), (Char('4'), C::Show(Tab::Files)), (Char('5'), C::Show(Tab::Why))], "1 to 5", "Preview, Source, Diff, Files, Why", None),
    bind(&[(Char('h'), C::NextHost)], "h", "Show one agent at a time", Some("agent")),
    bind(&[(Char('p'), C::NextProvider)], "p", "Cycle Chroxy's provider", None).only_for(&[chroxy::ID]),
    bind(&[(Char('P'), C::Prompt)], "P", "Show what the model receives", None).only_for(&WITH_A_PROMPT),
    bind(&[(Char('e'), C::Edit)], "e", "Open in $VISUAL or $EDITOR", Some("edit")),
    bind(&[(Char('R'), C::Reload)], "R", "Read everything again", None),
    bind(&[(Esc, C::Back)], "esc", "Go back; clear the marks or the filter", None),
    bind(&[(ctrl('z'), C::Suspend)], "ctrl-z", "Suspend", None),
    bind(&[(Char('?'), C::Help)], "?", "Help", Some("help")),
    bind(&[(Char('q'), C::Quit)], "q", "Quit", Some("quit")).first(),
];

pub fn is_interrupt(key: KeyEvent) -> bool {
    key.code == Char('c') && key.modifiers.contains(KeyModifiers::CONTROL)
}

pub fn is_yes(key: KeyEvent) -> bool {
    matches!(key.code, Char('y' | 'Y')) && is_bare(key)
}

/// Ctrl-A is not `a`.
pub fn is_bare(key: KeyEvent) -> bool {
    (key.modifiers - KeyModifiers::SHIFT).is_empty()
}

pub fn command_for(key: KeyEvent) -> Option<KeyCommand> {
    let pressed = match key.code {
        Char(letter @ 'a'..='z') if key.modifiers == KeyModifiers::CONTROL => ctrl(letter),
        code if is_bare(key) => code,
        _ => return None,
    };
    let mut keys = BINDINGS.iter().flat_map(|binding| binding.keys);
    keys.find(|(code, _)| *code == pressed).map(|(_, command)| *command)
}
