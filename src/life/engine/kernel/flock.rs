//! A *flock* is a few small boards of one size that are advanced side by side. Each has a *place*, and can be replaced
//! while the others go on.
//!
//! A vector holds the same row of all boards, or a *stripe* of that row. Each of its words belongs to 1, 2, 4 or 8
//! boards, whose cells take turns in it, so that narrow boards fill their words too:
//!
//! ```text
//! bit      0  1  2  3  4  5  ...  62  63        two boards to a word, and so stripes of 32 columns
//! place    0  1  0  1  0  1        0   1
//! column   0  0  1  1  2  2       31  31
//! ```

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::{AnyRule, Life, flock_rim::FlockRim, triples::TripleCircuit};
use crate::{
    life::model::{
        rule::Rule,
        size::Size,
        topology::{Seam, Topology},
    },
    simd::{CacheLine, Isa, Task, Vector},
};

/// How the boards of a flock lie in its vectors.
#[derive(Clone, Copy)]
pub(crate) struct FlockLayout {
    size: Size,
    isa: Isa,
    vector_words: usize,
    boards_per_word: usize,
    stripes: usize,
    /// The bits of a word that belong to the first of its boards.
    first_board_bits: u64,
}

impl FlockLayout {
    /// All that there are. One with more places wastes fewer bits, unless the width is a multiple of 64.
    pub fn all(size: Size, isa: Isa) -> [Self; 4] {
        [1, 2, 4, 8].map(|boards_per_word| Self {
            size,
            isa,
            vector_words: isa.lanes() / 64,
            boards_per_word,
            stripes: (size.width as usize).div_ceil(64 / boards_per_word),
            first_board_bits: u64::MAX / ((1 << boards_per_word) - 1),
        })
    }

    /// The number of boards, which is at most 64.
    pub fn places(self) -> usize {
        self.vector_words * self.boards_per_word
    }

    /// The vectors that are computed in a generation.
    pub fn vectors(self) -> u64 {
        self.stripes as u64 * self.size.height
    }

    /// What one [`Flock`] takes.
    pub fn memory_bytes(self) -> u64 {
        ((self.stripes + 1) * self.pitch() * self.vector_words * 8) as u64
    }

    /// The vectors of a stripe. The first and the last are dead, or copies of the rows at the far side.
    fn pitch(self) -> usize {
        self.size.height as usize + 2
    }

    /// The bits of each word that a stripe has cells in.
    fn stripe_bits(self, stripe: usize) -> usize {
        (self.size.width as usize * self.boards_per_word - 64 * stripe).min(64)
    }

    /// The indices of the words that hold a stripe of a board, from the top down.
    #[inline]
    fn words_of(self, place: usize, stripe: usize) -> impl Iterator<Item = usize> {
        let first = (stripe * self.pitch() + 1) * self.vector_words + place / self.boards_per_word;
        (0..self.size.height as usize).map(move |y| first + y * self.vector_words)
    }

    /// The vector that has a cell of every board, and the bit of its words for the first board. The cell may lie just outside.
    fn place_of(self, (x, y): (i64, i64)) -> (usize, i32) {
        let stripe_columns = 64 / self.boards_per_word;
        let (stripe, column) = match usize::try_from(x) {
            Err(_) => (self.stripes, stripe_columns - 1),
            Ok(x) if x as u64 == self.size.width => (self.stripes, 0),
            Ok(x) => (x / stripe_columns, x % stripe_columns),
        };
        (stripe * self.pitch() + (y + 1) as usize, (column * self.boards_per_word) as i32)
    }

    /// The bits that a board has in its words.
    fn bits_of(self, place: usize) -> u64 {
        self.first_board_bits << (place % self.boards_per_word)
    }
}

/// One generation of the boards. One more stripe follows their own, for the cells beyond the sides: those on the right in its
/// first column, and those on the left in its last. They are dead unless a [`FlockRim`] fills them.
pub(crate) struct Flock {
    layout: FlockLayout,
    lines: Vec<CacheLine>,
    /// For each byte of PBM, its eight cells as they lie in the word of the first place.
    spread_bytes: Box<[u64; 256]>,
}

