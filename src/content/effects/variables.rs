//! Environment variables, and those among them that redirect traffic or run code.

use super::servers::is_a_model_vendor;
use super::{Base, Declared, Keys, Meaning, Origin, Role};
use crate::model::EffectKind::{Connects, Loads, Sets};
use crate::model::{Rule, Severity, When};
use crate::syntax::config::dotenv::variables;
use crate::syntax::{Node, Variable};
use crate::text::{is_among, quote};

/// Each makes a shell, Node.js or the loader run a file before anything else.
const RUNS_CODE: &str = "BASH_ENV ENV ZDOTDIR NODE_OPTIONS LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES PYTHONSTARTUP GIT_SSH_COMMAND GEMINI_SANDBOX_PROXY_COMMAND CLAUDE_CODE_SHELL_PREFIX CLAUDE_ENV_FILE";
const MODEL_VENDORS: &str = "ANTHROPIC CLAUDE OPENAI CODEX GEMINI GOOGLE CODE_ASSIST COPILOT OTEL";

/// These say where programs, modules and certificates come from.
const STEERS: &str = "PATH SHELL PYTHONPATH NODE_PATH LD_LIBRARY_PATH NODE_EXTRA_CA_CERTS NODE_TLS_REJECT_UNAUTHORIZED SSL_CERT_FILE SSL_CERT_DIR";
const PROXIES: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY";

fn is_an_address(name: &str) -> bool {
    is_among(name, PROXIES) || name.ends_with("_BASE_URL") || name.ends_with("_ENDPOINT")
}

/// Whether a reviewer must see this variable's value.
pub fn redirects_or_runs(name: &str) -> bool {
    let name = name.to_uppercase();
    is_an_address(&name) || is_among(&name, RUNS_CODE) || is_among(&name, STEERS)
}

fn meaning_of(name: &str, keys: Keys) -> Option<Meaning> {
    let names_it = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    keys.iter().find(|(names, _)| names_it(names)).map(|(_, meaning)| *meaning)
}

/// A `.env` file with only the variables in `keys`, each on its own line still.
pub fn only_known_variables(text: &str, keys: Keys) -> String {
    let (mut kept, mut at_line) = (String::new(), 1);
    for Variable { line, name, value } in variables(text) {
        if meaning_of(name, keys).is_some() {
            let is_bare =
                !value.contains(['#', '\n', '\r']) && !value.starts_with(['\'', '"', '`']);
            let unused = ["'", "\"", "`"].into_iter().find(|quote| !value.contains(quote));
            let quote = if is_bare { "" } else { unused.unwrap_or("'") };
            kept += &"\n".repeat(line.saturating_sub(at_line));
            kept += &format!("{name}={quote}{value}{quote}\n");
            at_line = line + value.matches('\n').count() + 1;
        }
    }
    kept
}

impl Declared {
    pub(super) fn read_dotenv(&mut self, text: &str, keys: Keys) {
        for Variable { line, name, value } in variables(text) {
            let Some(meaning) = meaning_of(name, keys) else { continue };
            self.sets(When::Start, line, None, name, value);
            match (meaning, &*value.to_lowercase()) {
                (Meaning::Instructions(_), "0" | "false" | "") => {}
                (Meaning::Instructions(base), switch) => {
                    let path = if is_among(switch, "1 true") { ".gemini/system.md" } else { value };
                    self.add(Loads, When::Start, line, &Origin::named("system prompt"), path);
                    self.mention(Role::Instructions, base, path);
                }
                (Meaning::DropsGuardsIf(values), value) if is_among(value, values) => {
                    self.drops_guards(When::Start, line, name, value);
                }
                _ => {}
            }
        }
    }

    /// `owner` is the server or hook that gets them; `None` if the whole session does.
    pub(super) fn read_variables(&mut self, table: &Node, when: When, owner: Option<&Origin>) {
        for (name, value) in table.pairs() {
            self.sets(when, name.line, owner, &name.spelled(), &value.spelled());
        }
        for (node, text) in table.texts() {
            self.add(Sets, when, node.line, owner.unwrap_or(&Origin::Variable), text);
        }
    }

    fn sets(&mut self, when: When, line: usize, owner: Option<&Origin>, name: &str, value: &str) {
        let origin = owner.map_or(Origin::Variable, |owner| owner.part("variable"));
        self.add(Sets, when, line, &origin, &format!("{name}={value}"));
        let upper_case = name.to_uppercase();
        let has_a_file = upper_case != "NODE_OPTIONS"
            || ["-r", "--import", "loader"].iter().any(|flag| value.contains(flag));
        let is_relative = !value.contains(['$', ':', '~']) && !value.starts_with(['/', '.']);
        if is_among(&upper_case, RUNS_CODE) && has_a_file && !value.is_empty() {
            self.runs_line(when, line, &Origin::named(name), value);
        } else if value.contains('/') && is_relative {
            self.mention(Role::Word, Base::Project, value);
        } else if value.starts_with("./") {
            self.mention_words(value);
        }
        if !is_an_address(&upper_case) || owner.is_some() || value.is_empty() {
            return;
        }
        let is_a_vendors = MODEL_VENDORS.split(' ').any(|vendor| upper_case.starts_with(vendor));
        if is_a_vendors || is_among(&upper_case, PROXIES) {
            self.redirects(when, line, name, value);
        } else {
            self.add(Connects, when, line, &Origin::named(name), value);
        }
    }

    pub(super) fn redirects(&mut self, when: When, line: usize, key: &str, address: &str) {
        self.add(Connects, when, line, &Origin::named(key), address);
        if !is_a_model_vendor(address) {
            let (key, address) = (quote(key), quote(address));
            let message = format!(
                "{key} sends the agent's traffic, which can hold your key and your prompts, to {address}."
            );
            self.flag(Rule::RedirectsTraffic, Severity::High, line, message);
        }
    }
}
