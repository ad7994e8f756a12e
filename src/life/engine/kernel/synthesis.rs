//! Finds a small network of gates for any rule. A rule is a table of 512 bits, one for each *block* of 3x3 cells.
//!
//! A function is wanted only on some blocks, and is free on the others. If no wire has it, nor one more gate, those
//! blocks are split by a cell or by a bit of a count, and each half is worked out in turn. That is tried many times with
//! a little chance in it, from a fixed seed, and the smallest network wins. The search is limited by a count of its
//! work and not by the clock, so a rule always gets the same network.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::signals::{BlockSet, Signal, Signals};
use crate::{
    life::model::rule::{BLOCKS, Rule},
    runtime::splitmix::split_mix,
    simd::program::Network,
};

/// The search ends after so many tries, or once it has looked at so many wires. That takes some 10 ms.
const MOST_TRIES: u64 = 400;
const MOST_WORK: usize = 250_000;

/// The cells at the sides of a block, and those at its corners.
const SIDES: u16 = 0o252;
const CORNERS: u16 = 0o505;

pub(super) fn network_of(rule: Rule) -> Network {
    let matters =
        |cell: &u16| (0..BLOCKS).any(|block| rule.next_of_block(block) != rule.next_of_block(block ^ cell));
    let cells: u16 = (0..9).map(|bit| 1 << bit).filter(matters).sum();
    let mut starts = vec![Start::counting(&[cells], if rule.is_life_like() { 0o020 } else { cells })];
    if !rule.is_life_like() {
        starts.push(Start::counting(&[cells & SIDES, cells & CORNERS], cells));
        starts.push(Start::counting(&[], cells));
    }
    let mut work = 0;
    let mut sizes = vec![usize::MAX; starts.len()];
    let mut best: Option<Network> = None;
    for seed in 0..MOST_TRIES {
        // After a few tries of each start, the best one gets the rest.
        let best_start = (0..starts.len()).min_by_key(|&start| sizes[start]).unwrap_or(0);
        let start = if seed < 3 * starts.len() as u64 { seed as usize % starts.len() } else { best_start };
        let Start { signals, splitters } = &starts[start];
        let mut search = NetworkSearch { signals: signals.clone(), splitters, seed, draws: 0, work: 0 };
        let output = search.signal_for_rule(BlockSet(rule.table()));
        work += search.work;
        let network = search.signals.finish(output);
        sizes[start] = sizes[start].min(network.gate_count());
        if best.as_ref().is_none_or(|best| network.gate_count() < best.gate_count()) {
            best = Some(network);
        }
        if work > MOST_WORK {
            break;
        }
    }
    best.expect("there has been a try")
}

/// The gates that a try begins with. Those that it does not use are dropped.
struct Start {
    signals: Signals,
    /// The signals that blocks may be split by.
    splitters: Vec<Signal>,
}

impl Start {
    /// It counts each of the `groups` of cells, and splits by those counts and by the `single` cells.
    fn counting(groups: &[u16], single: u16) -> Self {
        let mut signals = Signals::new();
        let cells: Vec<_> = signals.all().collect();
        let among = |set: u16| (0..9).filter(move |place| set & 0o400 >> place != 0);
        let mut splitters: Vec<_> = among(single).map(|place| cells[place]).collect();
        for &group in groups {
            // Columns are added up first, since three cells share each.
            let mut by_weight = vec![vec![]; 2];
            for column in [0o444, 0o222, 0o111] {
                let own = among(group & column).map(|place| cells[place]).collect();
                for (bits, bit) in by_weight.iter_mut().zip(signals.add_up(vec![own])) {
                    bits.push(bit);
                }
            }
            splitters.extend(signals.add_up(by_weight));
        }
        Self { signals, splitters }
    }
}

/// A function that must be 1 on some blocks and 0 on some others.
#[derive(Clone, Copy)]
struct PartialFunction {
    ones: BlockSet,
    zeros: BlockSet,
}

impl PartialFunction {
    fn within(self, blocks: BlockSet) -> Self {
        Self { ones: self.ones & blocks, zeros: self.zeros & blocks }
    }

    fn inverted(self) -> Self {
        Self { ones: self.zeros, zeros: self.ones }
    }

    /// The function that differs from this one on `blocks`.
    fn flipped_on(self, blocks: BlockSet) -> Self {
        let all = self.ones | self.zeros;
        Self { ones: (self.ones ^ blocks) & all, zeros: (self.zeros ^ blocks) & all }
    }

    /// A measure of how much is left to tell apart.
    fn disorder(self) -> f32 {
        let (ones, zeros) = (self.ones.len() as f32, self.zeros.len() as f32);
        (ones * zeros).sqrt()
    }
}

struct NetworkSearch<'a> {
    signals: Signals,
    splitters: &'a [Signal],
    seed: u64,
    draws: u64,
    work: usize,
}

