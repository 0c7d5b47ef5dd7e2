//! `.env` files as the `dotenv` package of Node.js reads them. Nothing is expanded.

use crate::syntax::BOM;
use crate::text::LineIndex;
use regex::Regex;
use std::sync::LazyLock;

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#"\s*'((?:\\'|[^'])*)'|\s*"((?:\\"|[^"])*)"|\s*`((?:\\`|[^`])*)`|([^#\r\n]*)"#;
    let pattern = format!(
        r"(?mR)(?:^|[\u{{2028}}\u{{2029}}])[\s{BOM}]*(?:export\s+)?([0-9A-Za-z_.-]+)(?:\s*=|:\s)(?:{value})[ \t]*(?:#.*)?$"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

pub struct Variable<'a> {
    pub line: usize,
    pub name: &'a str,
    pub value: &'a str,
}

pub fn variables(text: &str) -> Vec<Variable<'_>> {
    let (lines, mut variables) = (LineIndex::new(text), Vec::new());
    for found in ASSIGNMENT.captures_iter(text) {
        let mut parts = found.iter().skip(1).flatten();
        if let Some((name, value)) = parts.next().zip(parts.next()) {
            variables.push(Variable {
                line: lines.line_at(name.start()),
                name: name.as_str(),
                value: value.as_str().trim(),
            });
        }
    }
    variables
}
