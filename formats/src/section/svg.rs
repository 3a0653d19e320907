//! The drawing of a cross-section: the ground's outline, filled, between labelled axes.

use std::io::{Result, Write};

use budwood_mesh::{Section, Station};
use glam::DVec2;

use crate::scalar::round_up;

/// The plot's width and the range of its height, in pixels. Within that range it is true to scale.
const WIDTH: f64 = 900.0;
const HEIGHTS: [f64; 2] = [150.0, 600.0];
/// The room for labels, on the left and the top, and on the right and the bottom.
const MARGINS: [DVec2; 2] = [DVec2::new(70.0, 24.0), DVec2::new(24.0, 50.0)];
/// Ticks are at least this many pixels apart.
const TICK_SPACING: DVec2 = DVec2::new(70.0, 30.0);

/// `unit` follows the name of each axis.
pub(super) fn write(
    section: &Section,
    height: impl Fn(&Station) -> f64,
    unit: &str,
    out: &mut impl Write,
) -> Result<()> {
    let points = |outline: &Vec<Station>| {
        Vec::from_iter(outline.iter().map(|it| DVec2::new(it.distance, height(it))))
    };
    let outlines = Vec::from_iter(section.outlines.iter().map(points));
    let [low, high] = height_range(&outlines, section.length);
    let true_height = WIDTH * (high - low) / section.length;
    let size = DVec2::new(WIDTH, true_height.clamp(HEIGHTS[0], HEIGHTS[1]));
    let scale = size / DVec2::new(section.length, high - low);
    let pixel = |point: DVec2| DVec2::new(point.x, high - point.y) * scale;
    let page = (MARGINS[0] + size + MARGINS[1]).ceil();

    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="12">"#,
        page.x, page.y
    )?;
    writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    writeln!(out, r#"<g transform="translate({} {})">"#, MARGINS[0].x, MARGINS[0].y)?;
    let frame = format!(r#"width="{WIDTH}" height="{:.2}""#, size.y);
    writeln!(out, r#"<clipPath id="plot"><rect {frame}/></clipPath>"#)?;
    let path = |outline: &[DVec2]| {
        String::from_iter(
            outline.iter().map(|&it| pixel(it)).map(|it| format!(" {:.2},{:.2}", it.x, it.y)),
        )
    };
    // Each outline is closed at the bottom of the plot, and what lies under an even number of them is air.
    let closed = |it: &Vec<DVec2>| {
        format!("M{}{}Z", path(it), path(&[it[it.len() - 1].with_y(low), it[0].with_y(low)]))
    };
    let fill = String::from_iter(
        outlines
            .iter()
            .map(|it| closed(&Vec::from_iter(it.iter().map(|it| it.with_y(it.y.max(low)))))),
    );
    let surface = String::from_iter(outlines.iter().map(|it| format!("M{}", path(it))));
    writeln!(out, r##"<path d="{fill}" fill="#d9c7a7" fill-rule="evenodd"/>"##)?;
    writeln!(
        out,
        r##"<path d="{surface}" fill="none" stroke="#4a3a22" stroke-width="1.5" stroke-linejoin="round" clip-path="url(#plot)"/>"##
    )?;
    writeln!(out, r#"<rect {frame} fill="none" stroke="black"/>"#)?;

    for (distance, label) in ticks([0.0, section.length], TICK_SPACING.x / scale.x) {
        let DVec2 { x, y } = pixel(DVec2::new(distance, low));
        writeln!(
            out,
            r#"<path d="M{x:.2},{y:.2}v5" stroke="black"/><text x="{x:.2}" y="{:.2}" text-anchor="middle">{label}</text>"#,
            y + 18.0
        )?;
    }
    for (height, label) in ticks([low, high], TICK_SPACING.y / scale.y) {
        let y = pixel(DVec2::new(0.0, height)).y;
        writeln!(
            out,
            r#"<path d="M0,{y:.2}h-5" stroke="black"/><text x="-8" y="{:.2}" text-anchor="end">{label}</text>"#,
            y + 4.0
        )?;
    }
    writeln!(
        out,
        r#"<text x="{}" y="{:.2}" text-anchor="middle">Distance{unit}</text>"#,
        WIDTH / 2.0,
        size.y + 38.0
    )?;
    writeln!(
        out,
        r#"<text transform="translate(-52 {:.2}) rotate(-90)" text-anchor="middle">Height{unit}</text>"#,
        size.y / 2.0
    )?;
    if size.y != true_height {
        writeln!(
            out,
            r#"<text x="{WIDTH}" y="-8" text-anchor="end">Vertical scale × {:.2}</text>"#,
            size.y / true_height
        )?;
    }
    writeln!(out, "</g>\n</svg>")
}

/// The heights to show, with a margin. The level base under a heightmap is left out, since it may lie far down.
fn height_range(outlines: &[Vec<DVec2>], length: f64) -> [f64; 2] {
    let heights = || outlines.iter().flatten().map(|point| point.y);
    let lowest = heights().reduce(f64::min).unwrap_or(0.0);
    let high = heights().fold(lowest, f64::max);
    let low =
        heights().filter(|&it| it > lowest + 1e-9 * length).reduce(f64::min).unwrap_or(lowest);
    let margin = (0.12 * (high - low)).max(0.01 * length);
    [low - margin, high + margin]
}

/// The round numbers in a range that are at least `spacing` apart, with their labels.
fn ticks([low, high]: [f64; 2], spacing: f64) -> impl Iterator<Item = (f64, String)> {
    let step = round_up(spacing);
    let decimals = (-libm::log10(step).floor()).max(0.0) as usize;
    let values = ((low / step).ceil() as i64..=(high / step).floor() as i64)
        .map(move |nth| nth as f64 * step);
    values.map(move |value| (value, format!("{value:.decimals$}")))
}