impl Flock {
    /// All its boards are dead.
    pub fn new(layout: FlockLayout) -> Self {
        let lines = (layout.memory_bytes() as usize).div_ceil(size_of::<CacheLine>());
        let spread =
            |byte: usize| (0..8).map(|x| (byte as u64 >> (7 - x) & 1) << (x * layout.boards_per_word)).sum();
        Self {
            layout,
            lines: vec![CacheLine::zeroed(); lines],
            spread_bytes: Box::new(std::array::from_fn(spread)),
        }
    }

    /// Replaces the board at a `place` with these rows of PBM.
    pub fn put(&mut self, place: usize, rows: &[u8]) {
        let layout = self.layout;
        let (row_bytes, stripe_bytes) = (layout.size.row_bytes() as usize, 8 / layout.boards_per_word);
        let (own, first_bit) = (layout.bits_of(place), place % layout.boards_per_word);
        let words: &mut [u64] = cast_slice_mut(&mut self.lines);
        for stripe in 0..layout.stripes {
            let columns = stripe * stripe_bytes..row_bytes.min((stripe + 1) * stripe_bytes);
            for (y, index) in layout.words_of(place, stripe).enumerate() {
                let mut cells = 0;
                for (number, &byte) in rows[y * row_bytes..][columns.clone()].iter().enumerate() {
                    cells |= self.spread_bytes[usize::from(byte)] << (8 * number * layout.boards_per_word);
                }
                words[index] = (u64::from_le(words[index]) & !own | cells << first_bit).to_le();
            }
        }
    }

    /// Replaces the board at a `place` with the one that `other` has there.
    pub fn copy_from(&mut self, other: &Self, place: usize) {
        let own = self.layout.bits_of(place).to_le();
        let (words, others): (&mut [u64], &[u64]) =
            (cast_slice_mut(&mut self.lines), cast_slice(&other.lines));
        for stripe in 0..self.layout.stripes {
            for index in self.layout.words_of(place, stripe) {
                words[index] = words[index] & !own | others[index] & own;
            }
        }
    }

    /// The words of the board at a `place`, stripe by stripe, without the cells of other boards.
    #[inline]
    fn words(&self, place: usize) -> impl Iterator<Item = u64> {
        let (layout, words) = (self.layout, cast_slice::<_, u64>(&self.lines));
        let own = layout.bits_of(place);
        let indices = (0..layout.stripes).flat_map(move |stripe| layout.words_of(place, stripe));
        indices.map(move |index| u64::from_le(words[index]) & own)
    }

    pub fn population(&self, place: usize) -> u64 {
        self.words(place).map(|word| u64::from(word.count_ones())).sum()
    }

    /// The [`population`](Self::population) of every place, and then zeros.
    pub fn populations(&self) -> [u64; 64] {
        self.layout.isa.run(CountFlock(self))
    }

    /// Whether `other` has the same board at a `place`.
    pub fn agrees_with(&self, other: &Self, place: usize) -> bool {
        let (words, others): (&[u64], &[u64]) = (cast_slice(&self.lines), cast_slice(&other.lines));
        let own = self.layout.bits_of(place).to_le();
        let agrees = |index: usize| (words[index] ^ others[index]) & own == 0;
        (0..self.layout.stripes).all(|stripe| self.layout.words_of(place, stripe).all(agrees))
    }

    /// The board at a `place`, as rows of PBM.
    pub fn rows(&self, place: usize) -> Vec<u8> {
        let FlockLayout { size, boards_per_word, stripes, .. } = self.layout;
        let mut rows = vec![0; size.bytes() as usize];
        let mut words = self.words(place);
        for stripe in 0..stripes {
            for (row, mut word) in rows.chunks_mut(size.row_bytes() as usize).zip(&mut words) {
                while word != 0 {
                    let x = (64 * stripe + word.trailing_zeros() as usize) >> boards_per_word.ilog2();
                    row[x / 8] |= 0x80 >> (x % 8);
                    word &= word - 1;
                }
            }
        }
        rows
    }
}

struct CountFlock<'a>(&'a Flock);

