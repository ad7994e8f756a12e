//! The plain definitions of a generation, cell by cell. They are slow, and every engine is tested against them.

use std::collections::{BTreeMap, HashSet};

use super::{chance::Chance, rule::Rule, topology::Edges};
use crate::runtime::splitmix::split_mix;

/// The x and y of the cells of a block, from its middle, in reading order.
pub(crate) const BLOCK: [(i64, i64); 9] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// The next state of a cell, given whether the one so far right and down of it is alive.
#[inline]
fn next_state(rule: Rule, is_alive: impl Fn(i64, i64) -> bool) -> bool {
    rule.next_of_block(BLOCK.iter().fold(0, |block, &(dx, dy)| block << 1 | u16::from(is_alive(dx, dy))))
}

/// The index `offset` away from `index` on an axis of `len` cells, unless it is beyond a dead edge.
#[inline]
fn beside(index: usize, offset: i64, len: usize, edges: Edges) -> Option<usize> {
    let moved = index as i64 + offset;
    match edges {
        Edges::Torus if (0..len as i64).contains(&moved) => Some(moved as usize),
        Edges::Torus => Some(moved.rem_euclid(len as i64) as usize),
        Edges::Dead => usize::try_from(moved).ok().filter(|&moved| moved < len),
        Edges::Infinite => panic!("a grid has no infinite edges; use step_live_cells"),
        _ => panic!("a reference has dead or torus edges, not {edges} ones"),
    }
}

/// Advances a grid of 0s and 1s with no extra memory: each cell's next state waits in its second bit
/// until all are known.
///
/// ```
/// use gigalife::life::{Edges, Rule, reference::step_in_place};
///
/// let mut grid = [vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
/// step_in_place(&mut grid, Rule::LIFE, Edges::Dead);
/// assert_eq!(grid, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
/// ```
///
/// # Panics
///
/// If the rows differ in length, or `edges` is neither [`Edges::Dead`] nor [`Edges::Torus`].
pub fn step_in_place(grid: &mut [Vec<i32>], rule: Rule, edges: Edges) {
    let (height, width) = (grid.len(), grid.first().map_or(0, Vec::len));
    assert!(grid.iter().all(|row| row.len() == width), "the rows differ in length");
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        let cell = |dx, dy| Some(grid[beside(y, dy, height, edges)?][beside(x, dx, width, edges)?] & 1);
        grid[y][x] |= i32::from(next_state(rule, |dx, dy| cell(dx, dy) == Some(1))) << 1;
    }
    grid.iter_mut().flatten().for_each(|cell| *cell >>= 1);
}

/// Advances a grid with a rolling buffer of three old rows, and on a torus a copy of the first.
/// The engine for bounded boards is a chain of these buffers.
///
/// ```
/// use gigalife::life::{Edges, Rule, reference::step_rolling};
///
/// let mut blinker = [vec![false; 3], vec![true; 3], vec![false; 3]];
/// step_rolling(&mut blinker, Rule::LIFE, Edges::Dead);
/// assert_eq!(blinker, [[false, true, false]; 3]);
/// ```
///
/// # Panics
///
/// If the rows differ in length, or `edges` is neither [`Edges::Dead`] nor [`Edges::Torus`].
pub fn step_rolling(grid: &mut [Vec<bool>], rule: Rule, edges: Edges) {
    let Some(first) = grid.first() else { return };
    let (height, width) = (grid.len(), first.len());
    assert!(grid.iter().all(|row| row.len() == width), "the rows differ in length");
    let outer = |y, offset| beside(y, offset, height, edges).map_or(vec![false; width], |y| grid[y].clone());
    let below_last = outer(height - 1, 1);
    let mut old = [vec![false; width], outer(0, -1), first.clone()];
    for y in 0..height {
        old.rotate_left(1);
        old[2].copy_from_slice(grid.get(y + 1).unwrap_or(&below_last));
        for (x, next) in grid[y].iter_mut().enumerate() {
            *next = next_state(rule, |dx, dy| {
                beside(x, dx, width, edges).is_some_and(|x| old[(1 + dy) as usize][x])
            });
        }
    }
}

/// Advances a set of live (x, y) on the infinite plane, by noting each in the blocks that hold it.
///
/// ```
/// use gigalife::life::{Rule, reference::step_live_cells};
///
/// let blinker = [(-1, 0), (0, 0), (1, 0)].into();
/// assert_eq!(step_live_cells(&blinker, Rule::LIFE), [(0, -1), (0, 0), (0, 1)].into());
/// ```
///
/// # Panics
///
/// If the rule has B0, which would fill the plane, or if a coordinate is `i64::MIN` or `i64::MAX`.
pub fn step_live_cells(live: &HashSet<(i64, i64)>, rule: Rule) -> HashSet<(i64, i64)> {
    assert!(!rule.has_b0(), "a B0 rule would fill the infinite plane");
    let mut blocks = BTreeMap::<(i64, i64), u16>::new();
    for &(x, y) in live {
        // A cell is the last of the block above it to the left, and the first of that below it to the right.
        for (bit, (dx, dy)) in BLOCK.into_iter().enumerate() {
            let middle = x.checked_add(dx).zip(y.checked_add(dy)).expect("a cell is at the end of the plane");
            *blocks.entry(middle).or_default() |= 1 << bit;
        }
    }
    blocks.into_iter().filter(|&(_, block)| rule.next_of_block(block)).map(|(cell, _)| cell).collect()
}

