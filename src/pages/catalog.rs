//! Pages about the catalog rather than one skill.

use super::Page;
use super::page::source_lines;
use crate::hosts::Prompt;
use crate::model::Problem;
use crate::resolver::{Catalog, Discovery, Found};
use crate::text::{count, excerpt, look, mask, quote};
use std::path::Path;

const SKILL_FOLDERS: [&str; 5] = ["skills", "commands", "plugins", "cache", "extensions"];

pub fn nothing_found(discovery: &Discovery, width: usize) -> Page {
    let Discovery { env, asked, options, .. } = discovery;
    let mut page = Page::new(width);
    let others = options.host.as_ref().map(|id| format!(" for {id}; other agents may have some"));
    let others = others.unwrap_or_default();
    page.title(format!("No skills found{others}. `skillvet --demo` opens an example."));
    page.gap();
    let mut places = Vec::new();
    if asked.listed.iter().any(|(folder, _)| folder == env.project()) {
        places.push(format!("all of {}", env.tilde(env.project())));
    }
    let holds_skills = |path: &Path| SKILL_FOLDERS.iter().any(|name| path.ends_with(name));
    places.extend(asked.paths.iter().filter(|path| holds_skills(path)).map(|path| env.short(path)));
    page.plain(format!("Looked in: {}", places.join(", ")));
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
    page.title(discovery.env.short(folder));
    page.say(counts, look::FAINT);
    for item in items.iter().take(500) {
        page.gap();
        page.say(excerpt(&item.name), look::ACCENT);
        page.plain(quote(&item.first_verdict().description));
    }
    page
}

pub fn problem(discovery: &Discovery, problem: &Problem, width: usize) -> Page {
    let mut page = Page::new(width);
    page.title(discovery.env.short(&problem.path));
    page.say(&problem.message, look::DANGER);
    page.gap();
    page.plain("The list may be wrong because of it, so `check` and `run` fail.");
    page.plain(format!("Next: {}.", problem.advice));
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
            page.line(line);
        }
    }
}

/// What the model receives, from each host whose text we can reproduce.
pub fn prompts(discovery: &Discovery, width: usize) -> Page {
    let mut page = Page::new(width);
    let answers = discovery.answers.iter();
    let mut prompts: Vec<_> =
        answers.filter_map(|(host, answer)| Some((*host, answer.prompt.as_ref()?))).collect();
    prompts
        .sort_by_key(|(host, prompt)| (prompt.text.is_empty(), !discovery.is_in_use(Some(host))));
    if prompts.is_empty() {
        page.plain("This agent's prompt is not reproduced; its active skills are in the list.");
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
