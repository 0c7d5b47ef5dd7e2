//! Our sparse checkout: all files but those that are set aside. Git copies it to a new worktree.

use super::checkout::{Checkout, listed_at};
use super::exclude::{self, Names};
use super::locked;
use crate::files::Env;
use anyhow::Result;
use bstr::ByteSlice;
use gix::index::entry::Flags;

const EVERYTHING: &str =
    "# Written by skillvet, for the items that you disabled or rejected.\n/*\n";
const SETTING: &str = "[core] # skillvet\n\tsparseCheckout = true\n";

fn line_for(names: &Names) -> String {
    format!("!{}\n", exclude::pattern(&names.path))
}

fn patterns(checkout: &Checkout) -> Vec<u8> {
    locked::read(&checkout.patterns_file()).unwrap_or_default()
}

fn is_ours(patterns: &[u8]) -> bool {
    patterns.starts_with(EVERYTHING.as_bytes())
}

fn has_the_users_patterns(checkout: &Checkout) -> bool {
    let patterns = patterns(checkout);
    !patterns.is_empty() && !is_ours(&patterns)
}

/// In a sparse checkout git clears such a bit, and the edit that it hid would show.
fn has_the_users_skip_bits(checkout: &Checkout) -> bool {
    let (listed, Ok(index)) = (listed_at(&checkout.root), checkout.index()) else { return true };
    let mut skipped = index.entries().iter().filter(|it| it.flags.contains(Flags::SKIP_WORKTREE));
    skipped.any(|entry| listed.iter().all(|names| names.rest_of(entry.path(&index)).is_none()))
}

/// False where it would change a sparse checkout or a skip-worktree bit of the user's.
pub fn is_possible(env: &Env, checkout: &Checkout) -> bool {
    let config = &checkout.config;
    if config.core_boolean("sparseCheckoutCone") == Some(true) || has_the_users_patterns(checkout) {
        return false;
    }
    // The setting is shared, so switching it on must not disturb any worktree.
    let is_disturbed = |one: &Checkout| {
        one.config.core_boolean("sparseCheckout").is_none()
            && (has_the_users_patterns(one) || has_the_users_skip_bits(one))
    };
    let is_undisturbing = || !checkout.all_worktrees(env).iter().any(is_disturbed);
    config.core_boolean("sparseCheckout").unwrap_or_else(is_undisturbing)
}

pub fn has_a_pattern_for(checkout: &Checkout, names: &Names) -> bool {
    let patterns = patterns(checkout);
    is_ours(&patterns) && patterns.contains_str(format!("\n{}", line_for(names)))
}

pub fn leaves_out(checkout: &Checkout, names: &Names) -> bool {
    checkout.config.core_boolean("sparseCheckout") == Some(true)
        && has_a_pattern_for(checkout, names)
}

pub fn leave_out(checkout: &Checkout, names: &Names) -> Result<()> {
    if !has_a_pattern_for(checkout, names) {
        locked::rewrite(&checkout.patterns_file(), None, |text| {
            let start = if text.is_empty() { EVERYTHING.as_bytes() } else { text };
            Ok([start, line_for(names).as_bytes()].concat())
        })?;
    }
    match checkout.config.core_boolean("sparseCheckout") {
        Some(_) => Ok(()),
        None => locked::add_lines(&checkout.config_file(), SETTING),
    }
}

/// With the last pattern the file goes, and with the last such file the setting.
pub fn take_in(env: &Env, checkout: &Checkout, names: &Names) -> Result<()> {
    locked::rewrite(&checkout.patterns_file(), None, |text| {
        let line = if is_ours(text) { line_for(names) } else { return Ok(text.to_vec()) };
        let rest = text.replace(format!("\n{line}"), "\n");
        Ok(if rest == EVERYTHING.as_bytes() { Vec::new() } else { rest })
    })?;
    if checkout.all_worktrees(env).iter().any(|one| is_ours(&patterns(one))) {
        return Ok(());
    }
    locked::remove_lines(&checkout.config_file(), SETTING)
}
