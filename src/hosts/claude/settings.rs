//! Claude Code's layers of settings. One that it finds fault with does not count at all.

use super::{folders, validity};
use crate::files::file_names;
use crate::files::paths::{name_of, parent};
use crate::files::{Env, SETTINGS_BYTES};
use crate::hosts::Scan;
use crate::hosts::plugin::Offer;
use crate::model::Scope;
use crate::syntax::config::json_in_utf16;
use crate::syntax::{BOM, Syntax, settings};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// It forgives more than Claude Code, so that the user's file can be edited as it is.
pub const SYNTAX: Syntax = Syntax::JsonWithComments;
pub const SHARED: &str = ".claude/settings.json";
pub const LOCAL: &str = ".claude/settings.local.json";

pub struct Layer {
    pub file: PathBuf,
    pub scope: Scope,
    /// What can be made out, also in a file that Claude Code skips.
    pub settings: Value,
    /// Why Claude Code skips it, as a clause.
    pub fault: Option<String>,
}

/// From the weakest to the strongest. The first is the user's.
pub struct Layers(pub Vec<Layer>);

pub fn user_file(env: &Env) -> PathBuf {
    folders::users(env).join("settings.json")
}

/// `None` unless it is plain JSON, in an encoding that Claude Code reads.
pub fn plain_json(scan: &Scan, file: &Path) -> Option<Value> {
    let bytes = scan.tree.read(file, SETTINGS_BYTES).ok()?;
    let text = json_in_utf16(&name_of(file), &bytes)
        .unwrap_or_else(|| String::from_utf8_lossy(&bytes).into());
    settings::parse(Some(text.trim_start_matches(BOM)), Syntax::Json).ok()
}

impl Layer {
    fn read(scan: &Scan, file: PathBuf, scope: Scope) -> Self {
        let (settings, fault) = match plain_json(scan, &file) {
            Some(settings) => {
                let key = validity::refused_key(&settings).filter(|_| scope != Scope::System);
                (settings, key.map(|key| format!("its `{key}` is not valid")))
            }
            None => {
                let syntax = if scope == Scope::Project { Syntax::LooseJson } else { SYNTAX };
                let settings = scan.settings(&file, syntax);
                let fault =
                    (!settings.is_null()).then(|| "it has comments or a trailing comma".into());
                (settings, fault)
            }
        };
        if let Some(fault) = &fault {
            scan.note(&file, format!("Claude Code skips the whole file, since {fault}."));
        }
        Self { file, scope, settings, fault }
    }
}

impl Layers {
    pub fn read(scan: &Scan) -> Self {
        let env = scan.env;
        let mut files = vec![(user_file(env), Scope::User)];
        let root = scan.main_checkout().unwrap_or_else(|| env.root.clone());
        let mut in_project = vec![env.cwd.join(SHARED), root.join(LOCAL), env.cwd.join(LOCAL)];
        in_project.dedup();
        in_project.retain(|file| !file.starts_with(env.home.join(".claude")));
        let as_run_gives_it = |file: PathBuf| {
            let copy = file_names::with_name(&file, file_names::with_suffix);
            (if scan.is_handed_over(&copy) { copy } else { file }, Scope::Project)
        };
        files.extend(in_project.into_iter().map(as_run_gives_it));
        if let Some(managed) = folders::managed(env) {
            let more = managed.join("managed-settings.d");
            let names = scan.tree.list(&more, |name| name.as_encoded_bytes().ends_with(b".json"));
            let more = names.unwrap_or_default().into_iter().map(|(name, _)| more.join(name));
            files.push((managed.join("managed-settings.json"), Scope::System));
            files.extend(more.map(|file| (file, Scope::System)));
        }
        Self(files.into_iter().map(|(file, scope)| Layer::read(scan, file, scope)).collect())
    }

    /// Those that count, from the strongest to the weakest.
    pub fn in_force(&self) -> impl Iterator<Item = &Layer> {
        self.0.iter().rev().filter(|layer| layer.fault.is_none())
    }

    /// The value that holds for a key at the top.
    pub fn value(&self, key: &str) -> &Value {
        self.in_force().find_map(|layer| layer.settings.get(key)).unwrap_or(&Value::Null)
    }

    /// What the marketplaces in the project offer.
    pub fn offers(&self, scan: &Scan) -> Vec<Offer> {
        let declared = |Layer { settings, file, scope, .. }: &Layer| {
            let mut offers = scan.offers_declared_in(settings, file, parent(parent(file)));
            offers.retain(|offer| {
                *scope == Scope::Project || scan.env.is_in_the_checkout(&offer.root)
            });
            offers
        };
        self.0.iter().flat_map(declared).collect()
    }
}
