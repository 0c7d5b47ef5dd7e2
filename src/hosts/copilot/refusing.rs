//! Copilot CLI without one server.

use super::config::Config;
use crate::hosts::{Refused, Refusing, Scan, Start};
use crate::syntax::settings::strings;
use crate::text::quote;
use anyhow::Result;

pub const REFUSING: Refusing = Refusing {
    way: Refusing::servers_only,
    start_without,
    off_by_user: |scan, _| {
        strings(&Config::read(scan).users["disabledMcpServers"]).map(quote).collect()
    },
    ..Refusing::WHOLE_FILES_ONLY
};

fn start_without(scan: &Scan, all: &[Refused], start: &mut Start) -> Result<()> {
    for refused in all.iter().filter(|refused| !refused.is_set_aside) {
        let servers = refused.servers_in_a_list(scan)?.into_iter();
        start
            .arguments
            .splice(..0, servers.map(|name| format!("--disable-mcp-server={name}").into()));
    }
    Ok(())
}
