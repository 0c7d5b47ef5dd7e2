//! `cargo bench` measures the figures in docs/performance.md, on Linux.
//!
//! `SKLS=PATH` also times that peer. Arguments pick parts, by the names in `main`.

#![allow(clippy::disallowed_methods, reason = "this is not the product's reading")]

mod measure;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/it/support/pty.rs"]
mod pty;
mod trees;

use measure::{BINARY, medians, quantile};
use std::iter::repeat_n;
use std::time::Duration;
use trees::{COMMIT, Tree, Writer};

const CAT: &str = "cd .claude/skills && cat */SKILL.md";
const PIPELINE: &str = "find .claude/skills -type f -print0 | xargs -0 cat | sha256sum";
const APPROVE_ALL: &str = "$SKILLVET approve .claude/skills/*";

/// The silence before a key that is held down, and before one that is typed.
const HELD: Duration = Duration::ZERO;
const TYPED: Duration = Duration::from_millis(150);

fn main() {
    let parts: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let all: [(&str, fn()); 8] = [
        ("scale", scale),
        ("keys", keys),
        ("repo", large_repo),
        ("base", against_a_base),
        ("repos", many_repos),
        ("actions", actions),
        ("limit", limit),
        ("hostile", hostile),
    ];
    for (name, part) in all {
        if parts.is_empty() || parts.iter().any(|wanted| wanted == name) {
            part();
        }
    }
}

fn scale() {
    let [_, thousand, ten_thousand] = [50, 1000, 10_000].map(at_size);
    let [first, check, list] = [0, 1, 2].map(|job| ten_thousand[job] / thousand[job]);
    println!("10,000 against 1,000: every row {first:.1}x, check {check:.1}x, list {list:.1}x");
}

fn at_size(skills: usize) -> [f64; 3] {
    let tree = Tree::of(skills);
    let files = walkdir::WalkDir::new(tree.repo.join(".claude")).into_iter().flatten();
    let files = files.map(|file| file.metadata().unwrap()).filter(|file| file.is_file());
    let sizes: Vec<u64> = files.map(|file| file.len()).collect();
    println!("{skills} skills, {} files, {} KB", sizes.len(), sizes.iter().sum::<u64>() / 1000);
    println!("  approve all  {:.0} ms", tree.time(0, APPROVE_ALL));
    let peer = std::env::var("SKLS").ok();
    let [cat, every_row, skls, pipeline, check, list] = medians([
        &|| tree.time(0, CAT),
        &|| tree.until_shown(BINARY, &format!("project {skills} ")),
        &|| peer.as_ref().map_or(0.0, |skls| tree.first_list(skls)),
        &|| tree.time(0, PIPELINE),
        &|| tree.time(0, "$SKILLVET check"),
        &|| tree.time(0, "$SKILLVET list --json"),
    ]);
    println!("  every row    {every_row:.1} ms, {:.2}x cat ({cat:.1} ms)", every_row / cat);
    if peer.is_some() {
        println!("  skls         {skls:.1} ms; every row takes {:.2}x", every_row / skls);
    }
    println!(
        "  check        {check:.1} ms, {:.2}x the pipeline ({pipeline:.1} ms)",
        check / pipeline
    );
    println!("  list --json  {list:.1} ms, {:.2}x the pipeline", list / pipeline);
    let peak = tree.open(BINARY).wait_for("nothing to review").settle().status("VmHWM")[0];
    let [in_check, in_list] =
        ["check", "list --json"].map(|line| tree.usage(0, line).peak_megabytes);
    println!(
        "  peak memory  TUI {:.0} MB, check {in_check:.0} MB, list {in_list:.0} MB",
        peak * 1024.0 / 1e6
    );
    [every_row, check, list]
}

