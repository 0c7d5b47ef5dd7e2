//! `.env` files as the `dotenv` package of Node.js reads them. Nothing is expanded.

use crate::syntax::BOM;
use crate::text::{LineIndex, pattern};
use regex::Regex;
use std::sync::LazyLock;

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#"\s*'((?:\\'|[^'])*)'|\s*"((?:\\"|[^"])*)"|\s*`((?:\\`|[^`])*)`|([^#\r\n]*)"#;
    pattern(&format!(
        r"(?mR)(?:^|[\u{{2028}}\u{{2029}}])[\s{BOM}]*(?:export\s+)?([0-9A-Za-z_.-]+)(?:\s*=|:\s)(?:{value})[ \t]*(?:#.*)?$"
    ))
});

pub struct Variable<'a> {
    pub line: usize,
    pub name: &'a str,
    pub value: &'a str,
}

pub fn variables(text: &str) -> impl Iterator<Item = Variable<'_>> {
    let lines = LineIndex::new(text);
    ASSIGNMENT.captures_iter(text).filter_map(move |found| {
        let mut parts = found.iter().skip(1).flatten();
        let (name, value) = (parts.next()?, parts.next()?.as_str().trim());
        Some(Variable { line: lines.line_at(name.start()), name: name.as_str(), value })
    })
}
