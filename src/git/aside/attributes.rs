//! What git does to a file as it checks it out, going by `.gitattributes` and its settings.

use crate::git::config::Config;
use bstr::ByteSlice;
use gix::glob::wildmatch::Mode;
use std::collections::HashMap;

/// Each value is `true` if it is set, `false` if it is unset, or the text after `=`.
#[derive(Default)]
pub struct Attributes(HashMap<String, String>);

#[derive(Clone, Copy, PartialEq)]
pub enum LineEnds {
    /// Git does not take the file for text.
    Untouched,
    Lf,
    Crlf,
}

impl Attributes {
    /// Later rules outrank earlier ones. `path` starts from the folder that they are for.
    pub fn apply(&mut self, rules: &[u8], path: &str) {
        for line in rules.to_str_lossy().lines() {
            let mut words = line.split_whitespace();
            let Some(pattern) = words.next().filter(|word| !word.starts_with('#')) else {
                continue;
            };
            let name = path.rsplit('/').next().filter(|_| !pattern.contains('/')).unwrap_or(path);
            let pattern = pattern.trim_start_matches('/');
            if gix::glob::wildmatch(pattern.into(), name.into(), Mode::NO_MATCH_SLASH_LITERAL) {
                words.for_each(|word| self.set(if word == "binary" { "-text" } else { word }));
            }
        }
    }

    fn set(&mut self, word: &str) {
        let unset = word.strip_prefix('-').map(|name| (name, "false"));
        let (name, value) = word.split_once('=').or(unset).unwrap_or((word, "true"));
        match name.strip_prefix('!') {
            Some(name) => self.0.remove(name),
            None => self.0.insert(name.into(), value.into()),
        };
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Whether it takes more than line ends to make the file from git's object, as with Git LFS.
    pub fn needs_a_filter(&self) -> bool {
        let is_set = |name| self.get(name).is_some_and(|value| value != "false");
        ["filter", "ident", "working-tree-encoding"].into_iter().any(is_set)
    }

    pub fn line_ends(&self, config: &Config, object: &[u8]) -> LineEnds {
        let by_autocrlf = match config.core_boolean("autocrlf") {
            Some(true) => Some("crlf"),
            _ => config.core_text("autocrlf").filter(|value| *value == "input").and(Some("lf")),
        };
        let looks_like_text = object.find_byteset(b"\r\0").is_none();
        let is_text = match self.get("text") {
            Some("false") => false,
            Some("auto") => looks_like_text,
            text => text.or(self.get("eol")).is_some() || by_autocrlf.is_some() && looks_like_text,
        };
        match self.get("eol").or(by_autocrlf).or(config.core_text("eol")) {
            _ if !is_text => LineEnds::Untouched,
            Some("crlf") => LineEnds::Crlf,
            None | Some("native") if cfg!(windows) => LineEnds::Crlf,
            _ => LineEnds::Lf,
        }
    }
}
