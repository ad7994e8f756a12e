//! Whether a pattern on the plane is only objects that will never meet.
//!
//! Objects that move alike are run together for their common period, if they are near each other. All others must keep
//! their boxes apart for ever, so a ship that will pass close by counts only once it has.

use std::sync::Arc;

use crate::{
    Result,
    life::{
        model::source::Board,
        objects::census::{self, Effort, Finder, Location, Object, ObjectScanner, World, common_period},
    },
    runtime::{compute::Compute, memory::Lease},
};

const WHAT: &str = "the ships and oscillators of this pattern";
/// What an object takes in the list, beside its cells.
const MOVER_BYTES: u64 = 400;

/// What is to become of a pattern on the plane.
pub(super) enum Outlook {
    /// Some cluster does not repeat.
    Burning,
    /// All clusters repeat, but a ship may hit another object.
    MayMeet,
    Settled {
        period: u64,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Look {
    /// This knows periods up to 8, so it reports a pattern with a longer one as burning.
    Quick,
    Thorough,
}

/// All objects of the pattern, in a list for each thread, unless it is burning.
fn list_objects(
    board: &Board,
    look: Look,
    scanner: &mut ObjectScanner,
    cx: &Compute,
) -> Result<Option<(Vec<ObjectList>, Effort)>> {
    let mut list_with = |effort: Effort| {
        let parts = scanner.scan(board, &effort, || ObjectList::new(cx), cx)?;
        let is_burning = effort.has_given_up() || parts.iter().any(|part| part.is_burning);
        Ok((!is_burning).then_some((parts, effort)))
    };
    match (list_with(Effort::Quick)?, look) {
        (None, Look::Thorough) => list_with(Effort::thorough(board, cx)?),
        (found, _) => Ok(found),
    }
}

pub(super) fn is_burning(board: &Board, scanner: &mut ObjectScanner, cx: &Compute) -> Result<bool> {
    Ok(list_objects(board, Look::Thorough, scanner, cx)?.is_none())
}

pub(super) fn outlook(
    board: &Board,
    look: Look,
    scanner: &mut ObjectScanner,
    cx: &Compute,
) -> Result<Outlook> {
    let rule = board.meta.rule;
    let Some((parts, effort)) = list_objects(board, look, scanner, cx)? else { return Ok(Outlook::Burning) };
    let movers: Vec<_> = parts.iter().flat_map(|part| &part.movers).collect();
    let world = World::plane(rule, cx.isa);
    for (index, one) in movers.iter().enumerate() {
        cx.check()?;
        if movers[..index].iter().any(|other| one.may_meet(other, &world)) {
            return Ok(Outlook::MayMeet);
        }
    }
    let calm = parts.iter().filter_map(|part| part.calm).reduce(Track::joined);
    let threatens =
        |mover: &&&Mover| mover.object.is_ship() && calm.is_some_and(|calm| mover.track.crosses(calm));
    let ships: Vec<_> = movers.iter().filter(threatens).copied().collect();
    if !ships.is_empty() {
        let new_detector = || CollisionDetector { ships: &ships, sees_danger: false };
        let detectors = scanner.scan(board, &effort, new_detector, cx)?;
        if effort.has_given_up() || detectors.iter().any(|detector| detector.sees_danger) {
            return Ok(Outlook::MayMeet);
        }
    }
    Ok(Outlook::Settled { period: parts.iter().map(|part| part.period).fold(1, common_period) })
}

/// The box that an object keeps within, with the cells that it can affect, and how that box moves.
#[derive(Clone, Copy)]
struct Track {
    /// For x and for y: the first and the last, and the move in a period.
    spans: [[i128; 2]; 2],
    shift: [i128; 2],
    period: i128,
}

impl Track {
    fn of(object: &Object, (x, y): Location) -> Self {
        let shift = [object.shift.1, object.shift.0].map(i128::from);
        // A ship moves in steps, and its track evenly, so that the ship may be up to a step behind.
        let span = |origin: i64, start: i32, end: i32, shift: i128| {
            [
                i128::from(origin) + i128::from(start) - 1 - shift.max(0),
                i128::from(origin) + i128::from(end) - shift.min(0),
            ]
        };
        let reach = object.reach;
        let spans = [span(x, reach.left, reach.right, shift[0]), span(y, reach.top, reach.bottom, shift[1])];
        Self { spans, shift, period: object.period.into() }
    }

    /// The box around two that stay in place.
    fn joined(self, other: Self) -> Self {
        let span = |axis: usize| {
            [self.spans[axis][0].min(other.spans[axis][0]), self.spans[axis][1].max(other.spans[axis][1])]
        };
        Self { spans: [span(0), span(1)], ..self }
    }

    /// How far this one gains on the other, along each axis, in the product of their periods.
    fn gain(self, other: Self) -> [i128; 2] {
        [0, 1].map(|axis| self.shift[axis] * other.period - other.shift[axis] * self.period)
    }

    /// Whether the two boxes overlap now or at any later time.
    fn crosses(self, other: Self) -> bool {
        // The times at which they overlap along all axes so far, as fractions.
        let (mut from, mut until) = ((0, 1), (1, 0));
        let is_before = |one: (i128, i128), other: (i128, i128)| one.0 * other.1 < other.0 * one.1;
        for (axis, gain) in self.gain(other).into_iter().enumerate() {
            let least = other.spans[axis][0] - self.spans[axis][1];
            let most = other.spans[axis][1] - self.spans[axis][0];
            let (enters, leaves) = match gain {
                0 if least <= 0 && 0 <= most => continue,
                0 => return false,
                1.. => ((least, gain), (most, gain)),
                _ => ((-most, -gain), (-least, -gain)),
            };
            from = if is_before(from, enters) { enters } else { from };
            until = if is_before(leaves, until) { leaves } else { until };
        }
        !is_before(until, from)
    }
}

/// A ship, or an oscillator of a period above 2. The census has seen to it that all other objects leave these and each
/// other alone.
struct Mover {
    object: Arc<Object>,
    origin: Location,
    track: Track,
}

impl Mover {
    fn may_meet(&self, other: &Self, world: &World) -> bool {
        if !self.track.crosses(other.track) {
            return false;
        } else if self.track.gain(other.track) != [0; 2] {
            return true;
        }
        let offset = ((other.origin.1 - self.origin.1) as i32, (other.origin.0 - self.origin.0) as i32);
        let both = [self.object.cells.clone(), census::moved(&other.object.cells, offset)];
        !world.are_apart(&both, common_period(self.object.period, other.object.period))
    }
}

fn is_calm(object: &Object) -> bool {
    !object.is_ship() && object.period <= 2
}

/// The first look at a pattern.
struct ObjectList {
    is_burning: bool,
    period: u64,
    movers: Vec<Mover>,
    /// The box around all other objects.
    calm: Option<Track>,
    lease: Lease,
}

impl ObjectList {
    fn new(cx: &Compute) -> Self {
        Self { is_burning: false, period: 1, movers: vec![], calm: None, lease: cx.memory.empty_lease() }
    }
}

impl Finder for ObjectList {
    fn object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()> {
        self.period = common_period(self.period, object.period);
        let track = Track::of(object, origin);
        if is_calm(object) {
            self.calm = Some(self.calm.map_or(track, |calm| calm.joined(track)));
            return Ok(());
        }
        self.movers.push(Mover { object: object.clone(), origin, track });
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

/// The second look, for what lies in the way of ships that have not left the ash behind.
struct CollisionDetector<'a> {
    ships: &'a [&'a Mover],
    sees_danger: bool,
}

impl Finder for CollisionDetector<'_> {
    fn object(&mut self, object: &Arc<Object>, origin: Location) -> Result<()> {
        if is_calm(object) && !self.sees_danger {
            let track = Track::of(object, origin);
            self.sees_danger = self.ships.iter().any(|ship| ship.track.crosses(track));
        }
        Ok(())
    }

    fn unsettled(&mut self, _: Location) {}

    fn oversized(&mut self, _: Location) {}

    fn has_heard_enough(&self) -> bool {
        self.sees_danger
    }
}
