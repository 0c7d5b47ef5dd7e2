//! The real binary in scratch folders, with a cleared environment.

#![allow(clippy::disallowed_methods, reason = "this is not the product's reading")]
#![cfg(unix)]

mod actions;
mod base;
mod base_git;
mod base_head;
mod boxel;
mod check_hints;
mod check_staged;
mod checkouts;
mod chroxy;
mod claude;
mod claude_files;
mod codex_files;
mod codex_gemini;
mod conformance;
mod copilot;
mod cursor;
mod durability;
mod effects;
mod findings;
mod formats;
mod gate;
mod github_action;
mod guards;
mod init;
mod kinds;
mod limits;
mod list;
mod list_unloaded;
mod lock;
mod lock_ignored;
mod manual;
mod more_agents;
mod opencode;
mod overview;
mod plugins;
mod reach;
mod reject;
mod reject_index;
mod reject_parts;
mod rho;
mod run;
mod secrets;
mod serve;
mod show;
mod support;
mod switches;
mod terminal;
mod trust;
