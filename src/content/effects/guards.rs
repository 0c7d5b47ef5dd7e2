//! What holds an agent back: a deny or ask rule, a sandbox setting, or a hook that can block a tool.

use super::{Declared, Effect, Origin};
use crate::model::{EffectKind, When};
use crate::syntax::Node;
use crate::text::{mask, quote};
use std::collections::HashSet;

/// What the names of the events before a tool's use start with, once in lower case.
const BEFORE_A_TOOL: &str = "pretool permissionrequest beforetool beforeshell beforemcp beforeread prerun prewrite preread premcp";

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
        before.iter().filter(|guard| !is_kept(guard)).map(as_effect).collect()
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
        if is_a_sandbox_setting && value != "[]" || matches!(value, "deny" | "ask") {
            self.guard(key, value);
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
        let as_guard = |Effect { origin, what, .. }: &Effect| Guard {
            label: origin.to_string(),
            rule: what.clone(),
            file: String::new(),
        };
        self.guards.extend(self.effects.iter().filter(can_block).map(as_guard));
    }
}
