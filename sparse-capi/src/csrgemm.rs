//! The three steps of `csrgemm`. The arguments of a term that is left out are not looked at.

use sparse_kernels::prelude::*;

use crate::check;
use crate::combination::{self, Combination, Output, Terms};
use crate::handle::Handle;
use crate::info::Info;
use crate::matrix::Csr;
use crate::object::{Out, give_buffer_size};
use crate::pointer::{Pointer, Untyped};
use crate::status::Result;

/// The arguments that all steps have.
pub struct Csrgemm<'a, T> {
    pub handle: Option<&'a Handle>,
    pub trans_a: i32,
    pub trans_b: i32,
    pub m: i32,
    pub n: i32,
    pub k: i32,
    pub a: Csr<'a, T>,
    pub b: Csr<'a, T>,
    pub d: Csr<'a, T>,
}

/// The first of those arguments, checked. `A` is `m` by `k`, and `B` is `k` by `n`.
struct Head<'a> {
    handle: &'a Handle,
    ops: [Operation; 2],
    m: usize,
    n: usize,
    k: usize,
}

impl<'a, T: Scalar> Csrgemm<'a, T> {
    fn head(&self) -> Result<Head<'a>> {
        Ok(Head {
            handle: check::handle(self.handle)?,
            ops: [
                check::operation(self.trans_a)?,
                check::operation(self.trans_b)?,
            ],
            m: check::size("m", self.m)?,
            n: check::size("n", self.n)?,
            k: check::size("k", self.k)?,
        })
    }

    fn present(&self, terms: Terms) -> [Option<Csr<'a, T>>; 3] {
        [
            terms.multiplies.then_some(self.a),
            terms.multiplies.then_some(self.b),
            terms.adds.then_some(self.d),
        ]
    }

    /// Checks the operands' sizes, and then their pointers.
    fn operands(&self, head: &Head, terms: Terms) -> Result<Combination<T>> {
        for operand in self.present(terms).iter().flatten() {
            operand.nnz()?;
        }
        let [a, b, d] = self.present(terms);
        Ok(Combination {
            a: a.map(|a| a.matrix(head.m, head.k)).transpose()?,
            b: b.map(|b| b.matrix(head.k, head.n)).transpose()?,
            d: d.map(|d| d.matrix(head.m, head.n)).transpose()?,
        })
    }

    fn check_types(&self, terms: Terms, c: Option<Csr<'a, T>>) -> Result {
        let mut matrices = self.present(terms).into_iter().chain([c]).flatten();
        matrices.try_for_each(|matrix| matrix.descr()?.check_general())
    }

    pub fn buffer_size(
        self,
        alpha: Pointer<T>,
        beta: Pointer<T>,
        info: Option<&mut Info>,
        out: Out<usize>,
    ) -> Result {
        let info = check::given("info_C", info)?;
        let product_has_entries = self.k != 0 && self.a.nnz != 0 && self.b.nnz != 0;
        let terms = Terms::new(alpha, product_has_entries, beta, self.d.nnz != 0);
        info.terms = Some(terms);
        let head = self.head()?;
        self.operands(&head, terms)?;
        check::given("buffer_size", out.as_ref())?;
        self.check_types(terms, None)?;
        if terms.multiplies {
            combination::check_no_transposes(head.ops)?;
        }
        combination::check_any_scalar(alpha, beta)?;
        give_buffer_size(out, true)
    }

    pub fn nnz(
        self,
        c: Csr<'a, T>,
        nnz: Pointer<i32>,
        info: Option<&Info>,
        buffer: Untyped,
    ) -> Result {
        let terms = Terms::require(check::given("info_C", info)?.terms)?;
        let head = self.head()?;
        let mut operands = self.operands(&head, terms)?;
        let result = c.matrix(head.m, head.n)?;
        nnz.required("nnz_C")?;
        self.check_types(terms, Some(c))?;
        if head.m == 0 || head.n == 0 {
            operands = Combination::NONE;
        } else if terms.multiplies {
            combination::check_no_transposes(head.ops)?;
            buffer.required("temp_buffer")?;
        }
        let count = operands.count::<i32>(head.handle, &result)?;
        nnz.put(head.handle, "nnz_C", count as i32)
    }

    pub fn compute(
        self,
        alpha: Pointer<T>,
        beta: Pointer<T>,
        c: Csr<'a, T>,
        info: Option<&Info>,
        buffer: Untyped,
    ) -> Result {
        let head = self.head()?;
        let terms = Terms::require(check::given("info_C", info)?.terms)?;
        if !terms.multiplies && !terms.adds {
            return Ok(());
        }
        let operands = self.operands(&head, terms)?;
        let factors = terms.factors(head.handle, alpha, beta)?;
        let result = c.matrix_by_offsets(head.handle, head.m, head.n)?;
        self.check_types(terms, Some(c))?;
        if head.m == 0 || head.n == 0 {
            return Ok(());
        }
        if terms.multiplies {
            buffer.required("temp_buffer")?;
            combination::check_no_transposes(head.ops)?;
        }
        operands.fill::<i32>(head.handle, factors, &result, Output::Both)
    }
}
