//! Joins what a file says with what the user says, and puts the cells on their board as Golly does.

use super::{Format, Overrides, crowded, drawing::Drawing};
use crate::{
    Error, Mention, Result, Setting,
    life::model::{
        board::Meta,
        cells::{Pattern, RunReader},
        rule::{Rule, Suffix, split_suffix, without_remark},
        runs::{Kept, RunPacker},
        size::{COORDINATE_LIMIT, Size, check_coordinates},
        source::{Board, Cells, Source},
        topology::{Edges, Side, Topology},
    },
    runtime::{
        context::Context,
        display,
        layout::{Reading, only_reading},
        message::message,
    },
};

/// A few bytes of a pattern file can ask for a board that would take years to go through.
const MOST_BOARD_CELLS: u64 = 1 << 48;

/// What a raster file holds.
pub(super) struct Raster {
    pub meta: Meta,
    pub size: Size,
    /// On the infinite plane, the place of the top-left cell.
    pub origin: (i64, i64),
    pub source: Source,
}

impl Raster {
    /// The raster of a format that records nothing but cells.
    pub fn plain((size, source): (Size, Source)) -> Self {
        Self { meta: Meta::new(Topology::Walled), size, origin: (0, 0), source }
    }
}

/// A rule as a file has it, suffix and all, and its line.
pub(super) struct RuleText {
    pub text: String,
    pub line: u64,
}

impl RuleText {
    /// `None` if `text` is blank.
    pub fn new(text: &[u8], line: u64) -> Option<Self> {
        let text = without_remark(&String::from_utf8_lossy(super::text::trim(text))).to_owned();
        (!text.is_empty()).then_some(Self { text, line })
    }

    fn without_suffix(&self) -> &str {
        split_suffix(&self.text).0
    }
}

/// The rules that a file has given: the last, and one before it that differs.
#[derive(Default)]
pub(super) struct Rules {
    pub last: Option<RuleText>,
    other: Option<RuleText>,
}

impl Rules {
    pub fn add(&mut self, rule: Option<RuleText>) {
        let Some(rule) = rule else { return };
        let differs = |last: &RuleText| {
            last.without_suffix().parse::<Rule>().ok() != rule.without_suffix().parse().ok()
        };
        self.other = self.last.take().filter(differs).or(self.other.take());
        self.last = Some(rule);
    }
}

/// What a pattern file holds.
pub(super) struct FilePattern {
    pub rule: Option<RuleText>,
    pub generation: u64,
    pub lineage: Option<u64>,
    /// The size by which it is centred, if its coordinates are not absolute but count from its top-left.
    pub extent: Option<Size>,
    pub runs: Runs,
}

pub(super) enum Runs {
    Stream(Box<dyn RunReader>),
    Kept(Box<dyn Kept>),
}

impl Runs {
    fn reader(self, cx: &Context) -> Result<Box<dyn RunReader>> {
        match self {
            Self::Stream(reader) => Ok(reader),
            Self::Kept(pattern) => pattern.reader(cx),
        }
    }
}

impl FilePattern {
    /// A pattern at generation 0, with absolute coordinates.
    pub fn new(rule: Option<RuleText>, cells: impl Kept + 'static) -> Self {
        Self { rule, generation: 0, lineage: None, extent: None, runs: Runs::Kept(Box::new(cells)) }
    }
}

/// The overrides, read and checked against each other.
#[derive(Clone, Copy)]
pub(super) struct CheckedOverrides {
    rule: Option<Rule>,
    edges: Option<Edges>,
    /// What the rule's suffix says, beyond the edges.
    topology: Option<Topology>,
    size: Option<Size>,
    /// The place of the board's top-left cell in the input's coordinates, if the user has set it.
    corner: Option<(i64, i64)>,
}

