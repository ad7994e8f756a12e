//! The wires of a network under construction, each with its value for all blocks of 3x3 cells.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::{
    life::model::rule::Rule,
    simd::program::{Builder, Network, Op, Wire},
};

/// A set of blocks of 3x3 cells, a bit for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BlockSet(pub [u64; 8]);

impl BlockSet {
    pub const ALL: Self = Self([u64::MAX; 8]);

    #[inline]
    fn with(self, op: Op, other: Self) -> Self {
        Self(std::array::from_fn(|word| op.apply(self.0[word], other.0[word])))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// A hash for which `(a ^ b).digest() == a.digest() ^ b.digest()`.
    #[inline]
    pub fn digest(self) -> u64 {
        self.0.iter().fold(0, |digest: u64, word| (digest.rotate_left(23) ^ digest >> 5) ^ word)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $op:ident),+) => {$(
        impl $operator for BlockSet {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                self.with(Op::$op, other)
            }
        }
    )+};
}
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);

impl Not for BlockSet {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}

/// A wire or its inverse. Inverting is free, since a gate that reads the inverse can be swapped for another kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Signal {
    index: usize,
    is_inverted: bool,
}

impl Not for Signal {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_inverted: !self.is_inverted, ..self }
    }
}

#[derive(Clone)]
pub(super) struct Signals {
    builder: Builder,
    wires: Vec<(Wire, BlockSet)>,
}

impl Signals {
    /// At first there are the nine cells, in reading order.
    pub fn new() -> Self {
        let cell = |place: usize| {
            let alive = Rule::from_fn(|block| block & 0o400 >> place != 0);
            (Wire::input(place / 3, place % 3), BlockSet(alive.table()))
        };
        Self { builder: Builder::default(), wires: (0..9).map(cell).collect() }
    }

    /// None of these is inverted.
    pub fn all(&self) -> impl Iterator<Item = Signal> + use<> {
        (0..self.wires.len()).map(|index| Signal { index, is_inverted: false })
    }

    /// The blocks for which it is 1.
    #[inline]
    pub fn blocks(&self, signal: Signal) -> BlockSet {
        let blocks = self.wires[signal.index].1;
        if signal.is_inverted { !blocks } else { blocks }
    }

    fn gate(&mut self, op: Op, a: Signal, b: Signal) -> Signal {
        let [(a, of_a), (b, of_b)] = [a, b].map(|signal| self.wires[signal.index]);
        self.wires.push((self.builder.gate(op, a, b), of_a.with(op, of_b)));
        Signal { index: self.wires.len() - 1, is_inverted: false }
    }

    pub fn and(&mut self, a: Signal, b: Signal) -> Signal {
        match (a.is_inverted, b.is_inverted) {
            (false, false) => self.gate(Op::And, a, b),
            (false, true) => self.gate(Op::AndNot, a, b),
            (true, false) => self.gate(Op::AndNot, b, a),
            (true, true) => !self.gate(Op::Or, a, b),
        }
    }

    pub fn or(&mut self, a: Signal, b: Signal) -> Signal {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Signal, b: Signal) -> Signal {
        Signal { is_inverted: a.is_inverted != b.is_inverted, ..self.gate(Op::Xor, a, b) }
    }

    /// Adds up bits, given by the power of two that they count as. Returns the bits of the sum.
    pub fn add_up(&mut self, mut by_weight: Vec<Vec<Signal>>) -> Vec<Signal> {
        let (mut sum, mut carries) = (vec![], vec![]);
        by_weight.reverse();
        loop {
            let mut bits = by_weight.pop().unwrap_or_default();
            bits.append(&mut carries);
            while bits.len() > 1 {
                let some: Vec<_> = bits.drain(..bits.len().min(3)).collect();
                let [bit, carry] = self.add(&some);
                bits.push(bit);
                carries.push(carry);
            }
            let Some(&bit) = bits.first() else { return sum };
            sum.push(bit);
        }
    }

    /// The sum and the carry of two or three bits. Where the three lie side by side, each column shares a gate with the
    /// next.
    fn add(&mut self, bits: &[Signal]) -> [Signal; 2] {
        let first_two = self.xor(bits[0], bits[1]);
        let Some(&third) = bits.get(2) else { return [first_two, self.and(bits[0], bits[1])] };
        let last_two = self.xor(bits[1], third);
        let middle_is_outvoted = self.and(first_two, last_two);
        [self.xor(first_two, third), self.xor(bits[1], middle_is_outvoted)]
    }

    pub fn finish(mut self, output: Signal) -> Network {
        let wire = self.wires[output.index].0;
        let wire = if output.is_inverted { self.builder.not(wire) } else { wire };
        self.builder.finish(wire)
    }
}
