//! Hands each file of a source folder to a host's own rules.

use super::{Definition, FoundFile, Scan, Source, Verdict};
use crate::content::Subject;
use crate::files::{file_names, paths};
use crate::git::is_a_dotenv;
use crate::model::{Scope, Status};
use crate::syntax::Doc;
use rayon::prelude::*;
use std::path::Path;
use std::sync::Arc;

/// What stands for the folder of a skill that has no file.
pub const BUILT_IN_FOLDER: &str = "builtin";

impl Scan<'_> {
    /// One verdict for each skill in these sources, as `judge` leaves it.
    pub fn judge(
        &self,
        host: &'static str,
        sources: impl IntoIterator<Item = Source>,
        judge: impl Fn(&mut Verdict, &FoundFile, &Doc) + Sync,
    ) -> Vec<Verdict> {
        let in_source = |source: Source| {
            let files = self.skill_files(&source.folder);
            self.judge_files(Some(host), source, &files, &judge)
        };
        sources.into_iter().flat_map(in_source).collect()
    }

    pub fn verdict_on_skill(
        &self,
        host: Option<&'static str>,
        source: &Arc<Source>,
        found: &FoundFile,
    ) -> Verdict {
        let definition = self.define_skill(&found.file, source);
        // A link that is a skill's whole folder is read wherever it leads.
        let is_behind_a_link =
            found.is_link || found.path != found.file && !file_names::owns_folder(&found.file);
        let project = definition.subject.project.as_deref();
        let is_private = is_behind_a_link && self.leads_to_a_secret(project, &found.file);
        Verdict { is_private, ..Verdict::new(host, source, found, definition) }
    }

    fn leads_to_a_secret(&self, project: Option<&Path>, file: &Path) -> bool {
        if project.is_none() {
            return false;
        }
        let target = self.tree.destination(file);
        let is_its_own = file_names::owns_folder(file)
            && target.starts_with(paths::parent(file))
            && !is_a_dotenv(&target);
        !is_its_own && self.tree.exists(&target) && self.checkouts.is_private(project, &target)
    }

    pub fn built_in(&self, host: &'static str, name: &str, description: &str) -> Verdict {
        let source = Arc::new(Source::new(BUILT_IN_FOLDER.into(), Scope::Builtin));
        let found = FoundFile::at(&self.tree, Path::new(host).join(name), false);
        let definition =
            Definition::new(Subject::of_skill(found.file.clone(), None, &self.checkouts));
        Verdict {
            name: name.to_owned(),
            description: description.to_owned(),
            path: None,
            reason: "Built into the agent.".into(),
            ..Verdict::new(Some(host), &source, &found, definition.into())
        }
    }

    pub fn judge_files(
        &self,
        host: Option<&'static str>,
        source: Source,
        files: &[FoundFile],
        judge: &(dyn Fn(&mut Verdict, &FoundFile, &Doc) + Sync),
    ) -> Vec<Verdict> {
        let source = Arc::new(source);
        let one = |found: &FoundFile| {
            let doc = self.doc(&found.file);
            let mut verdict = self.verdict_on_skill(host, &source, found);
            let named = doc.field("name").map(str::trim).filter(|name| !name.is_empty());
            verdict.name = named.map_or_else(|| file_names::label(&found.path), str::to_owned);
            verdict.description = doc.field("description").unwrap_or_default().to_owned();
            if let Some(unreadable) = &doc.unreadable {
                verdict.demote(Status::Unknown, unreadable.reason());
            }
            judge(&mut verdict, found, &doc);
            // Hosts fall back on the first lines of the text, which must not be printed.
            if verdict.is_private && doc.field("description").is_none() {
                verdict.description.clear();
            } else if doc.header.yaml.is_none() {
                verdict.caveats.extend(self.why_no_link(&found.file));
            }
            verdict
        };
        files.par_iter().map(one).collect()
    }
}
