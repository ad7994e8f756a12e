//! Golly's suffixes, which give a rule its board.

use std::{fmt, str::FromStr};

use crate::{
    Error, Result,
    life::model::{
        size::Size,
        topology::{Edges, Side, Topology},
    },
    runtime::display,
};

/// Parts `B3/S23:T10,10` at its colon.
pub(crate) fn split_suffix(text: &str) -> (&str, Option<&str>) {
    match text.split_once(':') {
        Some((rule, suffix)) => (rule, Some(suffix.trim()).filter(|suffix| !suffix.is_empty())),
        None => (text, None),
    }
}

/// Whether only spaces stand between two digits, so that `10 10` could be one number or two.
pub(super) fn has_parted_digits(text: &str) -> bool {
    let words = text.split_whitespace();
    let mut neighbours = words.clone().zip(words.skip(1));
    neighbours.any(|(word, next)| word.ends_with(char::is_numeric) && next.starts_with(char::is_numeric))
}

/// What a suffix says. Only a bounded board has a size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Suffix {
    pub topology: Topology,
    pub size: Option<Size>,
}

impl Suffix {
    /// What the native board and the journal record beside the edges, if those do not say all. `size` is of their rows.
    pub fn beyond_edges(topology: Topology, size: Size) -> Option<Self> {
        let size = topology.is_bounded().then_some(size);
        (!topology.is_plain()).then_some(Self { topology, size })
    }

    /// The topology that was recorded so, unless the two disagree.
    pub fn topology_of(edges: Edges, suffix: Option<Self>, size: Size) -> Option<Topology> {
        let topology = suffix.map(|suffix| suffix.topology).or(Topology::of(edges).ok())?;
        (topology.edges() == edges && Self::beyond_edges(topology, size) == suffix).then_some(topology)
    }
}

/// One of a suffix's two numbers, with its marks: `30`, `30*`, `30+5` or `30*+1`.
#[derive(Clone, Copy, PartialEq)]
struct Marked {
    len: u64,
    is_twisted: bool,
    shift: i64,
}

impl Marked {
    fn read(text: &str) -> Option<Self> {
        let (len, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let shift = if shift.is_empty() { 0 } else { shift.parse().ok()? };
        Some(Self {
            len: len.strip_suffix('*').unwrap_or(len).parse().ok()?,
            is_twisted: len.ends_with('*'),
            shift,
        })
    }

    fn plain(len: u64) -> Self {
        Self { len, is_twisted: false, shift: 0 }
    }
}

impl fmt::Display for Marked {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.len, if self.is_twisted { "*" } else { "" })?;
        if self.shift == 0 { Ok(()) } else { write!(out, "{:+}", self.shift) }
    }
}

/// Reads what follows the colon.
impl FromStr for Suffix {
    type Err = Error;

    fn from_str(suffix: &str) -> Result<Self> {
        let compact = suffix.split_whitespace().collect::<String>().to_ascii_lowercase();
        let parsed =
            if has_parted_digits(suffix) { Err("has a space between two digits") } else { parse(&compact) };
        parsed.map_err(|cause| {
            let suffix = display::quoted(format!(":{suffix}").as_bytes());
            Error::options(format!("the suffix {suffix} {cause}")).and(
                "expected :Pw,h for dead edges, :Tw,h or :Tw+s,h for a torus, :Kw*,h for a Klein bottle, :Cw,h for a \
                 cross-surface or :Sn for a sphere",
            )
        })
    }
}