impl CheckedOverrides {
    pub fn new(overrides: &Overrides) -> Result<Self> {
        let mut checked =
            Self { rule: None, edges: overrides.edges, topology: None, size: overrides.size, corner: None };
        if let Some(text) = &overrides.rule {
            let (rule, suffix) = split_suffix(text);
            checked.rule = Some(rule.parse()?);
            if let Some(Suffix { topology, size }) = suffix.map(str::parse).transpose()? {
                let edges = topology.edges();
                let clash = |other| Err(contradiction(Setting::Rule.named(text), other));
                if let Some(other) = overrides.edges.filter(|&other| other != edges) {
                    return clash(Setting::Edges.named(other));
                } else if let Some(other) = overrides.size.filter(|&other| Some(other) != size) {
                    return clash(Setting::Size.with(other));
                }
                checked = Self { edges: Some(edges), topology: Some(topology), size, ..checked };
            }
        }
        if let Some((x, y)) = overrides.at {
            check_coordinates(x, y)?;
            checked.corner = Some((-x, -y));
        }
        match checked.size {
            None if checked.corner.is_some() => Err(Error::options(message!(
                Setting::At,
                " places the input on a bounded board, so it needs ",
                Setting::Size.placeholder("WxH")
            ))),
            Some(size) if checked.asks_for_no_board() => {
                let edges = checked.edges.unwrap_or(Edges::Infinite);
                Err(contradiction(Setting::Size.with(size), Setting::Edges.named(edges)))
            }
            Some(size) if size.is_empty() => {
                Err(Error::options(message!(Setting::Size, " needs at least one cell each way, not {size}")))
            }
            _ => Ok(checked),
        }
    }

    /// Whether the user has named a board's size.
    pub fn has_size(&self) -> bool {
        self.size.is_some()
    }

    fn asks_for_no_board(&self) -> bool {
        matches!(self.edges, Some(Edges::Infinite | Edges::Tube | Edges::Strip))
    }

    /// The topology of a board whose file has `own`. Edges of the file's own kind keep what its suffix says, but
    /// a torus that is asked for is a plain one.
    fn topology_over(&self, own: Topology) -> Result<Topology> {
        match (self.topology, self.edges) {
            (Some(topology), _) => Ok(topology),
            (None, Some(edges)) if edges != own.edges() || edges == Edges::Torus => Topology::of(edges),
            (None, None) if !own.is_bounded() && self.size.is_some() => Ok(Topology::Walled),
            (None, _) => Ok(own),
        }
    }

    fn refuse_b0(&self, name: &str, meta: &Meta) -> Result<()> {
        if !meta.rule.has_b0() || meta.topology.is_bounded() {
            return Ok(());
        }
        let error = if self.rule.is_some() || self.edges.is_some() { Error::options } else { Error::input };
        let problem =
            format!("{name}: the rule {} has B0, which would fill {}", meta.rule, meta.topology.name());
        Err(error(problem).and(message!("use a bounded board (", Setting::Size, ", ", Setting::Edges, ")")))
    }

