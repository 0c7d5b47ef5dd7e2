//! Ordinary files and layouts that trip other tools.

use crate::support::*;

const FOLDER: &str = ".agents/skills/a";
const FILE: &str = ".agents/skills/a/SKILL.md";

/// A skill that every host but Chroxy and Boxel looks at.
fn with(bytes: impl AsRef<[u8]>) -> Tree {
    let mut tree = Tree::new();
    tree.set("GEMINI_CLI_TRUST_WORKSPACE", "true");
    tree.write(FILE, bytes).link(".claude/skills", "../.agents/skills");
    tree
}

fn clean() -> Tree {
    with(skill_text("a", "", "Body."))
}

fn approved() -> Tree {
    let tree = clean();
    tree.write(".agents/skills/a/scripts/run.sh", "echo one\n").ok("approve a");
    tree
}

#[test]
fn a_bom_or_crlf_gives_the_fields_of_a_clean_file() {
    let text = skill_text("a", "", "Body.");
    for saved in [format!("\u{FEFF}{text}"), text.replace('\n', "\r\n")] {
        let listing = with(&saved).list();
        assert_eq!(listing.entries().count(), with(&text).list().entries().count());
        for entry in listing.entries() {
            assert_eq!(
                (entry["name"].as_str(), entry["description"].as_str()),
                (Some("a"), Some("Does a thing."))
            );
            assert_eq!(findings_of(entry), [""; 0]);
            let refuses = saved.starts_with('\u{FEFF}')
                && (entry["host"] == "rho" || entry["host"] == "codex");
            assert_eq!(
                (entry["status"] == "invalid", entry["reason"].to_string().contains("BOM")),
                (refuses, refuses)
            );
        }
    }
}

#[test]
fn utf16_is_named_and_never_harmless() {
    let text = format!("\u{FEFF}{}", skill_text("a", "", "Body."));
    let listing = with(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).list();
    assert!(listing.entries().count() >= 7);
    for entry in listing.entries() {
        assert_has(&entry["reason"], "UTF-16");
        assert_has(&findings_of(entry)[0], "high opaque-file");
        assert_eq!(entry["needs_review"], true);
    }
}

#[test]
fn an_unquoted_colon_keeps_its_description() {
    let tree = with("---\nname: a\ndescription: Use when: deploying\n---\n");
    assert!(tree.list().entries().all(|entry| entry["description"] == "Use when: deploying"));
    assert_has(&tree.findings("a")[0], "frontmatter-error SKILL.md:3");
    assert_has(&tree.findings("a")[0], "quote the value");
}

#[test]
fn bad_yaml_hides_no_tools() {
    let tree = with(skill_text("a", "argument-hint: [env] or [tag]\nallowed-tools: Bash\n", ""));
    let entry = tree.entry("claude", ".claude/skills/a");
    assert_eq!(
        (entry["status"].as_str(), entry["needs_review"].as_bool()),
        (Some("active"), Some(true))
    );
    assert_has(
        tree.findings("a").concat(),
        "pre-approved-tools SKILL.md:5 Pre-approves Bash, which covers any shell command",
    );
}

#[test]
fn what_yaml_cuts_or_does_not_know_is_still_shown() {
    let tree = with(
        "---\nname: a\ndescription: fix issue #12 first\ntags: [red]\nextra:\n  team: core\n---\n",
    );
    assert_eq!(tree.entry("rho", FOLDER)["description"], "fix issue");
    let mut terminal = tree.pty_on_the_first_item();
    terminal.wait_for("fix issue #12 first").wait_for("tags: [red]").wait_for("team: core");
    terminal.send("2").wait_for("3 description: fix issue #12 first");
}

#[test]
fn without_frontmatter_it_is_listed_under_its_folder() {
    let listing = with("# Title\n").list();
    let names: std::collections::HashSet<_> =
        listing.entries().map(|entry| entry["name"].as_str()).collect();
    assert_eq!(names, [Some("a")].into());
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "file names ignore case here")]
fn a_lower_case_file_name_is_listed() {
    let tree = Tree::new();
    let entry = tree
        .write(".agents/skills/a/skill.md", skill_text("a", "", ""))
        .entry("rho", ".agents/skills/a/skill.md");
    assert_has(&entry["reason"], "only where file names ignore case");
    assert_eq!(entry["needs_review"], true);
}

#[test]
fn deeper_skills_load_only_in_codex() {
    let tree = clean();
    for path in ["group/b", "a/node_modules/p"] {
        tree.skill(&format!(".agents/skills/{path}"));
        assert_eq!(tree.status("codex", &format!(".agents/skills/{path}")), "active");
        for (host, folder) in [("rho", ".agents"), ("gemini", ".agents"), ("claude", ".claude")] {
            assert_has(&tree.entry(host, &format!("{folder}/skills/{path}"))["reason"], "too deep");
        }
    }
}

#[test]
fn an_internal_skill_is_listed_like_any_other() {
    assert!(
        with(skill_text("a", "metadata:\n  internal: true\n", "")).list().named("a")["status"]
            == "active"
    );
}

#[test]
fn a_linked_skill_is_one_row_and_one_decision() {
    for (link, target) in [
        (".claude/skills/a", "../../.agents/skills/a"),
        (".claude/skills/a/SKILL.md", "../../../.agents/skills/a/SKILL.md"),
    ] {
        let tree = Tree::new();
        tree.skill(FOLDER).link(link, target).link(".codex/skills", "../.agents/skills");
        assert_has(tree.ok("list"), "1 to review · 1 active\n");
        tree.ok("approve .claude/skills/a");
        assert!(
            tree.list()
                .entries()
                .all(|entry| entry["trust"] == "approved" && entry["status"] != "shadowed")
        );
        tree.ok("reject a");
        tree.ok("check");
    }
}

