//! Codex's hooks and environments.

use crate::support::*;

const HOOKS: &str = ".codex/hooks.json";

#[test]
fn a_hook_is_dormant_until_codex_is_told_to_trust_it() {
    let tree = Tree::new();
    let trusted =
        format!("[projects.{:?}]\ntrust_level = 'trusted'\n", tree.abs("").trim_end_matches('/'));
    tree.write(HOOKS, hook("SessionStart", "echo hi")).write("~/.codex/config.toml", &trusted);
    assert_eq!(tree.other_status("codex", HOOKS), "untrusted");
    tree.expect(1, "check --host codex");
    let state = format!(
        "[hooks.state.'{}:session_start:0:0']\ntrusted_hash = 'sha256:0'\n",
        tree.abs(HOOKS)
    );
    assert_eq!(
        tree.write("~/.codex/config.toml", trusted + &state).other_status("codex", HOOKS),
        "active"
    );
}

#[test]
fn a_worktree_with_a_codex_folder_takes_the_main_checkouts_hooks() {
    let mut tree = Tree::with_git();
    tree.commit().git("worktree add -q ../second").write(HOOKS, hook("SessionStart", "echo hi"));
    tree.enter("~/second");
    tree.ok("check --host codex");
    tree.shell("mkdir .codex");
    assert_has(tree.expect(1, "check --host codex"), "repo/.codex/hooks.json");
    tree.remove(HOOKS).write(".codex/config.toml", "model = 'm'").ok("check --host codex");
    tree.write(".codex/config.toml", "[[hooks.Stop]]\nhooks = [{ command = 'echo hi' }]");
    assert_has(tree.expect(1, "check --host codex"), "repo/.codex/config.toml");
}

#[test]
fn an_environment_runs_its_scripts() {
    let (tree, path) = (Tree::new(), ".codex/environments/environment.toml");
    let text = "version = 1\n[setup]\nscript = 'sh up.sh'\n[setup.darwin]\nscript = 'brew bundle'\n[[actions]]\nicon = 'run'\ncommand = 'serve'\n";
    tree.write(path, text).write("up.sh", "true");
    assert_eq!(
        effects_of(&tree.other(path)),
        ["runs event sh up.sh", "runs event brew bundle", "runs use serve"]
    );
    assert_eq!(tree.files_of(path), [path, "up.sh"]);
}
