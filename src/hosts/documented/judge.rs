//! What the agents of the table do with skills, and the few rules that a table cannot say.

use crate::files::{file_names, paths};
use crate::hosts::plugin::{PluginAt, has_a_manifest};
use crate::hosts::{Host, HostAnswer, Scan, Source, Verdict};
use crate::model::{Kind, Status};

const CAVEAT: &str = "This agent is known from its documentation only.";
/// Other hosts read these too, so an agent that the user does not have would only be noise there.
const SHARED: [&str; 4] = [".agents/", ".claude/", ".cursor/", ".github/"];
pub const ZEDS_RULES: &str = ".rules .cursorrules .windsurfrules .clinerules .github/copilot-instructions.md AGENT.md AGENTS.md CLAUDE.md GEMINI.md";

pub fn skills(host: &Host, scan: &Scan) -> HostAnswer {
    let (env, is_in_use) = (scan.env, scan.in_use.contains(&host.id));
    let is_its_own = |folder: &str| !SHARED.iter().any(|start| folder.starts_with(start));
    let folders = host.skill_folders.iter().filter(|folder| is_in_use || is_its_own(folder));
    let mut sources =
        Vec::from_iter(folders.flat_map(|it| Source::each_project(env, env.up_to_root(), it)));
    let own = host.signs_of_use.iter().filter(|_| is_in_use && !host.skill_folders.is_empty());
    let own = own.map(|folder| env.home.join(folder).join("skills"));
    sources.extend(own.map(|folder| Source::user(env, folder)));
    // How deep it looks and what it refuses is not known, so every skill may load.
    let mut verdicts = scan
        .judge(host.id, sources, |verdict, found, _| verdict.require_layout(found, 0..=usize::MAX));
    files(scan, &mut verdicts);
    verdicts.into()
}

#[expect(clippy::ptr_arg, reason = "other hosts add to the verdicts")]
pub fn files(_: &Scan, verdicts: &mut Vec<Verdict>) {
    verdicts.iter_mut().for_each(|verdict| verdict.caveat(CAVEAT));
}

/// Goose runs the hooks of the plugins in the project.
pub fn gooses_skills_and_plugins(host: &Host, scan: &Scan) -> HostAnswer {
    let mut answer = skills(host, scan);
    let sources = Source::each_project(scan.env, scan.env.up_to_root(), ".agents/plugins");
    for source in sources.into_iter().filter(|_| scan.in_use.contains(&host.id)) {
        let mut folders = scan.subfolders(&source.folder);
        folders.retain(|folder| has_a_manifest(scan, folder, &["plugin.json"]));
        let plugins = folders
            .iter()
            .filter_map(|it| scan.plugin(PluginAt::new(host.id, it, "", source.clone())));
        answer.verdicts.extend(plugins.map(|plugin| plugin.verdict));
    }
    answer
}

/// Zed reads one file of rules, so a new `.rules` takes the place of an approved `AGENTS.md`.
pub fn zeds_files(scan: &Scan, verdicts: &mut Vec<Verdict>) {
    let first = ZEDS_RULES.split(' ').find(|name| scan.tree.is_file(&scan.env.root.join(name)));
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.kind() == Kind::Instructions) {
        let name =
            paths::relative(&scan.env.root, verdict.path.as_deref().unwrap_or(&verdict.file));
        if let Some(first) = first.filter(|first| *first != file_names::strip_suffix(&name).0) {
            verdict.demote(
                Status::Shadowed,
                format!("Zed reads one file of rules, and takes {first}."),
            );
        }
    }
    files(scan, verdicts);
}
