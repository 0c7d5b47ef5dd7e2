//! What else Chroxy reads from a project, from its source. Its provider's files come on top.

use super::config;
use crate::content::effects::Meaning::*;
use crate::content::effects::{Base, Keys};
use crate::content::{ALLOWS, Format};
use crate::hosts::{FileRule, Reach, Scan, Verdict};
use crate::model::{Status, When};
use crate::syntax::Syntax;

const PRESET: &str = ".chroxy/session.json";

#[rustfmt::skip]
const CONTAINER: Keys = &[
    ("postCreateCommand onCreateCommand postStartCommand postAttachCommand initializeCommand updateContentCommand", Runs(When::Use)),
    ("dockerFile dockerComposeFile build.dockerfile", Files(Base::File)),
    ("containerEnv remoteEnv", Variables),
    ("image features", Loads),
    ("mounts runArgs privileged capAdd securityOpt workspaceMount forwardPorts", ALLOWS),
    // Most of the file is for editors.
    ("build.* *", Inert),
];

#[rustfmt::skip]
pub const FILES: &[FileRule] = &[
    FileRule::json(PRESET, &[("preamble seed", Loads), ("enabled", Inert)], Reach::Upwards),
    FileRule::settings(".claude/settings.json", Format::Plain, Reach::Start)
        .active("Chroxy itself runs its `statusLine` command, for any provider and with no question."),
    FileRule::json(".devcontainer/devcontainer.json .devcontainer.json", CONTAINER, Reach::Start)
        .manual("Chroxy reads it only when you ask for a container."),
];

pub fn judge(scan: &Scan, verdicts: &mut [Verdict]) {
    let mut candidates = scan.env.cwd.ancestors().map(|folder| folder.join(PRESET));
    let nearest = candidates.find(|file| scan.tree.is_file(file));
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.file.ends_with(PRESET)) {
        let approved = scan
            .settings(&config::folder(scan.env).join("session-preset-trust.json"), Syntax::Ledger);
        if Some(&verdict.file) != nearest.as_ref() {
            verdict.demote(Status::Shadowed, "Chroxy reads only the nearest session.json.");
        } else if approved["presets"].get(&*verdict.file.to_string_lossy()).is_none() {
            let reason = "Its preamble joins the system prompt once you approve it in Chroxy.";
            verdict.demote(Status::Untrusted, reason);
        } else {
            let reason =
                "It may load: Chroxy has an approval for it, and asks again if it has changed.";
            verdict.demote(Status::Active, reason);
        }
    }
}
