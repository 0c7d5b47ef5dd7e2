//! Claude Code, from its documentation: the user's copy wins, and broken YAML still loads.

mod files;
mod plugins;
mod switches;

use super::shared::{Draft, FoundFile, Reads, Scan, Source, Verdict, first_wins};
use super::{Host, HostAnswer, LaunchFlag, Switch};
use crate::content::effects::manifest::CLAUDE_FILES;
use crate::files::{Env, file_names, path_text, paths, platform};
use crate::model::{Scope, Status};
use crate::syntax::settings::Edit;
use crate::syntax::{BOM, Doc, settings};
use anyhow::Result;
use foldhash::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use switches::Layers;

const ID: &str = "claude";
const SKILLS: &str = ".claude/skills";
const COMMANDS: &str = ".claude/commands";
const RANKS: &str =
    "Claude Code ranks managed skills, then yours, then the project's, then commands";

pub struct Claude;

fn folder(env: &Env) -> PathBuf {
    env.folder_from("CLAUDE_CONFIG_DIR", ".claude")
}

fn managed_folder(env: &Env) -> Option<PathBuf> {
    let folder = platform::pick(
        "etc/claude-code",
        "Library/Application Support/ClaudeCode",
        "Program Files/ClaudeCode",
    );
    Some(env.system.as_ref()?.join(folder))
}

impl Host for Claude {
    fn id(&self) -> &'static str {
        ID
    }

    fn survey(&self, scan: &Scan) -> HostAnswer {
        let env = scan.env;
        let managed =
            managed_folder(env).map(|folder| Source::new(folder.join(SKILLS), Scope::System));
        let own = |kind: &str| Source::user(env, folder(env).join(kind));
        let mut verdicts = Vec::new();
        for source in managed.into_iter().chain([own("skills")]).chain(Source::each_project(
            env,
            env.up_to_root(),
            SKILLS,
        )) {
            verdicts.extend(skills(scan, source));
        }
        for source in [own("commands")].into_iter().chain(Source::each_project(
            env,
            env.up_to_root(),
            COMMANDS,
        )) {
            verdicts.extend(commands(scan, source));
        }
        let main_checkout = crate::git::main_checkout(&scan.tree, &env.root);
        if main_checkout != env.root {
            let source = Source::project(env, &main_checkout, main_checkout.join(COMMANDS));
            verdicts.extend(commands(scan, source));
        }
        let layers = Layers::read(scan);
        let (plugins, mut theirs) = plugins::survey(scan, &layers);
        let in_plugins: HashSet<_> = theirs.iter().map(|skill| skill.path.clone()).collect();
        verdicts.retain(|verdict| {
            verdict.status != Status::Invalid || !in_plugins.contains(&verdict.path)
        });
        verdicts.append(&mut theirs);
        first_wins(env, &mut verdicts, RANKS, |verdict| verdict.name.clone());
        verdicts.extend(subfolder_skills(scan, &verdicts));
        // Switches come before the second ranking, or a link under another name would look off.
        for verdict in &mut verdicts {
            layers.apply(env, verdict);
        }
        first_wins(env, &mut verdicts, RANKS, |verdict| verdict.file.clone().into_os_string());
        verdicts.extend(plugins);
        HostAnswer { verdicts, in_use: scan.tree.is_folder(&folder(env)), ..HostAnswer::default() }
    }

    fn other_files(&self) -> &'static [Reads] {
        files::FILES
    }

    fn own_folders(&self) -> &'static [&'static str] {
        &[".claude"]
    }

    fn judge_others(&self, scan: &Scan, verdicts: &mut Vec<Draft>) {
        files::judge(scan, verdicts);
    }

    fn project_folders(&self) -> &'static [&'static str] {
        &[SKILLS, COMMANDS]
    }

    fn plugin_folder(&self) -> Option<(&'static str, &'static str)> {
        Some((SKILLS, CLAUDE_FILES[0]))
    }

    fn skills_in(&self, scan: &Scan, folder: &Path) -> Arc<Vec<FoundFile>> {
        if folder.ends_with(COMMANDS) {
            scan.markdown_files(folder).into()
        } else {
            scan.skill_files(folder)
        }
    }

    fn switch(&self, scan: &Scan, verdict: &Verdict, on: bool) -> Result<Option<Switch>> {
        switches::switch(scan, verdict, on).map(Some)
    }

    fn switches_plugins_whole(&self) -> bool {
        true
    }

    fn rewrite(&self, text: Option<&str>, edits: &[Edit]) -> Result<String> {
        settings::rewrite(text, switches::SYNTAX, edits)
    }

    fn launch_flags(&self) -> &'static [(&'static str, LaunchFlag)] {
        &[
            ("--add-dir", LaunchFlag::Adds),
            ("--plugin-dir", LaunchFlag::Plugin),
            ("--worktree", LaunchFlag::Creates),
            ("-w", LaunchFlag::Creates),
        ]
    }
}

