//! `spmv`, `spmm` and `sddmm`.

use std::sync::Arc;

use sparse_kernels as library;
use sparse_kernels::prelude::*;

use super::dense::DenseDescriptor;
use super::sparse::SparseDescriptor;
use super::{Datatype, Stage, algorithm, dispatch};
use crate::dense::Dense;
use crate::handle::Handle;
use crate::kernels::add_off_diagonal;
use crate::matrix::{Arrays, Format};
use crate::matrix_kernels::sddmm_coo;
use crate::object::{Out, give_buffer_size};
use crate::pointer::{Factor, Launched, Untyped};
use crate::status::{Result, Status};
use crate::{check, dense_product, overlap};

/// The values of `rocsparse_spmv_alg` and `rocsparse_spmm_alg` that are meant for each format.
const SPMV_FOR_COO: &[i32] = &[0, 1, 5];
const SPMV_FOR_CSR: &[i32] = &[0, 2, 3, 7];
const SPMM_FOR_COO: &[i32] = &[0, 2, 3, 6];
const SPMM_FOR_CSR: &[i32] = &[0, 1, 4, 5, 9];
/// `rocsparse_spmv_alg_csr_stream`, which keeps no analysis.
const CSR_STREAM: i32 = 3;

/// What the three products share: `output = alpha * (..) + beta * output`.
struct Product<'a> {
    handle: &'a Handle,
    alpha: Untyped,
    sparse: &'a SparseDescriptor,
    beta: Untyped,
}

impl Product<'_> {
    fn factors<T: Scalar>(&self) -> Result<(Factor<T>, Factor<T>)> {
        let alpha = self.alpha.cast().factor(self.handle, "alpha")?;
        Ok((alpha, self.beta.cast().factor(self.handle, "beta")?))
    }

    fn check_algorithm(&self, alg: i32, for_coo: &[i32], for_csr: &[i32]) -> Result {
        let fitting = match self.sparse.format {
            Format::Coo => for_coo,
            Format::Csr => for_csr,
        };
        if !fitting.contains(&alg) {
            return Status::InvalidValue.because("`alg` is meant for another format");
        }
        Ok(())
    }
}

pub fn spmv(
    handle: Option<&Handle>,
    trans: i32,
    alpha: Untyped,
    a: Option<&SparseDescriptor>,
    x: Option<&DenseDescriptor>,
    beta: Untyped,
    y: Option<&DenseDescriptor>,
    compute_type: i32,
    alg: i32,
    stage: i32,
    buffer_size: Out<usize>,
    buffer: Untyped,
) -> Result {
    let handle = check::handle(handle)?;
    let op = check::operation(trans)?;
    alpha.required("alpha")?;
    let (sparse, x) = (check::given("mat", a)?, check::given("x", x)?);
    beta.required("beta")?;
    let y = check::given("y", y)?;
    let datatype = Datatype::new("compute_type", compute_type)?;
    let alg = algorithm(alg, 8)?;
    let stage = Stage::with_either(stage, buffer_size, buffer)?;
    datatype.check_operands(&[sparse.datatype, x.datatype, y.datatype])?;
    let product = Product {
        handle,
        alpha,
        sparse,
        beta,
    };
    let call = Spmv {
        product,
        op,
        x,
        y,
        alg,
        stage,
    };
    dispatch!(call, datatype, sparse.is_wide()?)
}

struct Spmv<'a, 'b> {
    product: Product<'a>,
    op: Operation,
    x: &'a DenseDescriptor,
    y: &'a DenseDescriptor,
    alg: i32,
    stage: Stage<'b>,
}

impl Spmv<'_, '_> {
    fn run<T: Scalar, I: SparseIndex>(self) -> Result {
        (self.product).check_algorithm(self.alg, SPMV_FOR_COO, SPMV_FOR_CSR)?;
        match self.stage {
            Stage::BufferSize(out) => give_buffer_size(out, true),
            Stage::Preprocess => self.preprocess::<T, I>(),
            Stage::Compute => self.compute::<T, I>(),
        }
    }

    fn check_properties(&self) -> Result {
        let sparse = self.product.sparse;
        match sparse.format {
            Format::Coo => sparse.properties.check_general(),
            Format::Csr => (sparse.properties).check_for_csrmv(sparse.rows == sparse.cols),
        }
    }

