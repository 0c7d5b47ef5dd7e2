//! Boxel: any markdown file in the workspace whose frontmatter has `boxel.kind: skill`.

use super::{FoundFile, Host, HostAnswer, Scan, Source, Verdict};
use crate::content::KIND_FIX;
use crate::content::findings::boxel::{has_kind, misplaced_kind};
use crate::files::{file_names, paths};
use crate::git::RootRules;
use crate::syntax::{BOM, Doc, ParseFailure, looks_utf16};
use bstr::ByteSlice;
use rayon::prelude::*;
use std::io;
use std::path::Path;

const ID: &str = "boxel";
const MARKERS: [&str; 3] = ["realm.json", ".boxel-sync.json", ".boxel-realm.json"];
pub const HOST: Host = Host { id: ID, survey, ..Host::PLAIN };

fn survey(_: &Host, scan: &Scan) -> HostAnswer {
    let env = scan.env;
    let marked = env.cwd.ancestors().find(|folder| is_workspace_root(scan, folder));
    let root = marked.unwrap_or(env.project());
    let repo = if marked.is_some() { scan.search_all(root).into() } else { scan.project() };
    let root_depth = root.iter().count();
    let is_reached = |path: &Path| !path.iter().skip(root_depth).any(|part| part == "node_modules");
    let files: Vec<FoundFile> = (repo.markdown.par_iter())
        .filter(|(path, is_link)| {
            !is_link && is_reached(path) && is_meant_as_skill(scan, path, marked.is_some())
        })
        .map(|(path, _)| FoundFile::at(&scan.tree, path.clone(), false))
        .collect();
    let rules = (!files.is_empty())
        .then(|| scan.supporting_text(&root.join(".gitignore"), Some(root)))
        .flatten();
    let ignored = RootRules::new(root, &rules.unwrap_or_default());
    // A workspace further down loads its skills whatever the outer one ignores.
    let is_ignored = |found: &FoundFile| {
        ignored.exclude(&found.path)
            && !found
                .path
                .ancestors()
                .take_while(|folder| *folder != root)
                .any(|folder| is_workspace_root(scan, folder))
    };
    // An ignored SKILL.md is listed with the other skills that nobody loads.
    let files: Vec<FoundFile> = files
        .into_iter()
        .filter(|found| !(is_ignored(found) && file_names::owns_folder(&found.path)))
        .collect();
    let verdicts = scan.judge_files(
        Some(ID),
        Source::project(env, root, root.to_owned()),
        &files,
        &|verdict, found, doc| {
            if is_ignored(found) {
                verdict.refuse("Boxel skips what the workspace's .gitignore names");
            }
            judge(verdict, found, doc);
            if marked.is_none() {
                verdict.is_left_out = repo.leaves_out(paths::parent(&found.path));
                verdict.caveats.push(
                    "No realm.json or .boxel-sync.json marks this folder as a Boxel workspace yet."
                        .into(),
                );
            }
        },
    );
    HostAnswer { verdicts, in_use: marked.is_some(), ..HostAnswer::default() }
}

fn is_workspace_root(scan: &Scan, folder: &Path) -> bool {
    MARKERS.iter().any(|marker| scan.tree.is_file(&folder.join(marker)))
}

/// Most markdown is ruled out by its first bytes, without being parsed.
fn is_meant_as_skill(scan: &Scan, path: &Path, in_workspace: bool) -> bool {
    let start = || scan.tree.read_start(path, 4096);
    // The other hosts read every `SKILL.md` whole, so a look at its start would save nothing.
    let whole = match file_names::is_skill_path(path) {
        true => Some(scan.doc(path)).filter(|doc| doc.unreadable.is_none()),
        false => None,
    };
    let doc = match whole {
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
    let is_closing = |(_, line): &(usize, &str)| {
        line.ends_with('\n') && crate::syntax::frontmatter::is_padded_fence(line)
    };
    let closing = crate::syntax::frontmatter::lines(text).find(is_closing);
    // An escape can spell any key.
    in_workspace
        || closing.is_none_or(|(end, _)| {
            ["boxel", "kind", "\\"].iter().any(|clue| text[..end].contains(clue))
        })
}

fn judge(verdict: &mut Verdict, found: &FoundFile, doc: &Doc) {
    let header = &doc.header;
    let named = header
        .fields
        .get("name")
        .and_then(|name| name.string())
        .map(str::trim)
        .filter(|name| !name.is_empty());
    verdict.name = named.map_or_else(
        || file_names::strip_suffix(&paths::name_of(&found.path)).0.to_owned(),
        str::to_owned,
    );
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
