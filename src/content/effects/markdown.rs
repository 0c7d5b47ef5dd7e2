//! Markdown that acts: imports, a header with hooks or servers, and shell commands on load.

use super::{Base, Declared, Format, Keys, Meaning, Mention, Origin, Role};
use crate::files::MARKUP_CHARACTERS;
use crate::model::When;
use crate::syntax::frontmatter::shell_on_load;
use crate::syntax::{BOM, Header};
use crate::text::LineIndex;
use anyhow::{Result, bail};
use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

/// What the header of a skill, a subagent or a command can declare, in any host.
const HEADER: Keys = &[
    ("hooks", Meaning::Hooks),
    ("mcpServers mcp_servers mcp-servers", Meaning::Servers),
    ("allowed-tools permission", Meaning::Tools),
    ("permissionMode", PERMISSION_MODE),
    ("agent_card_url", Meaning::Connects),
    ("initialPrompt inherit_claude_config", Meaning::Loads),
    ("*", Meaning::Inert),
];
const PERMISSION_MODE: Meaning =
    Meaning::Mode { loose: "acceptEdits dontAsk auto", unguarded: "bypassPermissions" };

/// Every `@path` that Claude Code or Gemini CLI would take for an import.
pub fn imports(text: &str) -> Vec<Mention> {
    if !text.contains('@') {
        return Vec::new();
    }
    let mut prose = outside_backticks(text);
    // Past the limit there is no parse to tell code from prose, so all of it counts.
    let markup = text.bytes().filter(|byte| !byte.is_ascii_alphanumeric() && *byte != b' ').count();
    prose += &match markup > MARKUP_CHARACTERS {
        true => text.replace(['*', '[', ']'], " "),
        false => outside_code(text),
    };
    let prose = prose.replace("\\ ", "\0");
    let words = prose.split_whitespace().map(|word| word.trim_start_matches(BOM));
    let paths = words.filter_map(|word| word.strip_prefix('@'));
    // Claude Code drops a `#fragment`.
    let spellings = paths.flat_map(|path| [path, path.split('#').next().unwrap_or(path)]);
    let paths = spellings.filter(|path| (1..4096).contains(&path.len()));
    let import = |path| Mention { role: Role::Import, base: Base::File, path };
    paths.map(|path| import(path.replace('\0', " "))).collect()
}

/// Gemini CLI pairs runs of backticks by their text alone, and not as markdown does.
fn outside_backticks(mut text: &str) -> String {
    let mut prose = String::new();
    while let Some(start) = text.find('`') {
        let run = text[start..].bytes().take_while(|byte| *byte == b'`').take(64).count();
        let closed = (1..=run).rev().find_map(|length| {
            let after = start + length;
            Some(after + text[after..].find(&text[start..after])? + length)
        });
        let Some(end) = closed else { break };
        prose.extend([&text[..start], "`"]);
        text = &text[end..];
    }
    prose + text + "\n"
}

fn outside_code(text: &str) -> String {
    let (mut prose, mut is_in_code) = (String::new(), false);
    for event in TextMergeStream::new(Parser::new(text)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(text) if !is_in_code => prose.extend([&text, "\n"]),
            _ => {}
        }
    }
    prose
}

impl Declared {
    pub(super) fn read_markdown(&mut self, text: &str, format: Format) -> Result<()> {
        let header = Header::read(text);
        if let Some(limit) = header.past_limit {
            bail!(limit);
        }
        self.read_keys(&header.fields, HEADER, When::Use);
        if format != Format::Command {
            self.read_limits_of_a_subagent(&header.fields);
        }
        // Hosts that merge YAML keys get these too.
        for (_, merged) in header.fields.pairs().filter(|(key, _)| key.text() == Some("<<")) {
            for table in merged.descendants().filter(|node| node.is_map()) {
                self.read_keys(table, HEADER, When::Use);
            }
        }
        // Gemini CLI runs a remote agent's credential that starts with `!`.
        for node in header.fields.all_below("auth") {
            if let Some(command) = node.text().and_then(|text| text.strip_prefix('!')) {
                self.runs_line(When::Use, node.line, &Origin::named("credential"), command);
            }
        }
        let commands = if format == Format::Command { shell_on_load(text) } else { Vec::new() };
        if !commands.is_empty() {
            let lines = LineIndex::new(text);
            for (at, command) in commands {
                self.runs_line(When::Use, lines.line_at(at), &Origin::ShellOnLoad, command.trim());
            }
        }
        Ok(())
    }
}
