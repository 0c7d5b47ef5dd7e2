//! A shell script as a syntax tree.

use crate::reach::repo::Repo;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::rc::Rc;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

const MOST_BYTES: usize = 512 << 10;
/// The parser reports after every hundred moves, and a sound script needs few for each byte.
const BYTES_FOR_A_REPORT: usize = 10;

pub struct Script {
    pub text: String,
    pub tree: Tree,
}

/// By their text.
#[derive(Default)]
pub struct Scripts(HashMap<String, Option<Rc<Script>>>);

impl Scripts {
    /// `None` past a limit. The limits count work and not time, so every machine agrees.
    pub fn parse(&mut self, repo: &Repo, text: &str) -> Option<Rc<Script>> {
        repo.take_steps(text.len() / 64);
        let parsed = || parse(text, &|steps| repo.take_steps(steps)).map(Rc::new);
        self.0.entry(text.to_owned()).or_insert_with(parsed).clone()
    }
}

/// `take_steps` is false once the work is past its limit.
pub fn parse(text: &str, take_steps: &dyn Fn(usize) -> bool) -> Option<Script> {
    if text.len() > MOST_BYTES || !take_steps(text.len() / 2) {
        return None;
    }
    // The grammar's scanner reads out of bounds on some characters. The offsets stay the same.
    let plain = |byte: u8| if byte.is_ascii() && byte != 0 { byte } else { b'_' };
    let ascii: Vec<u8> = text.bytes().map(plain).chain([b'\n']).collect();
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let mut reports_left = 100 + text.len() / BYTES_FOR_A_REPORT;
    let mut report = |_: &ParseState| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    // On some faulty scripts the scanner reads to the end again and again, so reads count too.
    let mut read = |at: usize, _| match take_steps(4) {
        true => &ascii[at.min(ascii.len())..ascii.len().min(at + 256)],
        false => &[],
    };
    let options = ParseOptions::new().progress_callback(&mut report);
    let tree = parser.parse_with_options(&mut read, None, Some(options))?;
    Some(Script { text: format!("{text}\n"), tree })
}

impl Script {
    pub fn text_of(&self, node: Node) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}

pub fn children<'a>(node: Node<'a>) -> Vec<Node<'a>> {
    node.named_children(&mut node.walk()).collect()
}

pub fn fields<'a>(node: Node<'a>, name: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}
