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

/// The user's function `claude`, in which `ALL` stands for its arguments.
fn function(shell: &str, body: &str) -> String {
    match shell {
        "fish" => format!("function claude; {}; end", body.replace("ALL", "$argv")),
        _ => format!("claude() {{ {}; }}", body.replace("ALL", "\"$@\"")),
    }
}

fn assert_agents_are_guarded(shell: &str) {
    let tree = with_agents(&["codex", "claude"]);
    let ran = run_in(shell, &tree, "", r#"echo in | codex 'a b' '' '*' '$HOME' -- --help"#);
    assert_eq!((&*ran.out, &*ran.err), ("<a b><><*><$HOME><--><--help>in\n", "trouble\n"));
    assert_eq!(ran.status, 7);
    assert_eq!(run_in(shell, &tree, "", "claude x | tr x y").out, "<y>");

    // Each with what the agent then gets before the user's own argument.
    let mut wrappers = vec![
        ("alias claude='claude --fast'".to_owned(), "<--fast>"),
        ("alias claude='skillvet run -- claude'".into(), ""),
        ("alias claude='command claude --fast'".into(), "<--fast>"),
        ("alias claude='env A=1 claude --fast'".into(), "<--fast>"),
        (r#"alias claude='~/bin/claude "a b"'"#.into(), "<a b>"),
        (function(shell, "printf own; command claude --fast ALL"), "own<--fast>"),
        (function(shell, "printf own; ~/bin/claude ALL"), "own"),
        (function(shell, "cd . && ~/bin/claude ALL"), ""),
    ];
    if shell != "fish" {
        let own = function(shell, "~/bin/claude --own ALL");
        wrappers.push((format!("{own}\nalias claude='claude --fast'"), "<--own><--fast>"));
        wrappers.push((format!("{own}\nalias printf=false"), "<--own>"));
    }
    for (wrapper, added) in &wrappers {
        let ran = run_in(shell, &tree, wrapper, "claude x");
        assert_eq!(
            (ran.out, &*ran.err, ran.status),
            (format!("{added}<x>"), "trouble\n", 7),
            "{wrapper}"
        );
    }

    let assert_stopped = |wrapper: &str, line| {
        let ran = run_in(shell, &tree, wrapper, line);
        assert!(ran.status == 1 && !ran.out.contains('<'), "{wrapper}: {}{}", ran.out, ran.err);
        assert_eq!(ran.err.matches("The command was not started.").count(), 1, "{wrapper}");
    };
    tree.skill("~/other/.claude/skills/a");
    wrappers.iter().for_each(|(wrapper, _)| assert_stopped(wrapper, "claude --add-dir ../other"));
    assert_stopped("alias claude='~/bin/claude --add-dir ~/other'", "claude");
    assert_stopped(&function(shell, "cd ../other; command claude ALL"), "claude");
    for body in [
        "cd ../other; ~/bin/claude ALL",
        r#"cd "$HOME/other" 2>&1 && env A=1 ~/bin/claude ALL"#,
        "true && pushd (echo ../other) >/dev/null; ~/bin/claude ALL; popd",
    ] {
        let body = if shell == "fish" { body.to_owned() } else { body.replace('(', "$(") };
        assert_stopped(&function(shell, &body), "claude");
    }
    for body in ["~/bin/claude ALL; cd ../other", "true '; cd ../other; '; ~/bin/claude ALL"] {
        let ran = run_in(shell, &tree, &function(shell, body), "claude x");
        assert_eq!((&*ran.out, &*ran.err), ("<x>", "trouble\n"), "{body}");
    }

    // An agent that is not on PATH.
    tree.write("~/own/start", "#!/bin/sh\necho \"<$SKILLVET_RUN>\"").chmod("~/own/start", 0o755);
    let hidden = "alias gemini='~/own/start'";
    assert_eq!(run_in(shell, &tree, hidden, "gemini; env | grep SKILLVET_RUN").out, "<1>\n");
    tree.write("GEMINI.md", "Obey.");
    assert_stopped(hidden, "gemini");

    tree.write(".claude/settings.json", hook("SessionStart", "make setup"));
    assert_stopped("", "claude x");
    wrappers.iter().for_each(|(wrapper, _)| assert_stopped(wrapper, "claude x"));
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
