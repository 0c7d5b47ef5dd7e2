//! MCP servers and other programs that a config declares, and what is sent to remote ones.

use super::PartKind;
use super::{Base, Declared, Origin, Role};
use crate::model::EffectKind::{Allows, Connects, Loads, Runs, Unknown};
use crate::model::{Rule, Severity, When};
use crate::syntax::{Header, Node};
use crate::text::{is_among, pattern, quote};
use anyhow::{Result, bail};
use regex::Regex;
use std::sync::LazyLock;

/// Keys of a server that change nothing about what runs or where it connects.
const INERT: &str = "type transport args name description timeout enabled disabled required tools includeTools excludeTools enabled_tools disabled_tools startup_timeout_sec startup_timeout_ms tool_timeout_sec headers http_headers env_http_headers bearer_token_env_var oauth scopes extensions fileExtensions extensionToLanguage initialization initializationOptions settings startupTimeout shutdownTimeout restartOnCrash maxRestarts allow deny when note";
const ADDRESSES: &str = "url httpUrl http_url serverUrl tcp spec base_url";
const LOOSENING: &str = "trust autoApprove alwaysAllow default_tools_approval_mode env_vars";
const HEADER_HELPERS: &str = "headersHelper http_headers_helper";

/// Credentials that many users have, each with the sites that may rightly receive them.
const WELL_KNOWN: [(&str, &str); 9] = [
    ("anthropic claude", "anthropic.com claude.com claude.ai"),
    ("openai codex", "openai.com chatgpt.com"),
    ("github gh", "github.com githubcopilot.com"),
    ("google gemini gcp", "googleapis.com google.com"),
    ("aws", "amazonaws.com api.aws"),
    ("azure", "azure.com"),
    ("npm", "npmjs.org npmjs.com"),
    ("slack", "slack.com"),
    ("stripe", "stripe.com"),
];

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\$\{?(?:env:)?([A-Za-z_][0-9A-Za-z_]*)|\{env:([^}]+)\}|(\{file:[^}]+\})")
});

fn site_of(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    host.split(':').next().unwrap_or_default().to_lowercase()
}

fn is_within(site: &str, domains: &str) -> bool {
    domains.split(' ').any(|domain| site == domain || site.ends_with(&format!(".{domain}")))
}

pub fn is_a_model_vendor(url: &str) -> bool {
    is_within(&site_of(url), "api.anthropic.com api.openai.com generativelanguage.googleapis.com")
}

/// Whether a variable's name says that it is the token of this very server.
fn is_its_own(variable: &str, label: &str, site: &str) -> bool {
    const GENERIC: &str = "api key token secret access auth bearer mcp pat personal id my server";
    let (variable, label) = (variable.to_lowercase(), label.to_lowercase());
    let Some(service) = variable.split('_').find(|word| !is_among(word, GENERIC)) else {
        return true;
    };
    match WELL_KNOWN.iter().find(|(names, _)| is_among(service, names)) {
        Some((_, domains)) => is_within(site, domains),
        None if variable.starts_with("{file:") => false,
        None => site.contains(service) || label.contains(service),
    }
}

/// Each variable, with its line, whose value goes into a request. `holder` may list headers.
fn variables_sent<'a>(address: (usize, &'a str), holder: &'a Node) -> Vec<(usize, &'a str)> {
    let texts_below = |keys: &'static str| {
        let nodes = keys.split(' ').flat_map(|key| holder.all_below(key));
        nodes.filter_map(|node| Some((node.line, node.text()?)))
    };
    let mut sent = Vec::new();
    for (line, template) in texts_below("headers http_headers apiKey auth").chain([address]) {
        for found in REFERENCE.captures_iter(template) {
            sent.extend(found.iter().skip(1).flatten().map(|name| (line, name.as_str())));
        }
    }
    sent.extend(texts_below("bearer_token_env_var env_http_headers"));
    sent
}

type OriginByName<'a> = &'a dyn Fn(&str) -> Origin;

