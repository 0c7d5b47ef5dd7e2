//! Codex 0.177: every `SKILL.md` down to six folders loads, whatever its name and the project's trust.

pub(super) mod header;
mod others;
mod project;
mod switches;

use super::shared::settings::{self, Edit, Syntax};
use super::shared::{Draft, FoundFile, Off, Reads, Scan, Source, Verdict, first_wins, manifest};
use super::{DirectoryFlag, Host, HostAnswer, Switch};
use crate::env::Env;
use crate::findings::{Report, TextFile};
use crate::frontmatter::{Doc, Header, Node};
use crate::model::{EffectKind, Scope, Severity, Status};
use crate::paths;
use crate::text::excerpt;
use anyhow::Result;
use serde_json::Value;
use std::path::{Path, PathBuf};
use switches::SkillsConfig;

const ID: &str = "codex";
const PROJECT_FOLDERS: [&str; 2] = [".codex/skills", ".agents/skills"];
const METADATA: &str = "agents/openai.yaml";
const PLUGIN_MANIFEST: &str = ".codex-plugin/plugin.json";

pub struct Codex;

fn folder(env: &Env) -> PathBuf {
    env.folder_from("CODEX_HOME", ".codex")
}

impl Host for Codex {
    fn id(&self) -> &'static str {
        ID
    }

    fn survey(&self, scan: &Scan) -> HostAnswer {
        let env = scan.env;
        let config = scan.settings(&switches::config_file(env), Syntax::Toml);
        let bundled = folder(env).join("skills/.system");
        let mut sources: Vec<Source> = PROJECT_FOLDERS
            .iter()
            .flat_map(|name| Source::each_project(env, env.up_to_root(), name))
            .collect();
        sources.extend(
            [folder(env).join("skills"), env.home.join(".agents/skills")].map(Source::user),
        );
        let system =
            [Some(bundled.clone()), env.system.as_ref().map(|root| root.join("etc/codex/skills"))];
        sources
            .extend(system.into_iter().flatten().map(|folder| Source::new(folder, Scope::System)));
        let mut verdicts: Vec<Draft> = sources
            .into_iter()
            .flat_map(|source| {
                scan.judge(ID, source, |verdict, found, doc| judge(scan, verdict, found, doc))
            })
            .collect();
        verdicts.retain(|verdict| {
            verdict.scope() != Scope::User
                || !verdict.path.as_ref().is_some_and(|path| path.starts_with(&bundled))
        });
        verdicts.extend(plugin_skills(scan, &config));
        let config_entries = SkillsConfig::of(scan, &config);
        for verdict in &mut verdicts {
            config_entries.apply(env, verdict);
        }
        first_wins(env, &mut verdicts, "", |verdict| verdict.file.clone().into_os_string());
        HostAnswer { verdicts, in_use: scan.tree.is_folder(&folder(env)), ..HostAnswer::default() }
    }

    fn other_files(&self) -> &'static [Reads] {
        others::FILES
    }

    fn own_folders(&self) -> &'static [&'static str] {
        &[".codex", ".agents"]
    }

    fn judge_others(&self, scan: &Scan, verdicts: &mut Vec<Draft>) {
        others::judge(scan, verdicts);
    }

    fn project_folders(&self) -> &'static [&'static str] {
        &PROJECT_FOLDERS
    }

    fn examine(&self, file: &TextFile, report: &mut Report) {
        if !file.is_at(METADATA) {
            return;
        }
        let metadata = Header::of_yaml(file.text);
        if metadata.past_limit.is_some() {
            report.runs(Severity::High, file.path, 1, "Past our YAML limits, this file", || {
                "declare MCP servers unseen".into()
            });
        }
        for tool in metadata.fields.all("dependencies").into_iter().flat_map(Node::descendants) {
            // Codex asks before it installs one, but a command then runs in every project.
            let by_command = tool.text_of("command").map(|command| (command, Severity::High));
            if let Some((address, severity)) =
                by_command.or(tool.text_of("url").map(|url| (url, Severity::Medium)))
            {
                let kind = if severity == Severity::High {
                    EffectKind::Runs
                } else {
                    EffectKind::Connects
                };
                report.effect(kind, file.path, tool.line, "MCP server", address);
                report.runs(severity, file.path, tool.line, "In Codex it", || {
                    format!(
                        "offer to install the MCP server `{}` for all projects",
                        excerpt(address)
                    )
                });
            }
        }
    }

    fn switch(&self, scan: &Scan, verdict: &Verdict, on: bool) -> Result<Option<Switch>> {
        switches::switch(scan, verdict, on).map(Some)
    }

    fn rewrite(&self, text: Option<&str>, edits: &[Edit]) -> Result<String> {
        settings::rewrite(text, Syntax::Toml, edits)
    }

    fn directory_flags(&self) -> &'static [(&'static str, DirectoryFlag)] {
        &[
            ("--cd", DirectoryFlag::Moves),
            ("-C", DirectoryFlag::Moves),
            ("--worktree", DirectoryFlag::Creates),
        ]
    }
}

