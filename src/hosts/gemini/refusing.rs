//! Gemini CLI takes no switch for one part at its start, but its user's settings have one.

use crate::hosts::Refusing;
use crate::syntax::settings::strings;
use crate::text::quote;

pub const REFUSING: Refusing = Refusing {
    off_by_user: |scan, file| {
        if !file.ends_with("settings.json") {
            return Default::default();
        }
        let excluded = |file| scan.optional_settings(file, super::SYNTAX)["mcp"]["excluded"].take();
        // A project's own list takes the place of the user's.
        let users_file = super::user_file(scan);
        let (users, projects) = (excluded(&users_file), excluded(file));
        let holds = |name: &&str| projects.is_null() || strings(&projects).any(|it| it == *name);
        strings(&users).filter(holds).map(quote).collect()
    },
    ..Refusing::WHOLE_FILES_ONLY
};
