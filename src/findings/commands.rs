//! `risky-command`, and the sites that a skill's links name.

use super::{Report, Text};
use crate::model::{Rule, Severity};
use crate::text::excerpt;
use regex::bytes::{Regex, RegexBuilder};
use std::sync::LazyLock;

const MOST_SITES: usize = 500;
/// How far a command may reach to either side of the word that gave it away.
const REACH: usize = 600;

const SHELL: &str = r"(?:sudo\s+(?:-\S+\s+)*)?(?:env\s+)?(?:\w+=\S*\s+)*(?:/\S*/)?(?:(?:ba|z|da|k|fi)?sh\b|iex\b|invoke-expression|(?:python[\d.]*|node|perl|ruby|php)(?:\s+-)?\s*(?:$|[`'\x22;&)\n]))";
const DOWNLOAD: &str = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b";
const DECODE: &str = r"\b(?:base(?:64|32)\s+(?:-\w+\s+)*(?:-d\w*|--decode)|xxd\s+(?:-p\s+)?-r|openssl\s+(?:enc|base64)\b[^|\n]*\s-d)";
const SECRET: &str = r"(?:\.ssh/(?:id_\w+(?:[^.\w]|$)|\*)|\.aws/credentials|\.netrc\b|\.git-credentials|\.npmrc\b|\.pypirc\b|\.docker/config\.json|\.kube/config\b|\.gnupg\b|\.config/gh/hosts|\.config/gcloud|\.credentials\.json|\.codex/auth\.json|/etc/shadow)";

/// Plain words that every risky command holds. Searching for them first keeps the scan fast.
static CLUES: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"curl|wget|iwr |irm |IWR |Invoke-|DownloadString|base64|base32|b64decode|Base64String|atob\(|xxd |openssl |-EncodedCommand|\.ssh|\.aws/|\.netrc|-credentials|\.npmrc|\.pypirc|\.docker/|\.kube/|\.gnupg|\.config/g|\.credentials|\.codex/auth|/etc/shadow| \.env";
    Regex::new(words).expect("a valid pattern")
});

static RISKS: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
    let run_output =
        r"(?:\b(?:(?:ba|z)?sh|eval|source|iex)\b|^\.)\s*(?:-\w+\s+)*['\x22]?(?:[<$]?\(|`)\s*";
    [
        (
            format!(r"{DOWNLOAD}(?:[^\n`]|\\\r?\n)*?[^|]\|\s*(?:\\\r?\n\s*)?{SHELL}|{run_output}{DOWNLOAD}[^\n]*|\biex\b[^\n]*downloadstring[^\n]*"),
            "Runs a download without showing it",
        ),
        (
            format!(r"{DECODE}[^\n`]*?\|\s*{SHELL}|{run_output}[^\n]*{DECODE}|\b(?:exec|eval|function|iex)\s*\([^\n]*(?:b64decode|atob\(|frombase64string|['\x22]base64['\x22])[^\n]*|\s-encodedcommand\s+\S+"),
            "Decodes text and runs it",
        ),
        (
            format!(r"\b(?:cat|cp|scp|tar|zip|base64|curl|less|head|tail|grep|type|get-content|open|read\w*|send|upload|print)\b[^\n]*?{SECRET}|\bcat \.env(?:\s|$|`)"),
            "Reads a credential file",
        ),
    ]
    .map(|(pattern, what)| {
        let regex = RegexBuilder::new(&pattern).unicode(false).case_insensitive(true).multi_line(true).build();
        (regex.expect("a valid pattern"), what)
    })
});

pub fn examine(file: &Text, report: &mut Report) {
    let bytes = file.text.as_bytes();
    let mut from = 0;
    while let Some(clue) = CLUES.find_at(bytes, from) {
        let (start, end) = command_around(bytes, clue.start());
        for (risk, what) in RISKS.iter() {
            if let Some(command) = risk.find(&bytes[start..end]) {
                report.add(
                    Rule::RiskyCommand,
                    Severity::Medium,
                    file.path,
                    file.line_at(start + command.start()),
                    || {
                        let quoted = excerpt(&String::from_utf8_lossy(command.as_bytes()));
                        format!("{what}: `{}`.", quoted.trim_end_matches('`'))
                    },
                );
            }
        }
        // Where the reach cut the line short, a later clue needs its own window.
        let cut_short = end - clue.start() >= REACH;
        from = if cut_short { clue.start() + REACH / 2 } else { end.max(clue.end()) };
    }
    add_sites(file.text, report);
}

/// The line that holds `at`, with the lines that a trailing `\` or `|` joins to it.
fn command_around(bytes: &[u8], at: usize) -> (usize, usize) {
    let earliest = at.saturating_sub(REACH);
    let start =
        memchr::memrchr(b'\n', &bytes[earliest..at]).map_or(earliest, |end| earliest + end + 1);
    let ahead = &bytes[at..bytes.len().min(at + REACH)];
    let ends_command =
        |&end: &usize| !matches!(ahead[..end].trim_ascii_end().last(), Some(b'\\' | b'|'));
    (start, at + memchr::memchr_iter(b'\n', ahead).find(ends_command).unwrap_or(ahead.len()))
}

fn add_sites(text: &str, report: &mut Report) {
    for at in memchr::memmem::find_iter(text.as_bytes(), "://") {
        let scheme = &text.as_bytes()[at.saturating_sub(5)..at].to_ascii_lowercase();
        if !["http", "https", "ws", "wss", "ftp"]
            .iter()
            .any(|known| scheme.ends_with(known.as_bytes()))
        {
            continue;
        }
        let in_authority = |c: &char| c.is_alphanumeric() || ".-_:@%".contains(*c);
        let authority: String = text[at + 3..].chars().take(300).take_while(in_authority).collect();
        // What comes before an `@` only looks like the site.
        let site = authority
            .rsplit('@')
            .next()
            .and_then(|rest| rest.split(':').next())
            .unwrap_or_default();
        let site = site.trim_matches(['.', '-', '_']).to_lowercase();
        if site.contains('.') && report.sites.len() < MOST_SITES {
            report.sites.insert(site);
        }
    }
}
