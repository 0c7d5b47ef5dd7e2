//! Changes to a settings file that need no review, since they give the agent nothing new.

use crate::content::effects::{self, Keys};
use crate::content::{Effect, Format, PartKind};
use crate::model::EffectKind;
use crate::syntax::{Node, Syntax, config, settings};
use serde_json::{Value, json};

/// Of OpenCode's rules under these keys, the last that matches wins.
const IN_ORDER: [&str; 2] = ["permission", "tools"];

/// Whether `now` is `before`, laid out in any way, less some things that ran or were allowed.
/// `users_keys` are those to which the agent adds by itself, as for "always allow".
pub fn gives_nothing_new(format: Format, before: &str, now: &str, users_keys: &str) -> bool {
    let (Format::Json(keys) | Format::Toml(keys)) = format else { return false };
    let Some((before, mut now)) = parse(format, before).zip(parse(format, now)) else {
        return false;
    };
    for key in users_keys.split_whitespace() {
        leave_out_additions(&before, &mut now, &Vec::from_iter(key.split('.')));
    }
    Comparison { keys, path: Vec::new() }.is_within(&before, &now)
}

/// `None` for a file with a repeated key, which agents read differently.
fn parse(format: Format, text: &str) -> Option<Value> {
    let repeats_a_key = |table: &Node| {
        let keys = Vec::from_iter(table.pairs().map(|(key, _)| key.spelled()));
        std::collections::HashSet::<_>::from_iter(&keys).len() < keys.len()
    };
    match format {
        Format::Toml(_) => settings::parse(Some(text), Syntax::Toml).ok(),
        _ if config::json(text).ok()?.descendants().any(repeats_a_key) => None,
        _ => settings::parse(Some(text), Syntax::JsonWithComments).ok(),
    }
}

fn leave_out_additions(before: &Value, now: &mut Value, key: &[&str]) {
    let (Some((name, rest)), Some(table)) = (key.split_first(), now.as_object_mut()) else {
        return;
    };
    let Some(value) = table.get_mut(*name) else { return };
    match (&before[name], &mut *value) {
        (before, value) if !rest.is_empty() => leave_out_additions(before, value, rest),
        (Value::Array(known), Value::Array(list)) => list.retain(|entry| known.contains(entry)),
        (before, value) => *value = before.clone(),
    }
    if before.get(name).is_none() && (value.is_null() || *value == json!({})) {
        table.shift_remove(*name);
    }
}

struct Comparison {
    keys: Keys,
    /// The keys that lead here; `None` is a step into a list.
    path: Vec<Option<String>>,
}

impl Comparison {
    fn below<T>(&mut self, step: Option<&String>, look: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step.cloned());
        let seen = look(self);
        self.path.pop();
        seen
    }

    fn is_within(&mut self, before: &Value, now: &Value) -> bool {
        match (before, now) {
            (Value::Object(before), Value::Object(now)) => {
                let keeps_its_order =
                    || before.keys().filter(|key| now.contains_key(*key)).eq(now.keys());
                let has_an_order = self.path.iter().flatten().any(|key| IN_ORDER.contains(&&**key));
                now.keys().all(|key| before.contains_key(key))
                    && (!has_an_order || keeps_its_order())
                    && before.iter().all(|(key, old)| {
                        self.below(Some(key), |this| match now.get(key) {
                            Some(new) => this.is_within(old, new),
                            None => this.may_be_lost(old),
                        })
                    })
            }
            (Value::Array(before), Value::Array(now)) => self.below(None, |this| {
                let mut left = now.iter().peekable();
                let mut is_kept_or_may_go = |old| {
                    left.next_if(|new| this.is_within(old, new)).is_some() || this.may_be_lost(old)
                };
                before.iter().all(&mut is_kept_or_may_go) && left.next().is_none()
            }),
            _ => before == now,
        }
    }

    /// Judged by what it would do if it were all that the file held.
    fn may_be_lost(&mut self, value: &Value) -> bool {
        let wrap = |inner: Value, step: &Option<String>| {
            step.as_ref().map_or(json!([inner]), |key| json!({key: inner}))
        };
        let alone = self.path.iter().rev().fold(value.clone(), wrap);
        let declared =
            effects::read(&alone.to_string(), Format::Json(self.keys)).unwrap_or_default();
        let is_started = |effect: &Effect| {
            let part = effect.part.as_ref().map(|part| part.kind);
            effect.kind == EffectKind::Runs
                || matches!(part, Some(PartKind::Hook | PartKind::Server))
        };
        let all_are = |is_so: &dyn Fn(&Effect) -> bool| {
            !declared.effects.is_empty() && declared.effects.iter().all(is_so)
        };
        declared.guards.is_empty()
            && match value {
                _ if all_are(&is_started) => true,
                Value::Object(table) => {
                    table.iter().all(|(key, it)| self.below(Some(key), |this| this.may_be_lost(it)))
                }
                Value::Array(list) => {
                    self.below(None, |this| list.iter().all(|it| this.may_be_lost(it)))
                }
                _ => all_are(&|effect| effect.kind == EffectKind::Allows),
            }
    }
}
