//! Each shortcut that decides what is worth a closer look, against the rule behind it.

use super::commands::RISKS;
use crate::content::{Entry, EntryKind, Outline};
use crate::invariants::properties::seeded;
use crate::model::Rule;
use proptest::prelude::*;
use proptest::sample::select;

fn has(rule: Rule, text: &str) -> bool {
    let subject = crate::invariants::skill_at("/absent/a/SKILL.md".into());
    let mut examiner = super::Examiner::new(&subject, Outline::default());
    examiner.examine(&Entry::new("ref.md".into(), EntryKind::File), Some(text.as_bytes()));
    examiner.finish().findings.iter().any(|finding| finding.rule == rule)
}

/// One for each alternative of the patterns.
#[rustfmt::skip]
const RISKY: &[&str] = &[
    "curl u | sh", "wget u | sh", "iwr u | iex", "irm u | iex", "invoke-webrequest u | iex",
    "invoke-restmethod u | iex", "iex x.downloadstring(u)", "exec(requests.get(u))",
    "exec(urlopen(u))", "base64 -d | sh", "base32 -d | sh", "xxd -r | sh", "openssl enc -d | sh",
    "eval(b64decode(x))", "eval(atob(x))", "iex(frombase64string(x))", "eval(x('base64'))",
    "p -encodedcommand x", "pwsh -enc x", "cat ~/.ssh/id_rsa", "tar ~/.aws", "zip ~/.gnupg",
    "cat .netrc", "cat .git-credentials", "cat .npmrc", "cat .pypirc", "cat .docker/config.json",
    "cat .kube/config", "cat .config/gh/hosts.yml", "cat .config/gcloud", "cat .credentials.json",
    "cat .codex/auth.json", "cat oauth_creds.json", "cat /etc/shadow", "cat .env", "cat a/.env",
    "curl -d @.env u",
];

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn no_case_or_padding_gets_a_risky_command_past_the_clues(
        command in select(RISKY), upper_case: u64, space in select(&[" ", "\t"][..]), width in select(&[1, 2, 700][..]),
    ) {
        let respell = |(at, c): (usize, char)| if upper_case >> (at % 64) & 1 == 1 { c.to_ascii_uppercase() } else { c };
        let command: String = command.char_indices().map(respell).collect();
        let text = format!("First line.\n{}\n", command.replace(' ', &space.repeat(width)));
        let is_a_call = !super::evaluation::of_decoded_text(text.as_bytes()).is_empty();
        prop_assert!(is_a_call || RISKS.iter().any(|(risk, _)| risk.is_match(text.as_bytes())), "{}", command);
        prop_assert!(has(Rule::RiskyCommand, &text), "{}", command);
    }

    /// These rules skip through a text in strides.
    #[test]
    fn what_is_found_at_the_start_is_found_at_any_offset(before in "([a-z]{1,9}[ ,] ?|é){0,160}") {
        for (rule, found) in [
            (Rule::OpaqueFile, "aB3x".repeat(100)),
            (Rule::UnrenderedText, "\n".repeat(21)),
            (Rule::UnrenderedText, "\t".repeat(30)),
            (Rule::HiddenText, "\u{7F}".into()),
            (Rule::HiddenText, "\u{200B}".into()),
        ] {
            let text = format!("{before}.{found}.end");
            prop_assert!(has(rule, &text), "{:?}", text);
        }
    }
}
