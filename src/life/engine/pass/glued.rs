//! The rows above and below a board whose top and bottom meet with a shift or a twist.

use std::ops::Range;

use super::{Pass, PassMethod, PassShape, Surroundings, Tally, WriteRows};
use crate::{
    Result,
    life::model::{
        size::Size,
        topology::{Side, Topology},
    },
    runtime::compute::Compute,
};

/// A method for a torus, which gets the rows beyond the seam as the topology has them. Whatever holds or sends rows sees
/// them as they are stored.
pub(crate) struct Glued {
    pub method: Box<dyn PassMethod>,
    pub topology: Topology,
    pub size: Size,
}

impl PassMethod for Glued {
    fn shape(&self) -> PassShape {
        self.method.shape()
    }

    fn advance(
        &mut self,
        rows: Range<u64>,
        pass: &Pass,
        source: &dyn Surroundings,
        sink: &WriteRows,
        cx: &Compute,
    ) -> Result<Tally> {
        let source = GluedRows { torus: source, topology: self.topology, size: self.size };
        self.method.advance(rows, pass, &source, sink, cx)
    }
}

struct GluedRows<'a> {
    torus: &'a dyn Surroundings,
    topology: Topology,
    size: Size,
}

impl Surroundings for GluedRows<'_> {
    fn read(&self, first_row: i64, rows: &mut [u8]) -> Result<()> {
        self.torus.read(first_row, rows)?;
        let width = self.size.width as usize;
        for (row, y) in rows.chunks_exact_mut(self.size.row_bytes() as usize).zip(first_row..) {
            let crossings = y.div_euclid(self.size.height as i64);
            match self.topology {
                Topology::Shifted(Side::Width, shift) if crossings != 0 => {
                    let first =
                        (i128::from(shift) * i128::from(crossings)).rem_euclid(width as i128) as usize;
                    for columns in [0..first, first..width, 0..width] {
                        reverse(row, columns);
                    }
                }
                Topology::Klein(Side::Width, shift) if crossings % 2 != 0 => {
                    reverse(row, 0..width - shift as usize)
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn reverse(row: &mut [u8], mut columns: Range<usize>) {
    while let (Some(left), Some(right)) = (columns.next(), columns.next_back()) {
        let differ = (row[left / 8] << (left % 8) ^ row[right / 8] << (right % 8)) & 0x80;
        row[left / 8] ^= differ >> (left % 8);
        row[right / 8] ^= differ >> (right % 8);
    }
}
