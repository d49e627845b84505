//! The matrices' patterns, made on all cores.

use rayon::prelude::*;

use super::random::{below, bits};

/// Where a CSR matrix has entries. Columns are sorted within a row, and may repeat.
pub struct Pattern {
    pub rows: usize,
    pub cols: usize,
    pub row_ptr: Vec<i32>,
    pub col_ind: Vec<i32>,
}

impl Pattern {
    /// The five-point stencil on a square grid.
    pub fn lap2d(side: usize) -> Self {
        Self::by_rows(side * side, |i| {
            let (y, x) = (i / side, i % side);
            let above = (y > 0).then(|| i - side);
            let under = (y + 1 < side).then_some(i + side);
            above
                .into_iter()
                .chain(around(x, side).map(move |x| y * side + x))
                .chain(under)
        })
    }

    /// The seven-point stencil on a cube.
    pub fn lap3d(side: usize) -> Self {
        Self::by_rows(side.pow(3), |i| {
            let before = [side * side, side, 1]
                .into_iter()
                .filter(move |step| i / step % side > 0);
            let after = [1, side, side * side]
                .into_iter()
                .filter(move |step| i / step % side + 1 < side);
            before
                .map(move |step| i - step)
                .chain([i])
                .chain(after.map(move |step| i + step))
        })
    }

    /// The 27-point stencil on a cube.
    pub fn fem27(side: usize) -> Self {
        Self::by_rows(side.pow(3), |i| {
            let lines = around(i / side / side, side).flat_map(move |z| {
                around(i / side % side, side).map(move |y| (z * side + y) * side)
            });
            lines.flat_map(move |line| around(i % side, side).map(move |x| line + x))
        })
    }

    /// `EACH` random columns a row.
    pub fn uniform<const EACH: usize>(n: usize) -> Self {
        Self::by_rows(n, |i| {
            let mut columns: [usize; EACH] = std::array::from_fn(|j| below(4, EACH * i + j, n));
            columns.sort_unstable();
            columns.into_iter()
        })
    }

    /// An R-MAT graph of `each` edges a vertex, with quadrant weights .57, .19, .19 and .05.
    pub fn rmat(scale: u32, each: usize) -> Self {
        let n = 1 << scale;
        let edges = (0..each * n).into_par_iter().map(|edge| {
            let (mut row, mut col, mut draws) = (0, 0, 0);
            for level in 0..scale as usize {
                draws = if level % 4 == 0 {
                    bits(5, 8 * edge + level / 4)
                } else {
                    draws >> 16
                };
                let percent = ((draws & 0xffff) * 100) >> 16;
                let quadrant =
                    i32::from(percent >= 57) + i32::from(percent >= 76) + i32::from(percent >= 95);
                (row, col) = (row << 1 | quadrant >> 1, col << 1 | quadrant & 1);
            }
            (row, col)
        });
        Self::from_entries(n, n, edges)
    }

    /// The diagonal, the first row and the first column.
    pub fn arrow(n: usize) -> Self {
        Self::by_rows(n, |i| {
            if i == 0 {
                (0..n).chain(None)
            } else {
                (0..1).chain(Some(i))
            }
        })
    }

    pub fn band(n: usize, width: usize) -> Self {
        Self::by_rows(n, |i| i.saturating_sub(width / 2)..n.min(i + width / 2))
    }

    /// A square pattern with a whole diagonal, and once each the other entries that are `kept`.
    pub fn with_diagonal(&self, kept: impl Fn(usize, usize) -> bool + Sync) -> Self {
        Self::by_rows(self.rows, |row| {
            let given = self.col_ind[self.entries(row)]
                .iter()
                .map(|&col| col as usize);
            let mut columns = Vec::from_iter(
                given
                    .filter(|&col| col < self.rows && kept(row, col))
                    .chain([row]),
            );
            columns.sort_unstable();
            columns.dedup();
            columns.into_iter()
        })
    }

    /// A square pattern with each of its entries once.
    pub fn without_repeats(&self) -> Self {
        Self::by_rows(self.rows, |row| {
            let mut columns = self.col_ind[self.entries(row)].to_vec();
            columns.sort_unstable();
            columns.dedup();
            columns.into_iter().map(|col| col as usize)
        })
    }

    /// From fewer than 2^31 pairs of row and column, in any order.
    pub fn from_entries(
        rows: usize,
        cols: usize,
        entries: impl ParallelIterator<Item = (i32, i32)>,
    ) -> Self {
        let mut keys: Vec<u64> = entries
            .map(|(row, col)| (row as u64) << 32 | col as u64)
            .collect();
        keys.par_sort_unstable();
        let start = |row: usize| keys.partition_point(|key| key >> 32 < row as u64) as i32;
        let row_ptr = (0..rows + 1).into_par_iter().map(start).collect();
        let col_ind = keys.par_iter().map(|&key| key as i32).collect();
        Self {
            rows,
            cols,
            row_ptr,
            col_ind,
        }
    }