impl NetworkSearch<'_> {
    fn signal_for_rule(&mut self, alive: BlockSet) -> Signal {
        if alive.is_empty() || alive == BlockSet::ALL {
            let any = self.signals.all().next().expect("there are cells");
            return self.signals.xor(any, if alive.is_empty() { any } else { !any });
        }
        self.signal_for(PartialFunction { ones: alive, zeros: !alive })
    }

    /// A factor around 1. Each try has its own spread, from none to one that leaves all to chance.
    fn noise(&mut self) -> f32 {
        let spread = [0.0, 0.02, 0.1, 0.4, 2.0][self.seed as usize % 5];
        self.draws += 1;
        1.0 + spread * (split_mix(self.seed, self.draws) >> 40) as f32 / (1 << 24) as f32
    }

    /// What is wanted has both ones and zeros.
    fn signal_for(&mut self, wanted: PartialFunction) -> Signal {
        if let Some(signal) = self.in_one_gate(wanted) {
            return signal;
        }
        let splitter = self.best_splitter(wanted);
        let mut halves = [splitter, !splitter].map(|side| (side, wanted.within(self.signals.blocks(side))));
        for (index, (side, half)) in halves.into_iter().enumerate() {
            let other = halves[1 - index].1;
            if half.ones.is_empty() || half.zeros.is_empty() {
                let rest = self.signal_for(other);
                return if half.ones.is_empty() {
                    self.signals.and(!side, rest)
                } else {
                    self.signals.or(side, rest)
                };
            }
        }
        if halves[0].1.disorder() * self.noise() < halves[1].1.disorder() * self.noise() {
            halves.reverse();
        }
        let [(_, first_half), (side, second_half)] = halves;
        let first = self.signal_for(first_half);
        // The second half is a correction of the first, which saves a gate, unless that is much harder.
        let correction = second_half.flipped_on(self.signals.blocks(first));
        if correction.ones.is_empty() {
            first
        } else if correction.zeros.is_empty() {
            self.signals.xor(first, side)
        } else if correction.disorder() * self.noise() < 1.15 * second_half.disorder() * self.noise() {
            let correction = self.signal_for(correction);
            let on_its_side = self.signals.and(side, correction);
            self.signals.xor(first, on_its_side)
        } else {
            let second = self.signal_for(second_half);
            let [first, second] = [self.signals.and(!side, first), self.signals.and(side, second)];
            self.signals.or(first, second)
        }
    }

    /// Any function that is not constant has a splitter with wanted blocks on both its sides.
    fn best_splitter(&mut self, wanted: PartialFunction) -> Signal {
        let mut best = self.splitters[0];
        let mut least_disorder = f32::INFINITY;
        for &splitter in self.splitters {
            let blocks = self.signals.blocks(splitter);
            let halves = [wanted.within(blocks), wanted.within(!blocks)];
            if halves.iter().all(|half| !(half.ones | half.zeros).is_empty()) {
                let disorder = (1.0 + halves[0].disorder() + halves[1].disorder()) * self.noise();
                if disorder < least_disorder {
                    least_disorder = disorder;
                    best = splitter;
                }
            }
        }
        self.work += 4 * self.splitters.len();
        best
    }

    /// A wire that has the function already, or else a new gate on two wires.
    fn in_one_gate(&mut self, wanted: PartialFunction) -> Option<Signal> {
        let (mut over_ones, mut over_zeros) = (vec![], vec![]);
        for signal in self.signals.all().flat_map(|signal| [signal, !signal]) {
            let blocks = self.signals.blocks(signal);
            let left_out = wanted.within(!blocks);
            match (left_out.ones.is_empty(), left_out.zeros.is_empty()) {
                (true, false) if left_out.zeros == wanted.zeros => return Some(signal),
                (true, false) => over_ones.push(signal),
                (false, true) => over_zeros.push(signal),
                _ => {}
            }
            self.work += 1;
        }
        let as_and = self.and_of(&over_ones, wanted);
        as_and
            .or_else(|| Some(!self.and_of(&over_zeros, wanted.inverted())?))
            .or_else(|| self.xor_for(wanted))
    }

    /// All `candidates` have the wanted ones.
    fn and_of(&mut self, candidates: &[Signal], wanted: PartialFunction) -> Option<Signal> {
        for (index, &a) in candidates.iter().enumerate().rev() {
            let wrong = self.signals.blocks(a) & wanted.zeros;
            self.work += index / 4;
            if let Some(&b) =
                candidates[..index].iter().rfind(|&&b| (self.signals.blocks(b) & wrong).is_empty())
            {
                return Some(self.signals.and(a, b));
            }
        }
        None
    }

    fn xor_for(&mut self, wanted: PartialFunction) -> Option<Signal> {
        let all = wanted.ones | wanted.zeros;
        let (of_ones, of_zeros) = (wanted.ones.digest(), wanted.zeros.digest());
        let mut by_digest = FxHashMap::with_capacity_and_hasher(self.signals.all().count(), FxBuildHasher);
        for a in self.signals.all() {
            let digest = (self.signals.blocks(a) & all).digest();
            let plain = by_digest.get(&(digest ^ of_ones)).copied();
            let inverted = by_digest.get(&(digest ^ of_zeros)).map(|&b: &Signal| !b);
            let fits = |&b: &Signal| (self.signals.blocks(a) ^ self.signals.blocks(b)) & all == wanted.ones;
            if let Some(b) = plain.into_iter().chain(inverted).find(fits) {
                return Some(self.signals.xor(a, b));
            }
            by_digest.insert(digest, a);
            self.work += 2;
        }
        None
    }
}

#[test]
fn networks_are_small() {
    let gates = |rule: &str| network_of(rule.parse().unwrap()).gate_count();
    let life_like =
        (0..40).map(|seed| split_mix(5, seed)).map(|bits| Rule::from_masks(bits as u16, (bits >> 9) as u16));
    let sizes: Vec<_> = life_like.map(|rule| network_of(rule).gate_count()).collect();
    assert!(sizes.iter().sum::<usize>() <= 40 * 26 && sizes.iter().all(|&size| size <= 31), "{sizes:?}");
    let sizes =
        ["tlife", "B2/S34H", "B13/S012V", "B2ein3cijn4cnrwy5cnq6e/S1c2-ai3acny4anqy5c6ek8"].map(gates);
    assert!(sizes.iter().zip([60, 35, 25, 200]).all(|(&size, most)| size <= most), "{sizes:?}");
}
