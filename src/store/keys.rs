//! The keys under which decisions are stored. Users have them on disk, so they must never change,
//! and they depend on no host.

use crate::files::{Env, Tree};
use crate::files::{file_names, path_text, text_path};
use crate::git;
use crate::model::Kind;
use std::path::{Path, PathBuf};

/// Where `x.disabled.md` is a name like any other, and not `x.md` switched off.
const FOLDERS_WITHOUT_INFIX: [&str; 6] = [
    ".agents/plugins",
    ".agents/skills",
    ".claude/commands",
    ".claude/skills",
    ".codex/skills",
    ".gemini/skills",
];

/// The key for what was decided at a path. It stays the same when the file is disabled.
pub fn place_key(kind: Kind, file: &Path) -> String {
    let lies_in = |name: &str| file.ancestors().any(|folder| folder.ends_with(name));
    let stable = |name: &str| {
        let keeps_infix = name.contains(".disabled.")
            && (kind != Kind::Skill
                || FOLDERS_WITHOUT_INFIX.into_iter().any(lies_in) && !lies_in(".chroxy/skills"));
        if keeps_infix { file_names::stable_with_infix(name) } else { file_names::stable(name) }
    };
    approval_key(kind, &path_text(file_names::with_name(file, stable)))
}

/// The place of an installed plugin, or of the skill at `inside` it, whatever its version.
pub fn installed_place_key(kind: Kind, host: &str, id: &str, inside: &str) -> String {
    format!("installed {kind}//{host}/{id}/{}", file_names::strip_suffix(inside).0)
}

/// Where the approval of a published plugin waits for any host that installs it.
pub fn published_place_key(id: &str) -> String {
    installed_place_key(Kind::Plugin, "*", id, "")
}

/// The key under which digests are approved. A skill's is its bare name, which holds no `/`.
pub fn approval_key(kind: Kind, name: &str) -> String {
    if kind == Kind::Skill { name.to_owned() } else { format!("{kind}//{name}") }
}

/// The same for the open project and all its worktrees.
pub fn repository_key(env: &Env) -> String {
    path_text(git::main_checkout(&Tree::disk(), env.project()))
}

/// The key under which digests are accepted unread.
pub fn unread_key(repository: &str, approval_key: &str) -> String {
    format!("unread//{repository}//{approval_key}")
}

/// The key of the same place in another checkout; `None` if it does not lie in `from`.
pub fn moved_place_key(key: &str, from: &Path, to: &Path) -> Option<String> {
    let path = path_text(path_in_place_key(key));
    let inside = path.strip_prefix(&path_text(from))?;
    let kind = key.strip_suffix(&path).filter(|_| inside.starts_with(['/', '\\', '#']))?;
    Some([kind, &path_text(to), inside].concat())
}

pub fn path_in_place_key(key: &str) -> PathBuf {
    let after_kind = key.split_once("//").filter(|(kind, _)| !kind.contains(['/', '\\']));
    text_path(after_kind.map_or(key, |(_, path)| path))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn keys_are_spelled_as_released() {
        for (kind, file, key) in [
            (Kind::Skill, "/r/.chroxy/skills/a.disabled.md", "/r/.chroxy/skills/a.md"),
            (Kind::Skill, "/r/.claude/commands/a.disabled.md", "/r/.claude/commands/a.disabled.md"),
            (Kind::Skill, "/r/.github/skills/a.disabled.md", "/r/.github/skills/a.md"),
            (Kind::Skill, "/r/a/SKILL.md.disabled", "/r/a/SKILL.md"),
            (Kind::Settings, "/r/.mcp.json.disabled", "settings///r/.mcp.json"),
        ] {
            assert_eq!(place_key(kind, file.as_ref()), key);
            assert!(path_in_place_key(key).starts_with("/r"));
        }
    }
}