/// Advances a grid that is at `generation` with chance. `step` makes the next generation by the rule alone.
///
/// ```
/// use gigalife::life::{Chance, Edges, Rule, reference::{step_rolling, step_with_chance}};
///
/// let mut chance = Chance::default();
/// (chance.update_rate, chance.noise) = (0.0, 1.0);
/// let mut grid = [vec![true, false, false]];
/// step_with_chance(&mut grid, chance, 0, |grid| step_rolling(grid, Rule::LIFE, Edges::Dead));
/// assert_eq!(grid, [[false, true, true]]);
/// ```
pub fn step_with_chance(
    grid: &mut [Vec<bool>],
    chance: Chance,
    generation: u64,
    step: impl FnOnce(&mut [Vec<bool>]),
) {
    let old = grid.to_vec();
    step(grid);
    let pitch = old.first().map_or(0, Vec::len).next_multiple_of(64);
    let events = |key, probability| -> Vec<bool> {
        let seeds = (0..).map(|block| split_mix(split_mix(key, generation), block));
        seeds.flat_map(|seed| events_of_block(seed, probability)).take(pitch * old.len()).collect()
    };
    let follows_rule = events(chance.update_key(), chance.update_rate);
    let is_flipped = events(chance.noise_key(), chance.noise);
    for (y, row) in grid.iter_mut().enumerate() {
        for (x, cell) in row.iter_mut().enumerate() {
            let updated = if follows_rule[y * pitch + x] { *cell } else { old[y][x] };
            *cell = updated != is_flipped[y * pitch + x];
        }
    }
}

/// For each of the 16,384 cells of the block with this `seed`: whether an event of this `probability` happens to it.
/// `docs/layouts.md` says the same in words.
fn events_of_block(seed: u64, probability: f64) -> impl Iterator<Item = bool> {
    let scaled = 256.0 * probability.min(1.0 - probability);
    let (whole, rest) = (scaled.floor(), scaled.fract());

    let mut weights = vec![1.0];
    let mean_hits = 16384.0 * rest / (256.0 - whole - rest / 2.0);
    for hits in 1..=256 {
        weights.push(weights[hits - 1] * mean_hits / hits as f64);
    }
    let weight_from = |hits: usize| weights[hits..].iter().rev().sum::<f64>();
    let draw = (split_mix(seed, 48) >> 11) as f64 / (1u64 << 53) as f64;
    let hits = (1..=256).take_while(|&hits| draw < weight_from(hits) / weight_from(0));
    let mut hit_words = [0u64; 256];
    for cell in hits.map(|hit| (split_mix(seed, 48 + hit as u64) >> 50) as usize) {
        hit_words[cell / 64] |= 1 << (63 - cell % 64);
    }

    let state_of = |number| [0, 16, 32].map(|first| split_mix(seed, first + number as u64));
    let mut generators: [_; 16] = std::array::from_fn(|number| (state_of(number), 0u64));
    let words = (0..256).map(move |word| {
        let mut marks = 0;
        for place in (whole as u8).trailing_zeros()..8 {
            let ([a, b, c], counter) = generators[word % 16];
            let random = a.wrapping_add(b).wrapping_add(counter + 1);
            let state = [b ^ b >> 11, c.wrapping_add(c << 3), c.rotate_left(24).wrapping_add(random)];
            generators[word % 16] = (state, counter + 1);
            marks = if whole as u8 >> place & 1 == 1 { marks | !random } else { marks & random };
        }
        marks | hit_words[word]
    });
    words.flat_map(move |marks| (0..64).map(move |x| (marks >> (63 - x) & 1 == 1) != (probability > 0.5)))
}

/// A generation on any bounded topology: that of the board with the cells around it.
#[cfg(test)]
pub(crate) fn step_on(grid: &mut [Vec<bool>], rule: Rule, topology: super::topology::Topology) {
    let (width, height) = (grid[0].len() as i64, grid.len() as i64);
    let cell = |x: i64, y: i64| {
        let is_inside = (0..width).contains(&x) && (0..height).contains(&y);
        let source = if is_inside { Some((x, y)) } else { topology.source_of((x, y), width, height) };
        source.is_some_and(|(x, y)| grid[y as usize][x as usize])
    };
    let mut around: Vec<Vec<_>> = (-1..=height).map(|y| (-1..=width).map(|x| cell(x, y)).collect()).collect();
    step_rolling(&mut around, rule, Edges::Dead);
    for (row, made) in grid.iter_mut().zip(&around[1..]) {
        row.copy_from_slice(&made[1..=width as usize]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_references_agree() {
        for seed in 0..300 {
            let random = |index| split_mix(seed, index);
            let (width, height) = (1 + random(0) % 7, 1 + random(1) % 7);
            let rule = Rule::tangled(seed);
            let start: Vec<Vec<i32>> = (0..height)
                .map(|y| (0..width).map(|x| (random(9 + y * 8 + x) & 1) as i32).collect())
                .collect();
            let as_bools = |grid: &[Vec<i32>]| -> Vec<Vec<bool>> {
                grid.iter().map(|row| row.iter().map(|&cell| cell == 1).collect()).collect()
            };
            let places = || (0..height as i64).flat_map(|y| (0..width as i64).map(move |x| (x, y)));
            for edges in [Edges::Torus, Edges::Dead] {
                let (mut integers, mut bools) = (start.clone(), as_bools(&start));
                step_in_place(&mut integers, rule, edges);
                step_rolling(&mut bools, rule, edges);
                assert_eq!(as_bools(&integers), bools);
                if edges == Edges::Dead {
                    let next = step_live_cells(
                        &places().filter(|&(x, y)| start[y as usize][x as usize] == 1).collect(),
                        rule,
                    );
                    assert!(places().all(|(x, y)| next.contains(&(x, y)) == bools[y as usize][x as usize]));
                }
            }
        }
    }
}
