//! A launcher's arguments, without their types.

use crate::number::Type;
use crate::offsets::Analysis;
use crate::runtime::{Mode, Region, Use};
use crate::{Array, ArrayMut, Buffer, DeviceScalar, SparseIndex, Value};

/// One argument of a call.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    slot: Slot,
    region: Option<Region<'a>>,
    analysis: Option<&'a Analysis>,
}

/// The part of an argument that a job on the CPU keeps.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub ty: Type,
    pub width: usize,
    pub content: Content,
}

#[derive(Clone, Copy)]
pub(crate) enum Content {
    Value([u8; 16]),
    Memory {
        address: u64,
        len: usize,
        writes: bool,
    },
}

impl<'a> Argument<'a> {
    /// For `T`.
    pub fn value<T: Value>(value: T) -> Self {
        Self {
            slot: Slot {
                ty: T::TYPE,
                width: size_of::<T>(),
                content: Content::Value(value.to_slot()),
            },
            region: None,
            analysis: None,
        }
    }

    /// For `&[T]`.
    pub fn array<T: Value>(array: &'a impl Array<T>) -> Self {
        Self::memory::<T>(array.region(), false)
    }

    /// For `&[I]`.
    pub fn positions<I: SparseIndex>(array: &'a impl Array<I>) -> Self {
        Self {
            analysis: array
                .analysis()
                .and_then(|analysis| analysis.downcast_ref()),
            ..Self::array(array)
        }
    }

    /// For `&mut [T]` and `&mut [I]`.
    pub fn array_mut<T: Value>(array: &'a mut impl ArrayMut<T>) -> Self {
        Self::memory::<T>((*array).region(), true)
    }

    /// For `&T`.
    pub fn scalar<T: Value>(scalar: &'a DeviceScalar<T>) -> Self {
        Self::memory::<T>(scalar.region(), false)
    }

    /// For `&mut T`.
    pub fn scalar_mut<T: Value>(scalar: &'a mut DeviceScalar<T>) -> Self {
        Self::memory::<T>((*scalar).region(), true)
    }

    /// A temporary array of `len` elements of `width` bytes, which fit in `words`. With none, it is empty.
    pub(super) fn temporary(words: Option<&'a Buffer<u64>>, width: usize, len: usize) -> Self {
        let region = words.map(Array::region);
        let content = Content::Memory {
            address: region.map_or(0, |region| region.address()),
            len,
            writes: true,
        };
        Self {
            slot: Slot {
                ty: u64::TYPE,
                width,
                content,
            },
            region,
            analysis: None,
        }
    }

    fn memory<T: Value>(region: Region<'a>, writes: bool) -> Self {
        Self::numbers(region, T::TYPE, size_of::<T>(), writes)
    }

    /// The region as an array of numbers of `width` bytes.
    #[inline]
    pub(super) fn numbers(region: Region<'a>, ty: Type, width: usize, writes: bool) -> Self {
        let content = Content::Memory {
            address: region.address(),
            len: region.bytes() / width,
            writes,
        };
        Self {
            slot: Slot { ty, width, content },
            region: Some(region),
            analysis: None,
        }
    }

    pub(crate) fn slot(&self) -> Slot {
        self.slot
    }

    pub(crate) fn region(&self) -> Option<Region<'a>> {
        self.region
    }

    pub(crate) fn analysis(&self) -> Option<&'a Analysis> {
        self.analysis
    }

    pub(crate) fn width(&self) -> usize {
        self.slot.width
    }

    pub(crate) fn len(&self) -> usize {
        self.slot.len()
    }

    /// Whether a GPU can move each element whole.
    pub(crate) fn is_aligned(&self) -> bool {
        !self.slot.ty.complex
            || self
                .region
                .is_none_or(|region| region.address() % self.width() as u64 == 0)
    }

    /// The memory that a kernel touches through it. `filled` says that it writes every element and reads none.
    pub(super) fn uses(
        &self,
        name: &'a str,
        filled: bool,
    ) -> impl Iterator<Item = Use<'a>> + use<'a> {
        let mode = match self.slot.content {
            Content::Memory { writes: true, .. } if filled => Mode::Overwrite,
            Content::Memory { writes: true, .. } => Mode::Update,
            _ => Mode::Read,
        };
        let plan = self.analysis.and_then(|analysis| analysis.plan.as_ref());
        let own = self.region.map(|region| Use { name, region, mode });
        own.into_iter().chain(plan.map(|plan| Use {
            name,
            region: plan.region(),
            mode: Mode::Read,
        }))
    }

    /// Appends its member of the HIP text's `Arguments`, where each is aligned to eight bytes.
    pub(crate) fn append_to(&self, params: &mut Vec<u8>, spare: u64) {
        match self.slot.content {
            Content::Value(bytes) => params.extend(&bytes[..self.width().max(8)]),
            Content::Memory { address, len, .. } => {
                params.extend(if len == 0 { spare } else { address }.to_le_bytes());
                params.extend((len as u64).to_le_bytes());
            }
        }
    }
}

impl Slot {
    pub fn len(&self) -> usize {
        if let Content::Memory { len, .. } = self.content {
            len
        } else {
            0
        }
    }
}