    fn preprocess<T: Scalar, I: SparseIndex>(&self) -> Result {
        let Product { handle, sparse, .. } = self.product;
        // A capture cannot wait for an analysis, and plain offsets need none.
        sparse.state().offsets = None;
        let is_captured = handle.run(|stream| Ok(stream.is_capturing()))?;
        if sparse.format == Format::Coo || self.alg == CSR_STREAM || is_captured {
            return Ok(());
        }
        self.check_properties()?;
        let a = sparse.matrix::<T>()?;
        if !a.sizes.any_zero() {
            let offsets = handle.run(|stream| stream.offsets(&a.rows::<I>(stream)?, a.base))?;
            sparse.state().offsets = Some(Arc::new(offsets));
        }
        Ok(())
    }

    fn compute<T: Scalar, I: SparseIndex>(&self) -> Result {
        let Product { handle, sparse, .. } = self.product;
        self.check_properties()?;
        let a = sparse.matrix::<T>()?;
        let (rows, cols) = a.shape_after(self.op);
        let x = self.x.input::<T>("x", Operation::None, (cols, 1))?;
        let y = self.y.output::<T>("y", (rows, 1))?;
        let (alpha, beta) = self.product.factors()?;
        overlap::refuse(&[y.extent()], &[x.extent(), alpha.extent(), beta.extent()])?;
        overlap::refuse(&[y.extent()], &a.extents())?;
        let kept = sparse.state().offsets.clone();
        let offsets = kept
            .as_deref()
            .and_then(|any| any.downcast_ref::<Offsets<I>>());

        handle.run(|stream| {
            if a.sizes.any_zero() {
                return y.scale(stream, beta);
            }
            let (op, base) = (self.op, a.base);
            let (arrays, x) = (a.arrays::<I>(stream, base)?, x.packed(stream)?);
            let Arrays { rows, col, val } = &arrays;
            y.update(stream, alpha, beta, |alpha, beta, y| {
                match (a.format, offsets) {
                    (Format::Coo, _) => {
                        library::coomv(stream, op, alpha, val, rows, col, &x, beta, y, base)
                    }
                    (_, Some(ptr)) => self.csrmv(stream, alpha, ptr, &arrays, &x, beta, y, base),
                    (_, None) => self.csrmv(stream, alpha, rows, &arrays, &x, beta, y, base),
                }
            })
        })
    }

    fn csrmv<T: Scalar, I: SparseIndex>(
        &self,
        stream: &Stream,
        alpha: T,
        ptr: &impl Array<I>,
        Arrays { col, val, .. }: &Arrays<T, I>,
        x: &Buffer<T>,
        beta: T,
        y: &mut Buffer<T>,
        base: IndexBase,
    ) -> Launched {
        if !self.product.sparse.properties.is_symmetric() {
            return library::csrmv(stream, self.op, alpha, val, ptr, col, x, beta, y, base);
        }
        // A symmetric matrix is the transpose of its stored entries, plus those off the diagonal.
        let conjugate = self.op == Operation::ConjugateTranspose;
        let op = if conjugate {
            self.op
        } else {
            Operation::Transpose
        };
        library::csrmv(stream, op, alpha, val, ptr, col, x, beta, y, base)?;
        add_off_diagonal(stream, conjugate, alpha, val, ptr, col, x, y, base)
    }
}

pub fn spmm(
    handle: Option<&Handle>,
    trans_a: i32,
    trans_b: i32,
    alpha: Untyped,
    a: Option<&SparseDescriptor>,
    b: Option<&DenseDescriptor>,
    beta: Untyped,
    c: Option<&DenseDescriptor>,
    compute_type: i32,
    alg: i32,
    stage: i32,
    buffer_size: Out<usize>,
    buffer: Untyped,
) -> Result {
    let handle = check::handle(handle)?;
    let ops = [check::operation(trans_a)?, check::operation(trans_b)?];
    alpha.required("alpha")?;
    let (sparse, b) = (check::given("mat_A", a)?, check::given("mat_B", b)?);
    beta.required("beta")?;
    let c = check::given("mat_C", c)?;
    let datatype = Datatype::new("compute_type", compute_type)?;
    datatype.check_operands(&[c.datatype])?;
    let alg = algorithm(alg, 10)?;
    let stage = Stage::with_either(stage, buffer_size, buffer)?;
    datatype.check_operands(&[sparse.datatype, b.datatype])?;
    let product = Product {
        handle,
        alpha,
        sparse,
        beta,
    };
    let call = Spmm {
        product,
        ops,
        b,
        c,
        alg,
        stage,
    };
    dispatch!(call, datatype, sparse.is_wide()?)
}

struct Spmm<'a, 'b> {
    product: Product<'a>,
    ops: [Operation; 2],
    b: &'a DenseDescriptor,
    c: &'a DenseDescriptor,
    alg: i32,
    stage: Stage<'b>,
}

