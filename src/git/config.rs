//! Git's settings for one checkout, from every file that git would read.
//!
//! Includes are followed here and not by gix, which reads past the [`Tree`] and without a limit.

use super::{GitFolders, refs};
use crate::files::paths::parent;
use crate::files::{Env, SETTINGS_BYTES, Tree, portable_text};
use gix::config::{Boolean, File};
use gix::glob::wildmatch::Mode;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// Files can include each other in a circle.
const MOST_FILES: usize = 100;

pub struct Config {
    /// The last value of each key of `[core]`, by its name in lower case.
    core: HashMap<String, String>,
    pub hash: gix::hash::Kind,
}

struct Reader<'a> {
    tree: &'a Tree,
    env: &'a Env,
    folders: &'a GitFolders,
    /// The repository's own file.
    local: &'a File,
    files_read: usize,
    core: HashMap<String, String>,
}

pub fn parse(tree: &Tree, file: &Path) -> Option<File> {
    let bytes = tree.read(file, SETTINGS_BYTES).ok()?;
    let origin = gix::config::file::Metadata::default();
    File::from_bytes_no_includes(&bytes, origin, Default::default()).ok()
}

fn boolean(text: &str) -> Option<bool> {
    Boolean::try_from(text).ok().map(Boolean::is_true)
}

pub fn users_folder(env: &Env) -> PathBuf {
    env.folder_from("XDG_CONFIG_HOME", ".config").join("git")
}

/// Those outside the repository, the weakest first.
fn system_and_user_files(env: &Env) -> Vec<PathBuf> {
    let named = |variable| env.vars.get(OsStr::new(variable)).map(|file| env.cwd.join(file));
    let mut files = Vec::new();
    if env.var("GIT_CONFIG_NOSYSTEM").and_then(boolean) != Some(true) {
        let usual = || Some(env.system.as_ref()?.join("etc/gitconfig"));
        files.extend(named("GIT_CONFIG_SYSTEM").or_else(usual));
    }
    match named("GIT_CONFIG_GLOBAL") {
        Some(file) => files.push(file),
        None => files.extend([users_folder(env).join("config"), env.home.join(".gitconfig")]),
    }
    files
}

impl Config {
    pub fn read(tree: &Tree, env: &Env, folders: &GitFolders) -> Self {
        let local_file = folders.common.join("config");
        let local = &parse(tree, &local_file).unwrap_or_default();
        let mut reader = Reader { tree, env, folders, local, files_read: 0, core: HashMap::new() };
        system_and_user_files(env).iter().for_each(|file| reader.read(file));
        reader.apply(local, &local_file);
        if matches!(local.boolean("extensions.worktreeConfig"), Ok(Some(true))) {
            reader.read(&folders.own.join("config.worktree"));
        }
        let hash = match local.string("extensions.objectFormat") {
            Some(format) if format == "sha256" => gix::hash::Kind::Sha256,
            _ => gix::hash::Kind::Sha1,
        };
        Self { core: reader.core, hash }
    }

    pub fn core_text(&self, name: &str) -> Option<&str> {
        self.core.get(&name.to_ascii_lowercase()).map(String::as_str)
    }

    pub fn core_boolean(&self, name: &str) -> Option<bool> {
        boolean(self.core_text(name)?)
    }
}

impl Reader<'_> {
    fn read(&mut self, file: &Path) {
        self.files_read += 1;
        if self.files_read <= MOST_FILES
            && let Some(settings) = parse(self.tree, file)
        {
            self.apply(&settings, file);
        }
    }

    fn apply(&mut self, settings: &File, file: &Path) {
        for section in settings.sections() {
            let header = section.header();
            let is = |name: &str| header.name().eq_ignore_ascii_case(name.as_bytes());
            let includes = match header.subsection_name() {
                Some(condition) => is("includeIf") && self.holds(&condition.to_string(), file),
                None => is("include"),
            };
            if includes {
                for path in section.values("path") {
                    self.read(&parent(file).join(self.env.expand_home(&path.to_string())));
                }
            } else if is("core") && header.subsection_name().is_none() {
                for name in section.value_names() {
                    // A key without `=` is true.
                    let value = section.value_implicit(&name).flatten().unwrap_or("true".into());
                    self.core.insert(name.to_ascii_lowercase(), value.to_string());
                }
            }
        }
    }

    /// Whether the condition of an `includeIf` in `file` is met.
    fn holds(&self, condition: &str, file: &Path) -> bool {
        match condition.split_once(':') {
            Some(("gitdir", pattern)) => self.is_gits_folder(pattern, file, Mode::empty()),
            Some(("gitdir/i", pattern)) => self.is_gits_folder(pattern, file, Mode::IGNORE_CASE),
            Some(("onbranch", pattern)) => refs::current_branch(self.tree, self.folders)
                .is_some_and(|branch| fits(pattern, &branch, Mode::empty())),
            Some(("hasconfig", rest)) => {
                rest.strip_prefix("remote.*.url:").is_some_and(|pattern| {
                    let remotes = self.local.sections_by_name("remote").into_iter().flatten();
                    let mut urls = remotes.flat_map(|remote| remote.values("url"));
                    urls.any(|url| fits(pattern, &url.to_string(), Mode::empty()))
                })
            }
            _ => false,
        }
    }

    fn is_gits_folder(&self, pattern: &str, file: &Path, case: Mode) -> bool {
        let below = |folder: &Path, rest| format!("{}/{rest}", portable_text(folder));
        let pattern = match pattern.split_once('/') {
            Some(("~", rest)) => below(&self.env.home, rest),
            Some((".", rest)) => below(parent(&self.tree.real_or_same(file)), rest),
            _ if Path::new(pattern).has_root() => pattern.to_owned(),
            _ => format!("**/{pattern}"),
        };
        fits(&pattern, &portable_text(&self.folders.own), case)
    }
}

/// A pattern that ends with `/` takes in all below it.
fn fits(pattern: &str, text: &str, case: Mode) -> bool {
    let pattern = format!("{pattern}{}", if pattern.ends_with('/') { "**" } else { "" });
    gix::glob::wildmatch(pattern.as_str().into(), text.into(), Mode::NO_MATCH_SLASH_LITERAL | case)
}
