//! Finds the text that a shell script only prints, such as advice on how to install something.

use super::parse::{Script, children, parse};
use crate::text::is_among;
use std::cell::Cell;
use std::ops::Range;
use tree_sitter::Node;

const MOST_STEPS: usize = 100_000;
/// What these hold prints to where they do. A pipeline and a substitution are not among them.
const PASS_OUTPUT_ON: &str = "program list if_statement elif_clause else_clause case_statement \
    case_item compound_statement subshell function_definition for_statement while_statement do_group";

/// None are found in a script that does not parse.
pub fn messages_in(text: &str) -> Vec<Range<usize>> {
    let steps = Cell::new(0);
    let script = parse(text, &|more| steps.replace(steps.get() + more) + more < MOST_STEPS);
    let Some(script) = script.filter(|it| !it.tree.root_node().has_error()) else { return vec![] };
    let (mut texts, mut pending) = (Vec::new(), vec![script.tree.root_node()]);
    while let Some(node) = pending.pop() {
        let parts = children(node);
        match (node.kind(), &parts[..]) {
            (kind, _) if is_among(kind, PASS_OUTPUT_ON) => pending.extend(parts),
            ("command", [name, arguments @ ..]) => {
                let sets_a_variable = arguments.iter().any(|it| script.text_of(*it) == "-v");
                if is_among(script.text_of(*name), "echo printf") && !sets_a_variable {
                    texts.extend(arguments);
                }
            }
            ("redirected_statement", [body, redirect]) if is_to_stderr(&script, redirect) => {
                pending.push(*body)
            }
            ("redirected_statement", [body, redirects @ ..]) if script.text_of(*body) == "cat" => {
                let others = redirects.iter().filter(|it| !is_to_stderr(&script, it));
                let mut parts = Vec::from_iter(others.flat_map(|redirect| children(*redirect)));
                parts.retain(|part| !is_to_stderr(&script, part));
                if parts.iter().all(|part| part.kind().starts_with("heredoc_")) {
                    texts.extend(parts);
                }
            }
            _ => {}
        }
    }
    texts.retain(|node| runs_nothing(&script, *node));
    texts.iter().map(Node::byte_range).collect()
}

fn is_to_stderr(script: &Script, redirect: &Node) -> bool {
    is_among(script.text_of(*redirect), ">&2 1>&2")
}

fn runs_nothing(script: &Script, text: Node) -> bool {
    text.kind() == "raw_string"
        || !["$(", "`", "<(", ">("].iter().any(|sign| script.text_of(text).contains(sign))
}