impl Task for CountFlock<'_> {
    type Output = [u64; 64];

    #[inline(always)]
    fn run<V: Vector>(self) -> [u64; 64] {
        let (layout, vectors) = (self.0.layout, cast_slice::<_, V>(&self.0.lines));
        let mut populations = [0; 64];
        for first_place in 0..layout.boards_per_word {
            let own: V = vector_of(|_| layout.bits_of(first_place));
            let mut sums = V::zeroed();
            for stripe in vectors.chunks_exact(layout.pitch()).take(layout.stripes) {
                // A byte holds the count of so many rows.
                for rows in stripe[1..stripe.len() - 1].chunks(31) {
                    let mut bytes = V::zeroed();
                    for &row in rows {
                        bytes = bytes.add_bytes((row & own).count_in_bytes());
                    }
                    sums = sums.add_words(sum_in_words(bytes));
                }
            }
            for (word, &sum) in cast_slice::<V, u64>(&[sums]).iter().enumerate() {
                populations[word * layout.boards_per_word + first_place] = u64::from_le(sum);
            }
        }
        populations
    }
}

/// The sum of the bytes of each word.
#[inline(always)]
fn sum_in_words<V: Vector>(mut sums: V) -> V {
    for (bits, halves) in [(8, 0x00ff_00ff_00ff_00ff), (16, 0x0000_ffff_0000_ffff), (32, 0xffff_ffff)] {
        let halves: V = vector_of(|_| halves);
        sums = (sums & halves).add_words(sums.shift_down(bits) & halves);
    }
    sums
}

/// How far a flock has gone, and which of its boards have come back. A set of places has a bit for each.
#[derive(Default)]
pub(crate) struct FlockAdvance {
    pub generations: u64,
    /// The places whose boards are as they were two generations before.
    pub as_two_before: u64,
    /// The places whose boards are as the mark has them.
    pub as_marked: u64,
}

/// A rule and a kind of edges, in the form that advances flocks.
pub(crate) struct FlockStepper {
    topology: Topology,
    /// Only twisted edges need one.
    rim: FlockRim,
    /// This is the circuit of the transposed rule. B3/S23 has none.
    any_rule: Option<AnyRule>,
}

impl FlockStepper {
    /// The boards have any bounded topology that [`Topology::of`] gives.
    pub fn new(rule: Rule, topology: Topology, layout: FlockLayout) -> Self {
        let any_rule = (rule != Rule::LIFE).then(|| AnyRule::of(rule.transposed(), layout.isa));
        let rim = match topology.joins_far_rows() {
            true => {
                FlockRim::new(topology, layout.size, layout.boards_per_word, |cell| layout.place_of(cell))
            }
            false => FlockRim::default(),
        };
        Self { topology, rim, any_rule }
    }

    /// Advances `flocks`, which are this generation and the one before, by `most` generations. It stops sooner when a
    /// board at one of the `watched` places is as it was two generations before, or as it is in `mark`.
    pub fn advance(
        &mut self,
        flocks: &mut [Flock; 2],
        mark: &Flock,
        watched: u64,
        most: u64,
    ) -> FlockAdvance {
        let passes = AdvanceFlock { topology: self.topology, rim: &self.rim, flocks, mark, watched, most };
        match &mut self.any_rule {
            None => mark.layout.isa.run((passes, &mut Life)),
            Some(any_rule) => mark.layout.isa.run((passes, any_rule)),
        }
    }
}

struct AdvanceFlock<'a> {
    topology: Topology,
    rim: &'a FlockRim,
    flocks: &'a mut [Flock; 2],
    mark: &'a Flock,
    watched: u64,
    most: u64,
}

impl<C: TripleCircuit> Task for (AdvanceFlock<'_>, &mut C) {
    type Output = FlockAdvance;

    #[inline(always)]
    fn run<V: Vector>(self) -> FlockAdvance {
        let (AdvanceFlock { topology, rim, flocks, mark, watched, most }, circuit) = self;
        let layout = mark.layout;
        let seams = [topology.left_and_right(), topology.top_and_bottom()];
        let word_places = (1 << layout.boards_per_word) - 1;
        let is_watching = watched != 0;
        let watched: V = vector_of(|word| watched >> (word * layout.boards_per_word) & word_places);
        let mut advance = FlockAdvance::default();
        let [now, before] = &mut *flocks;
        let (mut now, mut before) = (cast_slice_mut(&mut now.lines), cast_slice_mut(&mut before.lines));
        while advance.generations < most {
            let mark = cast_slice(&mark.lines);
            rim.fill::<V>(now);
            let [changed, unlike] = if is_watching {
                step::<V, true>(layout, seams, circuit, now, before, mark)
            } else {
                step::<V, false>(layout, seams, circuit, now, before, mark)
            };
            (now, before) = (before, now);
            advance.generations += 1;
            let (changed, unlike) = (any_of_each_board(layout, changed), any_of_each_board(layout, unlike));
            if cast_slice::<V, u64>(&[watched.and_not(changed & unlike)])
                .iter()
                .fold(0, |all, word| all | word)
                != 0
            {
                advance.as_two_before = places_of(layout, watched.and_not(changed));
                advance.as_marked = places_of(layout, watched.and_not(unlike));
                break;
            }
        }
        if advance.generations % 2 == 1 {
            let [now, before] = flocks;
            std::mem::swap(&mut now.lines, &mut before.lines);
        }
        advance
    }
}

