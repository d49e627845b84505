//! Matrices that own their arrays on a device.

pub(crate) mod assembly;
mod coo;
mod csr;
pub(crate) mod diagonal;
pub(crate) mod duplicates;
pub(crate) mod plan;
mod view;

pub use assembly::AssemblyPlan;
pub use coo::CooMatrix;
pub use csr::CsrMatrix;
pub(crate) use csr::check_pattern;
pub use plan::TransposePlan;
pub use view::{CooViewMut, CsrViewMut};

use crate::Operation;
use crate::check::{expect_len, invalid};
use crate::sort::{Payload, Shape};
use sparse_core::Error;
use sparse_core::prelude::*;

/// What COO and CSR have in common. Only the meaning of `major` differs: row indices, or row offsets.
#[derive(Debug)]
struct Storage<T: Element, I: SparseIndex> {
    rows: usize,
    cols: usize,
    base: IndexBase,
    major: Buffer<I>,
    col_ind: Buffer<I>,
    values: Buffer<T>,
}

impl<T: Element, I: SparseIndex> Storage<T, I> {
    /// Room for the same entries in another order, to be filled by the caller.
    fn like(
        &self,
        stream: &Stream,
        (rows, cols): (usize, usize),
        major_len: usize,
    ) -> Result<Self, Error> {
        Ok(Storage {
            rows,
            cols,
            base: self.base,
            major: stream.uninit(major_len)?,
            col_ind: stream.uninit(self.values.len())?,
            values: stream.uninit(self.values.len())?,
        })
    }

    fn try_clone(&self, stream: &Stream) -> Result<Self, Error> {
        Ok(Storage {
            major: self.major.try_clone(stream)?,
            col_ind: self.col_ind.try_clone(stream)?,
            values: self.values.try_clone(stream)?,
            ..*self
        })
    }

    fn shape(&self) -> Shape {
        let Storage {
            rows, cols, base, ..
        } = *self;
        Shape { rows, cols, base }
    }

    fn pattern(&self) -> (&Buffer<I>, &Buffer<I>) {
        (&self.major, &self.col_ind)
    }

    /// Where a sort into `out` puts the pattern, and how it carries the values.
    fn towards<'a>(
        &'a self,
        out: &'a mut Self,
        conjugate: bool,
    ) -> ((&'a mut Buffer<I>, &'a mut Buffer<I>), Payload<'a>) {
        let payload = if conjugate {
            Payload::conjugates(&self.values, &mut out.values)
        } else {
            Payload::values(&self.values, &mut out.values)
        };
        ((&mut out.major, &mut out.col_ind), payload)
    }

    fn check_transpose(&self, out: &Self) -> Result<(), Error> {
        let wanted = (self.cols, self.rows, self.values.len(), self.base);
        let given = (out.rows, out.cols, out.values.len(), out.base);
        if given == wanted {
            return Ok(());
        }
        let [wanted, given] = [wanted, given].map(|(rows, cols, nnz, base)| {
            format!(
                "{rows} x {cols} with {nnz} entries under base {}",
                base.first()
            )
        });
        Err(invalid(format!(
            "transpose: `out` is {given}, but must be {wanted}"
        )))
    }

    fn check_product(&self, op: Operation, x_len: usize, y_len: usize) -> Result<(), Error> {
        let rows = (self.rows, "the number of rows");
        let cols = (self.cols, "the number of columns");
        let (y, x) = op.arrange(rows, cols);
        expect_len("multiply", "x", x_len, x.0, x.1)?;
        expect_len("multiply", "y", y_len, y.0, y.1)
    }
}

