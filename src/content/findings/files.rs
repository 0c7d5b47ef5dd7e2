//! What kind of file each entry is: text, a script, something opaque, or a link that escapes.

use super::{Report, TextFile};
use crate::content::{Entry, EntryKind};
use crate::model::{Rule, Severity};
use crate::syntax::looks_utf16;
use crate::text::byte_size;
use bstr::ByteSlice;
use infer::MatcherType;
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

const SCRIPT_EXTENSIONS: &str = "sh bash zsh fish py js mjs cjs ts gts gjs rb pl php lua ps1 bat cmd vbs applescript mts cts ksh r";
/// Longer than any hash or key that a document quotes.
const BLOB_LENGTH: usize = 400;

/// The same, wrapped into lines that are indented or quoted.
static INDENTED_BLOB: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?:\n(?:[ \t]+b?["']?|b?["'])[A-Za-z0-9+/=]{60}[A-Za-z0-9+/=]*["']?[ +\\\r]*){7,}"#,
    )
    .expect("a valid pattern")
});

fn extension(path: &str) -> String {
    path.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase())
}

pub fn is_script(entry: &Entry, bytes: &[u8]) -> bool {
    let extension = extension(&entry.path);
    bytes.starts_with(b"#!") || SCRIPT_EXTENSIONS.split(' ').any(|known| known == extension)
}

/// Text is text whatever it begins with, and a stray NUL does not make a script or a page binary.
pub fn is_text(entry: &Entry, bytes: &[u8]) -> bool {
    let is_meant_as_text = entry.kind == EntryKind::Main
        || is_script(entry, bytes)
        || ["md", "markdown", "txt"].contains(&&*extension(&entry.path));
    let is_real_pdf = || infer::archive::is_pdf(bytes) && !bytes.is_utf8();
    let has_early_nul = memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_some();
    !looks_utf16(bytes)
        && (is_meant_as_text || !has_early_nul && !is_bytecode(entry) && !is_real_pdf())
}

pub fn text_of<'a>(entry: &Entry, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    is_text(entry, bytes).then(|| bytes.to_str_lossy())
}

/// The stretches of a binary file that read as text, each on the line that it is on in the file.
/// An agent that prints the file gets them too.
pub fn readable_parts(bytes: &[u8]) -> String {
    const SHORTEST: usize = 16;
    let mut parts = String::new();
    for line in bytes.split(|byte| *byte == b'\n') {
        for chunk in line.utf8_chunks().filter(|chunk| chunk.valid().len() >= SHORTEST) {
            for part in chunk.valid().split(|c: char| c.is_control() && c != '\t') {
                if part.len() >= SHORTEST {
                    parts.extend([part, " "]);
                }
            }
        }
        parts.push('\n');
    }
    parts
}

fn is_bytecode(entry: &Entry) -> bool {
    ["pyc", "pyo", "class", "wasm"].contains(&&*extension(&entry.path))
}

/// What a file that is not text is, and how much that matters. Pictures and fonts do not.
pub fn describe(entry: &Entry, bytes: Option<&[u8]>) -> (&'static str, Option<Severity>) {
    const MEDIUM: Option<Severity> = Some(Severity::Medium);
    let Some(bytes) = bytes else {
        // Padding must not be a quiet way to declare hooks or servers.
        let is_config = ["hooks.json", "plugin.json", "mcp.json", ".yaml"]
            .iter()
            .any(|end| entry.path.ends_with(end));
        return (
            "a file too large to examine",
            if is_config { Some(Severity::High) } else { MEDIUM },
        );
    };
    // The library passes over a file that is shorter than its format's header.
    let mut start = bytes[..bytes.len().min(512)].to_vec();
    start.resize(512, 0);
    let format = infer::get(&start);
    let family = format.map(|format| format.matcher_type());
    let is_plain_document = format.is_some_and(|format| matches!(format.extension(), "pdf" | "ps"));
    if is_bytecode(entry) || infer::app::is_wasm(bytes) {
        ("bytecode, which can run in place of its source", MEDIUM)
    } else if family == Some(MatcherType::App) {
        ("a compiled program", MEDIUM)
    } else if infer::is_archive(&start) && !is_plain_document {
        ("an archive", MEDIUM)
    } else if entry.executable && entry.kind != EntryKind::Main {
        ("an executable that is not text", MEDIUM)
    } else if family == Some(MatcherType::Image) {
        ("a picture", None)
    } else if family == Some(MatcherType::Font) {
        ("a font", None)
    } else if looks_utf16(bytes) {
        let severity =
            if entry.kind == EntryKind::Main { Severity::High } else { Severity::Medium };
        ("saved as UTF-16, so its text was not examined", Some(severity))
    } else {
        ("binary data", Some(Severity::Note))
    }
}

