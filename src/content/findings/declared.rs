//! The effects that a file declares, and the findings that follow from them.

use super::{Report, TextFile, commands, header};
use crate::content::effects;
use crate::content::effects::Format;
use crate::model::{Effect, EffectKind, Rule, Severity};

/// The label of the effect that stands for all that such a file may declare.
pub const UNREADABLE_FILE: &str = "file";

pub fn examine(file: &TextFile, format: Format, report: &mut Report) {
    let declared = match effects::read(file.text, format) {
        Ok(declared) => declared,
        Err(error) => {
            let what = format!("{} could not be read: {error}", file.path);
            report.effect(EffectKind::Unknown, file.path, 1, UNREADABLE_FILE, &what);
            return;
        }
    };
    for found in declared.findings {
        report.add(found.rule, found.severity, file.path, found.line, || found.message);
    }
    for mut effect in declared.effects {
        if matches!(format, Format::Code(_)) {
            effect.what = file.path.to_owned();
        } else if effect.kind == EffectKind::Runs {
            commands::examine_command(&effect.what, file.path, effect.line, report);
        } else if effect.kind == EffectKind::Allows
            && !format.is_markdown()
            && header::allows_any_command(&effect.what)
        {
            report.add(Rule::PreApprovedTools, Severity::Medium, file.path, effect.line, || {
                format!(
                    "Pre-approves {}, which covers any shell command.",
                    crate::text::excerpt(&effect.what)
                )
            });
        }
        report.effects.push(Effect { file: file.path.to_owned(), ..effect });
    }
}
