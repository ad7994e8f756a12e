//! The grid that a rule lives on: which cells are neighbours, and which orientations change nothing.

use super::{BLOCKS, CENTRE, HEXAGONAL, MOORE, Rule, VON_NEUMANN};
use crate::life::model::orientation::{Cell, Orientation};

impl Rule {
    /// The bits of a block that can affect its middle cell, that cell's own among them.
    pub(crate) fn neighbourhood(self) -> u16 {
        let depends_only_on = |cells: &u16| {
            (0..BLOCKS).all(|block| self.next_of_block(block) == self.next_of_block(block & cells))
        };
        [VON_NEUMANN | CENTRE, HEXAGONAL | CENTRE].into_iter().find(depends_only_on).unwrap_or(MOORE | CENTRE)
    }

    /// The orientations that leave the rule as it is: up to 8, or 12 under a hexagonal rule.
    pub(crate) fn orientations(self) -> Vec<Orientation> {
        if self.is_life_like() {
            return Orientation::square().collect();
        }
        let neighbourhood = self.neighbourhood();
        let keeps_rule = |&orientation: &Orientation| {
            let mut blocks = (0..BLOCKS).filter(|block| block & !neighbourhood == 0);
            blocks.all(|block| self.next_of_block(block) == self.next_of_block(turned(block, orientation)))
        };
        if neighbourhood == HEXAGONAL | CENTRE {
            Orientation::hexagonal().filter(keeps_rule).collect()
        } else {
            Orientation::square().filter(keeps_rule).collect()
        }
    }
}

/// The block has only cells that are neighbours on the orientation's grid.
fn turned(block: u16, orientation: Orientation) -> u16 {
    let bit_of = |(y, x): Cell| 1 << (4 - 3 * y - x);
    let cells = (-1..=1).flat_map(|y| (-1..=1).map(move |x| (y, x)));
    cells.filter(|&cell| block & bit_of(cell) != 0).map(|cell| bit_of(orientation.of_cell(cell))).sum()
}

#[test]
fn a_rule_has_the_orientations_of_its_grid() {
    for (rule, count) in [("B3/S23", 8), ("tlife", 8), ("B13/S012V", 8), ("B2/S34H", 12)] {
        assert_eq!(rule.parse::<Rule>().unwrap().orientations().len(), count, "{rule}");
    }
    assert_eq!(Rule::tangled(1).orientations().len(), 1);
}
