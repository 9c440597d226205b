//! The chart of the results: a row for each benchmark, with every figure relative to upstream's Thumb-2.

use crate::measure::{Measurement, geometric_mean, ratio};
use crate::tables::mean_of;

const WIDTH: f64 = 860.0;
const NAMES_WIDTH: f64 = 130.0;
const PANEL_WIDTH: f64 = 330.0;
const PANEL_GAP: f64 = 40.0;
const MARGIN: f64 = 16.0;
/// The middles of the lines of text above the rows.
const LEGEND_Y: f64 = 22.0;
const TITLE_Y: f64 = 54.0;
const SCALE_Y: f64 = 74.0;
const ROWS_Y: f64 = 84.0;
const ROW_HEIGHT: f64 = 17.0;
const BAR_HEIGHT: f64 = 6.0;
const DOT_RADIUS: f64 = 3.5;
const SWATCH_WIDTH: f64 = 16.0;
const LEGEND_STEP: f64 = 175.0;
/// The distance between a label and what it labels.
const SPACE: f64 = 8.0;
/// From the middle of a line of text.
const BASELINE: f64 = 4.0;
const GRID_STEP: f64 = 0.5;

const FAST: &str = "#0b62a4";
const SMALL: &str = "#7cc4e8";
const ARM: &str = "#e08214";
const INK: &str = "#24292f";
const GRID: &str = "#d8dee4";

/// Our figure at `-O2` and at `-Os`, and upstream's for ARM if that is known.
type Figures = (f64, f64, Option<f64>);

/// A benchmark, or the mean of a set.
struct Row<'a> {
    index: usize,
    name: String,
    weight: &'static str,
    members: &'a [Measurement<'a>],
}

impl Row<'_> {
    fn figures(&self, of: fn(&Measurement) -> Figures) -> Figures {
        let all: Vec<_> = self.members.iter().map(of).collect();
        let mean = |pick: fn(&Figures) -> f64| geometric_mean(&all.iter().map(pick).collect::<Vec<_>>());
        let arm: Option<Vec<_>> = all.iter().map(|figures| figures.2).collect();
        (mean(|figures| figures.0), mean(|figures| figures.1), arm.as_deref().map(geometric_mean))
    }
}

/// An empty row follows each mean.
fn rows<'a>(measured: &'a [Measurement]) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    for (gaps, set) in measured.chunk_by(|a, b| a.program.set == b.program.set).enumerate() {
        let singles = set.chunks(1).map(|single| (single[0].program.name.clone(), "normal", single));
        for (name, weight, members) in singles.chain([(mean_of(set[0].program), "bold", set)]) {
            rows.push(Row { index: rows.len() + gaps, name, weight, members });
        }
    }
    rows
}

fn cycles(it: &Measurement) -> Figures {
    let relative = |cycles| ratio(cycles, it.program.upstream.cycles);
    (relative(it.fast_cycles), relative(it.small_cycles), None)
}

fn bytes(Measurement { program, fast, small, .. }: &Measurement) -> Figures {
    let relative = |bytes| ratio(bytes, program.upstream.module_bytes);
    (relative(fast.module_bytes), relative(small.module_bytes), Some(relative(program.upstream.arm_module_bytes)))
}

pub fn draw(measured: &[Measurement]) -> String {
    let (rows, mut shapes) = (rows(measured), legend());
    for row in &rows {
        shapes += &text(NAMES_WIDTH - SPACE, row_y(row.index), "end", row.weight, &row.name);
    }
    shapes += &panel(NAMES_WIDTH, "Modelled cycles", &rows, cycles);
    shapes += &panel(NAMES_WIDTH + PANEL_WIDTH + PANEL_GAP, "Bytes of the main module", &rows, bytes);
    let height = bottom(&rows) + MARGIN;
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' viewBox='0 0 {WIDTH} {height}' \
         font-family='sans-serif' font-size='12'>\n\
         <title>Cycles and bytes of each benchmark, relative to upstream's Thumb-2; less is better</title>\n\
         {}{shapes}</svg>\n",
        rectangle(0.0, 0.0, WIDTH, height, "#ffffff")
    )
}

