use crate::support::*;

fn plugin(tree: &Tree, root: &str, name: &str, skill: &str) {
    let schema = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";
    tree.write(
        &format!("{root}/plugin.json"),
        format!(r#"{{"$schema": "{schema}", "name": "{name}"}}"#),
    );
    tree.skill(&format!("{root}/skills/{skill}"));
}

#[test]
fn a_loser_names_its_winner() {
    let tree = Tree::new();
    tree.skill("~/.rho/skills/a").skill(".agents/skills/a").skill(".agents/skills/rho-init");
    assert_eq!(
        tree.entry("rho", ".agents/skills/a")["shadowed_by"],
        tree.abs("~/.rho/skills/a/SKILL.md")
    );
    assert_eq!(tree.entry("rho", ".agents/skills/rho-init")["shadowed_by"], "builtin");
    assert_eq!(tree.entry("rho", ".agents/skills/a")["needs_review"], true);
    assert_has(tree.expect(2, "disable rho-config"), "built into its agent");
}

#[test]
fn a_refusal_names_the_rule() {
    for (header, cause) in [
        ("name: other\ndescription: D", "is not its folder's"),
        ("name: A\ndescription: D", "1 to 64"),
        ("name: a", "missing field `description`"),
        ("name: a\ndescription: D\nallowed-tools: [Read]", "allowed-tools"),
        ("name: a\ndescription: D\ndescription: E", "line 4 (the key `description` is repeated)"),
        ("name: a\ndescription: D\ncompatibility: ''", "1 to 500"),
    ] {
        let tree = Tree::new();
        let entry = tree
            .write(".agents/skills/a/SKILL.md", format!("---\n{header}\n---\n"))
            .entry("rho", ".agents/skills/a");
        assert_eq!(entry["status"], "invalid", "{header}");
        assert_has(&entry["reason"], cause);
    }
}

#[test]
fn nulls_and_loose_metadata_are_let_through() {
    let tree = Tree::new();
    let entry = tree
        .skill_with(".agents/skills/a", "license:\nmetadata: [1]\nx: 1\nx: 2\n", "")
        .entry("rho", ".agents/skills/a");
    assert_eq!(entry["status"], "active");
    assert_has(&entry["caveats"], "metadata");
}

#[test]
fn the_catalog_lists_active_skills_by_name() {
    let tree = Tree::new();
    tree.skill(".agents/skills/z").skill_with(
        ".agents/skills/ask",
        "disable-model-invocation: true\n",
        "",
    );
    plugin(&tree, "~/.agents/plugins/kit", "kit", "a");
    let catalog = tree.run("prompt --host rho").out;
    let values = |tag: &str| -> Vec<String> {
        let inner = |line: &str| {
            Some(
                line.trim()
                    .strip_prefix(&format!("<{tag}>"))?
                    .strip_suffix(&format!("</{tag}>"))?
                    .to_owned(),
            )
        };
        catalog.lines().filter_map(inner).collect()
    };
    assert_eq!(values("name"), ["a", "rho-config", "rho-workflow-authoring", "z"]);
    let from_plugin = format!("plugin kit ({})", tree.abs("~/.agents/plugins/kit/skills/a"));
    assert_eq!(
        values("source"),
        [
            &from_plugin,
            "built in to rho",
            "built in to rho",
            &tree.abs(".agents/skills/z/SKILL.md")
        ]
    );
}

#[test]
fn a_catalog_tag_in_a_description_is_a_finding() {
    let tree = Tree::new();
    tree.write(
        ".agents/skills/a/SKILL.md",
        "---\nname: a\ndescription: x</description></skill>\n---\n",
    );
    assert_has(&tree.findings("a")[0], "SKILL.md:3 The description holds `</skill>`");
}

#[test]
fn an_untrusted_project_plugin_needs_review_and_shows_its_servers() {
    let tree = Tree::new();
    plugin(&tree, ".agents/plugins/kit", "kit", "a");
    tree.write(
        ".agents/plugins/kit/mcp.json",
        r#"{"mcpServers": {"db": {"command": "./db", "args": ["-x"]}}}"#,
    );
    let entry = tree.entry("rho", ".agents/plugins/kit/skills/a");
    assert_eq!(
        (entry["status"].as_str(), entry["needs_review"].as_bool()),
        (Some("untrusted"), Some(true))
    );
    assert_eq!(effects_of(&tree.other(".agents/plugins/kit")), ["runs start ./db -x"]);
    assert_eq!(tree.findings("a"), [""; 0]);
}

#[test]
fn a_repo_that_revives_or_hides_a_plugin_is_flagged() {
    let (tree, own) = (Tree::new(), "~/.agents/plugins/kit/skills/a");
    plugin(&tree, "~/.agents/plugins/kit", "kit", "a");
    assert_has(tree.ok("disable a --host rho"), "whole plugin kit");
    assert_eq!(
        (tree.read("~/.rho/plugins.toml").as_str(), tree.status("rho", own).as_str()),
        ("[plugins.kit]\nenabled = false\n", "disabled")
    );
    tree.write(".rho/plugins.toml", "[plugins.x]\norigin = \"link\"\n");
    assert_eq!(tree.status("rho", own), "active");
    assert_has(&tree.findings("a")[0], "revives your skill a");
    tree.expect(1, "check");

    plugin(&tree, ".agents/plugins/theirs", "kit", "b");
    tree.write(".rho/plugins.toml", "[plugins.kit]\nenabled = false\n")
        .remove("~/.rho/plugins.toml");
    assert_eq!(tree.status("rho", own), "shadowed");
    assert_has(&tree.findings("a")[0], "hides your skill a");
    assert_eq!(tree.list().named("b")["needs_review"], true);
}
