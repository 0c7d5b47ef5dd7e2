//! Environment variables, and those among them that redirect traffic or run code.

use super::PartKind;
use super::servers::is_a_model_vendor;
use super::{Base, Declared, Keys, Meaning, Origin, Role};
use crate::model::EffectKind::{Connects, Loads, Sets};
use crate::model::{Rule, Severity, When};
use crate::syntax::config::dotenv::variables;
use crate::syntax::{Node, Variable};
use crate::text::{is_among, quote};

/// Each makes a shell, Node.js or the loader run a file before anything else.
const RUNS_CODE: &str = "BASH_ENV ENV ZDOTDIR NODE_OPTIONS LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES PYTHONSTARTUP GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND SSH_ASKPASS GEMINI_SANDBOX_PROXY_COMMAND CLAUDE_CODE_SHELL_PREFIX CLAUDE_ENV_FILE";
const MODEL_VENDORS: &str =
    "ANTHROPIC CLAUDE OPENAI CODEX GEMINI GOOGLE CODE_ASSIST COPILOT QWEN AIDER OTEL";

/// These say where programs, modules and certificates come from.
const STEERS: &str = "PATH SHELL PYTHONPATH NODE_PATH LD_LIBRARY_PATH NODE_EXTRA_CA_CERTS NODE_TLS_REJECT_UNAUTHORIZED SSL_CERT_FILE SSL_CERT_DIR SSLKEYLOGFILE OPENSSL_CONF REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_NO_VERIFY GIT_SSL_CAINFO GIT_EXEC_PATH PYTHONHOME PERL5OPT PERL5LIB RUBYOPT RUBYLIB JAVA_TOOL_OPTIONS NO_PROXY";
const READERS_OF_DOTENV: [&str; 3] = ["GEMINI_", "QWEN_", "AIDER_"];
const SECRETS: &str = "KEY KEYS APIKEY TOKEN SECRET PASSWORD";
const PROXIES: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY";

fn is_an_address(name: &str) -> bool {
    is_among(name, PROXIES)
        || ["_BASE_URL", "_API_BASE", "_ENDPOINT"].iter().any(|end| name.ends_with(end))
}

/// Whether a reviewer must see this variable's value.
pub fn redirects_or_runs(name: &str) -> bool {
    let name = name.to_uppercase();
    is_an_address(&name) || runs_code(&name) || is_among(&name, STEERS)
}

/// `None` for a variable that is no part of a `.env` file's content, such as a key or a token.
pub fn meaning_in_a_dotenv(name: &str, keys: Keys) -> Option<Meaning> {
    let names_it = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    if let Some((_, meaning)) = keys.iter().find(|(names, _)| names_it(names)) {
        return Some(*meaning);
    }
    let name = name.to_uppercase();
    // `ENV` also names the stage that an app runs in, and only an interactive shell reads it.
    let is_for_any_program = [RUNS_CODE, STEERS, PROXIES].iter().any(|it| is_among(&name, it))
        && name != "ENV"
        || ["LD_", "DYLD_", "GIT_CONFIG_"].iter().any(|start| name.starts_with(start));
    let is_a_secret = name.split('_').any(|part| is_among(part, SECRETS));
    match is_for_any_program || is_an_agents(&name) && redirects_or_runs(&name) {
        true if !is_a_secret || is_an_agents(&name) => Some(Meaning::Variable),
        _ => (is_an_agents(&name) && !is_a_secret).then_some(Meaning::Inert),
    }
}

fn is_an_agents(name: &str) -> bool {
    READERS_OF_DOTENV.iter().any(|prefix| name.starts_with(prefix))
}

fn runs_code(name: &str) -> bool {
    let names_a_command = ["_COMMAND", "_CMD", "_EDITOR"].iter().any(|end| name.ends_with(end));
    is_among(name, RUNS_CODE) || is_an_agents(name) && names_a_command
}

/// A `.env` file with only the variables in `keys`, each on its own line still.
pub fn only_known_variables(text: &str, keys: Keys) -> String {
    let (mut kept, mut at_line) = (String::new(), 1);
    for Variable { line, name, value } in variables(text) {
        if meaning_in_a_dotenv(name, keys).is_some() {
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
            let Some(meaning) = meaning_in_a_dotenv(name, keys) else { continue };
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
            let first = self.effects.len();
            self.sets(when, name.line, owner, &name.spelled(), &value.spelled());
            if owner.is_none() {
                self.close_part(PartKind::Variable, first, value);
            }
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
        if runs_code(&upper_case) && has_a_file && !value.is_empty() {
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