/// The methods that read the same for both formats. `$major` names the first index array.
macro_rules! common_methods {
    ($major:ident) => {
        /// The number of rows.
        pub fn rows(&self) -> usize {
            self.storage.rows
        }

        /// The number of columns.
        pub fn cols(&self) -> usize {
            self.storage.cols
        }

        /// The numbers of rows and of columns.
        pub fn shape(&self) -> (usize, usize) {
            (self.rows(), self.cols())
        }

        /// The number of stored entries, zeros and duplicates included.
        pub fn nnz(&self) -> usize {
            self.storage.values.len()
        }

        /// The base of both index arrays.
        pub fn base(&self) -> IndexBase {
            self.storage.base
        }

        /// The column of each entry.
        pub fn col_ind(&self) -> &Buffer<I> {
            &self.storage.col_ind
        }

        /// The value of each entry.
        pub fn values(&self) -> &Buffer<T> {
            &self.storage.values
        }

        /// The values, to be changed in place.
        pub fn values_mut(&mut self) -> sparse_core::SliceMut<'_, T> {
            self.parts_mut().2
        }

        #[doc = concat!("`(", stringify!($major), ", col_ind, values)`, for a kernel that reads the pattern and writes the values.")]
        pub fn parts_mut(&mut self) -> (&Buffer<I>, &Buffer<I>, sparse_core::SliceMut<'_, T>) {
            let Storage { major, col_ind, values, .. } = &mut self.storage;
            (major, col_ind, values.slice_mut(..).expect("the whole is in range"))
        }

        #[doc = concat!("Gives up `(", stringify!($major), ", col_ind, values)`.")]
        pub fn into_buffers(self) -> (Buffer<I>, Buffer<I>, Buffer<T>) {
            (self.storage.major, self.storage.col_ind, self.storage.values)
        }

        #[doc = concat!("Copies `(", stringify!($major), ", col_ind, values)` to the host, as stored. Waits.")]
        #[allow(clippy::type_complexity)]
        pub fn download(&self, stream: &Stream) -> Result<(Vec<I>, Vec<I>, Vec<T>), Error> {
            Ok((
                stream.download(self.$major())?,
                stream.download(self.col_ind())?,
                stream.download(self.values())?,
            ))
        }

        /// As [`from_buffers`](Self::from_buffers), from host data.
        pub fn from_host(
            stream: &Stream,
            shape: (usize, usize),
            $major: &[I],
            col_ind: &[I],
            values: &[T],
            base: IndexBase,
        ) -> Result<Self, Error> {
            let ($major, col_ind) = (stream.upload($major)?, stream.upload(col_ind)?);
            Self::from_buffers(stream, shape, $major, col_ind, stream.upload(values)?, base)
        }

        /// The transpose, ordered by row. Within a row the entries keep their order, and duplicates stay.
        ///
        /// It does not wait, and can be captured.
        #[track_caller]
        pub fn transpose(&self, stream: &Stream) -> Result<Self, Error> {
            let mut out = self.room_for_transpose(stream)?;
            self.transpose_into(stream, &mut out)?;
            Ok(out)
        }

        /// As [`transpose`](Self::transpose), with the values conjugated.
        #[track_caller]
        pub fn adjoint(&self, stream: &Stream) -> Result<Self, Error> {
            let mut out = self.room_for_transpose(stream)?;
            self.adjoint_into(stream, &mut out)?;
            Ok(out)
        }

        /// As [`transpose`](Self::transpose), over a matrix with the right shape, `nnz` and base.
        ///
        /// A graph or a solver keeps the [`Offsets`] that it recorded of `out`. If this changes the
        /// row offsets, launching it is a fault: make it anew.
        #[track_caller]
        pub fn transpose_into(&self, stream: &Stream, out: &mut Self) -> Result<(), Error> {
            self.write_transpose(stream, out, false)
        }

        /// As [`adjoint`](Self::adjoint), over a matrix with the right shape, `nnz` and base.
        #[track_caller]
        pub fn adjoint_into(&self, stream: &Stream, out: &mut Self) -> Result<(), Error> {
            self.write_transpose(stream, out, true)
        }

        /// The transpose, and a plan that takes later values of this pattern to their places in it.
        #[track_caller]
        pub fn transpose_plan(&self, stream: &Stream) -> Result<(Self, TransposePlan<I>), Error> {
            let mut out = self.room_for_transpose(stream)?;
            let mut sources = stream.uninit::<I>(self.nnz())?;
            let pattern = (&mut out.storage.major, &mut out.storage.col_ind);
            self.transpose_pattern(stream, pattern, Payload::positions(&mut sources))?;
            let plan = TransposePlan::new(sources, self.base());
            plan.transpose(stream, self.values(), &mut out.storage.values)?;
            Ok((out, plan))
        }
    };
}
use common_methods;
