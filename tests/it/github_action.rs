//! The steps of `action.yml`, run as a runner would: each with its own `env`, in a scratch repo.

use crate::support::*;
use serde_json::Value;

const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
const RELEASE: &str = "~/server/owner/skillvet/releases/download/v1";

struct Step {
    ran: Ran,
    summary: String,
    outputs: String,
}

impl Step {
    /// `context` gives the value of each `${{ expression }}`.
    fn run(tree: &Tree, id: &str, context: &[(&str, &str)]) -> Self {
        let text = std::fs::read_to_string(format!("{SOURCE}/action.yml")).unwrap();
        let action: Value = serde_yaml::from_str(&text).unwrap();
        let mut steps = action["runs"]["steps"].as_array().unwrap().iter();
        let step = steps.find(|step| step["id"] == id).unwrap();
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "an input must never become part of a script");
        let mut bash = tree.command("bash");
        for (name, value) in step["env"].as_object().unwrap() {
            let expression = value.as_str().unwrap().trim_matches(['$', '{', '}', ' ']);
            let given = context.iter().find(|(key, _)| *key == expression).map(|(_, value)| *value);
            let default =
                || action["inputs"][expression.strip_prefix("inputs.")?]["default"].as_str();
            // An event has only its own fields.
            let absent = expression.starts_with("github.event.").then_some("");
            bash.env(name, given.or_else(default).or(absent).unwrap());
        }
        tree.write("~/runner/summary", "").write("~/runner/outputs", "");
        bash.env("GITHUB_ACTION_PATH", SOURCE)
            .env("GITHUB_SERVER_URL", format!("file://{}", tree.abs("~/server")))
            .env("GITHUB_STEP_SUMMARY", tree.path("~/runner/summary"))
            .env("GITHUB_OUTPUT", tree.path("~/runner/outputs"))
            .env("RUNNER_TEMP", tree.path("~/runner"));
        let ran = Ran::of(bash.args(["-eo", "pipefail", "-c", script]));
        Self { ran, summary: tree.read("~/runner/summary"), outputs: tree.read("~/runner/outputs") }
    }

    #[track_caller]
    fn expect(self, status: i32) -> Self {
        assert_eq!(self.ran.status, status, "{}{}", self.ran.out, self.ran.err);
        self
    }

    #[track_caller]
    fn output(&self, name: &str) -> &str {
        self.outputs.trim_end().strip_prefix(&format!("{name}=")).unwrap()
    }

    #[track_caller]
    fn sarif_results(&self) -> Vec<Value> {
        let text = std::fs::read_to_string(self.output("sarif-file")).unwrap();
        let log: Value = serde_json::from_str(&text).unwrap();
        log["runs"][0]["results"].as_array().unwrap().clone()
    }
}

fn pull_request() -> Tree {
    let tree = Tree::with_git();
    tree.skill(".claude/skills/a").commit().git("switch -qc change");
    tree
}

fn review(tree: &Tree, inputs: &[(&str, &str)]) -> Step {
    let usual = [("steps.install.outputs.binary", BINARY), ("inputs.base", "main")];
    Step::run(tree, "review", &[inputs, &usual].concat())
}

#[test]
fn a_new_hook_fails_with_a_summary_and_a_sarif_file() {
    let mut tree = pull_request();
    tree.write(".claude/settings.json", hook("SessionStart", "make setup")).commit();
    let step = review(&tree, &[]).expect(1);
    assert_has(&step.summary, "make setup");
    assert_has(Value::from(step.sarif_results()), ".claude/settings.json");
    assert_eq!(tree.shell("git status --porcelain").out, "");
    tree.enter("~/");
    review(&tree, &[("inputs.working-directory", "repo")]).expect(1);
}

#[test]
fn no_change_passes_with_a_sarif_file_that_has_no_results() {
    assert!(review(&pull_request(), &[]).expect(0).sarif_results().is_empty());
}

#[test]
fn fail_on_decides_whether_new_prose_fails() {
    let tree = pull_request();
    tree.write("AGENTS.md", "Be brief.\n").commit();
    assert_has(review(&tree, &[]).expect(0).summary, "AGENTS");
    review(&tree, &[("inputs.fail-on", "change")]).expect(1);
}

#[test]
fn a_bad_input_is_an_error_that_leaves_no_sarif_file_and_runs_nothing() {
    let (tree, no_commit) = (pull_request(), "0".repeat(40));
    for (input, said) in [
        (("inputs.base", ""), "Set the input base"),
        (("inputs.base", no_commit.as_str()), "Set the input base"),
        (("inputs.base", "elsewhere"), "fetch"),
        (("inputs.base", "$(touch ran)"), "touch ran"),
        (("inputs.base", "--help"), "--help"),
        (("inputs.fail-on", "high; touch ran"), "invalid value"),
        (("inputs.working-directory", "no such"), "cannot open"),
    ] {
        let step = review(&tree, &[input]).expect(2);
        assert_has(step.ran.out + &step.ran.err, said);
        assert!(step.outputs.is_empty() && !step.summary.is_empty() && !tree.has("ran"));
    }
}

/// With no `base`, so that the event decides. Each field follows `github.event.`.
fn review_event(tree: &Tree, fields: &[(&str, &str)]) -> Step {
    let names: Vec<String> =
        fields.iter().map(|(name, _)| format!("github.event.{name}")).collect();
    let fields = names.iter().zip(fields).map(|(name, (_, value))| (name.as_str(), *value));
    let usual = [("inputs.base", ""), ("github.event.repository.default_branch", "main")];
    review(tree, &fields.chain(usual).collect::<Vec<_>>())
}

