//! An agent program, as data. Functions stand only where it has a rule of its own.

use super::refusing::Refusing;
use super::{Budget, Context, FileRule, FoundFile, Scan, Source, Starting, Verdict};
use crate::files::Env;
use crate::files::Tree;
use crate::syntax::{Doc, Edit, Syntax};
use anyhow::Result;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Host {
    /// The word for `--host` and JSON.
    pub id: &'static str,
    /// What its makers call it, if that is more than its id.
    pub name: Option<&'static str>,
    /// What it sends in every request.
    pub context: Context,
    /// The commands that start it. With none, that is its id.
    pub commands: &'static [&'static str],
    /// Its own flags that change what it reads.
    pub launch_flags: &'static [(&'static str, LaunchFlag)],
    /// Its subcommands that need no check, and where its `--worktree` starts.
    pub starting: Starting,
    /// Where it keeps the user's config. If that exists, the user has this agent.
    pub user_folder: Option<fn(&Env) -> PathBuf>,
    /// For a host that is known only from a table: its folders in the home folder. Unless one of
    /// them exists, it is listed only for files that no other host reads.
    pub signs_of_use: &'static [&'static str],
    /// Few people have it, so its keys and words show only where there is a sign of it.
    pub is_lesser_known: bool,
    /// Where it keeps skills in a project, so that copies in other subfolders get review.
    pub skill_folders: &'static [&'static str],
    /// The project's folder whose subfolders it loads as plugins, and the manifest that they need.
    pub plugin_folder: Option<(&'static str, &'static str)>,
    /// Its own folders in a project. Whatever else lies in them is reviewed too.
    pub own_folders: &'static [&'static str],
    /// What it reads from a project besides skills and plugins.
    pub files: &'static [FileRule],
    /// Corrects the verdicts that `files` gave, and adds files that only its settings name.
    pub judge_files: fn(&Scan, &mut Vec<Verdict>),
    /// Finds its skills and plugins, and says what becomes of each.
    pub survey: fn(&Host, &Scan) -> HostAnswer,
    /// The skills in one of its `skill_folders`.
    pub skills_in: fn(&Scan, &Path) -> Arc<Vec<FoundFile>>,
    /// Its switch in the user's settings, if it has one.
    pub switches: Option<Switches>,
    pub refusing: Refusing,
}

impl Host {
    /// What a host starts from: skills in its `skill_folders`, all of which load.
    pub const PLAIN: Self = Self {
        id: "",
        name: None,
        context: Context::PLAIN,
        commands: &[],
        launch_flags: &[],
        starting: Starting::UNKNOWN,
        user_folder: None,
        signs_of_use: &[],
        is_lesser_known: false,
        skill_folders: &[],
        plugin_folder: None,
        own_folders: &[],
        files: &[],
        judge_files: |_, _| {},
        survey: |host, scan| {
            host.skills(scan, |verdict, found, _| verdict.require_layout(found, 1..=1)).into()
        },
        skills_in: |scan, folder| scan.skill_files(folder),
        switches: None,
        refusing: Refusing::WHOLE_FILES_ONLY,
    };

    pub fn title(&self) -> &'static str {
        self.name.unwrap_or(self.id)
    }

    pub fn is_from_a_table(&self) -> bool {
        !self.signs_of_use.is_empty()
    }

    pub fn is_installed(&self, env: &Env, tree: &Tree) -> bool {
        let mut signs = self.signs_of_use.iter();
        self.user_folder.is_some_and(|folder| tree.is_folder(&folder(env)))
            || signs.any(|sign| tree.exists(&env.home.join(sign)))
    }

    pub fn command_names(&self) -> &[&'static str] {
        if self.commands.is_empty() { std::slice::from_ref(&self.id) } else { self.commands }
    }

    /// The skills in its `skill_folders`, from here up to the repository's root and in the home folder.
    pub fn skills(
        &self,
        scan: &Scan,
        judge: impl Fn(&mut Verdict, &FoundFile, &Doc) + Sync,
    ) -> Vec<Verdict> {
        let (env, names) = (scan.env, self.skill_folders.iter());
        let projects =
            names.clone().flat_map(|name| Source::each_project(env, env.up_to_root(), name));
        let users = names.map(|name| Source::user(env, env.home.join(name)));
        scan.judge(self.id, projects.chain(users), judge)
    }
}

#[derive(Debug, Default)]
pub struct HostAnswer {
    pub verdicts: Vec<Verdict>,
    /// Whether this machine shows a sign of the host.
    pub in_use: bool,
    pub prompt: Option<Prompt>,
    pub budget: Option<Budget>,
    /// The provider that the verdicts are for, and those there are.
    pub provider: Option<(String, &'static [&'static str])>,
    /// The `skills` of the host's answer to `list_skills`.
    pub listing: Option<serde_json::Value>,
}

impl From<Vec<Verdict>> for HostAnswer {
    fn from(verdicts: Vec<Verdict>) -> Self {
        Self { verdicts, ..Self::default() }
    }
}

/// What the model receives.
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    pub text: String,
    pub channel: String,
    /// Bytes used and allowed.
    pub budget: Option<(u64, u64)>,
    /// Ways in which what the host really sends may differ from `text`.
    pub caveats: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Switches {
    /// The user's settings file that holds them.
    pub file: fn(&Scan) -> PathBuf,
    pub syntax: Syntax,
    pub turn: TurnOne,
    /// Whether the switch for a plugin's skill takes the rest of the plugin along.
    pub takes_plugins_whole: bool,
}

impl Switches {
    pub const fn new(file: fn(&Scan) -> PathBuf, syntax: Syntax, turn: TurnOne) -> Self {
        Self { file, syntax, turn, takes_plugins_whole: false }
    }
}

/// The edits to these settings that turn one item on or off; `None` if it has no switch.
type TurnOne = fn(&Scan, &Value, &Verdict, Turn) -> Result<Option<Switch>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    On,
    Off,
}

impl Turn {
    pub fn is_on(self) -> bool {
        self == Self::On
    }
}

pub struct Switch {
    pub edits: Vec<Edit>,
    /// What the user should know about the switch's reach.
    pub warning: Option<String>,
}

impl Switch {
    pub fn new(edits: impl IntoIterator<Item = Edit>, warning: impl Into<String>) -> Self {
        Self { edits: edits.into_iter().collect(), warning: Some(warning.into()) }
    }

    /// For a host that lists the names of the skills that are off, under `key`.
    pub fn in_a_list(key: &[&str], listed: &[&str], skill: &Verdict, turn: Turn) -> Result<Self> {
        skill.ensure_its_name_is_known()?;
        let remove = |name: &&str| Edit::item(key, Some((*name).into()), None);
        let add = Edit::item(key, None, Some(skill.name.as_str().into()));
        let edits = match turn {
            Turn::On => listed.iter().map(remove).collect(),
            Turn::Off => Vec::from_iter(listed.is_empty().then_some(add)),
        };
        Ok(Self::new(edits, "The switch goes by name, so it covers every copy, in every project."))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum LaunchFlag {
    /// Its value replaces the working directory.
    Moves,
    /// Its values are read as well.
    Adds,
    /// The agent works in a folder that does not exist yet.
    Creates,
    /// Its value is a folder that is loaded as a plugin.
    Plugin,
    /// Its value is the agent's config file.
    Config,
    Provider,
    /// It can undo a switch in the user's settings.
    OverridesSettings,
    /// The same, if its value is about skills or plugins.
    SetsAKey,
    /// Not a flag: any argument that names a folder may be the one that it opens.
    Operand,
}
