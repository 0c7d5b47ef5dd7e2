//! One of Chroxy's two folders: which files are candidates, and which of them survive in it.

use super::config::Config;
use super::header::{ChroxyHeader, trim};
use super::ledger::Ledger;
use super::{ID, header, ledger};
use crate::files::platform::fold_case;
use crate::files::{MARKDOWN_BYTES, file_names, path_text, paths};
use crate::hosts::{FoundFile, LedgerHash, Scan, Source, Verdict};
use crate::model::{Rule, Severity, Status};
use crate::syntax::{Doc, Unreadable, looks_utf16};
use rayon::prelude::*;
use std::cmp::Ordering;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

const DEFAULT_PRIORITY: f64 = 100.0;
/// For ranking within a tier Chroxy reads only this much of a file.
const PEEK_BYTES: usize = 4096;
const SKIPPED_AUTHORS: [&str; 4] = ["node_modules", "__pycache__", "dist", "build"];

pub struct ChroxySkill {
    pub verdict: Verdict,
    pub header: ChroxyHeader,
    pub body: String,
    /// A documented check leaves it out, but Chroxy 0.11 does not apply that check.
    pub loads_anyway: bool,
    size: u64,
    depth: usize,
    peeked_priority: f64,
    /// Why Chroxy takes the file for binary.
    not_text: Option<&'static str>,
}

impl ChroxySkill {
    pub fn priority(&self) -> f64 {
        self.header.priority.unwrap_or(DEFAULT_PRIORITY)
    }

    /// Whether it is in Chroxy's own list, active or not.
    pub fn is_kept(&self) -> bool {
        matches!(self.verdict.status, Status::Active | Status::Manual | Status::Pending)
    }
}

/// JavaScript compares strings by UTF-16 code units.
pub fn by_name(a: &ChroxySkill, b: &ChroxySkill) -> Ordering {
    a.verdict.name.encode_utf16().cmp(b.verdict.name.encode_utf16())
}

/// Markdown files that could be meant as skills; what supports a misplaced `SKILL.md` is not.
pub fn files(scan: &Scan, folder: &Path) -> Vec<FoundFile> {
    let mut files = scan.markdown_files(folder);
    files.extend(behind_a_linked_community(scan, folder, &files));
    let misplaced = |found: &FoundFile| why_misplaced(found).is_some();
    let owners =
        files.iter().filter(|found| file_names::owns_folder(&found.path) && misplaced(found));
    let owned: HashSet<_> = owners.map(|found| paths::parent(&found.path).to_owned()).collect();
    files.retain(|found| {
        file_names::owns_folder(&found.path)
            || !misplaced(found)
            || !found.path.ancestors().any(|folder| owned.contains(folder))
    });
    for found in &mut files {
        let name = paths::name_of(&found.path);
        found.renamed |= file_names::enabled(&name) != name;
    }
    files
}

/// The walk enters a folder once, but only the way through `community` makes its files load.
fn behind_a_linked_community(scan: &Scan, folder: &Path, known: &[FoundFile]) -> Vec<FoundFile> {
    let community = folder.join("community");
    if !scan.tree.is_link(&community) {
        return Vec::new();
    }
    let known: HashSet<&Path> = known.iter().map(|found| &*found.path).collect();
    let mut files = scan.markdown_files(&community);
    files.retain(|found| found.depth == 1 && !known.contains(&*found.path));
    files.into_iter().map(|found| FoundFile { depth: 2, ..found }).collect()
}

fn why_misplaced(found: &FoundFile) -> Option<&'static str> {
    let author = paths::name_of(paths::parent(&found.path));
    let in_community = found.depth == 2
        && fold_case(paths::name_of(paths::parent(paths::parent(&found.path)))) == "community";
    if found.depth > 0 && !in_community {
        Some("Chroxy reads only its skills folder itself and `community/<author>/`")
    } else if in_community && (author.starts_with('.') || SKIPPED_AUTHORS.contains(&&*author)) {
        Some("Chroxy skips an author folder of this name")
    } else {
        file_names::split_markdown(&paths::name_of(&found.path))
            .is_some_and(|(stem, _)| stem.is_empty())
            .then_some("the file has no name before its extension")
    }
}

/// The tier's candidates in Chroxy's order of rank.
pub fn load(scan: &Scan, source: Source, config: &Config, ledger: &Ledger) -> Vec<ChroxySkill> {
    let root = scan.tree.real_or_same(&source.folder);
    let files = files(scan, &source.folder);
    let source = Arc::new(source);
    let read = |found| read_skill(scan, &source, &root, found, config, ledger);
    let mut tier: Vec<_> = files.par_iter().map(read).collect();
    tier.sort_by(|a, b| {
        let by_priority = b.peeked_priority.total_cmp(&a.peeked_priority);
        by_priority.then_with(|| by_name(a, b)).then(a.depth.cmp(&b.depth))
    });
    let mut used = 0;
    for skill in tier.iter_mut().filter(|skill| skill.verdict.status.loads()) {
        if used + skill.size > config.max_total_bytes {
            let cap = config.max_total_bytes;
            let reason = format!(
                "Skills of higher rank in its folder leave no room in maxTotalSkillBytes ({cap})."
            );
            skill.verdict.demote(Status::OverBudget, reason);
            skill
                .verdict
                .caveat("After a reload other providers' skills cost nothing, so it may fit then.");
            continue;
        }
        used += skill.size;
        apply_filters(skill, config, ledger);
    }
    tier
}

