//! What Claude Code lets a skill do before anyone is asked.

use crate::content::effects::manifest;
use crate::content::findings::{Report, TextFile};
use crate::model::Severity;
use crate::syntax::settings::Syntax;
use crate::syntax::{Header, Node, settings};
use crate::text::excerpt;

const ACTOR: &str = "In Claude Code it";
const PLUGIN_MANIFEST: &str = ".claude-plugin/plugin.json";
pub const PLUGIN_FILES: [&str; 3] = [PLUGIN_MANIFEST, "hooks/hooks.json", ".mcp.json"];

pub fn examine(file: &TextFile, report: &mut Report) {
    if file.is_markdown() {
        shell_on_load(file, report);
    }
    if let Some(header) = file.header {
        hooks(file, header, report);
        if header.fields.text_of("context") == Some("fork") {
            report.can(Severity::Note, "run in a subagent of its own");
        }
        if header
            .fields
            .text_of("user-invocable")
            .is_some_and(|flag| flag.eq_ignore_ascii_case("false"))
        {
            report.can(Severity::Note, "stay out of the menu while the model uses it");
        }
    }
    let manifest = || file.subject.folder().join(PLUGIN_MANIFEST);
    if let Some(role) = PLUGIN_FILES.into_iter().find(|path| file.is_at(path))
        && file.outline.has(&manifest()) != Some(false)
    {
        crate::content::findings::examine_declared(file, manifest::format_of(role), report);
        let text = file.text.trim_start_matches(crate::syntax::BOM);
        match settings::parse(Some(text), Syntax::Json) {
            Ok(declared) => manifest::add_powers(&declared, role, file.path, file.text, report),
            Err(error) => report.runs(Severity::High, file.path, 1, "Its plugin", || {
                format!(
                    "declare hooks or servers unseen, since this file could not be read: {error}"
                )
            }),
        }
    }
}

fn shell_on_load(file: &TextFile, report: &mut Report) {
    for (at, command) in crate::syntax::frontmatter::shell_on_load(file.text) {
        if file.header.is_some() {
            report.runs(Severity::High, file.path, file.line_at(at), ACTOR, || {
                format!("run `{}` on load", excerpt(command))
            });
        } else {
            report.add(
                crate::model::Rule::RunsByItself,
                Severity::Note,
                file.path,
                file.line_at(at),
                || {
                    format!(
                        "`{}` would run on load if this text were in the skill's own file.",
                        excerpt(command)
                    )
                },
            );
        }
    }
}

fn hooks(file: &TextFile, header: &Header, report: &mut Report) {
    for hooks in header.fields.all("hooks") {
        let actions = hooks
            .descendants()
            .into_iter()
            .flat_map(|node| ["command", "url", "prompt"].map(|key| node.get(key)));
        let mut actions: Vec<&Node> = actions.flatten().collect();
        // Broken YAML leaves the block as one text, which still has to be reported.
        if actions.is_empty() {
            let is_one_word =
                hooks.text().is_some_and(|text| text.chars().all(char::is_alphanumeric));
            actions.extend(
                hooks.descendants().into_iter().find(|node| node.text().is_some() && !is_one_word),
            );
        }
        for action in actions {
            report.runs(Severity::High, file.path, action.line, ACTOR, || {
                format!("run `{}` from a hook", excerpt(action.text().unwrap_or_default()))
            });
        }
    }
}
