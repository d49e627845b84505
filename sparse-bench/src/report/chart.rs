//! The chart: for each operation, a dot for each case's ratio to its peer and a mark at their geometric mean.

use super::Summary;

const WIDTH: f64 = 760.0;
/// The plot's edges, between the operations' names and their means.
const LEFT: f64 = 130.0;
const RIGHT: f64 = 680.0;
const TOP: f64 = 64.0;
const ROW: f64 = 26.0;

const STYLE: &str = "text{font:13px sans-serif;fill:#24292f}.note{fill:#57606a}\
    .grid{stroke:#d8dee4}.level{stroke:#57606a}circle{fill:#2f81d6;fill-opacity:.45}.mean{stroke:#0b3a6b;stroke-width:3}";

fn text(x: f64, y: f64, anchor: &str, class: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" class="{class}">{words}</text>"#)
}

fn upright(x: f64, from: f64, to: f64, class: &str) -> String {
    format!(r#"<line x1="{x:.1}" x2="{x:.1}" y1="{from:.1}" y2="{to:.1}" class="{class}"/>"#)
}

pub fn draw(summaries: &[Summary], machine: &str) -> String {
    // The axis is logarithmic, from one power of two to another.
    let powers = || {
        summaries
            .iter()
            .flat_map(|summary| &summary.ratios)
            .map(|ratio| ratio.log2())
    };
    let (low, high) = (
        powers().fold(-1.0, f64::min).floor(),
        powers().fold(1.0, f64::max).ceil(),
    );
    let x = |ratio: f64| LEFT + (ratio.log2() - low) / (high - low) * (RIGHT - LEFT);
    let bottom = TOP + ROW * summaries.len() as f64;
    let height = bottom + 32.0;

    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">"#
        ),
        format!(r#"<style>{STYLE}</style><rect width="100%" height="100%" fill="white"/>"#),
        text(
            16.0,
            24.0,
            "start",
            "",
            "The fastest peer's time over ours: a dot a case. Right of 1× is faster.",
        ),
        text(16.0, 44.0, "start", "note", machine),
        text(WIDTH - 16.0, TOP - 6.0, "end", "note", "geomean"),
    ];
    for power in low as i32..=high as i32 {
        let ratio = 2f64.powi(power);
        parts.push(upright(
            x(ratio),
            TOP,
            bottom,
            if power == 0 { "level" } else { "grid" },
        ));
        parts.push(text(
            x(ratio),
            bottom + 18.0,
            "middle",
            "note",
            &format!("{ratio}×"),
        ));
    }
    for (
        n,
        Summary {
            op, ratios, mean, ..
        },
    ) in summaries.iter().enumerate()
    {
        let y = TOP + ROW * (n as f64 + 0.5);
        parts.push(text(LEFT - 14.0, y + 4.0, "end", "", op));
        parts.extend(
            ratios
                .iter()
                .map(|&ratio| format!(r#"<circle cx="{:.1}" cy="{y:.1}" r="4"/>"#, x(ratio))),
        );
        parts.push(upright(x(*mean), y - 9.0, y + 9.0, "mean"));
        parts.push(text(
            WIDTH - 16.0,
            y + 4.0,
            "end",
            "",
            &format!("{mean:.2}×"),
        ));
    }
    parts.join("\n") + "\n</svg>\n"
}