    pub fn place_raster(&self, name: &str, raster: Raster, cx: &Context) -> Result<Board<'static>> {
        let Raster { meta, size, origin, source } = raster;
        if let Some(asked) = self.size.filter(|&asked| asked != size && self.corner.is_none()) {
            return Err(Error::options(format!("{name} is a {size} board, not {asked}"))
                .and(message!("to put it on a board of that size, add ", Setting::At.placeholder("X,Y"))));
        }
        let topology = on_board(name, self.topology_over(meta.topology)?, self.size.unwrap_or(size))?;
        let is_centred = meta.topology.is_bounded() && topology.finite_side().is_some();
        let origin = if is_centred { corner_of(size) } else { origin };
        let meta = Meta { rule: self.rule.unwrap_or(meta.rule), topology, ..meta };
        self.refuse_b0(name, &meta)?;
        if meta.topology.is_bounded() && self.corner.is_none() {
            return Ok(Board { meta, cells: Cells::Bounded(size, source) });
        }
        if (origin.0 + size.width as i64).max(origin.1 + size.height as i64) > COORDINATE_LIMIT + 1 {
            return Err(Error::limit(format!("{name} reaches past the limit of ±2^62 on coordinates")));
        }
        let stored = crowded::keep_raster(name, source, size, origin, cx)?;
        let Some((size, corner)) = self.size.zip(self.corner) else {
            return without_board(name, meta, stored, cx);
        };
        check_board(name, size)?;
        Ok(Board { meta, cells: Cells::Bounded(size, rows_of(name, Runs::Kept(stored), size, corner, cx)?) })
    }

    pub fn place_drawing(&self, name: &str, drawing: Drawing, cx: &Context) -> Result<Board<'static>> {
        let Drawing { format, extent, runs } = drawing;
        let found = FilePattern { extent: Some(extent), ..FilePattern::new(None, runs) };
        let wants_own_board = self.size.is_none() && self.edges.is_some() && !self.asks_for_no_board();
        if format == Format::Cells && !wants_own_board {
            return self.place_pattern(name, found, cx);
        }
        self.place_raster(name, Raster::plain((extent, rows_of(name, found.runs, extent, (0, 0), cx)?)), cx)
    }

    /// The rule of a file. Unless the user gives the rule, it must have only one.
    pub fn only_rule(&self, name: &str, rules: Rules) -> Result<Option<RuleText>> {
        if let (Some(other), Some(last), None) = (&rules.other, &rules.last, self.rule) {
            let readings = [other, last].map(|rule| {
                let text = rule.without_suffix();
                let description = format!("{} (line {})", display::quoted(text.as_bytes()), rule.line);
                Reading::new(description, Setting::Rule.named(text.escape_debug()), text)
            });
            only_reading(format_args!("{name}: the rule"), readings)?;
        }
        Ok(rules.last)
    }

    /// The rule and board for a pattern file. Only what the user leaves open has to be supported.
    pub fn rule_and_board(&self, name: &str, own: Option<&RuleText>) -> Result<(Rule, Suffix)> {
        let (text, line) = own.map_or(("B3/S23", 0), |own| (&own.text, own.line));
        let (rule, suffix) = split_suffix(text);
        let in_file = |cause: Error| {
            let error = cause.found_in(format_args!("{name}:{line}"));
            if text.contains(' ') { error.and("a remark after a rule stands in brackets") } else { error }
        };
        let rule = self.rule.map_or_else(|| rule.parse().map_err(in_file), Ok)?;
        let is_suffix_overridden = self.topology.is_some()
            || self.edges == Some(Edges::Infinite)
            || self.edges.is_some() && self.size.is_some();
        let own = match suffix.filter(|_| !is_suffix_overridden) {
            Some(suffix) => suffix.parse().map_err(in_file)?,
            None => Suffix { topology: Topology::Plane, size: None },
        };
        let topology = self.topology_over(own.topology)?;
        match self.size.or(own.size) {
            None if topology.is_bounded() => {
                Err(Error::options(format!("{name} is a pattern with no board of its own")).and(message!(
                    Setting::Edges.named(topology.edges()),
                    " needs ",
                    Setting::Size.placeholder("WxH")
                )))
            }
            None => Ok((rule, Suffix { topology, size: None })),
            Some(size) => {
                check_board(name, size)?;
                Ok((rule, Suffix { topology: on_board(name, topology, size)?, size: Some(size) }))
            }
        }
    }

    pub fn place_pattern(&self, name: &str, found: FilePattern, cx: &Context) -> Result<Board<'static>> {
        let (rule, Suffix { topology, size }) = self.rule_and_board(name, found.rule.as_ref())?;
        let meta = Meta { rule, generation: found.generation, lineage: found.lineage, ..Meta::new(topology) };
        self.refuse_b0(name, &meta)?;
        warn_of_b0(name, rule, cx);
        let Some(size) = size else {
            let offset = offset_on(topology, found.extent);
            let pattern: Box<dyn Pattern> = match found.runs {
                runs if offset != (0, 0) => {
                    Box::new(RunPacker::all_moved(&mut *runs.reader(cx)?, offset, name, cx)?)
                }
                Runs::Stream(mut reader) => Box::new(RunPacker::all_of(&mut *reader, name, cx)?),
                Runs::Kept(pattern) => pattern,
            };
            return without_board(name, meta, pattern, cx);
        };
        let rows = rows_of(name, found.runs, size, self.corner.unwrap_or(corner_on(size, found.extent)), cx)?;
        Ok(Board { meta, cells: Cells::Bounded(size, rows) })
    }
}

