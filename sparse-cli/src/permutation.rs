//! A permutation from a file: a vector of the numbers 1 to n, or an n x n permutation matrix.

use anyhow::{Context, Result, bail, ensure};
use sparse_kernels::market::{Header, Triplets};
use sparse_kernels::{IndexBase, SparseIndex};

use crate::files::Input;

/// For each of `n` old positions, the new one, counted from zero. `I` must hold `n`.
pub fn read<I: SparseIndex>(input: Input, n: usize) -> Result<Vec<I>> {
    let Header { rows, cols, .. } = input.header;
    let is_vector = [(n, 1), (1, n)].contains(&(rows, cols));
    ensure!(
        is_vector || (rows, cols) == (n, n),
        "{}, but a permutation of {n} rows is {n} x 1, 1 x {n} or {n} x {n}",
        input.describe()
    );
    let refusal = format!("{} is not a permutation", input.name);
    // So nothing below takes more memory than the file has earned.
    let most = input.header.max_entries();
    ensure!(most >= n, "{refusal}: it has {most} of the {n} entries");
    let entries = input.read()?;
    let targets = if is_vector {
        from_vector(&entries, n)
    } else {
        from_matrix(&entries, n)
    };
    let index = |target| I::from_position(target, IndexBase::Zero).expect("`I` holds `n`");
    Ok(targets.context(refusal)?.into_iter().map(index).collect())
}

fn entries(list: &Triplets<i64, i64>) -> impl Iterator<Item = (usize, usize, i64)> {
    let places = list.row_ind.iter().zip(&list.col_ind);
    (places.zip(&list.values)).map(|((&row, &col), &value)| (row as usize, col as usize, value))
}

fn from_vector(list: &Triplets<i64, i64>, n: usize) -> Result<Vec<usize>> {
    let mut pairs = Pairs::new(n);
    for (row, col, value) in entries(list) {
        let (from, element) = (row.max(col), row.max(col) + 1);
        ensure!(
            (1..=n as i64).contains(&value),
            "element {element} is {value}, but the rows are numbered from 1 to {n}"
        );
        match pairs.join(from, value as usize - 1) {
            Err(Clash::Source) => bail!("element {element} is listed twice"),
            Err(Clash::Target(other)) => {
                bail!("elements {} and {element} are both {value}", other + 1)
            }
            Ok(()) => {}
        }
    }
    Ok(pairs.targets)
}

fn from_matrix(list: &Triplets<i64, i64>, n: usize) -> Result<Vec<usize>> {
    let mut pairs = Pairs::new(n);
    for (row, col, value) in entries(list).filter(|&(.., value)| value != 0) {
        let (i, j) = (row + 1, col + 1);
        ensure!(value == 1, "entry ({i}, {j}) is {value}, not 0 or 1");
        match pairs.join(col, row) {
            Err(Clash::Source) => bail!("column {j} has more than one 1"),
            Err(Clash::Target(_)) => bail!("row {i} has more than one 1"),
            Ok(()) => {}
        }
    }
    match pairs.targets.iter().position(|&target| target == FREE) {
        Some(col) => bail!("column {} has no 1", col + 1),
        None => Ok(pairs.targets),
    }
}

const FREE: usize = usize::MAX;

/// A one-to-one map in the making.
struct Pairs {
    targets: Vec<usize>,
    sources: Vec<usize>,
}

enum Clash {
    Source,
    /// With the source that has the target already.
    Target(usize),
}

impl Pairs {
    fn new(n: usize) -> Pairs {
        Pairs {
            targets: vec![FREE; n],
            sources: vec![FREE; n],
        }
    }

    fn join(&mut self, source: usize, target: usize) -> Result<(), Clash> {
        if self.targets[source] != FREE {
            return Err(Clash::Source);
        }
        if self.sources[target] != FREE {
            return Err(Clash::Target(self.sources[target]));
        }
        (self.targets[source], self.sources[target]) = (target, source);
        Ok(())
    }
}
