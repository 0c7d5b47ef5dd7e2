//! Which of a project's instruction files Claude Code gives the model at the start.

use super::ID;
use super::budget;
use super::header::{self, Header};
use super::settings::Layers;
use crate::files::{MARKDOWN_BYTES, file_names, paths, portable_text};
use crate::hosts::{Off, Scan, Verdict};
use crate::model::{Kind, Status};
use crate::syntax::BOM;
use crate::syntax::settings::strings;
use gix::glob::wildmatch;
use std::path::Path;

pub const OWN_NAMES: &str = "CLAUDE.md .claude/CLAUDE.md CLAUDE.local.md";
const LARGEST: u64 = 4 << 20;
/// Each pair of braces multiplies the spellings of a pattern. Those past this exclude nothing.
const MOST_SPELLINGS: usize = 256;

fn path_of(verdict: &Verdict) -> &Path {
    verdict.path.as_deref().unwrap_or(&verdict.file)
}

fn is_named(verdict: &Verdict, start: &str) -> bool {
    !verdict.source.folder.ends_with("rules") && paths::name_of(path_of(verdict)).starts_with(start)
}

pub fn judge(scan: &Scan, layers: &Layers, verdicts: &mut Vec<Verdict>) {
    let excludes = layers.in_force().flat_map(|layer| strings(&layer.settings["claudeMdExcludes"]));
    let excludes: Vec<String> = excludes.flat_map(spellings).take(MOST_SPELLINGS).collect();
    let mut more = memory(scan, layers);
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.kind() == Kind::Instructions) {
        if verdict.source.folder.ends_with("output-styles") {
            judge_style(scan, layers, verdict);
        } else if verdict.status.loads() {
            judge_file(scan, &excludes, verdict);
            more.extend(judge_paths(scan, verdict));
        }
    }
    rank_styles(scan, verdicts);
    if has_a_claude_md(scan, &excludes, verdicts) {
        for verdict in verdicts.iter_mut().filter(|verdict| is_named(verdict, "AGENTS.")) {
            let reason =
                "It may load: by default Claude Code reads it only where there is no CLAUDE.md.";
            verdict.demote(Status::Manual, reason);
        }
    }
    verdicts.append(&mut more);
}

fn judge_file(scan: &Scan, excludes: &[String], verdict: &mut Verdict) {
    let path = path_of(verdict).to_owned();
    let owner = &verdict.definition.subject.folder;
    // A worktree inside its main checkout has its own copy of these.
    let is_the_main_checkouts = !owner.starts_with(&scan.env.root)
        && !path.ends_with("CLAUDE.local.md")
        && scan.main_checkout().is_some_and(|main| owner.starts_with(main));
    if is_the_main_checkouts {
        verdict
            .demote(Status::Unloaded, "It is read when Claude Code starts in the main checkout.");
    } else if is_excluded(scan, excludes, &path) {
        verdict.switch_off(Off::ByOthers, "It fits `claudeMdExcludes` in Claude Code's settings.");
    } else if verdict.source.folder.ends_with("rules") && !paths::name_of(&path).ends_with(".md") {
        verdict.refuse("a rule's file must end in .md, in lower case");
    } else if scan.tree.stat(&path).is_ok_and(|stat| stat.size > LARGEST) {
        verdict.demote(Status::OverBudget, "Claude Code skips a file that is larger than 4 MiB.");
    } else if scan
        .main_doc(verdict)
        .is_some_and(|doc| doc.first_line.is_empty() || doc.first_line.starts_with("<!--"))
        && scan.tree.is_file(&path)
        && !says_something(scan, &path)
    {
        verdict.refuse("it is blank without its header and its HTML comments");
    }
}

/// A rule with `paths` waits for a file that fits them, but what it imports does not. Returns those imports.
fn judge_paths(scan: &Scan, rule: &mut Verdict) -> Vec<Verdict> {
    let waits = |verdict: &Verdict| {
        scan.main_doc(verdict).is_some_and(|doc| Header::read(&doc).waits_for_a_path())
    };
    if rule.status != Status::Active || !rule.source.folder.ends_with("rules") || !waits(rule) {
        return Vec::new();
    }
    rule.demote(Status::Manual, "It loads when a file that fits its `paths` is read.");
    let reason = format!("{} imports it, and its `paths` do not hold an import back.", rule.name);
    let subject = &rule.definition.subject;
    let import = |name: &String| {
        scan.named_instructions(Some(ID), &subject.locate(name), Status::Active, &reason)
    };
    subject.named_files.iter().filter_map(import).filter(|import| !waits(import)).collect()
}

fn judge_style(scan: &Scan, layers: &Layers, style: &mut Verdict) {
    let Some(chosen) = layers.value("outputStyle").as_str() else { return };
    let stem = file_names::label(path_of(style));
    let name = scan.main_doc(style).map(|doc| Header::read(&doc).text("name").unwrap_or(stem));
    if name.is_none_or(|name| name == chosen) {
        style.demote(Status::Active, "`outputStyle` chooses it, so it joins the system prompt.");
    }
}

