//! Boxel: any markdown file in the workspace whose frontmatter has `boxel.kind: skill`.

use super::{FoundFile, Host, HostAnswer, Scan, Source, Verdict};
use crate::content::KIND_FIX;
use crate::content::findings::boxel::{has_kind, misplaced_kind};
use crate::files::{file_names, paths};
use crate::git::RootRules;
use crate::syntax::frontmatter::{is_padded_fence, lines};
use crate::syntax::{BOM, Doc, Node, ParseFailure, looks_utf16};
use bstr::ByteSlice;
use rayon::prelude::*;
use std::io;
use std::path::Path;

const ID: &str = "boxel";
const MARKERS: [&str; 3] = ["realm.json", ".boxel-sync.json", ".boxel-realm.json"];
pub const HOST: Host =
    Host { id: ID, name: Some("Boxel"), is_lesser_known: true, survey, ..Host::PLAIN };

fn survey(_: &Host, scan: &Scan) -> HostAnswer {
    let env = scan.env;
    let marked = env.cwd.ancestors().find(|folder| is_workspace_root(scan, folder));
    let root = marked.unwrap_or(env.project());
    let repo = if marked.is_some() { scan.search_all(root).into() } else { scan.project() };
    let root_depth = root.iter().count();
    let is_reached = |path: &Path| !path.iter().skip(root_depth).any(|part| part == "node_modules");
    let in_use = marked.is_some();
    let mut files: Vec<FoundFile> = (repo.markdown.par_iter())
        .filter(|(path, is_link)| {
            !is_link && is_reached(path) && is_meant_as_skill(scan, path, in_use)
        })
        .map(|(path, _)| FoundFile::at(&scan.tree, path.clone(), false))
        .collect();
    let rules =
        files.first().and_then(|_| scan.supporting_text(&root.join(".gitignore"), Some(root)));
    let ignored = RootRules::new(root, &rules.unwrap_or_default());
    // A workspace further down loads its skills whatever the outer one ignores.
    let is_ignored = |found: &FoundFile| {
        let mut between = found.path.ancestors().take_while(|folder| *folder != root);
        ignored.exclude(&found.path) && !between.any(|folder| is_workspace_root(scan, folder))
    };
    // An ignored SKILL.md is listed with the other skills that nobody loads.
    files.retain(|found| !(is_ignored(found) && file_names::owns_folder(&found.path)));
    let source = Source::project(env, root, root.to_owned());
    let verdicts = scan.judge_files(Some(ID), source, &files, &|verdict, found, doc| {
        if is_ignored(found) {
            verdict.refuse("Boxel skips what the workspace's .gitignore names");
        }
        judge(verdict, found, doc);
        if !in_use {
            verdict.is_left_out = repo.leaves_out(paths::parent(&found.path));
            verdict.caveat(
                "No realm.json or .boxel-sync.json marks this folder as a Boxel workspace yet.",
            );
        }
    });
    HostAnswer { in_use, ..verdicts.into() }
}

fn is_workspace_root(scan: &Scan, folder: &Path) -> bool {
    MARKERS.iter().any(|marker| scan.tree.is_file(&folder.join(marker)))
}

/// Most markdown is ruled out by its first bytes, without being parsed.
fn is_meant_as_skill(scan: &Scan, path: &Path, in_workspace: bool) -> bool {
    let start = || scan.tree.read_start(path, 4096);
    // The other hosts read every `SKILL.md` whole, so a look at its start would save nothing.
    let whole = file_names::is_skill_path(path).then(|| scan.doc(path));
    let doc = match whole.filter(|doc| doc.unreadable.is_none()) {
        Some(doc) if in_workspace && doc.is_utf16 => return true,
        Some(doc) => doc,
        None => match start() {
            Ok(start) if in_workspace && looks_utf16(&start) => return true,
            Ok(start) if might_concern_boxel(&start, in_workspace) => scan.doc(path),
            Ok(_) => return false,
            // A marked workspace may be synced by someone who can read it.
            Err(error) => {
                return in_workspace
                    && error.kind() == io::ErrorKind::PermissionDenied
                    && !file_names::owns_folder(path);
            }
        },
    };
    let header = &doc.header;
    let mentions_boxel = || start().is_ok_and(|start| start.contains_str("boxel"));
    let is_broken = header.first_error().is_some() || doc.unreadable.is_some();
    let is_unclosed_skill =
        header.unclosed && doc.head.lines().any(|line| line.starts_with("boxel:"));
    has_kind(header)
        || misplaced_kind(header).is_some()
        || is_unclosed_skill
        || is_broken && (in_workspace || doc.head.contains("boxel"))
        // A header past our limits could say anything further down.
        || doc.unreadable.is_some() && (!file_names::owns_folder(path) || mentions_boxel())
}

fn might_concern_boxel(start: &[u8], in_workspace: bool) -> bool {
    if start.first().is_some_and(|first| first.is_ascii_graphic() && *first != b'-') {
        return false;
    }
    let start = start.to_str_lossy();
    let Some(text) = start.trim_start_matches(BOM).trim_start().strip_prefix("---") else {
        return false;
    };
    let closing = lines(text).find(|(_, line)| line.ends_with('\n') && is_padded_fence(line));
    // An escape can spell any key.
    let has_a_clue =
        |header: &str| ["boxel", "kind", "\\"].iter().any(|clue| header.contains(clue));
    in_workspace || closing.is_none_or(|(end, _)| has_a_clue(&text[..end]))
}

fn judge(verdict: &mut Verdict, found: &FoundFile, doc: &Doc) {
    let header = &doc.header;
    let file_name = paths::name_of(&found.path);
    let named = header.fields.get("name").and_then(Node::string).map(str::trim);
    let named = named.filter(|name| !name.is_empty());
    verdict.name = named.unwrap_or(file_names::strip_suffix(&file_name).0).to_owned();
    if header.yaml.is_none() || header.after_blank_line {
        verdict.refuse(doc.why_headerless());
    } else if let Some(error) = header.first_error() {
        verdict.refuse(ParseFailure::Syntax(error.clone()).cause(header));
    } else if !has_kind(header) {
        verdict.refuse(format!(
            "its `kind` is misplaced, so it is plain markdown to Boxel; {KIND_FIX}"
        ));
    } else if verdict.status.loads() {
        verdict.reason =
            "Its frontmatter has `boxel.kind: skill`, and in Boxel nothing shadows.".into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::sample::select;

    #[rustfmt::skip]
    const LINES: &[&str] = &[
        "---", "---", "--- ", "---\u{A0}", "----", "", "a: b", "boxel:", "  kind: skill", "kind: Skill",
        r#""\x62oxel": {"\x6bind": skill}"#, "boxel: {kind: skill}",
    ];

    proptest! {
        #![proptest_config(crate::invariants::properties::seeded(3000))]

        #[test]
        fn the_first_bytes_never_rule_out_a_skill(
            start in select(&["", "\u{FEFF}", "\u{FEFF}\u{FEFF}"][..]),
            lines in prop::collection::vec((select(LINES), select(&["\n", "\r\n", "\r"][..])), 1..6),
            cut in 12..80_usize,
        ) {
            let text: String = lines.iter().flat_map(|(line, end)| [*line, end]).collect();
            let text = format!("{start}---\n{text}---\n");
            let header = crate::syntax::Header::read(&text);
            let is_meant = has_kind(&header) || misplaced_kind(&header).is_some();
            let first_bytes = &text.as_bytes()[..cut.min(text.len())];
            prop_assert!(!is_meant || might_concern_boxel(first_bytes, false), "{:?}", text);
        }
    }
}
