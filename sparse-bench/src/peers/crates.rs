//! sprs and faer. Each public function is a `host::Run`.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::matmul::sparse_dense_matmul;
use faer::sparse::{SparseRowMatRef, SymbolicSparseRowMatRef, utils};
use faer::{Accum, MatMut, MatRef, Par};
use sprs::{CompressedStorage, CsMatViewI, MulAcc};

use super::problem::{Problem, read, write};

/// The offsets, columns and values of the input.
unsafe fn matrix<T>(problem: &Problem) -> (&[u32], &[u32], &[T]) {
    let ([rows, _, nnz], [offsets, columns, values, _]) = (problem.sizes, problem.inputs);
    // SAFETY: the caller's problem starts with a CSR matrix, whose indices are not negative.
    unsafe {
        (
            read(offsets, rows + 1),
            read(columns, nnz),
            read(values, nnz),
        )
    }
}

unsafe fn transposed<'a, T>(problem: &Problem) -> (&'a mut [u32], &'a mut [u32], &'a mut [T]) {
    let ([_, cols, nnz], [offsets, columns, values]) = (problem.sizes, problem.outputs);
    // SAFETY: the caller's problem is a transpose.
    unsafe {
        (
            write(offsets, cols + 1),
            write(columns, nnz),
            write(values, nnz),
        )
    }
}

unsafe fn vectors<'a, T>(problem: &Problem) -> (&'a [T], &'a mut [T]) {
    // SAFETY: the caller's problem is a product.
    unsafe {
        (
            read(problem.inputs[3], problem.sizes[1]),
            write(problem.outputs[0], problem.sizes[0]),
        )
    }
}

unsafe fn sprs_view<T>(problem: &Problem) -> CsMatViewI<'_, T, u32> {
    // SAFETY: the matrix is valid and its rows are sorted. The two routines used here do not mind repeated columns.
    unsafe {
        let (offsets, columns, values) = matrix(problem);
        CsMatViewI::new_unchecked(
            CompressedStorage::CSR,
            (problem.sizes[0], problem.sizes[1]),
            offsets,
            columns,
            values,
        )
    }
}

unsafe fn faer_view<T>(problem: &Problem) -> SparseRowMatRef<'_, u32, T> {
    // SAFETY: the matrix is valid.
    unsafe {
        let (offsets, columns, values) = matrix(problem);
        let pattern = SymbolicSparseRowMatRef::new_unchecked(
            problem.sizes[0],
            problem.sizes[1],
            offsets,
            None,
            columns,
        );
        SparseRowMatRef::new(pattern, values)
    }
}

pub unsafe fn sprs_product<T: Copy + Default + MulAcc>(problem: &Problem)
where
    for<'a> &'a mut [T]: sprs::DenseVectorMut<Scalar = T>,
    for<'a> &'a [T]: sprs::DenseVector<Scalar = T>,
{
    // SAFETY: the caller's problem is a product.
    let (a, (x, y)) = unsafe { (sprs_view::<T>(problem), vectors::<T>(problem)) };
    y.fill(T::default());
    sprs::prod::mul_acc_mat_vec_csr::<T, T, T, _, _, _, _>(a, x, y);
}

pub unsafe fn faer_product<T: faer::traits::ComplexField>(problem: &Problem) {
    // SAFETY: the caller's problem is a product.
    let (a, (x, y)) = unsafe { (faer_view::<T>(problem), vectors::<T>(problem)) };
    let x = MatRef::from_column_major_slice(x, a.ncols(), 1);
    let y = MatMut::from_column_major_slice_mut(y, a.nrows(), 1);
    sparse_dense_matmul(y, Accum::Replace, a, x, T::one_impl(), Par::rayon(0));
}

/// sprs has no public transpose into the caller's arrays, so its time includes allocating the result.
pub unsafe fn sprs_transpose<T: Copy + Default>(problem: &Problem) {
    // SAFETY: the caller's problem is a transpose.
    std::hint::black_box(unsafe { sprs_view::<T>(problem) }.to_other_storage());
}

pub unsafe fn deliver_sprs_transpose<T: Copy + Default>(problem: &Problem) {
    // SAFETY: the caller's problem is a transpose.
    let (a, (offsets, columns, values)) = unsafe { (sprs_view::<T>(problem), transposed(problem)) };
    let result = a.to_other_storage().into_raw_storage();
    offsets.copy_from_slice(&result.0);
    columns.copy_from_slice(&result.1);
    values.copy_from_slice(&result.2);
}

pub unsafe fn faer_transpose<T: Clone>(problem: &Problem) {
    // SAFETY: the caller's problem is a transpose.
    let (a, (offsets, columns, values)) = unsafe { (faer_view::<T>(problem), transposed(problem)) };
    // Read by columns, the same arrays are the transpose.
    let a = a.transpose();
    let mut scratch = MemBuffer::new(utils::transpose_scratch::<u32>(a.nrows(), a.ncols()));
    utils::transpose(values, offsets, columns, a, MemStack::new(&mut scratch));
}
