//! Finds commits: by name, and where a branch started. Each error says what to fetch.

use super::{GitFolders, jj, refs};
use crate::files::{Env, Tree, path_text};
use crate::text::shell_word;
use anyhow::{Context, Result, anyhow, bail};
use gix::remote::Direction;
use gix::{ObjectId, Repository};
use std::path::Path;

const FETCH_ALL_HISTORY: &str = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`";

pub struct History {
    pub(super) repository: Repository,
    pub(super) folders: GitFolders,
    disk: Tree,
}

/// Splits `main~2` into `main` and `~2`.
fn name_and_steps(revision: &str) -> (&str, &str) {
    revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()))
}

impl History {
    pub fn of_the_project(env: &Env) -> Result<Self> {
        jj::ensure_git_knows_the_workspace(env)?;
        Self::open(env.project())
    }

    /// No variable, and no config but the repository's own, has a say.
    pub(super) fn open(checkout: &Path) -> Result<Self> {
        let (disk, name) = (Tree::disk(), path_text(checkout));
        let folders = GitFolders::of(&disk, checkout)
            .with_context(|| format!("this needs a git repository, and {name} is none"))?;
        let options = gix::open::Options::isolated().open_path_as_is(true);
        let repository = gix::open_opts(checkout.join(".git"), options)
            .map_err(|error| anyhow!("the git repository in {name} cannot be read: {error}"))?;
        Ok(Self { repository, folders, disk })
    }

    /// The ref that a name such as `@{u}` or `topic@{upstream}` stands for. Any other stays.
    fn without_upstream(&self, name: &str) -> Result<String> {
        let is_upstream = |(_, mark): &(&str, &str)| {
            ["u}", "upstream}"].iter().any(|word| mark.eq_ignore_ascii_case(word))
        };
        let Some((branch, _)) = name.rsplit_once("@{").filter(is_upstream) else {
            return Ok(if name == "@" { "HEAD" } else { name }.to_owned());
        };
        let branch = match branch {
            "" | "@" | "HEAD" => refs::current_branch(&self.disk, &self.folders)
                .context("HEAD is on no branch, so it has no upstream; name a branch instead")?,
            branch => branch.to_owned(),
        };
        self.upstream_of(&branch)
            .with_context(|| format!("the branch {branch} has no upstream; name a branch instead"))
    }

    fn upstream_of(&self, branch: &str) -> Option<String> {
        let config = self.repository.config_snapshot();
        let setting = |key| config.string(format!("branch.{branch}.{key}").as_str());
        if setting("remote")? == "." {
            return Some(setting("merge")?.to_string());
        }
        let name = gix::refs::FullName::try_from(format!("refs/heads/{branch}")).ok()?;
        let tracking =
            self.repository.branch_remote_tracking_ref_name(name.as_ref(), Direction::Fetch);
        Some(tracking?.ok()?.as_bstr().to_string())
    }

    pub(super) fn find(&self, revision: &str) -> Option<ObjectId> {
        let (name, steps) = name_and_steps(revision);
        let id = refs::object_named(&self.disk, &self.folders, name);
        let revision = id.map_or_else(|| revision.to_owned(), |id| format!("{id}{steps}"));
        let object = self.repository.rev_parse_single(revision.as_str()).ok()?.object().ok()?;
        Some(object.peel_to_commit().ok()?.id)
    }

    /// `flag` is the one that the user gave it with.
    pub fn commit_named(&self, flag: &str, revision: &str) -> Result<ObjectId> {
        let (name, steps) = name_and_steps(revision);
        let name = self.without_upstream(name)?;
        self.find(&format!("{name}{steps}")).ok_or_else(|| match revision {
            "HEAD" => anyhow!("HEAD is no commit yet, so there is nothing to compare with"),
            _ => anyhow!(
                "this clone has no commit called {revision}; {}",
                self.how_to_fetch(flag, &name, steps)
            ),
        })
    }

    pub fn merge_base(&self, base: &str, head: &str) -> Result<ObjectId> {
        let (one, other) = (self.commit_named("--head", head)?, self.commit_named("--base", base)?);
        match self.repository.merge_base(one, other) {
            Ok(Some(id)) => Ok(id.detach()),
            _ if self.is_shallow() => bail!(
                "this clone is shallow, and lacks the commit where {base} and {head} part; {FETCH_ALL_HISTORY}"
            ),
            Ok(None) => bail!(
                "{base} and {head} share no history; name the branch that this one started from"
            ),
            Err(error) => bail!(
                "the history of {base} and {head} cannot be read ({error}); run `git fetch --refetch`"
            ),
        }
    }

    fn is_shallow(&self) -> bool {
        self.repository.is_shallow().unwrap_or(false)
    }

    fn how_to_fetch(&self, flag: &str, name: &str, steps: &str) -> String {
        if self.find(name).is_some() {
            let too_short = "its history is not that long";
            return if self.is_shallow() { FETCH_ALL_HISTORY } else { too_short }.into();
        }
        // No fetch brings an entry of a reflog, and those in a reftable are not read.
        if name.contains("@{") {
            let revision = shell_word(&format!("{name}{steps}"));
            return format!("give the hash that `git rev-parse {revision}` prints");
        }
        if self.find(&format!("origin/{name}")).is_some() {
            return format!("try {flag} origin/{name}{steps}");
        }
        let name = name.strip_prefix("refs/remotes/").unwrap_or(name);
        // A clone of one branch stores no other unless it is told where.
        let wanted = match name.strip_prefix("origin/") {
            Some(branch) => format!("{branch}:refs/remotes/{name}"),
            None if name.parse::<ObjectId>().is_ok() => name.to_owned(),
            None => format!("{name}:{name}"),
        };
        let depth = if self.is_shallow() { " --unshallow" } else { "" };
        format!("check the spelling, or run `git fetch{depth} origin {}`", shell_word(&wanted))
    }
}
