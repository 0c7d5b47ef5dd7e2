//! Claude Code without one part. It has a switch for a server, and for nothing else.

use super::settings::{LOCAL, Layers, SHARED};
use super::{folders, handing_over};
use crate::content::PartKind;
use crate::files::{file_names, path_text, paths};
use crate::hosts::{Refused, Refusing, Scan, Way, hooks_in};
use crate::model::Scope;
use crate::store::Carried;
use crate::syntax::Syntax;
use crate::syntax::settings::strings;
use crate::text::quote;
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::Path;

pub const REFUSING: Refusing =
    Refusing { way, start_without: handing_over::start_without, to_carry, off_by_user };

fn way(file: &Path, kind: PartKind) -> Option<Way> {
    match kind {
        PartKind::Server if file.ends_with(".mcp.json") => Some(Way::AtLaunch),
        _ => [SHARED, LOCAL].iter().any(|name| file.ends_with(name)).then_some(Way::HandOver),
    }
}

fn to_carry(scan: &Scan, refused: &Refused) -> Option<Carried> {
    let (path, root) = (refused.own_path(), &scan.env.root);
    let is_a_list = path.ends_with(".mcp.json");
    let owner = if is_a_list { paths::parent(&path) } else { paths::parent(paths::parent(&path)) };
    // Every worktree reads the main checkout's local settings.
    let main = scan.main_checkout().filter(|_| owner == root);
    // A file in the checkout is not worth it for someone who has no Claude Code.
    if is_a_list && !scan.tree.is_folder(&folders::users(scan.env)) {
        return None;
    }
    let file = path_text(main.as_deref().unwrap_or(owner).join(LOCAL));
    Some(Carried { file, entries: handing_over::restrictions(scan, refused).ok()? })
}

fn off_by_user(scan: &Scan, file: &Path) -> BTreeSet<String> {
    let layers = Layers::read(scan);
    let is_the_users = |scope, file: &Path| {
        scope != Scope::Project || file.ends_with(LOCAL) && !scan.is_tracked(file)
    };
    let own = Vec::from_iter(layers.in_force().filter(|it| is_the_users(it.scope, &it.file)));
    if file_names::with_name(file, file_names::enabled).ends_with(".mcp.json") {
        let off_in = |settings: &Value| {
            let denied = settings["deniedMcpServers"].as_array().into_iter().flatten();
            let denied = denied.filter_map(|server| server["serverName"].as_str());
            Vec::from_iter(strings(&settings["disabledMcpjsonServers"]).chain(denied).map(quote))
        };
        return own.iter().flat_map(|layer| off_in(&layer.settings)).collect();
    }
    let key = "disableAllHooks";
    if *layers.value(key) != true || own.iter().all(|layer| layer.settings[key] != true) {
        return BTreeSet::new();
    }
    let settings = scan.try_settings(file, Syntax::LooseJson).unwrap_or_default();
    hooks_in(&settings).into_iter().map(|hook| hook.name).collect()
}
