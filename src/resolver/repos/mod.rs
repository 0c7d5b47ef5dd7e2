//! Many repositories at once. The store and the user's skills are read once, and each repository
//! is resolved without the latter unless they could change its answer.

pub mod find;

use super::{Catalog, Ignored, Item, Options, ReadOnce, discover, discover_in, inspect};
use crate::files::{Env, Tree, path_text};
use crate::git::aside::with_lost_copies;
use crate::model::{EffectKind, Kind, Scope};
use crate::store::store_file;
use anyhow::{Context, Result, bail};
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Reader {
    env: Env,
    /// The first leaves the user's folders unread.
    options: [Options; 2],
    users_names: HashSet<String>,
    users_files: Vec<PathBuf>,
}

impl Reader {
    pub fn new(env: &Env, options: &Options) -> Result<Self> {
        let users =
            discover(&env.moved_to(&env.home).context("cannot open the home folder")?, options);
        if let Some(problem) = users.problems.iter().find(|it| it.path == store_file(env)) {
            bail!("{}: {}", path_text(&problem.path), problem.message);
        }
        let verdicts = users.found.iter().flat_map(|found| &found.verdicts);
        let verdicts = verdicts.filter(|it| matches!(it.scope(), Scope::User | Scope::System));
        let folders = BTreeSet::from_iter(verdicts.clone().map(|it| it.source.folder.clone()));
        let options = [Vec::from_iter(folders), Vec::new()].map(|users_folders| {
            let once = ReadOnce { decisions: users.decisions.clone(), users_folders };
            Options {
                read_once: Some(once.into()),
                is_a_check: true,
                ..options.with(Ignored::Skip)
            }
        });
        let users_names = verdicts.clone().map(|verdict| verdict.name.clone()).collect();
        let users_files = verdicts.map(|verdict| verdict.file.clone()).collect();
        Ok(Self { env: env.clone(), options, users_names, users_files })
    }

    pub fn read(&self, root: &Path) -> std::io::Result<Catalog> {
        Tree::disk().list(root, |_| false)?;
        let env = self.env.moved_to(root)?;
        let resolve = |options| {
            let discovery =
                discover_in(with_lost_copies(Tree::for_one_check(), &env), &env, options);
            Catalog::new(discovery, |tree, subject| Arc::new(inspect(tree, subject, |_, _| {})))
        };
        let [without_the_users, whole] = &self.options;
        // As with a repository of dotfiles.
        if self.users_files.iter().any(|file| file.starts_with(&env.root)) {
            return Ok(resolve(whole));
        }
        let catalog = resolve(without_the_users);
        let needs_the_users = catalog.items().any(|item| self.concerns_the_users(item));
        Ok(if needs_the_users { resolve(whole) } else { catalog })
    }

    /// It shares a name with one of the user's skills, may switch one of them or a plugin, or would
    /// not have passed if it pushed one out of a budget.
    fn concerns_the_users(&self, item: &Item) -> bool {
        let loads = || item.report.effects.iter().any(|effect| effect.kind == EffectKind::Loads);
        let may_displace = item.kind() == Kind::Settings && loads()
            || item.found.is_a_skill() && item.excuse.is_some();
        may_displace && !self.users_names.is_empty()
            || item.verdicts().iter().any(|verdict| self.users_names.contains(&verdict.name))
    }
}
