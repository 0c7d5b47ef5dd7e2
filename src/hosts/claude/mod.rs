//! Claude Code, from its documentation: the user's copy wins, and broken YAML still loads.

mod files;
mod plugins;
mod switches;

use super::{FoundFile, Host, HostAnswer, LaunchFlag, Scan, Source, Verdict, first_wins};
use crate::content::CLAUDE_FILES;
use crate::files::{Env, file_names, path_text, paths, platform};
use crate::model::{Scope, Status};
use crate::syntax::{BOM, Doc};
use foldhash::HashSet;
use std::path::{Path, PathBuf};
use switches::Layers;

const ID: &str = "claude";
const SKILLS: &str = ".claude/skills";
const COMMANDS: &str = ".claude/commands";
const RANKS: &str =
    "Claude Code ranks managed skills, then yours, then the project's, then commands";

pub const HOST: Host = Host {
    id: ID,
    launch_flags: &[
        ("--add-dir", LaunchFlag::Adds),
        ("--plugin-dir", LaunchFlag::Plugin),
        ("--worktree", LaunchFlag::Creates),
        ("-w", LaunchFlag::Creates),
    ],
    user_folder: Some(folder),
    skill_folders: &[SKILLS, COMMANDS],
    plugin_folder: Some((SKILLS, CLAUDE_FILES[0])),
    own_folders: &[".claude"],
    files: files::FILES,
    judge_files: files::judge,
    skills_in: |scan, folder| match folder.ends_with(COMMANDS) {
        true => scan.markdown_files(folder).into(),
        false => scan.skill_files(folder),
    },
    switches: Some(switches::SWITCHES),
    survey,
    commands: &[],
};

fn folder(env: &Env) -> PathBuf {
    env.folder_from("CLAUDE_CONFIG_DIR", ".claude")
}

fn managed_folder(env: &Env) -> Option<PathBuf> {
    let on_macos = "Library/Application Support/ClaudeCode";
    let folder = platform::pick("etc/claude-code", on_macos, "Program Files/ClaudeCode");
    Some(env.system.as_ref()?.join(folder))
}

fn survey(_: &Host, scan: &Scan) -> HostAnswer {
    let env = scan.env;
    let managed = managed_folder(env).map(|folder| Source::new(folder.join(SKILLS), Scope::System));
    let sources = |own: &str, theirs: &str| {
        let own = Source::user(env, folder(env).join(own));
        [own].into_iter().chain(Source::each_project(env, env.up_to_root(), theirs))
    };
    let skill_sources = managed.into_iter().chain(sources("skills", SKILLS));
    let mut verdicts: Vec<_> = skill_sources.flat_map(|source| skills(scan, source)).collect();
    verdicts.extend(sources("commands", COMMANDS).flat_map(|source| commands(scan, source)));
    let main_checkout = crate::git::main_checkout(&scan.tree, &env.root);
    if main_checkout != env.root {
        let source = Source::project(env, &main_checkout, main_checkout.join(COMMANDS));
        verdicts.extend(commands(scan, source));
    }
    let layers = Layers::read(scan);
    let plugins = plugins::survey(scan, &layers);
    let in_plugins: HashSet<_> = plugins.skills.iter().map(|skill| &skill.path).collect();
    verdicts.retain(|skill| skill.status != Status::Invalid || !in_plugins.contains(&skill.path));
    verdicts.extend(plugins.skills);
    first_wins(env, &mut verdicts, RANKS, |verdict| verdict.name.clone());
    verdicts.extend(subfolder_skills(scan, &verdicts));
    // Switches come before the second ranking, or a link under another name would look off.
    for verdict in &mut verdicts {
        layers.apply(env, verdict);
    }
    first_wins(env, &mut verdicts, RANKS, |verdict| verdict.file.clone().into_os_string());
    verdicts.extend(plugins.verdicts);
    verdicts.into()
}

