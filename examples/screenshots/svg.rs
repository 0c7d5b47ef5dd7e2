//! A terminal screen as SVG, one element for each cell.

use vt100::{Color, Screen};

const WIDTH: u16 = 10;
const HEIGHT: u16 = 22;
const MARGIN: u16 = 14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Theme {
    Dark,
    Light,
    Colourless,
}

/// The background, the text, then red, green, yellow, blue, magenta and cyan.
fn palette(theme: Theme) -> [&'static str; 8] {
    match theme {
        Theme::Light => {
            ["#fbfbf8", "#26282c", "#c0262d", "#24792f", "#9a6700", "#1b5fc4", "#9333b5", "#0b7480"]
        }
        _ => {
            ["#16181d", "#d8dce4", "#f2727a", "#8fd07a", "#e8c26c", "#72aef7", "#cf93ee", "#62c9d4"]
        }
    }
}

/// `key` is the one that led here, for a badge in a corner.
pub fn draw(screen: &Screen, theme: Theme, key: &str) -> String {
    let (colours, rows, columns) = (palette(theme), screen.size().0.get(), screen.size().1.get());
    let (width, height) = (columns * WIDTH + 2 * MARGIN, rows * HEIGHT + 2 * MARGIN);
    let mut backgrounds =
        format!(r#"<rect width="{width}" height="{height}" rx="8" fill="{}"/>"#, colours[0]);
    let mut glyphs = String::new();
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let Some(cell) = screen.cell(row, column).filter(|cell| !cell.is_wide_continuation())
        else {
            continue;
        };
        let (x, y) = (MARGIN + column * WIDTH, MARGIN + row * HEIGHT);
        let mut ink = match cell.fgcolor() {
            Color::Idx(index @ 1..=6) => colours[usize::from(index) + 1],
            _ => colours[1],
        };
        let opacity = if cell.dim() { 0.55 } else { 1.0 };
        if cell.inverse() {
            let span = WIDTH * (1 + u16::from(cell.is_wide()));
            backgrounds += &format!(
                r#"<rect x="{x}" y="{y}" width="{span}" height="{HEIGHT}" fill="{ink}" opacity="{opacity}"/>"#
            );
            ink = colours[0];
        }
        if let Some((path, thickness)) = box_drawing(cell.contents()) {
            glyphs += &format!(
                r#"<path transform="translate({x} {y})" d="{path}" fill="none" stroke="{ink}" stroke-width="{thickness}" opacity="{opacity}"/>"#
            );
        } else if !cell.contents().trim().is_empty() {
            let looks = [
                (cell.bold(), r#" font-weight="bold""#),
                (cell.italic(), r#" font-style="italic""#),
                (cell.underline(), r#" text-decoration="underline""#),
            ];
            let looks: String =
                looks.iter().filter(|(is_on, _)| *is_on).map(|(_, look)| *look).collect();
            let text = cell.contents().replace('&', "&amp;").replace('<', "&lt;");
            glyphs += &format!(
                r#"<text x="{x}" y="{}" fill="{ink}" opacity="{opacity}"{looks}>{text}</text>"#,
                y + 17
            );
        }
    }
    if !key.is_empty() {
        let (x, y, [paper, .., accent]) = (width - 100, height - 170, colours);
        glyphs += &format!(
            r#"<g transform="translate({x} {y})"><rect width="56" height="56" rx="10" fill="{accent}"/><text x="28" y="39" font-size="32" text-anchor="middle" fill="{paper}">{key}</text></g>"#
        );
    }
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="JetBrains Mono, monospace" font-size="16.6">{backgrounds}{glyphs}</svg>"#
    )
}

/// A font's own line characters leave seams between cells.
fn box_drawing(character: &str) -> Option<(&'static str, u8)> {
    Some(match character {
        "─" => ("M0 11.5H10", 1),
        "│" => ("M5.5 0V22", 1),
        "┃" => ("M5.5 0V22", 3),
        "▎" => ("M1.5 0V22", 3),
        "┼" => ("M0 11.5H10M5.5 0V22", 1),
        "╭" => ("M10 11.5Q5.5 11.5 5.5 16V22", 1),
        "╮" => ("M0 11.5H1Q5.5 11.5 5.5 16V22", 1),
        "╰" => ("M5.5 0V7Q5.5 11.5 10 11.5", 1),
        "╯" => ("M5.5 0V7Q5.5 11.5 1 11.5H0", 1),
        _ => return None,
    })
}
