//! Pages about the catalog rather than one skill.

use super::Page;
use super::page::source_lines;
use crate::hosts::Prompt;
use crate::model::Problem;
use crate::resolver::{Catalog, Discovery, Found};
use crate::text::{Line, count, look, mask, quote};
use std::path::Path;

pub fn nothing_found(discovery: &Discovery, width: usize) -> Page {
    let mut page = Page::new(width);
    let others = discovery
        .options
        .host
        .as_ref()
        .map_or(String::new(), |host| format!(" for {host}; other agents may have some"));
    page.say(format!("No skills found{others}. `skillvet --demo` opens an example."), look::STRONG);
    page.gap();
    let holds_skills = |path: &&std::path::PathBuf| {
        ["skills", "commands", "plugins", "cache", "extensions"]
            .iter()
            .any(|name| path.ends_with(name))
    };
    let folders: Vec<String> = discovery
        .asked
        .paths
        .iter()
        .filter(holds_skills)
        .map(|path| discovery.env.short(path))
        .collect();
    let root = discovery.env.project();
    let was_searched = discovery.asked.listed.iter().any(|(folder, _)| folder == root);
    let searched = was_searched.then(|| format!("all of {}", discovery.env.tilde(root)));
    let places: Vec<String> = searched.into_iter().chain(folders).collect();
    page.say(format!("Looked in: {}", places.join(", ")), look::PLAIN);
    page
}

/// How many need review is known only with a `catalog`.
pub fn folder(
    discovery: &Discovery,
    catalog: Option<&Catalog>,
    folder: &Path,
    width: usize,
) -> Page {
    let mut page = Page::new(width);
    let is_inside = |found: &Found| found.first_verdict().source.folder == folder;
    let items: Vec<_> = discovery.found.iter().filter(|found| is_inside(found)).collect();
    let mut counts = count(items.len(), "item");
    if let Some(catalog) = catalog {
        let due = catalog.items().filter(|item| is_inside(&item.found) && item.needs_review());
        counts += &format!(", {} to review", due.count());
    }
    page.say(discovery.env.short(folder), look::STRONG);
    page.say(counts, look::FAINT);
    for item in items.iter().take(500) {
        page.gap();
        page.say(crate::text::excerpt(&item.name), look::ACCENT);
        page.say(quote(&item.first_verdict().description), look::PLAIN);
    }
    page
}

pub fn problem(discovery: &Discovery, problem: &Problem, width: usize) -> Page {
    let mut page = Page::new(width);
    page.say(discovery.env.short(&problem.path), look::STRONG);
    page.say(&problem.message, look::DANGER);
    page.gap();
    page.say("The list may be wrong because of it, so `check` and `run` fail.", look::PLAIN);
    page.say(format!("Next: {}.", problem.advice), look::PLAIN);
    page
}

impl Prompt {
    /// The channel, and how much of the budget is used.
    pub fn caption(&self) -> String {
        let budget = self.budget.map_or_else(
            || format!("{} bytes, with no cap", self.text.len()),
            |(used, cap)| format!("{used} of {cap} bytes of the budget used"),
        );
        [&[format!("Channel: {}. {budget}.", self.channel)], &self.caveats[..]].concat().join(" ")
    }

    pub fn write(&self, page: &mut Page) {
        for (_, line) in source_lines(&mask(&self.text), 1, look::PLAIN) {
            page.hang(&Line::default(), line);
        }
    }
}

/// What the model receives, from each host whose text we can reproduce.
pub fn prompts(discovery: &Discovery, width: usize) -> Page {
    let mut page = Page::new(width);
    let mut prompts: Vec<_> = discovery
        .answers
        .iter()
        .filter_map(|(host, answer)| Some((*host, answer.prompt.as_ref()?)))
        .collect();
    prompts
        .sort_by_key(|(host, prompt)| (prompt.text.is_empty(), !discovery.is_in_use(Some(host))));
    if prompts.is_empty() {
        page.say(
            "This agent's prompt is not reproduced; its active skills are in the list.",
            look::PLAIN,
        );
    }
    for (host, prompt) in prompts {
        page.rule(host);
        page.say(prompt.caption(), look::ACCENT);
        page.gap();
        if prompt.text.is_empty() {
            page.say("Nothing.", look::FAINT);
        }
        prompt.write(&mut page);
    }
    page
}
