//! What changed since the base, as the JSON of any other check with more said about each item.

use super::{Review, state_of};
use crate::cli::check_output::as_json;
use crate::cli::check_result::{CheckResult, Failure};
use crate::cli::json_forms::EffectJson;
use crate::files::path_text;
use crate::resolver::base::{Change, ChangeKind};
use serde_json::{Value, json};

pub fn of(review: &Review) -> serde_json::Result<Value> {
    let describe = |change: &Change| {
        let (message, next) = (review.message(change), review.next(change));
        let failure = Failure::of(&change.item, state_of(change), message, next);
        Failure { item: failure.item.filter(|_| change.kind != ChangeKind::Removed), ..failure }
    };
    let result = CheckResult {
        goes_by_decisions: false,
        failures: review.changes().iter().map(describe).collect(),
        discovery: review.comparison.discovery.clone(),
        left_out: 0,
    };
    let mut checked = serde_json::to_value(as_json(&result))?;
    let commit = review.comparison.base.commit.id.to_string();
    checked["ok"] = review.passes().into();
    checked["base"] = json!({"ref": review.comparison.base.reference, "commit": commit});
    for (index, change) in review.changes().iter().enumerate() {
        let (item, entry) = (&change.item, &mut checked["items"][index]);
        let new = change.new.effects.iter().map(|new| EffectJson::new(item, &new.effect));
        let removed = change.new.removed_effects.iter().map(|effect| EffectJson::new(item, effect));
        entry["kind"] = json!(item.kind());
        entry["fails"] = review.fails(change).into();
        entry["files"] = change.files.iter().map(path_text).collect();
        entry["new_effects"] = json!(Vec::from_iter(new));
        entry["removed_effects"] = json!(Vec::from_iter(removed));
        entry["new_findings"] = json!(change.new.findings);
    }
    Ok(checked)
}