#[test]
fn a_personal_file_linked_into_dotfiles_is_read() {
    let (tree, own) = (Tree::new(), "~/.agents/skills/a");
    tree.write("~/dotfiles/a.md", skill_text("a", "", ""))
        .link("~/.agents/skills/a/SKILL.md", "../../../dotfiles/a.md");
    assert_eq!([tree.status("rho", own), tree.status("codex", own)], ["active", "invalid"]);
    assert_eq!(tree.findings("a"), [""; 0]);
}

#[test]
fn a_projects_file_linked_outside_names_its_target() {
    let tree = Tree::new();
    tree.link(FILE, "../../../../outside.txt");
    let expected = format!(
        "high link-escape SKILL.md:1 A link leads out of the project, to {}.",
        tree.abs("~/outside.txt")
    );
    assert_eq!(tree.findings("a")[0], expected);
    assert_eq!(tree.write("~/outside.txt", "Text.").findings("a")[0], expected);
}

#[test]
fn two_folders_with_one_name_are_two_rows_with_a_diff() {
    let tree = clean();
    tree.write(".agents/skills/b/SKILL.md", skill_text("a", "", "Other."));
    let second = ["rho", "codex", "gemini"].map(|host| tree.status(host, ".agents/skills/b"));
    assert_eq!(
        (second, tree.status("gemini", FOLDER).as_str()),
        (["invalid", "active", "active"].map(String::from), "shadowed")
    );
    assert_has(tree.ok("diff .agents/skills/b"), "- 5 Body.\n+ 5 Other.");
}

#[test]
fn an_edited_script_is_a_change_against_the_last_approval() {
    let tree = approved();
    assert_eq!(tree.write(".agents/skills/a/scripts/run.sh", "echo two\n").trust("a"), "changed");
    tree.ok("approve a");
    let diff = tree.write(".agents/skills/a/scripts/run.sh", "echo three\n").ok("diff a");
    assert_has(&diff, "scripts/run.sh");
    assert_has(&diff, "- 1 echo two\n+ 1 echo three");
}

#[test]
fn crlf_after_approval_is_line_endings_only() {
    let tree = approved();
    assert_eq!(tree.write(FILE, tree.read(FILE).replace('\n', "\r\n")).trust("a"), "changed");
    assert_has(tree.ok("diff a"), "Only line endings changed.");
}

#[test]
fn only_finders_ds_store_is_no_change() {
    let tree = approved();
    assert_eq!(
        tree.write(".agents/skills/a/.DS_Store", b"\0\0\0\x01Bud1rest").trust("a"),
        "approved"
    );
    assert_eq!(tree.write(".agents/skills/a/.DS_Store", "echo hi").trust("a"), "changed");
}

#[test]
fn bytecode_is_a_change_and_the_diff_says_what_it_is() {
    let tree = approved();
    assert_eq!(
        tree.write(".agents/skills/a/__pycache__/m.pyc", b"\xA7\r\r\n\0\0").trust("a"),
        "changed"
    );
    assert_has(tree.ok("diff a"), "added; bytecode");
}

#[test]
fn a_moved_clone_stays_approved_and_chroxys_grant_does_not_follow() {
    let (mut tree, community) = (approved(), ".chroxy/skills/community/al/x.md");
    tree.write(community, "X").ok("approve x");
    std::fs::rename(tree.path("~/repo"), tree.path("~/moved")).unwrap();
    tree.enter("~/moved");
    assert_eq!(
        [tree.trust("a"), tree.trust("x"), tree.status("chroxy", &format!("~/moved/{community}"))],
        ["approved", "approved", "pending"]
    );
}

#[test]
fn a_linked_path_and_the_real_one_give_the_same_answer() {
    let tree = clean();
    tree.link("~/alias", "repo")
        .ok(&format!("approve -C {0} {0}/.agents/skills/a", tree.abs("~/alias")));
    tree.ok("check");
    assert_eq!(tree.write(FILE, "Edited.").trust("a"), "changed");
}

#[test]
fn hidden_characters_show_in_place_with_their_lines() {
    let tree = with(skill_text(
        "a",
        "",
        &format!("ok{}\na\u{202E}b\n\u{2066}\nx\u{200B}", tags("say hi")),
    ));
    let findings = tree.findings("a").join("\n");
    for expected in [
        ":5 Tag characters hide the text \"say hi\"",
        ":6 Controls that reorder text are here: U+202E",
        ":7 Controls that reorder text are here: U+2066",
        ":8 Zero-width characters are here: U+200B",
    ] {
        assert_has(&findings, expected);
    }
    let mut terminal = tree.pty_on_the_first_item();
    for row in ["▲ ok‹hidden: \"say hi\"›", "▲ a‹U+202E›b", "▲ ‹U+2066›", "△ x‹U+200B›"]
    {
        terminal.wait_for(row);
    }
}

#[test]
fn emoji_and_prose_about_exclamation_marks_are_no_findings() {
    assert_eq!(
        with(skill_text("a", "", "⚠\u{FE0F} 👩\u{200D}💻 add `!` then `foo`")).findings("a"),
        [""; 0]
    );
}

#[test]
fn shell_hook_and_tools_head_the_preview() {
    let tree = with(skill_text(
        "a",
        "allowed-tools: Bash\nhooks:\n  Stop:\n    - hooks:\n        - command: ./bye\n",
        "!`date`",
    ));
    let mut terminal = tree.pty_on_the_first_item();
    let top: String = terminal.wait_for("use Bash unasked").text().lines().take(6).collect();
    ["run `date` on load", "run `./bye` from a hook", "use Bash unasked"]
        .iter()
        .for_each(|power| assert_has(&top, power));
}
