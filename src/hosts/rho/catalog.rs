//! The catalog that Rho shows the model: names, descriptions and locations, unescaped.

use crate::files::paths;
use crate::hosts::{Prompt, Verdict};
use crate::model::{Rule, Severity, Status};

pub fn prompt(verdicts: &[Verdict]) -> Prompt {
    let mut active: Vec<&Verdict> =
        verdicts.iter().filter(|verdict| verdict.status == Status::Active).collect();
    active.sort_by_key(|verdict| &verdict.name);
    let mut text = String::from("<available_skills>\n");
    for Verdict { name, description, path, source, file, .. } in active {
        let source = match (path, &source.plugin) {
            (None, _) => "built in to rho".to_owned(),
            (Some(_), Some(plugin)) => {
                format!("plugin {} ({})", plugin.id, paths::parent(file).display())
            }
            (Some(path), None) => path.display().to_string(),
        };
        text += &format!(
            "  <skill>\n    <name>{name}</name>\n    <description>{description}</description>\n    <source>{source}</source>\n  </skill>\n"
        );
    }
    text += "</available_skills>";
    let channel = "system prompt; a skill's text follows when the model asks for it".into();
    Prompt { text, channel, ..Prompt::default() }
}

/// A description that holds the catalog's own tags can forge entries in it.
pub fn report_forged_tags(verdict: &mut Verdict, line: usize) {
    let names = ["available_skills", "skill", "description", "name", "source"];
    let holds = |tag: &String| verdict.description.contains(tag);
    if !verdict.description.contains('<') {
        return;
    }
    // `<name>` alone is a common placeholder; only a closing tag breaks out.
    let (tag, severity) = match names.map(|name| format!("</{name}>")).into_iter().find(holds) {
        Some(tag) => (Some(tag), Severity::Medium),
        None => (names.map(|name| format!("<{name}>")).into_iter().find(holds), Severity::Note),
    };
    if let Some(tag) = tag {
        let message = format!(
            "The description holds `{tag}`, which Rho passes unescaped into its catalog, where it can forge entries."
        );
        verdict.flag(Rule::UnrenderedText, severity, line, message);
    }
}
