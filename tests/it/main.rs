//! The real binary in scratch folders, with a cleared environment.

#![allow(clippy::disallowed_methods, reason = "this is not the product's reading")]
#![cfg(unix)]

mod actions;
mod base;
mod boxel;
mod checkouts;
mod chroxy;
mod claude;
mod codex_gemini;
mod conformance;
mod dead_ends;
mod durability;
mod effects;
mod findings;
mod formats;
mod gate;
mod github_action;
mod hiding;
mod hostile;
mod init;
mod inputs;
mod lock;
mod loopholes;
mod manual;
mod others;
mod overview;
mod plugins;
mod rho;
mod secrets;
mod serve;
mod strays;
mod support;
mod switches;
mod terminal;
mod trust;
