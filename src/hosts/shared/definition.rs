//! What an item is and consists of, whichever host reads it.

use crate::content::Subject;
use crate::syntax::Unreadable;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Definition {
    pub subject: Subject,
    pub unreadable: Option<Unreadable>,
    pub description: String,
    pub has_effects: bool,
    pub runs_something: bool,
    /// Paths that lead nowhere, and commands whose meaning lies elsewhere.
    pub not_followed: Vec<String>,
    /// The files that it names as instructions.
    pub instructions: Vec<PathBuf>,
    /// For a skill or a plugin, the project's files outside it that its commands name.
    pub runs_outside: Vec<PathBuf>,
    /// It did not come with the clone, and changes too often to ask about.
    pub is_users_own: bool,
    /// It is gone, and is listed because it held a guard.
    pub is_deleted: bool,
    /// It is renamed because of a refused part, and `run` hands the agent the rest.
    pub is_handed_over: bool,
}

impl Definition {
    pub fn new(subject: Subject) -> Self {
        let (unreadable, description, not_followed, instructions) = Default::default();
        Self {
            subject,
            unreadable,
            description,
            not_followed,
            instructions,
            runs_outside: Vec::new(),
            has_effects: false,
            runs_something: false,
            is_users_own: false,
            is_deleted: false,
            is_handed_over: false,
        }
    }
}
