//! What Chroxy makes of the skills it holds: the injected text and the `list_skills` answer.

use super::config::{Config, PROVIDERS};
use super::header::trim;
use super::ledger::Ledger;
use super::tier::ChroxySkill;
use crate::hosts::Prompt;
use crate::model::{Scope, Status};
use crate::text::mask;
use regex::Regex;
use serde_json::{Value, json};
use std::sync::LazyLock;

const FIRST_MESSAGE: &str = "first user message";

/// `kept` is in name order.
pub fn prompt(kept: &[&ChroxySkill], config: &Config) -> Prompt {
    let provider = config.provider.as_str();
    let prepends_by_default = matches!(provider, "codex" | "gemini");
    let active = kept.iter().copied().filter(|skill| skill.verdict.status == Status::Active);
    let (first, rest): (Vec<_>, Vec<_>) =
        active.partition(|skill| match skill.header.injection.as_deref() {
            Some("prepend") => true,
            Some("append" | "system") => false,
            _ => prepends_by_default,
        });
    let used = first.iter().chain(&rest).map(|skill| skill.body.len() as u64).sum();
    let system = match provider {
        "claude-sdk" | "docker-sdk" => "system prompt, through systemPrompt.append",
        "claude-tui" | "claude-cli" | "docker-cli" | "docker" => {
            "system prompt, through --append-system-prompt"
        }
        _ => "system prompt",
    };
    let (text, channel) = if prepends_by_default {
        (block(&[first, rest].concat()), FIRST_MESSAGE)
    } else if provider == "claude-tui" || first.is_empty() {
        (block(&[first, rest].concat()), system)
    } else if rest.is_empty() {
        (block(&first), FIRST_MESSAGE)
    } else {
        let text = format!("{}\n\n{}", block(&rest), block(&first));
        (text, &*format!("{system}; the second block in the {FIRST_MESSAGE}"))
    };
    let guess =
        format!("skillvet does not know the provider {provider}, so the channel is a guess.");
    let caveats = Vec::from_iter((!PROVIDERS.contains(&provider)).then_some(guess));
    let channel = format!("{channel} ({provider})");
    Prompt { text, channel, budget: Some((used, config.max_total_bytes)), caveats }
}

fn block(skills: &[&ChroxySkill]) -> String {
    let section =
        |skill: &&ChroxySkill| format!("## Skill: {}\n\n{}", skill.verdict.name, trim(&skill.body));
    let sections: Vec<String> = skills.iter().map(section).collect();
    let heading = if sections.is_empty() { "" } else { "# User skills\n\n" };
    format!("{heading}{}", sections.join("\n\n---\n\n"))
}

/// Chroxy's clients refuse the whole list over one date of another shape.
fn iso_date(value: &Value) -> Option<&str> {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)^\d{4}(-\d\d){2}T\d\d(:\d\d){2}(\.\d+)?(Z|[+-]\d\d:?\d\d)$").unwrap()
    });
    value.as_str().filter(|date| SHAPE.is_match(date))
}

pub fn listing(kept: &[&ChroxySkill], ledger: &Ledger) -> Value {
    let describe = |ChroxySkill { verdict, header, .. }: &ChroxySkill| {
        let record = ledger.record(verdict).unwrap_or(&Value::Null);
        let mut skill = json!({
            "name": verdict.name,
            "description": mask(&verdict.description),
            "source": if verdict.scope() == Scope::Project { "repo" } else { "global" },
            "activation": header.activation.as_deref().filter(|mode| *mode == "manual").unwrap_or("auto"),
            "active": verdict.status == Status::Active,
            "version": header.version,
            "hashPrefix": record["sha256"].as_str().map(|hash| &hash[..8]),
            "firstSeen": iso_date(&record["firstSeen"]),
            "lastVerified": iso_date(&record["lastVerified"]),
        });
        if let Some(fields) = skill.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        skill
    };
    kept.iter().copied().map(describe).collect()
}