    fn by_rows<C: Iterator<Item = usize>>(n: usize, columns: impl Fn(usize) -> C + Sync) -> Self {
        let len_before = |row: usize| {
            row.checked_sub(1)
                .map_or(0, |row| columns(row).count() as i32)
        };
        let mut row_ptr: Vec<i32> = (0..n + 1).into_par_iter().map(len_before).collect();
        for row in 0..n {
            row_ptr[row + 1] += row_ptr[row];
        }
        let col_ind = per_entry(&row_ptr, |row, out| {
            columns(row)
                .enumerate()
                .for_each(|(k, col)| out[k] = col as i32);
        });
        Self {
            rows: n,
            cols: n,
            row_ptr,
            col_ind,
        }
    }

    pub fn nnz(&self) -> usize {
        self.col_ind.len()
    }

    pub fn entries(&self, row: usize) -> std::ops::Range<usize> {
        self.row_ptr[row] as usize..self.row_ptr[row + 1] as usize
    }

    /// One item an entry, which `fill` writes row by row.
    pub fn per_entry<T: Default + Clone + Send>(
        &self,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) -> Vec<T> {
        per_entry(&self.row_ptr, fill)
    }
}

fn around(at: usize, side: usize) -> std::ops::Range<usize> {
    at.saturating_sub(1)..side.min(at + 2)
}

fn per_entry<T: Default + Clone + Send>(
    row_ptr: &[i32],
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Vec<T> {
    fn split<T: Send>(
        first: usize,
        row_ptr: &[i32],
        out: &mut [T],
        fill: &(impl Fn(usize, &mut [T]) + Sync),
    ) {
        let rows = row_ptr.len() - 1;
        let start = |row: usize| (row_ptr[row] - row_ptr[0]) as usize;
        if rows <= 1024 {
            return (0..rows)
                .for_each(|row| fill(first + row, &mut out[start(row)..start(row + 1)]));
        }
        let half = rows / 2;
        let (low, high) = out.split_at_mut(start(half));
        rayon::join(
            || split(first, &row_ptr[..=half], low, fill),
            || split(first + half, &row_ptr[half..], high, fill),
        );
    }
    let mut out = vec![T::default(); row_ptr[row_ptr.len() - 1] as usize];
    split(0, row_ptr, &mut out, &fill);
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(pattern: &Pattern, row: usize) -> &[i32] {
        &pattern.col_ind[pattern.entries(row)]
    }

    #[test]
    fn patterns_have_their_stated_shapes() {
        let lap2d = Pattern::lap2d(50);
        assert_eq!(lap2d.nnz(), 5 * 2500 - 4 * 50);
        assert_eq!(row(&lap2d, 2051), [2001, 2050, 2051, 2052, 2101]);
        let lap3d = Pattern::lap3d(3);
        assert_eq!(row(&lap3d, 13), [4, 10, 12, 13, 14, 16, 22]);
        assert_eq!(
            row(&lap3d.with_diagonal(|row, col| col < row), 13),
            [4, 10, 12, 13]
        );
        let fem27 = Pattern::fem27(4);
        assert_eq!(fem27.nnz(), 10 * 10 * 10);
        assert_eq!(row(&fem27, 0), [0, 1, 4, 5, 16, 17, 20, 21]);
        assert_eq!(Pattern::arrow(3).col_ind, [0, 1, 2, 0, 1, 0, 2]);
        assert_eq!(row(&Pattern::band(500, 200), 250).len(), 200);
        let uniform = Pattern::uniform::<12>(100);
        assert!((0..100).all(|i| row(&uniform, i).len() == 12 && row(&uniform, i).is_sorted()));
    }

    #[test]
    fn rmat_fills_its_quadrants_by_their_weights() {
        let rmat = Pattern::rmat(11, 12);
        let mut counts = [0.0; 4];
        for i in 0..2048 {
            row(&rmat, i)
                .iter()
                .for_each(|&j| counts[i / 1024 * 2 + j as usize / 1024] += 1.0);
        }
        for (count, weight) in counts.into_iter().zip([0.57f64, 0.19, 0.19, 0.05]) {
            assert!(
                (count / (12.0 * 2048.0) - weight).abs() < 0.01,
                "{counts:?}"
            );
        }
    }
}
