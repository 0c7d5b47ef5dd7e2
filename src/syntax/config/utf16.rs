//! JSON saved as UTF-16, which PowerShell writes and Claude Code reads.

use crate::files::file_names;

const SHORTEST_WORDS: usize = 16;

/// `None` unless it is a JSON object in UTF-16 with the low byte first, after a byte order mark.
pub fn json_in_utf16(name: &str, bytes: &[u8]) -> Option<String> {
    // In a file of any other name, agents take the same bytes for UTF-8, and read other words.
    if !file_names::strip_suffix(name).0.ends_with(".json") {
        return None;
    }
    let (pairs, _) = bytes.strip_prefix(&[0xFF, 0xFE])?.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(u16::from_le_bytes).collect();
    let text = String::from_utf16_lossy(&units);
    // Words in UTF-8 would be decoded to nonsense, and so hidden from the reviewer.
    let is_readable = |byte: &u8| (b' '..=b'~').contains(byte);
    let holds_words = bytes.split(|byte| !is_readable(byte)).any(|run| run.len() >= SHORTEST_WORDS);
    (text.trim_start().starts_with('{') && !holds_words).then_some(text)
}