fn row_y(index: usize) -> f64 {
    ROWS_Y + ROW_HEIGHT * (index as f64 + 0.5)
}

fn bottom(rows: &[Row]) -> f64 {
    row_y(rows.last().map_or(0, |row| row.index)) + ROW_HEIGHT
}

fn legend() -> String {
    let x = |index: u8| NAMES_WIDTH + LEGEND_STEP * f64::from(index);
    let bar = |index, colour| rectangle(x(index), LEGEND_Y - BAR_HEIGHT / 2.0, SWATCH_WIDTH, BAR_HEIGHT, colour);
    let entries = [
        (bar(0, FAST), "clean-thumb -O2"),
        (bar(1, SMALL), "clean-thumb -Os"),
        (rule(x(2) + SWATCH_WIDTH, LEGEND_Y - SPACE, LEGEND_Y + SPACE, INK), "upstream Thumb-2"),
        (dot(x(3) + SWATCH_WIDTH - DOT_RADIUS, LEGEND_Y), "upstream ARM"),
    ];
    let label = |index, name| text(x(index) + SWATCH_WIDTH + SPACE, LEGEND_Y, "start", "normal", name);
    entries.into_iter().zip(0..).map(|((swatch, name), index)| swatch + &label(index, name)).collect()
}

fn panel(left: f64, title: &str, rows: &[Row], figures: fn(&Measurement) -> Figures) -> String {
    let values =
        rows.iter().map(|row| row.figures(figures)).flat_map(|(fast, small, arm)| [fast, small, arm.unwrap_or(0.0)]);
    let steps = (values.fold(1.0, f64::max) / GRID_STEP).ceil();
    let (length, bottom) = (|value: f64| PANEL_WIDTH * value / (steps * GRID_STEP), bottom(rows));

    let mut shapes = text(left, TITLE_Y, "start", "bold", &format!("{title} (less is better)"));
    for value in (0..=steps as u32).map(|step| GRID_STEP * f64::from(step)) {
        shapes += &rule(left + length(value), ROWS_Y, bottom, GRID);
        shapes += &text(left + length(value), SCALE_Y, "middle", "normal", &format!("{:.0}%", 100.0 * value));
    }
    for row in rows {
        let (index, (fast, small, arm)) = (row.index, row.figures(figures));
        shapes += &rectangle(left, row_y(index) - BAR_HEIGHT, length(fast), BAR_HEIGHT, FAST);
        shapes += &rectangle(left, row_y(index), length(small), BAR_HEIGHT, SMALL);
        shapes.extend(arm.map(|arm| dot(left + length(arm), row_y(index))));
    }
    shapes + &rule(left + length(1.0), ROWS_Y, bottom, INK)
}

fn rectangle(x: f64, y: f64, width: f64, height: f64, colour: &str) -> String {
    format!("<rect x='{x:.1}' y='{y:.1}' width='{width:.1}' height='{height:.1}' fill='{colour}'/>\n")
}

fn rule(x: f64, top: f64, bottom: f64, colour: &str) -> String {
    format!("<line x1='{x:.1}' x2='{x:.1}' y1='{top:.1}' y2='{bottom:.1}' stroke='{colour}'/>\n")
}

fn dot(x: f64, y: f64) -> String {
    format!("<circle cx='{x:.1}' cy='{y:.1}' r='{DOT_RADIUS}' fill='{ARM}'/>\n")
}

fn text(x: f64, middle: f64, anchor: &str, weight: &str, words: &str) -> String {
    let y = middle + BASELINE;
    format!("<text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}' font-weight='{weight}' fill='{INK}'>{words}</text>\n")
}
