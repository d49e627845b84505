//! `rocsparse_dnvec_descr` and `rocsparse_dnmat_descr`. A vector is kept as a matrix of one column.
//!
//! A function with `CONST` serves both the plain routine and the one with `const` in its name.

use sparse_kernels::prelude::*;

use super::{Datatype, size, writable};
use crate::check;
use crate::dense::{Dense, Layout};
use crate::object::{Out, give};
use crate::pointer::Untyped;
use crate::status::{Result, Status};

pub struct DenseDescriptor {
    rows: usize,
    cols: usize,
    layout: Layout,
    values: Untyped,
    pub datatype: Datatype,
    is_const: bool,
}

impl DenseDescriptor {
    /// The shape of `op(self)`.
    pub fn shape_after(&self, op: Operation) -> (usize, usize) {
        match op {
            Operation::None => (self.rows, self.cols),
            _ => (self.cols, self.rows),
        }
    }

    /// The part of `op(self)` that has this shape. `T` is the descriptor's type.
    pub fn input<T: Scalar>(
        &self,
        name: &'static str,
        op: Operation,
        (rows, cols): (usize, usize),
    ) -> Result<Dense<T>> {
        let (own_rows, own_cols) = self.shape_after(op);
        if own_rows < rows || own_cols < cols {
            return Status::InvalidSize.because(format!(
                "`{name}` gives {own_rows} x {own_cols} elements, but {rows} x {cols} are needed"
            ));
        }
        let layout = self.layout.after(op);
        Ok(Dense::new(name, self.values.cast(), (rows, cols), layout)?.conjugated_by(op))
    }

    pub fn output<T: Scalar>(&self, name: &'static str, shape: (usize, usize)) -> Result<Dense<T>> {
        if self.is_const {
            return Status::InvalidPointer.because(format!("the output `{name}` is `const`"));
        }
        self.input(name, Operation::None, shape)
    }

    fn values<const CONST: bool>(&self) -> Untyped {
        writable(self.values, self.is_const && !CONST)
    }
}

pub fn create_vector<const CONST: bool>(
    out: Out<Box<DenseDescriptor>>,
    len: i64,
    values: Untyped,
    datatype: i32,
) -> Result {
    let out = check::given("descr", out)?;
    let rows = size("size", len)?;
    values.required_for("values", rows)?;
    out.write(Box::new(DenseDescriptor {
        rows,
        cols: 1,
        layout: Layout::VECTOR,
        values,
        datatype: Datatype::new("data_type", datatype)?,
        is_const: CONST,
    }));
    Ok(())
}

pub fn create_matrix<const CONST: bool>(
    out: Out<Box<DenseDescriptor>>,
    rows: i64,
    cols: i64,
    ld: i64,
    values: Untyped,
    datatype: i32,
    order: i32,
) -> Result {
    let out = check::given("descr", out)?;
    let (rows, cols) = (size("rows", rows)?, size("cols", cols)?);
    let datatype = Datatype::new("data_type", datatype)?;
    let layout = Layout {
        by_rows: check::choice("order", order, 0, &[true, false])?,
        ld: size("ld", ld)?,
    };
    layout.check("ld", (rows, cols))?;
    values.required_for("values", rows.min(cols))?;
    out.write(Box::new(DenseDescriptor {
        rows,
        cols,
        layout,
        values,
        datatype,
        is_const: CONST,
    }));
    Ok(())
}

pub fn get_vector<const CONST: bool>(
    descr: Option<&DenseDescriptor>,
    len: Out<i64>,
    values: Out<Untyped>,
    datatype: Out<i32>,
) -> Result {
    let descr = check::given("descr", descr)?;
    give("size", len, descr.rows as i64)?;
    give("values", values, descr.values::<CONST>())?;
    give("data_type", datatype, descr.datatype as i32)
}

pub fn get_matrix<const CONST: bool>(
    descr: Option<&DenseDescriptor>,
    rows: Out<i64>,
    cols: Out<i64>,
    ld: Out<i64>,
    values: Out<Untyped>,
    datatype: Out<i32>,
    order: Out<i32>,
) -> Result {
    let descr = check::given("descr", descr)?;
    give("rows", rows, descr.rows as i64)?;
    give("cols", cols, descr.cols as i64)?;
    give("ld", ld, descr.layout.ld as i64)?;
    give("values", values, descr.values::<CONST>())?;
    give("data_type", datatype, descr.datatype as i32)?;
    give("order", order, (!descr.layout.by_rows).into())
}

pub fn get_values<const CONST: bool>(
    descr: Option<&DenseDescriptor>,
    values: Out<Untyped>,
) -> Result {
    let descr = check::given("descr", descr)?;
    give("values", values, descr.values::<CONST>())
}

pub fn set_values(descr: Option<&mut DenseDescriptor>, values: Untyped) -> Result {
    let descr = check::given("descr", descr)?;
    values.required("values")?;
    descr.values = values;
    Ok(())
}
