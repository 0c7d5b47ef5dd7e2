//! What a word of a script may come to.

use super::parse::{Script, children};
use super::state::{Shell, Values, joined, limited};
use crate::reach::word::{self, GAP};
use std::rc::Rc;
use tree_sitter::Node;

impl Shell<'_, '_> {
    /// Where the shell would split a value, it has a [`GAP`].
    pub fn split_word(&mut self, script: &Rc<Script>, node: Node) -> Values {
        let values = self.evaluate(script, node);
        if !matches!(node.kind(), "simple_expansion" | "expansion" | "command_substitution") {
            return values;
        }
        let split = |value: String| match word::file_behind(&value) {
            Some(_) => value,
            None => value.replace(char::is_whitespace, &GAP.to_string()),
        };
        values.into_iter().map(split).collect()
    }

    /// `None` for a node that is no word.
    pub fn word(&mut self, script: &Rc<Script>, node: Node) -> Option<Values> {
        let text = script.text_of(node);
        Some(match node.kind() {
            "word" | "number" => vec![without_escapes(text, |_| true)],
            "raw_string" | "ansi_c_string" => {
                let inside = text.trim_start_matches('$').strip_prefix('\'').unwrap_or(text);
                vec![inside.strip_suffix('\'').unwrap_or(inside).to_owned()]
            }
            "string" => self.text_with_expansions(script, node, 1),
            "heredoc_body" => self.text_with_expansions(script, node, 0),
            "concatenation" | "command_name" | "translated_string" => {
                let parts = children(node).into_iter();
                parts
                    .fold(vec![String::new()], |all, it| joined(&all, &self.split_word(script, it)))
            }
            "array" => children(node).into_iter().fold(vec![String::new()], |all, item| {
                joined(&joined(&all, &self.split_word(script, item)), &[GAP.into()])
            }),
            "simple_expansion" => self.value_of(text.trim_start().trim_start_matches('$')),
            "expansion" => self.expansion(script, node),
            "command_substitution" | "process_substitution" => {
                let output = self.in_a_subshell(script, node);
                if output.is_empty() { vec![word::unknown("...")] } else { output }
            }
            _ => return None,
        })
    }

    fn value_of(&self, name: &str) -> Values {
        let values = self.variable(name).filter(|values| !values.is_empty());
        values.unwrap_or_else(|| vec![word::unknown(name)])
    }

    /// `quotes` is how many bytes at each end are no part of it.
    fn text_with_expansions(&mut self, script: &Rc<Script>, node: Node, quotes: usize) -> Values {
        let literal = |start: usize, end: usize| {
            let text = script.text.get(start..end).unwrap_or_default();
            [without_escapes(text, |next| "\"$`\\\n".contains(next))]
        };
        let (mut values, mut at) = (vec![String::new()], node.start_byte() + quotes);
        for part in children(node).into_iter().filter(|part| !part.kind().ends_with("_content")) {
            // The grammar counts the space before a `$` as part of it.
            let start = part.end_byte() - script.text_of(part).trim_start().len();
            values = joined(&joined(&values, &literal(at, start)), &self.evaluate(script, part));
            at = part.end_byte();
        }
        joined(&values, &literal(at, node.end_byte().saturating_sub(quotes)))
    }

    /// `${name}`, with what may follow the name.
    fn expansion(&mut self, script: &Rc<Script>, node: Node) -> Values {
        let parts = children(node);
        let Some((&variable, rest)) = parts.split_first() else { return vec![word::unknown("")] };
        let name = script.text_of(variable).split('[').next().unwrap_or_default();
        let operation = script.text.get(variable.end_byte()..node.end_byte() - 1).unwrap_or("");
        let start = vec![String::new()];
        let default = rest.iter().fold(start, |all, &it| joined(&all, &self.evaluate(script, it)));
        if operation.trim_start_matches(':').starts_with(['-', '=']) {
            let values = self.variable(name).unwrap_or_default();
            let is_set = |value: &String| !value.is_empty() && word::is_known(value);
            let needs_the_default = values.is_empty() || !values.iter().all(is_set);
            let defaults = default.into_iter().filter(|_| needs_the_default);
            let values = limited(values.into_iter().filter(|it| !it.is_empty()).chain(defaults));
            if operation.trim_start_matches(':').starts_with('=') {
                self.set(name, values.clone());
            }
            return values;
        }
        let apply = |value: String| match operation {
            "%/*" => word::folder_of(&value),
            "##*/" => word::name_of(&value).to_owned(),
            _ if operation.is_empty() || operation.starts_with(":?") => value,
            _ => match operation.strip_prefix('%').filter(|end| !end.contains(['*', '$', '"'])) {
                Some(end) => value.strip_suffix(end).unwrap_or(&value).to_owned(),
                None => word::unknown(name),
            },
        };
        self.value_of(name).into_iter().map(apply).collect()
    }
}

fn without_escapes(text: &str, is_escaped: impl Fn(char) -> bool) -> String {
    let (mut plain, mut characters) = (String::new(), text.chars().peekable());
    while let Some(character) = characters.next() {
        match characters.next_if(|next| character == '\\' && is_escaped(*next)) {
            Some('\n') => {}
            escaped => plain.push(escaped.unwrap_or(character)),
        }
    }
    plain
}
