//! A sweep as a table and as a plot.

use super::{Curve, Point};
use crate::check::Status;
use askama::Template;
use flitsmith_base::csv_cell;

/// Okabe and Ito's colours, which readers with any colour vision tell apart.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
/// Outlines round the origin, so that curves differ in grey print too.
const MARKERS: [&str; 4] = [
    "M-2.6 0a2.6 2.6 0 1 0 5.2 0a2.6 2.6 0 1 0-5.2 0",
    "M-2.4-2.4h4.8v4.8h-4.8z",
    "M0-3.2l3 5.4h-6z",
    "M0-3.3l3.3 3.3l-3.3 3.3l-3.3-3.3z",
];
/// The plot's frame: left, top, width and height.
const FRAME: [f64; 4] = [58.0, 14.0, 366.0, 230.0];
const LEGEND_ROW: f64 = 15.0;

/// One row for each point of each named curve.
pub fn csv(curves: &[(String, Curve)]) -> String {
    let mut text = String::from(
        "curve,offered,status,accepted,accepted_ci,latency,latency_ci,latency_p99,mean_hops,\
         nonminimal_fraction,accepted_min_source,settled,completion_cycles\n",
    );
    for (name, point) in curves.iter().flat_map(|(name, c)| c.points.iter().map(move |p| (name, p)))
    {
        let status = format!("{:?}", point.status).to_lowercase();
        text += &format!("{},{},{status}", csv_cell(name), point.offered);
        let Point { accepted, latency, latency_p99: p99, mean_hops: hops, .. } = *point;
        let rest = [p99, hops, point.nonminimal_fraction, point.accepted_min_source].map(Some);
        for figure in
            [Some(accepted), point.accepted_ci, Some(latency), point.latency_ci].iter().chain(&rest)
        {
            text += &figure.map_or(",".into(), |figure| format!(",{figure:.5}"));
        }
        let completion = point.completion_cycles.map(|cycles| cycles.to_string());
        text += &format!(",{},{}\n", point.settled, completion.unwrap_or_default());
    }
    text
}

struct Line {
    name: String,
    colour: &'static str,
    marker: &'static str,
    /// Each point's x, y and half the height of its error bar.
    points: Vec<[f64; 3]>,
    /// Where the curve leaves the top, if it saturates.
    wall: Option<f64>,
    legend_y: f64,
}

#[derive(Template)]
#[template(path = "sweep.svg")]
struct Plot<'a> {
    caption: &'a str,
    frame: [f64; 4],
    height: f64,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    lines: Vec<Line>,
}

/// The end of an axis that reaches `most`, and its round steps.
fn axis(most: f64) -> (f64, Vec<(f64, String)>) {
    let magnitude = 10f64.powf((most / 6.0).log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * magnitude);
    let step = steps.find(|step| most / step <= 7.0).unwrap_or(10.0 * magnitude);
    let (count, decimals) = ((most / step - 1e-9).ceil(), (-step.log10()).ceil().max(0.0) as usize);
    let tick = |n| (f64::from(n) / count, format!("{:.decimals$}", f64::from(n) * step));
    (count * step, (0..=count as u32).map(tick).collect())
}

/// Mean latency against load, up to each curve's saturation.
pub fn svg(curves: &[(String, Curve)], caption: &str) -> String {
    let [left, top, width, height] = FRAME;
    fn stable(curve: &Curve) -> impl Iterator<Item = &Point> {
        curve.points.iter().filter(|point| point.offered <= curve.saturation && point.latency > 0.0)
    }
    let highest = |of: &dyn Fn(&Curve) -> Option<f64>| {
        curves.iter().filter_map(|(_, curve)| of(curve)).fold(0.0, f64::max)
    };
    let idle = highest(&|curve| Some(stable(curve).next()?.latency));
    let (most_load, x_ticks) = axis((highest(&|curve| Some(curve.saturation)) + 0.03).min(1.0));
    let (most_latency, y_ticks) = axis(4.0 * idle.max(2.0));
    let round = |value: f64| (value * 10.0).round() / 10.0;
    let x = |load: f64| round(left + width * load / most_load);
    let y = |cycles: f64| round(top + height * (1.0 - cycles / most_latency));
    let line = |(index, (name, curve)): (usize, &(String, Curve))| {
        let bar = |point: &Point| round(height * point.latency_ci.unwrap_or(0.0) / most_latency);
        let first_unstable = curve.points.iter().find(|point| point.status != Status::Stable);
        Line {
            name: format!(
                "{} (saturation {})",
                name.replace(char::is_control, " "),
                curve.saturation_text()
            ),
            colour: COLOURS[index % COLOURS.len()],
            marker: MARKERS[index % MARKERS.len()],
            points: stable(curve).map(|p| [x(p.offered), y(p.latency), bar(p)]).collect(),
            wall: first_unstable.map(|point| x(point.offered)),
            legend_y: top + height + 54.0 + LEGEND_ROW * index as f64,
        }
    };
    let plot = Plot {
        caption,
        frame: FRAME,
        height: top + height + 62.0 + LEGEND_ROW * curves.len() as f64,
        x_ticks: x_ticks.into_iter().map(|(at, text)| (round(left + width * at), text)).collect(),
        y_ticks: y_ticks
            .into_iter()
            .map(|(at, text)| (round(top + height * (1.0 - at)), text))
            .collect(),
        lines: curves.iter().enumerate().map(line).collect(),
    };
    plot.to_string() + "\n"
}
