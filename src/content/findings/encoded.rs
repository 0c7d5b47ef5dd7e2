//! `opaque-file` for long runs of base64 or hex in a text, on one line or wrapped over many.

use super::{Places, TextFile, commands};
use crate::model::{Rule, Severity};
use crate::text::{byte_size, pattern};
use bstr::ByteSlice;
use data_encoding::BASE64_NOPAD;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// Longer than any hash or key that a document quotes.
const BLOB_LENGTH: usize = 400;

/// The same, wrapped into lines that are indented or quoted.
static INDENTED_BLOB: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:\n(?:[ \t]+b?["']?|b?["'])[A-Za-z0-9+/=]{60}[A-Za-z0-9+/=]*["']?[ +\\\r]*){7,}"#)
});

static SENTENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:[A-Za-z]{2,}[,.:]? ){5}[A-Za-z]{2}|<script"));

pub fn examine(file: &mut TextFile) {
    let (bytes, mut pictures, mut others) =
        (file.text.as_bytes(), Places::default(), Places::default());
    for blob in blobs(file.text) {
        let (line, size) = (file.line_at(blob.start), byte_size(blob.len() as u64));
        match is_a_picture(&bytes[blob.start.saturating_sub(40)..blob.start], &bytes[blob]) {
            true => {
                pictures.add(line, || format!("{size} of encoded data is a picture or a font."))
            }
            false => others.add(line, || format!("{size} of encoded data cannot be read as text.")),
        }
    }
    file.flag_together(Rule::OpaqueFile, Severity::Medium, others);
    file.flag_together(Rule::OpaqueFile, Severity::Note, pictures);
}

fn blobs(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut blobs) = (text.as_bytes(), Vec::new());
    let encoded = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/=_-\r\n".contains(byte);
    // A blob is at least `BLOB_LENGTH` bytes, so probing that far apart finds every one.
    let mut probe = BLOB_LENGTH - 1;
    while probe < bytes.len() {
        let end = probe + bytes[probe..].iter().take_while(encoded).count();
        let start = probe - bytes[..probe].iter().rev().take_while(encoded).count();
        let blob = bytes[start..end].trim_ascii();
        if blob.len() >= BLOB_LENGTH && looks_encoded(blob) {
            // A word that ends the line before is not yet part of it.
            let lines = bytes[start..end].split_inclusive(|byte| *byte == b'\n');
            let lead: usize = lines.map(<[u8]>::len).take_while(|length| *length < 24).sum();
            blobs.push(start + lead..end);
        }
        probe = end + BLOB_LENGTH;
    }
    blobs.extend(INDENTED_BLOB.find_iter(text).map(|blob| blob.start() + 1..blob.end()));
    blobs.sort_by_key(|blob| blob.start);
    blobs
}

/// A picture's first bytes are easily put before anything, so it must hold no sentence or command.
fn is_a_picture(before: &[u8], blob: &[u8]) -> bool {
    let is_a_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let digits: Vec<u8> = blob.iter().copied().filter(is_a_digit).collect();
    let decode = |digits: &[u8]| {
        let padded = [digits, &b"AAA"[..digits.len().next_multiple_of(4) - digits.len()]].concat();
        BASE64_NOPAD.decode(&padded).unwrap_or_default()
    };
    let start = decode(&digits[..digits.len().min(BLOB_LENGTH)]);
    let begins_as_one = before.contains_str("data:image")
        || infer::is_image(&start)
        || infer::is_font(&start)
        || start.starts_with(b"<") && start.contains_str("<svg");
    // A second text can follow at any digit.
    let holds_text = |skipped| {
        let text = super::readable_parts(&decode(digits.get(skipped..).unwrap_or_default()));
        SENTENCE.is_match(&text) || commands::holds_a_risk(&text)
    };
    begins_as_one && !(0..4).any(holds_text)
}

/// Rules out long runs that are not data, such as `-----` or a list with one word per line.
fn looks_encoded(blob: &[u8]) -> bool {
    let share =
        |test: fn(&u8) -> bool| blob.iter().filter(|byte| test(byte)).count() * 100 / blob.len();
    share(u8::is_ascii_alphanumeric) >= 90
        && share(u8::is_ascii_whitespace) <= 4
        && share(u8::is_ascii_lowercase) < 95
}