fn contradiction(one: Mention, other: Mention) -> Error {
    Error::options(message!(one, " contradicts ", other)).and("drop one")
}

fn on_board(name: &str, topology: Topology, size: Size) -> Result<Topology> {
    let not_square = || Error::options(format!("{name} would be a sphere of {size}, and a sphere is square"));
    if size.is_empty() && topology.is_bounded() {
        topology.check_plain("a board without cells")?;
    }
    topology.on_board(size.width, size.height).ok_or_else(not_square)
}

/// A board without an end, at least one way.
fn without_board(name: &str, meta: Meta, pattern: Box<dyn Pattern>, cx: &Context) -> Result<Board<'static>> {
    if meta.topology != Topology::Plane
        && let Some(bounds) = pattern.occupancy(cx)?.bounds()
    {
        meta.topology.check_holds(name, bounds.spans())?;
    }
    Ok(Board { meta, cells: Cells::Plane(pattern) })
}

/// Where the top-left cell of a pattern with this `extent` goes: a tube or a strip centres it, as a bounded board does.
pub(crate) fn offset_on(topology: Topology, extent: Option<Size>) -> (i64, i64) {
    let Some(((side, len), own)) = topology.finite_side().zip(extent) else { return (0, 0) };
    let (own_len, board) = match side {
        Side::Width => (own.width, Size::new(len, 0)),
        Side::Height => (own.height, Size::new(0, len)),
    };
    corner_of(if own.is_empty() || own_len > len { board } else { own })
}

/// Refuses a board to put a pattern on, if it is too large.
fn check_board(name: &str, size: Size) -> Result<()> {
    if size.checked(name)?.cells() > MOST_BOARD_CELLS {
        return Err(Error::limit(format!(
            "{name}: a {size} board passes the limit of 2^48 cells around a pattern"
        ))
        .and(message!("use ", Setting::Edges.named(Edges::Infinite))));
    }
    Ok(())
}

/// The rows of a board whose top-left cell is at `corner` among the runs.
fn rows_of(name: &str, runs: Runs, size: Size, corner: (i64, i64), cx: &Context) -> Result<Source> {
    Source::of_runs(name, runs.reader(cx)?, size, corner, cx)
}

/// The place of a bounded board's top-left cell in a pattern file's coordinates.
pub(super) fn corner_of(size: Size) -> (i64, i64) {
    (-((size.width / 2) as i64), -((size.height / 2) as i64))
}

/// The same in the coordinates of a pattern that is centred by its `extent`, if it has one.
pub(crate) fn corner_on(size: Size, extent: Option<Size>) -> (i64, i64) {
    let (left, top) = corner_of(size);
    match extent {
        None => (left, top),
        Some(own) if own.is_empty() || own.width > size.width || own.height > size.height => (0, 0),
        Some(own) => (left - corner_of(own).0, top - corner_of(own).1),
    }
}

/// Warns of B0 in a file of a pattern format, which is likely to meet Golly.
pub(super) fn warn_of_b0(name: &str, rule: Rule, cx: &Context) {
    if rule.has_b0() {
        cx.warn(format!(
            "{name}: the rule {rule} has B0, which gigalife applies literally; Golly inverts the background \
             instead, and gets other results"
        ));
    }
}