impl Spmm<'_, '_> {
    fn run<T: Scalar, I: SparseIndex>(self) -> Result {
        (self.product).check_algorithm(self.alg, SPMM_FOR_COO, SPMM_FOR_CSR)?;
        let Product { handle, sparse, .. } = self.product;
        sparse.properties.check_general()?;
        match self.stage {
            Stage::BufferSize(out) => return give_buffer_size(out, true),
            Stage::Preprocess => return Ok(()),
            Stage::Compute => {}
        }
        let [op_a, op_b] = self.ops;
        let a = sparse.matrix::<T>()?;
        let (rows, inner) = a.shape_after(op_a);
        let (_, n) = self.c.shape_after(Operation::None);
        let b = self.b.input("mat_B", op_b, (inner, n))?;
        let c = self.c.output("mat_C", (rows, n))?;
        let (alpha, beta) = self.product.factors()?;
        dense_product::multiply::<T, I>(handle, op_a, alpha, &a, &b, beta, &c)
    }
}

/// `C = alpha * op(A) * op(B) + beta * C` at the entries of `C`, with the checks that its three steps share.
pub struct Sddmm<'a> {
    product: Product<'a>,
    ops: [Operation; 2],
    a: &'a DenseDescriptor,
    b: &'a DenseDescriptor,
    datatype: Datatype,
}

impl<'a> Sddmm<'a> {
    pub fn new(
        handle: Option<&'a Handle>,
        trans_a: i32,
        trans_b: i32,
        alpha: Untyped,
        a: Option<&'a DenseDescriptor>,
        b: Option<&'a DenseDescriptor>,
        beta: Untyped,
        c: Option<&'a SparseDescriptor>,
        compute_type: i32,
        alg: i32,
    ) -> Result<Self> {
        let handle = check::handle(handle)?;
        let ops = [check::operation(trans_a)?, check::operation(trans_b)?];
        alpha.required("alpha")?;
        let (a, b) = (check::given("A", a)?, check::given("B", b)?);
        beta.required("beta")?;
        let sparse = check::given("C", c)?;
        let datatype = Datatype::new("compute_type", compute_type)?;
        datatype.check_operands(&[a.datatype, b.datatype, sparse.datatype])?;
        algorithm(alg, 2)?;
        let product = Product {
            handle,
            alpha,
            sparse,
            beta,
        };
        Ok(Sddmm {
            product,
            ops,
            a,
            b,
            datatype,
        })
    }

    pub fn buffer_size(self, out: Out<usize>) -> Result {
        check::given("buffer_size", out.as_ref())?;
        self.preprocess()?;
        give_buffer_size(out, true)
    }

    /// The product needs no analysis, so this only checks the arguments.
    pub fn preprocess(&self) -> Result {
        if self.ops.contains(&Operation::ConjugateTranspose) {
            return Status::NotImplemented.because("`sddmm` takes no conjugated operand");
        }
        self.product.sparse.is_wide().map(drop)
    }

    pub fn compute(self) -> Result {
        self.preprocess()?;
        dispatch!(self, self.datatype, self.product.sparse.is_wide()?)
    }

    fn run<T: Scalar, I: SparseIndex>(&self) -> Result {
        let Product { handle, sparse, .. } = self.product;
        let c = sparse.matrix::<T>()?;
        if c.sizes.nnz == 0 {
            return Ok(());
        }
        sparse.check_writable("C")?;
        let [op_a, op_b] = self.ops;
        let (_, n) = self.a.shape_after(op_a);
        let a = self.a.input::<T>("A", op_a, (sparse.rows, n))?;
        let b = self.b.input::<T>("B", op_b, (n, sparse.cols))?.transposed();
        let (alpha, beta) = self.product.factors()?;
        let out = [c.val.extent()];
        overlap::refuse(
            &out,
            &[a.extent(), b.extent(), alpha.extent(), beta.extent()],
        )?;
        overlap::refuse(&out, &[c.rows.extent(), c.col.extent()])?;

        handle.run(|stream| {
            let values = Dense::vector(c.val);
            if n == 0 {
                return values.scale(stream, beta);
            }
            values.update(stream, alpha, beta, |alpha, beta, val| {
                let Arrays { rows, col, .. } = &c.arrays::<I>(stream, c.base)?;
                let (a, b) = (&a.packed(stream)?, &b.packed(stream)?);
                match c.format {
                    Format::Coo => sddmm_coo(stream, n, alpha, a, b, rows, col, beta, val, c.base),
                    Format::Csr => {
                        library::sddmm(stream, n, alpha, a, b, rows, col, beta, val, c.base)
                    }
                }
            })
        })
    }
}
