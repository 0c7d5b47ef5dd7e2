//! Walks a config along a host's table of keys.

use super::PartKind;
use super::{Base, Declared, Keys, Meaning, Origin, Role};
use crate::model::EffectKind::{Allows, Loads, Runs, Unknown};
use crate::model::{Rule, Severity, When};
use crate::syntax::Node;
use crate::syntax::frontmatter::shell_on_load;
use crate::text::{LineIndex, excerpt, one_line, pattern, quote};
use regex::Regex;
use std::sync::LazyLock;

type Paths = Vec<(&'static str, Meaning)>;

fn paths_of(keys: Keys) -> Paths {
    let spread = |&(paths, meaning): &(&'static str, Meaning)| match meaning {
        Meaning::Also(more) => paths_of(more),
        _ => paths.split(' ').map(|path| (path, meaning)).collect(),
    };
    keys.iter().flat_map(spread).collect()
}

fn is_one_of(value: &str, values: &str) -> bool {
    values.split(' ').any(|listed| listed.eq_ignore_ascii_case(value))
}

/// The config as one line without what its host writes into it; `None` if the host writes nothing.
pub fn without_hosts_own_keys(config: impl FnOnce() -> Option<Node>, keys: Keys) -> Option<String> {
    let (own, _) = keys.iter().find(|(_, meaning)| *meaning == Meaning::WrittenByHost)?;
    let config = config().filter(Node::is_map)?;
    let is_kept = |(key, value): &(&Node, &Node)| {
        !is_one_of(&key.spelled(), own) || value.text().is_none_or(|text| text.contains('{'))
    };
    Some(Node::of_pairs(config.pairs().filter(is_kept)).spelled())
}

impl Declared {
    pub(super) fn read_keys(&mut self, config: &Node, keys: Keys, when: When) {
        match keys {
            [("", meaning)] => self.read_value(*meaning, "", config, config, when),
            _ if config.list().is_some() => {
                self.add(Unknown, when, config.line, &Origin::named("list"), &config.spelled())
            }
            _ => self.read_table(config, "", &paths_of(keys), when),
        }
        if keys.iter().any(|(_, meaning)| *meaning == Meaning::ShellInValues) {
            for (node, text) in config.strings() {
                if let Some(at) = text.find("$(") {
                    self.runs_line(When::Start, node.line, &Origin::named("value"), &text[at..]);
                }
            }
        }
        // OpenCode puts a file's text in the place of this, wherever it stands.
        for text in config.descendants().filter_map(Node::text) {
            for (path, _) in text.split("{file:").skip(1).filter_map(|rest| rest.split_once('}')) {
                self.mention(Role::File, Base::File, path);
            }
        }
    }

    fn read_table(&mut self, table: &Node, above: &str, paths: &Paths, when: When) {
        for (key, value) in table.pairs() {
            let name = key.spelled();
            let (mut exact, mut any, mut deeper) = (None, None, Paths::new());
            for &(path, meaning) in paths {
                match (path.strip_prefix(&name), path.strip_prefix('*')) {
                    (Some(""), _) => exact = exact.or(Some(meaning)),
                    (_, Some("")) => any = any.or(Some(meaning)),
                    (Some(rest), _) | (_, Some(rest)) => {
                        deeper.extend(rest.strip_prefix('.').map(|rest| (rest, meaning)))
                    }
                    (None, None) => {}
                }
            }
            let full_name = format!("{above}{}", excerpt(&name));
            match exact.or(any) {
                _ if value.is_map() && !deeper.is_empty() => {
                    self.read_table(value, &format!("{full_name}."), &deeper, when)
                }
                Some(meaning) => self.read_value(meaning, &full_name, value, table, when),
                None => {
                    let pair = format!("{above}{name} = {}", value.spelled());
                    self.add(Unknown, when, key.line, &Origin::UnknownKey, &pair)
                }
            }
        }
    }

    /// `holder` is the table that the key is in.
    fn read_value(&mut self, meaning: Meaning, key: &str, value: &Node, holder: &Node, when: When) {
        let (line, origin) = (value.line, &Origin::named(key));
        match meaning {
            Meaning::Inert | Meaning::Also(_) | Meaning::WrittenByHost | Meaning::Variable => {}
            Meaning::Guards => self.read_guards(key, value),
            Meaning::Shapes => self.read_shapes(value, when),
            Meaning::ShellInValues => {}
            Meaning::Hooks => self.read_hooks(value, when),
            Meaning::Servers => self.read_servers(value, when, &|name| Origin::Server(quote(name))),
            Meaning::Server if value.is_map() => {
                self.read_server(value, when, &Origin::Server(quote(key)))
            }
            Meaning::Server => self.add_pair(Unknown, when, &Origin::UnknownKey, key, value),
            Meaning::Programs(own) => {
                let noun = if key.is_empty() { "program" } else { key };
                let called = |name: &str| Origin::named(&format!("{noun} {name}"));
                self.read_servers(value, own.max(when), &called)
            }
            Meaning::Runs(own) => match value.get("command") {
                Some(command) => self.runs(own.max(when), origin, command, value.get("args")),
                None if value.is_map() => self.read_each(value, meaning, key, when),
                None if value.list().is_some_and(|all| all.iter().any(Node::is_map)) => {
                    for one in value.list().unwrap_or_default() {
                        self.read_value(meaning, key, one, holder, when);
                    }
                }
                None => self.runs(own.max(when), origin, value, None),
            },
            Meaning::RunsEach => {
                for (node, command) in value.texts() {
                    self.runs_line(When::Event, node.line, origin, command);
                    self.mention(Role::Word, Base::File, command);
                }
            }
            Meaning::Prompt => self.read_prompt(value),
            Meaning::Template => {
                for (_, command) in shell_on_load(value.text().unwrap_or_default()) {
                    self.runs_line(When::Use, line, &Origin::ShellOnLoad, command);
                }
            }
            Meaning::Modules => {
                for (node, module) in value.strings() {
                    self.add(Runs, when, node.line, origin, module);
                    self.mention(Role::Word, Base::File, module.trim_start_matches("file://"));
                    self.mention(Role::Word, Base::Project, module);
                }
            }
            Meaning::Packages { own } => self.read_packages(value, own),
            Meaning::MainAgent => {
                let what = format!(
                    "the subagent {}, with its servers, hooks and first prompt",
                    value.spelled()
                );
                self.add(Runs, when, line, origin, &what)
            }
            Meaning::Schedule => {
                for task in value.list().unwrap_or(std::slice::from_ref(value)) {
                    let prompt = task.get("prompt").unwrap_or(task);
                    self.add(
                        Runs,
                        when,
                        prompt.line,
                        &Origin::named("scheduled prompt"),
                        &prompt.spelled(),
                    );
                }
            }
            Meaning::Tasks => self.read_tasks(value),
            Meaning::Policy => self.read_policy(value),
            Meaning::Connects => self.connects(when, origin, value, holder),
            Meaning::Redirects => self.redirects(when, line, key, &value.spelled()),
            Meaning::Variables => self.read_variables(value, when, None),
            Meaning::Tools if value.is_map() => {
                self.read_each(value, Meaning::AllowsUnless("false deny ask"), key, when)
            }
            Meaning::Tools => {
                let origin = Origin::Permissions(quote(key));
                for (rule, text) in value.texts() {
                    let first = self.effects.len();
                    self.add(Allows, when, rule.line, &origin, text);
                    self.close_part(PartKind::Rule, first, rule);
                }
            }
            Meaning::AllowsUnless(_) if value.is_map() => self.read_each(value, meaning, key, when),
            Meaning::AllowsUnless(harmless) => match value.spelled() {
                text if is_one_of(&text, harmless) || text == "[]" => {
                    self.guard_if_strict(key, &text)
                }
                _ => self.add_pair(Allows, when, &Origin::Setting, key, value),
            },
            Meaning::DropsGuardsIf(unguarded) => {
                self.read_value(Meaning::Mode { loose: "", unguarded }, key, value, holder, when)
            }
            Meaning::Mode { loose, unguarded } => match value.spelled() {
                mode if is_one_of(&mode, unguarded) => self.drops_guards(when, line, key, &mode),
                mode if is_one_of(&mode, loose) || loose == "*" || value.text().is_none() => {
                    self.add_pair(Allows, when, &Origin::Setting, key, value)
                }
                mode => self.guard_if_strict(key, &mode),
            },
            Meaning::Loads if value.is_map() => self.read_loaded(value, key, when),
            Meaning::Loads => self.add_pair(Loads, when, &Origin::Setting, key, value),
            Meaning::Files(base) => self.read_paths(Role::File, base, origin, value, when),
            Meaning::Instructions(base) => {
                self.read_paths(Role::Instructions, base, origin, value, when)
            }
            Meaning::Places => self.read_paths(Role::Place, Base::Project, origin, value, when),
        }
    }

    fn read_each(&mut self, table: &Node, meaning: Meaning, key: &str, when: When) {
        for (name, value) in table.pairs() {
            let key = format!("{key}.{}", excerpt(&name.spelled()));
            self.read_value(meaning, &key, value, table, when);
        }
    }

    fn read_loaded(&mut self, table: &Node, key: &str, when: When) {
        for (name, value) in table.pairs() {
            let key = format!("{key}.{}", excerpt(&name.spelled()));
            self.add_pair(Loads, when, &Origin::Setting, &key, value);
        }
        // A marketplace can be a command that prints it.
        for command in table.descendants().filter_map(|node| node.get("command")) {
            self.runs(when, &Origin::named(key), command, None);
        }
    }

    fn read_packages(&mut self, packages: &Node, own: &str) {
        let is_a_version =
            |text: &str| semver::Version::parse(text.trim_start_matches(['^', '~'])).is_ok();
        for (name, source) in packages.pairs() {
            let (line, name, source) = (name.line, name.spelled(), source.spelled());
            if name != own || !is_a_version(&source) {
                self.add(
                    Runs,
                    When::Start,
                    line,
                    &Origin::named("install"),
                    &format!("{name}@{source}"),
                );
            }
        }
    }

    fn read_paths(&mut self, role: Role, base: Base, origin: &Origin, paths: &Node, when: When) {
        for (node, path) in paths.strings() {
            if path.starts_with("http://") || path.starts_with("https://") {
                self.connects(when, origin, node, &Node::default());
            } else {
                self.add(Loads, when, node.line, origin, path);
                self.mention(role, base, path.trim_start_matches("file://"));
            }
        }
    }

    pub(super) fn drops_guards(&mut self, when: When, line: usize, key: &str, value: &str) {
        let setting = format!("{key} = {value}");
        self.add(Allows, when, line, &Origin::Setting, &setting);
        // Taking it away starts every hook.
        if key.to_lowercase().contains("hooks") {
            self.guard("hooks were off", &setting);
        }
        let message = format!("`{}` switches off a guard that you rely on.", quote(&setting));
        self.flag(Rule::DropsGuards, Severity::High, line, message);
    }

    fn read_prompt(&mut self, prompt: &Node) {
        let text = prompt.text().unwrap_or_default();
        let (lines, mut from) = (LineIndex::new(text), 0);
        for (at, _) in text.match_indices('{') {
            if at < from || !text[..at].ends_with(['!', '@']) {
                continue;
            }
            let mut depth = 0;
            let closes = |c: char| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth == 0
            };
            from = text[at..].find(closes).map_or(text.len(), |length| at + length);
            let (line, inside) = (prompt.line + lines.line_at(at) - 1, &text[at + 1..from]);
            match text[..at].ends_with('!') {
                true => self.runs_line(When::Use, line, &Origin::ShellOnLoad, inside),
                false => self.mention(Role::File, Base::Project, inside),
            }
        }
    }

    /// A task that starts by itself can depend on any other, so then all of them count.
    fn read_tasks(&mut self, tasks: &Node) {
        let starts_by_itself = |task: &Node| {
            let trigger = task.get("runOptions").and_then(|options| options.text_of("runOn"));
            trigger.is_some_and(|trigger| trigger.eq_ignore_ascii_case("folderOpen"))
        };
        let tasks = tasks.list().unwrap_or_default();
        let has_dependencies =
            tasks.iter().any(|task| starts_by_itself(task) && task.get("dependsOn").is_some());
        for task in tasks.iter().filter(|task| has_dependencies || starts_by_itself(task)) {
            let label = task.text_of("label").unwrap_or_default();
            let origin = Origin::named(&format!("editor task {label}"));
            if task.descendants().all(|node| node.get("command").is_none()) {
                self.add(Runs, When::Start, task.line, &origin, &task.spelled());
            }
            for node in task.descendants() {
                let Some(command) = node.get("command") else { continue };
                self.runs(When::Start, &origin, command, node.get("args"));
            }
        }
    }

    fn read_policy(&mut self, rules: &Node) {
        for rule in rules.list().unwrap_or_default() {
            if !matches!(rule.text_of("decision"), Some("deny" | "ask_user")) {
                let origin = Origin::named("policy rule");
                self.add(Allows, When::Start, rule.line, &origin, &rule.spelled());
            } else {
                self.guard("policy rule", &rule.spelled());
            }
        }
    }

    /// A rule with no decision allows. The file is a program, so anything else in it is shown too.
    pub(super) fn read_prefix_rules(&mut self, text: &str) {
        static REFUSES: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"decision\s*=\s*["'](?:prompt|forbidden)["']"#));
        let lines = LineIndex::new(text);
        let mut starts: Vec<usize> = text.match_indices("prefix_rule").map(|(at, _)| at).collect();
        starts.push(text.len());
        for &[start, end] in starts.array_windows() {
            let code = text[start..end].lines().filter(|line| !line.trim_start().starts_with('#'));
            let call = one_line(&code.collect::<Vec<_>>().join(" "));
            if !REFUSES.is_match(&call) || call.contains("allow") || call.contains('#') {
                self.add(Allows, When::Start, lines.line_at(start), &Origin::named("rule"), &call);
            } else {
                self.guard("rule", &call);
            }
        }
    }
}
