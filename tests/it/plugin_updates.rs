//! Vetting a plugin before installing it, and what outlasts its updates.

use crate::support::{Tree, assert_has, hook};
use serde_json::json;

fn write_plugin(tree: &Tree, folder: &str) {
    tree.write(&format!("{folder}/.claude-plugin/plugin.json"), r#"{"name": "kit"}"#)
        .write(
            &format!("{folder}/hooks/hooks.json"),
            hook("SessionStart", "sh ${CLAUDE_PLUGIN_ROOT}/lib/start.sh"),
        )
        .write(&format!("{folder}/lib/start.sh"), "echo hello\n")
        .write(&format!("{folder}/README.md"), "Not loaded.")
        .skill_with(&format!("{folder}/skills/kit"), "", "The first.")
        .skill_with(&format!("{folder}/skills/b"), "", "The second.");
}

/// Returns its folder. The version before it is gone.
fn install(tree: &Tree, version: &str) -> String {
    let folder = format!("~/.claude/plugins/cache/official/kit/{version}");
    let installed =
        json!({"version": 2, "plugins": {"kit@official": [{"installPath": tree.abs(&folder)}]}});
    tree.write("~/.claude/plugins/cache/old", "").remove("~/.claude/plugins/cache");
    tree.write("~/.claude/plugins/installed_plugins.json", installed.to_string())
        .write("~/.claude/settings.json", r#"{"enabledPlugins": {"kit@official": true}}"#);
    write_plugin(tree, &folder);
    folder
}

#[test]
fn a_plugin_at_its_repos_root_is_vetted_in_the_clone() {
    let own_marketplace = json!({"name": "kit-dev", "plugins": [{"name": "kit", "source": "./"}]});
    for marketplace in [None, Some(own_marketplace)] {
        let mut tree = Tree::new();
        write_plugin(&tree, ".");
        marketplace
            .iter()
            .for_each(|it| _ = tree.write(".claude-plugin/marketplace.json", it.to_string()));
        tree.ok("approve './#kit'");
        tree.enter("~/elsewhere");
        assert_eq!(tree.other(&install(&tree, "1"))["trust"], "approved");
        tree.ok("run -- true");

        let update = install(&tree, "2");
        tree.write(&format!("{update}/lib/start.sh"), "echo goodbye\n");
        assert_eq!(tree.other(&update)["trust"], "changed");
        tree.expect(1, "run -- true");
        let diff = tree.ok("diff kit@official");
        assert!(diff.find("goodbye").unwrap() < diff.find("README.md").unwrap(), "{diff}");
    }
}

#[test]
fn a_marketplace_says_what_each_plugin_would_run_and_a_skill_names_its_plugin() {
    let tree = Tree::new();
    let names = Vec::from_iter((0..25).map(|number| format!("p{number:02}")));
    let mut offers = vec![json!({"name": "kit", "source": "./plugins/kit"})];
    for name in &names {
        tree.write(
            &format!("plugins/{name}/hooks/hooks.json"),
            hook("Stop", &format!("run-{name}")),
        );
        offers.push(json!({"name": name, "source": format!("./plugins/{name}")}));
    }
    write_plugin(&tree, "plugins/kit");
    tree.write(
        ".claude-plugin/marketplace.json",
        json!({"name": "shop", "plugins": offers}).to_string(),
    );
    let status = tree.write("CLAUDE.md", "Text.").ok("status");
    assert_has(&status, "1 to review. 26 plugins would run code.");
    assert_has(&status, "sh ./lib/start.sh");
    names.iter().for_each(|name| assert_has(&status, &format!("run-{name}")));
    assert_has(
        tree.ok("show kit"),
        "part of the plugin kit, which has 1 hook. Show that with plugins/kit",
    );
    assert_has(tree.ok("show plugins/kit"), "Runs at start");
}

#[test]
fn one_skill_of_a_plugin_stays_off_across_updates() {
    let tree = Tree::new();
    let status = |name: &str| tree.list().named(name)["status"].clone();
    install(&tree, "1");
    tree.ok("approve kit@official");
    tree.ok("disable kit:b");
    tree.ok("check");

    install(&tree, "2");
    assert_eq!(status("kit:b"), "active");
    assert_has(&tree.list().named("kit:b")["caveats"], "an update brought it back");
    assert_has(tree.ok("run --host claude -- true"), "Disabled again: kit:b");
    assert_eq!([status("kit:b"), status("kit:kit")], ["disabled", "active"]);
    assert_eq!(tree.ok("run -- true"), "");

    tree.ok("enable kit:b");
    install(&tree, "3");
    tree.ok("run -- true");
    assert_eq!(status("kit:b"), "active");

    tree.ok("disable kit:b");
    tree.ok("undo");
    tree.ok("run -- true");
    assert_eq!(status("kit:b"), "active");
}