/// Of the styles with the chosen name the nearest wins, and the main checkout's comes last.
fn rank_styles(scan: &Scan, verdicts: &mut [Verdict]) {
    let is_chosen = |style: &Verdict| {
        style.status == Status::Active && style.source.folder.ends_with("output-styles")
    };
    let distance = |style: &Verdict| {
        let owner = &style.definition.subject.folder;
        scan.env.cwd.ancestors().position(|folder| folder == owner).unwrap_or(usize::MAX)
    };
    let nearest = verdicts.iter().filter(|style| is_chosen(style)).map(distance).min();
    for style in
        verdicts.iter_mut().filter(|style| is_chosen(style) && Some(distance(style)) > nearest)
    {
        style.demote(Status::Shadowed, "A nearer style has the same name.");
    }
}

/// The `MEMORY.md` of each folder in the checkout that some `autoMemoryDirectory` names.
fn memory(scan: &Scan, layers: &Layers) -> Vec<Verdict> {
    const KEY: &str = "autoMemoryDirectory";
    let is_on = *layers.value("autoMemoryEnabled") != false;
    let judge = |written: &str| {
        let file = paths::tidy(&scan.env.expand_home(written).join("MEMORY.md"));
        let folder = scan.tree.real(paths::parent(&file)).ok().filter(|_| file.is_absolute())?;
        let (status, reason) = match is_on && layers.value(KEY) == written {
            true => (Status::Active, "`autoMemoryDirectory` names its folder."),
            false => (
                Status::Manual,
                "`autoMemoryDirectory` names its folder, but other settings keep it back.",
            ),
        };
        let is_the_projects = scan.env.is_in_the_checkout(&folder);
        let judge = || scan.named_instructions(Some(ID), &folder.join("MEMORY.md"), status, reason);
        let mut verdict = is_the_projects.then(judge)??;
        budget::cut_memory(scan, &mut verdict);
        Some(verdict)
    };
    layers.0.iter().filter_map(|layer| judge(layer.settings[KEY].as_str()?)).collect()
}

/// One in the home folder or above it counts too, but not the user's own in `~/.claude`.
fn has_a_claude_md(scan: &Scan, excludes: &[String], verdicts: &[Verdict]) -> bool {
    let env = scan.env;
    let above = env.cwd.ancestors().filter(|folder| env.holds_home(folder));
    let mut above = above.flat_map(|folder| OWN_NAMES.split(' ').map(|name| folder.join(name)));
    let is_read =
        |verdict: &Verdict| verdict.status == Status::Active && is_named(verdict, "CLAUDE.");
    verdicts.iter().any(|verdict| is_read(verdict) && scan.tree.is_file(path_of(verdict)))
        || above.any(|file| {
            !file.starts_with(env.home.join(".claude"))
                && says_something(scan, &file)
                && !is_excluded(scan, excludes, &file)
        })
}

/// Whether anything is left without the header and the HTML comments.
fn says_something(scan: &Scan, file: &Path) -> bool {
    let bytes = scan.tree.read(file, MARKDOWN_BYTES).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches(BOM);
    let mut rest = header::split(text).map_or(text, |(_, body)| body);
    // An indented comment is a block of code.
    while let Some((_, after)) = rest
        .trim_start_matches(['\r', '\n'])
        .strip_prefix("<!--")
        .and_then(|open| open.split_once("-->"))
    {
        rest = after;
    }
    !rest.trim().is_empty()
}

/// A pattern must fit the whole path, as it is reached or as it really is.
fn is_excluded(scan: &Scan, patterns: &[String], file: &Path) -> bool {
    let fits = |pattern: &String, path: &Path| {
        wildmatch(
            pattern.as_str().into(),
            portable_text(path).as_str().into(),
            wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
        )
    };
    patterns
        .iter()
        .any(|pattern| fits(pattern, file) || fits(pattern, &scan.tree.real_or_same(file)))
}

/// `{a,b}.md` is `a.md` and `b.md`.
fn spellings(pattern: &str) -> Vec<String> {
    let (mut pending, mut done) =
        (Vec::from_iter((pattern.len() < 4096).then(|| pattern.to_owned())), Vec::new());
    for _ in 0..MOST_SPELLINGS {
        let Some(pattern) = pending.pop() else { break };
        let innermost =
            pattern.split_once('}').and_then(|(start, end)| Some((start.rsplit_once('{')?, end)));
        match innermost.filter(|((_, choices), _)| choices.contains(',')) {
            Some(((start, choices), end)) => pending.extend(
                choices
                    .split(',')
                    .take(MOST_SPELLINGS)
                    .map(|choice| format!("{start}{choice}{end}")),
            ),
            None => done.push(pattern),
        }
    }
    done
}
