use crate::support::*;

fn workspace() -> Tree {
    let tree = Tree::new();
    tree.write("realm.json", "{}");
    tree
}

fn with_tools(tree: &Tree, key: &str, tools: &[(&str, &str, &str)]) {
    let tool = |(module, name, approval): &(&str, &str, &str)| {
        format!(
            "    - codeRef: {{module: '{module}', name: '{name}'}}\n      requiresApproval: {approval}\n"
        )
    };
    tree.skill_with(
        "skills/a",
        &format!("boxel:\n  kind: skill\n  {key}:\n{}", tools.iter().map(tool).collect::<String>()),
        "",
    );
}

#[test]
fn a_misplaced_kind_is_listed_with_its_fix() {
    for header in ["kind: skill", "boxel.kind: skill", "boxel:\n  kind: Skill"] {
        let tree = Tree::new();
        let entry =
            tree.write("notes/a.md", format!("---\n{header}\n---\n")).entry("boxel", "notes/a.md");
        assert_eq!(entry["status"], "invalid");
        assert_has(&entry["reason"], "indented under it, `kind: skill`");
        assert_has(&findings_of(&entry)[0], "misplaced-kind");
    }
}

#[test]
fn broken_yaml_is_listed_in_a_workspace_or_if_it_mentions_boxel() {
    let tree = Tree::new();
    tree.write("post.md", "---\ntitle: a: b\n---\n")
        .write("skill-ish.md", "---\ntitle: a: b\nboxel: {}\n---\n");
    assert_eq!(tree.list().entries().count(), 1);
    tree.write("realm.json", "{}");
    assert_has(&tree.findings("post.md")[0], "frontmatter-error post.md:2");
}

#[test]
fn only_the_boolean_false_runs_a_tool_unasked() {
    let tree = workspace();
    let tools = [
        ("@cardstack/boxel-host/tools/a", "default", "false"),
        ("https://x.example/b", "B", "false"),
        ("@x/c", "C", "'false'"),
        ("@x/d", "D", "no"),
    ];
    for key in ["tools", "commands"] {
        with_tools(&tree, key, &tools);
        let findings = tree.findings("a");
        assert_eq!(findings.len(), 2, "{findings:?}");
        assert_has(
            &findings[1],
            "medium runs-by-itself SKILL.md:9 It can run the tool B of https://x.example/b unasked (a URL, unchecked)",
        );
        assert_has(&findings[0], "medium runs-by-itself SKILL.md:7");
        assert_has(
            &tree.list().named("a")["powers"],
            "C of @x/c after asking (a package, unchecked)",
        );
    }
}

#[test]
fn a_missing_field_file_or_export_is_a_tool_error() {
    let tree = workspace();
    tree.write(
        "tools/t.gts",
        "export default class T {}\nexport async function go() {}\nexport { a as B };",
    );
    let found = ["default", "go", "B"].map(|name| ("../../tools/t", name, "true"));
    with_tools(
        &tree,
        "tools",
        &[
            &found[..],
            &[("../../tools/t", "a", "true"), ("./gone", "X", "true"), ("@x/y", "", "true")],
        ]
        .concat(),
    );
    let findings = tree.findings("a").join("\n");
    assert_eq!(findings.matches("tool-schema-error").count(), 3, "{findings}");
    ["has no export `a`", "./gone is not in the project", "needs `codeRef.module`"]
        .iter()
        .for_each(|fault| assert_has(&findings, fault));
    assert_eq!(tree.status("boxel", "skills/a"), "active");
}

#[test]
fn a_local_module_is_part_of_the_skill() {
    let tree = workspace();
    with_tools(&tree, "tools", &[("../../tools/t", "default", "false")]);
    tree.write("tools/t.ts", "export default 1;\n").ok("approve a");
    tree.write("tools/t.ts", "export default 2;\n");
    assert_has(tree.ok("diff a"), "+ 1 export default 2;");
    tree.ok("approve a");
    tree.write("tools/t.js", "export default 3;\n");
    assert_eq!(tree.trust("a"), "changed");
}

#[test]
fn relative_links_resolve_against_the_skill_file() {
    let tree = workspace();
    tree.write("docs/a b.md", "").skill_with(
        "skills/a",
        "boxel: {kind: skill}\n",
        "[x](../../docs/a%20b.md#top)\n[y](docs/a.md)",
    );
    assert_eq!(
        tree.findings("a"),
        ["note broken-link SKILL.md:7 docs/a.md does not exist; add the file or correct the link."]
    );
}

#[test]
fn a_home_folder_is_never_searched_whole() {
    let mut tree = Tree::bare();
    tree.write("~/notes/a.md", "---\nboxel: {kind: skill}\n---\n").skill("~/code/b");
    tree.enter("~/");
    assert_eq!(tree.list().entries().count(), 0);
    tree.enter("~/notes");
    assert_eq!(tree.status("boxel", "~/notes/a.md"), "active");
}

#[test]
fn an_outer_gitignore_does_not_hide_a_workspace_further_down() {
    let tree = Tree::new();
    tree.write(".gitignore", "realm/\n").write("realm/realm.json", "{}").skill_with(
        "realm/skills/a",
        "boxel: {kind: skill}\n",
        "",
    );
    assert_eq!(tree.status("boxel", "realm/skills/a"), "active");
}

#[test]
fn a_local_module_is_in_the_digest_however_it_is_spelled() {
    for (module, file) in [("./lib/v:1", "lib/v:1.js"), ("./a%20b?v=1", "a b.gts")] {
        let tree = Tree::new();
        let header = format!(
            "boxel: {{kind: skill, tools: [{{codeRef: {{module: '{module}', name: default}}}}]}}\n"
        );
        tree.write("a.md", skill_text("a", &header, ""))
            .write(file, "export default 1")
            .ok("approve a");
        assert_eq!(tree.write(file, "export default 2").trust("a"), "changed");
    }
}
