//! Writes results into the manual, each between two marks in `benchmarks.md`, with a run's chart and rows beside the page.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{OWN_PRODUCT, Row, Summary, chart, summaries};

#[derive(clap::Args)]
pub struct Options {
    /// NAME.tsv from --record or --tsv, or NAME.md from another subcommand; it replaces the page's part from
    /// `<!-- NAME -->` to `<!-- /NAME -->`
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The page; a run's chart and rows go beside it, as benchmarks-NAME.svg and benchmarks-NAME.tsv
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

fn table(rows: &[Row], machine: &str, stem: &str) -> String {
    let mut lines = vec![
        format!("Measured on {machine}. [Every row]({stem}.tsv).\n"),
        format!("![Each operation's ratios to its peers]({stem}.svg)\n"),
        "| op | geomean | least | on | greatest | of copy rate |\n|---|--:|--:|---|--:|--:|"
            .to_owned(),
    ];
    for Summary {
        op,
        ratios,
        mean,
        worst,
    } in summaries(rows)
    {
        let (least, greatest) = (ratios[0], ratios[ratios.len() - 1]);
        let shares = || {
            rows.iter()
                .filter(|row| row.op == op)
                .filter_map(Row::percent)
        };
        let shares = shares().reduce(f64::min).zip(shares().reduce(f64::max));
        lines.push(format!(
            "| `{op}` | {mean:.2} | {least:.2} | {} {} | {greatest:.2} | {} |",
            worst.input,
            worst.kind,
            shares.map_or_else(String::new, |(low, high)| format!("{low:.0}–{high:.0}%"))
        ));
    }
    lines.join("\n")
}

/// The text for the page, and for a run of the benchmark the names and texts of the files that go beside it.
fn render(file: &Path, name: &str) -> Result<(String, Vec<(String, String)>)> {
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("md") => {
            let table = fs::read_to_string(file)?;
            ensure!(table.starts_with('|'), "it is not a table");
            Ok((table.trim_end().to_owned(), Vec::new()))
        }
        Some("tsv") => {
            let rows = read(file)?;
            let machine = rows[0]
                .machine()
                .unwrap_or_else(|| "a device that the file does not name".to_owned());
            let mut charted = summaries(&rows);
            charted.retain(|summary| summary.worst.peer != OWN_PRODUCT);
            let stem = format!("benchmarks-{name}");
            let beside = vec![
                (format!("{stem}.svg"), chart::draw(&charted, &machine)),
                (format!("{stem}.tsv"), fs::read_to_string(file)?),
            ];
            Ok((table(&rows, &machine, &stem), beside))
        }
        _ => bail!("its name ends in neither .tsv nor .md"),
    }
}

fn replace(page: &str, name: &str, text: &str) -> Result<String> {
    let (open, close) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
    let (before, after) = page
        .split_once(&open)
        .and_then(|(before, rest)| Some((before, rest.split_once(&close)?.1)))
        .with_context(|| format!("the page has no {open} followed by {close}"))?;
    Ok(format!("{before}{open}\n\n{text}\n\n{close}{after}"))
}

/// Writes nothing unless every file is good.
pub fn run(Options { files, page }: &Options) -> Result<()> {
    let mut text =
        fs::read_to_string(page).with_context(|| format!("cannot read {}", page.display()))?;
    let mut outputs = Vec::new();
    for file in files {
        let failure = || format!("cannot publish {}", file.display());
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let (part, beside) = render(file, &name).with_context(failure)?;
        text = replace(&text, &name, &part).with_context(failure)?;
        outputs.extend(
            beside
                .into_iter()
                .map(|(name, text)| (page.with_file_name(name), text)),
        );
    }
    outputs.push((page.clone(), text));
    for (path, text) in outputs {
        let draft = path.with_extension("new");
        fs::write(&draft, text)
            .and_then(|()| fs::rename(&draft, &path))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_replaces_its_part_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        };
        let old = "head\n<!-- gpu -->stale<!-- /gpu -->\n<!-- first --><!-- /first -->\ntail\n";
        let page = write("page.md", old);
        let publish = |files: &[&PathBuf]| {
            let (files, page) = (files.iter().copied().cloned().collect(), page.clone());
            run(&Options { files, page })
        };
        let gpu = write(
            "gpu.tsv",
            "op\tinput\ttype\tours_us\tpeer_us\tpeer\n\
             dot\ta\tf32\t10\t40\tp\ndot\tb\tf64\t10\t10\tp\ndot\tc\tf64\t10\t1\tcopy\n",
        );

        let error = publish(&[&gpu, &write("other.md", "| x |")]).unwrap_err();
        assert!(
            format!("{error:#}").contains("no <!-- other -->"),
            "{error:#}"
        );
        assert_eq!(fs::read_to_string(&page).unwrap(), old);

        publish(&[&gpu, &write("first.md", "| x |\n")]).unwrap();
        let text = fs::read_to_string(&page).unwrap();
        assert!(text.starts_with("head\n<!-- gpu -->\n") && !text.contains("stale"));
        assert!(text.ends_with("<!-- first -->\n\n| x |\n\n<!-- /first -->\ntail\n"));
        assert!(
            text.contains("| `dot` | 2.00 | 1.00 | b f64 | 4.00 |"),
            "{text}"
        );
        let chart = fs::read_to_string(folder.path().join("benchmarks-gpu.svg")).unwrap();
        assert_eq!(chart.matches("<circle").count(), 2);
        let rows = fs::read(folder.path().join("benchmarks-gpu.tsv")).unwrap();
        assert_eq!(rows, fs::read(gpu).unwrap());
    }
}
