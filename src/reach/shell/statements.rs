//! Walks a script's statements. Every branch is taken, and every loop once.

use super::parse::{Script, children, fields};
use super::state::{Function, Shell, Values, each_word, joined, limited};
use crate::reach::word::{self, GAP};
use std::mem::replace;
use std::rc::Rc;
use tree_sitter::Node;

/// Of syntax, functions and sourced files together.
const DEEPEST: usize = 150;

impl Shell<'_, '_> {
    /// The values of a word, or the output of a statement.
    pub fn evaluate(&mut self, script: &Rc<Script>, node: Node) -> Values {
        if self.depth >= DEEPEST || !self.trail.repo.take_steps(1) {
            self.give_up("nested too deep");
            return vec![word::unknown("...")];
        }
        self.depth += 1;
        let values = self.word(script, node).unwrap_or_else(|| self.statement(script, node));
        self.depth -= 1;
        self.trail.repo.take_steps(values.iter().map(|value| 1 + value.len() / 64).sum());
        values
    }

    fn statement(&mut self, script: &Rc<Script>, node: Node) -> Values {
        match node.kind() {
            "command" => return self.command(script, node, &[]),
            "redirected_statement" => return self.redirected(script, node),
            "pipeline" => return self.pipeline(script, &children(node), self.input.clone()),
            "subshell" => return self.in_a_subshell(script, node),
            "list" => return self.list(script, node),
            "if_statement" | "case_statement" | "while_statement" => {
                return self.in_a_branch(script, &children(node));
            }
            "for_statement" => return self.for_each(script, node),
            "variable_assignment" => self.assign(script, node),
            "declaration_command" => self.declare(script, node),
            "function_definition" => self.define(script, node),
            "comment" => {}
            _ => return self.in_turn(script, &children(node)),
        }
        Values::new()
    }

    fn in_turn(&mut self, script: &Rc<Script>, nodes: &[Node]) -> Values {
        let mut output = Values::new();
        for &node in nodes {
            let values = self.evaluate(script, node);
            // The words of a test or a `case` are no output.
            if node.kind() != "test_command" && !is_a_word(node) {
                output = limited(output.into_iter().chain(values));
            }
        }
        output
    }

    fn in_a_branch(&mut self, script: &Rc<Script>, nodes: &[Node]) -> Values {
        let was_in_one = replace(&mut self.is_in_a_branch, true);
        let output = self.in_turn(script, nodes);
        self.is_in_a_branch = was_in_one;
        output
    }

    pub fn in_a_subshell(&mut self, script: &Rc<Script>, node: Node) -> Values {
        let (folders, was_in_one) =
            (self.folders.clone(), replace(&mut self.is_in_a_branch, false));
        self.trail.repo.take_steps(self.variables.len());
        let variables = self.variables.clone();
        let output = self.in_turn(script, &children(node));
        (self.folders, self.variables, self.is_in_a_branch) = (folders, variables, was_in_one);
        output
    }

    /// `a && b || c`. The grammar nests a long one to the left, which must not count as depth.
    fn list(&mut self, script: &Rc<Script>, mut first: Node) -> Values {
        let mut rest = Vec::new();
        while first.kind() == "list"
            && let [left, right @ ..] = &children(first)[..]
        {
            rest.extend(right.iter().rev());
            first = *left;
        }
        rest.reverse();
        let output = self.in_turn(script, &[first]);
        limited(output.into_iter().chain(self.in_a_branch(script, &rest)))
    }

    fn pipeline(&mut self, script: &Rc<Script>, stages: &[Node], input: Values) -> Values {
        let outer = replace(&mut self.input, input);
        for &stage in stages.iter().filter(|stage| stage.kind() != "comment") {
            self.input = self.evaluate(script, stage);
        }
        replace(&mut self.input, outer)
    }

    fn for_each(&mut self, script: &Rc<Script>, node: Node) -> Values {
        let listed = fields(node, "value").into_iter().flat_map(|it| self.split_word(script, it));
        let values = each_word(&Vec::from_iter(listed));
        for name in fields(node, "variable") {
            self.variables.insert(script.text_of(name).to_owned(), values.clone());
        }
        self.in_a_branch(script, &fields(node, "body"))
    }

    fn assign(&mut self, script: &Rc<Script>, node: Node) {
        let Some(variable) = node.child_by_field_name("name") else { return };
        let name = script.text_of(variable).split('[').next().unwrap_or_default();
        let value = node.child_by_field_name("value");
        let mut values = value.map_or(vec![String::new()], |value| self.evaluate(script, value));
        if script.text[variable.end_byte()..].starts_with("+=") {
            values = joined(&self.variable(name).unwrap_or(vec![String::new()]), &values);
        }
        self.set(name, values);
    }

