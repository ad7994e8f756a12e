//! The random bits of Life with chance, at vector speed. `docs/layouts.md` defines them, and they never change.
//!
//! A board's words are cut into *blocks*, and each block of each generation has a seed of its own. So a bit depends on
//! nothing but its place, whoever makes it and however often. A probability is split in two:
//!
//! ```text
//! 0.0940 = 0.00011 in binary   its first eight *digits*: one random word for each, up to the last 1
//!        + 0.00025             the rest: a few *hits* on single cells of the block
//! ```

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use crate::{runtime::splitmix::split_mix, simd::Vector};

pub(super) const BLOCK_WORDS: usize = 256;
const BLOCK_CELLS: usize = 64 * BLOCK_WORDS;
/// The generators of a block, which take its words in turn.
const GENERATORS: usize = 16;
const DIGITS: usize = 8;
/// The numbers that come from a block's seed are the states of its generators, then this one, and then its hits.
const DRAW_INDEX: u64 = 3 * GENERATORS as u64;
/// A block has fewer than 128 hits on average.
const MOST_HITS: usize = 256;
/// Up to so many hits are quicker to apply one by one than as a whole block.
pub(super) const FEW_HITS: usize = 8;

/// A bit for each cell of a block, with the first cell of a word in its highest bit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block(pub [u64; BLOCK_WORDS]);

/// One of the three words of state of each generator.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct StateWords([u64; GENERATORS]);

/// The bits for one probability. They mark the cells that have the rarer outcome.
#[derive(Clone)]
pub(super) struct RandomBits {
    key: u64,
    /// Whether the probability is over ½, so that the marked cells are those to which the event does not happen.
    pub is_inverted: bool,
    /// The number of digits up to the last 1.
    digits: usize,
    /// For each of those from the last to the first: all ones if it differs from the digit before it.
    digit_changes: [u8; DIGITS],
    /// For each number from 1: the probability that a block has at least so many hits.
    hit_odds: [f64; MOST_HITS],
}

impl RandomBits {
    pub fn new(key: u64, probability: f64) -> Self {
        let scaled = 256.0 * probability.min(1.0 - probability);
        let (whole, rest) = (scaled.floor(), scaled.fract());
        let unused_digits = (whole as u8).trailing_zeros();
        let digits = u32::from(whole as u8) >> unused_digits;
        let changes = digits ^ digits >> 1;
        Self {
            key,
            is_inverted: probability > 0.5,
            digits: DIGITS - unused_digits as usize,
            digit_changes: std::array::from_fn(|place| if changes >> place & 1 == 1 { 0xff } else { 0 }),
            hit_odds: poisson_tails(BLOCK_CELLS as f64 * rest / (256.0 - whole - rest / 2.0)),
        }
    }

    /// The seed of the block with this `number`, in the step from `generation` to the next.
    #[inline(always)]
    pub fn seed_of(&self, generation: u64, number: u64) -> u64 {
        split_mix(split_mix(self.key, generation), number)
    }

    /// Whether the block with this `seed` has no marked cells but those of up to [`FEW_HITS`] hits.
    #[inline(always)]
    pub fn is_sparse(&self, seed: u64) -> bool {
        self.digits == 0 && hit_draw(seed) >= self.hit_odds[FEW_HITS]
    }

    /// The cells that are hit in the block with this `seed`. One may be hit more than once.
    #[inline(always)]
    pub fn hits(&self, seed: u64) -> impl Iterator<Item = usize> {
        let draw = hit_draw(seed);
        let numbers = self.hit_odds.iter().take_while(move |&&odds| draw < odds).zip(DRAW_INDEX + 1..);
        numbers.map(move |(_, index)| (split_mix(seed, index) >> (64 - BLOCK_CELLS.ilog2())) as usize)
    }

    /// Makes at least the first so many `words` of the block with this `seed`.
    #[inline(always)]
    pub fn fill<V: Vector>(&self, seed: u64, words: usize, block: &mut Block) {
        if self.digits == 0 {
            *block = Block::zeroed();
        } else {
            self.fill_by_digits::<V>(seed, words, block);
        }
        for cell in self.hits(seed) {
            block.0[cell / 64] |= 1 << 63 >> (cell % 64);
        }
    }

