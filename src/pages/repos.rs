//! One repository as a row, the same in `repos` and on its screen.

use crate::files::{Env, path_text, tree};
use crate::model::{Kind, Scope, Trust, When};
use crate::resolver::gate::Owner;
use crate::resolver::{Catalog, Item, distinct};
use crate::text::{Line, count, excerpt, look, some_of};
use serde::Serialize;
use std::path::{Path, PathBuf};

#[derive(Default, Serialize)]
pub struct Repo {
    #[serde(skip)]
    pub root: PathBuf,
    path: String,
    needs_review: usize,
    /// How many of its items run or connect to something without being asked.
    runs: usize,
    following: bool,
    pub items: Vec<RepoItem>,
    /// Why the numbers may be wrong.
    pub problem: Option<String>,
    #[serde(skip)]
    pub is_gone: bool,
}

#[derive(Serialize)]
pub struct RepoItem {
    kind: Kind,
    name: String,
    path: String,
    trust: Trust,
}

/// A plugin of the user's is the repository's too, if that is what enables it.
fn is_the_repos(item: &Item) -> bool {
    item.found.scope() == Scope::Project
        || item.found.owner == Owner::Stranger && item.kind() == Kind::Plugin
}

fn runs_by_itself(Item { found, report, .. }: &Item) -> bool {
    let mut effects = report.effects.iter().filter(|effect| !found.is_refused(effect));
    !found.is_switched_off()
        && !found.is_outside_agent_folders()
        && effects.any(|it| it.runs_or_connects() && it.when != When::Use)
}

impl Repo {
    fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), path: path_text(root), ..Self::default() }
    }

    pub fn of(root: &Path, catalog: &Catalog, matching: Vec<&Item>) -> Self {
        let how_many = |is_one: fn(&Item) -> bool| {
            catalog.items().filter(|it| is_the_repos(it) && is_one(it)).count()
        };
        let describe = |item: &Item| RepoItem {
            kind: item.kind(),
            name: item.name().to_owned(),
            path: path_text(
                item.found.first_verdict().path.as_deref().unwrap_or(item.found.file()),
            ),
            trust: item.trust,
        };
        let env = &catalog.discovery.env;
        Self {
            needs_review: how_many(Item::needs_review),
            runs: how_many(runs_by_itself),
            following: catalog.discovery.decisions.followed_in(env).is_some(),
            items: matching.into_iter().filter(|item| is_the_repos(item)).map(describe).collect(),
            problem: catalog
                .problems()
                .first()
                .map(|it| format!("{}: {}", env.short(&it.path), it.message)),
            ..Self::at(root)
        }
    }

    pub fn unreadable(root: &Path, error: &std::io::Error) -> Self {
        let is_gone = tree::is_absent(error);
        let problem =
            if is_gone { "It is gone.".into() } else { format!("It could not be read: {error}.") };
        Self { problem: Some(problem), is_gone, ..Self::at(root) }
    }

    fn state(&self) -> Line {
        let review = match self.needs_review {
            0 if self.problem.is_some() => Line::default(),
            0 => Line::new("nothing to review", look::FAINT),
            due => Line::new(format!("{due} to review"), look::CAUTION),
        };
        let runs = match self.runs {
            0 => String::new(),
            1 => "1 runs by itself".into(),
            many => format!("{many} run by themselves"),
        };
        let following = if self.following { "following" } else { "" };
        let line = review
            .padded(19)
            .then(&Line::plain(runs).padded(22))
            .with(following, look::GOOD)
            .trimmed();
        match &self.problem {
            Some(problem) if line.is_empty() => Line::new(problem, look::DANGER),
            Some(problem) => line.with(format!("  {problem}"), look::DANGER),
            None => line,
        }
    }
}

/// The lines of each repository: its row, and under a filter the names of what matched.
pub fn rows(env: &Env, repos: &[Repo], is_filtered: bool, width: usize) -> Vec<Vec<Line>> {
    let place = |repo: &Repo| Line::new(env.tilde(&repo.root), look::STRONG);
    let widest = repos.iter().map(|repo| place(repo).width()).max().unwrap_or(0);
    let column = widest.min(width.saturating_sub(52).max(20));
    let lines = |repo: &Repo| {
        let row = place(repo).cut_start(column).padded(column + 2).then(&repo.state());
        let names = distinct(repo.items.iter().map(|item| excerpt(&item.name)));
        let names = Line::new(format!("  {}", some_of(&names, 20)), look::ACCENT);
        [row].into_iter().chain((is_filtered && !repo.items.is_empty()).then_some(names)).collect()
    };
    repos.iter().map(lines).collect()
}

/// Such as `12 repos · 3 to review`.
pub fn totals(repos: &[Repo]) -> String {
    let due = repos.iter().filter(|repo| repo.needs_review > 0).count();
    format!("{} · {due} to review", count(repos.len(), "repo"))
}
