//! Commands in a markdown body that some hosts run before the model reads the text.

/// Each `` !`command` `` and each fence opened with `!`, with its offset. Hosts look at the raw
/// text, so a code block around the command does not defuse it.
pub fn shell_on_load(text: &str) -> Vec<(usize, &str)> {
    let (mut commands, mut from) = (Vec::new(), 0);
    for at in memchr::memchr_iter(b'!', text.as_bytes()) {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let starts_word =
            before.chars().next_back().is_none_or(|c| c.is_whitespace() || c == super::BOM);
        let fence = || ["```", "~~~"].into_iter().find(|fence| before.ends_with(fence));
        let command = match after.strip_prefix('`') {
            _ if at < from => continue,
            Some(rest) if starts_word => rest.split_once('`').map(|(command, _)| command),
            _ => fence().and_then(|fence| after.split(fence).next()),
        };
        if let Some(command) = command.filter(|command| !command.trim().is_empty()) {
            from = at + command.len();
            commands.push((at, command));
        }
    }
    commands
}