fn keys() {
    let report = |what: &str, samples: [Vec<f64>; 2]| {
        let [elapsed, on_processor] = samples.map(|samples| {
            let [median, slow] = [0.5, 0.95].map(|share| quantile(samples.clone(), share));
            format!("median {median:.1} ms, 95th percentile {slow:.1} ms")
        });
        println!("  {what:<26} {elapsed}; on the processor: {on_processor}");
    };
    for skills in [1000, 10_000] {
        let tree = Tree::of(skills);
        tree.write(".claude/skills/long/SKILL.md", Writer(2).markdown(1_000_000) + "The end.");
        // A folder that changed just before the start is read again, during the timed keys.
        std::thread::sleep(Duration::from_secs(1));
        let mut terminal = tree.open(BINARY);
        terminal.wait_for("to review ·").send("Gkk").wait_for("Body").settle();
        println!("key to frame, {skills} skills");
        report("next skill, with its page", terminal.key_to_frame(HELD, repeat_n("k", 100)));
        let typing = repeat_n(["s", "5", "7", "\x7f", "\x7f", "\x7f"], 15).flatten();
        report("typing in the filter", terminal.send("/").settle().key_to_frame(TYPED, typing));
        terminal.send("long\r\t").wait_for("more lines").send("G").wait_for("The end.").settle();
        report("end of a 1 MB skill", terminal.key_to_frame(HELD, repeat_n("k", 100)));
        std::thread::sleep(Duration::from_secs(2));
        let activity = |terminal: &pty::Pty| {
            (terminal.raw.len(), terminal.status("voluntary_ctxt_switches").iter().sum::<f64>())
        };
        let before = activity(terminal.settle());
        while terminal.read(Duration::from_secs(3)).is_ok() {}
        let after = activity(&terminal);
        println!(
            "  idle for 3 s: {} bytes drawn, {} wake-ups",
            after.0 - before.0,
            after.1 - before.1
        );
        // Fewer skills are read again too quickly to take samples meanwhile.
        if skills == 10_000 {
            drop(terminal);
            let mut terminal = tree.open(BINARY);
            terminal.wait_for("to review ·").send("Gkk").wait_for("Body").settle().send("R");
            report("next skill, all being read", terminal.key_to_frame(HELD, repeat_n("k", 50)));
        }
    }
}

fn large_repo() {
    let tree = Tree::monorepo();
    tree.time(0, "$SKILLVET approve .claude/skills/* .claude/settings.json AGENTS.md CLAUDE.md");
    let measure = |title: &str| {
        let [git, gate, check] = medians([
            &|| tree.time(0, "git status"),
            &|| tree.time(0, "$SKILLVET run --host claude -- true"),
            &|| tree.time(0, "$SKILLVET check"),
        ]);
        println!("{title}: git status {git:.1} ms");
        println!(
            "  run for claude  {gate:.1} ms, {:.2}x\n  check           {check:.1} ms, {:.2}x",
            gate / git,
            check / git
        );
    };
    measure("10,000 tracked files");
    tree.time(0, "git remote add origin . && git fetch -q && git remote set-head origin -a && $SKILLVET follow");
    measure("followed");
    tree.write("AGENTS.md", Writer(3).markdown(6000) + "A merged line.\n");
    tree.time(0, &format!("{COMMIT} && git fetch -q && sleep 1 && git status"));
    let [git, gate] = medians([&|| tree.time(0, "git status"), &|| {
        tree.time(0, "$SKILLVET run --host claude -- true 2>/dev/null")
    }]);
    println!("  with a merged change that passes  {gate:.1} ms, {:.2}x", gate / git);
    tree.time(0, "$SKILLVET approve AGENTS.md");
    for file in 0..200_000 {
        let extension = if file % 50 == 0 { "md" } else { "js" };
        tree.write(format!("node_modules/{}/{}/{file}.{extension}", file / 1000, file / 10), "");
    }
    measure("beside 200,000 ignored files");
    let mut terminal = tree.open(BINARY);
    terminal
        .wait_for("nothing to review")
        .send("/skill\r")
        .settle()
        .press("x")
        .wait_for("Rejected");
    let [elapsed, _] = terminal.key_to_frame(HELD, ["j", "k"].into_iter().cycle().take(40));
    println!("  key to frame after an action: 95th percentile {:.1} ms", quantile(elapsed, 0.95));
}

fn against_a_base() {
    let tree = Tree::of(1000).committed();
    tree.time(0, "git gc -q");
    tree.time(
        0,
        "for file in .claude/skills/skill-00[012]*/SKILL.md; do echo More. >> $file; done",
    );
    tree.time(0, &format!("{COMMIT} && {APPROVE_ALL}"));
    let [check, base] = medians([&|| tree.time(0, "$SKILLVET check"), &|| {
        tree.time(0, "$SKILLVET check --base HEAD~")
    }]);
    println!("1,000 skills, 300 of them changed: check {check:.0} ms");
    println!("  check --base  {base:.0} ms, {:.1}x", base / check);
}

