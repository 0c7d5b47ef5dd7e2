//! Where a skill claims to come from. Nothing here is signed, so nothing here affects trust.

use super::{Scan, Verdict};
use crate::files::file_names;
use crate::model::Scope;
use crate::syntax::{Header, Syntax};
use crate::text::{excerpt, mask};
use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OriginClaim {
    pub source: String,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// A path in the source, or a tree hash.
    pub detail: Option<String>,
    /// What makes the claim.
    pub claimed_by: String,
}

impl OriginClaim {
    pub fn sentence(&self) -> String {
        let reference = self.reference.as_ref().map(|name| format!(" at {}", excerpt(name)));
        let detail = self.detail.as_ref().map(|detail| format!(" ({})", excerpt(detail)));
        let origin =
            excerpt(&self.source) + &reference.unwrap_or_default() + &detail.unwrap_or_default();
        format!("Claims to come from {origin}; an unverified claim in {}.", self.claimed_by)
    }
}

/// The lock files that `npx skills` writes.
pub struct InstallerLocks(Vec<(Scope, String, Value)>);

impl InstallerLocks {
    /// No host reads them, so a broken one is only worth a note.
    pub fn read(scan: &Scan) -> Self {
        let env = scan.env;
        let projects =
            env.up_to_root().map(|owner| (Scope::Project, owner.join("skills-lock.json")));
        let state = env.var("XDG_STATE_HOME").map(|state| env.cwd.join(state).join("skills"));
        let users = state.into_iter().chain([env.home.join(".agents")]);
        let users = users.map(|folder| (Scope::User, folder.join(".skill-lock.json")));
        let mut locks = Vec::new();
        for (scope, file) in projects.chain(users) {
            match scan.try_settings(&file, Syntax::Json) {
                Ok(Value::Null) => {}
                Ok(lock) => locks.push((scope, env.short(&file), lock)),
                Err(cause) => {
                    let note = format!("Could not be read, so its claims are not shown: {cause}.");
                    scan.note(&file, note);
                }
            }
        }
        Self(locks)
    }

    pub fn claims(&self, verdict: &Verdict, header: &Header) -> Vec<OriginClaim> {
        let from_lock = |(_, file, lock): &(Scope, String, Value)| {
            let entry = lock["skills"]
                .get(&verdict.name)
                .or_else(|| lock["skills"].get(file_names::label(&verdict.file)))?;
            let field = |key: &str| entry[key].as_str().map(str::to_owned);
            Some(OriginClaim {
                source: mask(&field("source")?).into(),
                reference: field("ref"),
                detail: field("skillPath"),
                claimed_by: file.clone(),
            })
        };
        let locked =
            self.0.iter().filter(|(scope, ..)| *scope == verdict.scope()).find_map(from_lock);
        locked.into_iter().chain(from_frontmatter(header)).collect()
    }
}

/// What `gh skill` writes.
fn from_frontmatter(header: &Header) -> Option<OriginClaim> {
    let metadata = header.fields.get("metadata")?;
    let field = |key: &str| metadata.text_of(key).map(str::to_owned);

    Some(OriginClaim {
        source: mask(&field("github-repo")?).into(),
        reference: field("github-ref"),
        detail: field("github-tree-sha"),
        claimed_by: "its frontmatter".into(),
    })
}
