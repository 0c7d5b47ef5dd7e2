//! The disk: where things are, the one reader, and writes that never leave half a file.

mod env;
pub mod file_names;
pub mod limits;
pub mod paths;
pub mod platform;
mod storage;
pub mod tree;
pub mod walk;
pub mod write;

pub use env::Env;
pub use platform::{path_text, portable_text, text_path};
pub use storage::{FileType, Stat, Storage};
pub use tree::{Asked, Hashed, Memo, Tree, is_absent, locked, sha256};