fn judge(scan: &Scan, verdict: &mut Draft, found: &FoundFile, doc: &Doc) {
    verdict.require_layout(found, 0..=6);
    if found.in_hidden_folder {
        verdict.refuse("Codex skips hidden folders");
    } else if found.is_link {
        verdict.refuse("Codex skips a SKILL.md that is a link");
    }
    if !verdict.status.loads() {
        return;
    }
    let folder = paths::parent(&found.file);
    match header::read(doc, &paths::name_of(folder)) {
        Ok(fields) => (verdict.name, verdict.description) = fields,
        Err(cause) => return verdict.refuse(cause),
    }
    verdict.reason = "Codex loads every copy of a name, even in a project marked untrusted.".into();
    let metadata = scan
        .supporting_text(&folder.join(METADATA), verdict.source.project.as_deref())
        .map(|text| Header::of_yaml(&text));
    let implicit = |metadata: &Header| {
        metadata.fields.get("policy")?.get("allow_implicit_invocation")?.boolean()
    };
    if metadata.is_some_and(|metadata| {
        metadata.first_error().is_none() && implicit(&metadata) == Some(false)
    }) {
        verdict.make_manual("agents/openai.yaml has `allow_implicit_invocation: false`");
    }
}

/// Sorts by number, so that 1.10.0 follows 1.9.0 and a release follows its previews.
fn version_of(folder: &Path) -> (Option<semver::Version>, String) {
    let name = paths::name_of(folder);
    (name.parse().ok(), name)
}

fn plugin_skills(scan: &Scan, config: &Value) -> Vec<Draft> {
    let mut verdicts = Vec::new();
    let markets = scan.subfolders(&folder(scan.env).join("plugins/cache"));
    for plugin in markets.iter().flat_map(|market| scan.subfolders(market)) {
        let id = format!("{}@{}", paths::name_of(&plugin), paths::name_of(paths::parent(&plugin)));
        let versions = scan.subfolders(&plugin);
        let highest = versions.iter().max_by_key(|folder| version_of(folder));
        for version in &versions {
            let declared = scan.settings(&version.join(PLUGIN_MANIFEST), Syntax::Json);
            let prefix = declared["name"]
                .as_str()
                .filter(|name| !name.is_empty())
                .map_or(paths::name_of(&plugin), str::to_owned);
            let powers = manifest::powers(
                scan,
                version,
                &[PLUGIN_MANIFEST, ".mcp.json", "hooks/hooks.json"],
            );
            let source = Source::user(version.join("skills")).of_plugin(&id, true, powers);
            verdicts.extend(scan.judge(ID, source, |verdict, found, doc| {
                judge(scan, verdict, found, doc);
                verdict.name = format!("{prefix}:{}", verdict.name);
                if Some(version) != highest {
                    verdict.demote(
                        Status::Invalid,
                        "Codex reads only the highest version of a plugin.",
                    );
                } else if declared.is_null() {
                    verdict.refuse(format!("its plugin has no readable {PLUGIN_MANIFEST}"));
                } else if !config["plugins"][&id].is_object()
                    || config["plugins"][&id]["enabled"] == false
                {
                    verdict.switch_off(
                        Off::ByUserButRepoCanUndo,
                        format!("Its plugin {id} is not enabled in config.toml."),
                    );
                }
            }));
        }
    }
    verdicts
}
