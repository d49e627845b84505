//! `info`: what a matrix looks like.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use rayon::slice::ParallelSliceMut;
use sparse_kernels::market::{Header, Triplets};
use sparse_kernels::{Backend, Element, SparseIndex};

use crate::files::{Input, Output};
use crate::settings::Settings;
use crate::types::{Float, needs_wide_indices, with_float};
use crate::{progress, spy};

const BAR_WIDTH: f64 = 40.0;

#[derive(clap::Args)]
pub struct Info {
    /// The matrix
    #[arg(value_name = "A.mtx")]
    matrix: PathBuf,
}

impl Info {
    pub fn run(&self, settings: &Settings) -> Result<()> {
        let input = Input::open(&self.matrix)?;
        let backend = settings.device()?.backend();
        let float = Float::choose(settings, &[input.header]);
        let wide = needs_wide_indices(settings, &input.header);
        let text = with_float!(float, wide, report(input, backend))?;
        Output::standard().write_bytes(text)
    }
}

fn report<T: Element, I: SparseIndex>(input: Input, backend: Backend) -> Result<String> {
    let (name, header) = (input.name.clone(), input.header);
    let Triplets::<T, I> {
        rows,
        cols,
        mut row_ind,
        col_ind,
        values,
    } = input.read_positions()?;
    let _spinner = progress::spinner("counting");
    let position = |&index: &I| Into::<i64>::into(index) as usize;
    let places = (row_ind.iter().map(position)).zip(col_ind.iter().map(position));
    let picture = spy::plot(rows, cols, places.clone());
    let (below, above) = places.fold((0, 0), |(below, above), (row, col)| {
        (
            row.saturating_sub(col).max(below),
            col.saturating_sub(row).max(above),
        )
    });
    let lengths = RowLengths::count(rows, &mut row_ind);

    let Header {
        layout,
        field,
        symmetry,
        ..
    } = header;
    let mut text = format!("file       {name}: {layout} {field} {symmetry}\n");
    writeln!(text, "size       {rows} x {cols}")?;
    writeln!(text, "entries    {}", entries(&values, header.entries))?;
    writeln!(text, "bandwidth  {below} below the diagonal, {above} above")?;
    writeln!(text, "SpMV       {}", lengths.schedule(backend))?;
    Ok(text + &lengths.table()? + &picture)
}

fn entries<T: Element>(values: &[T], listed: usize) -> String {
    let count = |test: fn(T) -> bool| values.iter().filter(|&&value| test(value)).count();
    let kinds = [
        (values.len() - listed, "mirrored"),
        (count(|value| value == T::ZERO), "zero"),
        (count(T::is_inf), "infinite"),
        (count(T::is_nan), "NaN"),
    ];
    let present = kinds.iter().filter(|&&(count, _)| count > 0);
    let notes: Vec<_> = present
        .map(|(count, kind)| format!("{count} {kind}"))
        .collect();
    if notes.is_empty() {
        return values.len().to_string();
    }
    format!("{} ({})", values.len(), notes.join(", "))
}

struct RowLengths {
    rows: usize,
    entries: usize,
    /// For each length that occurs, the rows that have it.
    counts: BTreeMap<usize, usize>,
}

impl RowLengths {
    /// By sorting, since a matrix may have far more rows than entries.
    fn count<I: SparseIndex>(rows: usize, row_ind: &mut [I]) -> RowLengths {
        row_ind.par_sort_unstable();
        let mut counts = BTreeMap::new();
        for row in row_ind.chunk_by(I::eq) {
            *counts.entry(row.len()).or_default() += 1;
        }
        let empty = rows - counts.values().sum::<usize>();
        counts.extend((empty > 0).then_some((0, empty)));
        let entries = row_ind.len();
        RowLengths {
            rows,
            entries,
            counts,
        }
    }

    fn longest(&self) -> usize {
        self.counts.keys().next_back().copied().unwrap_or(0)
    }

    fn schedule(&self, backend: Backend) -> String {
        let on_gpu = sparse_kernels::__private::explain_rows(
            self.rows as u64,
            self.entries as u64,
            self.longest() as u64,
        );
        match backend {
            Backend::Cpu => {
                format!(
                    "on the CPU: pieces of equal work, counting rows and entries\n           on a GPU: {on_gpu}"
                )
            }
            _ => on_gpu,
        }
    }

    /// A summary, and a histogram with a bar for each power of two.
    fn table(&self) -> Result<String> {
        let Some(shortest) = self.counts.keys().next() else {
            return Ok(String::new());
        };
        let (longest, mean) = (self.longest(), self.entries as f64 / self.rows as f64);
        let mut text =
            format!("rows       {shortest} to {longest} entries, {mean:.1} on average\n");
        let mut bins = BTreeMap::<Option<u32>, usize>::new();
        for (length, rows) in &self.counts {
            *bins.entry(length.checked_ilog2()).or_default() += rows;
        }
        let most = bins.values().copied().max().unwrap_or(1);
        let digits = most.to_string().len();
        for (bin, rows) in bins {
            let range = match bin {
                None => "0".into(),
                Some(0) => "1".into(),
                Some(power) => format!("{}-{}", 1usize << power, (2usize << power) - 1),
            };
            let bar = "■".repeat((rows as f64 / most as f64 * BAR_WIDTH).ceil() as usize);
            writeln!(text, "{range:>19}  {rows:digits$} {bar}")?;
        }
        Ok(text)
    }
}
