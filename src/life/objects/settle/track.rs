//! Where objects will be, and which of many may ever overlap.

use crate::life::{
    engine::pass::greatest_common_divisor,
    model::size::Rect,
    objects::census::{Location, Object},
};

/// The box that an object keeps within, with the cells that it can affect, and how that box moves.
#[derive(Clone, Copy)]
pub(super) struct Track {
    /// For x and for y: the first and the last, and the move in `period` generations.
    spans: [[i128; 2]; 2],
    shift: [i128; 2],
    period: i128,
}

impl Track {
    pub fn of(object: &Object, (x, y): Location) -> Self {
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
        // In lowest terms, equal velocities are equal numbers.
        let divisor = shift
            .iter()
            .fold(object.period, |all, own| greatest_common_divisor(all, own.unsigned_abs() as u64));
        Self {
            spans,
            shift: shift.map(|cells| cells / i128::from(divisor)),
            period: (object.period / divisor).into(),
        }
    }

    /// The track of an object that stays within `reach`.
    pub fn at_rest(reach: Rect) -> Self {
        let spans = reach.spans().map(|span| [i128::from(span.start) - 1, i128::from(span.end)]);
        Self { spans, shift: [0; 2], period: 1 }
    }

    pub fn velocity(self) -> ([i128; 2], i128) {
        (self.shift, self.period)
    }

    /// The box around two that move alike.
    pub fn joined(self, other: Self) -> Self {
        let span = |axis: usize| {
            [self.spans[axis][0].min(other.spans[axis][0]), self.spans[axis][1].max(other.spans[axis][1])]
        };
        Self { spans: [span(0), span(1)], ..self }
    }

    fn side(self, axis: usize) -> i128 {
        self.spans[axis][1] - self.spans[axis][0]
    }

    /// How far this one gains on the other, along each axis, in the product of their periods.
    fn gain(self, other: Self) -> [i128; 2] {
        [0, 1].map(|axis| self.shift[axis] * other.period - other.shift[axis] * self.period)
    }

    /// Whether the two boxes overlap now or at any later time.
    pub fn crosses(self, other: Self) -> bool {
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

/// The tracks of objects that move alike, each with its object's number, in a tree of the boxes around ever more of them.
pub(super) enum Fleet {
    One(Track, usize),
    Halves(Track, Box<[Fleet; 2]>),
}

impl Fleet {
    /// There is at least one member.
    pub fn new(members: &mut [(Track, usize)]) -> Self {
        let all = members.iter().fold(members[0].0, |all, &(track, _)| all.joined(track));
        if let [(track, number)] = *members {
            return Self::One(track, number);
        }
        let longer_axis = usize::from(all.side(1) > all.side(0));
        let middle = members.len() / 2;
        members.select_nth_unstable_by_key(middle, |(track, _)| track.spans[longer_axis][0]);
        let (first, second) = members.split_at_mut(middle);
        Self::Halves(all, Box::new([Self::new(first), Self::new(second)]))
    }

    pub fn track(&self) -> Track {
        let (Self::One(track, _) | Self::Halves(track, _)) = self;
        *track
    }

    /// Whether `meet` holds for any two members whose tracks cross.
    pub fn any_within(&self, meet: &mut impl FnMut(usize, usize) -> bool) -> bool {
        let Self::Halves(_, halves) = self else { return false };
        halves.iter().any(|half| half.any_within(meet)) || halves[0].any_with(&halves[1], meet)
    }

    /// The same for a member of this fleet and one of the `other`.
    pub fn any_with(&self, other: &Self, meet: &mut impl FnMut(usize, usize) -> bool) -> bool {
        let extent = |fleet: &Self| fleet.track().side(0) + fleet.track().side(1);
        self.track().crosses(other.track())
            && match (self, other) {
                (Self::One(_, own), Self::One(_, other)) => meet(*own, *other),
                (Self::Halves(_, halves), Self::Halves(..)) if extent(self) >= extent(other) => {
                    halves.iter().any(|half| half.any_with(other, meet))
                }
                (Self::Halves(_, halves), Self::One(..)) => {
                    halves.iter().any(|half| half.any_with(other, meet))
                }
                (_, Self::Halves(_, halves)) => halves.iter().any(|half| self.any_with(half, meet)),
            }
    }
}
