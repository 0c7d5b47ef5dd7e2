//! How much of a stranger's input we take on. Past a limit we refuse and name it.

pub const MARKDOWN_BYTES: u64 = 8 << 20;
pub const FRONTMATTER_BYTES: usize = 64 << 10;
pub const FRONTMATTER_DEPTH: usize = 64;
pub const FRONTMATTER_NODES: usize = 10_000;
pub const FOLDER_ENTRIES: usize = 20_000;
pub const FOLDER_BYTES: u64 = 512 << 20;
pub const SETTINGS_BYTES: u64 = 32 << 20;
pub const STORE_BYTES: u64 = 256 << 20;
pub const SOCKET_MESSAGE_BYTES: usize = 64 << 10;
