//! `rocsparse_mat_descr`: how a matrix's arrays are to be read.

use sparse_kernels::IndexBase;

use crate::check;
use crate::status::{Result, Status};

/// Each [`Property`] as the ABI numbers it.
#[derive(Clone, Default)]
pub struct Descriptor([i32; 5]);

#[derive(Clone, Copy)]
pub enum Property {
    IndexBase,
    Type,
    FillMode,
    DiagType,
    StorageMode,
}

const GENERAL: i32 = 0;
const SYMMETRIC: i32 = 1;
const HERMITIAN: i32 = 2;
const UPPER: i32 = 1;
const UNIT: i32 = 1;
const UNSORTED: i32 = 1;

pub fn set(descr: Option<&mut Descriptor>, property: Property, code: i32) -> Result {
    let descr = check::given("descr", descr)?;
    let (name, values): (_, &[i32]) = match property {
        Property::IndexBase => ("rocsparse_index_base", &[0, 1]),
        Property::Type => ("rocsparse_matrix_type", &[0, 1, 2, 3]),
        Property::FillMode => ("rocsparse_fill_mode", &[0, 1]),
        Property::DiagType => ("rocsparse_diag_type", &[0, 1]),
        Property::StorageMode => ("rocsparse_storage_mode", &[0, 1]),
    };
    descr.0[property as usize] = check::choice(name, code, 0, values)?;
    Ok(())
}

impl Descriptor {
    pub fn get(&self, property: Property) -> i32 {
        self.0[property as usize]
    }

    pub fn base(&self) -> Result<IndexBase> {
        check::base(self.get(Property::IndexBase))
    }

    pub fn is_symmetric(&self) -> bool {
        self.get(Property::Type) == SYMMETRIC
    }

    pub fn is_upper(&self) -> bool {
        self.get(Property::FillMode) == UPPER
    }

    pub fn is_unit(&self) -> bool {
        self.get(Property::DiagType) == UNIT
    }

    pub fn check_sorted(&self) -> Result {
        if self.get(Property::StorageMode) == UNSORTED {
            return Status::RequiresSortedStorage.because("the storage mode is unsorted");
        }
        Ok(())
    }

    pub fn check_general_and_sorted(&self) -> Result {
        self.check_general()?;
        self.check_sorted()
    }

    pub fn check_general(&self) -> Result {
        if self.get(Property::Type) != GENERAL {
            return Status::NotImplemented.because("the matrix type is not general");
        }
        Ok(())
    }

    pub fn check_for_csrmv(&self, is_square: bool) -> Result {
        if self.get(Property::Type) == HERMITIAN {
            return Status::NotImplemented.because("the matrix type is Hermitian");
        }
        if self.get(Property::Type) != GENERAL && !is_square {
            return Status::InvalidSize.because("a symmetric or triangular matrix must be square");
        }
        self.check_sorted()
    }
}
