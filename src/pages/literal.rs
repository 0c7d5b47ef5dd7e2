//! Where valid markup would give the reader another text than the model gets.

use pulldown_cmark::Tag;
use std::ops::Range;

/// The length of the marks around emphasis that is more likely a glob, a product or `__init__`.
pub fn literal_marks(text: &str, tag: &Tag, range: &Range<usize>) -> usize {
    let source = &text[range.clone()];
    let length = match tag {
        Tag::Emphasis => 1,
        Tag::Strong => 2,
        Tag::Strikethrough => 1 + usize::from(source.starts_with("~~")),
        _ => return 0,
    };
    let Some(inner) = source.get(length..source.len() - length) else { return 0 };
    let joins = |c: char| c.is_ascii_alphanumeric() || "/.=$".contains(c);
    let after = text[range.end..].strip_prefix(['.', '/']).unwrap_or(&text[range.end..]);
    let is_literal = text[..range.start].ends_with(joins)
        || after.starts_with(|c: char| c.is_ascii_alphanumeric())
        || inner.starts_with(['.', '/'])
        || inner.ends_with('/')
        || source.starts_with("__") && !inner.contains(' ');
    if is_literal { length } else { 0 }
}

/// For HTML that starts with an element and leaves it open, the start of its closing tag.
pub fn awaited_closing(html: &str) -> Option<String> {
    let html = html.to_ascii_lowercase();
    let name = html.get(1..)?.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    let has_content = !["", "img", "input", "br", "hr"].contains(&name) && !html.ends_with("/>");
    Some(format!("</{name}")).filter(|closing| has_content && !html.contains(closing))
}

#[cfg(test)]
mod tests {
    use crate::pages::{Page, markdown};
    use crate::text::look;

    fn rendered(source: &str, flagged: &[usize]) -> Page {
        let mut page = Page::new(80);
        markdown::write(&mut page, source, flagged);
        page
    }

    #[test]
    fn commands_and_paths_in_prose_keep_their_characters() {
        for source in [
            "rm -rf ./build/*.o ./out/*",
            "src/**/*.ts and test/**/*.js; 2*3*4",
            "__init__.py",
            r"C:\Users\me\.ssh",
            r"\d+\.\d+ \\ \*",
        ] {
            assert_eq!(rendered(source, &[]).rows[0].line.to_string(), source);
        }
        let page = rendered("**Bold.** (*it*), ~~no~~.", &[]);
        assert_eq!(page.rows[0].line.to_string(), "Bold. (it), no.");
    }

    #[test]
    fn what_hidden_html_holds_is_marked() {
        for source in [
            "a <span style='display:none'>secret</span> plain",
            "<div hidden>\n\nsecret\n\n</div>\n\nplain",
            "a <template> secret\n\nplain",
        ] {
            let page = rendered(source, &[]);
            let spans = || page.rows.iter().flat_map(|row| row.line.spans());
            let style_of = |word| spans().find(|(text, _)| text.contains(word)).unwrap().1;
            let styles = [style_of("secret"), style_of("plain")];
            assert_eq!(styles, [look::UNRENDERED, look::PLAIN], "{source}");
        }
    }

    #[test]
    fn a_flagged_line_starts_a_row() {
        let page = rendered("one\ntwo\nthree\nfour", &[3]);
        assert_eq!(page.rows[page.row_of(3).unwrap()].line.to_string(), "three four");
    }
}
