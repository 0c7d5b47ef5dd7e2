//! What kind of file each entry is: text, a script, something opaque, or a link that escapes.

use super::Report;
use crate::content::{Entry, EntryKind};
use crate::model::Rule;
use crate::model::Severity::{self, High, Medium, Note};
use crate::syntax::config::json_in_utf16;
use crate::syntax::looks_utf16;
use crate::text::is_among;
use bstr::ByteSlice;
use infer::MatcherType;
use std::borrow::Cow;

const SCRIPT_EXTENSIONS: &str = "sh bash zsh fish py js mjs cjs ts gts gjs rb pl php lua ps1 bat cmd vbs applescript mts cts ksh r";

fn has_extension(entry: &Entry, extensions: &str) -> bool {
    let extension = entry.path.rsplit_once('.').map(|(_, extension)| extension);
    extension.is_some_and(|extension| is_among(&extension.to_ascii_lowercase(), extensions))
}

pub fn is_script(entry: &Entry, bytes: &[u8]) -> bool {
    bytes.starts_with(b"#!") || has_extension(entry, SCRIPT_EXTENSIONS)
}

/// Text is text whatever it begins with, and a stray NUL does not make a script or a page binary.
pub fn is_text(entry: &Entry, bytes: &[u8]) -> bool {
    let is_meant_as_text = entry.kind == EntryKind::Main
        || is_script(entry, bytes)
        || has_extension(entry, "md markdown txt");
    let is_real_pdf = || infer::archive::is_pdf(bytes) && !bytes.is_utf8();
    let has_early_nul = memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_some();
    !looks_utf16(bytes)
        && (is_meant_as_text || !has_early_nul && !is_bytecode(entry) && !is_real_pdf())
}

pub fn text_of<'a>(entry: &Entry, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    let decoded = || json_in_utf16(&entry.path, bytes).map(Cow::Owned);
    is_text(entry, bytes).then(|| bytes.to_str_lossy()).or_else(decoded)
}

/// The stretches of a binary file that read as text, each on the line that it is on in the file.
/// An agent that prints the file gets them too.
pub fn readable_parts(bytes: &[u8]) -> String {
    const SHORTEST: usize = 16;
    let mut parts = String::new();
    for line in bytes.split(|byte| *byte == b'\n') {
        let texts = line.utf8_chunks().map(|chunk| chunk.valid());
        for text in texts.filter(|text| text.len() >= SHORTEST) {
            let stretches = text.split(|c: char| c.is_control() && c != '\t');
            parts.extend(
                stretches.filter(|part| part.len() >= SHORTEST).flat_map(|part| [part, " "]),
            );
        }
        parts.push('\n');
    }
    parts
}

fn is_bytecode(entry: &Entry) -> bool {
    has_extension(entry, "pyc pyo class wasm")
}

/// What a file that is not text is, and how much that matters. Pictures and fonts do not.
pub fn describe(entry: &Entry, bytes: Option<&[u8]>) -> (&'static str, Option<Severity>) {
    let Some(bytes) = bytes else {
        // Padding must not be a quiet way to declare hooks or servers.
        let configs = ["hooks.json", "plugin.json", "mcp.json", ".yaml"];
        let is_config = configs.iter().any(|end| entry.path.ends_with(end));
        return ("a file too large to examine", Some(if is_config { High } else { Medium }));
    };
    // The library passes over a file that is shorter than its format's header.
    let mut start = bytes[..bytes.len().min(512)].to_vec();
    start.resize(512, 0);
    let format = infer::get(&start);
    let is_plain_document = format.is_some_and(|format| matches!(format.extension(), "pdf" | "ps"));
    let is_main = entry.kind == EntryKind::Main;
    let (what, severity) = match format.map(|format| format.matcher_type()) {
        _ if is_bytecode(entry) || infer::app::is_wasm(bytes) => {
            ("bytecode, which can run in place of its source", Medium)
        }
        Some(MatcherType::App) => ("a compiled program", Medium),
        _ if infer::is_archive(&start) && !is_plain_document => ("an archive", Medium),
        _ if entry.executable && !is_main => ("an executable that is not text", Medium),
        Some(MatcherType::Image) => return ("a picture", None),
        Some(MatcherType::Font) => return ("a font", None),
        _ if json_in_utf16(&entry.path, bytes).is_some() => {
            ("saved as UTF-16, which git shows as binary and only some agents read", Medium)
        }
        _ if looks_utf16(bytes) => {
            ("saved as UTF-16, so its text was not examined", if is_main { High } else { Medium })
        }
        _ => ("binary data", Note),
    };
    (what, Some(severity))
}

pub fn examine_entry(entry: &Entry, bytes: Option<&[u8]>, report: &mut Report) {
    let target = entry.link.as_deref().unwrap_or(&entry.path);
    let (rule, severity, message) = match entry.kind {
        EntryKind::Main | EntryKind::File => return examine_file(entry, bytes, report),
        EntryKind::Escaping | EntryKind::Outside => {
            let message = format!("Leads out of the project, to {target}, which was not read.");
            (Rule::LinkEscape, High, message)
        }
        EntryKind::Dangling => {
            let advice = "restore the target or remove the link";
            (Rule::BrokenLink, Note, format!("Links to {target}, which leads nowhere; {advice}."))
        }
        EntryKind::Private if entry.link.is_some() => {
            let message = format!("Links to {target}, which may hold a secret and was not read.");
            (Rule::LinkEscape, High, message)
        }
        EntryKind::Link | EntryKind::LeftOut | EntryKind::Private => return,
    };
    report.add(rule, severity, &entry.path, 1, || message);
}

fn examine_file(entry: &Entry, bytes: Option<&[u8]>, report: &mut Report) {
    let is_supporting = entry.kind == EntryKind::File;
    let runs = is_supporting && (entry.executable || is_script(entry, bytes.unwrap_or_default()));
    report.holds_a_program |= runs;
    if entry.is_secret {
        return;
    }
    if bytes.is_some_and(|bytes| is_text(entry, bytes)) {
        report.scripts.extend(runs.then(|| entry.path.clone()));
    } else if let (what, Some(severity)) = describe(entry, bytes) {
        // Bytecode, an archive or a file too large to examine may be a program.
        report.holds_a_program |= is_supporting && severity != Note;
        report.add(Rule::OpaqueFile, severity, &entry.path, 1, || format!("This is {what}."));
    }
}
