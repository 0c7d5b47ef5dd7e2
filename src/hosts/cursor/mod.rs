//! Cursor, from its documentation: four kinds of folder, any depth, and no rank among copies.

mod files;

use super::shared::plugin::PluginAt;
use super::shared::{Draft, FoundFile, Reads, Scan, Source};
use super::{Host, HostAnswer, LaunchFlag};
use crate::files::{file_names, paths};
use crate::model::{Scope, Status};
use crate::syntax::Doc;
use foldhash::HashSet;
use std::collections::BTreeSet;

const ID: &str = "cursor";
/// The first two also count in any subfolder.
const FOLDERS: [&str; 4] = [".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills"];
const MANIFESTS: [&str; 2] = [".cursor-plugin/plugin.json", "plugin.json"];

pub struct Cursor;

impl Host for Cursor {
    fn id(&self) -> &'static str {
        ID
    }

    fn commands(&self) -> Vec<&'static str> {
        vec!["cursor-agent", "cursor"]
    }

    fn survey(&self, scan: &Scan) -> HostAnswer {
        let (env, home) = (scan.env, scan.env.home.join(".cursor"));
        // The editor may have opened any folder between the root and here.
        let mut sources: Vec<Source> = FOLDERS
            .iter()
            .flat_map(|name| Source::each_project(env, env.up_to_root(), name))
            .collect();
        sources.extend(FOLDERS.map(|name| Source::user(env, env.home.join(name))));
        sources.push(Source::new(home.join("skills-cursor"), Scope::System));
        let mut verdicts: Vec<Draft> =
            sources.into_iter().flat_map(|source| scan.judge(ID, source, judge)).collect();
        // Codex's built-ins, which Cursor skips with every hidden folder, are no skills of the user's.
        verdicts
            .retain(|verdict| !verdict.file.starts_with(env.home.join(".codex/skills/.system")));

        let repo = scan.project();
        let owners = repo.dot_folders.iter().map(|folder| paths::parent(folder));
        let below: BTreeSet<_> =
            owners.filter(|owner| owner.starts_with(&env.cwd) && *owner != env.cwd).collect();
        for source in FOLDERS[..2]
            .iter()
            .flat_map(|name| Source::each_project(env, below.iter().copied(), name))
        {
            let is_left_out = repo.leaves_out(paths::parent(paths::parent(&source.folder)));
            verdicts.extend(scan.judge(ID, source, |verdict, found, doc| {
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
            let at = PluginAt {
                manifests: &MANIFESTS,
                ..PluginAt::new(ID, &folder, "", Source::user(env, local.clone()))
            };
            let Some(plugin) = scan.plugin(at) else { continue };
            let mut skills =
                plugin.skills(scan, |verdict, found, doc, _| judge(verdict, found, doc));
            plugin.pass_on(&mut skills);
            verdicts.extend(skills.into_iter().chain([plugin.draft]));
        }
        HostAnswer { verdicts, in_use: scan.tree.is_folder(&home), ..HostAnswer::default() }
    }

    fn project_folders(&self) -> &'static [&'static str] {
        &FOLDERS
    }

    fn other_files(&self) -> &'static [Reads] {
        files::FILES
    }

    fn own_folders(&self) -> &'static [&'static str] {
        &[".cursor"]
    }

    fn judge_others(&self, scan: &Scan, verdicts: &mut Vec<Draft>) {
        files::judge(scan, verdicts);
    }

    fn launch_flags(&self) -> &'static [(&'static str, LaunchFlag)] {
        &[
            ("--workspace", LaunchFlag::Moves),
            ("--worktree", LaunchFlag::Creates),
            ("", LaunchFlag::Operand),
        ]
    }
}

fn judge(verdict: &mut Draft, found: &FoundFile, doc: &Doc) {
    verdict.name = file_names::label(&found.path);
    verdict.require_layout(found, 0..=usize::MAX);
    if found.in_hidden_folder {
        verdict.refuse("Cursor skips hidden folders");
    } else if doc.is_utf16 {
        verdict.demote(
            Status::Unknown,
            "It is saved as UTF-16, and what Cursor makes of that is not documented.",
        );
    } else if doc.header.first_error().is_some() {
        verdict.demote(
            Status::Active,
            "It may load: what Cursor makes of faulty frontmatter is not documented.",
        );
    } else if doc.field("disable-model-invocation") == Some("true") {
        verdict.make_manual("it has `disable-model-invocation: true`");
    } else if verdict.description.is_empty() {
        verdict.make_manual("it has no `description`");
    }
}