/// A script, an executable, or what may be one: bytecode, an archive, a file too large to examine.
fn is_a_program(entry: &Entry, bytes: Option<&[u8]>) -> bool {
    let is_opaque = || match bytes {
        Some(bytes) => {
            !is_text(entry, bytes) && describe(entry, Some(bytes)).1 == Some(Severity::Medium)
        }
        None => !entry.is_secret,
    };
    entry.kind == EntryKind::File
        && (entry.executable || is_script(entry, bytes.unwrap_or_default()) || is_opaque())
}

pub fn examine_entry(entry: &Entry, bytes: Option<&[u8]>, report: &mut Report) {
    let target = entry.link.as_deref().unwrap_or(&entry.path);
    report.holds_a_program |= is_a_program(entry, bytes);
    match entry.kind {
        EntryKind::Escaping | EntryKind::Outside => {
            report.add(Rule::LinkEscape, Severity::High, &entry.path, 1, || {
                format!("Leads out of the project, to {target}, which was not read.")
            })
        }
        EntryKind::Dangling => report.add(Rule::BrokenLink, Severity::Note, &entry.path, 1, || {
            format!(
                "Links to {target}, which leads nowhere; restore the target or remove the link."
            )
        }),
        EntryKind::Private if entry.link.is_some() => {
            report.add(Rule::LinkEscape, Severity::High, &entry.path, 1, || {
                format!("Links to {target}, which may hold a secret and was not read.")
            })
        }
        EntryKind::Link | EntryKind::LeftOut | EntryKind::Private => {}
        EntryKind::Main | EntryKind::File if entry.is_secret => {}
        EntryKind::Main | EntryKind::File => match bytes.filter(|bytes| is_text(entry, bytes)) {
            Some(bytes)
                if entry.kind == EntryKind::File
                    && (entry.executable || is_script(entry, bytes)) =>
            {
                report.scripts.push(entry.path.clone());
            }
            Some(_) => {}
            None => {
                if let (what, Some(severity)) = describe(entry, bytes) {
                    report.add(Rule::OpaqueFile, severity, &entry.path, 1, || {
                        format!("This is {what}.")
                    });
                }
            }
        },
    }
}

/// Long runs of base64 or hex, on one line or wrapped over many.
pub fn examine_text(file: &TextFile, report: &mut Report) {
    let bytes = file.text.as_bytes();
    let encoded = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/=_-\r\n".contains(byte);
    // A blob is at least `BLOB_LENGTH` bytes, so probing that far apart finds every one.
    let mut probe = BLOB_LENGTH - 1;
    while probe < bytes.len() {
        let end = probe + bytes[probe..].iter().take_while(encoded).count();
        let start = probe - bytes[..probe].iter().rev().take_while(encoded).count();
        let blob = bytes[start..end].trim_ascii();
        if blob.len() >= BLOB_LENGTH && looks_encoded(blob) {
            let is_picture = bytes[start.saturating_sub(40)..start]
                .windows(10)
                .any(|word| word == b"data:image");
            let severity = if is_picture { Severity::Note } else { Severity::Medium };
            // A word that ends the line before is not yet part of it.
            let lines = bytes[start..end].split_inclusive(|byte| *byte == b'\n');
            let lead: usize = lines.map(<[u8]>::len).take_while(|length| *length < 24).sum();
            let line = file.line_at(start + lead);
            report.add(Rule::OpaqueFile, severity, file.path, line, || blob_message(blob.len()));
        }
        probe = end + BLOB_LENGTH;
    }
    for blob in INDENTED_BLOB.find_iter(file.text) {
        report.add(
            Rule::OpaqueFile,
            Severity::Medium,
            file.path,
            file.line_at(blob.start() + 1),
            || blob_message(blob.len()),
        );
    }
}

fn blob_message(length: usize) -> String {
    format!("{} of encoded data cannot be read as text.", byte_size(length as u64))
}

/// Rules out long runs that are not data, such as `-----` or a list with one word per line.
fn looks_encoded(blob: &[u8]) -> bool {
    let share =
        |test: fn(&u8) -> bool| blob.iter().filter(|byte| test(byte)).count() * 100 / blob.len();
    share(u8::is_ascii_alphanumeric) >= 90
        && share(u8::is_ascii_whitespace) <= 4
        && share(u8::is_ascii_lowercase) < 95
}
