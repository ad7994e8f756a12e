//! A hash set that numbers its items in the order in which they come. It uses open addressing.

use std::marker::PhantomData;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::{Result, runtime::memory::Pages, simd::prefetch};

pub(super) trait SetItem: Pod {
    /// The hash depends on nothing that [`Self::is_same`] ignores.
    fn hash(&self) -> u32;
    fn is_same(&self, other: &Self) -> bool;
}

/// SetItem 0 is all zeros, and is never found.
pub(super) struct NumberedSet<T> {
    items: Pages,
    /// Each is 0, or an item's hash above its number. They lie in the order of their hashes, but for collisions.
    slots: Pages,
    len: usize,
    capacity: usize,
    kind: PhantomData<T>,
}

impl<T: SetItem> NumberedSet<T> {
    /// An item, its slot and a half, and its mark in a garbage collection.
    pub const ITEM_BYTES: u64 = size_of::<T>() as u64 + 12 + 4;

    pub fn new(capacity: usize) -> Result<Self> {
        Ok(Self {
            items: Pages::new((capacity * size_of::<T>()) as u64)?,
            slots: Pages::new(8 * (capacity + capacity / 2) as u64)?,
            len: 1,
            capacity,
            kind: PhantomData,
        })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> &T {
        &cast_slice(&self.items)[number as usize]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, number: u32) -> &mut T {
        &mut cast_slice_mut(&mut self.items)[number as usize]
    }

    #[inline(always)]
    fn first_place(&self, hash: u32) -> usize {
        ((u64::from(hash) * (self.slots.len() as u64 / 8)) >> 32) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch(&self.slots[8 * self.first_place(hash)..], 1);
    }

    /// The number of the item with this `hash`, which is added if it is new. `None` if there is no room for that.
    #[inline(always)]
    pub fn number_of(&mut self, item: &T, hash: u32) -> Option<u32> {
        let mut place = self.first_place(hash);
        let slots: &[u64] = cast_slice(&self.slots);
        while let slot @ 1.. = slots[place] {
            if (slot >> 32) as u32 == hash && self.get(slot as u32).is_same(item) {
                return Some(slot as u32);
            }
            place = if place + 1 == slots.len() { 0 } else { place + 1 };
        }
        if self.len == self.capacity {
            return None;
        }
        let number = self.len as u32;
        self.len += 1;
        *self.get_mut(number) = *item;
        cast_slice_mut(&mut self.slots)[place] = u64::from(hash) << 32 | u64::from(number);
        Some(number)
    }

    fn add_slot(&mut self, slot: u64) {
        let mut place = self.first_place((slot >> 32) as u32);
        let slots: &mut [u64] = cast_slice_mut(&mut self.slots);
        while slots[place] != 0 {
            place = if place + 1 == slots.len() { 0 } else { place + 1 };
        }
        slots[place] = slot;
    }

    /// A copy with a larger `capacity`.
    pub fn grown(&self, capacity: usize) -> Result<Self> {
        let mut grown = Self { len: self.len, ..Self::new(capacity)? };
        grown.items[..self.items.len()].copy_from_slice(&self.items);
        for &slot in cast_slice::<u8, u64>(&self.slots).iter().filter(|&&slot| slot != 0) {
            grown.add_slot(slot);
        }
        Ok(grown)
    }

    /// Keeps the items that have a new number, which must ascend from 1 without a gap, each as `changed` makes it.
    pub fn retain(&mut self, new_numbers: &[u32], changed: impl Fn(T) -> T) {
        self.slots.fill(0);
        self.len = 1;
        for (old, &new) in (0..).zip(new_numbers).filter(|(_, new)| **new != 0) {
            let item = changed(*self.get(old));
            *self.get_mut(new) = item;
            self.add_slot(u64::from(item.hash()) << 32 | u64::from(new));
            self.len += 1;
        }
    }
}
