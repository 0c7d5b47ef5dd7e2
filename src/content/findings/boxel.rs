//! What a header says to Boxel: that it is a skill, and which tools it has.

use super::TextFile;
use crate::content::EntryKind;
use crate::content::effects::Origin;
use crate::files::paths;
use crate::model::{EffectKind, Rule, Severity};
use crate::syntax::{Header, Node};
use crate::text::{excerpt, pattern};
use percent_encoding::percent_decode_str;
use regex::Regex;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

const EXTENSIONS: [&str; 5] = ["", ".js", ".gjs", ".ts", ".gts"];

static EXPORT: LazyLock<Regex> = LazyLock::new(|| {
    let declaration = r"(?:(?:async|abstract|class|function\*?|const|let|var|enum)\s+)+([\w$]+)";
    pattern(&format!(r"(?-u)\bexport\s*(?:(default)\b|(\*)|\{{((?u:[^}}])*)\}}|{declaration})"))
});

pub const KIND_FIX: &str = "write `boxel:` and, indented under it, `kind: skill`";

pub fn has_kind(header: &Header) -> bool {
    header.fields.get("boxel").and_then(|boxel| boxel.text_of("kind")) == Some("skill")
}

/// The line of a `kind` that its author meant for Boxel and Boxel will not see.
pub fn misplaced_kind(header: &Header) -> Option<usize> {
    let fields = &header.fields;
    let nested = fields.get("boxel").and_then(|boxel| boxel.get("kind"));
    let mut attempts = [fields.get("kind"), fields.get("boxel.kind"), nested].into_iter().flatten();
    let says_skill = |kind: &str| kind.trim().eq_ignore_ascii_case("skill");
    let attempt = attempts.find(|kind| kind.text().is_some_and(says_skill))?;
    (!has_kind(header)).then_some(attempt.line)
}

fn declared(header: &Header) -> &[Node] {
    let boxel = header.fields.get("boxel");
    let list = |key| boxel?.get(key)?.list();
    list("tools").or_else(|| list("commands")).unwrap_or_default()
}

fn code_ref<'a>(tool: &'a Node, key: &str) -> Option<&'a str> {
    tool.get("codeRef")?.text_of(key).map(str::trim).filter(|text| !text.is_empty())
}

/// What to note about a module that is no file of the project; `None` for one that is.
fn unchecked(module: &str) -> Option<&'static str> {
    let is_a_scheme = |start: &str| start.starts_with(char::is_alphabetic) && !start.contains('/');
    let has_scheme = module.split_once(':').is_some_and(|(start, _)| is_a_scheme(start));
    if module.starts_with('@') {
        return Some(" (a package, unchecked)");
    }
    (module.starts_with('/') || has_scheme).then_some(" (a URL, unchecked)")
}

/// The module is resolved as a URL, so `a%20b?x` may also mean the file `a b`.
fn spellings(module: &str) -> impl Iterator<Item = String> {
    let written = module.trim_start_matches("./");
    let path = written.split(['?', '#']).next().unwrap_or_default();
    let mut stems = vec![written.to_owned(), percent_decode_str(path).decode_utf8_lossy().into()];
    stems.dedup();
    stems.into_iter().flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}{extension}")))
}

/// Every file that a local module could resolve to.
pub fn local_modules(header: &Header) -> Vec<String> {
    let modules = declared(header).iter().filter_map(|tool| code_ref(tool, "module"));
    let local = modules.filter(|module| unchecked(module).is_none() && module.len() < 4096);
    BTreeSet::from_iter(local).into_iter().flat_map(spellings).collect()
}

pub(super) fn examine(file: &mut TextFile) {
    let Some(header) = file.header else { return examine_exports(file) };
    if let Some(line) = misplaced_kind(header) {
        file.flag(Rule::MisplacedKind, Severity::Medium, line, || {
            format!("Boxel takes this for plain markdown, with no error; {KIND_FIX}.")
        });
    }
    for tool in declared(header) {
        let (Some(module), Some(name)) = (code_ref(tool, "module"), code_ref(tool, "name")) else {
            let message = "A tool needs `codeRef.module` and `codeRef.name`; add what is missing.";
            file.flag(Rule::ToolSchemaError, Severity::Medium, tool.line, || message.into());
            continue;
        };
        let (note, shown) = (unchecked(module), excerpt(module));
        if note.is_none() && locate(file, module).is_none() {
            let message = || format!("The module {shown} is not in the project; correct the path.");
            file.flag(Rule::ToolSchemaError, Severity::Medium, tool.line, message);
        }
        let name = if name == "default" { shown } else { format!("{} of {shown}", excerpt(name)) };
        let asks_first = tool.get("requiresApproval").and_then(Node::boolean) != Some(false);
        let origin = Origin::BoxelTool { asks_first, note: note.unwrap_or_default() };
        file.add_effect(EffectKind::Runs, tool.line, origin.clone(), &name);
        if !asks_first {
            file.add_effect(EffectKind::Allows, tool.line, origin, &name);
        }
    }
}

/// The file of the item that a local module resolves to.
fn locate(file: &TextFile, module: &str) -> Option<PathBuf> {
    let mut paths = spellings(module).map(|path| paths::tidy(&file.subject.folder.join(path)));
    paths.find(|path| match file.outline.kind_at(path) {
        Some(kind) => !matches!(kind, EntryKind::Dangling | EntryKind::Escaping),
        None => file.outline.is_behind_a_link(path),
    })
}

/// Reports each tool that names an export which this supporting file lacks.
fn examine_exports(file: &mut TextFile) {
    let name = file.path.rsplit('/').next().unwrap_or_default();
    if !file.subject.named_files.iter().any(|named| named.ends_with(name)) {
        return;
    }
    let path = paths::tidy(&file.subject.folder.join(file.path));
    let exports = exports_in(file.text);
    for tool in declared(file.main_header) {
        if let Some((module, export)) = code_ref(tool, "module").zip(code_ref(tool, "name"))
            && !exports.contains(export)
            && !exports.contains("*")
            && spellings(module).any(|spelled| spelled.ends_with(name))
            && locate(file, module).as_ref() == Some(&path)
        {
            let main = file.subject.main_name();
            file.report.add(Rule::ToolSchemaError, Severity::Medium, &main, tool.line, || {
                let (module, export) = (excerpt(module), excerpt(export));
                format!("The module {module} has no export `{export}`; correct `codeRef.name`.")
            });
        }
    }
}

/// The names that a module exports, as far as its text shows.
fn exports_in(source: &str) -> BTreeSet<&str> {
    let lists =
        EXPORT.captures_iter(source).filter_map(|found| found.iter().skip(1).flatten().next());
    let exports = lists.flat_map(|list| list.as_str().split(','));
    exports.filter_map(|export| export.split_whitespace().last()).collect()
}
