//! Frontmatter, JSON, TOML and `.env` files, read without knowing what their keys mean.

pub mod config;
pub mod frontmatter;
pub mod node;
pub mod settings;

pub use config::dotenv::Variable;
pub use config::slips::Slip;
pub use frontmatter::yaml::{NO_BREAK_SPACE, ParseFailure};
pub use frontmatter::{BOM, Body, Doc, Header, SyntaxError, Unreadable, looks_utf16};
pub use node::Node;
pub use settings::{Edit, FileEdits, Syntax};
