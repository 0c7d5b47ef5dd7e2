//! Each hostile input stays in the list, holds the gate and leaves its neighbour alone, within 1 GiB.

use crate::support::*;
use std::os::unix::ffi::OsStrExt;

const BAD: &str = ".claude/skills/bad/SKILL.md";

fn capped(tree: &Tree, line: &str) -> Ran {
    let cap = if cfg!(target_os = "linux") { "ulimit -v 1048576;" } else { "" };
    // As on a machine with many cores.
    tree.shell(&format!("{cap} RAYON_NUM_THREADS=64 MALLOC_ARENA_MAX=512 skillvet {line}"))
}

/// `limit` is what the reason must name if the skill is past one; else it must be readable.
#[track_caller]
fn withstands(limit: Option<&str>, plant: impl Fn(&Tree)) {
    let tree = Tree::new();
    tree.skill(".claude/skills/good").ok("approve good");
    std::fs::create_dir(tree.path(".claude/skills/bad")).unwrap();
    plant(&tree);
    let listing =
        Listing(serde_json::from_str(&capped(&tree, "list --json --host claude").out).unwrap());
    let (good, bad) = (listing.named("good"), listing.named("bad"));
    assert_eq!([&good["status"], &good["trust"]], ["active", "approved"]);
    assert_eq!((bad["needs_review"].as_bool(), capped(&tree, "check").status), (Some(true), 1));
    assert_eq!(capped(&tree, "show .claude/skills/bad >/dev/null").status, 0);
    let is_too_large_for_the_agent =
        tree.path(BAD).metadata().is_ok_and(|file| file.len() > 1_000_000);
    let (status, reason) = match limit {
        Some(limit) => ("unknown", limit),
        None if is_too_large_for_the_agent => ("over-budget", "1,000,000 bytes"),
        None => ("active", "no other copy outranks it"),
    };
    assert_eq!(bad["status"], status);
    assert_has(&bad["reason"], reason);
    assert_eq!(
        capped(&tree, "approve .claude/skills/bad").status,
        if limit.is_some() { 2 } else { 0 }
    );
}

fn header(yaml: String) -> impl Fn(&Tree) {
    move |tree| _ = tree.write(BAD, format!("---\n{yaml}\n---\n"))
}

fn sparse(path: &'static str, size: u64) -> impl Fn(&Tree) {
    move |tree| {
        std::fs::File::create(tree.skill(".claude/skills/bad").path(path))
            .unwrap()
            .set_len(size)
            .unwrap()
    }
}

#[test]
fn yaml_past_each_limit() {
    let bomb: String = (1..30)
        .map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}, *k{0}]\n", level - 1))
        .collect();
    withstands(Some("10,000 nodes"), header(format!("k0: &k0 x\n{bomb}")));
    withstands(Some("10,000 nodes"), header("a: &a [*a]".into()));
    withstands(Some("64 levels"), header(format!("a: {}", "[".repeat(60_000))));
    withstands(Some("64 levels"), header(format!("a: b: c\nd: {}", "{e: ".repeat(100))));
    withstands(Some("64 KiB"), header(format!("a: {}", "x".repeat(70_000))));
}

#[test]
fn yaml_just_within_the_limits() {
    withstands(None, header(format!("a: {}{}", "[".repeat(63), "]".repeat(63))));
    withstands(
        None,
        header(format!("x: &x {}\nallowed-tools: [{}]", "Read ".repeat(5000), "*x,".repeat(9000))),
    );
}

#[test]
fn deep_markdown_and_one_huge_line() {
    for body in [
        ">".repeat(100_000),
        "- ".repeat(50_000),
        "[*".repeat(50_000),
        "x".repeat(8_000_000),
        "x <b hidden>".repeat(5000) + &"y".repeat(6_000_000),
    ] {
        withstands(None, |tree| _ = tree.write(BAD, &body));
    }
}

#[test]
fn millions_of_lines_are_all_shown() {
    let tree = Tree::new();
    tree.skill(".claude/skills/bad").ok("approve bad");
    tree.write(BAD, "a\n".repeat(4_000_000) + "<!-- the very end -->");
    for command in ["show bad", "diff bad"] {
        let shown = capped(&tree, command).out;
        assert_has(&shown, "limit of 300,000 markup characters");
        assert_has(&shown, "SKILL.md:4000001 A comment is hidden");
        assert_has(&shown, "a⏎<!-- the very end -->");
        assert!(shown.matches('a').count() > 4_000_000);
    }
}

