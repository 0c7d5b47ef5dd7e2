//! Copilot CLI's settings: the user's, the project's, and whether it trusts the project.

use crate::files::Env;
use crate::hosts::{Scan, Upwards, Verdict};
use crate::model::Status;
use crate::syntax::Syntax;
use crate::syntax::settings::strings;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub const SYNTAX: Syntax = Syntax::LooseJson;
pub const SETTINGS: [&str; 2] = ["settings.json", "settings.local.json"];

pub struct Config<'a> {
    pub upwards: Upwards<'a>,
    /// Where the project's settings lie.
    pub root: &'a Path,
    /// `config.json`, which Copilot CLI writes.
    pub state: Value,
    pub users: Value,
    /// From the weaker to the stronger, whether or not they are trusted.
    pub projects: Vec<(Value, PathBuf)>,
    pub is_trusted: bool,
}

pub fn folder(env: &Env) -> PathBuf {
    env.folder_from("COPILOT_HOME", ".copilot")
}

pub fn user_file(scan: &Scan) -> PathBuf {
    folder(scan.env).join("settings.json")
}

impl<'a> Config<'a> {
    pub fn read(scan: &Scan<'a>) -> Self {
        let (env, mut upwards) = (scan.env, Upwards::of(scan));
        if !upwards.ends_at_a_repository && env.cwd.starts_with(&env.home) {
            upwards.folders.retain(|folder| folder.starts_with(&env.home));
        }
        let repository = upwards.folders.last().filter(|_| upwards.ends_at_a_repository);
        let root = repository.copied().unwrap_or(env.project());
        let read = |file: &Path| scan.optional_settings(file, SYNTAX);
        let (state, users) = (read(&folder(env).join("config.json")), read(&user_file(scan)));
        let files = SETTINGS.map(|name| root.join(".github/copilot").join(name));
        let projects = files.map(|file| (read(&file), file)).into();
        let covers = |trusted: &str| {
            Path::new(trusted).is_absolute()
                && env.cwd.starts_with(scan.tree.real_or_same(trusted.as_ref()))
        };
        let is_trusted = env.var("COPILOT_ALLOW_ALL") == Some("true")
            || strings(&state["trustedFolders"]).any(covers);
        Self { upwards, root, state, users, projects, is_trusted }
    }

    pub fn await_trust(&self, verdict: &mut Verdict) {
        if !self.is_trusted {
            let reason = "It loads once Copilot CLI is told to trust this folder.";
            verdict.demote(Status::Untrusted, reason);
        }
    }

    /// The strings that the project lists under a key, each with the file that lists it.
    pub fn listed_by_project(&self, key: &'a str) -> impl Iterator<Item = (&Path, &str)> {
        self.projects.iter().flat_map(move |(settings, file)| {
            strings(&settings[key]).map(move |text| (&**file, text))
        })
    }
}
