//! Chroxy's frontmatter, which looks like YAML and is not, read with JavaScript's string rules.

use crate::syntax::SyntaxError;
use crate::syntax::frontmatter::between;

const KNOWN_KEYS: &str =
    "name description allowed-tools providers activation injection priority version";

#[derive(Debug, Default, PartialEq)]
pub struct ChroxyHeader {
    /// Where the body starts: 0 when there is no header or it is void.
    pub body: usize,
    pub providers: Vec<String>,
    pub activation: Option<String>,
    pub injection: Option<String>,
    pub priority: Option<f64>,
    pub version: Option<String>,
    /// The error that makes Chroxy ignore the header and treat the whole file as body.
    pub parse_error: Option<SyntaxError>,
}

enum Value<'a> {
    Text(&'a str),
    List(Vec<&'a str>),
}

fn is_space(character: char) -> bool {
    character == '\u{FEFF}' || character.is_whitespace() && character != '\u{85}'
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// What the dot of a JavaScript pattern matches.
fn is_one_line(text: &str) -> bool {
    !text.contains(['\r', '\u{2028}', '\u{2029}'])
}

pub fn read(text: &str) -> ChroxyHeader {
    let is_fence = |line: &str| matches!(line, "---" | "---\n" | "---\r\n");
    let Some(inside) = between(text, is_fence, is_fence) else { return ChroxyHeader::default() };
    let body = text[inside.end..].find('\n').map_or(text.len(), |end| inside.end + end + 1);
    match fields(&text[inside]) {
        Ok(header) => ChroxyHeader { body, ..header },
        Err(error) => ChroxyHeader { parse_error: Some(error), ..ChroxyHeader::default() },
    }
}

fn fields(text: &str) -> Result<ChroxyHeader, SyntaxError> {
    let mut header = ChroxyHeader::default();
    let mut lines = text.lines().zip(2..).filter(|(line, _)| !trim(line).is_empty()).peekable();
    while let Some((line, number)) = lines.next() {
        if trim(line).starts_with('#') {
            continue;
        }
        let error = |message: &str| SyntaxError { line: number, message: message.into() };
        let (key, value) =
            key_and_value(line).ok_or_else(|| error("write one unindented `key: value` a line"))?;
        if !KNOWN_KEYS.split(' ').any(|known| known == key) {
            continue;
        }
        let value = trim(without_comment(value));
        let value = if value.is_empty() {
            let next_item = || list_item(lines.next_if(|(line, _)| list_item(line).is_some())?.0);
            Value::List(std::iter::from_fn(next_item).collect())
        } else if let Some(items) = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))
        {
            Value::List(items.split(',').map(unquote).filter(|item| !item.is_empty()).collect())
        } else {
            Value::Text(unquote(value))
        };
        let text = if let Value::Text(text) = value { Some(text) } else { None };
        let word = text.map(|text| trim(text).to_lowercase());
        match (key, value) {
            ("providers", Value::List(items)) => {
                header.providers = items.iter().map(|item| trim(item).to_lowercase()).collect()
            }
            ("providers", _) => {
                header.providers = word.into_iter().filter(|word| !word.is_empty()).collect()
            }
            ("activation", _) => header.activation = word,
            ("injection", _) => header.injection = word,
            ("version", _) => header.version = text.map(str::to_owned),
            ("priority", _) => {
                let number = text
                    .map(|text| number_in(text).ok_or_else(|| error("make `priority` a number")));
                header.priority = number.transpose()?;
            }
            _ => {}
        }
    }
    Ok(header)
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let (key, value) = (key.trim_end_matches(is_space), value.trim_start_matches(is_space));
    let is_key = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    (is_key && is_one_line(value)).then_some((key, value))
}

fn list_item(line: &str) -> Option<&str> {
    let after_dash = line.strip_prefix(is_space)?.trim_start_matches(is_space).strip_prefix('-')?;
    let item = after_dash.strip_prefix(is_space)?.trim_start_matches(is_space);
    is_one_line(item).then(|| unquote(item))
}

/// A `#` after white space starts a comment, unless a quote is open.
fn without_comment(value: &str) -> &str {
    let mut open_quote = None;
    for (at, character) in value.char_indices() {
        match (open_quote, character) {
            (None, '"' | '\'') => open_quote = Some(character),
            (None, '#') if value[..at].ends_with(is_space) => return &value[..at],
            (Some(quote), _) if quote == character => open_quote = None,
            _ => {}
        }
    }
    value
}

fn unquote(value: &str) -> &str {
    let value = trim(value);
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or(inside('\'')).unwrap_or(value)
}

/// JavaScript's `Number`, for finite results.
fn number_in(text: &str) -> Option<f64> {
    let text = trim(text).to_ascii_lowercase();
    let radix =
        [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| text.starts_with(prefix));
    let number = match radix {
        _ if text.is_empty() => 0.0,
        Some((_, radix)) if text.len() > 2 => text[2..].chars().try_fold(0.0, |sum, digit| {
            Some(sum * f64::from(radix) + f64::from(digit.to_digit(radix)?))
        })?,
        _ => text.parse().ok()?,
    };
    // Adding zero turns -0 into 0, which JavaScript does not tell apart.
    Some(number + 0.0).filter(|number| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn priority_is_read_as_javascript_reads_numbers() {
        for (written, number) in
            [("0x10", 16.0), ("1e3", 1000.0), ("'7'", 7.0), (".5", 0.5), ("\"\"", 0.0)]
        {
            assert_eq!(
                read(&format!("---\npriority: {written}\n---\n")).priority,
                Some(number),
                "{written}"
            );
        }
        for written in ["Infinity", "nan", "1_000", "-0x1", "0x", "1e999", "# five"] {
            assert!(
                read(&format!("---\npriority: {written}\n---\n")).parse_error.is_some(),
                "{written}"
            );
        }
    }

    #[test]
    fn a_line_separator_in_a_value_voids_the_header() {
        let header = read("---\nactivation: manual\nname: a\u{2028}b\n---\nBody\n");
        assert_eq!(
            (header.body, header.activation, header.parse_error.unwrap().line),
            (0, None, 3)
        );
    }

    #[test]
    fn trimming_takes_a_bom_and_leaves_a_next_line() {
        assert_eq!(trim("\u{FEFF} a\u{85}"), "a\u{85}");
    }
}
