//! Draws a heap profile as stacked bands, the largest at the bottom, with a legend in the same order.

use quick_xml::escape::escape;

use super::heap::{Heap, MOST_BANDS, Moment, OTHERS, amount};

// In pixels.
const LEFT: f64 = 70.0;
const TOP: f64 = 80.0;
const PLOT_WIDTH: f64 = 680.0;
const PLOT_HEIGHT: f64 = 360.0;
const RIGHT: f64 = LEFT + PLOT_WIDTH;
const BOTTOM: f64 = TOP + PLOT_HEIGHT;
const FONT_SIZE: f64 = 13.0;
/// Enough for the average letter of a wide font.
const LETTER_WIDTH: f64 = 0.6 * FONT_SIZE;
const LINE_HEIGHT: f64 = 22.0;
const GAP: f64 = 8.0;
const LEGEND_LEFT: f64 = RIGHT + LINE_HEIGHT;
const LEGEND_TEXT_LEFT: f64 = LEGEND_LEFT + FONT_SIZE + GAP;

const MOST_TICKS: u64 = 8;
const OTHERS_COLOUR: &str = "#bab0ac";
const COLOURS: [&str; MOST_BANDS] =
    ["#4e79a7", "#f28e2b", "#59a14f", "#e15759", "#76b7b2", "#edc948", "#b07aa1", "#ff9da7", "#9c755f"];

/// Bytes from zero up, with a tick at each multiple of a power of two.
struct Axis {
    step: u64,
    end: u64,
}

impl Axis {
    fn up_to(most: u64) -> Self {
        Self { step: most.div_ceil(MOST_TICKS).next_power_of_two(), end: most.max(1) }
    }

    fn fraction(&self, bytes: u64) -> f64 {
        bytes as f64 / self.end as f64
    }

    fn ticks(&self) -> impl Iterator<Item = (u64, String)> {
        (0..=self.end / self.step).map(|tick| tick * self.step).map(|bytes| (bytes, amount(bytes).replace(".0", "")))
    }
}

struct Chart<'a> {
    heap: &'a Heap,
    time: Axis,
    live: Axis,
}

pub fn draw(heap: &Heap, program: &str) -> Option<String> {
    let live = Axis::up_to(heap.moments.iter().map(Moment::live).max()?);
    let chart = Chart { heap, time: Axis::up_to(heap.allocated()), live };
    let peak = format!("Largest holder at the peak of {}: {}", amount(heap.peak.live()), heap.largest_holder()?);
    let end_of = |left: f64, words: &str| left + LETTER_WIDTH * words.chars().count() as f64 + GAP;
    let width = heap.bands.iter().map(|name| end_of(LEGEND_TEXT_LEFT, name)).fold(end_of(LEFT, &peak), f64::max);
    let height = BOTTOM + 2.0 * LINE_HEIGHT + 2.0 * GAP;
    let mut elements = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height}" font-family="sans-serif" font-size="{FONT_SIZE}">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        text(LEFT, LINE_HEIGHT, r#"font-weight="bold""#, &format!("Heap profile of {program}: live bytes")),
        text(LEFT, 2.0 * LINE_HEIGHT, "", &peak),
    ];
    elements.extend(chart.axes());
    elements.extend((0..heap.bands.len()).flat_map(|band| chart.band(band)));
    let peak_x = chart.x(heap.peak.allocated);
    elements.push(format!(r#"<path d="M{peak_x:.1} {}V{BOTTOM}" stroke="black" stroke-dasharray="4"/>"#, TOP - GAP));
    Some(elements.join("\n") + "\n</svg>\n")
}

impl Chart<'_> {
    fn x(&self, allocated: u64) -> f64 {
        LEFT + PLOT_WIDTH * self.time.fraction(allocated)
    }

    fn y(&self, live: u64) -> f64 {
        BOTTOM - PLOT_HEIGHT * self.live.fraction(live)
    }

    fn axes(&self) -> Vec<String> {
        const CENTRED: &str = r#"text-anchor="middle""#;
        let mut elements = vec![text(LEFT + PLOT_WIDTH / 2.0, BOTTOM + 2.0 * LINE_HEIGHT, CENTRED, "allocated so far")];
        for (bytes, label) in self.live.ticks() {
            let y = self.y(bytes);
            elements.push(format!(r#"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="lightgrey"/>"#));
            elements.push(text(LEFT - GAP, y + FONT_SIZE / 3.0, r#"text-anchor="end""#, &label));
        }
        for (bytes, label) in self.time.ticks() {
            let x = self.x(bytes);
            elements.push(format!(r#"<path d="M{x:.1} {BOTTOM}v{}" stroke="grey"/>"#, GAP / 2.0));
            elements.push(text(x, BOTTOM + LINE_HEIGHT, CENTRED, &label));
        }
        elements
    }

    /// Its area, which starts from an empty heap, and its line of the legend.
    fn band(&self, band: usize) -> [String; 3] {
        let edge = |bands_below: usize| {
            let height = move |moment: &Moment| self.y(moment.bytes[..bands_below].iter().sum());
            self.heap
                .moments
                .iter()
                .map(move |moment| format!(" {:.1},{:.1}", self.x(moment.allocated), height(moment)))
        };
        let name = &self.heap.bands[band];
        let colour = if name == OTHERS { OTHERS_COLOUR } else { COLOURS[band] };
        let points = String::from_iter(edge(band + 1).chain(edge(band).rev()));
        let y = BOTTOM - LINE_HEIGHT * band as f64 - FONT_SIZE;
        [
            format!(
                r#"<polygon points="{LEFT},{BOTTOM}{points}" fill="{colour}"><title>{}</title></polygon>"#,
                escape(name)
            ),
            format!(r#"<rect x="{LEGEND_LEFT}" y="{y}" width="{FONT_SIZE}" height="{FONT_SIZE}" fill="{colour}"/>"#),
            text(LEGEND_TEXT_LEFT, y + FONT_SIZE - 2.0, "", name),
        ]
    }
}

fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#, escape(words))
}
