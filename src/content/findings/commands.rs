//! `risky-command`, and the sites that a skill's links name.

use super::{Report, TextFile, evaluation};
use crate::files::file_names::strip_suffix;
use crate::model::{Rule, Severity};
use crate::reach::messages_in;
use crate::text::quote;
use regex::bytes::Regex;
use std::cell::OnceCell;
use std::ops::Range;
use std::sync::LazyLock;

const READS_CREDENTIALS: &str = "Reads a credential file";
const RUNS_DECODED_TEXT: &str = "Decodes text and runs it";
const LONGEST_LIST: usize = 8 << 10;
const MOST_SITES: usize = 500;
/// A text is put in lower case block by block, so that a large file is not in memory twice.
const BLOCK: usize = 64 << 10;
/// Blocks overlap by this much, so that no clue is cut in two.
const LONGEST_CLUE: usize = 32;

/// What may stand before a program's name.
const LAUNCHER: &str =
    r"(?:sudo\s+(?:-[ug]\s+\S+\s+|-\S+\s+)*)?(?:(?:/usr/bin/)?env\s+)?(?:\w+=\S*\s+)*(?:/\S*/)?";
const SHELL: &str =
    r"(?:(?:(?:ba|z|da|k|fi|pw)?sh|iex|invoke-expression|powershell)\b|\x22?\$\{?shell\b)";
const INTERPRETER: &str = r"(?:python[\d.]*|node|perl|ruby|php)";
const DOWNLOAD: &str =
    r"\b(?:(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\s|downloadstring\()";
const DECODE: &str = r"\b(?:base(?:64|32)\s+(?:-\w+\s+)*(?:-d\w*|--decode)|xxd\s+(?:-p\s+)?-r|openssl\s+(?:enc|base64)\b[^|\n]*\s-d)";
const SECRET: &str = r"(?:\.ssh[/\\](?:id_\w+|\*)|[/\\]\.(?:ssh|aws|gnupg)/?|\.aws[/\\]credentials|\.netrc|\.git-credentials|\.npmrc|\.pypirc|\.docker/config\.json|\.kube/config|\.config/gh/hosts\.yml|\.config/gcloud\S*|\.gnupg/\S+|\.credentials\.json|\.codex/auth\.json|oauth_creds\.json|/etc/shadow)";
/// Ends a file's name, so that `id_rsa.pub` and `.npmrc.example` are other files.
const NAME_END: &str = r"\.?(?:[^\w./\\-]|$)";

/// Every risky command holds one of these, once in lower case. Searching for them first is faster.
static CLUES: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"(?-u)curl|wget|iwr\s|irm\s|invoke-|downloadstring|exec\(|base64|base32|b64decode|atob\(|xxd\s|openssl\s|\s-enc|\.ssh|\.aws|\.netrc|-credentials|\.npmrc|\.pypirc|\.docker/|\.kube/|\.gnupg|\.config/g|\.credentials|\.codex/auth|oauth_creds|/etc/shadow|[\s/@]\.env";
    Regex::new(words).expect("a valid pattern")
});

pub(super) static RISKS: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
    // The `|` of `grep "a|sh"` is no pipe: one counts outside quotes, or after a space.
    let on_to = r"(?:[^\n`\x22]|\x22[^\x22\n]*\x22|\\\r?\n)*?";
    let into_shell = format!(
        r"\|\s*(?:\\\r?\n\s*)?{LAUNCHER}(?:{SHELL}|{INTERPRETER}(?:\s+-(?:\s|$)|\s*(?:$|[`'\x22;&)#\n])))"
    );
    // `Bash(curl *)` is a rule for a tool, so a shell needs more than a bracket.
    let options = r"\s*(?:-\w+\s+)*['\x22]?";
    let run_output = format!(
        r"(?:\b(?:ba|z)?sh\b{options}(?:[<$]\(|`)|(?:\b(?:eval|source|iex|invoke-expression|{INTERPRETER})\b|(?:^|[\s`])\.){options}(?:[<$]?\(|`))\s*"
    );
    let download = [
        format!(r"{DOWNLOAD}{on_to}(?:[^|\x22]|\x22[^\x22\n]*\x22){into_shell}"),
        format!(r"{DOWNLOAD}[^\n`]*?[ \t]{into_shell}"),
        format!(r"{run_output}{DOWNLOAD}[^\n]*"),
        r"\b(?:iex|invoke-expression)\b[^\n]*downloadstring[^\n]*".into(),
        format!(r"{DOWNLOAD}(?:[^\n`]*\s)?-[a-z]*o\b[^\n`]*(?:&&|;)\s*{LAUNCHER}{SHELL}\s+\S+"),
        r"\bexec\([^\n]*(?:requests\.get|urlopen)\([^\n]*".into(),
    ];
    let decode = [
        format!(r"{DECODE}(?:{on_to}|[^\n`]*?[ \t]){into_shell}|{run_output}[^\n]*{DECODE}"),
        r"\s-encodedcommand\s+\S+|\b(?:powershell|pwsh)\b[^\n]*\s-enc\s+\S+".into(),
    ];
    let reader = r"\b(?:cat|cp|scp|rsync|tar|zip|base64|curl|less|head|tail|grep|type|get-content|open|read(?:_\w+|file\w*)?|send|upload|print)\b";
    let credentials = [
        // What a `>` writes to is not read.
        format!(r"{reader}(?:[^\n>]|>[ \t]*\S+[ \t])*?{SECRET}{NAME_END}"),
        format!(r"{SECRET}[\x22'][^\n]*\.read\w*\("),
        format!(
            r"(?:\bcat\s+(?:\S*/)?|\bcurl\b[^\n]*@(?:\S*/)?)\.env(?:\.(?:local|prod\w*))?{NAME_END}"
        ),
    ];
    [
        (download.join("|"), "Runs a download without showing it"),
        (decode.join("|"), RUNS_DECODED_TEXT),
        (credentials.join("|"), READS_CREDENTIALS),
    ]
    .map(|(pattern, what)| {
        let regex = Regex::new(&format!("(?im-u){pattern}"));
        (regex.expect("a valid pattern"), what)
    })
});

