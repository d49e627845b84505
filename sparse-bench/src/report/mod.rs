//! Rows of results, and their printing as they come.

mod chart;
pub mod publish;

use std::fs::File;
use std::io::{self, Stdout, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// Stands where nothing else does the job: the time to copy the row's bytes.
pub const NO_PEER: &str = "copy";
/// Stands for the peer of a kernel that no vendor ships.
pub const OWN_PRODUCT: &str = "our spmv";
/// The peer of a solve that is one kernel.
pub const OWN_STEP: &str = "our cg_step";

#[derive(Debug, Deserialize, Serialize)]
pub struct Row {
    pub op: String,
    pub input: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub ours_us: f64,
    pub peer_us: f64,
    pub peer: String,
    /// This and the rest are in `--record`, but not in `--tsv`.
    pub bytes: Option<usize>,
    pub copy_us: Option<f64>,
    pub device: Option<String>,
}

impl Row {
    fn ratio(&self) -> f64 {
        self.peer_us / self.ours_us
    }

    /// Our rate over the fewest bytes, as a share of the copy rate.
    fn percent(&self) -> Option<f64> {
        Some(100.0 * self.copy_us? / self.ours_us)
    }

    fn share(&self) -> String {
        self.percent()
            .map_or_else(String::new, |percent| format!("{percent:.0}%"))
    }

    fn megabytes(&self) -> String {
        self.bytes
            .map_or_else(String::new, |bytes| format!("{:.1}", bytes as f64 / 1e6))
    }

    /// The device and its copy rate.
    fn machine(&self) -> Option<String> {
        let rate = self.bytes? as f64 / self.copy_us? / 1e3;
        Some(format!(
            "{}, which copies at {rate:.0} GB/s",
            self.device.as_ref()?
        ))
    }
}

/// One operation's ratios to its peers.
struct Summary<'a> {
    op: &'a str,
    /// In ascending order.
    ratios: Vec<f64>,
    mean: f64,
    worst: &'a Row,
}

/// In the order in which the operations first appear. Rows without a peer are left out.
fn summaries(rows: &[Row]) -> Vec<Summary<'_>> {
    let mut summaries: Vec<Summary> = Vec::new();
    let raced = || rows.iter().filter(|row| row.peer != NO_PEER);
    for Row { op, .. } in raced() {
        if summaries.iter().all(|summary| summary.op != op) {
            let mut cases: Vec<&Row> = raced().filter(|row| row.op == *op).collect();
            cases.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
            let ratios: Vec<f64> = cases.iter().map(|row| row.ratio()).collect();
            let mean =
                (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            summaries.push(Summary {
                op,
                ratios,
                mean,
                worst: cases[0],
            });
        }
    }
    summaries
}

fn tab_separated<W: Write>(to: W) -> csv::Writer<W> {
    csv::WriterBuilder::new().delimiter(b'\t').from_writer(to)
}

pub struct Printer {
    table: Box<dyn Write>,
    tsv: Option<csv::Writer<Stdout>>,
    record: Option<csv::Writer<File>>,
    rows: Vec<Row>,
}

impl Printer {
    pub fn new(tsv: bool, record: Option<&Path>) -> Result<Self> {
        let create = |path: &Path| {
            File::create(path).with_context(|| format!("cannot write {}", path.display()))
        };
        Ok(Self {
            table: if tsv {
                Box::new(io::stderr())
            } else {
                Box::new(io::stdout())
            },
            tsv: tsv.then(|| tab_separated(io::stdout())),
            record: record.map(create).transpose()?.map(tab_separated),
            rows: Vec::new(),
        })
    }

    fn line(
        &mut self,
        [op, input, kind, ours, theirs, ratio, megabytes, share, peer]: [&str; 9],
    ) -> io::Result<()> {
        let figures = format!("{ours:>9}{theirs:>9}{ratio:>7}{megabytes:>8}{share:>6}");
        writeln!(
            self.table,
            "{op:<13} {input:<14} {kind:<7}{figures}  {peer}"
        )
    }

    pub fn print(&mut self, row: Row) -> Result<()> {
        if self.rows.is_empty() {
            writeln!(self.table, "{}", row.machine().unwrap_or_default())?;
            self.line([
                "op", "input", "type", "ours µs", "peer µs", "ratio", "MB", "copy", "peer",
            ])?;
            if let Some(tsv) = &mut self.tsv {
                tsv.write_record(["op", "input", "type", "ours_us", "peer_us", "peer"])?;
            }
        }
        let Row {
            op,
            input,
            kind,
            ours_us,
            peer_us,
            peer,
            ..
        } = &row;
        let (ours, theirs, ratio) = (
            format!("{ours_us:.1}"),
            format!("{peer_us:.1}"),
            format!("{:.2}", row.ratio()),
        );
        self.line([
            op,
            input,
            kind,
            &ours,
            &theirs,
            &ratio,
            &row.megabytes(),
            &row.share(),
            peer,
        ])?;
        if let Some(tsv) = &mut self.tsv {
            tsv.write_record([
                op,
                input,
                kind,
                &format!("{ours_us:.3}"),
                &format!("{peer_us:.3}"),
                peer,
            ])?;
            tsv.flush()?;
        }
        if let Some(record) = &mut self.record {
            record.serialize(&row)?;
            record.flush()?;
        }
        self.rows.push(row);
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        for Summary {
            op,
            ratios,
            mean,
            worst,
        } in summaries(&self.rows)
        {
            writeln!(
                self.table,
                "{op}: geomean {mean:.2}, least {:.2} on {} {}",
                ratios[0], worst.input, worst.kind
            )?;
        }
        Ok(())
    }
}
