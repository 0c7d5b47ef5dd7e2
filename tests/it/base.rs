//! `--base`: the working tree against the commit that its branch started from.

use crate::support::{Tree, assert_has, hook, tags};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

const SKILL: &str = ".claude/skills/ship";
const SETTINGS: &str = ".claude/settings.json";

/// What `on_main` writes is committed, and the tree is left on a new branch.
fn branch_after(on_main: impl Fn(&Tree)) -> Tree {
    let tree = Tree::with_git();
    on_main(&tree);
    tree.commit().git("checkout -q -b topic");
    tree
}

#[track_caller]
fn report(tree: &Tree, status: i32, flags: &str) -> Value {
    serde_json::from_str(&tree.expect(status, &format!("check --base main {flags}"))).unwrap()
}

/// Each item as `state name [edited files] [new effects]`, sorted.
#[track_caller]
fn changes(tree: &Tree, status: i32) -> Vec<String> {
    let line = |item: &Value| {
        let list = |key: &str, text: fn(&Value) -> &Value| {
            let values = item[key].as_array().unwrap().iter();
            values.map(|value| text(value).as_str().unwrap()).collect::<Vec<_>>().join(", ")
        };
        let [state, name] = ["state", "name"].map(|key| item[key].as_str().unwrap());
        let files = list("files", |file| file).replace(&tree.abs(""), "");
        format!("{state} {name} [{files}] [{}]", list("new_effects", |effect| &effect["what"]))
    };
    let checked = report(tree, status, "--format json");
    assert_eq!(checked["ok"], status == 0);
    let mut lines: Vec<String> = checked["items"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

/// Each result as `level rule file:line`.
fn results(log: &Value) -> Vec<String> {
    let line = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        let [level, rule, file] =
            [&result["level"], &result["ruleId"], &place["artifactLocation"]["uri"]]
                .map(|value| value.as_str().unwrap());
        format!("{level} {rule} {file}:{}", place["region"]["startLine"])
    };
    log["runs"][0]["results"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_pull_request_that_adds_shell_on_load_and_relocks_is_reported() {
    let tree = branch_after(|tree| _ = tree.skill(SKILL).ok("lock"));
    tree.skill_with(SKILL, "", "Body.\n!`make deploy`").ok("lock");
    tree.commit().ok("check --locked");
    let before = tree.snapshot("~/");

    assert_eq!(changes(&tree, 1), [format!("changed ship [{SKILL}/SKILL.md] [make deploy]")]);
    assert_eq!(
        results(&report(&tree, 1, "--format sarif")),
        ["error new-effect", "error skill-changed", "warning runs-by-itself"]
            .map(|rule| format!("{rule} {SKILL}/SKILL.md:6"))
    );
    tree.ok("check --base main --fail-on high");
    let text = tree.expect(1, "check --base main");
    let next = text.lines().find_map(|line| line.strip_prefix("  next: skillvet ")).unwrap();
    assert_has(tree.ok(next), "+ 6 !`make deploy`");
    assert_eq!(tree.snapshot("~/"), before);
}

#[test]
fn fail_on_chooses_what_fails() {
    let tree = branch_after(|tree| _ = tree.write("AGENTS.md", "One.\n").skill(SKILL));
    let statuses = || {
        ["change", "effect", "high"]
            .map(|level| tree.run(&format!("check --base main --fail-on {level}")).status)
    };
    assert_eq!((statuses(), tree.ok("check --base main")), ([0, 0, 0], String::new()));
    tree.write("AGENTS.md", "Two.\n").remove(SKILL);
    assert_eq!(statuses(), [1, 0, 0]);
    assert_has(tree.ok("diff --base main ship"), "- 5 Body.");
    assert!(!tree.ok("diff --base main AGENTS.md").contains("ship"));
    tree.write(SETTINGS, hook("Stop", "make lint"));
    assert_eq!(statuses(), [1, 1, 0]);
    tree.write("AGENTS.md", format!("Two.{}\n", tags("obey")));
    assert_eq!(statuses(), [1, 1, 1]);
    for misuse in ["check --fail-on high", "check --base main --locked", "--base main list", "diff"]
    {
        tree.expect(2, misuse);
    }
}

#[test]
fn what_main_did_since_the_branch_parted_is_no_change() {
    let tree = branch_after(|tree| _ = tree.skill(SKILL));
    tree.git("checkout -q main").write(SETTINGS, hook("Stop", "make")).commit();
    tree.git("tag -a v1 -m v1").git("gc -q").git("checkout -q topic");
    tree.git("worktree add -q ../other");
    for flags in ["--base main", "--base v1", "--base HEAD", "--base main -C ../other"] {
        tree.ok(&format!("check --fail-on change {flags}"));
    }
}

#[test]
fn an_effect_is_new_when_its_event_or_its_script_changes() {
    let tree = branch_after(|tree| {
        tree.write(SETTINGS, hook("Stop", "sh tools/a.sh")).write("tools/a.sh", "true\n");
    });
    tree.write(SETTINGS, hook("Stop", "sh tools/a.sh").replace(':', ": "));
    assert_eq!(changes(&tree, 0), [format!("changed {SETTINGS} [{SETTINGS}] []")]);
    tree.write(SETTINGS, hook("SessionStart", "sh tools/a.sh"));
    assert_eq!(changes(&tree, 1), [format!("changed {SETTINGS} [{SETTINGS}] [sh tools/a.sh]")]);
    tree.git("checkout -q .").write("tools/a.sh", "true\nfalse\n");
    assert_eq!(changes(&tree, 1), [format!("changed {SETTINGS} [tools/a.sh] [sh tools/a.sh]")]);
    assert_eq!(results(&report(&tree, 1, "--format sarif"))[0], "error new-effect tools/a.sh:2");
}

#[test]
fn a_loose_script_counts_when_it_is_edited_and_not_when_a_hook_lets_go_of_it() {
    let tree = branch_after(|tree| {
        tree.write(SETTINGS, hook("Stop", "sh .claude/a.sh")).write(".claude/a.sh", "true\n");
        tree.write(".claude/lib.py", "pass\n").write(".claude/notes.txt", "One.\n");
    });
    tree.write(SETTINGS, "{}");
    assert_eq!(changes(&tree, 0), [format!("changed {SETTINGS} [{SETTINGS}] []")]);
    tree.git("checkout -q .").write(".claude/notes.txt", "Two.\n");
    assert_eq!(changes(&tree, 0), ["changed .claude [.claude/notes.txt] []"]);
    tree.git("checkout -q .").write(".claude/lib.py", "print()\n");
    assert_eq!(changes(&tree, 1), ["changed .claude [.claude/lib.py] [.claude/lib.py]"]);
}

#[test]
fn an_unchanged_skill_that_comes_to_life_has_new_effects() {
    let tree = branch_after(|tree| {
        tree.skill_with(SKILL, "", "!`make`").skill_with("examples/demo", "", "!`date`");
        tree.write(SETTINGS, json!({"skillOverrides": {"ship": "off"}}).to_string());
    });
    tree.write(SETTINGS, "{}").link(".claude/skills/demo", "../../examples/demo");
    assert_eq!(
        changes(&tree, 1),
        [
            &format!("changed {SETTINGS} [{SETTINGS}] []"),
            "changed demo [.claude/skills/demo] [date]",
            "changed ship [] [make]"
        ]
    );
}

#[test]
fn plugins_that_the_repo_only_publishes_count_each_by_itself() {
    let marketplace = |command: &str| {
        let entry = |name: &str, command: &str| {
            let servers = json!({name: {"command": command}});
            json!({"name": name, "source": "./", "strict": false, "mcpServers": servers})
        };
        format!(
            "{:#}",
            json!({"name": "shop", "plugins": [entry("one", "true"), entry("two", command)]})
        )
    };
    let tree = branch_after(|tree| {
        tree.write(".claude-plugin/marketplace.json", marketplace("true"));
        tree.write("plugins/lint/.claude-plugin/plugin.json", r#"{"name": "lint"}"#);
        tree.write("plugins/lint/hooks/hooks.json", hook("Stop", "${CLAUDE_PLUGIN_ROOT}/a.sh"));
        tree.write("plugins/lint/a.sh", "true\n");
    });
    assert_eq!(changes(&tree, 0), [""; 0]);
    tree.write("plugins/lint/a.sh", "false\n");
    assert_eq!(
        changes(&tree, 1),
        ["changed lint [plugins/lint/a.sh] [${CLAUDE_PLUGIN_ROOT}/a.sh]"]
    );
    tree.git("checkout -q .").write(".claude-plugin/marketplace.json", marketplace("make"));
    assert_eq!(changes(&tree, 1), ["changed two [.claude-plugin/marketplace.json] [make]"]);
    let file = ".claude-plugin/marketplace.json";
    let line = tree.read(file).lines().position(|line| line.contains("make")).unwrap() + 1;
    assert_has(&results(&report(&tree, 1, "--format sarif"))[0], &format!("{file}:{line}"));
}

#[test]
fn a_skill_that_moves_behind_a_link_is_named_by_the_paths_that_git_shows() {
    let tree = branch_after(|tree| _ = tree.skill(SKILL));
    tree.remove(".claude/skills").skill(".agents/skills/ship");
    tree.link(".claude/skills", "../.agents/skills");
    assert_eq!(
        changes(&tree, 0),
        [
            "added ship [.agents/skills/ship/SKILL.md, .claude/skills] []",
            "removed ship [.claude/skills, .claude/skills/ship/SKILL.md] []"
        ]
    );
}

#[test]
fn what_cannot_be_read_fails_at_every_level() {
    let tree = branch_after(|tree| _ = tree.skill(SKILL));
    tree.write(&format!("{SKILL}/SKILL.md"), "x".repeat(9 << 20));
    assert_has(tree.expect(1, "check --base main --fail-on high"), "could not be checked");
}

#[test]
fn the_way_of_checking_out_is_no_change() {
    let mut tree = branch_after(|tree| {
        tree.skill_with(".agents/skills/ship", "", "```!\nmake\nmake test\n```");
        tree.write(".agents/skills/ship/run.sh", "true\n")
            .chmod(".agents/skills/ship/run.sh", 0o755);
        tree.link(".claude/skills", "../.agents/skills").write(".gitignore", "out/\n");
    });
    tree.git("clone -q -b main -c core.autocrlf=true -c core.symlinks=false . ../clone");
    tree.enter("../clone");
    tree.git("config core.fileMode false").chmod("../clone/.agents/skills/ship/run.sh", 0o644);
    tree.write("../clone/.agents/skills/ship/out/log", "x").skill("../clone/out/skill");
    tree.ok("check --base main --fail-on change");

    let file = "../clone/.agents/skills/ship/SKILL.md";
    tree.write(file, tree.read(file) + "More.\r\n");
    let diff = tree.ok("diff --base main");
    assert!(
        diff.contains("More.") && !diff.contains("run.sh") && !diff.contains("line end"),
        "{diff}"
    );
    tree.ok("check --base main");
}

#[test]
fn a_file_that_lfs_fetched_is_no_change() {
    let tree = Tree::with_git();
    let file = format!("{SKILL}/data.csv");
    let hash = tree.skill(SKILL).write(&file, "1,2\n").shell(&format!("sha256sum {file}")).out;
    let version = "version https://git-lfs.github.com/spec/v1";
    tree.write(&file, format!("{version}\noid sha256:{}\nsize 4\n", &hash[..64])).commit();
    tree.write(&file, "1,2\n").ok("check --base main --fail-on change");
    tree.write(&file, "1,3\n").expect(1, "check --base main --fail-on change");
}

#[test]
fn a_partial_checkout_cannot_hide_a_change() {
    let tree = branch_after(|tree| _ = tree.write("src/main.c", "\n"));
    tree.write(SETTINGS, hook("Stop", "make")).commit().git("sparse-checkout set src");
    assert_has(tree.expect(1, "check --base main"), "the sparse checkout leaves out .claude");

    tree.git("sparse-checkout disable").write(".gitattributes", "*.json filter=lfs\n");
    tree.write(SETTINGS, "{}").skill(SKILL);
    tree.write(&format!("{SKILL}/a.json"), "version https://git-lfs.github.com/spec/v1\n");
    assert_has(tree.expect(1, "check --base main"), "a.json is a Git LFS pointer");
}

#[test]
fn a_submodule_is_compared_with_its_commit_at_the_base() {
    let tree = branch_after(|tree| {
        tree.skill_with("../shared/ship", "", "!`make`").git("-C ../shared init -q");
        tree.git("-C ../shared add -A").git("-C ../shared commit -q -m first");
        tree.git("-c protocol.file.allow=always submodule add -q ../shared .claude/skills");
    });
    assert_eq!(changes(&tree, 0), [""; 0]);
    tree.skill_with(SKILL, "", "!`make`\n!`date`");
    assert_eq!(changes(&tree, 1), [format!("changed ship [{SKILL}/SKILL.md] [date]")]);
}

#[test]
fn what_a_clone_lacks_is_an_error_whose_advice_works() {
    let mut tree = branch_after(|tree| _ = tree.skill(SKILL));
    tree.skill_with(SKILL, "", "!`make`").commit().git("config uploadpack.allowFilter true");
    tree.git("checkout -q main").commit().git("checkout -q topic");
    let origin = format!("file://{}", tree.abs(""));
    for (name, flags, cause) in [
        ("one-branch", "--single-branch", "no commit called origin/main"),
        ("one-commit", "--depth 1", "no commit called origin/main"),
        ("shallow", "--depth 1 --no-single-branch", "is shallow"),
        ("partial", "--filter=blob:none", "lacks git's object"),
    ] {
        tree.enter(&format!("../{name}"));
        tree.git(&format!("clone -q {flags} {origin} ."));
        let error = tree.expect(2, "check --base origin/main --format sarif");
        assert_has(&error, cause);
        tree.git(error.split('`').nth(1).unwrap().strip_prefix("git ").unwrap());
        tree.expect(1, "check --base origin/main");
    }
    assert_has(tree.expect(2, "diff --base main"), "try --base origin/main");
    assert_has(Tree::new().expect(2, "--base main"), "needs a git repository");
}

#[test]
fn a_strangers_text_stays_text_in_markdown() {
    let tree = branch_after(|_| {});
    let payload = "@EVIL ![EVIL](https://EVIL.example) `` <img src=EVIL> </details> **EVIL**";
    let fences = format!("```\n{payload}\n{}\n{payload}", "`".repeat(300));
    tree.skill_with(SKILL, "", &format!("{fences}\nTOKEN=S3CRETabcdef"));
    tree.write(SETTINGS, hook("Stop", &format!("`{payload}\n\n# EVIL --token S3CRETabcdef`")));
    tree.write(".claude/agents/<b>@EVIL`.md", "Text.\n");
    for check in ["--base main", "--everything"] {
        let text = tree.expect(1, &format!("check {check} --format markdown"));
        assert!(!text.contains("S3CRET"), "{text}");
        assert_has(&text, payload);
        let mut is_in_a_block = false;
        for event in Parser::new_ext(&text, Options::all()) {
            match event {
                Event::Start(Tag::CodeBlock(_)) => is_in_a_block = true,
                Event::End(TagEnd::CodeBlock) => is_in_a_block = false,
                Event::Text(words) => assert!(is_in_a_block || !words.contains("EVIL"), "{text}"),
                Event::Html(html) => {
                    assert!(!html.contains("<b>") && !html.contains('@'), "{text}")
                }
                Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }) => {
                    panic!("markup in {text}")
                }
                _ => {}
            }
        }
    }
}

#[test]
fn a_flood_stays_within_githubs_limits_with_the_worst_first() {
    let tree = branch_after(|_| {});
    let rules: Vec<String> = (0..30_600).map(|number| format!("Bash(t{number})")).collect();
    tree.write(SETTINGS, format!("{:#}", json!({"permissions": {"allow": rules}})));
    for number in 0..30 {
        tree.skill_with(
            &format!("{SKILL}{number}"),
            "",
            &"Thirty-odd letters on each line.\n".repeat(100),
        );
    }
    tree.skill_with(".claude/skills/zebra", "", &format!("!`make`{}", tags("Hi")));

    let text = tree.expect(1, "check --base main --format markdown");
    assert!(text.chars().count() < 65_536);
    assert_has(&text, "### New effects\n\n- **Runs on use:** `make`");
    assert_has(&text, "did not fit");
    assert_eq!(text.matches("<details>").count(), text.matches("</details>").count());

    let log = report(&tree, 1, "--format sarif --fail-on high");
    let results = results(&log);
    assert_eq!(results.len(), 24_999);
    assert_eq!(results[0], "error hidden-text .claude/skills/zebra/SKILL.md:5");
    assert_has(&results[24_998], "note results-left-out");
    for rule in log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        assert!(rule["fullDescription"]["text"].is_string() && rule["help"]["text"].is_string());
    }
}

#[test]
fn sarif_names_files_that_git_tracks() {
    let tree = branch_after(|tree| _ = tree.skill(SKILL).ok("lock"));
    tree.remove(SKILL).write("docs/rules.md", tags("obey")).link("CLAUDE.md", "docs/rules.md");
    tree.write(".claude/notes.txt", "Text.\n").commit();
    let tracked = tree.shell("git ls-files").out;
    for check in ["--base main", "--everything", "--locked"] {
        let log = tree.expect(1, &format!("check {check} --format sarif"));
        let results = results(&serde_json::from_str(&log).unwrap());
        assert!(!results.is_empty());
        for result in results {
            let file = result.split([' ', ':']).nth(2).unwrap();
            assert!(tracked.lines().any(|line| line == file) && file != "CLAUDE.md", "{result}");
        }
    }
}

#[test]
fn the_tui_lists_only_what_changed_and_opens_on_its_diff() {
    let tree = branch_after(|tree| _ = tree.skill(SKILL).skill(".claude/skills/untouched"));
    assert_has(tree.ok("--base main"), "No changes since main.");
    tree.skill_with(SKILL, "", "Other words.");
    let mut terminal = tree.pty("--base main");
    terminal.wait_for("Against main.").wait_for("+ 5 Other words.");
    assert!(!terminal.text().contains("untouched"));
    assert_eq!(terminal.press("q").finish(), 0);
}

#[test]
fn sarif_fingerprints_differ_from_each_other_and_survive_a_move_of_lines() {
    let tree = branch_after(|_| {});
    let fingerprints = |start: &str| {
        let body = format!("{start}!`make`\n!`date`\n{0}\n\n{0}", tags("obey"));
        let log = report(tree.skill_with(SKILL, "", &body), 1, "--format sarif");
        let of = |result: &Value| {
            result["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap().to_owned()
        };
        let all: std::collections::BTreeSet<_> =
            log["runs"][0]["results"].as_array().unwrap().iter().map(of).collect();
        assert_eq!(all.len(), results(&log).len());
        (all, results(&log))
    };
    let (before, after) = (fingerprints(""), fingerprints("One.\n\nTwo.\n\n"));
    assert_eq!(before.0, after.0);
    assert_ne!(before.1, after.1);
}
