//! `repos`: one row for each repository.

use super::args::Repos;
use super::json_forms::SCHEMA;
use super::{FINE, Invocation, Output, killed_by};
use crate::files::{Tree, path_text};
use crate::pages::repos::{Repo, rows, totals};
use crate::resolver::repos::{Reader, find};
use crate::store::{Decisions, store_file};
use crate::tui::{self, Ending, Purpose, Session};
use anyhow::{Context, Result};
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

impl Invocation {
    pub(super) fn repos(&mut self, Repos { folder, filter, json }: Repos) -> Result<u8> {
        let (roots, filter) = (self.roots(folder.as_deref())?, filter.as_deref());
        let mut repos = read_all(&Reader::new(&self.env, &self.options)?, &roots, filter)?;
        // What could not be read may hold a match.
        repos.retain(|it| {
            filter.is_none() || !it.items.is_empty() || it.problem.is_some() && !it.is_gone
        });
        if json {
            self.out.json(&json!({"schema": SCHEMA, "repos": repos}))?;
        } else if repos.is_empty() {
            self.out.say(match (roots.is_empty(), folder) {
                (false, _) => "Nothing matches in any repository.",
                (true, Some(_)) => "There is no git repository in that folder.",
                (true, None) => "You have decided in no repository yet; `skillvet repos DIR` lists those under a folder.",
            })?;
        } else if self.is_at_a_terminal() {
            return self.browse_repos(repos, filter);
        } else {
            let lines = rows(&self.env, &repos, filter.is_some(), self.out.width());
            lines.iter().flatten().try_for_each(|line| self.out.line(line))?;
        }
        Ok(FINE)
    }

    fn roots(&self, folder: Option<&Path>) -> Result<Vec<PathBuf>> {
        let (env, disk) = (&self.env, Tree::disk());
        let roots = match folder {
            Some(folder) => {
                let search = || find::below(&env.moved_to(folder)?.cwd);
                search().with_context(|| format!("cannot search {}", path_text(folder)))?
            }
            None => {
                let cause = || format!("cannot read {}", path_text(store_file(env)));
                find::decided_in(env, &Decisions::read(&disk, env).with_context(cause)?)
            }
        };
        Ok(roots.into_iter().collect())
    }

    fn browse_repos(&self, mut repos: Vec<Repo>, filter: Option<&str>) -> Result<u8> {
        let (mut session, mut cursor) = (Session::open()?, 0);
        loop {
            let lines = |width| rows(&self.env, &repos, filter.is_some(), width);
            match session.choose_a_repo(&totals(&repos), lines, &mut cursor)? {
                Some(Ending::Signal(number)) => return Ok(killed_by(number)),
                Some(_) => return Ok(FINE),
                None => {}
            }
            let root = repos[cursor].root.clone();
            if let Ok(env) = self.env.moved_to(&root)
                && let Ending::Signal(number) =
                    session.show(&env, &self.options, Purpose::Browse)?
            {
                return Ok(killed_by(number));
            }
            repos[cursor] = read_one(&Reader::new(&self.env, &self.options)?, &root, filter);
        }
    }
}

fn read_one(reader: &Reader, root: &Path, filter: Option<&str>) -> Repo {
    match reader.read(root) {
        Ok(catalog) => {
            Repo::of(root, &catalog, tui::matching(&catalog, filter.unwrap_or_default()))
        }
        Err(error) => Repo::unreadable(root, &error),
    }
}

/// Each worker has a pool to itself. In a shared one, a worker that waits within one repository
/// would start the next on top of it, and the stack would grow with their number.
fn read_all(reader: &Reader, roots: &[PathBuf], filter: Option<&str>) -> Result<Vec<Repo>> {
    let workers = rayon::current_num_threads().min(roots.len());
    let threads = rayon::current_num_threads() / workers.max(1);
    let pools = (0..workers).map(|_| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
    let pools: Vec<_> = pools.collect::<Result<_, _>>()?;
    let (next, (sender, finished)) = (&AtomicUsize::new(0), mpsc::channel());
    let mut repos = Vec::new();
    std::thread::scope(|scope| {
        for (pool, sender) in pools.iter().zip(std::iter::repeat_n(sender, workers)) {
            scope.spawn(move || {
                while let Some(root) = roots.get(next.fetch_add(1, Ordering::Relaxed)) {
                    _ = sender.send(pool.install(|| read_one(reader, root, filter)));
                }
            });
        }
        let mut errors = Output::stderr();
        for repo in finished {
            repos.push(repo);
            if errors.is_terminal {
                let progress = format!("checking {} of {}…", repos.len(), roots.len());
                let progress = if repos.len() < roots.len() { &progress } else { "" };
                // Progress that cannot be shown is no reason to stop.
                _ = write!(errors.raw(), "\r{progress}\x1b[K").and_then(|()| errors.flush());
            }
        }
    });
    repos.sort_by(|a, b| a.root.cmp(&b.root));
    Ok(repos)
}
