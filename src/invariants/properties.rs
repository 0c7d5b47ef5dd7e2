//! Seeded property tests, and the inputs with which the fuzzer once broke them.

#![allow(clippy::disallowed_methods, reason = "this is not the product's reading")]

use crate::actions::{Action, Target};
use crate::files::Tree;
use crate::invariants::{any_config_can_be_read, any_file_can_be_read, the_preview_hides_nothing};
use crate::syntax::Header;
use crate::text::invisible::runs;
use crate::text::{Line, json};
use crate::{Env, Options, Status, actions, resolve};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// `@` becomes a letter used nowhere else, so one that is dropped cannot pass for another.
#[rustfmt::skip]
const MARKDOWN: &[&str] = &[
    "@", "@", "@ @", " ", "\n", "\n", "\n\n", "\r\n", "\t", "    ", "# ", "> ", "- ", "1. ", "7) ",
    "- [ ] ", "*", "**", "_", "~~", "`", "```", "```@\n", "~~~", "\\", "---\n", "===\n", "[", "]",
    "(", ")", "<", ">", "|", "\"", "$", "[@](@ \"@\")", "![@](@)", "[@]: @ '@'\n", "[x]", "[x][]",
    "[x]: @\n", "[^@]", "<!-- @ -->", "<!--", "-->", "<div hidden>@", "</div>", "<a b='@'>",
    "<?@?>", "<http://@>", "|@|@|\n|-|:-:|\n", "|@|@|@|\n", "@: @\n", "&amp;", "&#27;", "\0",
    "\u{202E}", "\u{200B}", "\u{E0041}", "\u{FEFF}", "\u{1B}",
];

#[rustfmt::skip]
const YAML: &[&str] = &[
    "name: ", "description: ", "allowed-tools: ", "hooks:", "boxel:", "kind: skill", "priority: ",
    "providers:", "<<: ", "a", "é", "\n", "\n", "\n  ", "\n  - ", "\r", "\t", ": ", "? ", "&x ", "*x", "!", "!<a>", "!<tag:yaml.org,2002:str>",
    "!!str ", "[", "]", "{", "}", ",", "'", "\"", "\\e", "\\", "|", ">-", " #", "---", "...", "%",
    "\u{85}", "\u{2028}", "\u{FEFF}",
];

#[rustfmt::skip]
const COMMAND: &[&str] = &[
    "@", "é", " ", " ", "\n", "'", "\"", "`", "\\", "$", "{", "}", "!{", "@{", "{file:", "${HOME", ":-",
    "$(git rev-parse --show-toplevel)", ">", "|", "cd ", "npx -y ", "npm run", "https://", "TOKEN=", "a1b2c3d4e5", "#",
];

fn pieced_from(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..30).prop_map(|pieces| {
        let mut letters = '一'..;
        let unique = |c| if c == '@' { letters.next().unwrap() } else { c };
        pieces.concat().chars().map(unique).collect()
    })
}