#[test]
fn no_program_is_started() {
    let mut tree = Tree::new();
    tree.skill(".claude/skills/a").write("tput", "#!/bin/sh\n: > started").chmod("tput", 0o755);
    tree.set("PATH", ".:/usr/bin:/bin");
    assert_eq!(tree.shell("skillvet list; skillvet show a; skillvet check").status, 1);
    assert!(!tree.has("started"));
}

#[test]
fn sparse_files() {
    withstands(Some("8 MiB"), sparse(BAD, 20 << 30));
    withstands(Some("512 MiB"), sparse(".claude/skills/bad/data", 20 << 30));
}

#[test]
fn a_hosts_own_smaller_cap_stands() {
    let tree = Tree::new();
    std::fs::File::create(tree.write(".chroxy/skills/a.md", "").path(".chroxy/skills/a.md"))
        .unwrap()
        .set_len(20 << 30)
        .unwrap();
    assert_eq!(tree.status("chroxy", ".chroxy/skills/a.md"), "over-budget");
    tree.expect(1, "check");
    tree.ok("reject a");
    tree.ok("check");
}

#[test]
fn too_many_entries() {
    withstands(Some("20,000 entries"), |tree| {
        tree.skill(".claude/skills/bad");
        (0..20_000).for_each(|number| {
            std::fs::hard_link(tree.path(BAD), tree.path(&format!(".claude/skills/bad/{number}")))
                .unwrap()
        });
    });
}

#[test]
fn pipes_and_devices() {
    withstands(Some("not a regular file"), |tree| _ = tree.shell(&format!("mkfifo {BAD}")));
    withstands(Some("not a regular file"), |tree| _ = tree.link(BAD, "/dev/zero"));
    withstands(Some("not a regular file"), |tree| {
        _ = tree.skill(".claude/skills/bad").shell("mkfifo .claude/skills/bad/pipe")
    });
    let tree = Tree::new();
    tree.shell("mkdir .claude; mkfifo .claude/settings.json .gitignore notes.md realm.json");
    assert_has(tree.list().problems(), "not a regular file");
}

#[test]
fn loops_fan_out_and_dangling_links() {
    withstands(Some("leads nowhere"), |tree| _ = tree.link(BAD, "nowhere"));
    withstands(Some("leads nowhere"), |tree| {
        _ = tree.remove(".claude/skills/bad").link(".claude/skills/bad", "nowhere")
    });
    withstands(Some("symbolic links"), |tree| _ = tree.link(BAD, "SKILL.md"));
    withstands(None, |tree| {
        _ = tree
            .skill(".claude/skills/bad")
            .link(".claude/skills/bad/up", "..")
            .link(".claude/skills/bad/me", "me")
    });
    withstands(None, |tree| {
        tree.skill(".claude/skills/bad")
            .link(".claude/skills/bad/in", "../../../fan/0")
            .write("fan/30/leaf", "");
        for (level, name) in (0..30).flat_map(|level| ["a", "b"].map(|name| (level, name))) {
            tree.link(&format!("fan/{level}/{name}"), &format!("../{}", level + 1));
        }
    });
}

#[test]
fn a_dangling_link_of_the_users_own_does_not_nag() {
    let tree = Tree::new();
    assert_eq!(
        tree.link("~/.claude/skills/gone", "nowhere").status("claude", "~/.claude/skills/gone"),
        "unknown"
    );
    tree.ok("check");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the file system refuses such names")]
fn names_that_are_not_utf8_stay_apart() {
    let tree = Tree::new();
    for name in [&b"a\xE9"[..], b"a\xEA", b"a\\xE9", b"a\nb"] {
        let folder = tree.path(".claude/skills").join(std::ffi::OsStr::from_bytes(name));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("SKILL.md"), "Same.").unwrap();
    }
    assert_eq!(
        tree.shell(r"skillvet reject $'.claude/skills/a\351' && skillvet approve 'a\xEA'").status,
        0
    );
    let mut trust: Vec<String> = tree
        .list_with("--host claude")
        .entries()
        .map(|entry| entry["trust"].as_str().unwrap().to_owned())
        .collect();
    trust.sort();
    assert_eq!(trust, ["approved", "new", "new", "rejected"]);
    tree.ok("undo");
    tree.ok("undo");
    assert!(tree.list_with("--host claude").entries().all(|entry| entry["status"] == "active"));
}

