//! Masks what looks like a credential. The mask holds a short hash, so that a change still shows.

use crate::files::sha256;
use regex::{Captures, Regex};
use std::borrow::Cow;
use std::sync::LazyLock;

/// Every credential comes with one of these, once in lower case. Most text has none.
const CLUES: &str = "sk- k_ gh glpat- xox kia sia aiza eyj npm_ hf_ :// bearer basic token secret passw key credential auth _pat curl";

static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    let by_prefix = r"\b(?:sk-[\w-]{12,}|[sr]k_(?:live|test)_\w{10,}|gh[pousr]_\w{16,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{20,}|eyJ[\w-]{8,}\.[\w-]+\.[\w-]+|npm_\w{30,}|hf_\w{20,})";
    let name =
        r"(?i:token|secret|passw(?:or)?d|api[_-]?key|[_?&-]key|credentials?|authorization|_pat)";
    let value = r"[\w+][\w+/=.@!#%^*~-]{7,}";
    let pattern = [
        format!("(?<known>{by_prefix})"),
        r"://[\w.%+-]*:(?<in_url>[\w+=.!%^*~-]{3,})@".into(),
        r#"\bcurl\b[ -{]*?\s(?:-u|--user)\s+["']?[\w.@+-]+:(?<of_user>[\w+=.!%^~-]{3,})"#.into(),
        format!(
            r#"(?:{name}\\?["']?[ \t]*[:=][ \t]*\\?["']?)?\b(?i:bearer|basic)[ \t]+(?<bearer>{value})"#
        ),
        format!(
            r#"(?<name>{name})\\?["']?[ \t]*[:=][ \t]*\\?(?<quote>(?:'''|""")\r?\n?|["']?)(?<named>{value})"#
        ),
        format!(
            r#"--[\w-]*?(?:{name}|key)(?:["']?\s*,\s*["']|["']?\s*\n\s*-[ \t]+["']?|[ \t]+["']?)(?<flag>{value})"#
        ),
    ];
    Regex::new(&format!("(?-u){}", pattern.join("|"))).expect("a valid pattern")
});

/// Words, variable names and file names stand in the same places, and must stay readable.
fn secret_in<'a>(found: &Captures<'a>) -> Option<regex::Match<'a>> {
    const LONGEST: usize = 2000;
    if let Some(secret) = found.name("known").or(found.name("in_url")).or(found.name("of_user")) {
        return Some(secret).filter(|secret| secret.len() <= LONGEST);
    }
    let value = found.name("bearer").or(found.name("named")).or(found.name("flag"))?;
    let text = value.as_str();
    let is_a_variable =
        text.contains('_') && text.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_a_file =
        [".sh", ".py", ".js", ".ts", ".json", ".md"].iter().any(|end| text.ends_with(end));
    let is_a_literal = found.name("quote").is_some_and(|quote| !quote.is_empty())
        || found.name("name").is_some_and(|name| !name.as_str().contains(char::is_lowercase))
            && !text.contains('.');
    let is_secret = is_a_literal || text.contains(|c: char| c.is_ascii_digit());
    (is_secret && !is_a_variable && !is_a_file && text.len() <= LONGEST).then_some(value)
}

pub fn mask(text: &str) -> Cow<'_, str> {
    let lower_case = text.to_ascii_lowercase();
    if !CLUES.split(' ').any(|clue| lower_case.contains(clue)) {
        return text.into();
    }
    CREDENTIAL.replace_all(text, |found: &Captures| {
        let whole = found.get_match();
        let Some(secret) = secret_in(found) else { return whole.as_str().to_owned() };
        let (before, after) =
            (&text[whole.start()..secret.start()], &text[secret.end()..whole.end()]);
        format!("{before}‹masked {}›{after}", &sha256(secret.as_str().as_bytes())[..6])
    })
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    #[rustfmt::skip]
    fn credentials_are_masked_once_and_for_all() {
        for text in [
            "sk-ant-api03-S3CRETabcdefgh", "ghp_S3CRETabcdefghijklmnop", "sk_live_S3CRETabcdef",
            "glpat-S3CRETabcdefghijklmn", "xoxb-S3CRETabcdef", "AKIAS3CRETABCDEFGHIJ",
            "AIzaS3CRETabcdefghijklmnop", "eyJS3CRETabc.def.ghi", "postgres://me:S3CRET@db/x",
            r#""Authorization": "Bearer S3CRETabc""#, r#""MY_TOKEN": "S3CRETabc""#,
            "DB_PASSWORD=S3CRETabc", "x --api-key S3CRETabc", r#"["--token", "S3CRETabc"]"#,
            "https://a.example/?key=S3CRETabc",
            "[\n  \"--api-key\",\n  \"S3CRETabc\"]", "- --token\n- S3CRETabc", "API_KEY='''\nS3CRETabc'''", "curl -u me:S3CRET u",
        ] {
            let masked = mask(text);
            assert!(!masked.contains("S3CRET") && mask(&masked) == masked, "{masked}");
        }
    }

    #[test]
    #[rustfmt::skip]
    fn names_and_code_are_left_alone() {
        for text in [
            r#""TOKEN": "${GITHUB_TOKEN}""#, "api_key = os.getenv('KEY')", "TOKEN=scripts/get1.sh",
            r#""apiKeyHelper": "bin/key2""#, "a Bearer authentication", r#""key": "API_KEY_NAME""#,
            "task-runner-for-everything",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
