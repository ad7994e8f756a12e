//! Results that wait in a scratch file until their indexes are known.

use super::{Numbering, ResultRows};
use crate::{
    Result,
    runtime::{context::Context, io::DiskFile},
};

/// One lot of rows in a file: the four numbers here, and then their positions, their ends and their bytes.
pub(in crate::coins) struct SavedRows<'a> {
    file: &'a DiskFile,
    /// Where the positions start.
    offset: u64,
    /// The index of the first array, among those of the file.
    pub first_index: u64,
    positions: usize,
    rows: usize,
    row_bytes: usize,
}

impl<'a> SavedRows<'a> {
    /// Writes the `rows` at `offset`, and says where they end.
    pub fn save(rows: &ResultRows, first_index: u64, file: &DiskFile, mut offset: u64) -> Result<u64> {
        let numbers =
            [first_index, rows.positions.len() as u64, rows.len() as u64, rows.bytes().len() as u64];
        let (positions, ends) = (bytemuck::cast_slice(&rows.positions), bytemuck::cast_slice(&rows.ends));
        for part in [bytemuck::cast_slice(&numbers), positions, ends, rows.bytes()] {
            file.write_at(offset, part)?;
            offset += part.len() as u64;
        }
        Ok(offset)
    }

    /// The rows that were saved at `offset`, which moves past them.
    pub fn at(file: &'a DiskFile, offset: &mut u64) -> Result<Self> {
        let mut numbers = [0u64; 4];
        file.read_at(*offset, bytemuck::cast_slice_mut(&mut numbers))?;
        let [first_index, sizes @ ..] = numbers;
        let [positions, rows, row_bytes] = sizes.map(|size| size as usize);
        let start = *offset + size_of_val(&numbers) as u64;
        *offset = start + (size_of::<usize>() * (positions + rows) + row_bytes) as u64;
        Ok(Self { file, offset: start, first_index, positions, rows, row_bytes })
    }

    /// The length of the rows with their indexes, where `earlier_arrays` come before those of the file.
    pub fn numbered_bytes(&self, numbering: Numbering, earlier_arrays: u64) -> Result<u64> {
        let mut positions = vec![0; self.positions];
        self.file.read_at(self.offset, bytemuck::cast_slice_mut(&mut positions))?;
        Ok(self.row_bytes as u64 + numbering.bytes(earlier_arrays + self.first_index, self.rows, &positions))
    }

    pub fn load(&self, cx: &Context) -> Result<ResultRows> {
        let mut rows = ResultRows::default();
        rows.positions = vec![0; self.positions];
        rows.ends = vec![0; self.rows];
        rows.bytes = vec![0; self.row_bytes];
        rows.lease(0, cx)?;
        let mut offset = self.offset;
        let (positions, ends) =
            (bytemuck::cast_slice_mut(&mut rows.positions), bytemuck::cast_slice_mut(&mut rows.ends));
        for part in [positions, ends, &mut rows.bytes[..]] {
            self.file.read_at(offset, part)?;
            offset += part.len() as u64;
        }
        Ok(rows)
    }
}
