//! A hash set that numbers its items in the order in which they come. It uses open addressing.

use std::marker::PhantomData;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::{Result, runtime::memory::Pages, simd::prefetch_one};

const SLOTS_PER_ITEM: usize = 2;
/// An item's slot is the first that was free in the bucket that its hash picks, or in the buckets after that.
const BUCKET_SLOTS: usize = 8;
/// So many items get their slots at once, so that their misses in the cache overlap.
const PLACED_AT_ONCE: usize = 64;

/// Each slot is 0, or an item's number in its low bits and a *tag* above that: the low bits of the item's hash.
type Bucket = [u32; BUCKET_SLOTS];

pub(super) trait SetItem: Pod {
    /// The hash depends on nothing that [`Self::is_same`] ignores.
    fn hash(&self) -> u32;
    fn is_same(&self, other: &Self) -> bool;
}

/// Item 0 is there from the start, with zeros in all that is compared. It has no slot.
pub(super) struct NumberedSet<T> {
    items: Pages,
    buckets: Pages,
    len: usize,
    capacity: usize,
    /// How many bits of a slot hold the number.
    number_bits: u32,
    kind: PhantomData<T>,
}

impl<T: SetItem> NumberedSet<T> {
    /// An item, its slots, and its mark in a garbage collection.
    pub const ITEM_BYTES: u64 = (size_of::<T>() + 4 * SLOTS_PER_ITEM + 4) as u64;