/// Writes the generation after `now` over `next`. If it `COMPARES`, it returns the lanes in which that differs from what
/// was there, and those in which it differs from `mark`.
#[inline(always)]
fn step<V: Vector, const COMPARES: bool>(
    layout: FlockLayout,
    [left_and_right, top_and_bottom]: [Seam; 2],
    circuit: &mut impl TripleCircuit,
    now: &mut [V],
    next: &mut [V],
    mark: &[V],
) -> [V; 2] {
    let (stripes, pitch, column_bits) = (layout.stripes, layout.pitch(), layout.boards_per_word as i32);
    if top_and_bottom == Seam::Joined {
        for stripe in 0..stripes {
            let rows = &mut now[stripe * pitch..][..pitch];
            (rows[0], rows[pitch - 1]) = (rows[pitch - 2], rows[1]);
        }
    }
    let (before_first, after_last) =
        if left_and_right == Seam::Joined { (stripes - 1, 0) } else { (stripes, stripes) };
    let mut differences = [V::zeroed(); 2];
    for stripe in 0..stripes {
        let west = &now[if stripe > 0 { stripe - 1 } else { before_first } * pitch..][..pitch];
        let east = &now[if stripe + 1 < stripes { stripe + 1 } else { after_last } * pitch..][..pitch];
        let own = &now[stripe * pitch..][..pitch];
        let (next, mark) = (&mut next[stripe * pitch..][..pitch], &mark[stripe * pitch..][..pitch]);
        let own_bits = layout.stripe_bits(stripe) as i32;
        let is_west_whole = stripe > 0 || left_and_right == Seam::Wall;
        let west_bits = if is_west_whole { 64 } else { layout.stripe_bits(stripes - 1) as i32 };
        let inside = V::splat(0xff).shift_down(64 - own_bits);
        // Each stripe has its own, or else the call of a rule's program would keep them out of the registers.
        let (mut changed, mut unlike) = (V::zeroed(), V::zeroed());
        circuit.step_triples(
            pitch,
            #[inline(always)]
            |y| {
                [
                    own[y].shift_up(column_bits) | west[y].shift_down(west_bits - column_bits),
                    own[y],
                    own[y].shift_down(column_bits) | east[y].shift_up(own_bits - column_bits),
                ]
            },
            #[inline(always)]
            |y, cells| {
                let cells = cells & inside;
                if COMPARES {
                    changed = changed | cells ^ next[y];
                    unlike = unlike | cells ^ mark[y];
                }
                next[y] = cells;
            },
        );
        differences = [differences[0] | changed, differences[1] | unlike];
    }
    differences
}

/// Sets the lane of each board's first column if any of that board's lanes is set.
#[inline(always)]
fn any_of_each_board<V: Vector>(layout: FlockLayout, mut lanes: V) -> V {
    for distance in [32, 16, 8, 4, 2, 1] {
        if distance >= layout.boards_per_word {
            lanes = lanes | lanes.shift_down(distance as i32);
        }
    }
    lanes
}

#[inline(always)]
pub(super) fn vector_of<V: Vector>(word_at: impl Fn(usize) -> u64) -> V {
    let mut vector = [V::zeroed()];
    for (index, word) in cast_slice_mut::<V, u64>(&mut vector).iter_mut().enumerate() {
        *word = word_at(index).to_le();
    }
    vector[0]
}

/// The set of places, from lanes that are all of their boards' first columns.
#[inline(always)]
fn places_of<V: Vector>(layout: FlockLayout, lanes: V) -> u64 {
    let mut places = 0;
    for (index, &word) in cast_slice::<V, u64>(&[lanes]).iter().enumerate() {
        places |= u64::from_le(word) << (index * layout.boards_per_word);
    }
    places
}
