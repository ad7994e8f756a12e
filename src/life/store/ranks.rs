//! The calls that all ranks make together in a pass. For a process on its own they cost next to nothing.
//!
//! Each rank owns an equal band of rows. Before a pass it fetches its halo rows from whichever ranks own them, so a
//! band may be thinner than the depth, or empty. All ranks take the depth that fits the smallest, and choose their
//! algorithm together, from the activity of the whole board.

use std::ops::Range;

use crate::{
    Result,
    life::{
        engine::{
            Step,
            bounded::{BoundedEngine, Course, Situation},
            pass::{Activity, PassShape, Patch, Request, Tally, Wrapped},
        },
        model::cells::RowSource,
    },
    runtime::{compute::Compute, team::Team},
};

/// The least of all ranks' numbers.
pub(super) fn least(mine: u64, team: &Team) -> Result<u64> {
    Ok(team.all_gather(Ok(mine))?.into_iter().fold(mine, u64::min))
}

/// Probes the board if that is due and its `rows` can be read, and has rank 0 choose the next pass for all.
pub(super) fn choose(
    engine: &mut BoundedEngine,
    mut situation: Situation,
    rows: Option<&dyn RowSource>,
    step: &Step,
    team: &Team,
    cx: &Compute,
) -> Result<Course> {
    if let Some(rows) = rows
        && team.by_leader(|| Ok(engine.wants_probe(&situation.request, step.left)))?
    {
        let mut activity = Activity::default();
        for part in team.all_gather(engine.probe(rows, team.part(team.rank(), engine.size.height), cx))? {
            activity.merge(part);
        }
        engine.learn(activity);
    }
    situation.memory_bytes = least(situation.memory_bytes, team)?;
    team.by_leader(|| Ok(engine.choose(&situation, step, cx)))
}

/// Prepares a pass on `course`, with the greatest depth for which all ranks have a plan.
pub(super) fn prepare(
    engine: &mut BoundedEngine,
    request: Request,
    course: Course,
    team: &Team,
    cx: &Compute,
) -> Result<PassShape> {
    let prepared = engine.prepared_for(request, course);
    if least(u64::from(prepared.is_some()), team)? == 1 {
        return Ok(prepared.expect("all ranks have it"));
    }
    let mut depth = course.depth();
    while team.is_shared() {
        let least = least(engine.fitting_depth(request, course.with_depth(depth), cx), team)?;
        if least == depth {
            break;
        }
        depth = least;
    }
    engine.prepare(request, course, depth, cx)
}

/// Verifies a source of which each rank has read its own rows.
pub(super) fn verify(source: &dyn RowSource, team: &Team) -> Result<()> {
    let shares = team.all_gather(Ok(source.checksum_share()))?;
    source.verify(shares.into_iter().try_fold(0, |all, share| Some(all ^ share?)))
}

pub(super) fn total(mine: Tally, team: &Team) -> Result<Tally> {
    let mut total = Tally::new(mine.counts.len());
    for part in team.all_gather(Ok(mine))? {
        total.merge(&part);
    }
    Ok(total)
}

/// The rows just above and below a rank's band, fetched once a pass from whichever ranks own them.
/// A band thinner than the depth passes on nothing: each owner sends straight to all who need its rows.
pub(super) struct Halos {
    own_rows: Range<u64>,
    depth: u64,
    row_bytes: usize,
    /// The rows above come first, and then those below.
    bytes: Vec<u8>,
}

/// Consecutive rows of a halo.
struct HaloPiece {
    /// `None` beyond a dead edge.
    owner: Option<usize>,
    rows: Range<u64>,
}

/// The pieces of the two halos of `rank`, in order.
fn pieces(rank: usize, bands: &[Range<u64>], depth: u64, board: &Wrapped) -> Vec<HaloPiece> {
    let band = &bands[rank];
    let mut pieces = vec![];
    if band.is_empty() {
        return pieces;
    }
    for first in [band.start as i64 - depth as i64, band.end as i64] {
        let mut done = 0;
        while done < depth {
            let wanted = first + done as i64;
            let row = wanted.rem_euclid(board.size.height as i64) as u64;
            let owner = bands.partition_point(|band| band.end <= row);
            let rows = row..bands[owner].end.min(row + depth - done);
            done += rows.end - rows.start;
            pieces.push(HaloPiece {
                owner: board.seam.resolve(wanted, board.size.height).map(|_| owner),
                rows,
            });
        }
    }
    pieces
}

impl Halos {
    /// The source of `board` has this rank's own rows.
    pub fn exchange(board: &Wrapped, depth: u64, team: &Team) -> Result<Self> {
        let Wrapped { source, size, .. } = *board;
        let row_bytes = size.row_bytes() as usize;
        let bands: Vec<_> = (0..team.ranks()).map(|rank| team.part(rank, size.height)).collect();
        let own_rows = bands[team.rank()].clone();
        let bytes_of = |rows: &Range<u64>| (rows.end - rows.start) as usize * row_bytes;

        // Whatever another rank needs lies within the depth of one end of this band.
        let border_rows = depth.min(own_rows.end - own_rows.start);
        let mut borders = [own_rows.start, own_rows.end - border_rows]
            .map(|first| (first, vec![0; bytes_of(&(0..border_rows))]));
        if border_rows > 0 {
            for (first, bytes) in &mut borders {
                source.read(*first, bytes)?;
            }
        }
        let own = |rows: &Range<u64>| {
            let (first, bytes) = &borders[usize::from(rows.end > own_rows.start + border_rows)];
            &bytes[bytes_of(&(*first..rows.start))..][..bytes_of(rows)]
        };
        let others = (0..team.ranks()).filter(|&rank| rank != team.rank());
        let needs = others
            .flat_map(|rank| pieces(rank, &bands, depth, board).into_iter().map(move |piece| (rank, piece)));
        let outgoing: Vec<_> = needs
            .filter(|(_, piece)| piece.owner == Some(team.rank()))
            .map(|(rank, piece)| (rank, own(&piece.rows)))
            .collect();

        let mut bytes = vec![0; bytes_of(&(0..2 * depth))];
        let mut rest = &mut bytes[..];
        let mut incoming = vec![];
        for piece in pieces(team.rank(), &bands, depth, board) {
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
