//! What a skill's file name says: whether the skill is a whole folder, and whether it is disabled.

use crate::files::paths::{name_of, parent};
use crate::files::text_path;
use std::path::{Path, PathBuf};

pub const SKILL_FILE: &str = "SKILL.md";
const OFF: &str = ".disabled";

/// Splits `a.MD` into `a` and `MD`; `None` for any other kind of file.
pub fn split_markdown(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('.').filter(|(_, extension)| {
        extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
    })
}

/// `x.md.disabled` without its suffix, and whether it had one.
pub fn strip_suffix(name: &str) -> (&str, bool) {
    name.strip_suffix(OFF).map_or((name, false), |on| (on, true))
}

pub fn with_suffix(name: &str) -> String {
    format!("{name}{OFF}")
}

/// `x.disabled.md`. The marker works only before a lower-case extension.
pub fn with_infix(name: &str) -> String {
    match split_markdown(name) {
        Some((stem, extension)) => format!("{stem}{OFF}.{}", extension.to_lowercase()),
        None => with_suffix(name),
    }
}

/// The name without either kind of marker.
pub fn enabled(name: &str) -> String {
    match (strip_suffix(name), split_markdown(name)) {
        ((_, false), Some((stem, extension @ ("md" | "markdown")))) => {
            format!("{}.{extension}", strip_suffix(stem).0)
        }
        ((on, _), _) => on.to_owned(),
    }
}

pub fn with_name(path: &Path, spell: impl Fn(&str) -> String) -> PathBuf {
    parent(path).join(text_path(&spell(&name_of(path))))
}

/// Whether this is a `SKILL.md`, in any case, on or off.
pub fn is_skill_file(name: &str) -> bool {
    strip_suffix(name).0.eq_ignore_ascii_case(SKILL_FILE)
}

pub fn is_skill_path(path: &Path) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_some_and(is_skill_file)
}

/// A quick guess at whether a path will be read again. It only ever decides what is kept in memory.
pub fn may_be_among_skills(path: &Path) -> bool {
    path.to_str().is_some_and(|text| text.contains("skills"))
}

/// Whether the skill is the file's whole folder rather than the file alone.
pub fn owns_folder(path: &Path) -> bool {
    path.ends_with(SKILL_FILE) || is_skill_file(&enabled(&name_of(path)))
}

/// The file's name as it stays across disabling and enabling.
pub fn stable(name: &str) -> String {
    stable_with_infix(&enabled(strip_suffix(name).0))
}

/// Like [`stable`], but keeps the marker in `x.disabled.md`, which most hosts do not heed.
pub fn stable_with_infix(name: &str) -> String {
    let on = strip_suffix(name).0;
    match split_markdown(on) {
        Some((stem, extension)) => format!("{stem}.{}", extension.to_lowercase()),
        None => on.to_owned(),
    }
}

/// The name that the place gives a skill: its folder's, or its file's stem.
pub fn label(path: &Path) -> String {
    if is_skill_path(path) {
        return name_of(parent(path));
    }
    let on = stable(&name_of(path));
    if is_skill_file(&on) {
        return name_of(parent(path));
    }
    split_markdown(&on).map_or(&*on, |(stem, _)| stem).to_owned()
}