fn skills(scan: &Scan, source: Source) -> Vec<Verdict> {
    let synced = (source.scope == Scope::User).then(|| source.folder.join("synced"));
    scan.judge(ID, [source], |verdict, found, doc| {
        verdict.name = file_names::label(&found.path);
        let is_synced = synced.as_ref().is_some_and(|synced| found.path.starts_with(synced));
        if is_synced && found.depth == 1 {
            verdict.refuse("the folder name `synced` is reserved");
        }
        verdict.require_layout(found, 1..=1 + usize::from(is_synced));
        judge(verdict, doc);
    })
}

fn commands(scan: &Scan, source: Source) -> Vec<Verdict> {
    let files = scan.markdown_files(&source.folder);
    judge_commands(scan, source, &files, "")
}

/// `a/b.md` is the command `a:b`.
fn judge_commands(scan: &Scan, source: Source, files: &[FoundFile], prefix: &str) -> Vec<Verdict> {
    let folder = source.folder.clone();
    scan.judge_files(Some(ID), source, files, &|verdict, found, doc| {
        let inside = found.path.strip_prefix(&folder).unwrap_or(&found.path);
        let joined = Vec::from_iter(inside.iter().map(path_text)).join(":");
        let (stem, extension) =
            file_names::split_markdown(file_names::strip_suffix(&joined).0).unwrap_or_default();
        verdict.name = format!("{prefix}{stem}");
        if !extension.eq_ignore_ascii_case("md") {
            verdict.refuse("a command file must end in .md");
        }
        judge(verdict, doc);
    })
}

fn judge(verdict: &mut Verdict, doc: &Doc) {
    let header = &doc.header;
    let means_yes = |flag: &str| ["true", "yes", "on", "1"].contains(&&*flag.to_lowercase());
    if verdict.description.trim().is_empty() {
        verdict.description.clone_from(&doc.first_line);
    }
    if doc.is_utf16 {
        verdict.description.clear();
        let reason = "It is saved as UTF-16, and what Claude Code makes of that is not documented.";
        verdict.demote(Status::Unknown, reason);
    } else if header.first_error().is_some() || header.after_blank_line {
        verdict.caveat(
            "Its frontmatter is faulty. Claude Code loads it anyway, perhaps without its fields.",
        );
    } else if doc.field("disable-model-invocation").is_some_and(means_yes) {
        verdict.make_manual("it has `disable-model-invocation: true`");
        if doc.head.starts_with(BOM) {
            verdict
                .caveat("It starts with a BOM, after which Claude Code may overlook that setting.");
        }
    }
}

/// Skills and commands below the working directory. They are not ranked: both copies of a name load.
fn subfolder_skills(scan: &Scan, ranked: &[Verdict]) -> Vec<Verdict> {
    let (env, repo) = (scan.env, scan.project());
    let taken: HashSet<&str> =
        ranked.iter().filter(|other| other.status.loads()).map(|other| &*other.name).collect();
    let folders = repo.dot_folders.iter().filter(|folder| folder.ends_with(".claude"));
    let is_below = |owner: &&Path| owner.starts_with(&env.cwd) && **owner != env.cwd;
    let owners = folders.map(|folder| paths::parent(folder)).filter(is_below);
    let mut verdicts = Vec::new();
    for owner in owners.filter(|owner| *owner != env.home) {
        let source = |name| Source::project(env, owner, owner.join(name));
        let (skills, commands) = (skills(scan, source(SKILLS)), commands(scan, source(COMMANDS)));
        for mut verdict in skills.into_iter().chain(commands) {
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
        let verdicts = survey(&HOST, &Scan::new(&env, crate::files::Tree::disk(), None)).verdicts;
        let outcome: Vec<_> =
            verdicts.iter().map(|verdict| (verdict.scope(), verdict.status)).collect();
        assert_eq!(outcome, [(Scope::System, Status::Active), (Scope::User, Status::Shadowed)]);
    }
}
