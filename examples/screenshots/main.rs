//! Regenerates `screenshots/` from the real binary on the demo. It needs `rsvg-convert` and the
//! JetBrains Mono font.
//!
//! With `-- FOLDER` it instead draws every screen at two sizes in three themes, to look through.

#![allow(clippy::disallowed_methods, reason = "this is not the product's reading")]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/it/support/pty.rs"]
mod pty;
mod svg;

use anyhow::{Context, Result, ensure};
use portable_pty::CommandBuilder;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use svg::Theme;

/// A name, the keys that lead there, and text that shows it has been reached.
type Scene = (&'static str, &'static str, &'static str);

const PUBLISHED: [Scene; 8] = [
    ("overview", "", "Runs at start"),
    ("settings", "/settings.json\r\x1b", "Allows unasked"),
    ("list", "/migrate\r\x1b", "sqlx"),
    ("shadowed", "/style\rc3\x1b", "loses"),
    ("mismatch", "/commits\r\x1b", "recorded"),
    ("first-activation", "/triage\ra", "First activation"),
    ("cost", "S/whats-new\r\x1b3", "the same text"),
    ("hidden-text", "/tidy\r\x1b", "Can: "),
];

const OTHERS: [Scene; 10] = [
    ("diff", "/deploy\r", "New powers"),
    ("source", "/tidy\r2", "SKILL.md"),
    ("files", "/deploy\r4\t", "ship.sh"),
    ("why", "/deploy\r5", "verdicts differ"),
    ("queue", "r", "Review 1 of"),
    ("question", "ra", "High finding"),
    ("prompt", "P", "Channel"),
    ("help", "?", "Help"),
    ("filter", "/st", "keep"),
    ("disabled", "/style\r ", "takes over"),
];

fn main() -> Result<()> {
    let status =
        Command::new(env!("CARGO")).args(["build", "--release", "--bin", "skillvet"]).status()?;
    ensure!(status.success(), "the binary did not build");
    let binary = std::env::current_exe()?
        .ancestors()
        .nth(3)
        .context("no target folder")?
        .join("release/skillvet");
    let Some(folder) = std::env::args_os().nth(1).map(PathBuf::from) else {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("screenshots");
        return PUBLISHED.iter().try_for_each(|scene| {
            shoot(&binary, scene, (132, 37), Theme::Dark, &folder.join(scene.0))
        });
    };
    for scene in PUBLISHED.iter().chain(&OTHERS) {
        for size in [(80, 24), (160, 45)] {
            for theme in [Theme::Dark, Theme::Light, Theme::Colourless] {
                shoot(
                    &binary,
                    scene,
                    size,
                    theme,
                    &folder.join(format!("{}-{}-{theme:?}", scene.0, size.0)),
                )?;
            }
        }
    }
    Ok(())
}

fn shoot(
    binary: &Path,
    (_, keys, reached): &Scene,
    (columns, rows): (u16, u16),
    theme: Theme,
    file: &Path,
) -> Result<()> {
    let mut command = CommandBuilder::new(binary);
    command.arg("--demo");
    command.env("NO_COLOR", if theme == Theme::Colourless { "1" } else { "" });
    let mut terminal = pty::Pty::spawn(command, columns, rows);
    terminal.wait_for("to review ·");
    terminal.press(keys).wait_for(reached);
    while terminal.read(Duration::from_millis(150)).is_ok() {}
    let drawing = tempfile::NamedTempFile::new()?;
    std::fs::write(&drawing, svg::draw(terminal.parser.screen(), theme))?;
    std::fs::create_dir_all(file.parent().context("no folder")?)?;
    let converter = Command::new("rsvg-convert")
        .arg(drawing.path())
        .arg("-o")
        .arg(file.with_extension("png"))
        .status();
    ensure!(converter.context("cannot start rsvg-convert")?.success(), "rsvg-convert failed");
    terminal.send("\x03").finish();
    Ok(())
}
