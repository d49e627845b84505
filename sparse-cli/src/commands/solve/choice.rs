//! Which methods and preconditioners are tried, and in what order.

use std::fmt;

use clap::ValueEnum;
use sparse_kernels::Error;
use sparse_kernels::prelude::*;
use sparse_kernels::solver::{Identity, Jacobi, Method, Multigrid, Operator, SymmetricGaussSeidel};

use super::nature::Nature;

/// With fewer rows, multigrid does not repay its set-up.
const MULTIGRID_ROWS: usize = 2000;
const SHORT_RESTART: usize = 50;
/// The last resort is GMRES with a basis of up to this many vectors, and this many values in all.
const LONG_RESTART: usize = 2000;
const LONG_BASIS: usize = 1 << 22;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum MethodName {
    /// Conjugate gradients, for a definite matrix that is symmetric or Hermitian
    Cg,
    /// Stabilised biconjugate gradients, for any matrix
    Bicgstab,
    /// Restarted GMRES, for any matrix
    Gmres,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Preconditioner {
    /// No preconditioner
    None,
    /// The diagonal
    Jacobi,
    /// Symmetric Gauss-Seidel
    Sgs,
    /// Incomplete LU factors with no fill
    Ilu0,
    /// Incomplete Cholesky factors with no fill
    Ic0,
    /// Smoothed-aggregation multigrid
    Amg,
}

impl Preconditioner {
    pub fn set_up<T: Scalar, I: SparseIndex>(
        self,
        stream: &Stream,
        a: &CsrMatrix<T, I>,
    ) -> Result<Box<dyn Operator<T>>, Error> {
        Ok(match self {
            Self::None => Box::new(Identity::new(stream, a.rows())?),
            Self::Jacobi => Box::new(Jacobi::new(stream, a)?),
            Self::Sgs => Box::new(SymmetricGaussSeidel::new(stream, a)?),
            Self::Ilu0 => Box::new(a.ilu0(stream)?),
            Self::Ic0 => Box::new(a.ic0(stream)?),
            Self::Amg => Box::new(Multigrid::new(stream, a)?),
        })
    }
}

/// What the options fix.
#[derive(Clone, Copy)]
pub struct Wishes {
    pub method: Option<MethodName>,
    pub preconditioner: Option<Preconditioner>,
    pub restart: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Choice {
    pub method: Method,
    pub preconditioner: Preconditioner,
}

impl Choice {
    /// Whether a step costs as much as hundreds of products.
    pub fn is_costly(self) -> bool {
        matches!(self.method, Method::Gmres { restart } if restart > SHORT_RESTART)
    }
}

/// The choices that the options leave, the most promising first. There is at least one.
pub fn choices(nature: &Nature, wishes: Wishes) -> Vec<Choice> {
    use Preconditioner::{Amg, Ilu0, Jacobi, None};
    let short = wishes.restart.unwrap_or(SHORT_RESTART);
    let long = (LONG_BASIS / nature.rows.max(1)).clamp(SHORT_RESTART, LONG_RESTART);
    let [short, long] = [short, wishes.restart.unwrap_or(long)].map(|restart| Method::Gmres {
        restart: restart.min(nature.rows.max(1)),
    });

    let mut all = Vec::new();
    if nature.may_be_definite() || wishes.method == Some(MethodName::Cg) {
        if nature.is_like_laplacian && nature.rows >= MULTIGRID_ROWS {
            all.push((MethodName::Cg, Method::Cg, Amg));
        }
        all.push((MethodName::Cg, Method::Cg, Jacobi));
    }
    let plain = if nature.has_even_diagonal {
        Jacobi
    } else {
        None
    };
    // ILU(0) helps most matrices, but its factors can be so unstable that no preconditioner does better.
    all.extend([
        (MethodName::Bicgstab, Method::BiCgStab, Ilu0),
        (MethodName::Gmres, short, Ilu0),
        (MethodName::Bicgstab, Method::BiCgStab, Jacobi),
        (MethodName::Bicgstab, Method::BiCgStab, plain),
        (MethodName::Gmres, long, Jacobi),
        (MethodName::Gmres, long, plain),
        (MethodName::Gmres, long, Ilu0),
    ]);

    let mut choices = Vec::new();
    for (name, method, preconditioner) in all {
        let choice = Choice {
            method,
            preconditioner: wishes.preconditioner.unwrap_or(preconditioner),
        };
        if wishes.method.is_none_or(|wished| wished == name) && !choices.contains(&choice) {
            choices.push(choice);
        }
    }
    choices
}

impl fmt::Display for Choice {
    /// In the words of the options.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.method {
            Method::Cg => f.write_str("cg")?,
            Method::Gmres { restart } => write!(f, "gmres({restart})")?,
            _ => f.write_str("bicgstab")?,
        }
        match self.preconditioner.to_possible_value() {
            Some(value) if self.preconditioner != Preconditioner::None => {
                write!(f, " with {}", value.get_name())
            }
            _ => f.write_str(" with no preconditioner"),
        }
    }
}
