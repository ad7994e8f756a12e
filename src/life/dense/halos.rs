//! The rows just above and below a rank's band, fetched once a pass from whichever ranks own them.
//! A band thinner than the depth passes on nothing: each owner sends straight to all who need its rows.

use std::ops::Range;

use super::Patch;
use crate::{
    Result,
    context::Context,
    life::{Edges, Size, cells::RowSource},
};

pub(super) struct Halos {
    own_rows: Range<u64>,
    depth: u64,
    row_bytes: usize,
    /// Above, then below.
    bytes: Vec<u8>,
}

/// Consecutive rows of a halo.
struct Piece {
    /// `None` beyond a dead edge.
    owner: Option<usize>,
    rows: Range<u64>,
}

/// The pieces of the two halos of `rank`, in order.
fn pieces(rank: usize, bands: &[Range<u64>], depth: u64, size: Size, edges: Edges) -> Vec<Piece> {
    let (band, mut pieces) = (&bands[rank], vec![]);
    for first in [band.start as i64 - depth as i64, band.end as i64].into_iter().filter(|_| !band.is_empty())
    {
        let mut done = 0;
        while done < depth {
            let wanted = first + done as i64;
            let row = wanted.rem_euclid(size.height as i64) as u64;
            let owner = bands.partition_point(|band| band.end <= row);
            let rows = row..bands[owner].end.min(row + depth - done);
            done += rows.end - rows.start;
            pieces.push(Piece {
                owner: (edges == Edges::Torus || row as i64 == wanted).then_some(owner),
                rows,
            });
        }
    }
    pieces
}

impl Halos {
    /// The whole team calls this together. `source` has this rank's own rows.
    pub fn exchange(
        source: &dyn RowSource,
        size: Size,
        edges: Edges,
        depth: u64,
        cx: &Context,
    ) -> Result<Self> {
        let (team, row_bytes) = (&cx.team, size.row_bytes() as usize);
        let bands: Vec<_> = (0..team.ranks()).map(|rank| team.part(rank, size.height)).collect();
        let own_rows = bands[team.rank()].clone();
        let bytes_of = |rows: &Range<u64>| (rows.end - rows.start) as usize * row_bytes;

        // Whatever another rank needs lies within the depth of one end of this band.
        let border_rows = depth.min(own_rows.end - own_rows.start);
        let mut borders = [own_rows.start, own_rows.end - border_rows]
            .map(|first| (first, vec![0; bytes_of(&(0..border_rows))]));
        borders
            .iter_mut()
            .filter(|_| border_rows > 0)
            .try_for_each(|(first, bytes)| source.read(*first, bytes))?;
        let own = |rows: &Range<u64>| {
            let (first, bytes) = &borders[usize::from(rows.end > own_rows.start + border_rows)];
            &bytes[bytes_of(&(*first..rows.start))..][..bytes_of(rows)]
        };
        let others = (0..team.ranks()).filter(|&rank| rank != team.rank());
        let needs = others.flat_map(|rank| {
            pieces(rank, &bands, depth, size, edges).into_iter().map(move |piece| (rank, piece))
        });
        let outgoing: Vec<_> = needs
            .filter(|(_, piece)| piece.owner == Some(team.rank()))
            .map(|(rank, piece)| (rank, own(&piece.rows)))
            .collect();

        let mut bytes = vec![0; bytes_of(&(0..2 * depth))];
        let (mut rest, mut incoming) = (&mut bytes[..], vec![]);
        for piece in pieces(team.rank(), &bands, depth, size, edges) {
            let part;
            (part, rest) = rest.split_at_mut(bytes_of(&piece.rows));
            match piece.owner {
                Some(owner) if owner == team.rank() => part.copy_from_slice(own(&piece.rows)),
                Some(owner) => incoming.push((owner, part)),
                None => {}
            }
        }
        team.exchange(&outgoing, &mut incoming)?;
        Ok(Self { own_rows, depth, row_bytes, bytes })
    }

    pub fn patches(&self) -> [Patch<'_>; 2] {
        let (above, below) = self.bytes.split_at(self.bytes.len() / 2);
        [(self.own_rows.start as i64 - self.depth as i64, above), (self.own_rows.end as i64, below)]
            .map(|(first_row, bytes)| Patch { first_row, bytes, row_bytes: self.row_bytes })
    }
}
