//! `init`, in the real shells, before agents that are small scripts.

use crate::support::*;

const AGENT: &str = "#!/bin/sh\nprintf '<%s>' \"$@\"\ncat\necho trouble >&2\nexit 7\n";

fn with_agents(names: &[&str]) -> Tree {
    let mut tree = Tree::new();
    for name in names {
        tree.write(&format!("~/bin/{name}"), AGENT).chmod(&format!("~/bin/{name}"), 0o755);
    }
    tree.link("~/bin/skillvet", BINARY);
    tree.set("PATH", &format!("{}:{}", tree.abs("~/bin"), tree.vars["PATH"]));
    tree
}

/// Runs `before`, the line that the manual gives, and `after`, a line at a time as a profile is.
fn run_in(shell: &str, tree: &Tree, before: &str, after: &str) -> Ran {
    let (options, init) = match shell {
        "bash" => ("shopt -s expand_aliases; set -u", r#"eval "$(skillvet init bash)""#),
        "zsh" => ("set -u", r#"eval "$(skillvet init zsh)""#),
        _ => ("", "skillvet init fish | source"),
    };
    tree.write("~/profile", [options, before, init, init, after, ""].join("\n"));
    Ran::of(tree.command(shell).arg(tree.path("~/profile")))
}

fn assert_agents_are_guarded(shell: &str) {
    let tree = with_agents(&["codex", "claude"]);
    let ran = run_in(shell, &tree, "", r#"echo in | codex 'a b' '' '*' '$HOME' -- --help"#);
    assert_eq!((&*ran.out, &*ran.err), ("<a b><><*><$HOME><--><--help>in\n", "trouble\n"));
    assert_eq!(ran.status, 7);
    assert_eq!(run_in(shell, &tree, "", "claude x | tr x y").out, "<y>");

    let kept = if shell == "fish" { "<x>" } else { "<--fast><x>" };
    let aliases = [
        ("alias claude='claude --fast'", kept, shell == "fish"),
        ("alias claude='skillvet run -- claude'", "<x>", false),
        ("alias claude='~/bin/claude --around'", "<x>", true),
    ];
    for (alias, arguments, is_told) in aliases {
        let ran = run_in(shell, &tree, alias, "claude x");
        let told = if is_told { "skillvet: replaced your alias claude\n" } else { "" };
        assert_eq!((&*ran.out, ran.err), (arguments, format!("{told}trouble\n")), "{alias}");
    }

    tree.write(".claude/settings.json", hook("SessionStart", "make setup"));
    for alias in aliases.iter().map(|(alias, ..)| *alias).chain([""]) {
        let ran = run_in(shell, &tree, alias, "claude x");
        assert_eq!((ran.status, &*ran.out), (1, ""), "{alias}");
        assert_has(ran.err, "The command was not started.");
    }
}

#[test]
fn bash_guards_each_agent() {
    assert_agents_are_guarded("bash");
}

#[test]
#[ignore = "needs zsh; .ci/run includes it"]
fn zsh_guards_each_agent() {
    assert_agents_are_guarded("zsh");
}

#[test]
#[ignore = "needs fish; .ci/run includes it"]
fn fish_guards_each_agent() {
    assert_agents_are_guarded("fish");
}

#[test]
fn only_agents_on_path_get_a_function_and_no_file_is_written() {
    let mut tree = with_agents(&["codex", "cursor-agent", "vim"]);
    tree.write("~/bin/claude", "not executable").write("~/bin/gemini/a-folder", "");
    tree.set("PATH", &tree.abs("~/bin"));
    let before = tree.snapshot("~/");
    for shell in ["bash", "zsh", "fish"] {
        let script = tree.ok(&format!("init {shell}"));
        let defined = script.lines().filter_map(|line| line.strip_prefix("function "));
        let names: Vec<_> = defined.map(|rest| rest.split(' ').next().unwrap()).collect();
        assert_eq!(names, ["codex", "cursor-agent"]);
    }
    assert_eq!(tree.snapshot("~/"), before);
    assert_has(tree.expect(2, "init tcsh"), "bash, zsh, fish");
}