#[test]
fn unreadable_files_and_folders() {
    for (locked, is_a_problem) in [
        (BAD, false),
        (".claude/skills/bad", false),
        (".claude/skills/bad/lib", false),
        (".claude/skills", true),
    ] {
        let tree = Tree::new();
        tree.skill(".claude/skills/bad")
            .write(".claude/skills/bad/lib/x", "")
            .skill(".agents/skills/good")
            .chmod(locked, 0);
        let listing =
            Listing(serde_json::from_str(&tree.run_unprivileged("list --json").out).unwrap());
        assert_eq!(listing.named("good")["status"], "active");
        assert_has(
            if is_a_problem {
                listing.problems()
            } else {
                listing.named("bad")["reason"].to_string()
            },
            "ermission denied",
        );
        assert_eq!(tree.run_unprivileged("check --host claude").status, 1);
        tree.chmod(locked, 0o700);
    }
}

#[test]
fn files_that_vanish_during_the_scan() {
    let tree = Tree::new();
    tree.skill(".claude/skills/good").ok("approve good");
    std::thread::scope(|scope| {
        let scans =
            scope.spawn(|| (0..20).for_each(|_| assert_eq!(tree.trust("good"), "approved")));
        while !scans.is_finished() {
            tree.skill(".claude/skills/bad")
                .write(".claude/skills/bad/a/b", "")
                .remove(".claude/skills/bad");
        }
    });
}

#[test]
fn settings_past_the_limit_or_nested_without_end() {
    let tree = Tree::new();
    tree.write(".claude/settings.json", "{\"a\":".repeat(100_000))
        .write(".rho/plugins.toml", format!("a = {}", "[".repeat(100_000)));
    tree.write(".gemini/settings.json", "");
    std::fs::File::create(tree.path(".gemini/settings.json")).unwrap().set_len(33 << 20).unwrap();
    let problems = tree.list().problems();
    ["settings.json", "plugins.toml", "limit of 32 MiB"]
        .iter()
        .for_each(|cause| assert_has(&problems, cause));
}

#[test]
fn settings_of_tiny_nodes_are_refused_past_the_limit_and_read_below_it() {
    let json = |nodes: usize| format!("{{\"a\": [{}{{}}]}}", "{},".repeat(nodes));
    let toml = |nodes: usize| {
        format!("[plugins]\n{}", (0..nodes).map(|n| format!("p{n}={{}}\n")).collect::<String>())
    };
    for (file, many, few) in [
        (".claude/settings.json", json(10_000_000), json(190_000)),
        (".rho/plugins.toml", toml(2_000_000), toml(90_000)),
    ] {
        let tree = Tree::new();
        assert_has(capped(tree.write(file, many), "check").out, "limit of 200,000 nodes");
        assert_has(capped(tree.write(file, few), "check").out, "is new and has not been reviewed");
    }
    let tree = Tree::new();
    assert_has(
        capped(tree.write("skillvet.lock", json(10_000_000)), "check --locked").err,
        "cannot read",
    );
}

#[test]
fn tables_that_nest_deeply_in_a_server_or_a_hook() {
    let deep = format!(r#"{}"\""{}"#, r#"{"a": "#.repeat(50), "}".repeat(50));
    let own = format!(r#"{{"type": "command", "command": "make", "more": {deep}}}"#);
    for (file, text) in [
        (".mcp.json", format!(r#"{{"mcpServers": {{"a": {own}}}}}"#)),
        (".claude/settings.json", format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{own}]}}]}}}}"#)),
    ] {
        let tree = Tree::new();
        tree.write(file, text);
        assert_eq!(capped(&tree, "check").status, 1, "{file}");
        assert_has(capped(&tree, "status").out, "make");
    }
}
