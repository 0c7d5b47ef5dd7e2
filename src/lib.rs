//! Finds the skills, hooks and instructions that coding agents would load in a folder, and says whether the user has
//! approved them. [`resolve`] is the same call that the `skillvet` TUI and commands make.
//!
//! ```
//! use skillvet::{Env, Options, Status, Trust, resolve};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let (home, repo) = (scratch.path().join("home"), scratch.path().join("repo"));
//! std::fs::create_dir_all(repo.join(".chroxy/skills"))?;
//! std::fs::write(repo.join(".chroxy/skills/style.md"), "Use tabs.\n")?;
//!
//! let mut options = Options::default();
//! options.host = Some("chroxy".into());
//! let catalog = resolve(&Env::isolated(&home, &repo)?, &options);
//!
//! let skill = catalog.skills().next().expect("one skill");
//! assert_eq!((skill.name(), skill.trust()), ("style", Trust::New));
//! assert_eq!(skill.verdicts()[0].status, Status::Active);
//! assert!(skill.needs_review());
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Names, descriptions, reasons and messages hold a stranger's text as it is. Escape them before
//! they reach a terminal.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

// A module imports only from those above it here.
mod model;

mod files;

mod text;

mod git;

mod syntax;

mod reach;

mod content;

mod store;

mod hosts;

mod resolver;

mod actions;

mod pages;

mod tui;

mod cli;

#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod invariants;

pub use files::Env;
pub use hosts::Verdict;
pub use model::{Finding, Kind, Problem, Rule, Scope, Severity, Status, Trust};
pub use resolver::{Catalog, Item, Options, resolve};

/// For this package's binary only.
#[doc(hidden)]
pub use cli::main;
