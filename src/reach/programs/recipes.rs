//! A Makefile or a justfile, read far enough to know the commands of each target.

use crate::reach::word;
use std::collections::HashMap;

/// Of variables that stand for others.
const DEEPEST: usize = 8;
const LONGEST_LINE: usize = 64 << 10;
/// The bytes that a line could come to once its goal and needs are filled in.
const MOST_FILLED_IN: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Make,
    Just,
}

#[derive(Default)]
pub struct Recipe {
    pub names: Vec<String>,
    pub needs: String,
    pub lines: Vec<String>,
    /// The position of its file among those that were read.
    pub file: usize,
}

pub struct Recipes {
    tool: Tool,
    pub all: Vec<Recipe>,
    pub variables: HashMap<String, String>,
    /// The lines that are no rule. Any command in them runs whatever the target is.
    pub preamble: Vec<(usize, String)>,
}

impl Recipes {
    pub fn new(tool: Tool) -> Self {
        Self { tool, all: Vec::new(), variables: HashMap::new(), preamble: Vec::new() }
    }

    /// Returns the files that it includes.
    pub fn read(&mut self, text: &str, file: usize) -> Vec<String> {
        let (text, mut includes) = (text.replace("\\\n", " "), Vec::new());
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let is_indented =
                line.starts_with('\t') || self.tool == Tool::Just && line.starts_with(' ');
            if let Some(recipe) = self.all.last_mut().filter(|it| is_indented && it.file == file) {
                recipe.lines.push(line.trim_start().trim_start_matches(['@', '-', '+']).to_owned());
                continue;
            }
            let line = line.split('#').next().unwrap_or(line).trim();
            let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
            match first.trim_start_matches('-').trim_end_matches('?') {
                "include" | "sinclude" | "import" => {
                    let names = self.expand(rest).replace(['"', '\''], "");
                    includes.extend(names.split_whitespace().map(str::to_owned));
                }
                "define" => {
                    let body = lines.by_ref().take_while(|line| line.trim() != "endef");
                    let body = body.map(|line| line.trim_start_matches(['\t', '@']));
                    let name = rest.trim_matches([' ', '=', ':']).to_owned();
                    self.variables.insert(name, Vec::from_iter(body).join("\n"));
                }
                "alias" => self.read_line(&rest.replace(":=", ":"), file),
                "export" | "override" => self.read_line(rest, file),
                _ => self.read_line(line, file),
            }
        }
        includes
    }

    fn read_line(&mut self, line: &str, file: usize) {
        let colon =
            line.find(':').filter(|at| !line[*at..].trim_start_matches(':').starts_with('='));
        let equals = line.find(if self.tool == Tool::Just { ":=" } else { "=" });
        if let Some(colon) = colon.filter(|colon| equals.is_none_or(|equals| *colon < equals)) {
            let head = self.expand(&line[..colon]);
            let names = head.split_whitespace().map(|name| name.trim_start_matches('@').to_owned());
            // In a justfile, parameters follow the name.
            let names = names.take(if self.tool == Tool::Just { 1 } else { usize::MAX }).collect();
            let rest = line[colon..].trim_start_matches(':');
            let (needs, command) = rest.split_once(';').unwrap_or((rest, ""));
            let lines = vec![command.trim_start_matches([' ', '@']).to_owned()];
            self.all.push(Recipe { names, needs: needs.to_owned(), lines, file });
        } else if let Some(equals) = equals {
            let (name, value) =
                (&line[..equals], line[equals..].trim_start_matches([':', '=', ' ']));
            let value = match self.tool {
                Tool::Make if name.ends_with('!') => format!("$(shell {value})"),
                Tool::Make => value.to_owned(),
                Tool::Just => self.just_value(value),
            };
            self.preamble.push((file, value.clone()));
            let known =
                self.variables.entry(name.trim_end_matches([' ', ':', '?', '+', '!']).into());
            let known = known.or_default();
            *known = if name.ends_with('+') { format!("{known} {value}") } else { value };
        } else if line.contains("$(shell") {
            self.preamble.push((file, line.to_owned()));
        }
    }

    /// Strings, variables and commands, joined by `+` or `/`.
    fn just_value(&self, expression: &str) -> String {
        if expression.starts_with('`') {
            return expression.to_owned();
        }
        let part = |part: &str| match part {
            "+" => String::new(),
            "/" => part.to_owned(),
            _ if part.ends_with("directory()") => "$PWD".into(),
            _ if part.starts_with(['"', '\'']) => part.trim_matches(['"', '\'']).to_owned(),
            name => self.variables.get(name).cloned().unwrap_or_else(|| word::unknown(name)),
        };
        match expression.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(text) if !text.contains('"') => text.to_owned(),
            _ => {
                let mut value: String = expression.split_whitespace().take(32).map(part).collect();
                value.truncate(value.floor_char_boundary(4096));
                value
            }
        }
    }

    /// The text as the shell gets it.
    pub fn expand(&self, text: &str) -> String {
        if self.tool == Tool::Make {
            let mut expanded = String::new();
            self.expand_make(text, 0, &mut expanded, &mut 0);
            return expanded;
        }
        let mut parts = text.split("{{");
        let start = parts.next().unwrap_or_default().to_owned();
        parts.take(32).fold(start, |text, part| {
            let (expression, rest) = part.split_once("}}").unwrap_or(("", part));
            text + &self.just_value(expression.trim()) + rest
        })
    }

    /// The same for a line of a recipe, in which `$@` is its goal, and `$<` and `$^` what it needs.
    pub fn expand_for(&self, goal: &str, needs: &str, line: &str) -> String {
        let line = self.expand(line);
        if self.tool == Tool::Just
            || line.len().saturating_mul(needs.len() + goal.len()) > MOST_FILLED_IN
        {
            return line;
        }
        let first = needs.split_whitespace().next().unwrap_or_default();
        let values = [("@", goal), ("<", first), ("^", needs)];
        values.iter().fold(line, |line, (name, value)| line.replace(&word::unknown(name), value))
    }

    /// `steps` bounds variables that each stand for many others.
    fn expand_make(&self, mut text: &str, depth: usize, out: &mut String, steps: &mut usize) {
        while let Some((before, rest)) = text.split_once('$') {
            *steps += 1;
            if out.len() > LONGEST_LINE || *steps > 1000 {
                return *out += &word::unknown("...");
            }
            *out += before;
            let (name, after) = reference_at(rest);
            text = after;
            let called = name.strip_prefix("call ").and_then(|call| call.split(',').next());
            match (name, self.variables.get(called.unwrap_or(name))) {
                ("$", _) => out.push('$'),
                (_, Some(value)) if depth < DEEPEST => {
                    self.expand_make(value, depth + 1, out, steps)
                }
                ("MAKE", _) => *out += "make",
                ("CURDIR" | "PWD", _) => *out += "$PWD",
                _ if let Some(command) =
                    name.strip_prefix("shell ").filter(|_| depth < DEEPEST) =>
                {
                    *out += "$(";
                    self.expand_make(command, depth + 1, out, steps);
                    *out += ")";
                }
                _ => *out += &word::unknown(name.split(' ').next().unwrap_or(name)),
            }
        }
        *out += text;
    }
}

/// What follows a `$`: one character, or all up to the matching bracket. Also gives the rest.
fn reference_at(text: &str) -> (&str, &str) {
    if !text.starts_with(['(', '{']) {
        return text.split_at(text.ceil_char_boundary(1.min(text.len())));
    }
    let mut depth = 0;
    let closes = |c: char| {
        depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        depth == 0
    };
    text.find(closes).map_or((&text[1..], ""), |end| (&text[1..end], &text[end + 1..]))
}
