//! What `?` says: the few keys of a review first, and only the words that are on this screen.

use crate::model::Status;
use crate::pages::Page;
use crate::resolver::Discovery;
use crate::text::{Line, look};
use crate::tui::keymap::{BINDINGS, Group};
use std::collections::BTreeSet;

const MARKS: [(&str, &str); 6] = [
    ("? !", "To review: new; changed, or rejected and still there"),
    ("✓ ~", "Approved; accepted unread, or passed"),
    ("✗ -", "Rejected; disabled"),
    ("▲ △", "High and medium findings: reasons to look twice"),
    ("*", "Agents differ about it, and 5 shows how"),
    ("=", "A duplicate: an agent loads its name or its text twice"),
];

const FILTERS: [(&str, &str); 4] = [
    ("is:", "new, changed, passed, duplicate, cut, or a status"),
    ("kind:", "skill, settings, instructions, plugin, and so on"),
    ("has:", "runs, allows, high, medium"),
    ("text:", "A word in one of its files"),
];

fn meaning(status: Status) -> &'static str {
    match status {
        Status::Active => "The agent loads it",
        Status::Manual => "It loads only when it is called for",
        Status::Pending => "It awaits its first approval",
        Status::Blocked => "Its hash differs from the agent's ledger",
        Status::Untrusted => "It loads once you tell the agent to trust this folder",
        Status::Shadowed => "Another copy wins",
        Status::Disabled => "Switched off; if partly off, only for your own agents",
        Status::Invalid => "The agent refuses it",
        Status::OverBudget => "Past the agent's cap on size",
        Status::Filtered => "Not for this provider",
        Status::Unloaded => "Your agent does not look there",
        Status::Unknown => "It could not be read, and may load",
    }
}

pub fn page(discovery: &Discovery, width: usize) -> Page {
    let mut page = Page::new(width);
    let mut section = |title: &str, rows: Vec<(&str, &str)>| {
        if !rows.is_empty() && !page.rows.is_empty() {
            page.gap();
            page.title(title);
        }
        for (key, text) in rows {
            page.hang(&Line::new(key, look::HEADING).padded(12), Line::plain(text));
        }
    };
    let keys = |is_wanted: &dyn Fn(Group) -> bool| {
        let wanted = BINDINGS.iter().filter(|binding| is_wanted(binding.group));
        wanted.map(|binding| (binding.label, binding.help)).collect()
    };
    let is_among_the_rest = |group| match group {
        Group::For(hosts) => hosts.iter().any(|host| discovery.speaks_of(host)),
        group => group == Group::More,
    };
    let listed = discovery.found.iter().filter(|found| discovery.is_listed(found));
    let statuses = BTreeSet::from_iter(listed.flat_map(|found| {
        let users = found.verdicts.iter().filter(|verdict| discovery.is_in_use(verdict.host));
        users.map(|verdict| verdict.status).chain([discovery.leading_status(found)])
    }));
    section("", keys(&|group| group == Group::First));
    section("Marks", MARKS.into());
    section("Statuses", statuses.iter().map(|it| (it.on_screen(), meaning(*it))).collect());
    section("More keys", keys(&is_among_the_rest));
    section("Filters", FILTERS.into());
    page
}
