//! The pieces of a skill's line in a list, the same in the TUI and in `list`.

use super::marker;
use crate::files::{file_names, paths};
use crate::hosts::Verdict;
use crate::model::{Kind, Severity, Status, Trust};
use crate::resolver::cost::Tokens;
use crate::resolver::{Catalog, Counting, Discovery, Found, Item};
use crate::text::{Line, count, excerpt, look, with_commas};
use std::collections::BTreeMap;

/// The state in one character, so that it reads without colour.
pub fn symbol(item: &Item) -> Line {
    let symbol = match (item.trust, item.needs_review()) {
        (Trust::New, true) => "?",
        (_, true) => "!",
        (Trust::Rejected, _) => "✗",
        _ if item.found.status() == Status::Disabled => "-",
        _ if item.is_unread || item.excuse.is_some() => "~",
        (Trust::Approved, _) => "✓",
        _ => " ",
    };
    Line::new(symbol, look::trust(item.trust, item.needs_review()))
}

/// With its folder's name too where that differs, since two folders can claim one name.
pub fn name(item: &Found) -> Line {
    let name = Line::plain(excerpt(&item.name));
    if !item.is_a_skill() {
        return name;
    }
    let slug = |text: &str| text.to_lowercase().replace(' ', "-");
    match item.labels.first().filter(|label| !slug(&item.name).ends_with(&slug(label))) {
        Some(label) => name.with(format!(" ({label})"), look::FAINT),
        None => name,
    }
}

/// The same under its group's heading, which has said the folder or the plugin already.
pub fn name_in_group(item: &Found) -> Line {
    let inside = paths::relative(&item.first_verdict().source.folder, item.file());
    match item.kind() {
        Kind::Skill => match (&item.first_verdict().source.plugin, item.name.split_once(':')) {
            (Some(_), Some((_, own))) => Line::plain(excerpt(own)),
            _ => name(item),
        },
        Kind::Plugin => name(item).with(" plugin", look::FAINT),
        Kind::Files => Line::new("other files", look::ITALIC),
        _ => Line::plain(excerpt(file_names::strip_suffix(&inside).0)),
    }
}

pub fn trust(item: &Item) -> Line {
    let word = match item.found.subject {
        None => "",
        Some(_) if item.excuse.is_some() => "passed",
        Some(_) if item.is_unread => "unread",
        Some(_) => item.trust.as_str(),
    };
    Line::new(word, look::trust(item.trust, item.needs_review()))
}

/// How many findings there are of the gravest kind. Notes do not count.
pub fn findings(item: &Item) -> Line {
    let gravest = item.findings().first().map(|finding| finding.severity);
    let Some(severity @ (Severity::High | Severity::Medium)) = gravest else {
        return Line::default();
    };
    let number = item.report.count_of(severity);
    let number = if number < 10 { &number.to_string() } else { "+" };
    marker(severity).trimmed().with(number, look::severity(severity))
}

/// What follows the name of a duplicate.
pub fn twin_mark(discovery: &Discovery, item: &Found) -> Line {
    Line::new(if discovery.is_a_duplicate(item) { " =" } else { "" }, look::CAUTION)
}

/// Tokens in every request and on use, or the heads of those columns.
pub fn cost(tokens: Option<Tokens>) -> Line {
    let spell = |tokens| if tokens == 0 { "-".into() } else { with_commas(tokens) };
    let [always, on_use] =
        tokens.map_or(["always".into(), "on use".into()], |it| [it.always, it.on_use].map(spell));
    Line::plain(format!(" {always:>6}")).with(format!(" {on_use:>7}"), look::FAINT)
}

/// Starts the next part of a line.
fn dotted(line: &mut Line) -> &mut Line {
    line.push(if line.is_empty() { "" } else { " · " }, look::FAINT);
    line
}

