//! Rows with what lies above and below them.

use crate::{
    Result,
    life::model::{cells::RowSource, size::Size, topology::Seam},
};

/// Like a [`RowSource`], but it also has rows above the first and below the last.
pub(crate) trait Surroundings: Sync {
    fn read(&self, first_row: i64, rows: &mut [u8]) -> Result<()>;
}

/// A whole board, continued as its edges say.
pub(crate) struct Wrapped<'a> {
    pub source: &'a dyn RowSource,
    pub size: Size,
    pub seam: Seam,
}

impl Surroundings for Wrapped<'_> {
    fn read(&self, mut first_row: i64, mut rows: &mut [u8]) -> Result<()> {
        let row_bytes = self.size.row_bytes() as usize;
        let height = self.size.height as i64;
        while !rows.is_empty() {
            let row = first_row.rem_euclid(height);
            let count = (rows.len() / row_bytes).min((height - row) as usize);
            let part;
            (part, rows) = rows.split_at_mut(count * row_bytes);
            match self.seam.resolve(first_row, self.size.height) {
                Some(row) => self.source.read(row, part)?,
                None => part.fill(0),
            }
            first_row += count as i64;
        }
        Ok(())
    }
}

/// Some consecutive rows, held in memory.
#[derive(Clone, Copy)]
pub(crate) struct Patch<'a> {
    pub first_row: i64,
    pub bytes: &'a [u8],
    pub row_bytes: usize,
}

impl Patch<'_> {
    fn end_row(&self) -> i64 {
        self.first_row + (self.bytes.len() / self.row_bytes) as i64
    }
}

/// A patch is asked only for rows that it holds.
impl Surroundings for Patch<'_> {
    fn read(&self, first_row: i64, rows: &mut [u8]) -> Result<()> {
        rows.copy_from_slice(
            &self.bytes[(first_row - self.first_row) as usize * self.row_bytes..][..rows.len()],
        );
        Ok(())
    }
}

/// Rows from `base`, except where a patch has them: they are overwritten there, or are another rank's.
pub(crate) struct Patched<'a> {
    pub base: &'a dyn Surroundings,
    pub patches: [Patch<'a>; 2],
}

impl Surroundings for Patched<'_> {
    fn read(&self, mut first_row: i64, mut rows: &mut [u8]) -> Result<()> {
        let row_bytes = self.patches[0].row_bytes;
        while !rows.is_empty() {
            let borders = self.patches.iter().flat_map(|patch| [patch.first_row, patch.end_row()]);
            let to_border = borders.filter(|&row| row > first_row).map(|row| (row - first_row) as usize);
            let count = to_border.fold(rows.len() / row_bytes, usize::min);
            let part;
            (part, rows) = rows.split_at_mut(count * row_bytes);
            match self.patches.iter().find(|patch| (patch.first_row..patch.end_row()).contains(&first_row)) {
                Some(patch) => patch.read(first_row, part)?,
                None => self.base.read(first_row, part)?,
            }
            first_row += count as i64;
        }
        Ok(())
    }
}
