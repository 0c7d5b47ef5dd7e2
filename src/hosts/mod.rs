//! Each agent's own rules. A new host is one module and one line in [`ALL`].

mod boxel;
mod chroxy;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod rho;

pub mod launch;
pub mod origin;
pub mod published;
pub mod shared;
pub mod tables;
pub mod unloaded;

use crate::files::file_names;
use crate::syntax::settings::{Edit, FileEdits};
use anyhow::{Result, bail};
use shared::{Draft, FoundFile, Reads, Scan, Verdict};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub static ALL: &[&dyn Host] = &[
    &chroxy::Chroxy,
    &rho::Rho,
    &boxel::Boxel,
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
    &opencode::OpenCode,
    &copilot::Copilot,
    &cursor::Cursor,
];

/// The host whose `list_skills` message `serve` answers.
pub const LISTING_HOST: &str = chroxy::ID;

pub fn by_id(id: &str) -> Option<&'static dyn Host> {
    ALL.iter().copied().find(|host| host.id() == id)
}

pub fn ids() -> impl Iterator<Item = &'static str> + Clone {
    ALL.iter().map(|host| host.id())
}

/// The hosts with a skills folder on the way to a file, going by names alone.
pub fn readers_of(file: &Path) -> impl Iterator<Item = &'static dyn Host> {
    let holds = move |name: &&str| file.ancestors().any(|folder| folder.ends_with(name));
    ALL.iter().copied().filter(move |host| host.project_folders().iter().any(holds))
}

/// The hosts that read one skills folder, and the first of them, which says what counts as a skill there.
type Readers = (Vec<&'static str>, &'static dyn Host);

fn readers_by_folder() -> BTreeMap<&'static str, Readers> {
    let mut folders: BTreeMap<_, Readers> = BTreeMap::new();
    for host in ALL {
        for folder in host.project_folders() {
            folders.entry(*folder).or_insert((Vec::new(), *host)).0.push(host.id());
        }
    }
    folders
}

/// Runs the hosts' own readers of frontmatter, for the property tests and the fuzzer.
#[cfg(any(test, fuzzing))]
pub fn read_as_each_host(doc: &crate::syntax::Doc) {
    chroxy::header::read(&doc.head);
    _ = rho::header::validate(doc, "a");
    _ = codex::header::read(doc, "a");
    _ = gemini::header::read(doc);
    _ = opencode::header::read(doc);
    _ = copilot::header::read(doc, "a", true);
}

/// An agent program that reads skills. Only [`Host::survey`] has no sensible default.
pub trait Host: Sync {
    /// The word for `--host` and JSON.
    fn id(&self) -> &'static str;

    /// The commands that start it.
    fn commands(&self) -> Vec<&'static str> {
        vec![self.id()]
    }

    /// Finds every file that the host would look at, and says what becomes of it.
    fn survey(&self, scan: &Scan) -> HostAnswer;

    /// Whether its survey says what the model receives.
    fn has_prompt(&self) -> bool {
        false
    }

    /// Where the host keeps skills in a project, so that copies in other subfolders get review.
    fn project_folders(&self) -> &'static [&'static str] {
        &[]
    }

    /// The skills in one such folder.
    fn skills_in(&self, scan: &Scan, folder: &Path) -> Arc<Vec<FoundFile>> {
        scan.skill_files(folder)
    }

    /// The folder of a project whose subfolders it loads as plugins, and the manifest that they need.
    fn plugin_folder(&self) -> Option<(&'static str, &'static str)> {
        None
    }

    /// The files other than skills that it reads from a project.
    fn other_files(&self) -> &'static [Reads] {
        &[]
    }

    /// Its own folders in a project. Whatever else lies in them is reviewed too.
    fn own_folders(&self) -> &'static [&'static str] {
        &[]
    }

    /// Corrects the verdicts that the table gave, and adds files that only its settings name.
    fn judge_others(&self, _scan: &Scan, _verdicts: &mut Vec<Draft>) {}

    /// The host that it starts in turn, whose files then count as its own.
    fn starts_host(&self, _scan: &Scan) -> Option<&'static str> {
        None
    }

    /// Whether a YAML error in the header means anything to this host.
    fn reads_yaml(&self) -> bool {
        true
    }

    /// The file name under which this host leaves a skill alone.
    fn disabled_name(&self, name: &str) -> String {
        file_names::with_suffix(name)
    }

    /// How to set the host's own switch for a skill; `None` where it has none.
    fn switch(&self, _scan: &Scan, _verdict: &Verdict, _on: bool) -> Result<Option<Switch>> {
        Ok(None)
    }

    /// Whether the switch for a plugin's skill takes the rest of the plugin along.
    fn switches_plugins_whole(&self) -> bool {
        false
    }

    /// What the host's own trust records need for a decision.
    fn record(&self, _scan: &Scan, _decision: &Decision, _now: &str) -> Result<Option<FileEdits>> {
        Ok(None)
    }

    /// Applies edits to the text of one of its settings files; `None` is a missing file.
    fn rewrite(&self, _text: Option<&str>, _edits: &[Edit]) -> Result<String> {
        bail!("{} has no settings that skillvet writes", self.id())
    }

    /// The agent's own flags that change what it reads.
    fn launch_flags(&self) -> &'static [(&'static str, LaunchFlag)] {
        &[]
    }

    /// The folder that its settings move it to. `config` is a file that its arguments name.
    fn configured_folder(
        &self,
        _scan: &Scan,
        _config: Option<&Path>,
    ) -> Option<std::path::PathBuf> {
        None
    }
}

#[derive(Debug, Default)]
pub struct HostAnswer {
    pub verdicts: Vec<Draft>,
    /// Whether this machine shows a sign of the host.
    pub in_use: bool,
    pub prompt: Option<Prompt>,
    /// The provider that the verdicts are for, and those there are.
    pub provider: Option<(String, &'static [&'static str])>,
    /// The `skills` of the host's answer to `list_skills`.
    pub listing: Option<serde_json::Value>,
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

pub struct Switch {
    pub edits: FileEdits,
    /// What the user should know about the switch's reach.
    pub warning: Option<String>,
}

pub enum Decision<'a> {
    /// Each with the bytes of the main file that was approved.
    Approve(Vec<(&'a Verdict, &'a [u8])>),
    ApproveAuthor(&'a str),
    Reject(Vec<&'a Verdict>),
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
