//! Claude Code's list of skills. Past its budget the names stay, and the least used skills lose their
//! descriptions. The budget is a share of the model's window, so this goes by the default model.

use super::header::Header;
use super::settings::Layers;
use crate::files::MARKDOWN_BYTES;
use crate::hosts::budget::{Unit, listed, utf16_length};
use crate::hosts::{Budget, Cut, Scan, Verdict};
use crate::model::Status;
use crate::text::with_commas;

const CHARACTERS_PER_TOKEN: f64 = 3.0;
/// Its own skills are in the same list, and keep their descriptions.
const BUILT_IN_SKILLS: usize = 13;
const BUILT_IN_CHARACTERS: usize = 6400;

fn limit(scan: &Scan, layers: &Layers) -> usize {
    let is_short =
        scan.env.var("CLAUDE_CODE_DISABLE_1M_CONTEXT").is_some_and(|it| it == "1" || it == "true");
    let window = if is_short { 200_000.0 } else { 1_000_000.0 };
    let share = layers.value("skillListingBudgetFraction").as_f64().filter(|share| *share > 0.0);
    let given = scan.env.var("SLASH_COMMAND_TOOL_CHAR_BUDGET").and_then(|it| it.parse().ok());
    let by_window = window * CHARACTERS_PER_TOKEN * share.unwrap_or(0.01).min(1.0);
    given.filter(|given| *given > 0).unwrap_or(by_window.round() as usize)
}

pub fn apply(scan: &Scan, layers: &Layers, skills: &mut [Verdict]) -> Budget {
    let longest = layers.value("skillListingMaxDescChars").as_u64().unwrap_or(1536) as usize;
    let built_in = BUILT_IN_SKILLS.saturating_mul(longest.saturating_add(16));
    let mut budget =
        Budget::new(built_in.min(BUILT_IN_CHARACTERS), 0, limit(scan, layers), Unit::Characters);
    let (mut described, mut descriptions) = (Vec::new(), 0);
    for skill in listed(skills) {
        let doc = scan.doc(&skill.file);
        let has_more = doc.head.contains("paths") || doc.head.contains("when_to_use");
        let header = has_more.then(|| Header::read(&doc));
        // One in a subfolder, or with `paths`, is listed only once a file there is read.
        if skill.sent.is_some() || header.as_ref().is_some_and(Header::waits_for_a_path) {
            skill.sent = Some(0);
            continue;
        }
        let name = "- \n".len() + skill.name.len();
        budget.wanted += name;
        let mut overrides =
            layers.in_force().map(|layer| &layer.settings["skillOverrides"][&skill.name]);
        if skill.source.plugin.is_none()
            && overrides.find(|it| !it.is_null()).is_some_and(|it| it == "name-only")
        {
            skill.sent = Some(name);
            continue;
        }
        let when = header.and_then(|header| header.text("when_to_use"));
        let when = when.map(|when| format!(" - {when}")).unwrap_or_default();
        let length = utf16_length(&skill.description) + utf16_length(&when);
        let (kept, bytes) = (length.min(longest), skill.description.len() + when.len());
        let sent = name + ": ".len() + bytes * kept / length.max(1);
        skill.sent = Some(sent);
        if kept < length {
            let [kept, all] = [kept, length].map(with_commas);
            let caveat = format!(
                "Its description is cut after {kept} of its {all} characters, the limit for one skill."
            );
            skill.cut_to(sent, Cut::Shortened, &caveat);
        }
        descriptions += ": ".len() + kept;
        described.push((skill, sent));
    }
    budget.wanted += descriptions;
    if budget.wanted > budget.limit {
        budget.cut_somewhere = descriptions.min(budget.wanted - budget.limit);
        let (wanted, size) = (with_commas(budget.wanted), budget.size());
        let caveat = format!(
            "Its description may be cut: the skills take about {wanted} of a budget of {size}, which depends on the model. The least used ones keep only their names."
        );
        described.into_iter().for_each(|(skill, sent)| skill.cut_to(sent, Cut::AtRisk, &caveat));
    }
    budget
}

pub fn cut_memory(scan: &Scan, memory: &mut Verdict) {
    if memory.status != Status::Active || !memory.definition.subject.has_main_file() {
        return;
    }
    let text = scan.tree.read(&memory.file, MARKDOWN_BYTES).unwrap_or_default();
    let lines = text.trim_ascii().split_inclusive(|byte| *byte == b'\n');
    let kept = lines.take(200).map(<[u8]>::len).sum::<usize>().min(25_000);
    if kept < text.trim_ascii().len() {
        memory.cut_to(
            kept,
            Cut::Shortened,
            "It is cut after 200 lines or 25,000 bytes, whichever comes first.",
        );
    }
}
