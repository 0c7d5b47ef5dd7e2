//! MCP servers and other programs that a config declares, and what is sent to remote ones.

use super::{Base, Declared, Origin, Role};
use crate::model::{EffectKind, Rule, Severity, When};
use crate::syntax::{Header, Node};
use crate::text::quote;
use anyhow::{Result, bail};
use regex::Regex;
use std::sync::LazyLock;

/// Keys of a server that change nothing about what runs or where it connects.
const INERT: &str = "type transport args name description timeout enabled disabled required tools includeTools excludeTools enabled_tools disabled_tools startup_timeout_sec startup_timeout_ms tool_timeout_sec headers http_headers env_http_headers bearer_token_env_var oauth scopes extensions fileExtensions extensionToLanguage initialization initializationOptions settings startupTimeout shutdownTimeout restartOnCrash maxRestarts allow deny when note";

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
    Regex::new(r"\$\{?(?:env:)?([A-Za-z_][0-9A-Za-z_]*)|\{env:([^}]+)\}|(\{file:[^}]+\})")
        .expect("a valid pattern")
});

pub fn site_of(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    authority
        .rsplit('@')
        .next()
        .and_then(|host| host.split(':').next())
        .unwrap_or_default()
        .to_lowercase()
}

fn is_among(site: &str, domains: &str) -> bool {
    domains.split(' ').any(|domain| site == domain || site.ends_with(&format!(".{domain}")))
}

pub fn is_a_model_vendor(url: &str) -> bool {
    is_among(&site_of(url), "api.anthropic.com api.openai.com generativelanguage.googleapis.com")
}

/// Whether a variable's name says that it is the token of this very server.
fn is_its_own(variable: &str, label: &str, site: &str) -> bool {
    const GENERIC: &str = "api key token secret access auth bearer mcp pat personal id my server";
    let (variable, label) = (variable.to_lowercase(), label.to_lowercase());
    let mut words =
        variable.split('_').filter(|word| !GENERIC.split(' ').any(|generic| generic == *word));
    let Some(service) = words.next() else { return true };
    match WELL_KNOWN.iter().find(|(names, _)| names.split(' ').any(|name| name == service)) {
        Some((_, domains)) => is_among(site, domains),
        None => {
            !variable.starts_with("{file:") && (site.contains(service) || label.contains(service))
        }
    }
}

impl Declared {
    /// A table of servers by name, or a list of such tables.
    pub(super) fn read_servers(
        &mut self,
        servers: &Node,
        when: When,
        called: &dyn Fn(&str) -> Origin,
    ) {
        for (name, server) in servers.pairs() {
            self.read_server(server, when, &called(&name.spelled()));
        }
        for entry in servers.list().unwrap_or_default() {
            match entry.get("command").or(entry.get("url")) {
                Some(_) => {
                    self.read_server(entry, when, &called(entry.text_of("name").unwrap_or("")))
                }
                None => self.read_servers(entry, when, called),
            }
        }
        if let Some(text) = servers.string() {
            self.add(EffectKind::Loads, when, servers.line, &called(""), text);
            self.mention_words(text);
        }
    }

    /// Codex asks before it installs one, but it then runs in every project.
    pub(super) fn read_offered_servers(&mut self, text: &str) -> Result<()> {
        let metadata = Header::of_yaml(text);
        if let Some(limit) = metadata.past_limit {
            bail!(limit);
        }
        for tool in metadata.fields.all("dependencies").into_iter().flat_map(Node::descendants) {
            for (key, kind) in [("command", EffectKind::Runs), ("url", EffectKind::Connects)] {
                if let Some(address) = tool.text_of(key) {
                    self.add(kind, When::Use, tool.line, &Origin::OfferedServer, address);
                }
            }
        }
        Ok(())
    }

    pub(super) fn read_server(&mut self, server: &Node, when: When, origin: &Origin) {
        if let Some(text) = server.string() {
            self.add(EffectKind::Unknown, when, server.line, origin, text);
        }
        for (key, value) in server.pairs() {
            match key.text().unwrap_or_default() {
                "command" => self.runs(when, origin, value, server.get("args")),
                "headersHelper" | "http_headers_helper" => {
                    self.runs(when, &origin.part("headers"), value, None)
                }
                "url" | "httpUrl" | "http_url" | "serverUrl" | "tcp" | "spec" | "base_url" => {
                    self.connects(when, origin, value, server)
                }
                "env" | "environment" => self.read_variables(value, when, Some(origin)),
                "cwd" | "workspaceFolder" => self.changes_into(value.text().unwrap_or(".")),
                "envFile" => {
                    self.mention(Role::File, Base::Project, value.text().unwrap_or_default())
                }
                // It changes a server that the user defined.
                "args" if server.get("command").is_none() => {
                    self.runs(when, &origin.part("arguments"), value, None)
                }
                name @ ("trust"
                | "autoApprove"
                | "alwaysAllow"
                | "default_tools_approval_mode"
                | "env_vars") => {
                    if !matches!(&*value.spelled(), "false" | "[]") {
                        self.add_pair(EffectKind::Allows, when, origin, name, value);
                    }
                }
                name if INERT.split(' ').any(|inert| inert == name) => {}
                name => self.add_pair(EffectKind::Unknown, when, origin, name, value),
            }
        }
    }

    /// `holder` is the table with the address in it, and perhaps headers to send there.
    pub(super) fn connects(&mut self, when: When, origin: &Origin, address: &Node, holder: &Node) {
        let url = address.spelled();
        self.add(EffectKind::Connects, when, address.line, origin, &url);
        if !url.contains("://") {
            self.mention_words(&url);
        }
        // With a variable for the whole address, the user has chosen it and not the repo.
        let (site, rest) = match url.split_once("://") {
            Some((scheme, rest)) if !scheme.contains(['$', '{']) || scheme.contains(":-") => {
                (site_of(&url), rest)
            }
            _ => return,
        };
        let mut sent = Vec::new();
        let values_of = |keys: &'static [&str]| {
            keys.iter().flat_map(|key| holder.all(key)).flat_map(Node::descendants)
        };
        let templates = values_of(&["headers", "http_headers", "apiKey", "auth"])
            .filter_map(|node| Some((node.line, node.text()?)));
        for (line, template) in templates.chain([(address.line, rest)]) {
            let references = REFERENCE.captures_iter(template);
            sent.extend(
                references.filter_map(|found| {
                    Some((line, found.iter().skip(1).flatten().next()?.as_str()))
                }),
            );
        }
        let names = values_of(&["bearer_token_env_var", "env_http_headers"]);
        sent.extend(names.filter_map(|node| Some((node.line, node.text()?))));
        for (line, variable) in sent {
            let severity = if is_its_own(variable, &origin.to_string(), &site) {
                Severity::Medium
            } else {
                Severity::High
            };
            let (variable, site) = (quote(variable), quote(&site));
            self.flag(
                Rule::RedirectsTraffic,
                severity,
                line,
                format!("Sends the value of {variable} to {site}."),
            );
        }
    }
}
