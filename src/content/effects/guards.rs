//! What holds an agent back: a deny or ask rule, a sandbox setting, a hook that can block a tool,
//! a switch that keeps hooks or a server off, or a limit on a subagent's tools.

use super::tools::split_tools;
use super::{Declared, Effect, Origin};
use crate::model::{EffectKind, When};
use crate::syntax::Node;
use crate::text::{mask, quote};
use std::collections::{BTreeSet, HashSet};

/// What the names of the events before a tool's use start with, once in lower case.
const BEFORE_A_TOOL: &str = "pretool permissionrequest beforetool beforeshell beforemcp beforeread prerun prewrite preread premcp";

/// The label of a list that names all the tools that a subagent may use.
const ONLY_TOOLS: &str = "only these tools";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Guard {
    /// The key or the hook.
    pub label: String,
    pub rule: String,
    /// As for an effect.
    pub file: String,
}

impl Guard {
    /// What is allowed once the guards `before` have become those of `now`.
    pub fn dropped(before: &[Self], now: &[Self]) -> Vec<Effect> {
        let kept: HashSet<_> =
            now.iter().map(|guard| (guard.label.clone(), guard.rule.clone())).collect();
        // To deny is stricter than to ask.
        let is_kept = |Self { label, rule, .. }: &Self| {
            let stricter = [
                (label.replace("ask", "deny"), rule.clone()),
                (label.clone(), rule.replace("ask", "deny")),
            ];
            stricter.iter().chain([&(label.clone(), rule.clone())]).any(|it| kept.contains(it))
        };
        let as_effect = |Self { label, rule, file }: &Self| {
            let origin = Origin::DroppedGuard(label.clone());
            Effect {
                file: file.clone(),
                ..Effect::new(EffectKind::Allows, When::Start, origin, rule.clone())
            }
        };
        before
            .iter()
            .filter(|guard| !is_kept(guard) && !guard.is_narrowed_in(now))
            .map(as_effect)
            .collect()
    }

    /// Whether it is a subagent's list of tools, and that list now names none that it did not.
    fn is_narrowed_in(&self, now: &[Self]) -> bool {
        if self.label != ONLY_TOOLS {
            return false;
        }
        let had = HashSet::<_>::from_iter(split_tools(&self.rule));
        let mut lists = now.iter().filter(|guard| guard.label == ONLY_TOOLS);
        lists.any(|list| split_tools(&list.rule).all(|tool| had.contains(tool)))
    }
}

impl Declared {
    pub(super) fn guard(&mut self, label: &str, rule: &str) {
        self.bytes += rule.len();
        if !self.is_full() {
            self.guards.push(Guard {
                label: quote(label),
                rule: mask(rule).into(),
                file: String::new(),
            });
        }
    }

    pub(super) fn read_guards(&mut self, key: &str, rules: &Node) {
        for rule in rules.list().unwrap_or(std::slice::from_ref(rules)) {
            self.guard(key, &rule.spelled());
        }
    }

    /// For a value that loosens nothing. Taking it away may, as the agent's default then applies.
    pub(super) fn guard_if_strict(&mut self, key: &str, value: &str) {
        let is_a_sandbox_setting = key.contains("sandbox") || key == "approval_policy";
        let takes_a_tool_away = key.contains("tools.") && value == "false";
        if is_a_sandbox_setting && value != "[]"
            || takes_a_tool_away
            || matches!(value, "deny" | "ask" | "plan")
        {
            self.guard(key, value);
        }
    }

    pub(super) fn read_limits_of_a_subagent(&mut self, header: &Node) {
        for (key, value) in header.pairs() {
            match key.text().unwrap_or_default() {
                "tools" if value.is_map() => value.pairs().for_each(|(tool, is_on)| {
                    self.guard_if_strict(&format!("tools.{}", tool.spelled()), &is_on.spelled())
                }),
                "tools" => {
                    let spelled = value.spelled();
                    let tools = Vec::from_iter(BTreeSet::from_iter(split_tools(&spelled)));
                    self.guard(ONLY_TOOLS, &tools.join(", "))
                }
                key @ "disallowedTools" => {
                    split_tools(&value.spelled()).for_each(|it| self.guard(key, it))
                }
                key @ "readonly" if value.text() == Some("true") => self.guard(key, "true"),
                _ => {}
            }
        }
    }

    pub(super) fn read_limits_of_a_server(&mut self, server: &Node, origin: &Origin) {
        for (key, value) in server.pairs() {
            match (key.text().unwrap_or_default(), value.text()) {
                (key @ "enabled", Some(off @ "false")) | (key @ "disabled", Some(off @ "true")) => {
                    self.guard(&origin.to_string(), &format!("{key} = {off}"))
                }
                (key @ ("disabled_tools" | "excludeTools"), _) => {
                    self.read_guards(&format!("{key} of {origin}"), value)
                }
                _ => {}
            }
        }
    }

    pub(super) fn note_hooks_that_guard(&mut self) {
        let can_block = |effect: &&Effect| match &effect.origin {
            Origin::Hook { event, .. } => {
                let event = event.to_lowercase().replace(['_', '-'], "");
                BEFORE_A_TOOL.split(' ').any(|start| event.starts_with(start))
            }
            _ => false,
        };
        let as_guard = |Effect { origin, what, part, .. }: &Effect| Guard {
            label: origin.to_string(),
            rule: format!("{what}{}", part.as_ref().map_or("", |part| &part.conditions)),
            file: String::new(),
        };
        self.guards.extend(self.effects.iter().filter(can_block).map(as_guard));
    }
}
