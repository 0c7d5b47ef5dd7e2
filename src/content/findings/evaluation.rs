//! Finds a call such as `eval(atob(x))`. A bundled script is a few huge lines, so it says nothing
//! that a line holds both: the decoding must be among the call's arguments, or close after it.

use regex::bytes::Regex;
use std::ops::Range;
use std::sync::LazyLock;

const CLOSE_AFTER: usize = 120;

static CALL: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(?-u)\b(?:(?i:exec|eval|iex)|Function)\s*\("));
static DECODING: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(?i-u)b64decode|atob\(|frombase64string|['\x22]base64['\x22]"));

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// Each such call in one command, up to its end.
pub fn of_decoded_text(command: &[u8]) -> Vec<Range<usize>> {
    let decodings = Vec::from_iter(DECODING.find_iter(command).map(|found| found.start()));
    let (mut found, mut outer_end) = (Vec::<Range<usize>>::new(), 0);
    for call in CALL.find_iter(command) {
        let Some(&next) = decodings.get(decodings.partition_point(|at| *at < call.end())) else {
            break;
        };
        // One inside another ends no later, so no byte is walked twice.
        if call.start() >= outer_end {
            outer_end = call.end() + length_of_arguments(&command[call.end()..]);
        }
        let is_new = found.last().is_none_or(|last| last.end <= call.start());
        if is_new && next < outer_end.max(call.end() + CLOSE_AFTER) {
            found.push(call.start()..command.len().min(outer_end.max(next + CLOSE_AFTER)));
        }
    }
    found
}

/// With the closing bracket, or all of it if there is none.
fn length_of_arguments(text: &[u8]) -> usize {
    let (mut depth, mut quote, mut is_escaped) = (1, None, false);
    let closes = |&byte: &u8| {
        match (byte, quote) {
            _ if std::mem::take(&mut is_escaped) => {}
            (b'\\', _) => is_escaped = true,
            (_, Some(open)) => quote = (byte != open).then_some(open),
            (b'"' | b'\'' | b'`', _) => quote = Some(byte),
            (b'(', _) => depth += 1,
            (b')', _) => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    text.iter().position(closes).map_or(text.len(), |at| at + 1)
}
