//! Puts rows of cells on a [`Simulation`].

use std::sync::Arc;

use super::{
    kept_rows,
    mode::PasteMode,
    rows::{PastedRows, Stamp, blend},
};
use crate::{
    Error, Result,
    life::{
        format::input::MemoryRows,
        model::{
            board::Meta,
            placed_rows::PlacedRows,
            size::Rect,
            source::{Board, Cells, Source},
            topology::Topology,
        },
        simulation::Simulation,
    },
};

/// To copy a whole board costs about what it does to set this part of its cells one by one.
const COPIED_PART: u64 = 64;
/// Fewer cells than these are always set one by one, which keeps the population known.
const LEAST_BLENDED_CELLS: u64 = if cfg!(test) { 16 } else { 1 << 10 };
/// For fewer than these, no copy of the board is made.
const LEAST_PASTED_CELLS: u64 = if cfg!(test) { 16 } else { 1 << 16 };

impl Simulation {
    /// Replaces the cells of a rectangle with `rows`, which are laid out as those of [`rows`](Self::rows). On a bounded
    /// board it must lie inside. It may make a copy of `rows`, which does not count against the memory.
    ///
    /// ```
    /// use gigalife::life::{BoardInput, Rect, Simulation};
    ///
    /// let mut simulation = Simulation::open(&BoardInput::pattern("3o!"), &gigalife::Resources::default())?;
    /// simulation.set_rows(Rect::new(1, 0, 2, 2), &[0b0100_0000, 0b1000_0000])?;
    /// assert_eq!(simulation.live_cells()?, [(0, 0), (2, 0), (1, 1)]);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn set_rows(&mut self, rect: Rect, rows: &[u8]) -> Result<()> {
        let own = rect.size().checked("the rectangle")?;
        if rows.len() as u64 != own.bytes() {
            return Err(Error::options(format!(
                "{own} cells take {} bytes, not {}",
                own.bytes(),
                rows.len()
            )));
        }
        if own.is_empty() {
            return Ok(());
        }
        if own.cells() >= LEAST_BLENDED_CELLS
            && let Some((whole, old_rows)) = self.rows_to_edit(rect)?
        {
            let old_rows = old_rows.chunks_exact_mut(whole.size().row_bytes() as usize);
            let (left, top) = (rect.x.abs_diff(whole.x), rect.y.abs_diff(whole.y));
            for (old, new) in old_rows.skip(top as usize).zip(rows.chunks_exact(own.row_bytes() as usize)) {
                blend(old, left..left + own.width, new, left as i64, PasteMode::Copy);
            }
            return Ok(());
        }
        if own.cells() >= LEAST_PASTED_CELLS
            && let Some(board) = self.with_rows_pasted(rect, rows)?
        {
            return self.replace(board);
        }
        let (old_rows, row_bytes) = (self.rows(rect)?, own.row_bytes() as usize);
        let both = rows.chunks_exact(row_bytes).zip(old_rows.chunks_exact(row_bytes)).zip(0..);
        let changes = both.flat_map(|((new, old), row)| {
            changes_in_row(new, old, own.width)
                .map(move |(column, alive)| (rect.x + column as i64, rect.y + row, alive))
        });
        self.set_cells(changes)
    }

    /// Its board with these `rows`, if it is held as rows of which they are a large part.
    fn with_rows_pasted(&mut self, rect: Rect, rows: &[u8]) -> Result<Option<Board<'static>>> {
        let (Board { meta, cells }, cx) = self.board()?;
        let (whole, source) = match cells {
            Cells::Bounded(size, source) => (Rect::new(0, 0, size.width, size.height), source),
            Cells::Plane(pattern) => match pattern.rows().filter(|_| meta.topology == Topology::Plane) {
                Some(placed) => (placed.rect(), Source::Anywhere(placed.source.clone())),
                None => return Ok(None),
            },
        };
        let size = whole.size();
        let is_large = |rect: &Rect| rect.size().cells() >= size.cells() / COPIED_PART;
        let Some(rect) = rect.within(whole).filter(is_large) else { return Ok(None) };
        let stamp = Stamp {
            source: Arc::new(MemoryRows::new(rect.size(), rows.to_vec())),
            rect,
            wraps: false,
            repeats: false,
        };
        let pasted = PastedRows::new(source.in_order(size), size, stamp, PasteMode::Copy, cx)?;
        let mut cells = Cells::Bounded(size, Source::InOrder(Box::new(pasted)));
        if meta.topology == Topology::Plane {
            let source = kept_rows(Board { meta: Meta { topology: Topology::Walled, ..meta }, cells }, cx)?.0;
            cells = Cells::Plane(Box::new(PlacedRows::new(source, size, (whole.x, whole.y))));
        }
        Ok(Some(Board { meta: Meta { soup: None, ..meta }, cells }))
    }
}

