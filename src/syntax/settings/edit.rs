//! A reversible change to one key of a settings file.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::PathBuf;

/// One change to a settings file, with enough to check it and to take it back.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edit {
    pub key: Vec<String>,
    /// Whether `before` and `after` are one item of the list at `key`, not its whole value.
    pub in_list: bool,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct FileEdits {
    pub file: PathBuf,
    pub edits: Vec<Edit>,
}

fn lookup<'a>(settings: &'a Value, key: &[impl AsRef<str>]) -> Option<&'a Value> {
    let found = key.iter().try_fold(settings, |value, part| value.get(part.as_ref()));
    found.filter(|value| !value.is_null())
}

impl Edit {
    /// Sets or removes a key; `None` if it is already so.
    pub fn set(settings: &Value, key: &[&str], after: Option<Value>) -> Option<Self> {
        let before = lookup(settings, key).cloned();
        (before != after).then(|| Self { in_list: false, ..Self::item(key, before, after) })
    }

    /// Adds, replaces or removes an item of a list.
    pub fn item(key: &[&str], before: Option<Value>, after: Option<Value>) -> Self {
        let key = key.iter().map(|&part| part.to_owned()).collect();
        Self { key, in_list: true, before, after }
    }

    pub fn reversed(&self) -> Self {
        Self { before: self.after.clone(), after: self.before.clone(), ..self.clone() }
    }

    /// Fails unless the settings hold what this edit expects to find.
    pub fn check(&self, settings: &Value) -> Result<()> {
        let found = lookup(settings, &self.key);
        let fits = match &self.before {
            Some(item) if self.in_list => {
                found.and_then(Value::as_array).is_some_and(|list| list.contains(item))
            }
            None if self.in_list => true,
            before => found == before.as_ref(),
        };
        ensure!(fits, "`{}` has changed since", self.key.join("."));
        Ok(())
    }
}
