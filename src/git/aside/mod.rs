//! Renames a tracked file or folder so that git neither misses it nor brings it back.
//!
//! Three things tell git: the skip-worktree bit hides that the file is gone, a sparse-checkout
//! pattern keeps a pull from writing it again, and a line in `info/exclude` hides the renamed copy.
//! Setting aside and bringing back can each be repeated, so either mends what a kill left half done.

mod attributes;
mod away;
mod back;
mod batch;
mod checkout;
mod content;
mod edits;
mod exclude;
mod in_git;
mod locked;
mod opened;
mod overlay;
mod own_file;
mod skip_bits;
mod sparse;
mod target;
mod worktree_lock;

pub use away::{Away, Hidden, Work, drop_an_unedited_copy, is_half_done, set_aside, work_in};
pub use back::{Returned, Worktrees, bring_back};
pub use checkout::{clear_leftovers, root_above};
pub(super) use exclude::without_our_lines;
pub use overlay::with_lost_copies;
pub(super) use overlay::{as_git_has_it, copies_in};
pub use own_file::{exclude_own_file, stop_excluding};
pub use target::Targets;