fn many_repos() {
    let tree = Tree::small_repos(100);
    let each = "for repo in ~/code/*; do $SKILLVET -C $repo check; done";
    let measure = |title: &str| {
        let [checks, repos] =
            medians([&|| tree.time(1, each), &|| tree.time(0, "$SKILLVET repos ~/code")]);
        println!("100 small repos, {title}: 100 checks {checks:.0} ms");
        println!("  repos  {repos:.0} ms, {:.2}x", repos / checks);
    };
    measure("and no skills of the user's");
    let users = Tree::of(60);
    tree.time(0, &format!("mv {} ~/.claude", users.repo.join(".claude").display()));
    measure("and 60 of the user's");
}

fn actions() {
    println!("processor time for 250, 1,000 and 4,000 items; linear is 4x from each to the next");
    let tracked: fn(usize) -> Tree = |skills| Tree::of_short_skills(skills).committed();
    let kinds = [
        ("tracked skills", tracked, ".claude/skills/*"),
        ("installed plugins", Tree::of_installed_plugins, "~/.claude/plugins/cache/shop/*/1"),
    ];
    for (kind, tree_of, all) in kinds {
        let times = [250, 1000, 4000].map(|items| {
            let tree = tree_of(items);
            [&format!("reject {all}"), "undo"].map(|line| tree.usage(0, line).processor_seconds)
        });
        for (job, name) in ["reject", "undo"].iter().enumerate() {
            let [few, some, many] = times.map(|both| both[job]);
            println!(
                "  {name} {kind}: {few:.2} s, {some:.2} s, {many:.2} s; {:.1}x, {:.1}x",
                some / few,
                many / some
            );
        }
    }
}

fn limit() {
    let usage = Tree::of_short_skills(100_100).usage(1, "check");
    println!(
        "100,100 skills: refused in {:.1} s, {:.1} s on the processor, {:.0} MB",
        usage.seconds, usage.processor_seconds, usage.peak_megabytes
    );
}

fn hostile() {
    let header = |yaml: String| format!("---\n{yaml}\n---\n");
    let bomb = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1));
    let fan_out =
        "for n in $(seq 30); do mkdir $n; ln -s ../$((n+1)) $n/a; ln -s ../$((n+1)) $n/b; done";
    println!("hostile input under a 1 GiB cap: check, show, and the preview in the TUI");
    for (name, text, then) in [
        ("alias bomb", header(format!("k0: &k0 x\n{}", bomb.collect::<String>())), ""),
        ("deep YAML", header(format!("a: {}", "[".repeat(60_000))), ""),
        ("deep quotes", ">".repeat(100_000), ""),
        ("deep lists", "- ".repeat(50_000), ""),
        ("unclosed links", "[*".repeat(50_000), ""),
        ("one 8 MB line", "word ".repeat(1_600_000), ""),
        ("8 MB of lines", "a\n".repeat(4_000_000), ""),
        ("8 MB of cells", "|a|b|\n|-|-|\n".to_owned() + &"|a|b|\n".repeat(1_300_000), ""),
        ("8 MB hidden", "a\u{200B}".repeat(2_000_000), ""),
        ("8 MB of controls", "a\u{1}".repeat(4_000_000), ""),
        ("one 8 MB word", "x".repeat(8_000_000), ""),
        ("sparse 20 GB", String::new(), "truncate -s 20G SKILL.md"),
        ("FIFO", String::new(), "rm SKILL.md; mkfifo SKILL.md"),
        ("device", String::new(), "ln -sf /dev/zero SKILL.md"),
        ("link loop", String::new(), "ln -s .. up; ln -s me me"),
        ("link fan-out", String::new(), fan_out),
    ] {
        let tree = Tree::empty();
        tree.write(".claude/skills/bad/SKILL.md", text);
        tree.time(0, &format!("cd .claude/skills/bad; {then}"));
        let [check, show] = [(1, "check"), (0, "show .claude/skills/bad")].map(|(status, line)| {
            tree.time(status, &format!("ulimit -v 1048576; $SKILLVET {line}"))
        });
        let mut terminal = tree.open(BINARY);
        terminal.wait_for("to review.");
        let preview =
            measure::milliseconds(|| _ = terminal.send("jj").wait_for("never decided on"));
        println!("  {name:<16} {check:.0} ms, {show:.0} ms, {preview:.0} ms");
    }
    let tree = Tree::empty();
    tree.write(".claude/skills/bad/SKILL.md", "a\n".repeat(4_000_000));
    tree.time(0, APPROVE_ALL);
    tree.write(".claude/skills/bad/SKILL.md", "b\n".repeat(4_000_000));
    let diff = tree.time(0, "ulimit -v 1048576; $SKILLVET diff bad");
    println!("  diff of 8 MB of lines, all changed: {diff:.0} ms");
}
