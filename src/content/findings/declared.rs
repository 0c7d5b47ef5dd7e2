//! The effects that a file declares, and the findings that follow from them.

use super::{Report, TextFile, boxel, commands, powers};
use crate::content::effects;
use crate::content::effects::{Format, Origin, manifest};
use crate::model::{EffectKind, Kind};

pub fn examine(file: &TextFile, format: Format, report: &mut Report) {
    let is_skill = file.subject.kind == Kind::Skill;
    if is_skill {
        boxel::examine(file, report);
    }
    let format = format_within_a_skill(file).unwrap_or(format);
    if matches!(format, Format::Plain | Format::Instructions) {
        return;
    }
    let mut declared = match effects::read(
        &file.subject.without_private_values(file.path, format, file.text),
        format,
    ) {
        Ok(declared) => declared,
        Err(error) => {
            let what = format!("{} could not be read: {error}", file.path);
            return report.effect(EffectKind::Unknown, file.path, 1, Origin::UnreadableFile, &what);
        }
    };
    for found in declared.findings {
        report.add(found.rule, found.severity, file.path, found.line, || found.message);
    }
    for effect in &mut declared.effects {
        effect.file = file.path.to_owned();
        if effect.origin == Origin::Program {
            effect.what = file.path.to_owned();
        } else if effect.kind == EffectKind::Runs {
            commands::examine_command(&effect.what, file.path, effect.line, report);
        }
    }
    powers::report_tools(&declared.effects, format, report);
    report.effects.append(&mut declared.effects);
}

/// Hosts read a few supporting files of a skill as config, also through links inside it.
fn format_within_a_skill(file: &TextFile) -> Option<Format> {
    let has_a_manifest =
        || file.outline.has(&file.subject.folder.join(manifest::CLAUDE_FILES[0])) != Some(false);
    match file.subject.kind {
        Kind::Plugin if file.path.ends_with(manifest::CODEX_METADATA) => {
            Some(Format::CodexMetadata)
        }
        Kind::Skill if file.header.is_some() => None,
        Kind::Skill if file.is_at(manifest::CODEX_METADATA) => Some(Format::CodexMetadata),
        Kind::Skill => {
            let role = manifest::CLAUDE_FILES.into_iter().position(|path| file.is_at(path))?;
            has_a_manifest().then_some(manifest::CLAUDE_FORMATS[role])
        }
        _ => None,
    }
}
