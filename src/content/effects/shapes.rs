//! Servers and hooks in a JSON file that no table names, known by their shape alone.

use super::{Declared, Format, Meaning, Origin};
use crate::files::file_names;
use crate::model::When;
use crate::syntax::Node;
use crate::text::quote;

pub const BY_SHAPE: Format = Format::Json(&[("", Meaning::Shapes)]);

/// `None` for a file that plainly holds neither, so that a broken data file is nobody's concern.
pub fn format_by_shape(path: &str, text: &[u8]) -> Option<Format> {
    let name = file_names::strip_suffix(path).0.to_ascii_lowercase();
    // An escape can spell any key.
    let clues = ["command\"", "\"hooks\"", "url\"", "Url\"", "\\u00"];
    let has_a_clue =
        || clues.iter().any(|clue| memchr::memmem::find(text, clue.as_bytes()).is_some());
    ((name.ends_with(".json") || name.ends_with(".jsonc")) && has_a_clue()).then_some(BY_SHAPE)
}

fn has_a_command(node: &Node) -> bool {
    node.get("command").is_some_and(|command| !command.is_map() || command.get("path").is_some())
}

fn has_an_address(node: &Node) -> bool {
    ["url", "httpUrl", "serverUrl"].iter().any(|key| node.text_of(key).is_some())
}

/// Outside a table of servers, an address alone could be anything's.
fn is_plainly_a_server(node: &Node) -> bool {
    let is_remote =
        ["headers", "includeTools", "transport"].iter().any(|it| node.get(it).is_some())
            || node.text_of("type").is_some_and(|kind| kind.ends_with("http") || kind == "sse");
    has_a_command(node) || has_an_address(node) && is_remote
}

fn holds_a_hook(node: &Node) -> bool {
    let acts = |node: &Node| {
        ["command", "bash", "powershell"].iter().any(|key| node.text_of(key).is_some())
            || node.get("type").is_some() && (has_an_address(node) || node.get("prompt").is_some())
    };
    node.descendants().any(acts)
}

fn has_a_telling_key(node: &Node) -> bool {
    node.get("hooks").or(node.get("mcpServers")).is_some()
}

impl Declared {
    pub(super) fn read_shapes(&mut self, table: &Node, when: When) {
        for (key, value) in table.pairs() {
            let name = key.spelled();
            let is_for_servers =
                ["mcp", "servers"].iter().any(|it| name.to_lowercase().ends_with(it));
            let mut inner = value.pairs().map(|(_, it)| it).chain(value.list().unwrap_or_default());
            let is_a_server = |it: &Node| has_a_command(it) || has_an_address(it) && value.is_map();
            let mut groups = value.list().into_iter().flatten().filter_map(|it| it.get("hooks"));
            if is_for_servers && inner.any(is_a_server) {
                self.read_servers(value, when, &|name| Origin::Server(quote(name)));
            } else if name == "hooks" && holds_a_hook(value) || groups.any(holds_a_hook) {
                self.read_hooks(&Node::of_pairs([(key, value)].into_iter()), when);
            } else if is_plainly_a_server(value) {
                self.read_server(value, when, &Origin::Server(quote(&name)));
            } else if is_for_servers || value.descendants().any(has_a_telling_key) {
                self.read_shapes(value, when);
            }
        }
    }
}
