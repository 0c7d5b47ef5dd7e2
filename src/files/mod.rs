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
pub use limits::{
    CARRIED_RULES, COMMIT_ENTRIES, FOLDER_BYTES, FOLDER_ENTRIES, FRONTMATTER_BYTES,
    FRONTMATTER_DEPTH, FRONTMATTER_NODES, MARKDOWN_BYTES, MARKUP_CHARACTERS, NAMED_FILES, ROWS,
    SETTINGS_BYTES, SETTINGS_NODES, SOCKET_MESSAGE_BYTES, STORE_BYTES,
};
pub use platform::{IGNORES_CASE, WATCHES_WHOLE_TREES, path_text, portable_text, text_path};
pub use storage::{FileType, Stat, Storage};
pub use tree::{Asked, Memo, NameFilter, Tree, is_absent, locked, sha256};
