//! A sparse vector against a dense one, whose length the ABI does not give.

use sparse_kernels as library;
use sparse_kernels::prelude::*;

use crate::check::{self, Raw};
use crate::handle::{Handle, Scalars};
use crate::kernels;
use crate::overlap::{self, Extent};
use crate::status::Result;

/// The three arrays of every routine here.
struct Vectors<T> {
    x_val: Raw<T>,
    x_ind: Raw<i32>,
    y: Raw<T>,
}

/// Which of the vectors a routine writes.
#[derive(Clone, Copy, PartialEq)]
enum Writes {
    Sparse,
    Dense,
    Both,
}

impl<T: Element> Vectors<T> {
    fn check(nnz: usize, x_val: *const T, x_ind: *const i32, y: *const T) -> Result<Self> {
        Ok(Vectors {
            x_val: check::array("x_val", x_val, nnz)?,
            x_ind: check::array("x_ind", x_ind, nnz)?,
            y: check::dense(y, nnz)?,
        })
    }

    /// Runs `work` on `x_val`, `x_ind` and `y`, unless they are empty or overlap each other or `scalars`
    /// where they may not.
    unsafe fn run(
        self,
        handle: &Handle,
        writes: Writes,
        scalars: &[Extent],
        base: IndexBase,
        work: impl FnOnce(
            &Stream,
            &mut Buffer<T>,
            &Buffer<i32>,
            &mut Buffer<T>,
        ) -> std::result::Result<(), library::Error>,
    ) -> Result {
        if self.x_ind.len == 0 {
            return Ok(());
        }
        let sparse = [self.x_val.extent(), self.x_ind.extent()];
        if writes != Writes::Dense {
            overlap::refuse(&sparse[..1], &sparse[1..])?;
            overlap::refuse(&sparse[..1], scalars)?;
        }
        // Where `y` is only read, it may hold anything but what is written.
        let apart_from_y = match writes {
            Writes::Sparse => &sparse[..1],
            Writes::Dense | Writes::Both => &sparse[..],
        };
        // SAFETY: the ABI's contract.
        let (mut x_val, x_ind, mut y) = unsafe {
            (
                handle.wrap(self.x_val)?,
                handle.wrap(self.x_ind)?,
                handle.wrap(self.y)?,
            )
        };
        for other in apart_from_y.iter().chain(scalars) {
            if let Some(positions) = overlap::within_dense(self.y, self.x_ind.len, other) {
                handle.run(|stream| overlap::check_indices(stream, &x_ind, positions, base))?;
            }
        }
        handle.run(|stream| work(stream, &mut x_val, &x_ind, &mut y))
    }
}

pub unsafe fn gthr<T: Element>(
    handle: Option<&Handle>,
    nnz: i32,
    y: *const T,
    x_val: *mut T,
    x_ind: *const i32,
    base: i32,
) -> Result {
    let handle = check::handle(handle)?;
    let base = check::base(base)?;
    let vectors = Vectors::check(check::size("nnz", nnz)?, x_val, x_ind, y)?;
    if vectors.x_val.pointer == vectors.y.pointer && nnz > 0 {
        // SAFETY: the ABI's contract.
        return unsafe { gather_in_place(handle, vectors, base) };
    }
    let output = overlap::positions(vectors.y, &vectors.x_val.extent());
    // SAFETY: the ABI's contract.
    unsafe {
        vectors.run(
            handle,
            Writes::Sparse,
            &[],
            base,
            |stream, x_val, x_ind, y| {
                kernels::gthr(stream, y, x_val, x_ind, output.start, output.end, base)
            },
        )
    }
}

/// Programs reorder a matrix's values this way after a sort, so it goes through a temporary and is not refused.
unsafe fn gather_in_place<T: Element>(
    handle: &Handle,
    Vectors { x_val, x_ind, y }: Vectors<T>,
    base: IndexBase,
) -> Result {
    overlap::refuse(&[x_val.extent()], &[x_ind.extent()])?;
    // SAFETY: the ABI's contract. The gather has read `y` before the copy writes `x_val`.
    let (mut x_val, x_ind, y) =
        unsafe { (handle.wrap(x_val)?, handle.wrap(x_ind)?, handle.wrap(y)?) };
    handle.run(|stream| {
        let mut gathered = stream.uninit(x_val.len())?;
        kernels::gthr(stream, &y, &mut gathered, &x_ind, 0, 0, base)?;
        stream.copy(&mut x_val, &gathered)
    })
}

pub unsafe fn gthrz<T: Element>(
    handle: Option<&Handle>,
    nnz: i32,
    y: *mut T,
    x_val: *mut T,
    x_ind: *const i32,
    base: i32,
) -> Result {
    let handle = check::handle(handle)?;
    let vectors = Vectors::check(check::size("nnz", nnz)?, x_val, x_ind, y)?;
    let base = check::base(base)?;
    // SAFETY: the ABI's contract.
    unsafe {
        vectors.run(
            handle,
            Writes::Both,
            &[],
            base,
            |stream, x_val, x_ind, y| library::gthrz(stream, y, x_val, x_ind, base),
        )
    }
}