    pub fn new(capacity: usize) -> Result<Self> {
        let buckets = (SLOTS_PER_ITEM * capacity).div_ceil(BUCKET_SLOTS);
        Ok(Self {
            items: Pages::new((capacity * size_of::<T>()) as u64)?,
            buckets: Pages::new((buckets * size_of::<Bucket>()) as u64)?,
            len: 1,
            capacity,
            number_bits: capacity.next_power_of_two().ilog2(),
            kind: PhantomData,
        })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The items by their numbers, and the room for more.
    #[inline(always)]
    pub fn items(&self) -> &[T] {
        cast_slice(&self.items)
    }

    #[inline(always)]
    pub fn items_mut(&mut self) -> &mut [T] {
        cast_slice_mut(&mut self.items)
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> &T {
        &self.items()[number as usize]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, number: u32) -> &mut T {
        &mut self.items_mut()[number as usize]
    }

    /// Gives each of the `hashes` the number of some item, which it starts to fetch. If an item has that hash, it is nearly
    /// always that one. No branch depends on the memory, so the misses in the cache overlap.
    #[inline(always)]
    pub fn guess_numbers(&self, hashes: impl Iterator<Item = u32>, numbers: &mut [u32]) {
        let (items, buckets): (_, &[Bucket]) = (self.items(), cast_slice(&self.buckets));
        for (number, hash) in numbers.iter_mut().zip(hashes) {
            *number = hash;
            prefetch_one(&buckets[first_bucket(hash, buckets)]);
        }
        let (number_bits, len) = (self.number_bits, self.len as u32);
        for number in numbers {
            let (hash, tag_mask) = (*number, u32::MAX << number_bits);
            let tag = hash << number_bits;
            let bucket = &buckets[first_bucket(hash, buckets)];
            let with_tag = bucket.iter().map(|&slot| if slot & tag_mask == tag { slot } else { 0 });
            // Two slots with that tag give a wrong number, which must still be an item's.
            *number = (with_tag.fold(0, |all, slot| all | slot) & !tag_mask).min(len - 1);
            prefetch_one(&items[*number as usize]);
        }
    }

    /// The number of the `item`, which is added if it is new. `None` if there is no room for that.
    #[inline(always)]
    pub fn number_of(&mut self, item: &T) -> Option<u32> {
        let hash = item.hash();
        let tag = hash << self.number_bits;
        let mut place = BUCKET_SLOTS * first_bucket(hash, cast_slice(&self.buckets));
        let slots: &[u32] = cast_slice(&self.buckets);
        while let slot @ 1.. = slots[place] {
            let number = slot ^ tag;
            if number >> self.number_bits == 0 && self.get(number).is_same(item) {
                return Some(number);
            }
            place = if place + 1 == slots.len() { 0 } else { place + 1 };
        }
        if self.len == self.capacity {
            return None;
        }
        let number = self.len as u32;
        self.len += 1;
        *self.get_mut(number) = *item;
        cast_slice_mut(&mut self.buckets)[place] = tag | number;
        Some(number)
    }

    /// A copy with a larger `capacity`.
    pub fn grown(&self, capacity: usize) -> Result<Self> {
        let mut grown = Self { len: self.len, ..Self::new(capacity)? };
        grown.items[..self.items.len()].copy_from_slice(&self.items);
        grown.place_all();
        Ok(grown)
    }

    /// Keeps the items that have a new number, which must ascend from 1 without a gap, each as `changed` makes it.
    pub fn retain(&mut self, new_numbers: &[u32], changed: impl Fn(T) -> T) {
        self.len = 1;
        for (old, &new) in (0..).zip(new_numbers).filter(|(_, new)| **new != 0) {
            *self.get_mut(new) = changed(*self.get(old));
            self.len += 1;
        }
        self.buckets.fill(0);
        self.place_all();
    }

    /// Gives each item a slot. The buckets are empty.
    fn place_all(&mut self) {
        let items: &[T] = cast_slice(&self.items);
        let buckets: &mut [Bucket] = cast_slice_mut(&mut self.buckets);
        for first in (1..self.len).step_by(PLACED_AT_ONCE) {
            let numbers = first..self.len.min(first + PLACED_AT_ONCE);
            let mut hashes = [0; PLACED_AT_ONCE];
            for (hash, item) in hashes.iter_mut().zip(&items[numbers.clone()]) {
                *hash = item.hash();
                prefetch_one(&buckets[first_bucket(*hash, buckets)]);
            }
            for (number, hash) in numbers.zip(hashes) {
                let mut index = first_bucket(hash, buckets);
                while buckets[index][BUCKET_SLOTS - 1] != 0 {
                    index = (index + 1) % buckets.len();
                }
                let taken = buckets[index].iter().map(|&slot| u32::from(slot != 0)).sum::<u32>();
                buckets[index][taken as usize] = hash << self.number_bits | number as u32;
            }
        }
    }
}

#[inline(always)]
fn first_bucket(hash: u32, buckets: &[Bucket]) -> usize {
    ((u64::from(hash) * buckets.len() as u64) >> 32) as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::splitmix::split_mix;

    /// Its low half is its hash, so a test can make items collide.
    impl SetItem for u64 {
        fn hash(&self) -> u32 {
            *self as u32
        }

        fn is_same(&self, other: &Self) -> bool {
            self == other
        }
    }

    #[test]
    fn it_numbers_items_as_a_list_does_however_they_collide() {
        // All hashes differ; or all have one tag; or all pick the last bucket, and so go on in the first.
        for fixed_bits in [0, 0x00ff_ffff, 0xffff_0000] {
            let (mut set, mut list) = (NumberedSet::<u64>::new(20).unwrap(), vec![0]);
            for draw in 0..2000 {
                let item = split_mix(1, split_mix(2, draw) % 700) | fixed_bits;
                if !list.contains(&item) {
                    list.push(item);
                }
                let number = set.number_of(&item).unwrap_or_else(|| {
                    set = set.grown(set.capacity() * 3 / 2).unwrap();
                    set.number_of(&item).unwrap()
                });
                assert!(list[number as usize] == item && set.len() == list.len());
            }
            let mut guesses = vec![0; list.len()];
            set.guess_numbers(list.iter().map(u64::hash), &mut guesses);
            assert!(guesses.iter().all(|&guess| (guess as usize) < list.len()));
            let right = (0..).zip(guesses).filter(|(number, guess)| number == guess).count();
            assert!(fixed_bits != 0 || right > list.len() * 9 / 10, "{right}");
        }
    }
}
