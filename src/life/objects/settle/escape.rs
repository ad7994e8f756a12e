//! Whether a pattern on the plane is only objects that will never meet.
//!
//! Objects that move alike are run together for their common period, if they are near each other. All others must keep
//! their boxes apart for ever, so a ship that will pass close by counts only once it has.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    populations::Populations,
    track::{Fleet, Track},
};
use crate::{
    Result,
    life::{
        model::{board::Meta, rule::Rule, source::Board},
        objects::census::{
            self, Claimed, CoreCounts, Effort, Finder, Location, Object, ObjectScanner, PlacedMover,
            Searched, World, common_period,
        },
    },
    runtime::{compute::Compute, memory::Lease},
};

const WHAT: &str = "the ships and oscillators of this pattern";
/// What an object takes in the list and in its fleet, beside its cells.
const MOVER_BYTES: u64 = 500;

/// What is to become of a pattern on the plane.
pub(super) enum Outlook {
    /// Some cluster does not repeat.
    Burning,
    /// All clusters repeat, but a ship may hit another object.
    MayMeet,
    Settled(Populations),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Look {
    /// This knows only clusters that come back on their own within 8 generations. It reports any other as burning.
    Quick,
    Thorough,
}

/// All objects of the pattern, in a list for each thread, unless it is burning.
fn list_objects(
    board: &Board,
    look: Look,
    scanner: &mut ObjectScanner,
    cx: &Compute,
) -> Result<Option<Searched<ObjectList>>> {
    let new_list = || ObjectList::new(cx);
    let searched = match look {
        Look::Quick => {
            let (effort, claimed) = (Effort::Quick, Claimed::nothing(board, cx));
            Searched { finders: scanner.scan(board, &effort, &claimed, new_list, cx)?, effort, claimed }
        }
        Look::Thorough => scanner.search(board, new_list, cx)?,
    };
    Ok(Some(searched).filter(|searched| !searched.finders.iter().any(|list| list.is_burning)))
}

pub(super) fn is_burning(board: &Board, scanner: &mut ObjectScanner, cx: &Compute) -> Result<bool> {
    Ok(list_objects(board, Look::Quick, scanner, cx)?.is_none()
        && list_objects(board, Look::Thorough, scanner, cx)?.is_none())
}

pub(super) fn outlook(
    board: &Board,
    look: Look,
    scanner: &mut ObjectScanner,
    cx: &Compute,
) -> Result<Outlook> {
    let Some(Searched { finders: lists, effort, claimed }) = list_objects(board, look, scanner, cx)? else {
        return Ok(Outlook::Burning);
    };
    let movers: Vec<_> = lists.iter().flat_map(|list| &list.movers).collect();
    let fleets = fleets_of(&movers);
    if movers_may_meet(&movers, &fleets, board.meta.rule, cx)? {
        return Ok(Outlook::MayMeet);
    }
    let calm = lists.iter().filter_map(|list| list.calm).reduce(Track::joined);
    let threatens = |fleet: &&Fleet| {
        calm.is_some_and(|calm| fleet.track().velocity() != calm.velocity() && crosses(fleet, calm))
    };
    let ships: Vec<_> = fleets.iter().filter(threatens).collect();
    if !ships.is_empty() {
        let new_detector = || CollisionDetector { ships: &ships, sees_danger: false };
        let detectors = scanner.scan(board, &effort, &claimed, new_detector, cx)?;
        if effort.has_given_up() || detectors.iter().any(|detector| detector.sees_danger) {
            return Ok(Outlook::MayMeet);
        }
    }
    let mut populations = Populations::default();
    lists.iter().for_each(|list| populations.add_all(&list.populations));
    Ok(Outlook::Settled(populations))
}

/// Whether any of the objects that a recount has kept may ever meet another.
pub(super) fn kept_objects_may_meet(counts: &CoreCounts, meta: Meta, cx: &Compute) -> Result<bool> {
    let mut movers = counts.movers(meta.generation);
    if movers_may_meet(&movers, &fleets_of(&movers), meta.rule, cx)? {
        return Ok(true);
    }
    let calm_cores =
        || counts.places().filter_map(|places| Some((Track::at_rest(places.calm_box()?), places)));
    let Some(calm) = calm_cores().map(|(track, _)| track).reduce(Track::joined) else { return Ok(false) };
    movers.retain(|mover| mover.object.is_ship() && Track::of(&mover.object, mover.origin).crosses(calm));
    let ships = fleets_of(&movers);
    let is_in_the_way = |track: Track| ships.iter().any(|fleet| crosses(fleet, track));
    Ok(calm_cores().any(|(core, places)| {
        is_in_the_way(core) && places.calm_objects().map(Track::at_rest).any(is_in_the_way)
    }))
}

/// A fleet for each velocity.
fn fleets_of(movers: &[&PlacedMover]) -> Vec<Fleet> {
    let mut tracks: Vec<_> =
        movers.iter().map(|mover| Track::of(&mover.object, mover.origin)).zip(0..).collect();
    tracks.sort_unstable_by_key(|(track, _)| track.velocity());
    tracks.chunk_by_mut(|one, other| one.0.velocity() == other.0.velocity()).map(Fleet::new).collect()
}

fn crosses(fleet: &Fleet, track: Track) -> bool {
    fleet.any_with(&Fleet::One(track, 0), &mut |_, _| true)
}

/// The census has seen to it that calm objects leave oscillators and each other alone.
fn movers_may_meet(movers: &[&PlacedMover], fleets: &[Fleet], rule: Rule, cx: &Compute) -> Result<bool> {
    /// The answers for so many pairs are remembered, since a fleet has the same ones many times over.
    const MOST_KNOWN_PAIRS: usize = 4096;
    let meets_another = |(index, fleet): (usize, &Fleet)| {
        fleets[..index].iter().any(|other| fleet.any_with(other, &mut |_, _| true))
    };
    if fleets.iter().enumerate().any(meets_another) {
        return Ok(true);
    }
    let (mut world, mut known) = (None, FxHashMap::default());
    let mut meet = |one: usize, other: usize| {
        let (PlacedMover { object: one, origin: (x, y) }, PlacedMover { object: other, origin }) =
            (movers[one], movers[other]);
        let offset = ((origin.1 - y) as i32, (origin.0 - x) as i32);
        if known.len() > MOST_KNOWN_PAIRS {
            known.clear();
        }
        *known.entry((Arc::as_ptr(one), Arc::as_ptr(other), offset)).or_insert_with(|| {
            let world = world.get_or_insert_with(|| World::plane(rule, cx.isa));
            let both = [one.cells.clone(), census::moved(&other.cells, offset)];
            cx.check().is_err() || !world.are_apart(&both, common_period(one.period, other.period))
        })
    };
    let may_meet = fleets.iter().any(|fleet| fleet.any_within(&mut meet));
    cx.check().map(|()| may_meet)
}

/// What the first scan of a pattern finds.
struct ObjectList {
    is_burning: bool,
    populations: Populations,
    movers: Vec<PlacedMover>,
    /// The box around all other objects.
    calm: Option<Track>,
    lease: Lease,
}

impl ObjectList {
    fn new(cx: &Compute) -> Self {
        let lease = cx.memory.empty_lease();
        Self { is_burning: false, populations: Populations::default(), movers: vec![], calm: None, lease }
    }
}

impl Finder for ObjectList {
    fn object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()> {
        self.populations.add(&object.populations);
        if object.is_calm() {
            let track = Track::of(object, origin);
            self.calm = Some(self.calm.map_or(track, |calm| calm.joined(track)));
            return Ok(());
        }
        self.movers.push(PlacedMover { object: object.clone(), origin });
        self.lease.resize(self.lease.bytes() + MOVER_BYTES + size_of_val(&object.cells[..]) as u64, WHAT)
    }

    fn unsettled(&mut self, _: Location) {
        self.is_burning = true;
    }

    fn oversized(&mut self, _: Location) {
        self.is_burning = true;
    }

    fn has_heard_enough(&self) -> bool {
        self.is_burning
    }
}

/// A further scan, for what lies in the way of ships that have not left the ash behind.
struct CollisionDetector<'a> {
    ships: &'a [&'a Fleet],
    sees_danger: bool,
}

impl Finder for CollisionDetector<'_> {
    fn object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()> {
        if object.is_calm() && !self.sees_danger {
            let track = Track::of(object, origin);
            self.sees_danger = self.ships.iter().any(|fleet| crosses(fleet, track));
        }
        Ok(())
    }

    fn unsettled(&mut self, _: Location) {}

    fn oversized(&mut self, _: Location) {}

    fn has_heard_enough(&self) -> bool {
        self.sees_danger
    }
}