/// Calls `found` with the offset, the kind and the text of each risky command.
fn find_risks(text: &str, mut found: impl FnMut(usize, &'static str, &[u8])) {
    let (bytes, mut done) = (text.as_bytes(), 0_usize);
    for offset in (0..bytes.len()).step_by(BLOCK) {
        let block =
            bytes[offset..bytes.len().min(offset + BLOCK + LONGEST_CLUE)].to_ascii_lowercase();
        while done < offset + block.len()
            && let Some(clue) = CLUES.find_at(&block, done.saturating_sub(offset))
        {
            // A clue can begin with the line end before it.
            let (start, end) = command_around(bytes, offset + clue.start() + 1);
            for (risk, what) in RISKS.iter() {
                for command in risk.find_iter(&bytes[start..end]) {
                    found(start + command.start(), what, command.as_bytes());
                }
            }
            for call in evaluation::of_decoded_text(&bytes[start..end]) {
                found(start + call.start, RUNS_DECODED_TEXT, &bytes[start..end][call]);
            }
            done = end;
        }
    }
}

pub fn holds_a_risk(text: &str) -> bool {
    let mut is_found = false;
    find_risks(text, |_, _, _| is_found = true);
    is_found
}

fn message(what: &str, command: &[u8]) -> String {
    format!("{what}: `{}`.", quote(&String::from_utf8_lossy(command)).trim_end_matches('`'))
}

/// `runs_by_itself` is for a script behind a hook or a server.
pub fn examine(file: &mut TextFile, runs_by_itself: bool) {
    let (text, messages) = (file.text, OnceCell::new());
    let is_json = [".json", ".jsonc"].iter().any(|end| strip_suffix(file.path).0.ends_with(end));
    find_risks(text, |at, what, command| {
        // Guard scripts list the credential files that they protect, and others print advice.
        let severity = match what {
            _ if is_json && is_a_deny_rule(text, at) => Severity::Note,
            READS_CREDENTIALS if is_about_guarding(text, at) || only_sets_variables(text, at) => {
                Severity::Note
            }
            _ if has_no_address(text, at, command) => Severity::Note,
            READS_CREDENTIALS => Severity::Medium,
            _ if runs_by_itself && !is_only_said(text, at, &messages) => Severity::High,
            _ => Severity::Medium,
        };
        file.flag_at(Rule::RiskyCommand, severity, at, || message(what, command));
    });
}

/// Whether it is in a list under `"deny"` or `"ask"`, or is a key with one of those as its value.
fn is_a_deny_rule(json: &str, at: usize) -> bool {
    const STRING: &str = r#""(?:[^"\\\n]|\\.)*""#;
    static IN_THE_LIST: LazyLock<Regex> = LazyLock::new(|| {
        let list =
            format!(r#"(?-u)"(?:deny|ask)"\s*:\s*\[\s*(?:{STRING}\s*,\s*)*"[^"\n]{{0,100}}\z"#);
        Regex::new(&list).expect("a valid pattern")
    });
    static IS_A_KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)\A[^"\n]*"\s*:\s*"(?:deny|ask)""#).expect("a valid pattern")
    });
    let (before, after) = json.as_bytes().split_at(at);
    IN_THE_LIST.is_match(&before[at.saturating_sub(LONGEST_LIST)..])
        || IS_A_KEY.is_match(&after[..after.len().min(600)])
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or_default()
}

