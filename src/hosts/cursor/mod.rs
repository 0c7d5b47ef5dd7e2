//! Cursor, from its documentation: four kinds of folder, any depth, and no rank among copies.

mod files;

use super::plugin::PluginAt;
use super::{FoundFile, Host, HostAnswer, LaunchFlag, Scan, Source, Verdict};
use crate::files::{file_names, paths};
use crate::model::{Scope, Status};
use crate::syntax::Doc;
use foldhash::HashSet;
use std::collections::BTreeSet;

const ID: &str = "cursor";
/// The first two also count in any subfolder.
const FOLDERS: [&str; 4] = [".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills"];
const MANIFESTS: [&str; 2] = [".cursor-plugin/plugin.json", "plugin.json"];

pub const HOST: Host = Host {
    id: ID,
    name: Some("Cursor"),
    commands: &["cursor-agent", "cursor"],
    launch_flags: &[
        ("--workspace", LaunchFlag::Moves),
        ("--worktree", LaunchFlag::Creates),
        ("", LaunchFlag::Operand),
    ],
    user_folder: Some(|env| env.home.join(".cursor")),
    skill_folders: &FOLDERS,
    own_folders: &[".cursor"],
    files: files::FILES,
    judge_files: |scan, verdicts| files::judge(scan, verdicts),
    survey,
    ..Host::PLAIN
};

fn survey(host: &Host, scan: &Scan) -> HostAnswer {
    let (env, home) = (scan.env, scan.env.home.join(".cursor"));
    // The editor may have opened any folder between the root and here.
    let mut verdicts = host.skills(scan, judge);
    let bundled = Source::new(home.join("skills-cursor"), Scope::System);
    verdicts.extend(scan.judge(ID, [bundled], judge));
    // Codex's built-ins, which Cursor skips with every hidden folder, are no skills of the user's.
    verdicts.retain(|verdict| !verdict.file.starts_with(env.home.join(".codex/skills/.system")));

    let repo = scan.project();
    let owners = repo.owners().filter(|owner| owner.starts_with(&env.cwd) && *owner != env.cwd);
    let below = BTreeSet::from_iter(owners);
    let sources = |name| Source::each_project(env, below.iter().copied(), name);
    for source in FOLDERS.into_iter().take(2).flat_map(sources) {
        let is_left_out = repo.leaves_out(paths::parent(paths::parent(&source.folder)));
        verdicts.extend(scan.judge(ID, [source], |verdict, found, doc| {
            verdict.demote(Status::Active, "It loads for the files in its subfolder.");
            verdict.is_left_out = is_left_out;
            judge(verdict, found, doc);
        }));
    }
    let mut seen = HashSet::default();
    verdicts.retain(|verdict| {
        !verdict.status.loads()
            || seen.insert((verdict.file.clone(), verdict.scope(), verdict.name.clone()))
    });

    let local = home.join("plugins/local");
    for folder in scan.subfolders(&local) {
        let at = PluginAt::new(ID, &folder, "", Source::user(env, local.clone()));
        let Some(plugin) = scan.plugin(PluginAt { manifests: &MANIFESTS, ..at }) else { continue };
        let skills = plugin.skills(scan, |verdict, found, doc, _| judge(verdict, found, doc));
        verdicts.extend(plugin.pass_on(skills).into_iter().chain([plugin.verdict]));
    }
    verdicts.into()
}

fn judge(verdict: &mut Verdict, found: &FoundFile, doc: &Doc) {
    verdict.name = file_names::label(&found.path);
    verdict.require_layout(found, 0..=usize::MAX);
    if found.in_hidden_folder {
        verdict.refuse("Cursor skips hidden folders");
    } else if doc.is_utf16 {
        let reason = "It is saved as UTF-16, and what Cursor makes of that is not documented.";
        verdict.demote(Status::Unknown, reason);
    } else if doc.header.first_error().is_some() {
        let reason = "It may load: what Cursor makes of faulty frontmatter is not documented.";
        verdict.demote(Status::Active, reason);
    } else if doc.field("disable-model-invocation") == Some("true") {
        verdict.make_manual("it has `disable-model-invocation: true`");
    } else if verdict.description.is_empty() {
        verdict.make_manual("it has no `description`");
    }
}