fn skills(scan: &Scan, source: Source) -> Vec<Draft> {
    let synced = (source.scope == Scope::User).then(|| source.folder.join("synced"));
    scan.judge(ID, source, |verdict, found, doc| {
        verdict.name = file_names::label(&found.path);
        let is_synced = synced.as_ref().is_some_and(|synced| found.path.starts_with(synced));
        if is_synced && found.depth == 1 {
            verdict.refuse("the folder name `synced` is reserved");
        }
        verdict.require_layout(found, 1..=1 + usize::from(is_synced));
        judge(verdict, doc);
    })
}

fn commands(scan: &Scan, source: Source) -> Vec<Draft> {
    let files = scan.markdown_files(&source.folder);
    judge_commands(scan, source, &files, "")
}

/// `a/b.md` is the command `a:b`.
fn judge_commands(scan: &Scan, source: Source, files: &[FoundFile], prefix: &str) -> Vec<Draft> {
    let folder = source.folder.clone();
    scan.judge_files(Some(ID), source, files, |verdict, found, doc| {
        let parts: Vec<String> =
            found.path.strip_prefix(&folder).unwrap_or(&found.path).iter().map(path_text).collect();
        let joined = parts.join(":");
        let (stem, extension) =
            file_names::split_markdown(file_names::strip_suffix(&joined).0).unwrap_or_default();
        verdict.name = format!("{prefix}{stem}");
        if !extension.eq_ignore_ascii_case("md") {
            verdict.refuse("a command file must end in .md");
        }
        judge(verdict, doc);
    })
}

fn judge(verdict: &mut Draft, doc: &Doc) {
    let header = &doc.header;
    if verdict.description.trim().is_empty() {
        verdict.description.clone_from(&doc.first_line);
    }
    if doc.is_utf16 {
        verdict.description.clear();
        verdict.demote(
            Status::Unknown,
            "It is saved as UTF-16, and what Claude Code makes of that is not documented.",
        );
    } else if header.first_error().is_some() || header.after_blank_line {
        verdict.caveats.push(
            "Its frontmatter is faulty. Claude Code loads it anyway, perhaps without its fields."
                .into(),
        );
    } else if doc
        .field("disable-model-invocation")
        .is_some_and(|flag| ["true", "yes", "on", "1"].contains(&&*flag.to_lowercase()))
    {
        verdict.make_manual("it has `disable-model-invocation: true`");
        if doc.head.starts_with(BOM) {
            verdict.caveats.push(
                "It starts with a BOM, after which Claude Code may overlook that setting.".into(),
            );
        }
    }
}

/// Skills and commands below the working directory. They are not ranked: both copies of a name load.
fn subfolder_skills(scan: &Scan, ranked: &[Draft]) -> Vec<Draft> {
    let (env, repo) = (scan.env, scan.project());
    let taken: HashSet<&str> =
        ranked.iter().filter(|other| other.status.loads()).map(|other| &*other.name).collect();
    let owners = repo
        .dot_folders
        .iter()
        .filter(|folder| folder.ends_with(".claude"))
        .map(|folder| paths::parent(folder));
    let mut verdicts = Vec::new();
    for owner in owners
        .filter(|owner| owner.starts_with(&env.cwd) && *owner != env.cwd && *owner != env.home)
    {
        let source = |name| Source::project(env, owner, owner.join(name));
        for mut verdict in
            skills(scan, source(SKILLS)).into_iter().chain(commands(scan, source(COMMANDS)))
        {
            verdict.is_left_out = repo.leaves_out(owner);
            if taken.contains(&*verdict.name) {
                verdict.name = format!("{}:{}", paths::relative(&env.cwd, owner), verdict.name);
            }
            if verdict.status == Status::Active {
                verdict.reason = "It loads once Claude Code touches a file in its subfolder, beside any other of its name.".into();
            }
            verdicts.push(verdict);
        }
    }
    verdicts
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_managed_skill_outranks_the_users() {
        let scratch = tempfile::tempdir().unwrap();
        for owner in ["etc/claude-code", "home"] {
            let verdict = scratch.path().join(owner).join(".claude/skills/a");
            std::fs::create_dir_all(&verdict).unwrap();
            std::fs::write(verdict.join("SKILL.md"), "Text.").unwrap();
        }
        let home = scratch.path().join("home");
        let env =
            Env { system: Some(scratch.path().into()), ..Env::isolated(&home, &home).unwrap() };
        let verdicts = Claude.survey(&Scan::new(&env, crate::files::Tree::disk(), None)).verdicts;
        let outcome: Vec<_> =
            verdicts.iter().map(|verdict| (verdict.scope(), verdict.status)).collect();
        assert_eq!(outcome, [(Scope::System, Status::Active), (Scope::User, Status::Shadowed)]);
    }
}
