//! Command lines: what they run, and which of their words may name a file.

use super::{Base, Declared, Effect, Origin, Role};
use crate::model::{EffectKind, Rule, Severity, When};
use crate::syntax::Node;
use crate::text::mask;
use crate::text::{is_among, pattern, quote};
use regex::Regex;
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// They stand for the two bases while a command is split, whatever the real folders are called.
const PROJECT_MARK: &str = "\u{E000}";
const FILE_MARK: &str = "\u{E001}";
const CHANGES_FOLDER: &str = "cd pushd -C --directory --cwd --prefix --project";

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    let names = "(?:[A-Z]+_PROJECT_(?:DIR|ROOT)|[A-Z_]*PLUGIN_ROOT|[A-Z]+_CWD|workspace(?:Folder|Root|Path)|extensionPath|PWD|[A-Z]+_SKILL_DIR|HOME|userHome)";
    let top_level = r"git +rev-parse +--show-toplevel";
    pattern(&format!(
        r"(?-u)\$\({top_level}(?u:[^()])*\)|`{top_level}`|\$\(pwd\)|\$\{{(?:env:)?{names}(?::?[-?=](?u:[^{{}}]|\{{[^{{}}]*\}})*)?\}}|\$(?:env:)?{names}\b|%{names}%"
    ))
});

/// What a command writes to is no part of it. A quoted or escaped `>` is no redirect.
static REDIRECT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"([^\\=-])>>?[ \t]*["']?[^\s;&|()<>`"']+(?:["'][^\s;&|()<>`"']+)*["']?"#)
});

/// The default is what runs when the variable is not set.
static DEFAULT_VALUE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\$\{[A-Za-z0-9_]+:?[-=]([^{}]*)\}"));

fn with_marks(text: &str) -> String {
    if !text.contains(['$', '`', '%']) {
        return text.to_owned();
    }
    let is_home = |part: &str| part.trim_end_matches('%').ends_with("HOME");
    let marked = VARIABLE.replace_all(text, |found: &regex::Captures| match &found[0] {
        name if name.contains("SKILL_DIR") => FILE_MARK,
        name if name.to_uppercase().split([':', '}']).any(is_home) => "~",
        _ => PROJECT_MARK,
    });
    DEFAULT_VALUE.replace_all(&marked.replace("${/}", "/"), "$1").into_owned()
}

/// A path without the host's variable at its start, and the base that the variable stood for.
pub fn fill_in_variables(path: &str, base: Base) -> (Base, String) {
    let path = with_marks(path);
    match (path.strip_prefix(PROJECT_MARK), path.strip_prefix(FILE_MARK)) {
        (Some(rest), _) => (Base::Project, format!(".{rest}")),
        (_, Some(rest)) => (Base::File, format!(".{rest}")),
        _ => (base, path),
    }
}

/// Every word that a shell, or a shell inside it, could take from a command.
fn words_of(command: &str) -> BTreeSet<String> {
    let mut command = with_marks(command);
    if command.contains('>') {
        command = REDIRECT.replace_all(&command, "$1 ").into_owned();
    }
    let is_operator = |c: char| ";&|()<>`=,{}\n".contains(c);
    let mut words = BTreeSet::new();
    // Quotes can join the parts of a word, or end one that a program takes as text.
    let joined = command.replace(['"', '\'', '\\'], "");
    let parted = command.replace(['"', '\''], " ").replace('\\', "/");
    for text in [joined, parted] {
        words.extend(text.split(|c: char| is_operator(c) || c.is_whitespace()).map(str::to_owned));
    }
    // A quoted path can hold spaces, also inside a quoted command.
    for word in shell_words::split(&command).unwrap_or_default() {
        let inner = shell_words::split(&word).unwrap_or_default();
        for word in inner.iter().chain([&word]) {
            words.extend(word.split(is_operator).map(|part| part.trim().to_owned()));
        }
    }
    words.retain(|word| !word.is_empty() && word.len() < 4096);
    words
}

