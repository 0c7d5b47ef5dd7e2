//! Hooks. Hosts nest them differently, but all end in tables that name an action.

use super::PartKind;
use super::{Declared, Origin};
use crate::model::EffectKind::{Loads, Runs, Unknown};
use crate::model::When;
use crate::syntax::Node;
use crate::text::{is_among, quote};

/// These events need no action of the user's.
const AT_START: &str =
    "sessionstart sessionstarted workspaceopen setup instructionsloaded agentspawn";

fn when_of(event: &str) -> When {
    let event = event.to_lowercase().replace(['_', '-'], "");
    if is_among(&event, AT_START) { When::Start } else { When::Event }
}

impl Declared {
    /// What would have waited until a subagent is used, if that subagent is the main session.
    pub(super) fn bring_forward_to_the_start(&mut self) {
        for effect in &mut self.effects {
            effect.when = match &effect.origin {
                Origin::Hook { event, .. } => when_of(event),
                _ => When::Start,
            };
        }
    }

    /// A table of events, or a list of hooks that each name their event. None of them comes
    /// before `earliest`.
    pub(super) fn read_hooks(&mut self, hooks: &Node, earliest: When) {
        for (event, node) in hooks.pairs() {
            match event.text().unwrap_or_default() {
                "hooks" => self.read_hooks(node, earliest),
                "enabled" | "version" if node.text().is_some() => {}
                event => self.read_hook(node, event, "", earliest),
            }
        }
        for hook in hooks.list().unwrap_or_default() {
            match hook.get("on").or(hook.get("trigger")) {
                Some(event) => self.read_hook(hook, &event.spelled(), "", earliest),
                None => self.read_hooks(hook, earliest),
            }
        }
        if let Some(text) = hooks.text() {
            // Broken YAML leaves the block as one text, while a single word declares nothing.
            let origin = match text.chars().all(char::is_alphanumeric) {
                true => Origin::named("hooks"),
                false => Origin::Hook { event: String::new(), matcher: String::new() },
            };
            self.add(Loads, earliest, hooks.line, &origin, text);
            self.mention_words(text);
        }
    }

    fn read_hook(&mut self, node: &Node, event: &str, matcher: &str, earliest: When) {
        for hook in node.list().unwrap_or_default() {
            self.read_hook(hook, event, matcher, earliest);
        }
        let own_matcher = node.get("matcher").or(node.get("tools")).map(Node::spelled);
        let matcher = &quote(own_matcher.as_deref().unwrap_or(matcher));
        let event = &quote(event);
        let when = when_of(event).max(earliest.min(When::Event));
        let shown = if matcher == "*" { String::new() } else { matcher.clone() };
        let origin = Origin::Hook { event: event.clone(), matcher: shown };
        let effects_before = self.effects.len();
        for (key, value) in node.pairs() {
            match key.text().unwrap_or_default() {
                "command" | "bash" | "powershell" | "exec" | "windows" | "linux" | "osx" => {
                    self.set_up_by(node, |it| it.runs(when, &origin, value, node.get("args")))
                }
                "prompt" | "tool" => self.add(Runs, when, value.line, &origin, &value.spelled()),
                "url" => self.connects(when, &origin, value, node),
                "env" if value.is_map() => self.read_variables(value, when, Some(&origin)),
                "cwd" | "working_directory" => self.changes_into(value.text().unwrap_or(".")),
                "args" | "tools" | "headers" | "allowedEnvVars" | "env" | "on" | "input" => {}
                _ if value.text().is_none() => self.read_hook(value, event, matcher, earliest),
                _ => {}
            }
        }
        let is_empty = node.get("hooks").and_then(Node::list).is_some_and(<[Node]>::is_empty);
        let says_something = node.text().is_some() || node.pairs().next().is_some() && !is_empty;
        if says_something && self.effects.len() == effects_before && !self.is_full() {
            self.add(Unknown, when, node.line, &origin, &node.spelled());
        }
        self.close_part(PartKind::Hook, effects_before, node);
    }
}