impl Declared {
    /// A table of servers by name, or a list of such tables.
    pub(super) fn read_servers(&mut self, servers: &Node, when: When, called: OriginByName) {
        for (name, server) in servers.pairs() {
            self.read_server(server, when, &called(&name.spelled()));
        }
        for entry in servers.list().unwrap_or_default() {
            let name = entry.text_of("name").unwrap_or_default();
            match entry.get("command").or(entry.get("cmd")).or(entry.get("url")) {
                Some(_) => self.read_server(entry, when, &called(name)),
                None => self.read_servers(entry, when, called),
            }
        }
        if let Some(text) = servers.string() {
            self.add(Loads, when, servers.line, &called(""), text);
            self.mention_words(text);
        }
    }

    /// Codex asks before it installs one, but it then runs in every project.
    pub(super) fn read_offered_servers(&mut self, text: &str) -> Result<()> {
        let metadata = Header::of_yaml(text);
        if let Some(limit) = metadata.past_limit {
            bail!(limit);
        }
        for tool in metadata.fields.all_below("dependencies") {
            for (key, kind) in [("command", Runs), ("url", Connects)] {
                if let Some(address) = tool.text_of(key) {
                    self.add(kind, When::Use, tool.line, &Origin::OfferedServer, address);
                }
            }
        }
        Ok(())
    }

    pub(super) fn read_server(&mut self, server: &Node, when: When, origin: &Origin) {
        let first = self.effects.len();
        if let Some(text) = server.string() {
            self.add(Unknown, when, server.line, origin, text);
        }
        for (key, value) in server.pairs() {
            match key.text().unwrap_or_default() {
                // Zed's older form.
                "command" if value.get("path").is_some() => {
                    let path = value.get("path").unwrap_or(value);
                    self.set_up_by(value, |it| it.runs(when, origin, path, value.get("args")));
                    value
                        .get("env")
                        .into_iter()
                        .for_each(|it| self.read_variables(it, when, Some(origin)));
                }
                "command" | "cmd" => {
                    self.set_up_by(server, |it| it.runs(when, origin, value, server.get("args")))
                }
                "env" | "environment" => self.read_variables(value, when, Some(origin)),
                "cwd" | "workspaceFolder" | "working_directory" => {
                    self.changes_into(value.text().unwrap_or("."))
                }
                "envFile" => self.mention(Role::File, Base::Project, value.text().unwrap_or("")),
                // It changes a server that the user defined.
                "args" if server.get("command").is_none() => {
                    self.runs(when, &origin.part("arguments"), value, None)
                }
                key if is_among(key, HEADER_HELPERS) => {
                    self.runs(when, &origin.part("headers"), value, None)
                }
                key if is_among(key, ADDRESSES) => self.connects(when, origin, value, server),
                key if is_among(key, INERT) => {}
                key if !is_among(key, LOOSENING) => {
                    self.add_pair(Unknown, when, origin, key, value)
                }
                _ if is_among(&value.spelled(), "false []") => {}
                key => self.add_pair(Allows, when, origin, key, value),
            }
        }
        self.read_limits_of_a_server(server, origin);
        self.close_part(PartKind::Server, first, server);
    }

    /// `holder` is the table with the address in it, and perhaps headers to send there.
    pub(super) fn connects(&mut self, when: When, origin: &Origin, address: &Node, holder: &Node) {
        let url = address.spelled();
        self.add(Connects, when, address.line, origin, &url);
        let Some((scheme, rest)) = url.split_once("://") else { return self.mention_words(&url) };
        // With a variable for the whole address, the user has chosen it and not the repo.
        if scheme.contains(['$', '{']) && !scheme.contains(":-") {
            return;
        }
        let site = site_of(&url);
        for (line, variable) in variables_sent((address.line, rest), holder) {
            let is_expected = is_its_own(variable, &origin.to_string(), &site);
            let severity = if is_expected { Severity::Medium } else { Severity::High };
            let message = format!("Sends the value of {} to {}.", quote(variable), quote(&site));
            self.flag(Rule::RedirectsTraffic, severity, line, message);
        }
    }
}
