//! The nodes that a writer has met, each stored once. Those for which there is no memory go to scratch.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::{
    Result,
    runtime::{compute::Compute, spool::Spool},
};

/// The numbers of a node's quarters, or a leaf's cells and a mark.
pub(super) type NodeKey = [u32; 4];

pub(super) const KEY_BYTES: u64 = size_of::<NodeKey>() as u64;

pub(super) fn leaf_key(cells: u64) -> NodeKey {
    [cells as u32, (cells >> 32) as u32, u32::MAX, 0]
}

/// Numbers its keys from 1, in the order in which they come. Its owner leases its memory.
pub(super) struct KnownNodes {
    /// A hash table. Each slot is 0, or a number in the bits of `number_mask` and a part of its key's hash in the others.
    slots: Vec<u32>,
    number_mask: u32,
    /// The first keys stay in memory, since those that recur most tend to come first.
    held: Vec<NodeKey>,
    most_held: usize,
    spilled: Spool,
}

impl KnownNodes {
    /// The memory for a `capacity`, without the [`KEY_BYTES`] of each key that is held.
    pub fn table_bytes(capacity: usize) -> u64 {
        4 * slots_for(capacity) as u64
    }

    pub fn new(capacity: usize, most_held: usize, cx: &Compute) -> Self {
        Self {
            slots: vec![0; slots_for(capacity)],
            number_mask: ((capacity as u64 + 1).next_power_of_two() - 1) as u32,
            held: Vec::with_capacity(most_held),
            most_held,
            spilled: Spool::new(0, cx),
        }
    }

    pub fn len(&self) -> usize {
        self.held.len() + (self.spilled.len() / KEY_BYTES) as usize
    }

    pub fn key(&self, number: u32) -> Result<NodeKey> {
        let index = number as usize - 1;
        if let Some(&key) = self.held.get(index) {
            return Ok(key);
        }
        let mut key = NodeKey::default();
        self.spilled
            .read_at((index - self.held.len()) as u64 * KEY_BYTES, bytemuck::bytes_of_mut(&mut key))?;
        Ok(key)
    }

    /// The number of `key`, if it is known.
    pub fn find(&self, key: NodeKey) -> Result<Option<u32>> {
        let (mut place, hash_bits) = self.first_place_and_hash_bits(key);
        while let slot @ 1.. = self.slots[place] {
            let number = slot & self.number_mask;
            if slot == hash_bits | number && self.key(number)? == key {
                return Ok(Some(number));
            }
            place = self.place_after(place);
        }
        Ok(None)
    }

    /// Adds a `key` that is not known, within the capacity, and returns its number.
    pub fn add(&mut self, key: NodeKey) -> Result<u32> {
        if self.held.len() < self.most_held {
            self.held.push(key);
        } else {
            self.spilled.push(bytemuck::bytes_of(&key))?;
        }
        let (mut place, hash_bits) = self.first_place_and_hash_bits(key);
        while self.slots[place] != 0 {
            place = self.place_after(place);
        }
        let number = self.len() as u32;
        self.slots[place] = hash_bits | number;
        Ok(number)
    }

    pub fn forget_all(&mut self, cx: &Compute) {
        self.slots.fill(0);
        self.held.clear();
        self.spilled = Spool::new(0, cx);
    }

    fn first_place_and_hash_bits(&self, key: NodeKey) -> (usize, u32) {
        let hash = FxBuildHasher.hash_one(key);
        let place = (u128::from(hash) * self.slots.len() as u128) >> 64;
        (place as usize, hash as u32 & !self.number_mask)
    }

    fn place_after(&self, place: usize) -> usize {
        if place + 1 == self.slots.len() { 0 } else { place + 1 }
    }
}

fn slots_for(capacity: usize) -> usize {
    capacity + capacity / 2 + 1
}

#[test]
fn keys_have_the_same_numbers_in_memory_and_in_scratch() {
    let cx = &crate::runtime::context::Context::for_test(1, 1 << 20);
    let key_of = |number: u32| leaf_key(crate::runtime::splitmix::split_mix(1, number.into()));
    for most_held in [0, 777, 20_000] {
        let mut known = KnownNodes::new(20_000, most_held, cx);
        for _ in 0..2 {
            for number in 1..=20_000 {
                assert_eq!(known.find(key_of(number)).unwrap(), None);
                assert_eq!(known.add(key_of(number)).unwrap(), number);
                assert_eq!(known.find(key_of(number.div_ceil(3))).unwrap(), Some(number.div_ceil(3)));
            }
            known.forget_all(cx);
        }
    }
}
