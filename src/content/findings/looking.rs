//! Commands that only report on the project, such as `git status`. Whatever is not listed is not one.

use crate::text::is_among;

const GIT_REPORTS: &str =
    "status diff log show shortlog describe rev-parse rev-list ls-files merge-base";
const GIT_LISTS: &str = "--show-current --list -a -r -v -vv";
const FILTERS: &str = "head tail wc sort uniq";

pub fn only_looks(command: &str) -> bool {
    let command = command.replace(" 2>/dev/null", " ").replace(" 2>&1", " ");
    let mut steps = command.split(['|', '&', ';']).filter(|step| !step.trim().is_empty());
    has_only_plain_words(&command) && steps.all(step_only_looks)
}

/// Nothing that a shell would expand, redirect or group.
fn has_only_plain_words(command: &str) -> bool {
    let mut quote = None;
    command.chars().all(|c| {
        if quote == Some(c) {
            quote = None;
        } else if quote.is_none() && matches!(c, '"' | '\'') {
            quote = Some(c);
        }
        let is_quoted_text = quote.is_some() && !c.is_control() && !"$`\\".contains(c);
        is_quoted_text || c.is_ascii_alphanumeric() || " -_.,:=+%/@^~'\"|&;".contains(c)
    })
}

fn step_only_looks(step: &str) -> bool {
    // A quote that spans two steps fails here, so the split above cannot be fooled.
    let Ok(words) = shell_words::split(step) else { return false };
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let leaves_the_project =
        |word: &&str| word.starts_with(['/', '~']) || word.split('/').any(|part| part == "..");
    // Git takes any unambiguous start of an option.
    let writes_or_runs = |word: &&str| {
        ["--ou", "--ext", "--no-i", "--textc", "--show-s"].iter().any(|it| word.starts_with(it))
    };
    let is_a_count = |word: &&str| {
        is_among(word, "-n -l -c -r -u -rn") || word.trim_start_matches('-').parse::<u32>().is_ok()
    };
    if words.iter().any(leaves_the_project) {
        return false;
    }
    match words[..] {
        ["git", "branch" | "tag", ref rest @ ..] => rest.iter().all(|it| is_among(it, GIT_LISTS)),
        ["git", report, ref rest @ ..] => {
            is_among(report, GIT_REPORTS) && !rest.iter().any(writes_or_runs)
        }
        ["date", ref rest @ ..] => rest.iter().all(|it| *it == "-u" || it.starts_with('+')),
        ["ls" | "pwd" | "echo" | "true" | "which", ..] | ["test", "-f" | "-d" | "-e", _] => true,
        [filter, ref rest @ ..] => is_among(filter, FILTERS) && rest.iter().all(is_a_count),
        [] => false,
    }
}
