//! Walks the chosen inputs, types and operations. Each input is made once.

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use sparse_kernels::Backend;
use sparse_kernels::prelude::*;

use crate::bench::Bench;
use crate::inputs::{Data, Input, Size};
use crate::ops::{Loaded, Measured, Op, capi};
use crate::report::{NO_PEER, Row};
use crate::types::{ValueType, Width, name};

/// Still well past a CPU's caches.
const CPU_SHRINK: u16 = 8;

#[derive(Args)]
pub struct Selection {
    /// Operations [default: all; gather_capi only if libsparse_capi.so is beside this program]
    #[arg(long, value_delimiter = ',')]
    ops: Vec<Op>,
    /// Inputs by name, or Matrix Market files, whose patterns get random values [default: all named]
    #[arg(long, value_delimiter = ',', num_args = 1..)]
    inputs: Vec<Input>,
    /// Value types
    #[arg(long, value_delimiter = ',', default_value = "f32,f64")]
    types: Vec<ValueType>,
    /// Index types
    #[arg(long, value_delimiter = ',', default_value = "i32")]
    index: Vec<Width>,
    /// Make the named inputs about this many times smaller, once for each number [default: 1, on the CPU 8]
    #[arg(long, value_delimiter = ',', value_parser = value_parser!(u16).range(1..))]
    shrink: Vec<u16>,
    /// Timed samples of each figure
    #[arg(long, default_value = "15", value_parser = value_parser!(u16).range(1..=100))]
    samples: u16,
    /// Measure each row this many times, and keep the round with the median ratio; for a machine whose speed drifts
    #[arg(long, default_value = "1", value_parser = value_parser!(u16).range(1..))]
    rounds: u16,
    /// Time our side alone, so that results are not compared
    #[arg(long)]
    no_peers: bool,
}

struct Sweep<'a> {
    bench: Bench,
    ops: Vec<Op>,
    types: &'a [ValueType],
    rounds: u16,
    copy_rate: f64,
    emit: &'a mut dyn FnMut(Row) -> Result<()>,
    rows: usize,
    failures: usize,
}

/// Hands each row to `emit` as it is measured, and prints each failure. Returns the number of failures.
pub fn run(
    device: &Device,
    selection: &Selection,
    emit: &mut dyn FnMut(Row) -> Result<()>,
) -> Result<usize> {
    let Selection {
        ops,
        inputs,
        types,
        index,
        shrink,
        samples,
        rounds,
        no_peers,
    } = selection;
    let (mut ops, mut inputs, mut shrinks) = (ops.clone(), inputs.clone(), shrink.clone());
    if ops.is_empty() {
        let has_capi = capi::path()?.exists();
        ops.extend(
            Op::value_variants()
                .iter()
                .filter(|&&op| op != Op::GatherCapi || has_capi),
        );
    }
    if inputs.is_empty() {
        inputs = Input::all();
    }
    if shrinks.is_empty() {
        shrinks.push(if device.backend() == Backend::Cpu {
            CPU_SHRINK
        } else {
            1
        });
    }
    inputs.retain(|input| ops.iter().any(|op| op.runs_on(input)));

    let bench = Bench::new(device, usize::from(*samples), !no_peers)?;
    let copy_rate = bench.copy_rate(shrinks.iter().min().map_or(1, |&least| least.into()))?;
    let mut sweep = Sweep {
        bench,
        ops,
        types,
        rounds: *rounds,
        copy_rate,
        emit,
        rows: 0,
        failures: 0,
    };
    for input in &inputs {
        for &shrink in if input.shrinks() { &shrinks[..] } else { &[1] } {
            for size in Size::ALL {
                sweep.measure_input(input, size, shrink.into(), index)?;
            }
        }
    }
    ensure!(
        sweep.rows + sweep.failures > 0,
        "none of these operations takes these inputs and types"
    );
    Ok(sweep.failures)
}

impl Sweep<'_> {
    fn survive<T>(&mut self, what: &str, outcome: Result<T>) -> Option<T> {
        self.failures += usize::from(outcome.is_err());
        reported(what, outcome)
    }

    fn measure_input(
        &mut self,
        input: &Input,
        size: Size,
        shrink: usize,
        index: &[Width],
    ) -> Result<()> {
        let mut ops = self.ops.clone();
        ops.retain(|op| op.runs_on(input) && op.size() == size);
        if ops.is_empty() {
            return Ok(());
        }
        let label = input.name(shrink);
        let Some(data) = self.survive(&label, input.make(size, shrink)) else {
            return Ok(());
        };
        index.iter().try_for_each(|width| match width {
            Width::I32 => self.measure::<i32>(&ops, &label, &data),
            Width::I64 => self.measure::<i64>(&ops, &label, &data),
        })
    }

    fn measure<I: SparseIndex>(&mut self, ops: &[Op], label: &str, data: &Data) -> Result<()> {
        let Self {
            bench,
            types,
            rounds,
            copy_rate,
            emit,
            rows,
            failures,
            ..
        } = self;
        let device = bench.stream.device();
        let Some(loaded) = reported(label, Loaded::<I>::new(bench, data)) else {
            *failures += 1;
            return Ok(());
        };
        for value in [None].into_iter().chain(types.iter().copied().map(Some)) {
            let kind = type_name::<I>(value);
            for &op in ops.iter().filter(|op| op.takes(value, size_of::<I>())) {
                let what = format!("{} {label} {kind}", name(op));
                let Some(Measured {
                    micros,
                    bytes,
                    peer,
                }) = reported(
                    &what,
                    Measured::median(*rounds, || loaded.measure(op, value)),
                )
                else {
                    *failures += 1;
                    // A fault that this row left behind must not be blamed on the next.
                    reported(&what, bench.stream.synchronize().map_err(Into::into));
                    continue;
                };
                let copy_us = bytes as f64 / *copy_rate;
                *rows += 1;
                emit(Row {
                    op: name(op),
                    input: label.to_owned(),
                    kind: kind.clone(),
                    ours_us: micros,
                    peer_us: peer.as_ref().map_or(copy_us, |peer| peer.micros),
                    peer: peer.map_or(NO_PEER, |peer| peer.name).to_owned(),
                    bytes: Some(bytes),
                    copy_us: Some(copy_us),
                    device: Some(device.to_string()),
                })?;
            }
            // The peers allocate for themselves, and cannot use what our pool keeps.
            *failures += usize::from(reported(label, device.trim().map_err(Into::into)).is_none());
        }
        Ok(())
    }
}

