//! A scratch home with a repo in it, and ways to run skillvet there.

pub mod pty;

use pty::Pty;
use serde_json::Value;
use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_skillvet");
pub const STORE: &str = "~/.local/share/skillvet/decisions.json";
pub const LEDGER: &str = "~/.chroxy/skills-trust.json";

/// Paths start at the repo, or with `~/` at the home folder.
pub struct Tree {
    pub root: PathBuf,
    pub cwd: PathBuf,
    pub vars: BTreeMap<String, String>,
    _scratch: tempfile::TempDir,
}

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// `list --json`.
pub struct Listing(pub Value);

pub fn skill_text(name: &str, more_header: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Does a thing.\n{more_header}---\n{body}\n")
}

pub fn tags(text: &str) -> String {
    text.bytes().filter_map(|byte| char::from_u32(0xE0000 + u32::from(byte))).collect()
}

#[track_caller]
pub fn assert_has(text: impl ToString, wanted: &str) {
    let text = text.to_string();
    assert!(!wanted.is_empty(), "any text holds the empty one");
    assert!(text.contains(wanted), "expected {wanted:?} in:\n{text}");
}

impl Tree {
    pub fn bare() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let vars = [
            ("HOME", root.join("home").display().to_string()),
            ("PATH", "/usr/bin:/bin".into()),
            ("TZ", "UTC".into()),
        ];
        Self {
            cwd: root.join("home/repo"),
            vars: vars.map(|(name, value)| (name.to_owned(), value)).into(),
            root,
            _scratch: scratch,
        }
    }

    pub fn new() -> Self {
        let tree = Self::bare();
        tree.write(".git/HEAD", "ref: refs/heads/main\n");
        tree
    }

    pub fn path(&self, path: &str) -> PathBuf {
        match path.strip_prefix("~/") {
            Some(inside) => self.root.join("home").join(inside),
            None => self.root.join("home/repo").join(path),
        }
    }

    pub fn abs(&self, path: &str) -> String {
        self.path(path).display().to_string()
    }

    fn with_parent(&self, path: &str) -> PathBuf {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.with_parent(path), bytes).unwrap();
        self
    }

    /// A valid skill named after its folder.
    pub fn skill(&self, folder: &str) -> &Self {
        self.skill_with(folder, "", "Body.")
    }

    pub fn skill_with(&self, folder: &str, more_header: &str, body: &str) -> &Self {
        self.write(
            &format!("{folder}/SKILL.md"),
            skill_text(folder.rsplit('/').next().unwrap(), more_header, body),
        )
    }

    pub fn link(&self, path: &str, target: &str) -> &Self {
        std::os::unix::fs::symlink(target, self.with_parent(path)).unwrap();
        self
    }

    pub fn chmod(&self, path: &str, mode: u32) -> &Self {
        std::fs::set_permissions(self.path(path), PermissionsExt::from_mode(mode)).unwrap();
        self
    }

    pub fn mode(&self, path: &str) -> u32 {
        self.path(path).metadata().unwrap().permissions().mode() & 0o777
    }

    pub fn remove(&self, path: &str) -> &Self {
        std::fs::remove_file(self.path(path))
            .or_else(|_| std::fs::remove_dir_all(self.path(path)))
            .unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.vars.insert(name.into(), value.into());
    }

    pub fn enter(&mut self, folder: &str) {
        self.cwd = self.path(folder);
        std::fs::create_dir_all(&self.cwd).unwrap();
    }

    /// Every file and link below a folder, with its content or target.
    pub fn snapshot(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = walkdir::WalkDir::new(self.path(folder))
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        let content = |path: &Path| match path.read_link() {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) => std::fs::read(path).unwrap_or_default(),
        };
        paths.map(|path| (path.clone(), content(&path))).collect()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.vars).current_dir(&self.cwd);
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(self.command(BINARY).args(shell_words::split(line).unwrap()))
    }

    /// Runs a shell line in which `skillvet` is our binary.
    pub fn shell(&self, line: &str) -> Ran {
        let path =
            format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), self.vars["PATH"]);
        Ran::of(self.command("bash").env("PATH", path).args(["-c", line]))
    }

    /// A tree whose repo is a real one, with nothing committed yet.
    pub fn with_git() -> Self {
        let mut tree = Self::bare();
        tree.enter("");
        tree.write("~/.gitconfig", "[user]\nname = A\nemail = a@example.com\n")
            .git("init -q -b main");
        tree
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> &Self {
        let ran = self.shell(&format!("git {line}"));
        assert_eq!(ran.status, 0, "git {line}\n{}{}", ran.out, ran.err);
        self
    }

    #[track_caller]
    pub fn commit(&self) -> &Self {
        self.git("add -A").git("commit -q --allow-empty -m change")
    }

    /// Runs as a user whom permissions bind, which root is not.
    pub fn run_unprivileged(&self, line: &str) -> Ran {
        use std::os::unix::{fs::MetadataExt, process::CommandExt};
        const NOBODY: u32 = 65534;
        let copy = self.root.join("skillvet");
        if self.root.metadata().unwrap().uid() != 0 && !copy.exists() {
            return self.run(line);
        }
        // A child process copies, so that no other test's fork inherits the file open for writing.
        assert_eq!(
            self.shell(&format!(
                "cp {BINARY} {} && chown -hR {NOBODY} {}",
                copy.display(),
                self.root.display()
            ))
            .status,
            0
        );
        Ran::of(
            self.command(copy.to_str().unwrap())
                .uid(NOBODY)
                .gid(NOBODY)
                .args(shell_words::split(line).unwrap()),
        )
    }

    #[track_caller]
    pub fn expect(&self, status: i32, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.status, status, "skillvet {line}\n{}{}", ran.out, ran.err);
        ran.out + &ran.err
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.expect(0, line)
    }

    #[track_caller]
    pub fn list_with(&self, flags: &str) -> Listing {
        Listing(serde_json::from_str(&self.ok(&format!("list --json {flags}"))).unwrap())
    }

    #[track_caller]
    pub fn list(&self) -> Listing {
        self.list_with("")
    }

    /// One host's entry for the file at a path, or for the SKILL.md in a folder. `-` is no host.
    #[track_caller]
    pub fn entry(&self, host: &str, path: &str) -> Value {
        let listing = self.list();
        let is_it = |entry: &&Value| {
            entry["host"].as_str().unwrap_or("-") == host
                && [path, &format!("{path}/SKILL.md")]
                    .iter()
                    .any(|path| entry["path"] == self.abs(path))
        };
        listing
            .entries()
            .find(is_it)
            .unwrap_or_else(|| panic!("no {host} entry for {path} in {:#}", listing.0))
            .clone()
    }

    #[track_caller]
    pub fn status(&self, host: &str, path: &str) -> String {
        self.entry(host, path)["status"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn trust(&self, name: &str) -> String {
        self.list().named(name)["trust"].as_str().unwrap().to_owned()
    }

    /// The item that is no skill and has this path.
    #[track_caller]
    pub fn other(&self, path: &str) -> Value {
        let listing = self.list();
        let found = listing.others().find(|item| item["path"] == self.abs(path)).cloned();
        found.unwrap_or_else(|| panic!("no {path} in {:#}", listing.0["others"]))
    }

    /// One host's status for the item that is no skill and has this path.
    #[track_caller]
    pub fn other_status(&self, host: &str, path: &str) -> String {
        let item = self.other(path);
        let view = item["hosts"].as_array().unwrap().iter().find(|view| view["host"] == host);
        view.unwrap_or_else(|| panic!("no {host} in {item:#}"))["status"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// The paths of the files that were read for it, from the repo.
    #[track_caller]
    pub fn files_of(&self, path: &str) -> Vec<String> {
        let files = self.other(path)["files"].as_array().unwrap().clone();
        files.iter().map(|file| file.as_str().unwrap().replace(&self.abs(""), "")).collect()
    }

    /// Each finding of a skill as `severity rule file:line message`.
    #[track_caller]
    pub fn findings(&self, name: &str) -> Vec<String> {
        findings_of(self.list().named(name))
    }

    /// The TUI, one group's heading past the overview that it opens on.
    pub fn pty_on_the_first_item(&self) -> Pty {
        let mut terminal = self.pty("");
        terminal.wait_for("to review.").press("jj");
        terminal
    }

    pub fn pty(&self, line: &str) -> Pty {
        let mut command = portable_pty::CommandBuilder::new(BINARY);
        command.env_clear();
        self.vars.iter().for_each(|(name, value)| command.env(name, value));
        command.cwd(&self.cwd);
        command.args(shell_words::split(line).unwrap());
        Pty::spawn(command, 160, 45)
    }
}

/// Each as `effect when what`.
pub fn effects_of(entry: &Value) -> Vec<String> {
    let line = |effect: &Value| {
        ["effect", "when", "what"].map(|key| effect[key].as_str().unwrap()).join(" ")
    };
    entry["effects"].as_array().unwrap().iter().map(line).collect()
}

/// Settings with one hook, in the form that most hosts share.
pub fn hook(event: &str, command: &str) -> String {
    serde_json::json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}})
        .to_string()
}

pub fn findings_of(entry: &Value) -> Vec<String> {
    let line = |finding: &Value| {
        let [severity, rule, file, message] =
            ["severity", "rule", "file", "message"].map(|key| finding[key].as_str().unwrap());
        format!("{severity} {rule} {file}:{} {message}", finding["line"])
    };
    entry["findings"].as_array().unwrap().iter().map(line).collect()
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

impl Listing {
    /// Built-ins aside.
    pub fn entries(&self) -> impl Iterator<Item = &Value> {
        self.0["skills"].as_array().unwrap().iter().filter(|entry| !entry["path"].is_null())
    }

    #[track_caller]
    pub fn named(&self, name: &str) -> &Value {
        self.entries()
            .find(|entry| entry["name"] == name)
            .unwrap_or_else(|| panic!("no {name} in {:#}", self.0))
    }

    pub fn others(&self) -> impl Iterator<Item = &Value> {
        self.0["others"].as_array().unwrap().iter()
    }

    pub fn problems(&self) -> String {
        self.0["problems"].to_string()
    }
}