impl Declared {
    /// A command line, or a program with its arguments as a list.
    pub(super) fn runs(
        &mut self,
        when: When,
        origin: &Origin,
        command: &Node,
        args: Option<&Node>,
    ) {
        let parts = command.texts().chain(args.into_iter().flat_map(Node::texts));
        let parts: Vec<&str> = parts.map(|(_, text)| text).collect();
        if parts.is_empty() {
            return self.add(EffectKind::Unknown, when, command.line, origin, &command.spelled());
        }
        for part in parts.iter().filter(|part| part.contains(' ') && part.len() < 4096) {
            self.mention(Role::Word, Base::Project, part);
        }
        // Each further part is one word, whatever it holds.
        let for_a_shell =
            parts[1..].iter().fold(parts[0].to_owned(), |all, it| all + " " + &quoted(it));
        self.runs_as(when, command.line, origin, &parts.join(" "), &for_a_shell);
    }

    pub(super) fn runs_line(&mut self, when: When, line: usize, origin: &Origin, command: &str) {
        self.runs_as(when, line, origin, command, command);
    }

    /// Has the commands that `read` finds start in the folder, and with the search paths, that
    /// their server or hook sets.
    pub(super) fn set_up_by(&mut self, holder: &Node, read: impl FnOnce(&mut Self)) {
        let tables = ["env", "environment"].into_iter().filter_map(|key| holder.get(key));
        let paths = tables.flat_map(Node::pairs).filter_map(|(name, value)| {
            let name = name.text().filter(|name| is_among(name, "PATH PYTHONPATH"))?;
            Some(format!("export {name}={}\n", quoted(value.text()?)))
        });
        let folder = holder.text_of("cwd").or(holder.text_of("working_directory"));
        let setup = paths.chain(folder.map(|folder| format!("cd {}\n", quoted(folder)))).collect();
        let outer = std::mem::replace(&mut self.setup, setup);
        read(self);
        self.setup = outer;
    }

    fn runs_as(
        &mut self,
        when: When,
        line: usize,
        origin: &Origin,
        command: &str,
        for_a_shell: &str,
    ) {
        self.add(EffectKind::Runs, when, line, origin, command);
        if self.is_full() {
            return;
        }
        let lines = self.commands.entry(mask(command).into_owned()).or_default();
        lines.insert(format!("{}{for_a_shell}", self.setup));
        self.mention_words(command);
        let words = bare_words(command);
        for &[word, folder] in words.array_windows() {
            if is_among(word.rsplit('/').next().unwrap_or(word), CHANGES_FOLDER) {
                self.changes_into(folder);
            }
        }
        if let Some(package) = unpinned_package(&words) {
            let message =
                format!("Runs whatever version of {} is newest; pin one.", quote(package));
            self.flag(Rule::UnpinnedPackage, Severity::Note, line, message);
        }
    }

    pub(super) fn changes_into(&mut self, folder: &str) {
        self.folders.insert(fill_in_variables(&folder.replace(['"', '\''], ""), Base::Project).1);
    }

    pub(super) fn mention_words(&mut self, command: &str) {
        for word in words_of(command) {
            self.mention(Role::Word, Base::Project, &word);
        }
    }
}

/// One word, in which the agent's variables are still filled in.
fn quoted(word: &str) -> String {
    let word = word.replace("${/}", "/").replace("${env:", "${");
    format!(
        "\"{}\"",
        word.replace('\\', r"\\").replace('"', "\\\"").replace('`', "\\`").replace("$(", "\\$(")
    )
}

fn bare_words(command: &str) -> Vec<&str> {
    command.split_whitespace().map(|word| word.trim_matches(['"', '\'', ';', '(', ')'])).collect()
}

impl Effect {
    /// Whether it runs whichever version of a package is newest.
    pub fn is_unpinned(&self) -> bool {
        self.kind == EffectKind::Runs && unpinned_package(&bare_words(&self.what)).is_some()
    }
}

fn unpinned_package<'a>(words: &[&'a str]) -> Option<&'a str> {
    if let Some(latest) = words.iter().find(|word| word.ends_with("@latest")) {
        return Some(latest);
    }
    let agrees_to_install = words.contains(&"-y") || words.contains(&"--yes");
    let fetches =
        |word: &&str| is_among(word, "uvx bunx dlx") || *word == "npx" && agrees_to_install;
    let package =
        words[words.iter().position(fetches)? + 1..].iter().find(|word| !word.starts_with('-'))?;
    let is_pinned = package.trim_start_matches('@').contains('@') || package.contains("==");
    (!is_pinned && !package.starts_with(['.', '/', '$'])).then_some(package)
}
