//! The table as a picture: a bar for each row's ratio on the terrain, a dot at its lowest on any input,
//! and a tick at its target.

use crate::report::{Table, three_digits};

const WIDTH: f64 = 760.0;
const ROW_HEIGHT: f64 = 22.0;
const TOP: f64 = 56.0;
/// Where the axis starts and ends, and the ratios there. Longer bars are cut off.
const AXIS: [(f64, f64); 2] = [(270.0, 0.25), (690.0, 16.0)];

pub fn draw(table: &Table) -> String {
    let bottom = TOP + ROW_HEIGHT * table.0.len() as f64;
    let height = bottom + 28.0;
    let mut parts = vec![
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12" fill="#222">"##
        ),
        rectangle([0.0, WIDTH], [0.0, height], "#fff"),
        r#"<text x="12" y="22" font-size="15" font-weight="bold">Budwood against its peers</text>"#
            .into(),
        text(
            [12.0, 40.0],
            "start",
            "How many times faster or smaller. The bar is the terrain, the dot the worst input, and the tick the target.",
        ),
    ];
    for ratio in (-2..=4).map(|power| 2f64.powi(power)) {
        let x = place(ratio);
        let color = if ratio == 1.0 { "#888" } else { "#e4e4e4" };
        parts.push(rectangle([x - 0.5, x + 0.5], [TOP - 4.0, bottom], color));
        parts.push(text([x, bottom + 16.0], "middle", &format!("{ratio}x")));
    }
    for (number, (row, cases)) in table.0.iter().enumerate() {
        let [ratio, worst] = row.lowest(cases);
        let y = TOP + ROW_HEIGHT * number as f64;
        let even = place(1.0);
        let end = place(ratio);
        let target = place(row.targets[0]);
        let color =
            if ratio >= row.targets[0] && worst >= row.targets[1] { "#4c9a5f" } else { "#d9822b" };
        let label = three_digits(ratio) + "x";
        let right = end.max(even).max(target);
        parts.extend([
            text([12.0, y + 14.0], "start", row.name),
            text([140.0, y + 14.0], "start", row.peer),
            rectangle([even.min(end), even.max(end)], [y + 3.0, y + 17.0], color),
            rectangle([target - 1.0, target + 1.0], [y, y + 20.0], "#222"),
            format!(r##"<circle cx="{:.1}" cy="{}" r="3"/>"##, place(worst), y + 10.0),
            text([right + 6.0, y + 14.0], "start", &label),
        ]);
    }
    parts.join("\n") + "\n</svg>\n"
}

fn place(ratio: f64) -> f64 {
    let [(left, least), (right, most)] = AXIS;
    left + (right - left) * (ratio.clamp(least, most) / least).log(most / least)
}

fn rectangle([left, right]: [f64; 2], [top, bottom]: [f64; 2], color: &str) -> String {
    let width = right - left;
    let height = bottom - top;
    format!(
        r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="{height}" fill="{color}"/>"#
    )
}

fn text([x, y]: [f64; 2], anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y}" text-anchor="{anchor}">{words}</text>"#)
}
