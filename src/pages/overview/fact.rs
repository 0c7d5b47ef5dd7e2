//! One line of the overview: what happens, and which items say so.

use crate::content::{Effect, Origin, Part};
use crate::model::{EffectKind, Finding, Kind};
use crate::pages::effects::{part_to_refuse, why_off};
use crate::resolver::{Item, ItemId};
use crate::text::{count, one_line, pattern};
use regex::Regex;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

/// Of a longer command the overview shows this much, and says that there is more.
const MOST_CHARACTERS: usize = 400;

/// An item with its position in the catalog.
pub type Listed<'a> = (usize, &'a Item);

#[derive(Clone, Default)]
pub struct Fact {
    /// The position in the catalog of the first item that says so.
    pub item: usize,
    pub what: String,
    pub places: Vec<String>,
    /// How many hooks, rules or the like it stands for.
    pub times: usize,
    /// What several of its kind are called.
    noun: &'static str,
    /// What `x` refuses on its row.
    pub parts: Vec<(ItemId, Arc<Part>)>,
    pub is_refused: bool,
    /// Refused, or switched off for some agent.
    is_off: bool,
    /// Set for an effect. One command can mean another file in each plugin or skill.
    runs_in: Option<PathBuf>,
}

/// Nearly every command starts with its root, which would leave no room for the rest.
fn with_a_short_root(command: &str) -> String {
    static ROOT: LazyLock<Regex> = LazyLock::new(|| {
        let name = "(?:(?:CLAUDE|GEMINI|CURSOR|QWEN|FACTORY)_PROJECT_DIR|(?:CLAUDE_)?PLUGIN_ROOT)";
        let root = format!(
            r"(?:\${name}|\$\{{(?:{name}(?::-\.)?|workspaceFolder)\}}|\$\(git rev-parse --show-toplevel\))"
        );
        pattern(&format!(r#"(^|[\s=(;&|])(?:"{root}"|(["']?){root})/"#))
    });
    // Compiling the pattern takes longer than all else on this page.
    if command.contains('$') { ROOT.replace_all(command, "$1$2./").into() } else { command.into() }
}

impl Fact {
    pub fn new((index, item): Listed, what: impl Into<String>) -> Self {
        let place = match item.kind() {
            Kind::Skill | Kind::Plugin => format!("{}: {}", item.kind(), item.found.name),
            _ => item.found.name.clone(),
        };
        Self { item: index, what: what.into(), places: vec![place], times: 1, ..Self::default() }
    }

    /// It leads to `item`, and names no place.
    pub fn about_several(item: usize, what: String) -> Self {
        Self { item, what, times: 1, ..Self::default() }
    }

    pub fn of_effect(listed @ (_, item): Listed, effect: &Effect) -> Self {
        let noun = match (effect.kind, &effect.origin) {
            (EffectKind::Runs, Origin::Hook { .. }) => "hook",
            (EffectKind::Runs, Origin::Server(_) | Origin::OfferedServer) => "server",
            _ => "",
        };
        let shown = String::from_iter(effect.what.chars().take(MOST_CHARACTERS));
        let is_cut = shown.len() < effect.what.len();
        let mut what = with_a_short_root(&one_line(&shown)) + if is_cut { "…" } else { "" };
        if effect.is_unpinned() {
            what += " (unpinned)";
        }
        let state = why_off(item, effect);
        if let Some(state) = &state {
            what = format!("{state}: {what}");
        }
        let has_its_own_folder = matches!(item.kind(), Kind::Plugin | Kind::Skill)
            && effect.what.contains(['$', '/'])
            && effect.kind != EffectKind::Allows;
        let runs_in = match effect.reach.first() {
            _ if is_cut => None,
            Some(script) => Some(item.found.locate(&script.path)),
            None if has_its_own_folder => Some(item.found.file().to_owned()),
            None => Some(PathBuf::new()),
        };
        let part = part_to_refuse(item, effect).map(|part| (item.found.id.clone(), part));
        let (parts, is_refused) = (Vec::from_iter(part), item.found.is_refused(effect));
        Self {
            noun,
            parts,
            is_refused,
            is_off: state.is_some(),
            runs_in,
            ..Self::new(listed, what)
        }
    }

    pub fn of_finding(listed @ (_, item): Listed, Finding { file, message, .. }: &Finding) -> Self {
        let hidden = message.split_once(" hide the text ").map(|(_, it)| it.trim_end_matches('.'));
        let mut fact = Self::new(listed, hidden.unwrap_or(message));
        if item.kind() == Kind::Instructions && item.found.locate(file) != item.found.file() {
            fact.places = vec![format!("{file}, in {}", item.found.name)];
        }
        fact
    }

    /// Several facts about one item, as the first of them and a count.
    pub fn folded(facts: &[Self]) -> Self {
        // One that is off must not stand for those that are not.
        let first @ Self { noun, what, .. } =
            facts.iter().find(|it| !it.is_off).unwrap_or(&facts[0]);
        let times = facts.iter().map(|fact| fact.times).sum();
        let what = match facts.len() {
            1 => return first.clone(),
            _ if !noun.is_empty() && facts.iter().all(|fact| fact.noun == *noun) => {
                format!("{}: {what}, …", count(times, noun))
            }
            all => format!("{what} and {} more", all - 1),
        };
        Self { what, times, parts: Vec::new(), is_refused: false, ..first.clone() }
    }
}

/// A command stands once, with every file that declares it.
pub fn without_repeats(facts: Vec<Fact>) -> Vec<Fact> {
    let (mut merged, mut position_of) = (Vec::<Fact>::new(), HashMap::new());
    for mut fact in facts {
        let key = fact.runs_in.clone().map(|folder| (fact.what.clone(), folder));
        let position = key.map(|key| *position_of.entry(key).or_insert(merged.len()));
        match position.and_then(|position| merged.get_mut(position)) {
            Some(first) => {
                first.times += fact.times;
                first.parts.append(&mut fact.parts);
                fact.places.retain(|place| first.places.last() != Some(place));
                first.places.append(&mut fact.places);
            }
            None => merged.push(fact),
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::with_a_short_root;

    #[test]
    fn only_a_root_at_the_start_of_a_word_is_shortened() {
        for (command, short) in [
            ("uv run $CLAUDE_PROJECT_DIR/a.py", "uv run ./a.py"),
            (r#""$CLAUDE_PROJECT_DIR"/a.sh"#, "./a.sh"),
            (r#"sh "${GEMINI_PROJECT_DIR}/a b.sh""#, r#"sh "./a b.sh""#),
            (r#"sh "$(git rev-parse --show-toplevel)/a.sh""#, r#"sh "./a.sh""#),
            ("node ${CLAUDE_PLUGIN_ROOT:-.}/a.js", "node ./a.js"),
            ("sh /tmp/$CLAUDE_PROJECT_DIR/a.sh", "sh /tmp/$CLAUDE_PROJECT_DIR/a.sh"),
            ("sh $OTHER_PROJECT_DIR/a.sh", "sh $OTHER_PROJECT_DIR/a.sh"),
        ] {
            assert_eq!(with_a_short_root(command), short);
        }
    }
}
