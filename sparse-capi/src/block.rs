//! `bsrmv`: `y = alpha * A * x + beta * y` for a matrix of dense square blocks.

use sparse_kernels::loops;
use sparse_kernels::prelude::*;

use crate::check::{self, Sizes};
use crate::dense::Dense;
use crate::dense_product::changes_nothing;
use crate::descriptor::Descriptor;
use crate::handle::Handle;
use crate::info::Info;
use crate::overlap;
use crate::pointer::{Given, Pointer};
use crate::status::{Result, Status};

/// How the ABI describes the blocks. The sizes count blocks.
struct Blocks {
    by_rows: bool,
    dim: usize,
    sizes: Sizes,
}

impl Blocks {
    fn new(
        dir: i32,
        trans: i32,
        descr: &Descriptor,
        [mb, nb, nnzb]: [i32; 3],
        block_dim: i32,
    ) -> Result<Blocks> {
        let by_rows = check::choice("dir", dir, 0, &[true, false])?;
        if check::operation(trans)? != Operation::None {
            return Status::NotImplemented.because("`bsrmv` takes no transposed matrix");
        }
        descr.check_general()?;
        let sizes = Sizes {
            rows: check::size("mb", mb)?,
            cols: check::size("nb", nb)?,
            nnz: check::size("nnzb", nnzb)?,
        };
        match check::size("block_dim", block_dim)? {
            0 => Status::InvalidSize.because("`block_dim` is 0"),
            dim => Ok(Blocks {
                by_rows,
                dim,
                sizes,
            }),
        }
    }

    fn arrays<T>(
        &self,
        val: Pointer<T>,
        ptr: Pointer<i32>,
        col: Pointer<i32>,
    ) -> Result<(Given<T>, Given<i32>, Given<i32>)> {
        let Sizes { rows, nnz, .. } = self.sizes;
        Ok((
            val.array("bsr_val", nnz.saturating_mul(self.dim * self.dim))?,
            ptr.offsets("bsr_row_ptr", rows)?,
            col.array("bsr_col_ind", nnz)?,
        ))
    }
}

/// The product needs no analysis, so this only checks the arguments.
pub fn analysis<T>(
    handle: Option<&Handle>,
    dir: i32,
    trans: i32,
    mb: i32,
    nb: i32,
    nnzb: i32,
    descr: Option<&Descriptor>,
    val: Pointer<T>,
    ptr: Pointer<i32>,
    col: Pointer<i32>,
    block_dim: i32,
    info: Option<&Info>,
) -> Result {
    check::handle(handle)?;
    let descr = check::given("descr", descr)?;
    check::given("info", info)?;
    let blocks = Blocks::new(dir, trans, descr, [mb, nb, nnzb], block_dim)?;
    if !blocks.sizes.any_zero() {
        blocks.arrays(val, ptr, col)?;
    }
    Ok(())
}

pub fn bsrmv<T: Scalar>(
    handle: Option<&Handle>,
    dir: i32,
    trans: i32,
    mb: i32,
    nb: i32,
    nnzb: i32,
    alpha: Pointer<T>,
    descr: Option<&Descriptor>,
    val: Pointer<T>,
    ptr: Pointer<i32>,
    col: Pointer<i32>,
    block_dim: i32,
    _info: Option<&Info>,
    x: Pointer<T>,
    beta: Pointer<T>,
    y: Pointer<T>,
) -> Result {
    let handle = check::handle(handle)?;
    let descr = check::given("descr", descr)?;
    let blocks = Blocks::new(dir, trans, descr, [mb, nb, nnzb], block_dim)?;
    let Blocks {
        by_rows,
        dim,
        sizes,
    } = blocks;
    if sizes.rows == 0 {
        return Ok(());
    }
    let beta = beta.factor(handle, "beta")?;
    let check_y = || -> Result<Dense<T>> {
        let y = Dense::vector(y.array("y", sizes.rows * dim)?);
        overlap::refuse(&[y.extent()], &[beta.extent()])?;
        Ok(y)
    };
    if sizes.any_zero() {
        let y = check_y()?;
        return handle.run(|stream| y.scale(stream, beta));
    }
    let alpha = alpha.factor(handle, "alpha")?;
    if changes_nothing(alpha, beta) {
        return Ok(());
    }
    let (val, ptr, col) = blocks.arrays(val, ptr, col)?;
    let (x, y) = (x.array("x", sizes.cols * dim)?, check_y()?);
    overlap::refuse(&[y.extent()], &[x.extent(), alpha.extent()])?;
    overlap::refuse(&[y.extent()], &[val.extent(), ptr.extent(), col.extent()])?;

    let base = descr.base()?;
    handle.run(|stream| {
        let (ptr, col) = (ptr.buffer(stream)?, col.buffer(stream)?);
        let (val, x) = (val.buffer(stream)?, x.buffer(stream)?);
        y.update(stream, alpha, beta, |alpha, beta, y| {
            loops::bsrmv(
                stream, by_rows, dim, alpha, &val, &ptr, &col, &x, beta, y, base,
            )
        })
    })
}
