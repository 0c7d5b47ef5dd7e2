//! The effects that a file declares, and the findings that follow from them.

use super::{TextFile, boxel, commands, powers};
use crate::content::Guard;
use crate::content::effects::format_by_shape;
use crate::content::effects::manifest::{CLAUDE_FILES, CLAUDE_FORMATS, CODEX_METADATA};
use crate::content::effects::{self, Format, Origin};
use crate::files::file_names::SKILL_FILE;
use crate::model::{EffectKind, Kind};

pub fn examine(file: &mut TextFile, format: Format) {
    if file.subject.kind == Kind::Skill {
        boxel::examine(file);
    }
    let format = format_within_a_skill(file).unwrap_or(format);
    if matches!(format, Format::Plain | Format::Instructions) {
        return;
    }
    let text = file.subject.without_private_values(file.path, format, file.text);
    let mut declared = match effects::read(&text, format) {
        Ok(declared) => declared,
        Err(error) => {
            let what = format!("{} could not be read: {error}", file.path);
            return file.add_effect(EffectKind::Unknown, 1, Origin::UnreadableFile, &what);
        }
    };
    for found in declared.findings {
        file.flag(found.rule, found.severity, found.line, || found.message);
    }
    for effect in &mut declared.effects {
        effect.file = file.path.to_owned();
        if effect.origin == Origin::Program {
            effect.what = file.path.to_owned();
        } else if effect.kind == EffectKind::Runs {
            commands::examine_command(file, &effect.what, effect.line);
        }
        if effect.kind == EffectKind::Runs {
            effect.reach = file.subject.reach.get(&effect.what).cloned().unwrap_or_default();
        }
    }
    let is_config =
        matches!(file.subject.kind, Kind::Settings | Kind::Plugin) && file.header.is_none();
    if is_config || file.subject.kind == Kind::Agent {
        let in_this_file = |guard| Guard { file: file.path.to_owned(), ..guard };
        file.report.guards.extend(declared.guards.into_iter().map(in_this_file));
    }
    powers::report_tools(file, &declared.effects, format);
    file.report.effects.append(&mut declared.effects);
}

/// Hosts read a few supporting files of a skill as config, also through links inside it.
fn format_within_a_skill(file: &TextFile) -> Option<Format> {
    let (folder, kind) = (&file.subject.folder, file.subject.kind);
    let of_a_plugin = || {
        let role = CLAUDE_FILES.into_iter().position(|path| file.is_at(path))?;
        (file.outline.has(&folder.join(CLAUDE_FILES[0])) != Some(false))
            .then_some(CLAUDE_FORMATS[role])
    };
    let beside_a_skill = || {
        let format = format_by_shape(file.path, file.text.as_bytes())?;
        let main = folder.join(file.path).with_file_name(SKILL_FILE);
        file.outline.kind_at(&main).map(|_| format)
    };
    match kind {
        Kind::Plugin if file.path.ends_with(CODEX_METADATA) => Some(Format::CodexMetadata),
        Kind::Plugin if file.path.contains('/') => beside_a_skill(),
        Kind::Skill if file.header.is_some() => None,
        Kind::Skill if file.is_at(CODEX_METADATA) => Some(Format::CodexMetadata),
        Kind::Skill => of_a_plugin().or_else(beside_a_skill),
        _ => None,
    }
}
