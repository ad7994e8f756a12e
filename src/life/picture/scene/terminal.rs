//! A board in characters, as large as the terminal allows.

use super::{Scene, View, WHITE, boxes};
use crate::{Result, life::model::source::Board, runtime::context::Context};

/// No terminal is larger, so a sketch stays small whatever size is claimed.
const MOST_SIDE: usize = 500;

/// How boxes become characters, which are twice as high as they are wide.
#[derive(Clone, Copy)]
enum Style {
    /// Two characters for a cell.
    Large,
    /// Two cells, one above the other.
    Halves,
    /// Two by four cells, as Braille dots.
    Dots,
    /// Two boxes of many cells, by their density.
    Shades,
}

/// The board in a frame, within `columns` by `rows` characters. Each line ends in a newline.
pub(crate) fn sketch(board: Board<'_>, columns: usize, rows: usize, cx: &Context) -> Result<String> {
    Scene::of(board, None, cx)?.sketch(columns, rows, cx)
}

impl Scene<'_> {
    pub fn sketch(self, columns: usize, rows: usize, cx: &Context) -> Result<String> {
        let [columns, rows] = [columns, rows].map(|side| side.saturating_sub(2).clamp(2, MOST_SIDE));
        let exact = [
            (Style::Large, columns / 2, rows),
            (Style::Halves, columns, 2 * rows),
            (Style::Dots, 2 * columns, 4 * rows),
        ];
        let mut exact =
            exact.into_iter().map(|(style, columns, rows)| (style, View::fit(self.rect, columns, rows)));
        let (style, view) = exact
            .find(|(_, view)| view.shrink == 1)
            .unwrap_or((Style::Shades, View::fit(self.rect, columns, 2 * rows)));
        let _lease = cx.memory.lease(8 * (view.columns() * view.rows()) as u64, "the picture")?;
        let mut greys = vec![vec![WHITE; view.columns()]; view.rows()];
        let mut shade = |row, counts: &[u64]| {
            view.shade(row, counts, 1, &mut greys[row]);
            Ok(())
        };
        boxes::count(self.cells, view, &mut shade, cx)?;

        let (width, height) = match style {
            Style::Large => (1, 1),
            Style::Halves | Style::Shades => (1, 2),
            Style::Dots => (2, 4),
        };
        let line = |rows: &[Vec<u8>]| {
            let mut line = String::new();
            for left in (0..view.columns()).step_by(width) {
                style.draw(&mut line, |x, y| rows.get(y)?.get(left + x).copied());
            }
            line
        };
        let lines: Vec<_> = greys.chunks(height).map(line).collect();
        let rule = "─".repeat(lines[0].chars().count());
        Ok(format!("┌{rule}┐\n│{}│\n└{rule}┘\n", lines.join("│\n│")))
    }
}

impl Style {
    /// `grey` gives the boxes that the character covers, where the view has them.
    fn draw(self, line: &mut String, grey: impl Fn(usize, usize) -> Option<u8>) {
        let live = |x, y| grey(x, y).is_some_and(|grey| grey != WHITE);
        match self {
            Self::Large => line.push_str(if live(0, 0) { "██" } else { "  " }),
            Self::Halves => {
                line.push([' ', '▀', '▄', '█'][usize::from(live(0, 0)) + 2 * usize::from(live(0, 1))])
            }
            Self::Dots => {
                const DOTS: [(usize, usize); 8] =
                    [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)];
                let dots = DOTS.iter().rev().fold(0, |dots, &(x, y)| dots << 1 | u32::from(live(x, y)));
                line.push(char::from_u32(0x2800 + dots).filter(|_| dots != 0).unwrap_or(' '));
            }
            Self::Shades => {
                let upper = grey(0, 0).unwrap_or(WHITE);
                line.push(match upper.midpoint(grey(0, 1).unwrap_or(upper)) {
                    WHITE => ' ',
                    135.. => '░',
                    85.. => '▒',
                    30.. => '▓',
                    _ => '█',
                });
            }
        }
    }
}
