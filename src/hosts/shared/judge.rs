//! Hands each file of a source folder to a host's own rules.

use super::{Draft, FoundFile, Scan, Source};
use crate::syntax::Doc;
use rayon::prelude::*;
use std::sync::Arc;

impl Scan<'_> {
    /// One verdict for each skill in a source, as `judge` leaves it.
    pub fn judge(
        &self,
        host: &'static str,
        source: Source,
        judge: impl Fn(&mut Draft, &FoundFile, &Doc) + Sync,
    ) -> Vec<Draft> {
        let files = self.skill_files(&source.folder);
        self.judge_files(Some(host), source, &files, judge)
    }

    pub fn judge_files(
        &self,
        host: Option<&'static str>,
        source: Source,
        files: &[FoundFile],
        judge: impl Fn(&mut Draft, &FoundFile, &Doc) + Sync,
    ) -> Vec<Draft> {
        let source = Arc::new(source);
        let one = |found: &FoundFile| {
            let doc = self.doc(&found.file);
            let mut verdict = Draft::new(host, &source, found, &doc);
            judge(&mut verdict, found, &doc);
            if doc.header.yaml.is_none() {
                verdict.caveats.extend(self.why_no_link(&found.file));
            }
            verdict
        };
        files.par_iter().map(one).collect()
    }
}
