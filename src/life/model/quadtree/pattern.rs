//! A quadtree as a pattern. Its sum takes a step for each node.

use super::{MOST_LEVEL, NODES, Tree, quarter_corner};
use crate::{
    Result,
    life::model::{
        board::Occupancy,
        cell_sum,
        cells::{Pattern, RunReader},
        runs::Kept,
    },
    runtime::compute::Compute,
};

impl dyn Pattern + '_ {
    /// Its quadtree, if it is held as one. That may have far more cells than can be listed.
    pub fn tree(&self) -> Option<&Tree> {
        self.as_any()?.downcast_ref()
    }
}

impl Pattern for Tree {
    fn as_any(&self) -> Option<&dyn std::any::Any> {
        Some(self)
    }

    fn cell_sum(&self, cx: &Compute) -> Result<u64> {
        let _lease = cx.memory.lease(8 * self.nodes.parts.len() as u64, NODES)?;
        let in_leaf: [u64; 64] =
            std::array::from_fn(|bit| cell_sum::of_cell(bit as i128 % 8, bit as i128 / 8));
        let quarters_at = |level: u32| {
            [0, 1, 2, 3]
                .map(|place| quarter_corner([0, 0], level, place))
                .map(|[x, y]| cell_sum::of_cell(x, y))
        };
        let quarters: Vec<_> = (0..=MOST_LEVEL).map(quarters_at).collect();
        let leaf = |cells: u64| {
            (0..64).filter(|bit| cells >> bit & 1 == 1).map(|bit| in_leaf[bit]).fold(0, cell_sum::sum)
        };
        let root = self.nodes.fold(&mut vec![0; self.nodes.parts.len()], leaf, |level, parts, sums| {
            let placed = parts.into_iter().zip(quarters[level as usize]);
            placed.map(|(id, place)| cell_sum::product(sums[id as usize], place)).fold(0, cell_sum::sum)
        });
        Ok(cell_sum::product(root, cell_sum::of_cell(self.corner[0].into(), self.corner[1].into())))
    }

    fn occupancy(&self, _: &Compute) -> Result<Occupancy> {
        Ok(self.occupancy)
    }

    fn runs(&self, cx: &Compute) -> Result<Box<dyn RunReader + '_>> {
        self.reader(cx)
    }
}