    fn declare(&mut self, script: &Rc<Script>, node: Node) {
        let keyword = script.text_of(node).split_whitespace().next().unwrap_or_default();
        for part in children(node) {
            let name = script.text_of(part.child_by_field_name("name").unwrap_or(part));
            if keyword == "local" {
                self.variables.remove(name);
            }
            self.evaluate(script, part);
            if keyword == "export" {
                self.export(name);
            }
        }
    }

    fn define(&mut self, script: &Rc<Script>, node: Node) {
        let [name, body] = ["name", "body"].map(|field| node.child_by_field_name(field));
        let Some((name, body)) = name.zip(body) else { return };
        let (file, caller, body) = (self.file.clone(), self.process.caller, body.byte_range());
        let known = self.functions.entry(script.text_of(name).to_owned()).or_default();
        if !known.iter().any(|other| other.body == body && Rc::ptr_eq(&other.script, script)) {
            known.push(Function { script: script.clone(), body, file, caller, was_called: false });
        }
    }

    fn redirected(&mut self, script: &Rc<Script>, node: Node) -> Values {
        let body = node.child_by_field_name("body");
        let redirects = children(node).into_iter().filter(|child| Some(*child) != body);
        let (outer, mut arguments, mut next) = (self.input.clone(), Vec::new(), Vec::new());
        for redirect in redirects {
            self.redirect(script, redirect, &mut arguments, &mut next);
        }
        let output = match body {
            Some(body) if body.kind() == "command" => self.command(script, body, &arguments),
            _ => self.in_turn(script, body.as_slice()),
        };
        self.input = outer;
        self.pipeline(script, &next, output)
    }

    /// The grammar files under a redirect whatever follows it on the line: further `arguments`,
    /// and after a here-document also the `next` commands.
    fn redirect<'a>(
        &mut self,
        script: &Rc<Script>,
        node: Node<'a>,
        arguments: &mut Vec<Node<'a>>,
        next: &mut Vec<Node<'a>>,
    ) {
        let mut parts = children(node);
        parts
            .retain(|it| !matches!(it.kind(), "file_descriptor" | "heredoc_start" | "heredoc_end"));
        if node.kind() == "heredoc_redirect" {
            for part in parts {
                match part.kind() {
                    "heredoc_body" => self.input = self.evaluate(script, part),
                    _ if is_a_word(part) => arguments.push(part),
                    _ => next.push(part),
                }
            }
        } else if let Some((&target, more)) = parts.split_first() {
            let values = self.evaluate(script, target);
            if node.kind() == "herestring_redirect" || target.kind() == "process_substitution" {
                self.input = values;
            } else if script.text_of(node).starts_with('<') {
                self.input = values.iter().map(|file| word::text_of(file)).collect();
            }
            arguments.extend(more);
        }
    }

    fn command(&mut self, script: &Rc<Script>, node: Node, more: &[Node]) -> Values {
        let (outer, environment) = (self.input.clone(), self.process.environment.clone());
        let (mut nodes, mut has_its_own_variables) = (Vec::new(), false);
        for part in children(node) {
            if let ("variable_assignment", Some(name)) = (part.kind(), part.named_child(0)) {
                self.evaluate(script, part);
                self.export(script.text_of(name));
                has_its_own_variables = true;
            } else if part.kind().ends_with("_redirect") {
                self.redirect(script, part, &mut nodes, &mut Vec::new());
            } else {
                nodes.push(part);
            }
        }
        let words = nodes.iter().chain(more).map(|&it| self.split_word(script, it));
        let words = Vec::from_iter(words.filter(|values| !values.is_empty()));
        let mut output = Values::new();
        // Not every combination, but every value of every word in some combination.
        for choice in 0..words.iter().map(Vec::len).max().unwrap_or(0) {
            let chosen = words.iter().flat_map(|values| values[choice % values.len()].split(GAP));
            let line = Vec::from_iter(chosen.filter(|word| !word.is_empty()).map(str::to_owned));
            let printed = self.run(&line, words.get(1).map_or(&[], Vec::as_slice));
            output = limited(output.into_iter().chain(printed));
        }
        self.input = outer;
        if has_its_own_variables {
            self.process.environment = environment;
        }
        output
    }
}

fn is_a_word(node: Node) -> bool {
    let ends =
        ["word", "string", "expansion", "concatenation", "substitution", "number", "pattern"];
    ends.iter().any(|end| node.kind().ends_with(end))
}