fn parse(suffix: &str) -> Result<Suffix, &'static str> {
    let (kind, sides) =
        suffix.split_at_checked(1).filter(|(kind, _)| "ptkcs".contains(kind)).ok_or("is malformed")?;
    let read = |side| Marked::read(side).ok_or("is malformed or too large");
    let (width, height) = match sides.split_once(',') {
        Some((width, height)) => (read(width)?, read(height)?),
        None => read(sides).map(|side| (side, Marked::plain(side.len)))?,
    };
    // Without a mark, the height is the twisted side.
    let is_marked = |side: Marked| side != Marked::plain(side.len);
    let (side, marked) = if is_marked(width) { (Side::Width, width) } else { (Side::Height, height) };
    let (finite_side, finite_len) =
        if width.len == 0 { (Side::Height, height.len) } else { (Side::Width, width.len) };
    let is_endless = width.len == 0 || height.len == 0;
    let topology = match kind {
        _ if is_marked(width) && is_marked(height) => {
            return Err("has marks on both sides, and only one may have any");
        }
        "k" if side == Side::Width && !marked.is_twisted => return Err("shifts a side that is not twisted"),
        "p" | "t" | "c" | "s" if marked.is_twisted => {
            return Err("has a twist, which only a Klein bottle has");
        }
        "p" | "c" | "s" if is_marked(marked) => {
            return Err("has a shift, which only a torus or a Klein bottle has");
        }
        "k" | "c" | "s" if is_endless => return Err("has an endless side, which only :P and :T may have"),
        _ if is_endless && is_marked(marked) => return Err("has both a shift and an endless side"),
        _ if finite_len == 0 => Topology::Plane,
        "p" if is_endless => Topology::Strip(finite_side, finite_len),
        "t" if is_endless => Topology::Tube(finite_side, finite_len),
        "p" => Topology::Walled,
        "t" => Topology::Shifted(side, marked.shift),
        "k" => Topology::Klein(side, marked.shift),
        "c" => Topology::CrossSurface,
        _ => Topology::Sphere,
    };
    let topology = topology.on_board(width.len, height.len).ok_or("has two sizes, and a sphere is square")?;
    Ok(Suffix { topology, size: (!is_endless).then_some(Size::new(width.len, height.len)) })
}

/// With its colon. The infinite plane needs no suffix, and a board without cells has none.
impl fmt::Display for Suffix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.size.is_some_and(Size::is_empty) {
            return Ok(());
        }
        let mut sides = self.size.map_or([0; 2], |size| [size.width, size.height]).map(Marked::plain);
        let letter = match self.topology {
            Topology::Plane => return Ok(()),
            Topology::Sphere => return write!(out, ":S{}", sides[0]),
            Topology::Walled | Topology::Strip(..) => 'P',
            Topology::Torus | Topology::Shifted(..) | Topology::Tube(..) => 'T',
            Topology::Klein(..) => 'K',
            Topology::CrossSurface => 'C',
        };
        if let Some((side, len)) = self.topology.finite_side() {
            sides[side as usize].len = len;
        }
        if let Topology::Shifted(side, shift) | Topology::Klein(side, shift) = self.topology {
            sides[side as usize] = Marked { is_twisted: letter == 'K', shift, ..sides[side as usize] };
        }
        write!(out, ":{letter}{},{}", sides[0], sides[1])
    }
}

#[test]
fn suffixes_print_as_golly_has_them() {
    for (suffix, printed) in [
        ("T10", ":T10,10"),
        ("p3, 4", ":P3,4"),
        ("P0,0", ""),
        ("T0", ""),
        ("T10+13,10", ":T10+3,10"),
        ("T10-3", ":T10-3,10"),
        ("T30,20-1", ":T30,20-1"),
        ("T10,10+10", ":T10,10"),
        ("T0,20", ":T0,20"),
        ("P20,0", ":P20,0"),
        ("K10", ":K10,10*"),
        ("K10*-3,7", ":K10*+1,7"),
        ("K11*+3,10", ":K11*,10"),
        ("K5,4*+1", ":K5,4*+1"),
        ("C4,5", ":C4,5"),
        ("s30", ":S30"),
    ] {
        assert_eq!(suffix.parse::<Suffix>().unwrap().to_string(), printed);
    }
    for (suffix, cause) in [
        ("T30+5,20+1", "both sides"),
        ("K10+3,10", "not twisted"),
        ("T30*,20", "twist"),
        ("C4+1,4", "shift"),
        ("K0,10", "endless"),
        ("T0,10+1", "endless"),
        ("S3,4", "square"),
        ("T", "malformed"),
        ("T10 10", "a space"),
        ("X3", "malformed"),
        ("T1,2,3", "malformed"),
    ] {
        assert!(suffix.parse::<Suffix>().unwrap_err().to_string().contains(cause), "{suffix}");
    }
}
