//! Claude Code 2.1: the user's copy wins, and broken YAML still loads.

mod files;
mod folders;
mod handing_over;
pub(super) mod header;
mod instructions;
mod plugins;
mod refusing;
mod settings;
mod skills;
mod starting;
mod switches;
mod validity;

use super::{Host, HostAnswer, LaunchFlag, Scan, Source, Verdict, first_wins, shadow};
use crate::content::CLAUDE_FILES;
use crate::files::{Env, paths};
use crate::model::{Scope, Status};
use foldhash::{HashMap, HashSet};
use header::Header;
use settings::Layers;
use skills::{commands, skills};
use std::path::Path;

const ID: &str = "claude";
const SKILLS: &str = ".claude/skills";
const COMMANDS: &str = ".claude/commands";
const RANKS: &str =
    "Claude Code ranks managed skills, then yours, then the project's, then commands";

pub const HOST: Host = Host {
    id: ID,
    starting: starting::STARTING,
    refusing: refusing::REFUSING,
    launch_flags: &[
        ("--add-dir", LaunchFlag::Adds),
        ("--plugin-dir", LaunchFlag::Plugin),
        ("--worktree", LaunchFlag::Creates),
        ("-w", LaunchFlag::Creates),
    ],
    user_folder: Some(folders::users),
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
    ..Host::PLAIN
};

fn survey(_: &Host, scan: &Scan) -> HostAnswer {
    let env = scan.env;
    let managed =
        folders::managed(env).map(|folder| Source::new(folder.join(SKILLS), Scope::System));
    let sources = |own: &str, theirs: &str| {
        let own = Source::user(env, folders::users(env).join(own));
        [own].into_iter().chain(folders::in_the_project(scan, theirs))
    };
    let skill_sources = managed.into_iter().chain(sources("skills", SKILLS));
    let mut verdicts: Vec<_> = skill_sources.flat_map(|source| skills(scan, source)).collect();
    verdicts.extend(sources("commands", COMMANDS).flat_map(|source| commands(scan, source)));

    let layers = Layers::read(scan);
    let plugins = plugins::survey(scan, &layers);
    let in_plugins: HashSet<_> = plugins.skills.iter().map(|skill| &skill.path).collect();
    verdicts.retain(|skill| skill.status != Status::Invalid || !in_plugins.contains(&skill.path));
    verdicts.extend(plugins.skills);

    rank(scan, &mut verdicts);
    // Switches come before the second ranking, or a link under another name would look off.
    verdicts.iter_mut().for_each(|verdict| layers.apply(env, verdict));
    verdicts.extend(subfolder_skills(scan, &layers, &verdicts));
    first_wins(env, &mut verdicts, RANKS, |verdict| verdict.file.clone().into_os_string());
    verdicts.extend(plugins.verdicts);
    verdicts.into()
}

/// The user gets the first copy of a name, and the model the first that it may be told of.
fn rank(scan: &Scan, verdicts: &mut [Verdict]) {
    let is_offered = |copy: &Verdict| {
        copy.status == Status::Active && !Header::read(&scan.doc(&copy.file)).waits_for_a_path()
    };
    let mut winners_by_name: HashMap<String, Vec<usize>> = HashMap::default();
    for index in 0..verdicts.len() {
        if !verdicts[index].status.loads() {
            continue;
        }
        let winners = winners_by_name.entry(verdicts[index].name.clone()).or_default();
        let is_manual = verdicts[index].status == Status::Manual;
        let winner = winners.iter().find(|winner| is_manual || is_offered(&verdicts[**winner]));
        if let Some(Ok([loser, winner])) =
            winner.map(|winner| verdicts.get_disjoint_mut([index, *winner]))
        {
            shadow(scan.env, loser, winner, RANKS);
            continue;
        }
        if let Some(Ok([copy, first])) =
            winners.first().map(|first| verdicts.get_disjoint_mut([index, *first]))
        {
            stand_in(scan.env, copy, first);
        }
        winners.push(index);
    }
}

fn stand_in(env: &Env, copy: &mut Verdict, first: &Verdict) {
    let location = first.location(env);
    copy.reason = format!("The model gets this copy, since it is not told of {location}.");
    if copy.scope() == Scope::Project && first.scope() == Scope::User && copy.file != first.file {
        copy.displaces(format!("The model gets it in place of your own {location} for {ID}."));
    }
}

/// Skills below the working folder. They are not ranked: on a clash, each takes its folder as a prefix.
fn subfolder_skills(scan: &Scan, layers: &Layers, ranked: &[Verdict]) -> Vec<Verdict> {
    let (env, repo) = (scan.env, scan.project());
    let folders = repo.dot_folders.iter().filter(|folder| folder.ends_with(".claude"));
    let is_below = |owner: &&Path| owner.starts_with(&env.cwd) && **owner != env.cwd;
    let owners = folders.map(|folder| paths::parent(folder)).filter(is_below);
    let mut found = Vec::new();
    for owner in owners.filter(|owner| *owner != env.home) {
        let source = |name| Source::project(env, owner, owner.join(name));
        let mut commands = commands(scan, source(COMMANDS));
        let reason = format!("It is read when Claude Code is started in {}.", env.short(owner));
        commands.iter_mut().for_each(|command| command.demote(Status::Unloaded, &reason));
        for mut verdict in skills(scan, source(SKILLS)).into_iter().chain(commands) {
            verdict.is_left_out = repo.leaves_out(owner);
            if verdict.is_left_out {
                verdict.demote(
                    Status::Unloaded,
                    "Claude Code passes over a subfolder that git ignores.",
                );
            } else if verdict.status == Status::Active {
                verdict.reason = "It loads once Claude Code touches a file in its subfolder, beside any other of its name.".into();
            }
            layers.apply(env, &mut verdict);
            found.push((owner, verdict));
        }
    }
    let mut copies: HashMap<String, usize> = HashMap::default();
    let all = ranked.iter().chain(found.iter().map(|(_, verdict)| verdict));
    for verdict in all.filter(|verdict| !found.is_empty() && verdict.status.loads()) {
        *copies.entry(verdict.name.clone()).or_default() += 1;
    }
    let qualify = |(owner, mut verdict): (&Path, Verdict)| {
        if verdict.status.loads() && copies[&verdict.name] > 1 {
            verdict.name = format!("{}:{}", paths::relative(&env.cwd, owner), verdict.name);
            layers.apply(env, &mut verdict);
        }
        verdict
    };
    found.into_iter().map(qualify).collect()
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
