//! What Claude Code makes of one folder of skills or commands.

use super::ID;
use super::header::Header;
use crate::files::{file_names, path_text, paths};
use crate::hosts::{FoundFile, Scan, Source, Verdict};
use crate::model::{Scope, Status};
use crate::syntax::Doc;
use foldhash::HashMap;
use std::path::Path;

const LARGEST_SKILL: usize = 1_000_000;
/// For commands, and the skills of plugins.
const LARGEST_FILE: usize = 1 << 20;

pub fn skills(scan: &Scan, source: Source) -> Vec<Verdict> {
    let synced = (source.scope == Scope::User).then(|| source.folder.join("synced"));
    scan.judge(ID, [source], |verdict, found, doc| {
        verdict.name = file_names::label(&found.path);
        if verdict.name.trim_end_matches('.').eq_ignore_ascii_case("synced") {
            verdict.refuse("the folder name `synced` is reserved");
        }
        let is_synced = synced.as_ref().is_some_and(|synced| found.path.starts_with(synced));
        verdict.require_layout(found, 1..=1 + usize::from(is_synced));
        if doc.size > LARGEST_SKILL {
            verdict.demote(
                Status::OverBudget,
                "Claude Code skips a skill that is larger than 1,000,000 bytes.",
            );
        }
        judge(verdict, doc, "Skill");
    })
}

pub fn commands(scan: &Scan, source: Source) -> Vec<Verdict> {
    let files = scan.markdown_files(&source.folder);
    judge_commands(scan, source, &files, "")
}

/// `a/b.md` is the command `a:b`. A `SKILL.md` has its folder's name, and hides the files beside it.
pub fn judge_commands(
    scan: &Scan,
    source: Source,
    files: &[FoundFile],
    prefix: &str,
) -> Vec<Verdict> {
    let (top, is_a_plugins) = (source.folder.clone(), source.plugin.is_some());
    let has_its_extension =
        |name: &str| name.ends_with(".md") || is_a_plugins && name.to_lowercase().ends_with(".md");
    let stands_for_its_folder =
        |path: &&Path| file_names::is_skill_path(path) && has_its_extension(&paths::name_of(path));
    let mains = files.iter().rev().map(|found| &*found.path).filter(stands_for_its_folder);
    let mains: HashMap<&Path, &Path> = mains.map(|main| (paths::parent(main), main)).collect();
    // Of `a/SKILL.md` and `a.md`, the first wins.
    let mut files = files.to_vec();
    files.sort_by_key(|found| !file_names::is_skill_path(&found.path));
    scan.judge_files(Some(ID), source, &files, &|verdict, found, doc| {
        let path =
            file_names::with_name(&found.path, |name| file_names::strip_suffix(name).0.into());
        let named = if file_names::is_skill_path(&path) { paths::parent(&path) } else { &path };
        let inside = named.strip_prefix(if named == top { paths::parent(&top) } else { &top });
        let parts = Vec::from_iter(inside.unwrap_or(named).iter().map(path_text));
        let joined = parts.join(":");
        verdict.name = format!("{prefix}{}", joined.strip_suffix(".md").unwrap_or(&joined));

        let mut holders =
            path.ancestors().skip(1).take(if is_a_plugins { found.depth + 1 } else { 1 });
        if !has_its_extension(&paths::name_of(&path)) {
            verdict.refuse("a command file must end in .md, in lower case");
        } else if holders.any(|folder| mains.get(folder).is_some_and(|main| *main != path)) {
            verdict.refuse("a SKILL.md stands for its whole folder");
        } else if !is_a_plugins && parts.iter().any(|part| part == "node_modules") {
            verdict.refuse("Claude Code skips node_modules among commands");
        }
        judge(verdict, doc, "Custom command");
    })
}

/// `noun` describes a file that has no text.
pub fn judge(verdict: &mut Verdict, doc: &Doc, noun: &str) {
    let (header, name) = (Header::read(doc), verdict.name.to_lowercase());
    let written = header.text("description");
    // Without a description of its own, the model is not told of a plugin's skill.
    let is_undescribed = verdict.source.plugin.is_some()
        && written.is_none()
        && header.text("when_to_use").is_none();
    let description = written.or_else(|| header.summary().filter(|_| !verdict.is_private));
    verdict.description = description.unwrap_or_else(|| noun.into());

    let is_manual = header.flag("disable-model-invocation") == Some(true);
    if doc.size > LARGEST_FILE {
        verdict.demote(Status::OverBudget, "Claude Code skips a file that is larger than 1 MiB.");
    } else if name.is_empty() || name.trim() != name {
        verdict.refuse("its name is empty, or starts or ends with a space");
    } else if verdict.source.plugin.is_none() && name.split(':').next() == Some("anthropic-skills")
    {
        verdict.refuse("the name `anthropic-skills` is reserved");
    } else if doc.is_utf16 {
        verdict.description.clear();
        let reason = "It is saved as UTF-16, which Claude Code takes for UTF-8 and loads garbled.";
        verdict.demote(Status::Active, reason);
    } else if is_manual && header.flag("user-invocable") == Some(false) {
        verdict.refuse("its header keeps it from both you and the model");
    } else if is_manual {
        verdict.make_manual("it has `disable-model-invocation: true`");
    } else if is_undescribed {
        verdict.make_manual("it is in a plugin, and has no `description`");
    } else if header.waits_for_a_path() {
        verdict.demote(
            Status::Active,
            "The model is told of it once a file that fits its `paths` is read.",
        );
    }
    if header.is_broken || doc.header.after_blank_line {
        verdict
            .caveat("Its frontmatter is faulty. Claude Code loads it anyway, without its fields.");
    }
}
