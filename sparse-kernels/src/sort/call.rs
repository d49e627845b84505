//! Checks a call's arrays against its shape, and hands its sorts to the stream.

use std::marker::PhantomData;
use std::panic::Location;
use std::sync::LazyLock;

use sparse_core::__private::sort::{Entries, Place, Scratch, Sort};
use sparse_core::__private::{GpuInfo, Mode, Origin, Region, Use, Work};
use sparse_core::{Array, ArrayMut, Device, Error, ErrorKind, SparseIndex, Stream};

use super::fault::{self, Axis, Operation, Site};
use super::{Payload, Shape, cpu};

type Checked = Result<Option<Place>, Error>;

/// A call whose arrays are being gathered. Every address that it gives out is that of an array of
/// the right length, which it lists among the uses of its work.
pub(super) struct Call<'a, I> {
    operation: Operation,
    shape: Shape,
    len: usize,
    payload: Payload<'a>,
    uses: Vec<Use<'a>>,
    index: PhantomData<I>,
}

fn place(region: Region<'_>) -> Place {
    Place::Address(region.address())
}

impl<'a, I: SparseIndex> Call<'a, I> {
    pub fn new(
        operation: Operation,
        shape: Shape,
        len: usize,
        payload: Payload<'a>,
    ) -> Result<Self, Error> {
        let Payload {
            from,
            to,
            value_bytes,
            ..
        } = payload;
        let mut call = Call {
            operation,
            shape,
            len,
            payload,
            uses: Vec::new(),
            index: PhantomData,
        };
        call.check_fits(
            "rows",
            shape.rows,
            shape.rows.saturating_sub(1),
            size_of::<I>(),
        )?;
        call.check_fits(
            "columns",
            shape.cols,
            shape.cols.saturating_sub(1),
            size_of::<I>(),
        )?;
        if let Some(from) = from {
            call.add("values", from, false, value_bytes, len)?;
        } else if to.is_some() {
            call.check_fits("entries", len, len.saturating_sub(1), value_bytes)?;
        }
        if let Some(to) = to {
            call.add("out_values", to, true, value_bytes, len)?;
        }
        Ok(call)
    }

    fn refuse(&self, why: String) -> Error {
        Error::new(
            ErrorKind::InvalidArgument,
            format!("`{}`: {why}", self.operation.name()),
        )
    }

    fn check_fits(
        &self,
        what: &str,
        count: usize,
        largest: usize,
        bytes: usize,
    ) -> Result<(), Error> {
        let bits = 8 * bytes;
        if (largest as u128 + self.shape.base.first() as u128) >> (bits - 1) == 0 {
            return Ok(());
        }
        Err(self.refuse(format!("{count} {what} do not fit `i{bits}` indices")))
    }

    fn add(
        &mut self,
        name: &'a str,
        region: Region<'a>,
        writes: bool,
        bytes: usize,
        len: usize,
    ) -> Checked {
        let found = region.bytes() / bytes;
        if found != len {
            return Err(self.refuse(format!(
                "`{name}` has length {found}, but must have length {len}"
            )));
        }
        // A sort writes all of each output, and reads there only what it has written.
        let mode = if writes { Mode::Overwrite } else { Mode::Read };
        self.uses.push(Use { name, region, mode });
        Ok(Some(place(region)))
    }

    fn add_offsets(
        &mut self,
        name: &'a str,
        region: Region<'a>,
        writes: bool,
        rows: usize,
    ) -> Checked {
        self.check_fits("entries", self.len, self.len, size_of::<I>())?;
        self.add(name, region, writes, size_of::<I>(), rows.saturating_add(1))
    }

    pub fn reads(&mut self, name: &'a str, array: &'a impl Array<I>) -> Checked {
        self.add(name, array.region(), false, size_of::<I>(), self.len)
    }

    pub fn writes(&mut self, name: &'a str, array: &'a mut impl ArrayMut<I>) -> Checked {
        self.add(name, Array::region(&*array), true, size_of::<I>(), self.len)
    }

    pub fn reads_offsets(
        &mut self,
        name: &'a str,
        array: &'a impl Array<I>,
        rows: usize,
    ) -> Checked {
        self.add_offsets(name, array.region(), false, rows)
    }

    pub fn writes_offsets(
        &mut self,
        name: &'a str,
        array: &'a mut impl ArrayMut<I>,
        rows: usize,
    ) -> Checked {
        self.add_offsets(name, Array::region(&*array), true, rows)
    }

