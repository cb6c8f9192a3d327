//! The README's picture: one session on Claude Code's screen, and then on Codex's.

use std::fmt::Write;

use vt100::{Cell, Color};

use super::install;
use super::mock::MockModel;
use super::window::Window;
use crate::manual::{SAMPLE_ID, with_sample};

const SIZE: (u16, u16) = (68, 24);
/// Of one character, in pixels.
const CELL: (u16, u16) = (8, 17);
const MARGIN: u16 = 16;
const TITLE: u16 = 44;

#[test]
#[ignore = "needs the real agents"]
fn both_agents_show_the_same_conversation() {
    let (mut env, model) = (with_sample(), MockModel::start());
    for agent in ["claude", "codex"] {
        install::agent(&mut env, &model, agent);
    }
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_baton"), env.home.join("bin/baton")).unwrap();
    let screens = [
        ("claude", &["claude", "--resume", SAMPLE_ID][..], "resets 3pm"),
        ("baton resume --in codex", &["baton", "resume", "--in", "codex"], "Codex"),
    ];
    let panes = screens.map(|(title, command, last)| {
        let window = Window::sized(&env, command, SIZE);
        window.shows("ignores summer time");
        window.shows(last);
        // Few fonts have these two signs.
        let screen = window.in_colour().replace('⎿', "└").replace('⏵', "▸");
        (title, screen.replace(env.home.to_str().unwrap(), "~"))
    });
    std::fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/handoff.svg"), svg(&panes)).unwrap();
}

fn svg(panes: &[(&str, String)]) -> String {
    let (width, height) = (SIZE.0 * CELL.0 + 2 * MARGIN, SIZE.1 * CELL.1 + TITLE + MARGIN);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {} {height}' font-size='13.3' \
         font-family='Menlo, Consolas, DejaVu Sans Mono, monospace'>\n",
        (width + MARGIN) * panes.len() as u16 - MARGIN
    );
    for (number, (title, screen)) in (0..).zip(panes) {
        writeln!(svg, "<g transform='translate({})'>", number * (width + MARGIN)).unwrap();
        writeln!(svg, "<rect width='{width}' height='{height}' rx='8' fill='#16181d'/>").unwrap();
        writeln!(svg, "<text x='{MARGIN}' y='26' fill='#7ee787' font-weight='bold'>$ {title}</text>")
            .unwrap();
        let mut terminal = vt100::Parser::new(SIZE.1.try_into().unwrap(), SIZE.0.try_into().unwrap(), 0);
        terminal.process(screen.trim_end().replace('\n', "\r\n").as_bytes());
        (0..SIZE.1).for_each(|row| line(&mut svg, terminal.screen(), row));
        svg += "</g>\n";
    }
    svg + "</svg>\n"
}

/// Each word is placed by its column, so that the picture does not depend on a font's widths.
fn line(svg: &mut String, screen: &vt100::Screen, row: u16) {
    let cells: Vec<_> = (0..SIZE.0).map(|column| (column, screen.cell(row, column).unwrap())).collect();
    let look = |cell: &Cell| (cell.contents().trim().is_empty(), colour(cell), cell.bold());
    for word in cells.chunk_by(|(_, a), (_, b)| look(a) == look(b)) {
        let (false, fill, is_bold) = look(word[0].1) else { continue };
        let text: String = word.iter().map(|(_, cell)| cell.contents()).collect();
        let (x, y) = (MARGIN + word[0].0 * CELL.0, TITLE + (row + 1) * CELL.1);
        let weight = if is_bold { " font-weight='bold'" } else { "" };
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        writeln!(svg, "<text x='{x}' y='{y}' fill='{fill}'{weight}>{text}</text>").unwrap();
    }
}

fn colour(cell: &Cell) -> String {
    const BASIC: [&str; 8] =
        ["#8b949e", "#ff7b72", "#7ee787", "#e3b341", "#79c0ff", "#d2a8ff", "#56d4dd", "#e6edf3"];
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let [red, green, blue] = match cell.fgcolor() {
        Color::Default => return BASIC[if cell.dim() { 0 } else { 7 }].to_owned(),
        Color::Idx(index @ ..16) => return BASIC[usize::from(index % 8)].to_owned(),
        Color::Idx(index @ 232..) => [8 + 10 * (index - 232); 3],
        Color::Idx(index) => [(index - 16) / 36, (index - 16) / 6 % 6, (index - 16) % 6].map(level),
        Color::Rgb(red, green, blue) => [red, green, blue],
    };
    format!("#{red:02x}{green:02x}{blue:02x}")
}
