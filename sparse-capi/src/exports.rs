//! The symbols of `include/sparse_capi.h`, in its order, and the functions behind them.

use std::ffi::{c_char, c_void};

use sparse_kernels::{Complex32 as C32, Complex64 as C64};

use crate::descriptor::{self, Descriptor, Property};
use crate::handle::{self, Handle};
use crate::info::{self, Info};
use crate::object::{self, Out};
use crate::status::{self, Status};
use crate::{convert, level1, product, sort};

/// `names(parameters) = function;` exports `function` under each name. A name may be followed by
/// the type that `T` stands for. A block may stand in place of `= function`.
macro_rules! export {
    () => {};
    ($($name:ident $(<$element:ty>)?),+ => $parameters:tt = $function:expr; $($rest:tt)*) => {
        $(const _: () = {
            $(type T = $element;)?
            export!(@call $name $parameters $function);
        };)+
        export!($($rest)*);
    };
    ($($name:ident $(<$element:ty>)?),+ => $parameters:tt $body:block; $($rest:tt)*) => {
        $(const _: () = {
            $(type T = $element;)?
            export!(@define $name $parameters $body);
        };)+
        export!($($rest)*);
    };
    (@call $name:ident ($($parameter:ident: $type:ty),*) $function:expr) => {
        export!(@define $name ($($parameter: $type),*) {
            // SAFETY: the C caller keeps the ABI's contract.
            unsafe { $function($($parameter),*) }
        });
    };
    (@define $name:ident ($($parameter:ident: $type:ty),*) $body:block) => {
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> Status {
            status::boundary(stringify!($name), || $body)
        }
    };
}

// After the macro, which they use.
mod generic;
mod matrices;
mod solvers;

/// Exports a descriptor property's setter and getter.
macro_rules! export_property {
    ($($set:ident, $get:ident = $property:ident;)*) => {$(
        export! {
            $set => (descr: Option<&mut Descriptor>, code: i32)
                = |descr, code| descriptor::set(descr, Property::$property, code);
        }

        #[unsafe(no_mangle)]
        extern "C" fn $get(descr: Option<&Descriptor>) -> i32 {
            descr.map_or(0, |descr| descr.get(Property::$property))
        }
    )*};
}

type H<'a> = Option<&'a Handle>;
type Descr<'a> = Option<&'a Descriptor>;
type MutInfo<'a> = Option<&'a mut Info>;
type Ints = crate::pointer::Pointer<i32>;

#[unsafe(no_mangle)]
extern "C" fn sparse_capi_last_error() -> *const c_char {
    status::last_error()
}