fn reported<T>(what: &str, outcome: Result<T>) -> Option<T> {
    outcome
        .inspect_err(|error| eprintln!("FAILED {what}: {error:#}"))
        .ok()
}

/// `f32`, `f32_i64`, or for indices alone `i32`.
fn type_name<I>(value: Option<ValueType>) -> String {
    match (value, size_of::<I>()) {
        (None, bytes) => format!("i{}", 8 * bytes),
        (Some(value), 4) => name(value),
        (Some(value), _) => format!("{}_i64", name(value)),
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::Cli;
    use crate::peers::{Output, Race, Task, address};

    fn sweep(arguments: &[&str]) -> (Vec<Row>, usize) {
        sweep_on(&Device::cpu().unwrap(), arguments)
    }

    fn sweep_on(device: &Device, arguments: &[&str]) -> (Vec<Row>, usize) {
        let cli = Cli::parse_from(
            ["sparse-bench", "--samples", "1", "--shrink", "32768"]
                .iter()
                .chain(arguments),
        );
        let mut rows = Vec::new();
        let mut keep = |row| {
            rows.push(row);
            Ok(())
        };
        let failures = run(device, &cli.selection, &mut keep).unwrap();
        (rows, failures)
    }

    #[test]
    fn every_operation_gives_its_rows() {
        let (rows, failures) = sweep(&["--inputs", "contiguous,bins4,tiny,rmat,lap3d,lap100"]);
        assert_eq!(failures, 0);
        // The C ABI is timed only if its library happens to have been built.
        let cases: Vec<String> = rows
            .iter()
            .filter(|row| row.op != "gather_capi")
            .map(|row| format!("{} {} {}", row.op, row.input, row.kind))
            .collect();
        assert_eq!(cases.len(), 11 + 1 + 1 + 29 + 4 + 3, "{cases:?}");
        for case in [
            "gather_map contiguous/32768 f32",
            "argmax contiguous/32768 f64",
            "launch tiny f32",
            "csr_to_coo rmat/32768 i32",
            "cg_step lap100/32768 f64",
        ] {
            assert!(
                cases.iter().any(|found| found == case),
                "{case} is not in {cases:?}"
            );
        }
        assert_eq!(rows[0].peer, "unchecked rayon loop");
    }

    #[test]
    #[ignore = "needs an AMD GPU and rocSPARSE"]
    fn rocsparse_agrees() {
        let ops = "gather,scatter,spmv,coomv,trisolve,csr_transpose,csr_to_coo,coo_to_csr";
        let arguments = ["--ops", ops, "--types", "f64", "--inputs", "sorted,uniform"];
        let (rows, failures) = sweep_on(&Device::best().unwrap(), &arguments);
        assert_eq!((rows.len(), failures), (8, 0));
        assert!(rows.iter().all(|row| row.peer.starts_with("rocsparse_")));
    }

    #[test]
    fn a_bad_file_fails_alone() {
        let folder = tempfile::tempdir().unwrap();
        let [bad, good] =
            ["bad.mtx", "good.mtx"].map(|name| folder.path().join(name).display().to_string());
        std::fs::write(&bad, "not a matrix").unwrap();
        std::fs::write(
            &good,
            "%%MatrixMarket matrix coordinate pattern general\n3 2 2\n3 1\n1 2\n",
        )
        .unwrap();
        let (rows, failures) = sweep(&[
            "--ops", "spmv", "--types", "c64", "--index", "i64", "--inputs", &bad, &good,
        ]);
        assert_eq!((rows.len(), failures), (1, 1));
        assert_eq!((&*rows[0].input, &*rows[0].kind), ("good.mtx", "c64_i64"));
        assert_eq!(rows[0].bytes, Some(4 * 8 + 2 * (8 + 16) + 5 * 16));
    }

    #[test]
    fn a_result_unlike_the_peers_is_refused() {
        let bench = Bench::new(&Device::cpu().unwrap(), 1, true).unwrap();
        let (ind, y) = (
            bench.indices::<i32>(&[0, 2, 2]).unwrap(),
            bench.random::<f32>(3, 1).unwrap(),
        );
        let race = Race::new::<f32, i32>(
            &bench,
            Task::Gather,
            [1, 3, 3],
            &[address(&ind), address(&y)],
        );
        let error = race.fastest(&[Output::moved(&y)]).err().unwrap();
        assert!(
            format!("{error:#}").contains("differs in 1 numbers, first at 1"),
            "{error:#}"
        );
    }
}
