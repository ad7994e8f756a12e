//! Which group each cell of a scene belongs to, and which doubts that settles.

use std::sync::Arc;

use super::comeback::Group;
use crate::{
    Result,
    life::{
        model::orientation::Cell,
        objects::census::{area::Area, doubt::Cause, evolution::Cycle, object::Object},
    },
};

pub(super) struct CycleGroup {
    pub group: Group,
    pub cycle: Cycle,
    /// Those of the growing groups that it has replaced. A longer cycle can step over a flaw at the start of a trail.
    pub shorter_cycles: Vec<Cycle>,
}

impl CycleGroup {
    pub fn new(group: Group, cycle: Cycle) -> Self {
        Self { group, cycle, shorter_cycles: vec![] }
    }
}

/// Cells go by their index in the scene.
pub(super) struct Cover {
    /// The cells of each doubt. All squares of oversized clusters are one.
    doubts: Vec<Vec<u32>>,
    /// All of those, in order.
    doubted: Vec<u32>,
    /// A group that was dropped leaves a gap.
    groups: Vec<Option<CycleGroup>>,
    group_of_cell: Vec<Option<u32>>,
}

impl Cover {
    pub fn new(cells: &[Cell], doubts: &[(Area, Cause)]) -> Self {
        let mut cells_of_doubts = vec![vec![]];
        for &(area, cause) in doubts {
            let indices = area.indices_in(cells).map(|index| index as u32);
            match cause {
                Cause::Oversized => cells_of_doubts[0].extend(indices),
                Cause::Unsettled | Cause::Ship => cells_of_doubts.push(indices.collect()),
            }
        }
        let mut doubted = cells_of_doubts.concat();
        doubted.sort_unstable();
        doubted.dedup();
        Self { doubts: cells_of_doubts, doubted, groups: vec![], group_of_cell: vec![None; cells.len()] }
    }

    pub fn doubted(&self) -> &[u32] {
        &self.doubted
    }

    /// Whether a cell is doubted, and in no group.
    pub fn is_open(&self, cell: usize) -> bool {
        self.group_of_cell[cell].is_none() && self.doubted.binary_search(&(cell as u32)).is_ok()
    }

    pub fn open_cells(&self) -> usize {
        self.doubted.iter().filter(|&&cell| self.group_of_cell[cell as usize].is_none()).count()
    }

    /// Adds a group in place of those that it shares cells with, if it is larger than each. Returns whether it has.
    pub fn add(&mut self, mut new: CycleGroup) -> bool {
        let rank = |CycleGroup { group, .. }: &CycleGroup| (group.cells.len(), group.engine.is_none());
        let rivals = self.groups_of(&new.group.cells);
        if rivals.iter().flat_map(|&rival| &self.groups[rival]).any(|rival| rank(rival) >= rank(&new)) {
            return false;
        }
        for rival in rivals.iter().flat_map(|&rival| &self.groups[rival]) {
            let mut multiples = rival.cycle.multiples_up_to(new.cycle.period);
            if rival.group.engine.is_some() && multiples.any(|multiple| multiple == new.cycle) {
                new.shorter_cycles.extend(rival.shorter_cycles.iter().chain([&rival.cycle]));
            }
        }
        rivals.into_iter().for_each(|rival| self.drop_group(rival));
        for &cell in &new.group.cells {
            self.group_of_cell[cell as usize] = Some(self.groups.len() as u32);
        }
        self.groups.push(Some(new));
        true
    }

    fn groups_of(&self, cells: &[u32]) -> Vec<usize> {
        let numbers = cells.iter().filter_map(|&cell| self.group_of_cell[cell as usize]);
        let mut numbers: Vec<_> = numbers.map(|number| number as usize).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    fn drop_group(&mut self, number: usize) {
        for cell in self.groups[number].take().into_iter().flat_map(|dropped| dropped.group.cells) {
            self.group_of_cell[cell as usize] = None;
        }
    }

    /// The objects of the groups that settle doubts. A doubt is settled as a whole or not at all, so a block in the midst of a
    /// burning cluster does not count.
    pub fn take_objects(
        &mut self,
        mut objects_of: impl FnMut(&CycleGroup) -> Result<Option<Vec<Arc<Object>>>>,
    ) -> Result<Vec<Arc<Object>>> {
        self.drop_groups_of_open_doubts();
        let mut objects = vec![];
        for number in 0..self.groups.len() {
            match self.groups[number].as_ref().map(&mut objects_of).transpose()?.flatten() {
                Some(own) => objects.push((number, own)),
                None => self.drop_group(number),
            }
        }
        self.drop_groups_of_open_doubts();
        objects.retain(|&(number, _)| self.groups[number].is_some());
        Ok(objects.into_iter().flat_map(|(_, own)| own).collect())
    }

    fn drop_groups_of_open_doubts(&mut self) {
        loop {
            let is_open =
                |cells: &&Vec<u32>| cells.iter().any(|&cell| self.group_of_cell[cell as usize].is_none());
            let open_doubts = self.doubts.iter().filter(is_open);
            let numbers: Vec<_> = open_doubts.flat_map(|cells| self.groups_of(cells)).collect();
            if numbers.is_empty() {
                return;
            }
            numbers.into_iter().for_each(|number| self.drop_group(number));
        }
    }
}
