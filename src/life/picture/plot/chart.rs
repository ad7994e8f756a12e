//! Lines and error bars between two axes, as SVG.

use plotters::prelude::*;

use super::axis::{Axis, label};

pub(super) const SIZE_PIXELS: (u32, u32) = (880, 500);
const GRID: RGBColor = RGBColor(0xe2, 0xe2, 0xe2);
/// Each name in the legend has a colour of its own.
const INKS: [RGBColor; LEGEND_NAMES] = [
    RGBColor(0x1f, 0x5f, 0xa8),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xb0, 0x4a, 0x9a),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x44, 0x44, 0x44),
    RGBColor(0x8c, 0x56, 0x4b),
    RGBColor(0xb2, 0x18, 0x2b),
    RGBColor(0x7f, 0x9c, 0x1e),
    RGBColor(0x5e, 0x3c, 0x99),
    RGBColor(0xf0, 0x8a, 0xb4),
    RGBColor(0x0b, 0x6b, 0x6b),
    RGBColor(0xa0, 0xa0, 0xa0),
    RGBColor(0x10, 0x20, 0x4f),
    RGBColor(0x66, 0xd1, 0x9e),
    RGBColor(0x7a, 0x0a, 0x4b),
    RGBColor(0xc9, 0xb4, 0x58),
    RGBColor(0xa8, 0x93, 0xe6),
    RGBColor(0x1d, 0x5a, 0x1d),
];
/// The legend stands to the right of the plot, and has room for so many names of so many letters.
const LEGEND_NAMES: usize = 20;
const LEGEND_LETTERS: usize = 36;
const LETTER_PIXELS: u32 = 8;
const NOTE_PIXELS: u32 = 20;

pub(super) struct Chart {
    pub caption: String,
    /// Lines of small text under the plot.
    pub notes: Vec<String>,
    pub x: (Axis, String),
    pub y: (Axis, String),
    pub lines: Vec<ChartLine>,
}

pub(super) struct ChartLine {
    pub name: String,
    pub points: Vec<(f64, f64)>,
    /// A line without dots shows a limit, and is drawn dashed.
    pub dots: Vec<Dot>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Dot {
    pub x: f64,
    pub y: f64,
    /// Half of the length of its bar.
    pub error: Option<f64>,
    pub is_hollow: bool,
}

type Drawn<T> = Result<T, Box<dyn std::error::Error>>;

impl Chart {
    pub fn svg(&self) -> Drawn<String> {
        let names = self.legend();
        let longest = names.iter().map(|name| name.chars().count() as u32).max();
        let legend_pixels = longest.map_or(0, |letters| 40 + letters * LETTER_PIXELS);
        let mut svg = String::new();
        {
            let size = (SIZE_PIXELS.0 + legend_pixels, SIZE_PIXELS.1 + NOTE_PIXELS * self.notes.len() as u32);
            let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            page.fill(&WHITE)?;
            for (note, y) in self.notes.iter().zip((SIZE_PIXELS.1 as i32 - 6..).step_by(NOTE_PIXELS as usize))
            {
                page.draw(&Text::new(printable(note), (16, y), ("sans-serif", 15)))?;
            }
            let (plot, legend) = page.split_vertically(SIZE_PIXELS.1).0.split_horizontally(SIZE_PIXELS.0);
            self.draw_lines(&plot)?;
            for ((name, ink), y) in names.iter().zip(INKS.iter().cycle()).zip((60..).step_by(20)) {
                legend.draw(&PathElement::new([(0, y + 6), (22, y + 6)], ink.stroke_width(3)))?;
                legend.draw(&Text::new(name.as_str(), (30, y), ("sans-serif", 16)))?;
            }
            page.present()?;
        }
        Ok(svg)
    }

    fn legend(&self) -> Vec<String> {
        let mut names: Vec<_> = self.lines.iter().map(|line| shortened(&printable(&line.name))).collect();
        if names.len() == 1 {
            names.clear();
        } else if names.len() > LEGEND_NAMES {
            names[LEGEND_NAMES - 1] = format!("and {} more", names.len() - LEGEND_NAMES + 1);
            names.truncate(LEGEND_NAMES);
        }
        names
    }

    fn draw_lines(&self, page: &DrawingArea<SVGBackend, plotters::coord::Shift>) -> Drawn<()> {
        let ((x_axis, x_name), (y_axis, y_name)) = (&self.x, &self.y);
        let mut chart = ChartBuilder::on(page)
            .caption(printable(&self.caption), ("sans-serif", 22))
            .margin(16)
            .margin_right(48)
            .x_label_area_size(52)
            .y_label_area_size(if y_axis.range().end < 1e7 { 104 } else { 124 })
            .build_cartesian_2d(x_axis.clone(), y_axis.clone())?;
        chart
            .configure_mesh()
            .bold_line_style(GRID)
            .label_style(("sans-serif", 16))
            .x_label_formatter(&|&value| label(value))
            .y_label_formatter(&|&value| label(value))
            .x_desc(x_axis.title(x_name))
            .y_desc(y_axis.title(&printable(y_name)))
            .draw()?;
        for (line, ink) in self.lines.iter().zip(INKS.iter().cycle()) {
            let points = line.points.iter().copied();
            if line.dots.is_empty() {
                chart.draw_series(DashedLineSeries::new(points, 7, 5, ink.stroke_width(2)))?;
            } else {
                chart.draw_series(LineSeries::new(points, ink.stroke_width(2)))?;
            }
            let circle = |dot: &Dot| match dot.is_hollow {
                true => Circle::new((dot.x, dot.y), 7, ink.stroke_width(2)),
                false => Circle::new((dot.x, dot.y), 3, ink.filled()),
            };
            chart.draw_series(line.dots.iter().map(circle))?;
            for &Dot { x, y, error, .. } in &line.dots {
                let Some(error) = error else { continue };
                let cap = |y| EmptyElement::at((x, y)) + PathElement::new([(-4, 0), (4, 0)], ink);
                let ends = [(y - error).max(y_axis.range().start), y + error];
                chart.draw_series([PathElement::new(ends.map(|y| (x, y)), ink)])?;
                chart.draw_series(ends.map(cap))?;
            }
        }
        Ok(())
    }
}

/// XML has no place for control characters.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The end of a long name, which is where paths differ.
fn shortened(name: &str) -> String {
    match name.chars().count().checked_sub(LEGEND_LETTERS) {
        None | Some(0) => name.into(),
        Some(excess) => ['…'].into_iter().chain(name.chars().skip(excess + 1)).collect(),
    }
}

/// The name of a column, to begin a caption with.
pub(super) fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
