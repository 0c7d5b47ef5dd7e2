//! What hosts need to know of a markdown file, small enough to keep for thousands of them.

use super::at_signs::after_at_signs;
use super::{BOM, Header, is_exact_fence, lines, shell_on_load, yaml};
use crate::files::{FRONTMATTER_BYTES, MARKDOWN_BYTES, Tree, path_text, tree};
use bstr::ByteSlice;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::io;
use std::path::Path;

#[derive(Debug, Default)]
pub struct Doc {
    pub unreadable: Option<Unreadable>,
    /// The file from its start to the first fence that every host accepts as closing.
    pub head: String,
    pub header: Header,
    /// The first line of the body that is not blank.
    pub first_line: String,
    /// Without a description: the first three lines that are neither blank nor headings.
    pub opening: String,
    /// The commands that its body runs when it loads.
    pub commands: Vec<String>,
    /// Each word of its body that starts with `@`, without that. It may name a file to take in.
    pub after_at_signs: BTreeSet<String>,
    /// In bytes.
    pub size: usize,
    pub body: Body,
    pub is_utf8: bool,
    pub is_utf16: bool,
}

/// The text after the header, without its line ends' `\r` and the blank space around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Body {
    pub bytes: usize,
    /// It only finds copies, and no trust rests on it.
    hash: u64,
}

impl Body {
    fn of(text: &str) -> Self {
        let text = text.trim();
        let text = if text.contains('\r') { &text.replace('\r', "") } else { text };
        Self { bytes: text.len(), hash: foldhash::quality::FixedState::default().hash_one(text) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unreadable {
    /// A clause such as "it is larger than the limit of 8 MiB".
    pub cause: String,
    /// A link to nothing, which no host can load either.
    pub dangling: bool,
    /// A slip of the user's, such as a merge conflict left in the file.
    pub is_a_slip: bool,
}

impl Unreadable {
    pub fn because(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), dangling: false, is_a_slip: false }
    }

    pub fn of_file(tree: &Tree, path: &Path, error: &io::Error) -> Self {
        let link = path.ancestors().take(2).find_map(|path| tree.link_target(path));
        match link {
            Some(target) if tree::is_absent(error) => Self {
                dangling: true,
                ..Self::because(format!("its link to {} leads nowhere", path_text(target)))
            },
            _ => Self::because(error),
        }
    }

    pub fn reason(&self) -> String {
        format!("Could not be checked: {}.", self.cause)
    }
}

/// Only names the encoding for a message: no host decodes markdown in it, so neither do we.
pub fn looks_utf16(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [(1..), 0, (1..), 0, ..] | [0, (1..), 0, (1..), ..]
    )
}

impl Doc {
    pub fn read(tree: &Tree, path: &Path) -> Self {
        match tree.read(path, MARKDOWN_BYTES) {
            Ok(bytes) => Self::of(&bytes),
            Err(error) => Self::failed(Unreadable::of_file(tree, path, &error)),
        }
    }

    pub fn failed(unreadable: Unreadable) -> Self {
        Self { unreadable: Some(unreadable), ..Self::default() }
    }

    pub fn of(bytes: &[u8]) -> Self {
        const LONGEST_FIRST_LINE: usize = 1024;
        let text = bytes.to_str_lossy();
        let header = Header::read(&text);
        let fence = header.yaml.as_ref().map_or(0, |yaml| yaml.start);
        let exact_end = header.yaml.as_ref().and_then(|_| {
            let closing = |(at, line): &(usize, &str)| {
                is_exact_fence(line) && text[..fence + at].ends_with('\n')
            };
            lines(&text[fence..]).find(closing).map(|(at, line)| fence + at + line.len())
        });
        // Where the fences are doubtful, hosts differ on where the header ends.
        let has_doubtful_fences =
            header.unclosed || text.trim_start().starts_with("---") && header.yaml.is_none();
        let doubtful_end = has_doubtful_fences.then_some(text.len().min(FRONTMATTER_BYTES));
        let end = exact_end.or(doubtful_end).unwrap_or(header.body);
        let is_too_long = end > fence + FRONTMATTER_BYTES + 8;
        let past_limit = header.past_limit.clone().or_else(|| is_too_long.then(yaml::too_long));
        let head = if past_limit.is_some() { "" } else { &text[..text.floor_char_boundary(end)] };
        let body = &text[header.body..];
        let filled = || lines(body).map(|(_, line)| line.trim()).filter(|line| !line.is_empty());
        let wanted = if header.fields.get("description").is_some() { 0 } else { 3 };
        let prose = filled().filter(|line| !line.starts_with('#')).take(wanted);
        let opening = prose.flat_map(|line| [" ", line]).skip(1).flat_map(str::chars);
        let first_line = filled().next().unwrap_or_default().chars();
        Self {
            unreadable: past_limit.map(Unreadable::because),
            head: head.to_owned(),
            opening: opening.take(LONGEST_FIRST_LINE).collect(),
            first_line: first_line.take(LONGEST_FIRST_LINE).collect(),
            commands: shell_on_load(&text).into_iter().map(|(_, line)| line.to_owned()).collect(),
            after_at_signs: after_at_signs(body),
            size: bytes.len(),
            body: Body::of(body),
            is_utf8: matches!(text, Cow::Borrowed(_)),
            is_utf16: looks_utf16(bytes),
            header,
        }
    }

    pub fn field(&self, key: &str) -> Option<&str> {
        self.header.fields.text_of(key)
    }

    /// Why a host that wants UTF-8 with a header on the first line finds none.
    pub fn why_headerless(&self) -> &'static str {
        if self.is_utf16 {
            "it is saved as UTF-16; save it as UTF-8"
        } else if self.header.unclosed {
            "its frontmatter has no closing `---` line"
        } else if self.header.yaml.is_none() {
            "it has no frontmatter"
        } else if self.header.after_blank_line {
            "a blank line comes before its frontmatter"
        } else if self.head.starts_with(BOM) {
            "it starts with a byte order mark (BOM); save it without one"
        } else if !self.head.contains('\n') {
            "its lines end in a lone CR; save it with LF or CRLF"
        } else {
            "a `---` line of its frontmatter has white space after it"
        }
    }

    /// Why a host that reads strict UTF-8 cannot read the file.
    pub fn why_undecodable(&self) -> Option<&'static str> {
        if self.is_utf16 {
            return Some(self.why_headerless());
        }
        (!self.is_utf8).then_some("it is not valid UTF-8; save it as UTF-8")
    }
}