    /// A cell takes each digit for which its random bit is 0. The first digit comes last, so it stays with probability ½.
    #[inline(always)]
    fn fill_by_digits<V: Vector>(&self, seed: u64, words: usize, block: &mut Block) {
        let mut states = [StateWords::zeroed(); 3];
        for (index, word) in cast_slice_mut::<_, u64>(&mut states).iter_mut().enumerate() {
            *word = split_mix(seed, index as u64);
        }
        let mut changes = [V::zeroed(); DIGITS];
        for (change, &byte) in changes.iter_mut().zip(&self.digit_changes) {
            *change = V::splat(byte);
        }
        let one = cast_slice::<_, V>(&[StateWords([1; GENERATORS])])[0];
        // Two vectors of generators run together, since each step of one has to wait for the step before.
        let states: &[[V; 2]] = cast_slice(&states);
        let made: &mut [[V; 2]] = cast_slice_mut(std::slice::from_mut(block));
        let pairs = states.len() / 3;
        for pair in 0..pairs {
            let [a, b, c] = [states[pair], states[pairs + pair], states[2 * pairs + pair]];
            let (mut first, mut second) = (Sfc64([a[0], b[0], c[0]]), Sfc64([a[1], b[1], c[1]]));
            let mut counter = V::zeroed();
            for turn in 0..words.min(BLOCK_WORDS).div_ceil(GENERATORS) {
                // These are the cells that differ from the next digit, which takes a gate less than the cells themselves.
                let mut cells = [V::splat(0xff); 2];
                for &change in &changes[..self.digits.min(DIGITS)] {
                    counter = counter.add_words(one);
                    cells =
                        [cells[0] & first.next(counter) ^ change, cells[1] & second.next(counter) ^ change];
                }
                made[turn * pairs + pair] = cells;
            }
        }
    }
}

/// A number from 0 to below 1, which decides how many hits a block has.
#[inline(always)]
fn hit_draw(seed: u64) -> f64 {
    (split_mix(seed, DRAW_INDEX) >> 11) as f64 / (1u64 << 53) as f64
}

/// For each number from 1, the probability that a Poisson variable with this `mean` reaches it. It takes only the four
/// operations that every machine rounds alike.
fn poisson_tails(mean: f64) -> [f64; MOST_HITS] {
    let mut weight = 1.0;
    let mut tails = std::array::from_fn(|index| {
        weight = weight * mean / (index + 1) as f64;
        weight
    });
    let mut sum = 0.0;
    for tail in tails.iter_mut().rev() {
        sum += *tail;
        *tail = sum;
    }
    tails.map(|tail| tail / (sum + 1.0))
}

/// The generator SFC64, once in each word of a vector. All share one counter, which is 1 for the first output.
struct Sfc64<V>([V; 3]);

impl<V: Vector> Sfc64<V> {
    #[inline(always)]
    fn next(&mut self, counter: V) -> V {
        let [a, b, c] = self.0;
        let output = a.add_words(counter).add_words(b);
        let rotated = c.shift_up(24) | c.shift_down(40);
        self.0 = [b ^ b.shift_down(11), c.add_words(c.shift_up(3)), rotated.add_words(output)];
        output
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Isa, Task};

    /// Sums over about a million cells stay within so many standard deviations.
    const MOST_DEVIATIONS: f64 = 5.0;
    const BLOCKS: u64 = 64;

