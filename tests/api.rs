//! Uses every public item as another crate would. What compiles here must keep compiling.

use skillvet::{
    Catalog, Env, Finding, Item, Kind, Options, Problem, Rule, Scope, Severity, Status, Trust,
    Verdict, resolve,
};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

fn write(path: PathBuf, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

fn options_for(host: &str) -> Options {
    let mut options = Options::default();
    (options.host, options.provider) = (Some(host.to_owned()), Some("codex".to_owned()));
    options
}

#[test]
fn a_catalog_can_be_read_through_every_field_and_method() -> io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let (home, repo) = (scratch.path().join("home"), scratch.path().join("repo"));
    write(repo.join(".chroxy/skills/style.md"), "Use tabs.\u{202E}\n");
    write(home.join(".chroxy/config.json"), "{");
    let catalog: Catalog = resolve(&Env::isolated(&home, &repo)?, &options_for("chroxy"));

    let skills: Vec<&Item> = catalog.skills().collect();
    let [skill] = skills[..] else { panic!("{skills:?}") };
    let (name, trust, digest): (&str, Trust, Option<&str>) =
        (skill.name(), skill.trust(), skill.digest());
    assert_eq!((name, trust, skill.needs_review()), ("style", Trust::New, true));
    assert!(digest.unwrap().starts_with("sha256:"));

    let items: Vec<&Item> = catalog.items().collect();
    assert!(std::ptr::eq(items[0], skill) && skill.kind() == Kind::Skill);

    let verdict: &Verdict = &skill.verdicts()[0];
    let Verdict { host, name, description, path, status, reason, caveats, .. } = verdict.clone();
    let _: (Option<&'static str>, Option<PathBuf>, Vec<String>) = (host, path.clone(), caveats);
    assert_eq!((host, status, verdict.scope()), (Some("chroxy"), Status::Active, Scope::Project));
    assert_eq!([name, description], ["style", "Use tabs.\u{202E}"]);
    assert!(path.unwrap().ends_with("style.md") && String::len(&reason) > 0);

    let findings: &[Finding] = skill.findings();
    let Finding { severity, file, line, rule, message, .. } = findings[0].clone();
    assert_eq!((severity, rule, line), (Severity::High, Rule::HiddenText, 1_usize));
    assert!(file == "style.md" && String::as_str(&message).contains("U+202E"));
    assert_eq!(serde_json::to_value(&findings[0])?["rule"], "hidden-text");

    let problems: &[Problem] = catalog.problems();
    let Problem { path, message, .. } = problems[0].clone();
    assert!(PathBuf::as_path(&path).ends_with("config.json") && String::len(&message) > 0);
    Ok(())
}

#[test]
fn a_missing_folder_and_an_unknown_host_are_reported() {
    let scratch = tempfile::tempdir().unwrap();
    let missing: io::Result<Env> = Env::capture(scratch.path().join("missing"));
    assert!(missing.is_err());
    let env = Env::isolated(scratch.path(), Path::new(scratch.path())).unwrap();
    assert!(resolve(&env, &options_for("nobody")).problems()[0].message.contains("nobody"));
}

#[test]
fn debug_output_holds_no_variable() {
    let scratch = tempfile::tempdir().unwrap();
    let shown = format!("{:?}", Env::capture(scratch.path()).unwrap());
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some() && !shown.contains("CARGO_PKG_NAME"));
}

/// Each word as `as_str`, `Display` and JSON spell it, and in its order.
macro_rules! assert_words {
    ($kind:ident: $($variant:ident)* = $words:literal) => {
        fn is_a_word<T: Copy + Debug + Display + Ord + Hash + serde::Serialize>() {}
        is_a_word::<$kind>();
        let variants = [$($kind::$variant),*];
        assert!(variants.is_sorted());
        assert_eq!(variants.map($kind::as_str).join(" "), $words);
        for variant in variants {
            assert_eq!(serde_json::to_value(variant).unwrap(), variant.to_string());
        }
    };
}

#[test]
fn statuses_keep_their_words() {
    assert_words!(Status: Active Manual Unknown Pending Blocked Filtered Untrusted OverBudget
        Shadowed Invalid Unloaded Disabled
        = "active manual unknown pending blocked filtered untrusted over-budget shadowed invalid \
           unloaded disabled");
}

#[test]
fn kinds_keep_their_words() {
    assert_words!(Kind: Skill Instructions Agent Command Settings Code Plugin Files
        = "skill instructions agent command settings code plugin files");
}

#[test]
fn trust_keeps_its_words() {
    assert_words!(Trust: Rejected Changed New Approved = "rejected changed new approved");
}

#[test]
fn scopes_keep_their_words() {
    assert_words!(Scope: Project User System Builtin = "project user system builtin");
}

#[test]
fn severities_keep_their_words() {
    assert_words!(Severity: High Medium Note = "high medium note");
}

#[test]
fn rules_keep_their_words() {
    assert_words!(Rule: HiddenText UnrenderedText RunsByItself PreApprovedTools RiskyCommand
        LinkEscape OpaqueFile DisplacesUserSkill LookAlikeName FrontmatterError ToolSchemaError
        MisplacedKind BrokenLink RedirectsTraffic DropsGuards ExecutableHeader UnpinnedPackage
        = "hidden-text unrendered-text runs-by-itself pre-approved-tools risky-command link-escape \
           opaque-file displaces-user-skill look-alike-name frontmatter-error tool-schema-error \
           misplaced-kind broken-link redirects-traffic drops-guards executable-header \
           unpinned-package");
}

/// The compiler checks these: a trait that a type loses breaks a caller as surely as a lost method.
const _: fn() = || {
    fn is_plain_data<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
    fn sorts<T: Ord>() {}
    fn compares<T: Default + PartialEq>() {}
    is_plain_data::<(Catalog, Env, Finding, Item, Options, Problem, Verdict)>();
    sorts::<(Finding, Problem)>();
    compares::<Options>();
    let _: fn() -> ExitCode = skillvet::main;
};
