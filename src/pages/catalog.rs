//! Pages about the catalog rather than one skill.

use super::Page;
use super::page::source_lines;
use crate::hosts::{self, Host, HostAnswer, Prompt};
use crate::model::Problem;
use crate::resolver::{Catalog, Discovery, Found};
use crate::text::{count, excerpt, look, mask, quote};
use std::path::Path;
use std::sync::Arc;

const SKILL_FOLDERS: [&str; 5] = ["skills", "commands", "plugins", "cache", "extensions"];

pub fn nothing_found(discovery: &Discovery, width: usize) -> Page {
    let Discovery { env, asked, options, .. } = discovery;
    let mut page = Page::new(width);
    let others = options.host.as_ref().map(|id| format!(" for {id}; other agents may load more"));
    let others = others.unwrap_or_default();
    page.title(format!(
        "Nothing for an agent to load was found{others}. `skillvet --demo` opens an example."
    ));
    page.gap();
    let mut places = Vec::new();
    if asked.listed.iter().any(|(folder, _)| folder == env.project()) {
        places.push(format!("all of {}", env.tilde(env.project())));
    }
    let holds_skills = |path: &Path| SKILL_FOLDERS.iter().any(|name| path.ends_with(name));
    let folders = asked.paths.iter().filter(|path| holds_skills(path)).map(|path| env.short(path));
    match options.host {
        Some(_) => places.extend(folders),
        None => places.push("the folders above it, and each agent's folder in your home".into()),
    }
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
    if problem.is_half_there {
        page.warn(&problem.message);
        return page;
    }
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

/// What the model receives from each of the user's agents, or why that is not shown.
pub fn prompts(discovery: &Discovery, width: usize) -> Page {
    let mut page = Page::new(width);
    let matters = |(id, answer): &&(&str, Arc<HostAnswer>)| {
        discovery.is_in_use(Some(id)) || answer.prompt.is_some() && discovery.speaks_of(id)
    };
    let mut users = Vec::from_iter(discovery.answers.iter().filter(matters));
    users.sort_by_key(|(_, answer)| answer.prompt.as_ref().is_none_or(|it| it.text.is_empty()));
    if users.is_empty() {
        page.plain(
            "No agent seems to be installed, so there is no prompt to show. h picks an agent.",
        );
    }
    for (id, answer) in users {
        page.rule(id);
        let Some(prompt) = &answer.prompt else {
            let name = hosts::by_id(id).map_or(*id, Host::title);
            page.plain(format!("The prompt of {name} is not reproduced, since most of it is the agent's own. Its active skills are in the list, and S sorts them by cost."));
            continue;
        };
        page.say(prompt.caption(), look::ACCENT);
        page.gap();
        if prompt.text.is_empty() {
            page.say("Nothing.", look::FAINT);
        }
        prompt.write(&mut page);
    }
    page
}