pub unsafe fn sctr<T: Element>(
    handle: Option<&Handle>,
    nnz: i32,
    x_val: *const T,
    x_ind: *const i32,
    y: *mut T,
    base: i32,
) -> Result {
    let handle = check::handle(handle)?;
    let vectors = Vectors::check(check::size("nnz", nnz)?, x_val, x_ind, y)?;
    let base = check::base(base)?;
    // SAFETY: the ABI's contract.
    unsafe {
        vectors.run(
            handle,
            Writes::Dense,
            &[],
            base,
            |stream, x_val, x_ind, y| library::sctr(stream, x_val, x_ind, y, base),
        )
    }
}

pub unsafe fn axpyi<T: Scalar>(
    handle: Option<&Handle>,
    nnz: i32,
    alpha: *const T,
    x_val: *const T,
    x_ind: *const i32,
    y: *mut T,
    base: i32,
) -> Result {
    let handle = check::handle(handle)?;
    let base = check::base(base)?;
    let nnz = check::size("nnz", nnz)?;
    if nnz == 0 {
        return Ok(());
    }
    let alpha = check::array("alpha", alpha, 1)?;
    let scalars = [alpha.scalar_extent(handle)];
    // SAFETY: the ABI's contract.
    let alpha = unsafe { handle.scalars([alpha])? };
    if alpha.are([T::ZERO]) {
        return Ok(());
    }
    let vectors = Vectors::check(nnz, x_val, x_ind, y)?;
    // SAFETY: the ABI's contract.
    unsafe {
        vectors.run(
            handle,
            Writes::Dense,
            &scalars,
            base,
            |stream, x_val, x_ind, y| match alpha {
                Scalars::Host([alpha]) => library::axpyi(stream, alpha, x_val, x_ind, y, base),
                Scalars::Device([alpha]) => kernels::axpyi(stream, &alpha, x_val, x_ind, y, base),
            },
        )
    }
}

pub unsafe fn roti<T: Real>(
    handle: Option<&Handle>,
    nnz: i32,
    x_val: *mut T,
    x_ind: *const i32,
    y: *mut T,
    c: *const T,
    s: *const T,
    base: i32,
) -> Result {
    let handle = check::handle(handle)?;
    let vectors = Vectors::check(check::size("nnz", nnz)?, x_val, x_ind, y)?;
    let angle = [check::array("c", c, 1)?, check::array("s", s, 1)?];
    let base = check::base(base)?;
    let scalars = angle.map(|scalar| scalar.scalar_extent(handle));
    // SAFETY: the ABI's contract.
    let angle = unsafe { handle.scalars(angle)? };
    if angle.are([T::ONE, T::ZERO]) {
        return Ok(());
    }
    // SAFETY: the ABI's contract.
    unsafe {
        vectors.run(
            handle,
            Writes::Both,
            &scalars,
            base,
            |stream, x_val, x_ind, y| match angle {
                Scalars::Host([c, s]) => library::roti(stream, x_val, x_ind, y, c, s, base),
                Scalars::Device([c, s]) => kernels::roti(stream, x_val, x_ind, y, &c, &s, base),
            },
        )
    }
}

/// `doti`, or `dotci` if `CONJUGATE`. In host pointer mode it waits for the result.
pub unsafe fn dot<T: Scalar, const CONJUGATE: bool>(
    handle: Option<&Handle>,
    nnz: i32,
    x_val: *const T,
    x_ind: *const i32,
    y: *const T,
    result: *mut T,
    base: i32,
) -> Result {
    let handle = check::handle(handle)?;
    let base = check::base(base)?;
    let Vectors { x_val, x_ind, y } = Vectors::check(check::size("nnz", nnz)?, x_val, x_ind, y)?;
    let written = check::array("result", result, 1)?.scalar_extent(handle);
    let within_y = overlap::within_dense(y, x_ind.len, &written);
    overlap::refuse(&[written], &[x_val.extent(), x_ind.extent()])?;
    // SAFETY: the ABI's contract.
    let (x_val, x_ind, y) = unsafe { (handle.wrap(x_val)?, handle.wrap(x_ind)?, handle.wrap(y)?) };
    if let Some(positions) = within_y {
        handle.run(|stream| overlap::check_indices(stream, &x_ind, positions, base))?;
    }
    if handle.scalars_on_device() {
        return handle.run(|stream| {
            // SAFETY: the ABI's contract, in device mode.
            let mut result = unsafe { DeviceScalar::from_raw(stream.device(), result)? };
            match CONJUGATE {
                false => library::doti_into(stream, &x_val, &x_ind, &y, &mut result, base),
                true => library::dotci_into(stream, &x_val, &x_ind, &y, &mut result, base),
            }
        });
    }
    let sum = match CONJUGATE {
        _ if nnz == 0 => T::ZERO,
        false => handle.run(|stream| library::doti(stream, &x_val, &x_ind, &y, base))?,
        true => handle.run(|stream| library::dotci(stream, &x_val, &x_ind, &y, base))?,
    };
    // SAFETY: the ABI's contract, in host mode.
    unsafe { result.write(sum) };
    Ok(())
}
