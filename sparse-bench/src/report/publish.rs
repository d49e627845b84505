//! Writes a run into the manual: its tables between two marks in `benchmarks.md`, and its chart beside it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Row, Summary, chart, summaries};

#[derive(clap::Args)]
pub struct Options {
    /// A file from --record, or from --tsv, which lacks the bytes and the device
    file: PathBuf,
    /// The part of the page to replace: from `<!-- SECTION -->` to `<!-- /SECTION -->`
    #[arg(long, default_value = "gpu")]
    section: String,
    /// The page; the chart goes beside it, as benchmarks-SECTION.svg
    #[arg(long, default_value = "docs/benchmarks.md")]
    page: PathBuf,
}

fn read(file: &Path) -> Result<Vec<Row>> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(file)?;
    let rows: Vec<Row> = reader.deserialize().collect::<Result<_, _>>()?;
    ensure!(!rows.is_empty(), "it has no rows");
    for row in &rows {
        let timed = row.ours_us > 0.0 && row.ratio() > 0.0 && row.ratio().is_finite();
        ensure!(
            timed,
            "the times of {} {} {} are not both above zero",
            row.op,
            row.input,
            row.kind
        );
    }
    Ok(rows)
}

fn tables(mut rows: Vec<Row>, machine: &str, chart: &str) -> String {
    let mut lines = vec![
        format!("Measured on {machine}.\n\n![Each operation's ratios to its peers]({chart})\n"),
        "| op | geomean | least | on | greatest |\n|---|--:|--:|---|--:|".to_owned(),
    ];
    for Summary {
        op,
        ratios,
        mean,
        worst,
    } in summaries(&rows)
    {
        let (least, greatest) = (ratios[0], ratios[ratios.len() - 1]);
        lines.push(format!(
            "| `{op}` | {mean:.2} | {least:.2} | {} {} | {greatest:.2} |",
            worst.input, worst.kind
        ));
    }
    lines.push("\n<details><summary>Every row</summary>\n".to_owned());
    lines.push(
        "| op | input | type | ours µs | peer µs | ratio | fewest MB | of copy rate | peer |"
            .to_owned(),
    );
    lines.push("|---|---|---|--:|--:|--:|--:|--:|---|".to_owned());
    let ops: Vec<String> = rows.iter().map(|row| row.op.clone()).collect();
    rows.sort_by_key(|row| ops.iter().position(|op| *op == row.op));
    for row @ Row {
        op,
        input,
        kind,
        ours_us,
        peer_us,
        peer,
        ..
    } in &rows
    {
        let figures = format!(
            "{ours_us:.1} | {peer_us:.1} | {:.2} | {} | {}",
            row.ratio(),
            row.megabytes(),
            row.share()
        );
        lines.push(format!(
            "| `{op}` | {input} | {kind} | {figures} | {peer} |"
        ));
    }
    lines.join("\n") + "\n\n</details>"
}

pub fn run(
    Options {
        file,
        section,
        page,
    }: &Options,
) -> Result<()> {
    let rows = read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let old =
        fs::read_to_string(page).with_context(|| format!("cannot read {}", page.display()))?;
    let (open, close) = (
        format!("<!-- {section} -->"),
        format!("<!-- /{section} -->"),
    );
    let around = old
        .split_once(&open)
        .and_then(|(before, rest)| Some((before, rest.split_once(&close)?.1)));
    let (before, after) =
        around.with_context(|| format!("{} has no {open} followed by {close}", page.display()))?;

    let machine = rows[0]
        .machine()
        .unwrap_or_else(|| "a device that the file does not name".to_owned());
    let chart = format!("benchmarks-{section}.svg");
    fs::write(
        page.with_file_name(&chart),
        chart::draw(&summaries(&rows), &machine),
    )?;
    Ok(fs::write(
        page,
        format!(
            "{before}{open}\n{}\n{close}{after}",
            tables(rows, &machine, &chart)
        ),
    )?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_replaces_its_section_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let (file, page) = (folder.path().join("run.tsv"), folder.path().join("page.md"));
        let rows = "dot\ta\tf32\t10\t40\tp\ndot\tb\tf64\t10\t10\tp\ndot\tc\tf64\t10\t1\tcopy\n";
        fs::write(
            &file,
            format!("op\tinput\ttype\tours_us\tpeer_us\tpeer\n{rows}"),
        )
        .unwrap();
        fs::write(&page, "head\n<!-- gpu -->\nstale\n<!-- /gpu -->\ntail\n").unwrap();
        let options = Options {
            file,
            section: "gpu".into(),
            page,
        };
        run(&options).unwrap();

        let text = fs::read_to_string(&options.page).unwrap();
        assert!(
            text.starts_with("head\n<!-- gpu -->\n") && text.ends_with("<!-- /gpu -->\ntail\n")
        );
        assert!(
            text.contains("| `dot` | 2.00 | 1.00 | b f64 | 4.00 |") && !text.contains("stale"),
            "{text}"
        );
        let chart = fs::read_to_string(folder.path().join("benchmarks-gpu.svg")).unwrap();
        assert_eq!(chart.matches("<circle").count(), 2);
        assert!(
            run(&Options {
                section: "none".into(),
                ..options
            })
            .is_err()
        );
    }
}
