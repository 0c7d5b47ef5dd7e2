//! Our sparse checkout: all files but those that are set aside. Git copies it to a new worktree.

use super::checkout::{Checkout, listed_at};
use super::exclude::{self, Names};
use super::locked;
use crate::files::Env;
use anyhow::Result;
use bstr::ByteSlice;
use gix::index::entry::Flags;
use std::collections::HashSet;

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
    let listed = listed.iter().map(|names| (names.path.as_bytes(), ())).collect();
    skipped.any(|entry| exclude::holder(&listed, entry.path(&index)).is_none())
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
    let (lines, line) = (checkout.pattern_lines(), line_for(names));
    EVERYTHING.split_inclusive('\n').chain([&*line]).all(|line| lines.contains(line.as_bytes()))
}

pub fn leaves_out(checkout: &Checkout, names: &Names) -> bool {
    checkout.config.core_boolean("sparseCheckout") == Some(true)
        && has_a_pattern_for(checkout, names)
}

pub fn leave_out<'a>(checkout: &Checkout, all: impl Iterator<Item = &'a Names>) -> Result<()> {
    let lines: String = all.filter(|it| !has_a_pattern_for(checkout, it)).map(line_for).collect();
    locked::rewrite(&checkout.patterns_file(), None, |text| {
        let start = if text.is_empty() { EVERYTHING.as_bytes() } else { text };
        Ok([start, lines.as_bytes()].concat())
    })?;
    match checkout.config.core_boolean("sparseCheckout") {
        Some(_) => Ok(()),
        None => locked::add_lines(&checkout.config_file(), SETTING),
    }
}

/// With the last pattern the file goes, and with the last such file the setting.
pub fn take_in<'a>(
    env: &Env,
    checkout: &Checkout,
    all: impl Iterator<Item = &'a Names>,
) -> Result<()> {
    let lines: HashSet<Vec<u8>> = all.map(|names| line_for(names).into()).collect();
    locked::rewrite(&checkout.patterns_file(), None, |text| {
        let stays = |line: &&[u8]| !is_ours(text) || !lines.contains(*line);
        let rest = bstr::concat(text.lines_with_terminator().filter(stays));
        Ok(if rest == EVERYTHING.as_bytes() { Vec::new() } else { rest })
    })?;
    if checkout.all_worktrees(env).iter().any(|one| is_ours(&patterns(one))) {
        return Ok(());
    }
    locked::remove_lines(&checkout.config_file(), SETTING)
}