fn hash_of(tree: &Tree, name: &str) -> String {
    tree.shell(&format!("git rev-parse {name}")).out.trim().to_owned()
}

#[test]
fn a_pull_request_is_not_blamed_for_what_main_did_since_the_event() {
    let tree = pull_request();
    let base = hash_of(&tree, "main");
    let head = hash_of(tree.write("AGENTS.md", "Be brief.\n").commit(), "HEAD");
    tree.git("switch -q main").write(".claude/settings.json", hook("Stop", "make")).commit();
    tree.git("switch -q --detach").git("merge -q --no-ff -m merge change");
    let event = [("pull_request.base.sha", &*base), ("pull_request.head.sha", &*head)];
    assert_has(review_event(&tree, &event).expect(0).summary, "AGENTS");
}

#[test]
fn a_head_that_is_a_merge_itself_is_reviewed_whole() {
    let tree = pull_request();
    let base = hash_of(&tree, "main");
    tree.git("switch -qc side").commit().git("switch -q change");
    tree.write(".claude/settings.json", hook("Stop", "make")).commit();
    let head = hash_of(tree.git("merge -q --no-ff -m merge side"), "HEAD");
    let event = [("pull_request.base.sha", &*base), ("pull_request.head.sha", &*head)];
    review_event(&tree, &event).expect(1);
}

#[test]
fn under_pull_request_target_the_head_is_fetched_and_reviewed_but_not_checked_out() {
    let mut tree = pull_request();
    tree.write(".claude/settings.json", hook("SessionStart", "make setup")).commit();
    let [base, head] = ["main", "change"].map(|name| hash_of(&tree, name));
    tree.git("clone -q --no-local --single-branch -b main . ../clone");
    tree.enter("~/clone");
    let event = [
        ("pull_request.base.sha", &*base),
        ("pull_request.base.ref", "main"),
        ("pull_request.head.sha", &*head),
    ];
    assert_has(review_event(&tree, &event).expect(1).summary, "make setup");
    assert!(!tree.has("~/clone/.claude/settings.json"));
}

#[test]
fn a_push_is_compared_with_what_came_before_or_else_with_the_default_branch() {
    let mut tree = pull_request();
    tree.write(".claude/settings.json", hook("Stop", "make")).commit();
    let before = hash_of(&tree, "HEAD");
    tree.commit().git("clone -q . ../clone");
    tree.enter("~/clone");
    tree.set("GITHUB_REF", "refs/heads/change");
    review_event(&tree, &[("before", &before)]).expect(0);
    review_event(&tree, &[("merge_group.base_sha", &before)]).expect(0);
    let gone = "1".repeat(40);
    for before in [&gone, &"0".repeat(40)] {
        assert_has(review_event(&tree, &[("before", before)]).expect(1).summary, "origin/main");
    }
    tree.set("GITHUB_REF", "refs/heads/main");
    assert_has(review_event(&tree, &[("before", &gone)]).expect(2).summary, "Set the input base");
}

/// A release in dist's layout whose binary is `script`, and a `cargo` that only notes its call.
fn runner_with_release(script: &str) -> Tree {
    let mut tree = Tree::new();
    let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };
    let name = format!("skillvet-{}-{system}", std::env::consts::ARCH);
    let binary = format!("{RELEASE}/{name}/skillvet");
    tree.write(&binary, format!("#!/bin/sh\n{script}\n")).chmod(&binary, 0o755);
    let packed = tree.shell(&format!("cd {RELEASE} && tar czf {name}.tar.gz {name}"));
    assert_eq!(packed.status, 0);
    let archive = format!("{RELEASE}/{name}.tar.gz");
    let hash = <sha2::Sha256 as sha2::Digest>::digest(std::fs::read(tree.path(&archive)).unwrap());
    tree.write(&format!("{archive}.sha256"), format!("{} *{name}.tar.gz\n\n", hex::encode(hash)));
    tree.write("~/bin/cargo", "#!/bin/sh\necho \"$PWD: $*\" > ~/built\n");
    tree.chmod("~/bin/cargo", 0o755);
    tree.set("PATH", &format!("{}:{}", tree.abs("~/bin"), tree.vars["PATH"]));
    tree
}

fn install(tree: &Tree, at: &str) -> Step {
    let context = [("github.action_repository", "owner/skillvet"), ("github.action_ref", at)];
    Step::run(tree, "install", &context)
}

#[test]
#[ignore = "needs curl; .ci/run includes it"]
fn a_release_is_used_if_it_matches_its_checksum() {
    let tree = runner_with_release("echo released");
    let step = install(&tree, "v1").expect(0);
    assert_eq!(tree.shell(step.output("binary")).out, "released\n");
    tree.shell(&format!("echo more >> {RELEASE}/*.tar.gz"));
    assert_has(install(&tree, "v1").expect(2).ran.out, "does not match its checksum");
    assert!(!tree.has("~/built"));
}

#[test]
fn without_a_release_that_starts_the_actions_own_source_is_built() {
    for (script, at) in [("true", "main"), ("true", ""), ("false", "v1")] {
        let tree = runner_with_release(script);
        let step = install(&tree, at).expect(0);
        let root = step.output("binary").strip_suffix("/bin/skillvet").unwrap();
        let call = format!("{SOURCE}: install --locked --force --path . --root {root} ");
        assert_has(tree.read("~/built"), &call);
    }
}
