//! `reject`, `disable` and `enable` of what git tracks, with the real git.

use crate::support::{Tree, assert_has, hook, skill_text};

pub const SETTINGS: &str = ".claude/settings.json";
pub const SKILL: &str = ".claude/skills/a/SKILL.md";
const PLUGIN: &str = "plugins/kit";

impl Tree {
    #[track_caller]
    pub fn sh(&self, line: &str) -> String {
        let ran = self.shell(line);
        assert_eq!(ran.status, 0, "{line}\n{}{}", ran.out, ran.err);
        ran.out
    }

    #[track_caller]
    pub fn assert_git_shows(&self, status: &str) {
        assert_eq!(self.sh("git status --porcelain -uall"), status);
        self.git("fsck --no-dangling");
    }

    /// All that we could leave behind in git.
    pub fn traces(&self) -> String {
        self.sh(r#"cd "$(git rev-parse --git-common-dir)"; cat config info/exclude
            find . -name 'sparse-checkout*' -o -name '*skillvet*' -o -name '*.lock'
            cd - >/dev/null; git ls-files -t | grep ^S; true"#)
    }

    /// Commits a file in the repository that this one was cloned from.
    fn upstream_writes(&self, path: &str, text: &str) -> &Self {
        self.write(&format!("~/up/{path}"), text);
        self.git("-C ~/up add -A").git("-C ~/up commit -qm change")
    }
}

/// A clone with a hook and its script, a skill, instructions and a plugin.
pub fn cloned() -> Tree {
    let tree = Tree::with_git();
    let mut settings: serde_json::Value =
        serde_json::from_str(&hook("Stop", "sh .claude/hooks/stop.sh")).unwrap();
    settings["enabledPlugins"] = serde_json::json!({"kit@shop": true});
    settings["extraKnownMarketplaces"] =
        serde_json::json!({"shop": {"source": {"source": "directory", "path": "."}}});
    tree.write(SETTINGS, settings.to_string()).write(".claude/hooks/stop.sh", "true\n");
    tree.write(
        ".claude-plugin/marketplace.json",
        r#"{"name": "shop", "plugins": [{"name": "kit", "source": "./plugins/kit"}]}"#,
    );
    tree.write("plugins/kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    tree.write("plugins/kit/run.sh", "true\n").chmod("plugins/kit/run.sh", 0o755);
    tree.link("plugins/kit/go", "run.sh").skill("plugins/kit/skills/b");
    tree.skill(".claude/skills/a").write("AGENTS.md", "One.\n").write("code", "1\n").commit();
    tree.git("clone -q . ~/up").git("remote add origin ~/up").git("fetch -q");
    tree.git("branch -q -u origin/main");
    tree
}

#[test]
fn git_stays_clean_and_brings_nothing_back() {
    let tree = cloned();
    let (traces, files) = (tree.traces(), tree.snapshot("plugins"));
    let said = tree.ok(&format!("reject kit a AGENTS.md {SETTINGS}"));
    assert_eq!(said.matches("sparse checkout without it; `skillvet undo`").count(), 1, "{said}");
    tree.upstream_writes("AGENTS.md", "Two.\n").upstream_writes("plugins/kit/new.md", "New.\n");
    for line in [
        "true",
        "echo 2 >code; git add -A; git commit -qam mine; git diff --quiet HEAD~ -- . :^code",
        "echo 3 >code; git stash -qu; git stash pop -q; git reset -q --hard; git checkout -- .",
        "git pull -q --rebase",
        "git switch -qc old HEAD~3 && git switch -q main",
    ] {
        tree.sh(line);
        tree.assert_git_shows("");
        for path in [SETTINGS, SKILL, "AGENTS.md", PLUGIN] {
            assert!(!tree.has(path) && tree.has(&format!("{path}.disabled")), "{line}: {path}");
        }
        tree.ok("check");
    }
    tree.ok(&format!("enable kit a AGENTS.md {SETTINGS}"));
    tree.assert_git_shows("");
    assert_eq!((tree.read("AGENTS.md"), tree.traces()), ("Two.\n".into(), traces));
    assert_eq!(tree.remove("plugins/kit/new.md").snapshot("plugins"), files);
    assert_has(tree.expect(1, "check"), "AGENTS.md is new");
}

#[test]
fn an_item_whose_copy_was_cleaned_away_is_listed_and_comes_back_from_git() {
    let tree = cloned();
    let (traces, files) = (tree.traces(), (tree.snapshot("plugins"), tree.snapshot(".claude")));
    tree.ok("reject kit a AGENTS.md");
    tree.ok(&format!("reject {SETTINGS}"));
    let listed = tree.ok("list --json");
    tree.git("clean -qfdx");
    assert!(!tree.has("AGENTS.md.disabled") && !tree.has("plugins/kit.disabled"));
    assert_eq!(tree.ok("list --json"), listed);
    assert_has(tree.ok("show AGENTS.md"), "One.");
    tree.ok("run -- true");
    assert_has(tree.ok("reject a"), "Nothing to change");
    tree.ok("undo");
    tree.ok("enable kit a AGENTS.md");
    tree.assert_git_shows("");
    assert_eq!(
        (tree.traces(), (tree.snapshot("plugins"), tree.snapshot(".claude"))),
        (traces, files)
    );
    assert_eq!(tree.mode("plugins/kit/run.sh") & 0o100, 0o100);
}

#[test]
fn an_edited_copy_outlasts_git_clean_and_a_pull() {
    for staging in ["true", "git add -A"] {
        let tree = cloned();
        tree.write("AGENTS.md", "Mine.\n").sh(staging);
        tree.ok("disable AGENTS.md");
        tree.upstream_writes("AGENTS.md", "Two.\n").git("reset -q").git("clean -qfdx");
        assert_has(tree.git("pull -q").ok("show AGENTS.md"), "Mine.");
        assert_has(tree.ok("enable AGENTS.md"), "back with your edits");
        assert_eq!(tree.read("AGENTS.md"), "Mine.\n");
        tree.assert_git_shows(" M AGENTS.md\n");
    }
}

#[test]
fn edits_in_a_plugin_and_to_its_copy_are_kept_file_by_file() {
    let tree = cloned();
    tree.remove("plugins/kit/go").write("plugins/kit/notes", "N").ok("disable kit");
    tree.write("plugins/kit.disabled/run.sh", "false\n");
    tree.upstream_writes("plugins/kit/skills/b/SKILL.md", &skill_text("b", "", "Newer."));
    tree.git("pull -q").ok("enable kit");
    tree.assert_git_shows(" D plugins/kit/go\n M plugins/kit/run.sh\n?? plugins/kit/notes\n");
}

#[test]
fn a_skill_that_is_set_aside_inside_a_plugin_stays_so() {
    let (tree, skill) = (cloned(), "plugins/kit/skills/b/SKILL.md");
    let traces = tree.traces();
    for line in [&format!("reject {skill}"), "disable kit", "undo"] {
        tree.ok(line);
        tree.assert_git_shows("");
        assert!(!tree.has(skill));
    }
    tree.ok("undo");
    assert_eq!((tree.has(skill), tree.traces()), (true, traces));
}

#[test]
fn it_comes_back_with_the_line_ends_that_git_would_write() {
    for (setting, attributes, text) in [
        ("core.autocrlf true", "", "Two.\r\n"),
        ("core.autocrlf true", "*.md -text", "Two.\n"),
        ("core.autocrlf input", "/AGENTS.md eol=crlf", "Two.\r\n"),
        ("core.eol crlf", "* text=auto", "Two.\r\n"),
        ("core.eol crlf", "", "Two.\n"),
    ] {
        let tree = cloned();
        tree.git(&format!("config {setting}")).write(".git/info/attributes", attributes);
        tree.remove("AGENTS.md").git("checkout AGENTS.md").ok("reject AGENTS.md");
        tree.upstream_writes("AGENTS.md", "Two.\n").git("pull -q").ok("undo");
        tree.assert_git_shows("");
        assert_eq!(tree.read("AGENTS.md"), text);
        assert_eq!(tree.remove("AGENTS.md").git("checkout AGENTS.md").read("AGENTS.md"), text);
    }
}

#[test]
fn what_git_has_deleted_since_does_not_come_back() {
    let tree = cloned();
    let traces = tree.traces();
    tree.ok("reject AGENTS.md");
    tree.remove("~/up/AGENTS.md").upstream_writes("code", "2").git("pull -q");
    assert_has(tree.ok("enable AGENTS.md"), "Git no longer has AGENTS.md");
    tree.assert_git_shows("");
    assert_eq!(tree.traces(), traces);
}

#[test]
fn enabling_ends_the_rejection_and_undo_brings_both_back() {
    let tree = cloned();
    for line in ["approve a", "reject a", "enable a"] {
        tree.ok(line);
    }
    assert_eq!(tree.trust("a"), "new");
    tree.expect(1, "run -- true");
    assert!(tree.has(SKILL));
    tree.ok("undo");
    tree.assert_git_shows("");
    assert_eq!((tree.trust("a"), tree.has(SKILL)), ("rejected".into(), false));
}

#[test]
fn the_lock_and_the_base_see_what_git_has() {
    let tree = cloned();
    tree.ok("lock");
    let lock = tree.commit().read("skillvet.lock");
    tree.write("AGENTS.md", "Mine.\n").ok(&format!("reject kit a AGENTS.md {SETTINGS}"));
    for line in ["true", "git clean -qfdx"] {
        tree.sh(line);
        for line in ["check --locked", "check --locked --staged", "lock --staged", "lock"] {
            assert!(!tree.ok(line).contains("checked out"));
        }
        tree.ok("check --base HEAD --fail-on change");
        assert_eq!(tree.read("skillvet.lock"), lock);
    }
    tree.upstream_writes("AGENTS.md", "Two.\n").git("pull -q --rebase");
    assert_has(tree.expect(1, "check --locked"), "AGENTS.md changed");
}

#[test]
fn a_new_worktree_lacks_it_and_an_older_one_loses_it_at_the_gate() {
    let tree = cloned();
    let (all, traces) = (format!("kit a AGENTS.md {SETTINGS}"), tree.traces());
    tree.git("worktree add -q ~/older").ok(&format!("reject {all}"));
    tree.git("worktree add -q ~/newer");
    assert!(!tree.has("~/newer/AGENTS.md") && tree.has("~/older/AGENTS.md"));
    tree.ok("check -C ../newer");
    assert_has(tree.ok("list -C ../newer"), "rejected");
    assert_has(tree.expect(1, "check -C ../older"), "was rejected");
    let said = tree.ok("run -C ../older -- true");
    assert_eq!((said.lines().count(), said.contains("Set aside again")), (1, true), "{said}");
    assert!(!tree.has("~/older/AGENTS.md") && tree.ok("run -C ../older -- true").is_empty());
    assert_eq!(tree.sh("git -C ~/older status -s; git -C ~/newer status -s"), "");
    tree.ok(&format!("enable -C ../newer {all}"));
    assert!(["~/older/", "~/newer/", ""].iter().all(|at| tree.has(&format!("{at}{SKILL}"))));
    assert_eq!(tree.sh("git -C ~/older status -s; git -C ~/newer status -s; git status -s"), "");
    assert_eq!(tree.traces(), traces);
}

/// Only AGENTS.md is left to stop the gate.
fn with_rejected_instructions(text: &str) -> Tree {
    let tree = cloned();
    tree.ok(&format!("approve kit a {SETTINGS}"));
    tree.write("AGENTS.md", text).ok("reject AGENTS.md");
    tree
}

#[test]
fn run_sets_aside_what_git_brought_back_and_keeps_the_copy() {
    let tree = with_rejected_instructions("Mine.\n");
    tree.git("sparse-checkout disable");
    assert_has(tree.expect(1, "check"), "was rejected");
    assert_has(tree.ok("run -- test ! -e AGENTS.md"), "Set aside again: AGENTS.md");
    tree.assert_git_shows("");
    assert_eq!(tree.read("AGENTS.md.disabled"), "Mine.\n");
    tree.ok("enable AGENTS.md");
    tree.assert_git_shows(" M AGENTS.md\n");
}

#[test]
fn run_leaves_new_work_and_a_conflict_alone() {
    let tree = with_rejected_instructions("One.\n");
    assert_has(tree.write("AGENTS.md", "New.\n").expect(1, "run -- true"), "was rejected");
    tree.git("add --sparse AGENTS.md").expect(1, "run -- true");
    tree.git("commit -qm mine").ok("run -- true");
    tree.upstream_writes("AGENTS.md", "Two.\n").shell("git pull --no-rebase");
    tree.expect(1, "run -- true");
    tree.assert_git_shows("UU AGENTS.md\n");
    assert_has(tree.read("AGENTS.md"), "<<<<<<<");
}

#[test]
fn rejecting_new_work_keeps_the_earlier_copy_too() {
    let tree = with_rejected_instructions("Mine.\n");
    tree.git("clean -qfdx").write("AGENTS.md", "New.\n").ok("reject AGENTS.md");
    tree.assert_git_shows("");
    assert_eq!(tree.sh("cat AGENTS.md.disabled.1 AGENTS.md.disabled"), "Mine.\nNew.\n");
    tree.write("AGENTS.md", "Next.\n").ok("reject AGENTS.md");
    assert_eq!(tree.sh("cat AGENTS.md.disabled*"), "Next.\nMine.\nNew.\n");
    assert_has(tree.write("AGENTS.md", "Third.\n").ok("enable ./AGENTS.md"), "copy stays");
    assert_eq!(tree.sh("cat AGENTS.md AGENTS.md.disabled"), "Third.\nNext.\n");
}

#[test]
fn run_sets_aside_the_update_of_a_rejected_plugin() {
    let tree = Tree::new();
    let install = |version: &str| {
        let folder = format!("~/.claude/plugins/cache/shop/kit/{version}");
        tree.write(&format!("{folder}/.claude-plugin/plugin.json"), r#"{"name": "kit"}"#);
        let entry = serde_json::json!([{"scope": "user", "installPath": tree.abs(&folder)}]);
        let installed = serde_json::json!({"version": 2, "plugins": {"kit@shop": entry}});
        tree.write("~/.claude/plugins/installed_plugins.json", installed.to_string());
        folder
    };
    install("1");
    tree.write("~/.claude/settings.json", r#"{"enabledPlugins": {"kit@shop": true}}"#)
        .ok("reject kit");
    let update = install("2");
    tree.expect(1, "check");
    assert_has(tree.ok("run -- true"), "Set aside again: kit");
    assert!(!tree.has(&update) && tree.has(&format!("{update}.disabled")));
}

#[test]
fn a_name_is_only_text_in_gits_patterns() {
    let tree = Tree::with_git();
    let names = ["a*", "!b", "#c", "d e ", "[f]", "g?", r"h\i", "é"];
    for name in names.iter().chain(&["ax", "f", "gx", "hi"]) {
        tree.write(&format!("{name}/AGENTS.md"), name);
    }
    tree.commit();
    for name in names {
        assert_has(tree.ok(&format!("disable './{name}/AGENTS.md'")), "sparse checkout");
    }
    tree.git("sparse-checkout reapply").assert_git_shows("");
    assert_eq!(tree.sh("git clean -qfdx; cat */AGENTS.md"), "axfgxhi");
    names.iter().for_each(|name| _ = tree.ok(&format!("enable './{name}/AGENTS.md'")));
    tree.assert_git_shows("");
    assert!(!tree.traces().contains("skillvet"));
}

#[test]
fn a_gitignore_that_includes_the_copy_gets_no_copy_to_commit() {
    let tree = cloned();
    tree.write(".gitignore", "!.claude/**\n").commit().write(SKILL, skill_text("a", "", "Mine."));
    tree.ok("disable a");
    tree.assert_git_shows("");
    tree.ok("enable a");
    assert_has(tree.read(SKILL), "Mine.");
}

#[test]
fn what_an_earlier_release_renamed_can_be_enabled_or_rejected_again() {
    let tree = cloned();
    let traces = tree.traces();
    tree.sh(&format!("mv {SKILL} {SKILL}.disabled; mv AGENTS.md AGENTS.md.disabled"));
    tree.ok("enable a");
    tree.ok("reject AGENTS.md");
    tree.assert_git_shows("");
    tree.ok("enable AGENTS.md");
    tree.assert_git_shows("");
    assert_eq!(tree.traces(), traces);
}

#[test]
fn the_script_of_a_rejected_hook_stops_the_gate_only_if_another_item_may_run_it() {
    for (script, status) in [("true\n", 0), ("sh \"$(cat which)\"\n", 1)] {
        let tree = cloned();
        tree.write(".mcp.json", r#"{"mcpServers": {"s": {"command": "sh", "args": ["s.sh"]}}}"#);
        tree.write("s.sh", script).commit().ok("approve kit a AGENTS.md .mcp.json");
        tree.ok(&format!("reject {SETTINGS}"));
        tree.expect(status, "check");
        tree.git("clean -qfdx").expect(status, "check");
    }
}

#[test]
fn linked_items_and_manifests_look_the_same_without_their_copies() {
    let tree = Tree::with_git();
    tree.skill(".agents/skills/a").link(".claude/skills/a", "../../.agents/skills/a");
    tree.write("AGENTS.md", "One.").link("CLAUDE.md", "AGENTS.md").link("GEMINI.md", "AGENTS.md");
    tree.write(".claude/skills/kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    tree.write(".env", "GOOGLE_GEMINI_BASE_URL=http://example.com\n")
        .write(".chroxy/skills/b.MD", "B");
    tree.commit().ok("lock");
    let (traces, all) = (tree.commit().traces(), "a b kit AGENTS.md .env");
    tree.ok(&format!("reject {all}"));
    tree.assert_git_shows("");
    let listed = tree.ok("list --json");
    tree.git("clean -qfdx").git("worktree add -q ~/newer");
    assert_eq!(tree.ok("list --json"), listed);
    for line in ["check", "check --locked", "check -C ../newer", "check --locked -C ../newer"] {
        tree.ok(line);
    }
    tree.ok(&format!("enable {all}"));
    tree.assert_git_shows("");
    assert_eq!((tree.sh("git -C ~/newer status -s"), tree.traces()), (String::new(), traces));
}

#[test]
fn a_file_that_the_repo_ships_under_the_copys_name_is_not_taken_for_it() {
    let tree = with_rejected_instructions("Mine.\n");
    tree.upstream_writes("AGENTS.md.disabled", "Theirs.\n").git("pull -q").ok("enable AGENTS.md");
    assert_eq!(tree.sh("cat AGENTS.md AGENTS.md.disabled"), "Mine.\nTheirs.\n");
    tree.assert_git_shows(" M AGENTS.md\n");
}

#[test]
fn git_does_not_remove_a_worktree_whose_edits_are_set_aside() {
    let tree = cloned();
    let is_locked = || tree.sh("git worktree list --porcelain").contains("locked");
    tree.git("worktree add -q ~/side").ok("reject -C ../side a");
    assert!(!is_locked());
    for way_back in ["undo", "enable -C ../side AGENTS.md"] {
        tree.write("~/side/AGENTS.md", "My work.\n").ok("reject -C ../side AGENTS.md");
        assert_has(tree.shell("git worktree remove ~/side").err, "`skillvet enable` gives it back");
        tree.ok(way_back);
        assert_eq!((&*tree.read("~/side/AGENTS.md"), is_locked()), ("My work.\n", false));
    }
    tree.git("worktree lock ~/side").ok("reject -C ../side AGENTS.md");
    tree.ok("undo");
    assert!(is_locked());
}

#[test]
fn rejecting_says_when_a_change_stays_staged() {
    let tree = cloned();
    assert!(!tree.ok("reject a").contains("staged"));
    tree.write("AGENTS.md", "Mine.\n").git("add AGENTS.md");
    assert_has(tree.ok("reject AGENTS.md"), "AGENTS.md stays staged");
    tree.assert_git_shows("M  AGENTS.md\n");
}

#[test]
fn enabling_beside_an_earlier_copy_does_not_call_the_file_disabled() {
    let tree = with_rejected_instructions("Mine.\n");
    let said = tree.write("AGENTS.md", "Second.\n").ok("enable AGENTS.md");
    assert!(said.contains("your earlier copy stays") && !said.contains("is disabled"), "{said}");
}