fn troublesome_text() -> impl Strategy<Value = String> {
    let ranges = ['\0'..='\u{A0}', '\u{2000}'..='\u{206F}', '\u{E0000}'..='\u{E01FF}'];
    let character = prop_oneof![any::<char>(), prop::char::ranges(ranges.to_vec().into())];
    prop::collection::vec(character, 0..20).prop_map(String::from_iter)
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn every_character_is_markup_or_on_screen(source in pieced_from(MARKDOWN), width in 20..90_usize) {
        the_preview_hides_nothing(&source, width);
    }

    #[test]
    fn no_header_breaks_a_reader(header in pieced_from(YAML)) {
        any_file_can_be_read(format!("---\n{header}\n---\n").as_bytes());
    }

    #[test]
    fn no_control_character_gets_through_the_escaping(text in troublesome_text()) {
        let mut written = Vec::new();
        json::write(&mut written, &text).unwrap();
        prop_assert_eq!(&serde_json::from_slice::<String>(&written).unwrap(), &text);
        for shown in [&Line::plain(&text).to_string(), str::from_utf8(&written).unwrap().trim_end()] {
            prop_assert!(!shown.contains(char::is_control) && runs(shown).next().is_none(), "{:?}", shown);
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_value_breaks_a_config_reader_or_hides_a_hook(value in pieced_from(COMMAND)) {
        let quoted = serde_json::to_string(&value).unwrap();
        let json = format!(r#"{{"hooks": {{"A": [{{"command": {quoted}}}]}}, "mcpServers": {{"a": {{"url": {quoted}}}}}}}"#);
        any_config_can_be_read("json", &json);
        any_config_can_be_read("toml", &format!("prompt = {quoted}\nnotify = [{quoted}]"));
        any_config_can_be_read("lines", &format!("BASH_ENV={value}\nprefix_rule({value}"));
        any_config_can_be_read("markdown", &value);
        let declared = crate::content::effects::read(&json, crate::content::effects::manifest::HOOKS_FILE).unwrap();
        let command = crate::text::mask(&value);
        prop_assert!(declared.effects.iter().any(|effect| effect.what == command));
    }
}

#[test]
fn a_tag_before_a_comma_is_read() {
    for yaml in ["a: [!,]", "a: [!b,c]", "a: {!<d,e>,}", "[S[,!,,", "a: [f!<,!g,h>]"] {
        any_file_can_be_read(format!("---\n{yaml}\n---\n").as_bytes());
    }
    let read = |yaml| Header::of_yaml(yaml).fields.text_of("name").map(str::to_owned);
    assert_eq!(read("a: [!b, c]\nname: n").unwrap(), "n");
    assert_eq!(read("a: !!str b\nname: Hi!, you").unwrap(), "Hi!, you");
    assert_eq!(read("name: !<tag:yaml.org,2002:str> n").unwrap(), "n");
    assert!(Header::of_yaml("a: [!b, c]\nname: Hi!, you").past_limit.is_some());
}

fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

fn files_below(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|found| found.unwrap().into_path());
    paths.map(|path| (path.clone(), std::fs::read(path).ok())).collect()
}

#[rustfmt::skip]
const PLACES: &[&str] = &[
    ".chroxy/skills/@.md", ".chroxy/skills/@.MD", ".chroxy/skills/@.markdown",
    ".chroxy/skills/community/al/@.md", ".agents/skills/@/SKILL.md", ".agents/skills/g/@/SKILL.md",
    ".claude/skills/@/SKILL.md", ".claude/commands/@.md", ".github/skills/@/SKILL.md", "@/SKILL.md",
];

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn disabling_then_enabling_restores_the_tree(
        places in prop::collection::vec((select(PLACES), "[a-c]{1,2}( x|\\.y|é)?"), 1..6),
    ) {
        let home = tempfile::tempdir().unwrap();
        let repo = home.path().join("repo");
        for (number, (place, name)) in places.iter().enumerate() {
            let text = format!("---\nname: {name}\ndescription: D\n---\n{number}");
            write(&repo.join(place.replace('@', name)), text);
        }
        let (env, options) = (Env::isolated(home.path(), &repo).unwrap(), Options::default());
        let on_disk = || resolve(&env, &options).items.into_iter().filter(|s| s.found.subject.is_some());
        let before = files_below(&repo);
        for action in [Action::Disable, Action::Enable] {
            // `a.md` and `a.MD` share one disabled name, which a rename refuses to take twice.
            let targets: Vec<Target> = on_disk().map(|item| Target::of(&item)).collect();
            let failures = actions::perform(&env, &options, &action, &targets).unwrap().failures;
            let still_on = on_disk().filter(|item| item.found.status() != Status::Disabled).count();
            prop_assert!(action == Action::Enable || still_on == failures.len());
        }
        prop_assert_eq!(files_below(&repo), before);
    }

    #[test]
    fn any_change_to_content_changes_the_digest(
        files in prop::collection::btree_map("([a-c]/|\\.h/){0,2}[d-f]", any::<Vec<u8>>(), 1..5),
        chosen: Index,
    ) {
        let changes: &[fn(&Path)] = &[
            |file| write(file, [std::fs::read(file).unwrap(), vec![0]].concat()),
            |file| write(&file.with_extension("new"), ""),
            |file| std::fs::remove_file(file).unwrap(),
            |file| std::fs::rename(file, file.with_extension("moved")).unwrap(),
            #[cfg(unix)]
            |file| {
                let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
                std::fs::set_permissions(file, mode).unwrap();
            },
            #[cfg(unix)]
            |file| {
                std::fs::remove_file(file).unwrap();
                std::os::unix::fs::symlink("elsewhere", file).unwrap();
            },
        ];
        let digest_after = |change: fn(&Path)| {
            let folder = tempfile::tempdir().unwrap();
            let file = folder.path().canonicalize().unwrap().join("SKILL.md");
            write(&file, "Text.");
            files.iter().for_each(|(path, bytes)| write(&folder.path().join(path), bytes));
            change(&folder.path().join(files.keys().nth(chosen.index(files.len())).unwrap()));
            let subject = super::skill_at(file);
            let content = subject.read(&Tree::disk(), |_, _| {}).unwrap();
            assert_eq!(subject.hash(&Tree::for_one_check()).unwrap(), content);
            content.digest
        };
        let mut digests = std::collections::HashSet::from([digest_after(|_| {})]);
        prop_assert!(digests.contains(&digest_after(|_| ())));
        prop_assert!(changes.iter().all(|change| digests.insert(digest_after(*change))));
    }
}