    /// The marks of the first [`BLOCKS`] in a generation.
    struct Marks<'a>(&'a RandomBits, u64);

    impl Task for Marks<'_> {
        type Output = Vec<u64>;

        #[inline(always)]
        fn run<V: Vector>(self) -> Vec<u64> {
            let (Self(bits, generation), mut block, mut words) = (self, Block::zeroed(), vec![]);
            for number in 0..BLOCKS {
                bits.fill::<V>(bits.seed_of(generation, number), BLOCK_WORDS, &mut block);
                words.extend(block.0);
            }
            words
        }
    }

    /// Each cell is marked with this `probability`.
    #[track_caller]
    fn assert_share(words: impl Iterator<Item = u64>, probability: f64, what: &str) {
        let (cells, marked) =
            words.fold((0.0, 0.0), |sums, word| (sums.0 + 64.0, sums.1 + f64::from(word.count_ones())));
        let deviations = (marked - cells * probability) / (cells * probability * (1.0 - probability)).sqrt();
        assert!(
            deviations.abs() < MOST_DEVIATIONS,
            "{what} at {probability}: {deviations} standard deviations"
        );
    }

    #[test]
    fn marks_have_their_mean_and_depend_on_no_neighbour_generation_or_seed() {
        for probability in [0.5, 0.499, 0.3, 0.094, 0.05, 0.0039] {
            let marks = |seed, stream, generation| {
                Isa::fastest().run(Marks(&RandomBits::new(split_mix(seed, stream), probability), generation))
            };
            let own = marks(0, 1, 0);
            assert_share(own.iter().copied(), probability, "the mean");
            let mut others = vec![marks(0, 1, 1), marks(0, 1, 2), marks(1, 1, 0), marks(0, 2, 0)];
            // The rows above and below lie any number of words away, and the next block so many as it has.
            for words in [1, 2, 3, GENERATORS - 1, GENERATORS, 2 * GENERATORS, 128, BLOCK_WORDS] {
                others.push(own[words..].to_vec());
            }
            for (number, other) in others.iter().enumerate() {
                for columns in [0, 1, 63] {
                    // Every other stretch is taken, so that no cell is in two pairs.
                    let apart = own.len() - other.len();
                    let pairs =
                        own.iter().zip(other).enumerate().filter(|(at, _)| apart == 0 || at / apart % 2 == 0);
                    let both: Vec<_> =
                        pairs.map(|(_, (own, other))| own & other.rotate_left(columns)).collect();
                    assert_share(
                        both.into_iter(),
                        probability.powi(2),
                        &format!("pairs {number}, {columns}"),
                    );
                }
            }
            for columns in [1, 2, 4, 8, 16, 32] {
                let firsts = u64::MAX / ((1 << columns) + 1);
                let both = |word: u64| word & word >> columns & firsts;
                let pairs = own.chunks(2).map(|two| both(two[0]) | both(two[1]) << columns);
                assert_share(pairs, probability.powi(2), &format!("{columns} columns apart"));
            }
        }
    }

    #[test]
    fn rare_marks_have_their_mean_and_its_variance() {
        for probability in [1e-4, 1e-6] {
            let bits = RandomBits::new(7, probability);
            let blocks = 300_000;
            let hits: Vec<_> =
                (0..blocks).map(|at| bits.hits(bits.seed_of(at / 100, at % 100)).count() as f64).collect();
            let (mean, blocks) = (probability * BLOCK_CELLS as f64, blocks as f64);
            let found = hits.iter().sum::<f64>() / blocks;
            let variance = hits.iter().map(|hits| (hits - mean).powi(2)).sum::<f64>() / blocks;
            assert!((found - mean).abs() < MOST_DEVIATIONS * (mean / blocks).sqrt());
            assert!((variance - mean).abs() < MOST_DEVIATIONS * ((mean + 2.0 * mean * mean) / blocks).sqrt());
        }
    }

    #[test]
    fn a_probability_is_kept_to_two_parts_in_a_million() {
        let small = (0..2000).map(|step| 1e-9 * 1.01f64.powi(step));
        let near_digits =
            (1..=128).flat_map(|whole| [-1e-9, 0.0, 1e-9].map(|beside| f64::from(whole) / 256.0 + beside));
        for probability in small.chain(near_digits).flat_map(|rare| [rare, 1.0 - rare]) {
            let bits = RandomBits::new(0, probability);
            // The digits are put together again, from the first on.
            let (mut digit, mut by_digits) = (0, 0.0);
            for (change, place) in bits.digit_changes[..bits.digits].iter().rev().zip(1..) {
                digit ^= change & 1;
                by_digits += f64::from(digit) / 2f64.powi(place);
            }
            // Each hit marks a cell that none before it has. A draw is a multiple of 2^-53.
            let cells = BLOCK_CELLS as f64;
            let share_of = |(odds, earlier): (&f64, i32)| {
                (odds * 2f64.powi(53)).ceil() / 2f64.powi(53) * (1.0 - 1.0 / cells).powi(earlier) / cells
            };
            let by_hits: f64 = bits.hit_odds.iter().zip(0..).map(share_of).sum();
            let rare = if bits.is_inverted { 1.0 - probability } else { probability };
            let found = by_digits + (1.0 - by_digits) * by_hits;
            assert!(rare <= 0.5 && (found / rare - 1.0).abs() < 2e-6, "{probability} is {found}");
        }
    }
}
