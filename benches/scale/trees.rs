//! Seeded trees of skills, shaped like public ones.

use serde_json::json;
use std::path::{Path, PathBuf};

const WORDS: [&str; 24] = [
    "the",
    "build",
    "when",
    "review",
    "a",
    "service",
    "and",
    "never",
    "request",
    "with",
    "tests",
    "to",
    "`config.toml`",
    "deploy",
    "of",
    "**always**",
    "schema",
    "in",
    "before",
    "error",
    "each",
    "→",
    "check",
    "output",
];

pub const COMMIT: &str =
    "git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qam a";
const SHORT_SKILL: &str = "---\ndescription: Does a thing.\n---\nBody.\n";

/// A home folder with a repo in it.
pub struct Tree {
    pub home: tempfile::TempDir,
    pub repo: PathBuf,
}

pub struct Writer(pub u64);

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn words(&mut self, count: usize) -> String {
        (0..count).map(|_| WORDS[self.below(WORDS.len())]).collect::<Vec<_>>().join(" ")
    }

    fn code(&mut self, size: usize) -> String {
        let mut text = String::new();
        while text.len() < size {
            let (number, indent) = (self.below(1000), "    ".repeat(self.below(3)));
            text +=
                &format!("{indent}result_{number} = client.fetch(items[{number}], retries=3)\n");
        }
        text
    }

    pub fn markdown(&mut self, size: usize) -> String {
        let mut text = String::new();
        while text.len() < size {
            text += &match self.below(12) {
                0 | 1 => format!("## {}\n\n", self.words(3)),
                2..=4 => format!("```python\n{}```\n\n", self.code(400)),
                5..=7 => {
                    (0..5).map(|_| format!("- {}\n", self.words(9))).collect::<String>() + "\n"
                }
                8 => {
                    let rows =
                        (0..4).map(|_| format!("| {} | {} |\n", self.words(2), self.words(7)));
                    format!("| Name | Use |\n|---|---|\n{}\n", rows.collect::<String>())
                }
                9 => format!("See [{}](https://docs.example/page).\n\n", self.words(3)),
                _ => self.words(40) + ".\n\n",
            };
        }
        text
    }
}

impl Tree {
    pub fn empty() -> Self {
        let home = tempfile::tempdir().unwrap();
        let tree = Self { repo: home.path().canonicalize().unwrap().join("repo"), home };
        tree.write(".git/HEAD", "");
        tree
    }

    /// On average 5 files and 57 KB a skill, with a median SKILL.md of 7 KB.
    pub fn of(skills: usize) -> Self {
        let (tree, mut writer) = (Self::empty(), Writer(1));
        for number in 0..skills {
            let folder = Path::new(".claude/skills").join(format!("skill-{number:05}"));
            let (description, size) = (writer.words(30), 2000 + writer.below(9000));
            let text = format!(
                "---\nname: skill-{number:05}\ndescription: Use {description}\n---\n# Body {number}\n\n[More](references/0.md)\n\n{}",
                writer.markdown(size)
            );
            tree.write(folder.join("SKILL.md"), text);
            for file in 0..writer.below(9) {
                let size = 1000 + writer.below(17_500);
                match file % 3 {
                    2 => tree.write(folder.join(format!("scripts/{file}.py")), writer.code(size)),
                    _ => tree
                        .write(folder.join(format!("references/{file}.md")), writer.markdown(size)),
                }
            }
            if number % 333 == 300 {
                tree.write(folder.join("assets/data.txt"), writer.code(3_500_000));
            }
        }
        tree
    }

    /// Shaped like a large JavaScript repository: 10,000 tracked files in 3,000 folders, 15 skills.
    pub fn monorepo() -> Self {
        let tree = Self::of(15);
        for file in 0..10_000 {
            let (folder, extension) = (file * 3 / 10, if file % 50 == 0 { "md" } else { "ts" });
            tree.write(
                format!("packages/{}/{}/{folder}/{file}.{extension}", folder / 100, folder / 10),
                "export {};\n",
            );
        }
        tree.write(".gitignore", "node_modules/\n");
        tree.write("AGENTS.md", Writer(3).markdown(6000));
        tree.write("CLAUDE.md", "@AGENTS.md\n");
        tree.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(yarn:*)"]}}"#);
        tree.committed()
    }

    pub fn committed(self) -> Self {
        // Git reads a file again if it is as young as the index.
        self.time(0, &format!("rm -r .git; git init -q; sleep 1; git add -A; {COMMIT}"));
        self
    }

    pub fn of_short_skills(skills: usize) -> Self {
        let tree = Self::empty();
        for number in 0..skills {
            tree.write(format!(".claude/skills/s{number}/SKILL.md"), SHORT_SKILL);
        }
        tree
    }

    /// Each with one skill, and switched on in the user's settings.
    pub fn of_installed_plugins(plugins: usize) -> Self {
        let tree = Self::empty();
        let claude = tree.repo.with_file_name(".claude");
        let (mut installed, mut enabled) = (json!({}), json!({}));
        for name in (0..plugins).map(|number| format!("p{number}")) {
            let (folder, id) =
                (claude.join(format!("plugins/cache/shop/{name}/1")), format!("{name}@shop"));
            tree.write(
                folder.join(".claude-plugin/plugin.json"),
                json!({"name": name}).to_string(),
            );
            tree.write(folder.join("skills/s/SKILL.md"), SHORT_SKILL);
            (installed[&id], enabled[&id]) = (json!([{"installPath": folder}]), json!(true));
        }
        tree.write(
            claude.join("plugins/installed_plugins.json"),
            json!({"plugins": installed}).to_string(),
        );
        tree.write(
            claude.join("settings.json"),
            format!("{:#}", json!({"enabledPlugins": enabled})),
        );
        tree
    }

    /// Clones in `~/code`, each with instructions, a hook and three skills.
    pub fn small_repos(repos: usize) -> Self {
        let (tree, mut writer) = (Self::empty(), Writer(4));
        for number in 0..repos {
            let repo = Path::new("../code").join(format!("repo-{number:03}"));
            tree.write(repo.join("AGENTS.md"), writer.markdown(2000));
            tree.write(repo.join("src/main.py"), writer.code(2000));
            tree.write(repo.join(".claude/settings.json"), r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "ruff format"}]}]}}"#);
            for name in ["build", "deploy", "review"] {
                let (description, body) = (writer.words(30), writer.markdown(3000));
                let text =
                    format!("---\nname: {name}\ndescription: Use {description}\n---\n{body}");
                tree.write(repo.join(format!(".claude/skills/{name}/SKILL.md")), text);
            }
        }
        tree.time(0, "for repo in ~/code/*; do git -C $repo init -q && git -C $repo add -A; done");
        tree
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.repo.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
}
