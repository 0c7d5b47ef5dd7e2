//! Gives each hook, server, permission rule and variable a name that outlasts edits around it.

use super::{Declared, Effect, Origin, Part, PartKind};
use crate::files::sha256;
use crate::model::EffectKind;
use crate::syntax::Node;
use crate::text::quote;
use std::collections::BTreeSet;
use std::sync::Arc;

fn short_hash(text: &str) -> String {
    sha256(text.as_bytes())[..6].to_owned()
}

/// The same for a table whatever the order of its keys. Repeated keys keep theirs.
fn in_order(node: &Node) -> String {
    if !node.is_map() {
        return format!("{:?}", node.spelled());
    }
    let mut pairs = Vec::from_iter(node.pairs().map(|(key, it)| (key.spelled(), in_order(it))));
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    // Quoting a table again would double its backslashes at each level.
    let pairs = pairs.iter().map(|(key, value)| format!("{key:?}:{value},"));
    format!("{{{}}}", String::from_iter(pairs))
}

fn conditions_of(hook: &Node) -> String {
    let weakens = |key: &str, value: &str| match key {
        "async" | "asyncRewake" => value == "true",
        "timeout" => value.parse::<f64>().is_ok_and(|seconds| seconds < 1.0),
        _ => key == "if",
    };
    let pairs = hook.pairs().filter_map(|(key, value)| key.text().zip(value.text()));
    let pairs = BTreeSet::from_iter(pairs.filter(|(key, value)| weakens(key, value)));
    pairs.iter().map(|(key, value)| format!(" ({key} = {})", quote(value))).collect()
}

impl Declared {
    /// Makes one part of the effects from `first` on that belong to none yet.
    pub(super) fn close_part(&mut self, kind: PartKind, first: usize, node: &Node) {
        let mut own =
            Vec::from_iter(self.effects[first..].iter_mut().filter(|it| it.part.is_none()));
        let acts = |effect: &&mut Effect| {
            matches!(effect.origin, Origin::Hook { .. } | Origin::Server(_))
                && matches!(effect.kind, EffectKind::Runs | EffectKind::Connects)
        };
        let position = own.iter().position(acts).unwrap_or(0);
        let Some(main) = own.get_mut(position) else { return };
        let name = match (kind, &main.origin) {
            (PartKind::Hook, Origin::Hook { event, matcher }) => {
                format!("{event}:{}", short_hash(&format!("{matcher}\0{}", main.what)))
            }
            (PartKind::Server, Origin::Server(name)) => name.clone(),
            (PartKind::Rule, _) => format!("allow:{}", main.what),
            (PartKind::Variable, _) => {
                format!("env:{}", quote(main.what.split('=').next().unwrap_or_default()))
            }
            _ => return,
        };
        main.stands_for_its_part = true;
        let text = in_order(node);
        self.bytes += text.len();
        let (fingerprint, conditions) = (sha256(text.as_bytes()), conditions_of(node));
        let part = Arc::new(Part { kind, name, fingerprint, conditions });
        own.iter_mut().for_each(|effect| effect.part = Some(part.clone()));
    }
}

impl Effect {
    /// What follows the `#` in its id. It depends neither on its line nor on its neighbours.
    pub fn name(&self) -> String {
        let own = || short_hash(&format!("{}\0{}\0{}", self.kind, self.origin, self.what));
        match &self.part {
            Some(part) if self.stands_for_its_part => part.name.clone(),
            Some(part) => format!("{}:{}", part.name, own()),
            None => format!("{}:{}", self.kind, own()),
        }
    }
}
