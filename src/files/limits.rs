//! How much of a stranger's input we take on. Past a limit we refuse and name it.

pub const MARKDOWN_BYTES: u64 = 8 << 20;
/// Line ends and punctuation in one file. The markdown parser keeps about 100 bytes for each.
pub const MARKUP_CHARACTERS: usize = 300_000;
/// The most rows shown for one file. A longer file puts several lines on each row.
pub const ROWS: usize = 100_000;
pub const FRONTMATTER_BYTES: usize = 64 << 10;
pub const FRONTMATTER_DEPTH: usize = 64;
pub const FRONTMATTER_NODES: usize = 10_000;
pub const FOLDER_ENTRIES: usize = 20_000;
pub const FOLDER_BYTES: u64 = 512 << 20;
/// In the commit that `--base` reads.
pub const COMMIT_ENTRIES: usize = 5_000_000;
/// That one item imports or names.
pub const NAMED_FILES: usize = 2_000;
/// In one folder of an agent, or in one repo.
pub const SKILLS: usize = 100_000;
pub const SETTINGS_BYTES: u64 = 32 << 20;
pub const SETTINGS_NODES: usize = 200_000;
/// Copied from a rejected file into the user's own. Adding one takes longer with each before it.
pub const CARRIED_RULES: usize = 1_000;
pub const STORE_BYTES: u64 = 256 << 20;
pub const SOCKET_MESSAGE_BYTES: usize = 64 << 10;
