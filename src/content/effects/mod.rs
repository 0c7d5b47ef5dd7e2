//! What a file makes an agent do. Each format is read here once, for every host that uses it.

mod commands;
mod effect;
mod format;
mod guards;
mod hooks;
mod keys;
pub mod manifest;
mod markdown;
mod part;
mod servers;
mod shapes;
mod tools;
mod variables;

pub use effect::{Effect, Origin, Part, PartKind, ReachedFile, names_in};
pub use format::{ALLOWS, Base, Format, Keys, Meaning};
pub use guards::Guard;
pub use keys::without_hosts_own_keys;
pub use markdown::imports;

pub use shapes::{BY_SHAPE, format_by_shape};
pub use tools::ToolAccess;
pub use variables::{meaning_in_a_dotenv, only_known_variables, redirects_or_runs};

use crate::model::{EffectKind, Finding, Rule, Severity, When};
use crate::syntax::{Doc, Node, config};
use crate::text::mask;
use anyhow::{Result, ensure};
use std::collections::{BTreeMap, BTreeSet};

/// YAML aliases can repeat one long command thousands of times.
const MOST_EFFECT_BYTES: usize = 32 << 20;

/// All that one file declares. Its effects and findings name no file yet.
#[derive(Debug, Default)]
pub struct Declared {
    pub effects: Vec<Effect>,
    pub guards: Vec<Guard>,
    pub findings: Vec<Finding>,
    pub mentions: BTreeSet<Mention>,
    /// Folders that a command changes into, from which its paths may start.
    pub folders: BTreeSet<String>,
    /// For each effect that runs a command, by its `what`: the line that a shell would get.
    pub commands: BTreeMap<String, BTreeSet<String>>,
    /// Shell lines that stand for the folder and the variables of the server or hook being read.
    setup: String,
    bytes: usize,
}

/// Something that may be the path of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub role: Role,
    pub base: Base,
    pub path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A word of a command. It counts only if it names a regular file.
    Word,
    /// Its text is taken in, and with it whatever it imports in turn.
    Import,
    /// The value of a key that holds a path.
    File,
    /// The same, and the model reads it, so it is an item of its own too.
    Instructions,
    /// It matters only if it leaves the project.
    Place,
}

/// `Err` is why the file cannot be understood, which is never the same as having no effect.
pub fn read(text: &str, format: Format) -> Result<Declared> {
    let mut declared = Declared::default();
    match format {
        Format::Plain => {}
        Format::Instructions => declared.mentions.extend(imports(text)),
        Format::Agent | Format::Command => declared.read_markdown(text, format)?,
        Format::SystemPrompt => {
            let what = "another system prompt";
            declared.add(EffectKind::Loads, When::Start, 1, &Origin::Setting, what);
            declared.read_markdown(text, format)?;
        }
        Format::Json(keys) => declared.read_keys(&config::json(text)?, keys, When::Start),
        Format::Toml(keys) => declared.read_keys(&config::toml(text)?, keys, When::Start),
        Format::Ini(keys) => declared.read_keys(&config::ini(text), keys, When::Start),
        Format::MainAgent => {
            declared.read_markdown(text, format)?;
            declared.bring_forward_to_the_start();
        }
        Format::Yaml(keys) => declared.read_keys(&config::yaml(text)?, keys, When::Start),
        Format::Dotenv(keys) => declared.read_dotenv(text, keys),
        Format::CodexMetadata => declared.read_offered_servers(text)?,
        Format::Rules => declared.read_prefix_rules(text),
        Format::Code(when) => declared.add(EffectKind::Runs, when, 1, &Origin::Program, ""),
    }
    declared.note_hooks_that_guard();
    ensure!(declared.bytes <= MOST_EFFECT_BYTES, "what it declares is past the limit of 32 MiB");
    Ok(declared)
}

/// The same as [`read`] for a skill of which only the header and the commands were kept.
pub fn read_skill(doc: &Doc) -> Declared {
    let mut declared = Declared::default();
    for hooks in doc.header.fields.all("hooks") {
        declared.read_hooks(hooks, When::Use);
    }
    for command in &doc.commands {
        declared.runs_line(When::Use, 1, &Origin::ShellOnLoad, command);
    }
    declared
}

impl Declared {
    fn is_full(&self) -> bool {
        self.bytes > MOST_EFFECT_BYTES
    }

    fn add(&mut self, kind: EffectKind, when: When, line: usize, origin: &Origin, what: &str) {
        self.bytes += what.len();
        if !self.is_full() {
            let (what, origin) = (mask(what).into_owned(), origin.clone());
            self.effects.push(Effect { line, ..Effect::new(kind, when, origin, what) });
        }
    }

    fn add_pair(&mut self, kind: EffectKind, when: When, origin: &Origin, key: &str, value: &Node) {
        self.add(kind, when, value.line, origin, &format!("{key} = {}", value.spelled()));
    }

    fn flag(&mut self, rule: Rule, severity: Severity, line: usize, message: String) {
        self.findings.push(Finding { rule, severity, line, message, file: String::new() });
    }

    fn mention(&mut self, role: Role, base: Base, path: &str) {
        let (base, path) = commands::fill_in_variables(path, base);
        self.mentions.insert(Mention { role, base, path });
    }
}
