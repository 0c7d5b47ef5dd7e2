//! The commands that the manual shows, run as written.

use crate::support::*;

fn document(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn repo_with_deploy() -> Tree {
    let tree = Tree::with_git();
    tree.commit().git("update-ref refs/remotes/origin/main HEAD").skill(".agents/skills/deploy");
    tree
}

#[test]
fn every_shell_example_runs() {
    for (page, least) in [("docs/usage.md", 2), ("docs/ci.md", 2), ("docs/own-skills.md", 1)] {
        let (tree, text) = (repo_with_deploy(), document(page));
        let blocks: Vec<&str> = text.split("```sh\n").skip(1).collect();
        assert!(blocks.len() >= least, "{page}");
        for block in blocks {
            let ran = tree.shell(&format!("set -e\n{}", block.split("```").next().unwrap()));
            assert_eq!(ran.status, 0, "{block}\n{}{}", ran.out, ran.err);
        }
    }
}

#[test]
fn the_guide_runs_in_one_shell_and_prints_what_it_shows() {
    let text = document("docs/guide.md");
    let blocks = |fence: &str| -> String {
        text.split(fence).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
    };
    let mut tree = Tree::new();
    tree.set("TMPDIR", &tree.abs("~/"));
    let ran = tree.shell(&format!("set -e\n{}", blocks("```sh\n")));
    assert_eq!((ran.status, ran.err.as_str()), (0, ""), "{}", ran.out);
    for line in blocks("```text\n").lines().filter(|line| !line.is_empty()) {
        assert_has(&ran.out, line);
    }
}

#[test]
fn the_ci_recipe_keeps_the_exit_status_and_offers_no_empty_file() {
    let page = document("docs/ci.md");
    let recipe = page.split("```yaml\nskills:\n").nth(1).unwrap().split("```").next().unwrap();
    let job: serde_yaml::Value = serde_yaml::from_str(recipe).unwrap();
    let check = job["steps"].as_sequence().unwrap().iter().find(|step| step["id"] == "check");
    let script = format!("set -e\n{}", check.unwrap()["run"].as_str().unwrap());
    let mut tree = repo_with_deploy();
    tree.set("RUNNER_TEMP", &tree.abs("~/"));
    tree.set("GITHUB_OUTPUT", &tree.abs("~/outputs"));
    let run = || {
        let status = tree.write("~/outputs", "").shell(&script).status;
        (status, tree.read("~/outputs").starts_with("sarif-file="))
    };
    assert_eq!(run(), (2, false));
    tree.ok("lock");
    assert_eq!(run(), (0, true));
    tree.skill(".claude/skills/b");
    assert_eq!(run(), (1, true));
}

#[test]
fn version_completions_and_the_manual_page() {
    let tree = Tree::new();
    assert_eq!(tree.ok("--version"), format!("skillvet {}\n", env!("CARGO_PKG_VERSION")));
    let completed = tree.shell(
        r#"eval "$(skillvet completions bash)"; COMP_WORDS=(skillvet app); COMP_CWORD=1
        _skillvet skillvet app skillvet; echo "${COMPREPLY[@]}""#,
    );
    assert_eq!(completed.out, "approve\n");
    assert_has(tree.ok("completions zsh"), "#compdef skillvet");
    let page = tree.ok("man");
    [".TH skillvet 1", ".SS check", r"\-\-locked"].iter().for_each(|part| assert_has(&page, part));
}
