//! `rocsparse_spmat_descr`, for COO and CSR matrices.
//!
//! A function with `CONST` serves both the plain routine and the one with `const` in its name.

use std::any::Any;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Datatype, size, writable};
use crate::check::{self, Sizes};
use crate::combination::Terms;
use crate::descriptor::{self, Descriptor, Property};
use crate::matrix::{Format, Indices, Matrix};
use crate::object::{Out, give};
use crate::pointer::Untyped;
use crate::reordered::Kept;
use crate::status::{Result, Status};

/// A `rocsparse_indextype`.
#[derive(Clone, Copy, PartialEq)]
#[repr(i32)]
pub enum IndexType {
    U16 = 1,
    I32 = 2,
    I64 = 3,
}

impl IndexType {
    fn new(name: &str, code: i32) -> Result<IndexType> {
        let all = [IndexType::U16, IndexType::I32, IndexType::I64];
        check::choice(name, code, 1, &all)
    }

    fn indices(self, name: &'static str, pointer: Untyped, len: usize) -> Result<Indices> {
        Ok(match self {
            IndexType::I64 => Indices::Wide(pointer.cast().array(name, len)?),
            _ => Indices::Narrow(pointer.cast().array(name, len)?),
        })
    }
}

pub struct SparseDescriptor {
    pub format: Format,
    pub rows: usize,
    pub cols: usize,
    /// The row offsets, or the row of each entry.
    row_data: Untyped,
    col_data: Untyped,
    values: Untyped,
    pub row_type: IndexType,
    pub col_type: IndexType,
    pub datatype: Datatype,
    pub is_const: bool,
    /// The base and the attributes.
    pub properties: Descriptor,
    state: Mutex<State>,
}

/// What routines change, although one call may be given a descriptor twice, or as `const`.
#[derive(Default)]
pub struct State {
    pub nnz: usize,
    /// The `Offsets` that `spmv` has made of the rows.
    pub offsets: Option<Arc<dyn Any + Send + Sync>>,
    /// Set once a solve has been preprocessed.
    pub solve_pattern: Option<Kept>,
    /// Set if this is the result of `spgemm`.
    pub terms: Option<Terms>,
}

impl SparseDescriptor {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether kernels take 64-bit indices. Wide offsets alone are narrowed if they can be, since they are the shorter array.
    pub fn is_wide(&self) -> Result<bool> {
        match (self.row_type, self.col_type) {
            (IndexType::I64, IndexType::I64) => Ok(true),
            (IndexType::I32 | IndexType::I64, IndexType::I32) => {
                Ok(self.state().nnz >= i32::MAX as usize)
            }
            _ => Status::NotImplemented.because("the index types are not supported"),
        }
    }

    /// `T` is the descriptor's type, and [`is_wide`](Self::is_wide) has accepted the index types.
    pub fn matrix<T>(&self) -> Result<Matrix<T>> {
        let nnz = self.state().nnz;
        self.matrix_with(nnz)
    }

    /// As [`matrix`](Self::matrix), with only the first `nnz` entries.
    pub fn matrix_with<T>(&self, nnz: usize) -> Result<Matrix<T>> {
        let (rows, cols) = (self.rows, self.cols);
        let (name, len) = match self.format {
            Format::Coo => ("coo_row_ind", nnz),
            Format::Csr if rows == 0 && self.row_data.is_null() => ("csr_row_ptr", 0),
            Format::Csr => ("csr_row_ptr", rows + 1),
        };
        Ok(Matrix {
            format: self.format,
            sizes: Sizes { rows, cols, nnz },
            base: self.properties.base()?,
            rows: self.row_type.indices(name, self.row_data, len)?,
            col: self.col_type.indices("col_ind", self.col_data, nnz)?,
            val: self.values.cast().array("val", nnz)?,
        })
    }

    pub fn check_writable(&self, name: &str) -> Result {
        if self.is_const {
            return Status::InvalidPointer.because(format!("the output `{name}` is `const`"));
        }
        Ok(())
    }

    fn seen<const CONST: bool>(&self, pointer: Untyped) -> Untyped {
        writable(pointer, self.is_const && !CONST)
    }
}

/// A COO matrix has one index type, which is passed twice.
pub fn create<const CONST: bool>(
    format: Format,
    out: Out<Box<SparseDescriptor>>,
    [rows, cols, nnz]: [i64; 3],
    [row_data, col_data, values]: [Untyped; 3],
    [row_type, col_type]: [i32; 2],
    base: i32,
    datatype: i32,
) -> Result {
    let out = check::given("descr", out)?;
    let (rows, cols, nnz) = (size("rows", rows)?, size("cols", cols)?, size("nnz", nnz)?);
    if nnz > rows.saturating_mul(cols) {
        let cause = format!("`nnz` is {nnz}, which is more than {rows} x {cols}");
        return Status::InvalidSize.because(cause);
    }
    match format {
        Format::Coo => row_data.required_for("coo_row_ind", nnz)?,
        Format::Csr => row_data.required_for("csr_row_ptr", rows)?,
    }
    col_data.required_for("col_ind", nnz)?;
    values.required_for("val", nnz)?;
    let mut properties = Descriptor::default();
    descriptor::set(Some(&mut properties), Property::IndexBase, base)?;
    out.write(Box::new(SparseDescriptor {
        format,
        rows,
        cols,
        row_data,
        col_data,
        values,
        row_type: IndexType::new("rocsparse_indextype", row_type)?,
        col_type: IndexType::new("rocsparse_indextype", col_type)?,
        datatype: Datatype::new("data_type", datatype)?,
        is_const: CONST,
        properties,
        state: Mutex::new(State {
            nnz,
            ..State::default()
        }),
    }));
    Ok(())
}