/// Whether the line says that the read is denied, or is part of a pattern that looks for one.
fn is_about_guarding(text: &str, at: usize) -> bool {
    let at = text.floor_char_boundary(at);
    let before = last_line(&text[text.floor_char_boundary(at.saturating_sub(200))..at]);
    let line = text[at..text.floor_char_boundary(at + 600)].lines().next().unwrap_or_default();
    let refusals = ["denied", "blocked", "forbidden"];
    let says = |verb| refusals.iter().any(|word| line.contains(&format!(" {verb} {word}")));
    let is_a_pattern = line.split(' ').next().is_some_and(|word| word.contains(r"\s"))
        || before.contains(r"\s") && before.ends_with("# ")
        || before.trim_start() == "(deny file-";
    is_a_pattern || ["is", "are", "be"].into_iter().any(says) && !line.contains(['|', '@'])
}

/// `export $(cat .env | xargs)` is `source .env` in other words, and shows nothing.
fn only_sets_variables(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(text.floor_char_boundary(at));
    before.ends_with("export $(") && after.starts_with("cat .env | xargs)")
}

/// `curl ... | sh` names the habit, as a rule against it does, and fetches nothing.
fn has_no_address(text: &str, at: usize, command: &[u8]) -> bool {
    static BLANK: LazyLock<Regex> = LazyLock::new(|| {
        let blank = r"(?:-[fsSLqO-]+ +)*(?:\.\.\.|…|<url>|\[url\]|URL) *";
        let pattern = format!(
            r"^(?:curl|wget) +{blank}\\?\| *(?:sudo )?\w+$|^\w+ <\((?:curl|wget) +{blank}\)[^|(]*$|^Bash\((?:curl|wget) \* ?\| ?\w+\)[\x22'`, ]*$"
        );
        Regex::new(&pattern).expect("a valid pattern")
    });
    let before = &text.as_bytes()[at.saturating_sub(200)..at];
    let is_given_one = memchr::memmem::find(before, b"xargs").is_some();
    BLANK.is_match(command) && !is_given_one
}

fn is_printed(script: &str, at: usize, messages: &OnceCell<Vec<Range<usize>>>) -> bool {
    messages.get_or_init(|| messages_in(script)).iter().any(|message| message.contains(&at))
}

fn is_only_said(script: &str, at: usize, messages: &OnceCell<Vec<Range<usize>>>) -> bool {
    let before = last_line(&script[..script.floor_char_boundary(at)]).trim_start();
    let starts_with = |starts: &[&str]| starts.iter().any(|start| before.starts_with(start));
    let returns = |quote| {
        before.strip_prefix("return ")?.strip_prefix(quote).filter(|rest| !rest.contains(quote))
    };
    let is_a_message =
        starts_with(&["print(", "console."]) || returns('"').or(returns('\'')).is_some();
    starts_with(&["#", "//"])
        || is_a_message && !before.contains([';', '&', '|', '$', '`'])
        || is_printed(script, at, messages)
}

/// The command of a hook, a server or the like, which nobody is asked about.
pub fn examine_command(file: &mut TextFile, command: &str, line: usize) {
    let messages = OnceCell::new();
    find_risks(command, |at, what, risky| {
        let severity =
            if is_printed(command, at, &messages) { Severity::Medium } else { Severity::High };
        file.flag(Rule::RiskyCommand, severity, line, || message(what, risky));
    });
}

/// The whole line that holds `at`, with the lines that a trailing `\` or `|` joins to it.
fn command_around(bytes: &[u8], at: usize) -> (usize, usize) {
    let ends_command = |&end: &usize| {
        let line = bytes[..end].rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        !matches!(line.trim_ascii_end().last(), Some(b'\\' | b'|'))
    };
    let start =
        memchr::memrchr_iter(b'\n', &bytes[..at]).find(ends_command).map_or(0, |end| end + 1);
    let mut ends = memchr::memchr_iter(b'\n', &bytes[at..]).map(|end| at + end);
    (start, ends.find(ends_command).unwrap_or(bytes.len()))
}

pub fn add_sites(text: &str, report: &mut Report) {
    const SCHEMES: [&str; 5] = ["http", "https", "ws", "wss", "ftp"];
    for at in memchr::memmem::find_iter(text.as_bytes(), "://") {
        let scheme = &text.as_bytes()[at.saturating_sub(5)..at].to_ascii_lowercase();
        if !SCHEMES.iter().any(|known| scheme.ends_with(known.as_bytes())) {
            continue;
        }
        let in_authority = |c: &char| c.is_alphanumeric() || ".-_:@%".contains(*c);
        let authority: String = text[at + 3..].chars().take(300).take_while(in_authority).collect();
        // What comes before an `@` only looks like the site.
        let host = authority.rsplit('@').next().unwrap_or_default();
        let site = host.split(':').next().unwrap_or_default();
        let site = site.trim_matches(['.', '-', '_']).to_lowercase();
        if site.contains('.') && report.sites.len() < MOST_SITES {
            report.sites.insert(site);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_found_once_wherever_a_block_ends() {
        for padding in BLOCK - 60..BLOCK + 60 {
            let text = format!("{}\nIEX (x).DownloadString('u')\n", "a".repeat(padding));
            let mut places = Vec::new();
            find_risks(&text, |at, _, _| places.push(at));
            assert_eq!(places, [padding + 1]);
        }
    }
}