fn read_skill(
    scan: &Scan,
    source: &Arc<Source>,
    root: &Path,
    found: &FoundFile,
    config: &Config,
    ledger: &Ledger,
) -> ChroxySkill {
    let mut verdict = scan.verdict_on_skill(Some(ID), source, found);
    let (name, misplaced) = (paths::name_of(&found.path), why_misplaced(found));
    verdict.name = match file_names::split_markdown(&name) {
        Some((stem, _)) if !found.renamed && misplaced.is_none() => stem.to_owned(),
        _ => file_names::label(&found.path),
    };
    let real = scan.tree.destination(&found.file);
    verdict.author = author_of(root, &real);
    if let Some(cause) = misplaced {
        verdict.refuse(cause);
    }
    let escapes = !real.starts_with(root);
    let is_private = escapes || verdict.is_private;
    if escapes {
        verdict.refuse(format!("it links to {}, outside the skills folder", path_text(&real)));
    }
    let size = scan.tree.stat(&real).map_or(0, |stat| stat.size);
    if size > config.max_skill_bytes {
        let reason =
            format!("At {size} bytes it is past maxSkillBytes ({}).", config.max_skill_bytes);
        verdict.demote(Status::OverBudget, reason);
    }
    let read = scan.tree.read(&found.file, MARKDOWN_BYTES).inspect_err(|error| {
        verdict
            .demote(Status::Unknown, Unreadable::of_file(&scan.tree, &found.file, error).reason());
    });
    let bytes = read.as_deref().unwrap_or_default();
    let text = String::from_utf8_lossy(bytes);
    let header = header::read(&text);
    let body = &text[header.body..];
    // What a refused link leads to may be a secret, and descriptions end up in logs.
    let first_line =
        body.split('\n').map(trim).find(|line| !line.is_empty()).filter(|_| !is_private);
    verdict.description =
        first_line.unwrap_or(&verdict.name).chars().take(config.max_skill_bytes as usize).collect();
    if read.is_ok() {
        let recorded =
            ledger.record(&verdict).and_then(|record| record["sha256"].as_str()).map(str::to_owned);
        verdict.ledger = Some(Box::new(LedgerHash { recorded, current: ledger::hash_of(bytes) }));
    }
    if !bytes.contains(&b'\n') && !is_private {
        verdict.caveats.extend(scan.why_no_link(&found.file));
    }
    explain_unread_header(&mut verdict, &header, bytes);
    let peeked = header::read(&String::from_utf8_lossy(&bytes[..bytes.len().min(PEEK_BYTES)]));
    ChroxySkill {
        body: if verdict.status.loads() && !is_private { body.to_owned() } else { String::new() },
        peeked_priority: peeked.priority.unwrap_or(DEFAULT_PRIORITY),
        not_text: why_not_text(bytes),
        loads_anyway: false,
        depth: found.depth,
        verdict,
        header,
        size,
    }
}

/// Chroxy goes by the real path, so a link can make or unmake a community skill.
fn author_of(root: &Path, real: &Path) -> Option<String> {
    let parts: Vec<String> = real.strip_prefix(root).ok()?.iter().map(path_text).collect();
    let [top, author, _, ..] = &parts[..] else { return None };
    (fold_case(top.clone()) == "community" && !author.starts_with('.')).then(|| author.clone())
}

fn why_not_text(bytes: &[u8]) -> Option<&'static str> {
    let is_control = |byte: &u8| matches!(byte, 0..=8 | 0x0E..=0x1F | 0x7F);
    let utf16 = looks_utf16(bytes).then_some("it is saved as UTF-16; save it as UTF-8");
    bytes.iter().any(is_control).then_some(utf16.unwrap_or("it holds a control byte"))
}

fn explain_unread_header(verdict: &mut Verdict, header: &ChroxyHeader, bytes: &[u8]) {
    let (line, fix) = match &header.parse_error {
        Some(error) => (error.line, error.message.as_str()),
        None if header.body > 0 => return,
        None => match Doc::of(bytes) {
            doc if doc.header.yaml.is_some() || doc.header.unclosed => (1, doc.why_headerless()),
            _ => return,
        },
    };
    let message =
        format!("Chroxy ignores the frontmatter and sends it to the model as text: {fix}.");
    verdict.caveats.push(message.clone());
    verdict.flag(Rule::FrontmatterError, Severity::Medium, line, message);
}

fn apply_filters(skill: &mut ChroxySkill, config: &Config, ledger: &Ledger) {
    let ChroxySkill { verdict, header, loads_anyway, .. } = skill;
    if let Some(cause) = skill.not_text {
        verdict.refuse(cause);
    }
    if !config.is_among(&header.providers) {
        let listed = crate::text::excerpt(&header.providers.join(", "));
        let reason = format!("It is for {listed}, and the provider is {}.", config.provider);
        verdict.demote(Status::Filtered, reason);
    }
    if !verdict.status.loads() {
        return;
    }
    let differs = verdict.ledger.as_deref().is_some_and(LedgerHash::differs);
    if let Some(author) = verdict.author.clone().filter(|author| !ledger.grants(verdict, author)) {
        let reason = format!("A community skill by {author}, with no grant for it or its author.");
        verdict.demote(Status::Pending, reason);
        *loads_anyway = true;
    } else if header.activation.as_deref() == Some("manual") {
        verdict.make_manual("it has `activation: manual`");
        if differs && config.blocks_mismatch {
            verdict.caveat("Its hash differs from Chroxy's ledger, so block mode drops it once it is activated.");
        }
    } else if differs && config.blocks_mismatch {
        let reason = "Its hash differs from Chroxy's ledger, and trustMismatchMode is block.";
        verdict.demote(Status::Blocked, reason);
        *loads_anyway = true;
    } else if differs {
        verdict.caveat(
            "Its hash differs from Chroxy's ledger; outside block mode it loads all the same.",
        );
    }
}