pub fn get_size(
    descr: Option<&SparseDescriptor>,
    rows: Out<i64>,
    cols: Out<i64>,
    nnz: Out<i64>,
) -> Result {
    let descr = check::given("descr", descr)?;
    give("rows", rows, descr.rows as i64)?;
    give("cols", cols, descr.cols as i64)?;
    give("nnz", nnz, descr.state().nnz as i64)
}

pub fn get_coo<const CONST: bool>(
    descr: Option<&SparseDescriptor>,
    rows: Out<i64>,
    cols: Out<i64>,
    nnz: Out<i64>,
    row_data: Out<Untyped>,
    col_data: Out<Untyped>,
    values: Out<Untyped>,
    row_type: Out<i32>,
    base: Out<i32>,
    datatype: Out<i32>,
) -> Result {
    get_size(descr, rows, cols, nnz)?;
    get_values::<CONST>(descr, values)?;
    get_index_base(descr, base)?;
    let descr = check::given("descr", descr)?;
    give("row_data", row_data, descr.seen::<CONST>(descr.row_data))?;
    give("col_ind", col_data, descr.seen::<CONST>(descr.col_data))?;
    give("idx_type", row_type, descr.row_type as i32)?;
    give("data_type", datatype, descr.datatype as i32)
}

pub fn get_csr<const CONST: bool>(
    descr: Option<&SparseDescriptor>,
    rows: Out<i64>,
    cols: Out<i64>,
    nnz: Out<i64>,
    row_data: Out<Untyped>,
    col_data: Out<Untyped>,
    values: Out<Untyped>,
    row_type: Out<i32>,
    col_type: Out<i32>,
    base: Out<i32>,
    datatype: Out<i32>,
) -> Result {
    get_coo::<CONST>(
        descr, rows, cols, nnz, row_data, col_data, values, row_type, base, datatype,
    )?;
    let descr = check::given("descr", descr)?;
    give("col_ind_type", col_type, descr.col_type as i32)
}

pub fn set_pointers(
    format: Format,
    descr: Option<&mut SparseDescriptor>,
    [row_data, col_data, values]: [Untyped; 3],
) -> Result {
    let descr = check::given("descr", descr)?;
    let nnz = descr.state().nnz;
    row_data.required("row_data")?;
    if format == Format::Coo || nnz > 0 {
        col_data.required("col_ind")?;
        values.required("val")?;
    }
    (descr.row_data, descr.col_data, descr.values) = (row_data, col_data, values);
    descr.state().offsets = None;
    Ok(())
}

pub fn get_nnz(descr: Option<&SparseDescriptor>, nnz: Out<i64>) -> Result {
    give("nnz", nnz, check::given("descr", descr)?.state().nnz as i64)
}

pub fn get_format(descr: Option<&SparseDescriptor>, format: Out<i32>) -> Result {
    let code = match check::given("descr", descr)?.format {
        Format::Coo => 0,
        Format::Csr => 2,
    };
    give("format", format, code)
}

pub fn get_index_base(descr: Option<&SparseDescriptor>, base: Out<i32>) -> Result {
    let properties = &check::given("descr", descr)?.properties;
    give("idx_base", base, properties.get(Property::IndexBase))
}

pub fn get_values<const CONST: bool>(
    descr: Option<&SparseDescriptor>,
    values: Out<Untyped>,
) -> Result {
    let descr = check::given("descr", descr)?;
    give("values", values, descr.seen::<CONST>(descr.values))
}

pub fn set_values(descr: Option<&mut SparseDescriptor>, values: Untyped) -> Result {
    let descr = check::given("descr", descr)?;
    values.required("values")?;
    descr.values = values;
    Ok(())
}

/// Checks the arguments that name an attribute and hold its value, which is a C enum.
fn attribute(code: i32, data: *const c_void, bytes: usize) -> Result<Property> {
    let all = [
        Property::FillMode,
        Property::DiagType,
        Property::Type,
        Property::StorageMode,
    ];
    let property = check::choice("attribute", code, 0, &all)?;
    check::array("data", data, 1)?;
    if bytes != size_of::<i32>() {
        return Status::InvalidSize.because(format!("`data_size` is {bytes}, but must be 4"));
    }
    Ok(property)
}

pub unsafe fn get_attribute(
    descr: Option<&SparseDescriptor>,
    code: i32,
    data: *mut c_void,
    bytes: usize,
) -> Result {
    let properties = &check::given("descr", descr)?.properties;
    let value = properties.get(attribute(code, data, bytes)?);
    // SAFETY: the ABI's contract puts `bytes` bytes there, which are those of an `i32`.
    unsafe { data.cast::<i32>().write_unaligned(value) };
    Ok(())
}

pub unsafe fn set_attribute(
    descr: Option<&mut SparseDescriptor>,
    code: i32,
    data: *const c_void,
    bytes: usize,
) -> Result {
    let properties = &mut check::given("descr", descr)?.properties;
    let property = attribute(code, data, bytes)?;
    // SAFETY: the ABI's contract puts `bytes` bytes there, which are those of an `i32`.
    let value = unsafe { data.cast::<i32>().read_unaligned() };
    descriptor::set(Some(properties), property, value)
}
