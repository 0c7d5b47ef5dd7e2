//! A word of a command, as far as it can be known without running anything.

/// Stands for the project's folder, whose real name may hold spaces or the marks of a glob.
pub const ROOT: char = '\u{E000}';
/// Parts the words of a value that is several, such as `"$@"`.
pub const GAP: char = '\u{E002}';
/// Around the name of a value that is known only when the command runs.
const UNKNOWN: [char; 2] = ['\u{E003}', '\u{E004}'];
/// Starts such a name if the value is the text of a file.
const TEXT_OF: char = '\u{E005}';

pub fn unknown(name: &str) -> String {
    let name = name.chars().filter(|c| c.is_ascii_alphanumeric() || "_@.".contains(*c));
    format!("{}{}{}", UNKNOWN[0], String::from_iter(name), UNKNOWN[1])
}

pub fn is_known(word: &str) -> bool {
    !word.contains(UNKNOWN[0])
}

/// What `cat` prints.
pub fn text_of(file: &str) -> String {
    format!("{}{TEXT_OF}{}{}", UNKNOWN[0], as_a_glob(file), UNKNOWN[1])
}

/// The inverse of [`text_of`].
pub fn file_behind(text: &str) -> Option<&str> {
    text.strip_prefix(UNKNOWN[0])?.strip_prefix(TEXT_OF)?.strip_suffix(UNKNOWN[1])
}

fn with_each_unknown(word: &str, spell: impl Fn(&str) -> String) -> String {
    let mut parts = word.split(UNKNOWN[0]);
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let (name, rest) = part.split_once(UNKNOWN[1]).unwrap_or(("", part));
        text + &spell(name) + rest
    })
}

/// An unknown folder at its start is dropped, so that the rest is tried from the usual folders.
pub fn as_a_glob(word: &str) -> String {
    let word = word.split_once('/').filter(|(top, _)| !is_known(top)).map_or(word, |it| it.1);
    with_each_unknown(word, |_| "*".into())
}

/// Whether anything is known of the file's own name.
pub fn has_a_known_name(word: &str) -> bool {
    !with_each_unknown(name_of(word), |_| String::new()).is_empty()
}

pub fn shown(word: &str) -> String {
    let word = with_each_unknown(word, |name| match name.strip_prefix(TEXT_OF) {
        Some(file) => format!("$(cat {file})"),
        None if name.ends_with("...") => format!("$({})", name.replace("...", " …").trim()),
        None => format!("${name}"),
    });
    word.replace(&format!("{ROOT}/"), "").replace(ROOT, ".").replace(GAP, " ")
}

pub fn name_of(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

pub fn folder_of(word: &str) -> String {
    match word.trim_end_matches('/').rsplit_once('/') {
        Some((folder, name)) if name != ".." && name != "." => folder.to_owned(),
        None if is_known(word) && !word.starts_with(ROOT) => ".".into(),
        _ => format!("{word}/.."),
    }
}

pub fn is_a_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Takes each of these flags out of `words`, and returns their values. It stops at `--`.
pub fn take_values(words: &mut Vec<String>, flags: &str) -> Vec<String> {
    let (mut values, mut at) = (Vec::new(), 0);
    while let Some(word) = words.get(at).filter(|word| *word != "--") {
        if !crate::text::is_among(word.split('=').next().unwrap_or(word), flags) {
            at += 1;
        } else if let Some((_, value)) = words.remove(at).split_once('=') {
            values.push(value.to_owned());
        } else if at < words.len() {
            values.push(words.remove(at));
        }
    }
    values
}

/// From the first word that is no flag. Each of `with_a_value` takes the next word along.
pub fn after_flags<'a>(mut words: &'a [String], with_a_value: &str) -> &'a [String] {
    while let [flag, rest @ ..] = words
        && is_a_flag(flag)
    {
        let skipped = usize::from(crate::text::is_among(flag, with_a_value));
        words = rest.get(skipped..).unwrap_or_default();
    }
    words
}