/// The columns in which two rows of this `width` differ, each with whether its cell lives in the `new` one.
fn changes_in_row(new: &[u8], old: &[u8], width: u64) -> impl Iterator<Item = (u64, bool)> {
    // The leftmost cell becomes the lowest bit.
    let word_of =
        |bytes: &[u8]| bytes.iter().rfold(0, |word, byte| word << 8 | u64::from(byte.reverse_bits()));
    new.chunks(8).zip(old.chunks(8)).zip((0..).step_by(64)).flat_map(move |((new, old), left)| {
        let (new, inside) = (word_of(new), u64::MAX >> 64u64.saturating_sub(width - left));
        let mut changed = (new ^ word_of(old)) & inside;
        (0..changed.count_ones()).map(move |_| {
            let bit = changed.trailing_zeros();
            changed &= changed - 1;
            (left + u64::from(bit), new >> bit & 1 == 1)
        })
    })
}

#[test]
fn rows_that_are_set_are_read_back_and_nothing_else_changes() {
    use crate::life::{BoardInput, Edges, Size, Soup, model::cells::RowSource};

    let size = Size::new(77, 41);
    for edges in [Edges::Torus, Edges::Klein, Edges::Infinite] {
        let rects =
            [Rect::new(0, 0, 77, 41), Rect::new(3, 5, 70, 9), Rect::new(76, 38, 1, 3), Rect::new(9, 9, 0, 4)];
        // The board is a small one, or lies in a store, which a copy may share.
        for (rect, (generations, is_shared)) in
            rects.into_iter().flat_map(|rect| [(3, false), (40, false), (40, true)].map(|how| (rect, how)))
        {
            let mut input = BoardInput::soup(Soup::new(size));
            input.edges = Some(edges);
            let mut simulation = match generations {
                3 => Simulation::open(&input, &crate::Resources::default()).unwrap(),
                _ => Simulation::unverified(&input, &crate::runtime::context::Context::for_test(2, 1 << 26))
                    .unwrap(),
            };
            simulation.advance(generations).unwrap();
            let _copy = is_shared.then(|| simulation.try_clone().unwrap());
            let mut expected = simulation.live_cells().unwrap();
            let mut rows = vec![0; rect.size().bytes() as usize];
            if !rows.is_empty() {
                Soup { seed: 5, ..Soup::new(rect.size()) }.read(0, &mut rows).unwrap();
            }
            simulation.set_rows(rect, &rows).unwrap();
            assert_eq!(simulation.rows(rect).unwrap(), rows, "{rect} with {edges} edges");
            let [columns, own_rows] = rect.spans();
            let is_outside = |(x, y): &(i64, i64)| !columns.contains(x) || !own_rows.contains(y);
            let mut found = simulation.live_cells().unwrap();
            assert_eq!(
                (simulation.population().unwrap(), simulation.generation()),
                (found.len() as u64, generations)
            );
            expected.retain(is_outside);
            found.retain(is_outside);
            assert_eq!(found, expected);
            let mut fresh = Simulation::open(
                &BoardInput::bytes(simulation.to_bytes("a.rle").unwrap()),
                &Default::default(),
            )
            .unwrap();
            for board in [&mut simulation, &mut fresh] {
                board.advance(50).unwrap();
            }
            assert_eq!(simulation.live_cells().unwrap(), fresh.live_cells().unwrap());
            assert!(simulation.set_rows(Rect::new(0, 0, 9, 1), &[0]).is_err());
        }
    }
}