/// The verdicts of the user's agents, and then the others' in as few words as they take.
pub fn hosts(discovery: &Discovery, item: &Found) -> Line {
    let mut line = Line::default();
    let is_users = |verdict: &&Verdict| discovery.is_in_use(verdict.host) || verdict.host.is_none();
    let (users, others): (Vec<_>, Vec<_>) = item.verdicts.iter().partition(is_users);
    for &verdict @ &Verdict { host, status, .. } in &users {
        let text = format!("{}: {}", verdict.host_name(), status.on_screen());
        dotted(&mut line).push(text, look::status(status));
        if item.verdicts.iter().any(|other| other.host == host && other.status != status) {
            line.push(format!(" as {}", verdict.location(&discovery.env)), look::FAINT);
        }
    }
    let missing = if users.is_empty() { discovery.hosts_that_miss(item) } else { Vec::new() };
    if !missing.is_empty() {
        let ids = Vec::from_iter(missing.iter().map(|host| host.id)).join(", ");
        line.push(format!("{ids}: {}", Status::Unloaded), look::status(Status::Unloaded));
    }
    let mut by_status: BTreeMap<Status, Vec<&str>> = BTreeMap::new();
    for verdict in others {
        let hosts = by_status.entry(verdict.status).or_default();
        if !hosts.contains(&verdict.host_name()) {
            hosts.push(verdict.host_name());
        }
    }
    // Beside the user's own agents, only those matter that could load it.
    let matters = |status| users.is_empty() || status <= Status::Unknown || status == item.status();
    for (status, hosts) in by_status.into_iter().filter(|(status, _)| matters(*status)) {
        let is_known = |host: &&str| discovery.leads_with(Some(host)) || discovery.speaks_of(host);
        let known = Vec::from_iter(hosts.iter().copied().filter(is_known));
        let are_named = !known.is_empty() && (users.is_empty() || hosts.len() == 1);
        let who = if are_named { known.join(", ") } else { count(hosts.len(), "other agent") };
        dotted(&mut line).push(format!("{who}: {}", status.on_screen()), look::FAINT);
    }
    line
}

/// The status with the user's agents, and `*` where some agent's is another that matters: one of
/// the user's, or one that comes nearer to loading it.
pub fn status(discovery: &Discovery, item: &Found) -> Line {
    let status = discovery.leading_status(item);
    let is_nearer_for_others = status != item.status() && !status.loads();
    let mut users = item.verdicts.iter().filter(|verdict| discovery.is_in_use(verdict.host));
    let differ = is_nearer_for_others || users.any(|verdict| verdict.status != status);
    let word = match status {
        Status::Disabled if is_nearer_for_others => Line::new("partly off", look::CAUTION),
        _ if is_nearer_for_others => Line::plain(status.on_screen()),
        _ => Line::new(status.on_screen(), look::status(status)),
    };
    word.with(if differ { "*" } else { "" }, look::CAUTION)
}

/// The list in counts, the most pressing first.
#[derive(Default)]
pub struct Totals {
    pub to_review: usize,
    /// Those that count only with `--all`.
    pub optional: usize,
    /// Those of `to_review` that can be accepted unread.
    pub only_text: usize,
    parts: Vec<Line>,
}

impl Totals {
    pub fn of(catalog: &Catalog) -> Self {
        let discovery = &catalog.discovery;
        let listed = || catalog.items().filter(|item| discovery.is_listed(&item.found));
        let how_many = |is_one: &dyn Fn(&Item) -> bool| listed().filter(|it| is_one(it)).count();
        let to_review = catalog.steps().len();
        let mut parts = vec![match to_review {
            0 => Line::plain("nothing to review"),
            due => Line::new(format!("{due} to review"), look::CAUTION.patch(look::STRONG)),
        }];
        if !discovery.problems.is_empty() {
            parts.push(Line::new(count(discovery.problems.len(), "problem"), look::DANGER));
        }
        let loses = |it: &Verdict| it.status == Status::Shadowed && discovery.is_in_use(it.host);
        for status in [Status::Active, Status::Shadowed, Status::Unloaded] {
            let number = how_many(&|Item { found, .. }| {
                found.status() == status
                    || status == Status::Shadowed && found.verdicts.iter().any(loses)
            });
            if number > 0 || status == Status::Active {
                parts.push(Line::new(format!("{number} {status}"), look::FAINT));
            }
        }
        let duplicates = how_many(&|item| discovery.is_a_duplicate(&item.found));
        parts.extend(
            (duplicates > 0).then(|| Line::new(count(duplicates, "duplicate"), look::FAINT)),
        );

        let optional =
            how_many(&|item| item.ruling(Counting::Unapproved).stops() && !item.needs_review());
        let only_text = catalog.steps().iter().filter(|item| item.can_be_accepted_unread()).count();
        Self { to_review, optional, only_text, parts }
    }

    /// As many whole counts as fit, and always the first.
    pub fn within(&self, width: usize) -> Line {
        let mut line = self.parts.first().cloned().unwrap_or_default();
        for part in self.parts.iter().skip(1) {
            let longer = line.clone().with(" · ", look::FAINT).then(part);
            if longer.width() > width {
                break;
            }
            line = longer;
        }
        line
    }
}
