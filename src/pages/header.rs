//! Frontmatter as written, not as parsed: comments, repeats and what YAML would cut are all there.

use super::page::{Page, numbered, push_source};
use crate::text::{Line, look};

pub fn write(page: &mut Page, head: &str) {
    let head = if head.contains('\n') { head.to_owned() } else { head.replace('\r', "\n") };
    for (number, text) in numbered(&head, 1) {
        page.source_line = number;
        if !text.as_ref().is_ok_and(|text| text.trim_ascii_end() == "---") {
            let parts = text.map_or_else(|token| token, with_key_marked).wrap(page.width - 2);
            for (index, part) in parts.into_iter().enumerate() {
                page.row(if index == 0 { part } else { Line::plain("  ").then(&part) });
            }
        }
    }
}

fn with_key_marked(text: &str) -> Line {
    let is_key = |key: &str| {
        key.trim_start_matches([' ', '-'])
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.<".contains(c))
    };
    let key = text.find(':').filter(|end| is_key(&text[..*end])).map_or(0, |end| end + 1);
    let mut line = Line::default();
    push_source(&mut line, &text[..key], look::ACCENT);
    push_source(&mut line, &text[key..], look::PLAIN);
    line
}