    pub fn values_in(&self) -> Entries {
        Entries {
            values: self.payload.from.map(place),
            ..Entries::default()
        }
    }

    pub fn values_out(&self) -> Entries {
        Entries {
            values: self.payload.to.map(place),
            ..Entries::default()
        }
    }

    pub fn reads_coo(
        &mut self,
        (keys_name, keys): (&'a str, &'a impl Array<I>),
        (minors_name, minors): (&'a str, &'a impl Array<I>),
    ) -> Result<Entries, Error> {
        Ok(Entries {
            keys: self.reads(keys_name, keys)?,
            minors: self.reads(minors_name, minors)?,
            ..self.values_in()
        })
    }

    pub fn writes_coo(
        &mut self,
        (keys_name, keys): (&'a str, &'a mut impl ArrayMut<I>),
        (minors_name, minors): (&'a str, &'a mut impl ArrayMut<I>),
    ) -> Result<Entries, Error> {
        Ok(Entries {
            keys: self.writes(keys_name, keys)?,
            minors: self.writes(minors_name, minors)?,
            ..self.values_out()
        })
    }

    fn by(&self, keys: Axis, from: Entries, to: Entries) -> Sort {
        let Shape { rows, cols, base } = self.shape;
        let (key_bound, minor_bound) = if keys == Axis::Rows {
            (rows, cols)
        } else {
            (cols, rows)
        };
        Sort {
            from,
            to,
            len: self.len,
            key_bound,
            minor_bound,
            index_bytes: size_of::<I>(),
            value_bytes: self.payload.value_bytes,
            sign_flip: self.payload.sign_flip,
            site: Site {
                operation: self.operation,
                keys,
                base,
            }
            .code(),
            base: base.first(),
            count: None,
            window_of: None,
        }
    }

    /// Sorts by the indices along one axis.
    #[track_caller]
    pub fn sort(
        self,
        stream: &Stream,
        keys: Axis,
        from: Entries,
        to: Entries,
    ) -> Result<(), Error> {
        self.submit(stream, vec![self.by(keys, from, to)], Scratch::default())
    }

    /// Sorts by column, the keys of `from`, and that by row, the keys of `to`.
    #[track_caller]
    pub fn sort_by_both(self, stream: &Stream, from: Entries, to: Entries) -> Result<(), Error> {
        let mut scratch = Scratch::default();
        let cols = scratch.take(self.len * size_of::<I>());
        let rows = scratch.take(self.len * size_of::<I>());
        let values = to
            .values
            .and_then(|_| scratch.take(self.len * self.payload.value_bytes));
        let between = Entries {
            keys: cols,
            minors: rows,
            values,
            offsets: None,
        };
        let first = Sort {
            sign_flip: 0,
            ..self.by(Axis::Columns, from, between)
        };
        let second = self.by(
            Axis::Rows,
            Entries {
                keys: rows,
                minors: cols,
                ..between
            },
            to,
        );
        self.submit(stream, vec![first, second], scratch)
    }

    #[track_caller]
    fn submit(&self, stream: &Stream, sorts: Vec<Sort>, scratch: Scratch) -> Result<(), Error> {
        let work = match stream.device().gpu() {
            Some(info) => gpu_work(stream.device(), &info, &sorts, scratch)?,
            // SAFETY: the stream runs the work only while it holds `uses`, as below.
            None => unsafe { cpu::work(sorts, scratch) },
        };
        // SAFETY: each address in `sorts` is that of a listed use of the right length, and each
        // output came from a `&mut` borrow. Both back ends check an index before they rely on it.
        unsafe { stream.submit(self.operation.name(), Location::caller(), &self.uses, work) }
    }
}

/// The launches for `sorts`, in order, which share the scratch that `reserved` leaves.
fn gpu_work(
    device: &Device,
    gpu: &GpuInfo,
    sorts: &[Sort],
    reserved: Scratch,
) -> Result<Work, Error> {
    static ORIGIN: LazyLock<Origin> = LazyLock::new(|| Origin::register(fault::describe));
    let mut steps = Vec::new();
    let mut scratch_bytes = 0;
    for sort in sorts {
        scratch_bytes = scratch_bytes.max(sort.launches(device, gpu, reserved, &mut steps)?);
    }
    Ok(Work::Gpu {
        steps,
        scratch_bytes,
        origin: *ORIGIN,
    })
}