#[unsafe(no_mangle)]
extern "C" fn rocsparse_get_status_name(status: i32) -> *const c_char {
    status::describe(status).0.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn rocsparse_get_status_description(status: i32) -> *const c_char {
    status::describe(status).1.as_ptr()
}

export_property! {
    rocsparse_set_mat_index_base, rocsparse_get_mat_index_base = IndexBase;
    rocsparse_set_mat_type, rocsparse_get_mat_type = Type;
    rocsparse_set_mat_fill_mode, rocsparse_get_mat_fill_mode = FillMode;
    rocsparse_set_mat_diag_type, rocsparse_get_mat_diag_type = DiagType;
    rocsparse_set_mat_storage_mode, rocsparse_get_mat_storage_mode = StorageMode;
}

export! {
    sparse_capi_synchronize => (h: H) = handle::synchronize;
    rocsparse_create_handle => (out: Out<Box<Handle>>) = handle::create;
    rocsparse_destroy_handle => (h: Option<Box<Handle>>) = handle::destroy;
    rocsparse_set_stream => (h: Option<&mut Handle>, stream: *mut c_void) = handle::set_stream;
    rocsparse_get_stream => (h: H, out: Out<*mut c_void>) = handle::get_stream;
    rocsparse_set_pointer_mode => (h: Option<&mut Handle>, mode: i32) = handle::set_pointer_mode;
    rocsparse_get_pointer_mode => (h: H, out: Out<i32>) = handle::get_pointer_mode;
    rocsparse_get_version => (h: H, out: Out<i32>) = handle::get_version;
    rocsparse_get_git_rev => (h: H, rev: *mut c_char) = handle::get_git_rev;

    rocsparse_create_mat_descr => (out: Out<Box<Descriptor>>) = object::create;
    rocsparse_copy_mat_descr => (dest: *mut Descriptor, src: *const Descriptor) = object::copy;
    rocsparse_destroy_mat_descr => (descr: Option<Box<Descriptor>>) = object::destroy;
    rocsparse_create_mat_info => (out: Out<Box<Info>>) = object::create;
    rocsparse_copy_mat_info => (dest: *mut Info, src: *const Info) = object::copy;
    rocsparse_destroy_mat_info => (info: Option<Box<Info>>) = object::destroy;

    rocsparse_sgthr<f32>, rocsparse_dgthr<f64>, rocsparse_cgthr<C32>, rocsparse_zgthr<C64>
        => (h: H, nnz: i32, y: *const T, x_val: *mut T, x_ind: *const i32, base: i32)
        = level1::gthr;
    rocsparse_sgthrz<f32>, rocsparse_dgthrz<f64>, rocsparse_cgthrz<C32>, rocsparse_zgthrz<C64>
        => (h: H, nnz: i32, y: *mut T, x_val: *mut T, x_ind: *const i32, base: i32)
        = level1::gthrz;
    rocsparse_ssctr<f32>, rocsparse_dsctr<f64>, rocsparse_csctr<C32>, rocsparse_zsctr<C64>,
    rocsparse_isctr<i32>
        => (h: H, nnz: i32, x_val: *const T, x_ind: *const i32, y: *mut T, base: i32)
        = level1::sctr;
    rocsparse_saxpyi<f32>, rocsparse_daxpyi<f64>, rocsparse_caxpyi<C32>, rocsparse_zaxpyi<C64>
        => (h: H, nnz: i32, alpha: *const T, x_val: *const T, x_ind: *const i32, y: *mut T,
            base: i32)
        = level1::axpyi;
    rocsparse_sdoti<f32>, rocsparse_ddoti<f64>, rocsparse_cdoti<C32>, rocsparse_zdoti<C64>
        => (h: H, nnz: i32, x_val: *const T, x_ind: *const i32, y: *const T, result: *mut T,
            base: i32)
        = level1::dot::<T, false>;
    rocsparse_cdotci<C32>, rocsparse_zdotci<C64>
        => (h: H, nnz: i32, x_val: *const T, x_ind: *const i32, y: *const T, result: *mut T,
            base: i32)
        = level1::dot::<T, true>;
    rocsparse_sroti<f32>, rocsparse_droti<f64>
        => (h: H, nnz: i32, x_val: *mut T, x_ind: *const i32, y: *mut T, c: *const T, s: *const T,
            base: i32)
        = level1::roti;

    rocsparse_scsrmv<f32>, rocsparse_dcsrmv<f64>, rocsparse_ccsrmv<C32>, rocsparse_zcsrmv<C64>
        => (h: H, trans: i32, m: i32, n: i32, nnz: i32, alpha: *const T, descr: Descr,
            val: *const T, row_ptr: *const i32, col_ind: *const i32, info: Option<&Info>,
            x: *const T, beta: *const T, y: *mut T)
        = product::csrmv;
    rocsparse_scoomv<f32>, rocsparse_dcoomv<f64>, rocsparse_ccoomv<C32>, rocsparse_zcoomv<C64>
        => (h: H, trans: i32, m: i32, n: i32, nnz: i32, alpha: *const T, descr: Descr,
            val: *const T, row_ind: *const i32, col_ind: *const i32,
            x: *const T, beta: *const T, y: *mut T)
        = product::coomv;
    rocsparse_scsrmv_analysis<f32>, rocsparse_dcsrmv_analysis<f64>,
    rocsparse_ccsrmv_analysis<C32>, rocsparse_zcsrmv_analysis<C64>
        => (h: H, trans: i32, m: i32, n: i32, nnz: i32, descr: Descr,
            val: *const T, row_ptr: *const i32, col_ind: *const i32, info: Option<&mut Info>)
        = info::analyse;
    rocsparse_csrmv_clear => (h: H, info: Option<&mut Info>) = info::clear;

    rocsparse_csr2coo => (h: H, row_ptr: *const i32, nnz: i32, m: i32, row_ind: *mut i32, base: i32)
        = convert::csr2coo;
    rocsparse_coo2csr => (h: H, row_ind: *const i32, nnz: i32, m: i32, row_ptr: *mut i32, base: i32)
        = convert::coo2csr;
    rocsparse_csr2csc_buffer_size
        => (h: H, m: i32, n: i32, nnz: i32, row_ptr: *const i32, col_ind: *const i32, action: i32,
            out: Out<usize>)
        = convert::csr2csc_buffer_size;
    rocsparse_scsr2csc<f32>, rocsparse_dcsr2csc<f64>,
    rocsparse_ccsr2csc<C32>, rocsparse_zcsr2csc<C64>
        => (h: H, m: i32, n: i32, nnz: i32, val: *const T, row_ptr: *const i32, col_ind: *const i32,
            out_val: *mut T, row_ind: *mut i32, col_ptr: *mut i32, action: i32, base: i32,
            buffer: *mut c_void)
        = convert::csr2csc;

    rocsparse_create_identity_permutation => (h: H, n: i32, p: *mut i32)
        = sort::create_identity_permutation;
    rocsparse_coosort_buffer_size
        => (h: H, m: i32, n: i32, nnz: i32, row: *const i32, col: *const i32, out: Out<usize>)
        = sort::coosort_buffer_size;
    rocsparse_coosort_by_row
        => (h: H, m: i32, n: i32, nnz: i32, row: *mut i32, col: *mut i32, perm: *mut i32,
            buffer: *mut c_void)
        = sort::coosort::<true>;
    rocsparse_coosort_by_column
        => (h: H, m: i32, n: i32, nnz: i32, row: *mut i32, col: *mut i32, perm: *mut i32,
            buffer: *mut c_void)
        = sort::coosort::<false>;
    rocsparse_csrsort_buffer_size
        => (h: H, m: i32, n: i32, nnz: i32, ptr: *const i32, ind: *const i32, out: Out<usize>)
        = sort::compressed_sort_buffer_size::<true>;
    rocsparse_csrsort
        => (h: H, m: i32, n: i32, nnz: i32, descr: Descr, ptr: *const i32, ind: *mut i32,
            perm: *mut i32, buffer: *mut c_void)
        = sort::compressed_sort::<true>;
    rocsparse_cscsort_buffer_size
        => (h: H, m: i32, n: i32, nnz: i32, ptr: *const i32, ind: *const i32, out: Out<usize>)
        = sort::compressed_sort_buffer_size::<false>;
    rocsparse_cscsort
        => (h: H, m: i32, n: i32, nnz: i32, descr: Descr, ptr: *const i32, ind: *mut i32,
            perm: *mut i32, buffer: *mut c_void)
        = sort::compressed_sort::<false>;
}
