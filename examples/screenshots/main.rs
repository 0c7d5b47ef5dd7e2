//! Regenerates `screenshots/` from the real binary on the demo. It needs `rsvg-convert`,
//! ImageMagick's `convert` and the JetBrains Mono font.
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

/// A review: each key, the text that shows its result, and for how many tenths of a second.
const RECORDING: [(&str, &str, u32); 8] = [
    ("", "Runs at start", 45),
    ("r", "Review 1 of", 35),
    ("x", "Review 2 of", 30),
    ("x", "Review 3 of", 30),
    ("x", "Review 4 of", 30),
    ("x", "Review 5 of", 25),
    ("a", "Review 6 of", 30),
    ("B", "Accept unread", 40),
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
        record(&binary, &folder.join("review.gif"))?;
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

fn open_the_demo(binary: &Path, (columns, rows): (u16, u16), theme: Theme) -> pty::Pty {
    let mut command = CommandBuilder::new(binary);
    command.arg("--demo");
    command.env("NO_COLOR", if theme == Theme::Colourless { "1" } else { "" });
    let mut terminal = pty::Pty::spawn(command, columns, rows);
    terminal.wait_for("to review ·");
    terminal
}

fn run(program: &mut Command) -> Result<()> {
    let name = program.get_program().display().to_string();
    ensure!(program.status().context(format!("cannot start {name}"))?.success(), "{name} failed");
    Ok(())
}

/// Once the screen is still.
fn draw(terminal: &mut pty::Pty, theme: Theme, key: &str, file: &Path) -> Result<()> {
    while terminal.read(Duration::from_millis(300)).is_ok() {}
    let drawing = tempfile::NamedTempFile::new()?;
    std::fs::write(&drawing, svg::draw(terminal.parser.screen(), theme, key))?;
    std::fs::create_dir_all(file.parent().context("no folder")?)?;
    run(Command::new("rsvg-convert").arg(drawing.path()).arg("-o").arg(file))
}

fn shoot(binary: &Path, scene: &Scene, size: (u16, u16), theme: Theme, file: &Path) -> Result<()> {
    let (mut terminal, (_, keys, reached)) = (open_the_demo(binary, size, theme), scene);
    draw(terminal.press(keys).wait_for(reached), theme, "", &file.with_extension("png"))?;
    terminal.send("\x03").finish();
    Ok(())
}

fn record(binary: &Path, file: &Path) -> Result<()> {
    let (frames, mut convert) = (tempfile::tempdir()?, Command::new("convert"));
    let mut terminal = open_the_demo(binary, (96, 27), Theme::Dark);
    for (number, (key, reached, tenths)) in RECORDING.into_iter().enumerate() {
        let frame = frames.path().join(format!("{number}.png"));
        draw(terminal.press(key).wait_for(reached), Theme::Dark, key, &frame)?;
        convert.arg("-delay").arg((tenths * 10).to_string()).arg(frame);
    }
    terminal.send("\x03").finish();
    run(convert.args(["+dither", "-colors", "128", "-layers", "optimize"]).arg(file))
}
