//! Parts a cluster into the most groups that each evolve alone just as they do together.
//!
//! Cells that touch, in one generation or the next, form an island. At first each island is a group. A group that goes
//! wrong alone needs one of the groups beside the cell where it does, so each of those is tried as its partner.

use super::{area::moved, evolution::Evolution, world::World};
use crate::life::model::apgcode::Cell;

/// A cluster of more islands is parted only if each stands alone.
const MOST_ISLANDS: usize = 256;
/// After so many tries, the best parting so far counts.
const MOST_TRIES: usize = 2000;

/// Some generations of a cluster, in which each cell knows its island.
pub(super) struct Islands {
    generations: Vec<Vec<(Cell, usize)>>,
    count: usize,
}

impl Islands {
    /// With a `shift`, the last generation is followed by the first, moved so far.
    pub fn of(phases: &[Vec<Cell>], shift: Option<Cell>) -> Self {
        let mut next_number = 0..;
        let mut generations: Vec<Vec<_>> =
            phases.iter().map(|cells| cells.iter().copied().zip(&mut next_number).collect()).collect();
        let mut parents: Vec<_> = (0..generations.iter().map(Vec::len).sum()).collect();
        generations.extend(shift.map(|shift| moved(&phases[0], shift).into_iter().zip(0..).collect()));
        for (index, cells) in generations.iter().enumerate() {
            for &(cell, number) in cells {
                for others in &generations[index.saturating_sub(1)..=index] {
                    for other in beside(others, cell) {
                        let root = root_of(&mut parents, number);
                        let other_root = root_of(&mut parents, other);
                        parents[root.max(other_root)] = root.min(other_root);
                    }
                }
            }
        }
        // Every island has a cell in the first generation, and its first cell is its root.
        let roots: Vec<_> = (0..phases[0].len()).filter(|&number| parents[number] == number).collect();
        for (_, number) in generations.iter_mut().flatten() {
            let root = root_of(&mut parents, *number);
            *number = roots.partition_point(|&other| other < root);
        }
        Self { generations, count: roots.len() }
    }

    /// The first generation of each island.
    pub fn each(&self) -> Vec<Vec<Cell>> {
        self.cells_of(&Vec::from_iter(0..self.count))
    }

    /// The first generation of each group, in the best parting.
    pub fn parted(&self, world: &World) -> Vec<Vec<Cell>> {
        let tries_left = if self.count > MOST_ISLANDS { 1 } else { MOST_TRIES };
        let mut search =
            PartingSearch { islands: self, world, best: vec![0; self.count], best_count: 1, tries_left };
        search.refine(&Vec::from_iter(0..self.count), self.count, 0);
        self.cells_of(&search.best)
    }

    /// `groups` has the group of each island.
    fn cells_of(&self, groups: &[usize]) -> Vec<Vec<Cell>> {
        let mut all = vec![vec![]; self.count];
        for &(cell, island) in &self.generations[0] {
            all[groups[island]].push(cell);
        }
        all.retain(|cells| !cells.is_empty());
        all
    }
}

fn root_of(parents: &mut [usize], mut number: usize) -> usize {
    while parents[number] != number {
        parents[number] = parents[parents[number]];
        number = parents[number];
    }
    number
}

/// The numbers of those `cells`, which are in reading order, that lie in the block of nine around a cell.
fn beside(cells: &[(Cell, usize)], (y, x): Cell) -> impl Iterator<Item = usize> {
    (y - 1..=y + 1).flat_map(move |y| {
        let from = cells.partition_point(|&(cell, _)| cell < (y, x - 1));
        cells[from..].iter().take_while(move |&&(cell, _)| cell <= (y, x + 1)).map(|&(_, number)| number)
    })
}

struct PartingSearch<'a> {
    islands: &'a Islands,
    world: &'a World,
    best: Vec<usize>,
    best_count: usize,
    tries_left: usize,
}

impl PartingSearch<'_> {
    /// Looks for a better parting that keeps these `count` groups whole. Those before `first` stand alone.
    fn refine(&mut self, groups: &[usize], count: usize, first: usize) {
        if count <= self.best_count || self.tries_left == 0 {
            return;
        }
        self.tries_left -= 1;
        // A group goes by its first island.
        let mut unchecked = (first..groups.len()).filter(|&island| groups[island] == island);
        let Some((group, partners)) =
            unchecked.find_map(|group| Some((group, self.partners(groups, group)?)))
        else {
            self.best = groups.to_vec();
            self.best_count = count;
            return;
        };
        for partner in partners {
            let (kept, gone) = (group.min(partner), group.max(partner));
            let joined: Vec<_> = groups.iter().map(|&own| if own == gone { kept } else { own }).collect();
            self.refine(&joined, count - 1, kept);
        }
    }

    /// The other groups beside the first cell at which `group` goes wrong alone, if it does.
    fn partners(&self, groups: &[usize], group: usize) -> Option<Vec<usize>> {
        let own = |cells: &[(Cell, usize)]| -> Vec<Cell> {
            cells.iter().filter(|&&(_, island)| groups[island] == group).map(|&(cell, _)| cell).collect()
        };
        let generations = &self.islands.generations;
        let mut alone = Evolution::new(&own(&generations[0]), self.world);
        for (before, after) in generations.iter().zip(&generations[1..]) {
            alone.step();
            let (found, due) = (alone.cells(), own(after));
            let is_wrong =
                |cell: &&Cell| found.binary_search(cell).is_ok() != due.binary_search(cell).is_ok();
            if let Some(&wrong) = found.iter().chain(&due).find(is_wrong) {
                let mut partners: Vec<_> = beside(before, wrong).map(|island| groups[island]).collect();
                partners.sort_unstable();
                partners.dedup();
                partners.retain(|&other| other != group);
                return Some(partners);
            }
        }
        None
    }
}
