//! What a header says to Boxel: that it is a skill, and which tools it has.

use crate::content::EntryKind;
use crate::content::effects::Origin;
use crate::content::findings::{Report, TextFile};
use crate::files::paths;
use crate::model::{EffectKind, Rule, Severity};
use crate::syntax::{Header, Node};
use crate::text::excerpt;
use percent_encoding::percent_decode_str;
use regex::Regex;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

const EXTENSIONS: [&str; 5] = ["", ".js", ".gjs", ".ts", ".gts"];

static EXPORT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)\bexport\s*(?:(default)\b|(\*)|\{((?u:[^}])*)\}|(?:(?:async|abstract|class|function\*?|const|let|var|enum)\s+)+([\w$]+))";
    Regex::new(pattern).expect("a valid pattern")
});

pub const KIND_FIX: &str = "write `boxel:` and, indented under it, `kind: skill`";

pub fn has_kind(header: &Header) -> bool {
    header.fields.get("boxel").and_then(|boxel| boxel.text_of("kind")) == Some("skill")
}

/// The line of a `kind` that its author meant for Boxel and Boxel will not see.
pub fn misplaced_kind(header: &Header) -> Option<usize> {
    let fields = &header.fields;
    let attempts = [
        fields.get("kind"),
        fields.get("boxel.kind"),
        fields.get("boxel").and_then(|boxel| boxel.get("kind")),
    ];
    let attempt = attempts
        .into_iter()
        .flatten()
        .find(|kind| kind.text().is_some_and(|kind| kind.trim().eq_ignore_ascii_case("skill")));
    if has_kind(header) { None } else { Some(attempt?.line) }
}

fn declared(header: &Header) -> &[Node] {
    let boxel = header.fields.get("boxel");
    let list = |key| boxel?.get(key)?.list();
    list("tools").or_else(|| list("commands")).unwrap_or_default()
}

fn code_ref<'a>(tool: &'a Node, key: &str) -> Option<&'a str> {
    tool.get("codeRef")?.text_of(key).map(str::trim).filter(|text| !text.is_empty())
}

#[derive(PartialEq)]
enum ModuleKind {
    Package,
    Url,
    Local,
}

fn kind_of_module(module: &str) -> ModuleKind {
    let has_scheme = module.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(char::is_alphabetic) && !scheme.contains('/')
    });
    match module {
        _ if module.starts_with('@') => ModuleKind::Package,
        _ if module.starts_with('/') || has_scheme => ModuleKind::Url,
        _ => ModuleKind::Local,
    }
}

/// The module is resolved as a URL, so `a%20b?x` may also mean the file `a b`.
fn spellings(module: &str) -> impl Iterator<Item = String> {
    let written = module.trim_start_matches("./");
    let decoded = percent_decode_str(written.split(['?', '#']).next().unwrap_or_default())
        .decode_utf8_lossy();
    let stems = [Some(written.to_owned()), (decoded != written).then(|| decoded.into_owned())];
    stems
        .into_iter()
        .flatten()
        .flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}{extension}")))
}

/// Every file that a local module could resolve to.
pub fn local_modules(header: &Header) -> Vec<String> {
    let modules: BTreeSet<&str> =
        declared(header).iter().filter_map(|tool| code_ref(tool, "module")).collect();
    modules
        .into_iter()
        .filter(|module| kind_of_module(module) == ModuleKind::Local && module.len() < 4096)
        .flat_map(spellings)
        .collect()
}

pub fn examine(file: &TextFile, report: &mut Report) {
    let Some(header) = file.header else { return examine_exports(file, report) };
    if let Some(line) = misplaced_kind(header) {
        report.add(Rule::MisplacedKind, Severity::Medium, file.path, line, || {
            format!("Boxel takes this for plain markdown, with no error; {KIND_FIX}.")
        });
    }
    for tool in declared(header) {
        let mut fault = |message: String| {
            report.add(Rule::ToolSchemaError, Severity::Medium, file.path, tool.line, || message)
        };
        let (Some(module), Some(name)) = (code_ref(tool, "module"), code_ref(tool, "name")) else {
            fault("A tool needs `codeRef.module` and `codeRef.name`; add what is missing.".into());
            continue;
        };
        let module_kind = kind_of_module(module);
        if module_kind == ModuleKind::Local && locate(file, module).is_none() {
            fault(format!(
                "The module {} is not in the project; correct the path.",
                excerpt(module)
            ));
        }
        let tool_name = if name == "default" {
            excerpt(module)
        } else {
            format!("{} of {}", excerpt(name), excerpt(module))
        };
        let note = match module_kind {
            ModuleKind::Package => " (a package, unchecked)",
            ModuleKind::Url => " (a URL, unchecked)",
            ModuleKind::Local => "",
        };
        let asks_first = tool.get("requiresApproval").and_then(Node::boolean) != Some(false);
        for kind in
            [EffectKind::Runs].into_iter().chain((!asks_first).then_some(EffectKind::Allows))
        {
            report.effect(
                kind,
                file.path,
                tool.line,
                Origin::BoxelTool { asks_first, note },
                &tool_name,
            );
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
fn examine_exports(file: &TextFile, report: &mut Report) {
    let name = file.path.rsplit('/').next().unwrap_or_default();
    if !file.subject.named_files.iter().any(|named| named.ends_with(name)) {
        return;
    }
    let (path, exports) =
        (paths::tidy(&file.subject.folder.join(file.path)), exports_in(file.text));
    for tool in declared(file.main_header) {
        if let Some((module, export)) = code_ref(tool, "module").zip(code_ref(tool, "name"))
            && !exports.contains(export)
            && !exports.contains("*")
            && spellings(module).any(|spelled| spelled.ends_with(name))
            && locate(file, module).as_ref() == Some(&path)
        {
            let (main, module, export) =
                (file.subject.main_name(), excerpt(module), excerpt(export));
            report.add(Rule::ToolSchemaError, Severity::Medium, &main, tool.line, || {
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
