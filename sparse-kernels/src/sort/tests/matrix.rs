//! Seeded matrices, and every sort of them held against the standard library's.

use std::fmt::Debug;

use sparse_core::{Buffer, Device, Element, IndexBase, SparseIndex, Stream};

use crate::sort::*;

pub fn stream() -> Stream {
    Device::best().unwrap().stream().unwrap()
}

/// Entries as (row, column), counted from zero.
pub struct Matrix {
    pub shape: Shape,
    pub entries: Vec<(usize, usize)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Sorting {
    TransposeCsr,
    TransposeCoo,
    CooByRow,
    Coo,
    CooToCsr,
    Csr,
    Keys,
}
use Sorting::*;

pub const TRANSPOSES: [Sorting; 2] = [TransposeCsr, TransposeCoo];
pub const ALL: [Sorting; 7] = [
    TransposeCsr,
    TransposeCoo,
    CooByRow,
    Coo,
    CooToCsr,
    Csr,
    Keys,
];

/// What is to travel with the entries.
pub enum Carry<T> {
    Nothing,
    Positions,
    Values(fn(usize) -> T),
    Conjugates(fn(usize) -> T),
}

/// An output with one element on either side that no sort may touch. That also leaves it aligned
/// only as its type requires.
pub struct Fenced<T: Element>(Buffer<T>);

impl<T: Element> Fenced<T> {
    fn new(stream: &Stream, len: usize) -> Self {
        Fenced(stream.upload(&vec![T::ONE; len + 2]).unwrap())
    }

    fn inside(&mut self) -> impl ArrayMut<T> {
        let end = self.0.len() - 1;
        self.0.slice_mut(1..end).unwrap()
    }

    fn expect(&self, stream: &Stream, expected: Vec<T>, what: impl Debug) {
        let found = stream.download(&self.0).unwrap();
        let expected = [vec![T::ONE], expected, vec![T::ONE]].concat();
        assert_eq!(found.len(), expected.len(), "{what:?}");
        if let Some(at) = (0..found.len()).find(|&at| found[at].to_slot() != expected[at].to_slot())
        {
            panic!(
                "{what:?}: {:?} for {:?} at {}",
                found[at],
                expected[at],
                at as isize - 1
            );
        }
    }
}

fn offsets(sorted: &[usize], bound: usize) -> Vec<usize> {
    let mut offsets = vec![0; bound + 1];
    sorted.iter().for_each(|&key| offsets[key + 1] += 1);
    (0..bound).for_each(|key| offsets[key + 1] += offsets[key]);
    offsets
}

impl Matrix {
    pub fn new(
        rows: usize,
        cols: usize,
        base: IndexBase,
        entries: impl IntoIterator<Item = (usize, usize)>,
    ) -> Matrix {
        Matrix {
            shape: Shape { rows, cols, base },
            entries: entries.into_iter().collect(),
        }
    }

    fn stored<I: SparseIndex>(&self, positions: &[usize]) -> Vec<I> {
        positions
            .iter()
            .map(|&at| I::from_position(at, self.shape.base).unwrap())
            .collect()
    }

    pub fn check<T: Element, I: SparseIndex>(
        &self,
        stream: &Stream,
        sortings: &[Sorting],
        carry: &Carry<T>,
    ) {
        for &sorting in sortings {
            self.check_one::<T, I>(stream, sorting, carry);
        }
    }

    fn check_one<T: Element, I: SparseIndex>(
        &self,
        s: &Stream,
        sorting: Sorting,
        carry: &Carry<T>,
    ) {
        let (shape, len) = (self.shape, self.entries.len());
        let from_csr = matches!(sorting, TransposeCsr | Csr);
        let mut entries = self.entries.clone();
        if from_csr {
            entries.sort_by_key(|entry| entry.0);
        }
        let (rows, cols): (Vec<_>, Vec<_>) = entries.iter().copied().unzip();

        let transposes = matches!(sorting, TransposeCsr | TransposeCoo);
        let (majors, minors, bound) = if transposes {
            (&cols, &rows, shape.cols)
        } else {
            (&rows, &cols, shape.rows)
        };
        let mut order: Vec<usize> = (0..len).collect();
        order.sort_by_key(|&at| {
            (
                majors[at],
                if matches!(sorting, Coo | Csr) {
                    minors[at]
                } else {
                    0
                },
            )
        });
        let sorted = |array: &[usize]| order.iter().map(|&at| array[at]).collect::<Vec<_>>();
        let expected_first = match sorting {
            TransposeCsr | CooToCsr => offsets(&sorted(majors), bound),
            Csr => Vec::new(),
            _ => sorted(majors),
        };
        let expected_second = if matches!(sorting, Keys) {
            Vec::new()
        } else {
            sorted(minors)
        };

        let first = if from_csr {
            offsets(&rows, shape.rows)
        } else {
            rows.clone()
        };
        let first = s.upload(&self.stored::<I>(&first)).unwrap();
        let second = s.upload(&self.stored::<I>(&cols)).unwrap();
        let values: Vec<T> = match carry {
            Carry::Values(value) | Carry::Conjugates(value) => (0..len).map(value).collect(),
            _ => Vec::new(),
        };
        let device_values = s.upload(&values).unwrap();
        let mut out_first = Fenced::<I>::new(s, expected_first.len());
        let mut out_second = Fenced::<I>::new(s, expected_second.len());
        let mut out_values = Fenced::<T>::new(s, values.len());
        let mut out_positions = Fenced::<I>::new(s, len);
        {
            let (mut to_values, mut to_positions) = (out_values.inside(), out_positions.inside());
            let payload = match carry {
                Carry::Nothing => Payload::none(),
                Carry::Positions => Payload::positions(&mut to_positions),
                Carry::Values(_) => Payload::values(&device_values, &mut to_values),
                Carry::Conjugates(_) => Payload::conjugates(&device_values, &mut to_values),
            };
            let (from, to) = (
                (&first, &second),
                (&mut out_first.inside(), &mut out_second.inside()),
            );
            match sorting {
                TransposeCsr => transpose_csr(s, shape, from, to, payload),
                TransposeCoo => transpose_coo(s, shape, from, to, payload),
                CooByRow => sort_coo_by_row(s, shape, from, to, payload),
                Coo => sort_coo(s, shape, from, to, payload),
                CooToCsr => coo_to_csr(s, shape, from, to, payload),
                Csr => sort_csr(s, shape, from, to.1, payload),
                Keys => sort_by_key(s, shape.rows, shape.base, from.0, to.0, payload),
            }
            .unwrap();
        }

        let what = |array| (sorting, shape, len, array);
        out_first.expect(s, self.stored(&expected_first), what("first"));
        out_second.expect(s, self.stored(&expected_second), what("second"));
        let moved = order.iter().map(|&at| values[at]);
        match carry {
            Carry::Nothing => {}
            Carry::Positions => out_positions.expect(s, self.stored(&order), what("positions")),
            Carry::Values(_) => out_values.expect(s, moved.collect(), what("values")),
            Carry::Conjugates(_) => {
                out_values.expect(s, moved.map(T::conj).collect(), what("conjugates"))
            }
        }
    }
}
