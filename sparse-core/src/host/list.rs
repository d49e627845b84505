//! The lists that a kernel's maps and sets are made of. `schedule/lists.hip` has the same for a GPU, and explains them.

use super::ops::fault;
use crate::kernel::{Fault, Witness};

/// Up to this many keys are searched one by one, with no index.
const FEW_KEYS: usize = 8;
/// A list's first capacity, in elements. Most rows then allocate once.
const FIRST_CAPACITY: usize = 64;
const FIRST_INDEX: usize = 256;
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// An integer that is the key of a map.
#[diagnostic::on_unimplemented(
    message = "the keys of a map or a set are integers, and these are `{Self}`"
)]
pub trait Key: Copy + Ord {
    /// A number that differs from that of any other key.
    fn bits(self) -> u64;
}

macro_rules! keys {
    ($($ty:ty)*) => {$(
        impl Key for $ty {
            #[inline(always)]
            fn bits(self) -> u64 {
                self as u64
            }
        }
    )*};
}
keys!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

/// A local array that grows.
#[derive(Clone)]
pub struct List<T>(Vec<T>);

/// The witness of a list's type, made from the witness of its element type.
#[derive(Clone, Copy)]
pub struct ListOf<W>(pub W);

impl<W: Witness> Witness for ListOf<W> {
    type Of = List<W::Of>;
}

impl<T> List<T> {
    /// The empty one.
    pub const NEW: Self = Self(Vec::new());

    /// How many elements it has.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty, reason = "generated code needs none")]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// An element, to read.
    #[inline(always)]
    pub fn at(&self, index: usize, site: u32) -> Result<&T, Fault> {
        let len = self.len();
        self.0.get(index).ok_or_else(|| fault(site, index, len))
    }

    /// An element, to write.
    #[inline(always)]
    pub fn at_mut(&mut self, index: usize, site: u32) -> Result<&mut T, Fault> {
        let len = self.len();
        self.0.get_mut(index).ok_or_else(|| fault(site, index, len))
    }

    /// Appends an element.
    #[inline]
    pub fn push(&mut self, element: T) -> Result<(), Fault> {
        if self.len() == self.0.capacity() {
            self.make_room(FIRST_CAPACITY.max(2 * self.len()))?;
        }
        self.0.push(element);
        Ok(())
    }

    /// Makes room for `len` elements in all. A slot must fit a `u32`.
    fn make_room(&mut self, len: usize) -> Result<(), Fault> {
        if u32::try_from(len).is_err() || self.0.try_reserve(len - self.len()).is_err() {
            return Err(Fault::MAPS_DO_NOT_FIT);
        }
        Ok(())
    }
}

impl<K: Key> List<K> {
    /// The slot of a key among these, or their number if it has none.
    #[inline]
    pub fn find(&self, index: &List<u32>, key: K) -> usize {
        if index.0.is_empty() {
            let found = self.0.iter().position(|&own| own == key);
            return found.unwrap_or(self.len());
        }
        let mut place = index.home(key);
        while let Some(slot) = index.0[place].checked_sub(1) {
            if self.0[slot as usize] == key {
                return slot as usize;
            }
            place = index.after(place);
        }
        self.len()
    }
}

impl List<u32> {
    /// Adds the last of the keys to this index, which stays at least half free.
    #[inline]
    pub fn enter_last<K: Key>(&mut self, keys: &List<K>) -> Result<(), Fault> {
        let count = keys.len();
        if 2 * count <= self.len() {
            self.enter(keys.0[count - 1], count - 1);
        } else if count > FEW_KEYS {
            self.rebuild(keys)?;
        }
        Ok(())
    }

    /// Makes this the slots of all the keys, by rising key.
    pub fn sort<K: Key>(&mut self, keys: &List<K>) -> Result<(), Fault> {
        let sorted = self.len();
        if sorted >= keys.len() {
            return Ok(());
        }
        self.make_room(keys.len())?;
        self.0.extend(sorted as u32..keys.len() as u32);
        let key = |&slot: &u32| keys.0[slot as usize];
        if sorted == 0 {
            self.0.sort_unstable_by_key(key);
        } else {
            // The stable sort takes linear time over the part that is in order.
            self.0.sort_by_key(key);
        }
        Ok(())
    }

    fn rebuild<K: Key>(&mut self, keys: &List<K>) -> Result<(), Fault> {
        let places = FIRST_INDEX.max((2 * keys.len()).next_power_of_two());
        self.0.clear();
        self.make_room(places)?;
        self.0.resize(places, 0);
        for (slot, &key) in keys.0.iter().enumerate() {
            self.enter(key, slot);
        }
        Ok(())
    }

    #[inline]
    fn enter(&mut self, key: impl Key, slot: usize) {
        let mut place = self.home(key);
        while self.0[place] != 0 {
            place = self.after(place);
        }
        self.0[place] = slot as u32 + 1;
    }

    /// Where the search for a key begins. The second product spreads keys with any stride.
    #[inline]
    fn home(&self, key: impl Key) -> usize {
        let once = key.bits().wrapping_mul(GOLDEN_RATIO);
        let twice = (once ^ (once >> 32)).wrapping_mul(GOLDEN_RATIO);
        (twice >> 32) as usize & (self.len() - 1)
    }

    #[inline]
    fn after(&self, place: usize) -> usize {
        (place + 1) & (self.len() - 1)
    }
}
