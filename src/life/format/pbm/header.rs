//! The native board's header. `docs/layouts.md` defines it.

use std::fmt::Write;

use super::{Checksums, share_of};
use crate::{
    Error, Result, Setting,
    life::{
        format::netpbm,
        model::{
            board::Meta,
            chance::Chance,
            rule::Suffix,
            size::{Size, is_coordinate},
            topology::{Edges, Topology},
        },
    },
    runtime::{display, io::Input, message::message},
};

const VERSION: u64 = 1;
const PAGE_BYTES: u64 = 4096;

/// Stands in for `P4` while a run in place is under way. It differs in one byte, which cannot tear.
pub(crate) const UNFINISHED_MAGIC: &[u8; 2] = b"J4";

/// The error for a file that starts with [`UNFINISHED_MAGIC`].
pub(crate) fn unfinished_error(name: &str) -> Error {
    let error =
        Error::input(format!("{name} is half updated: a run in place is under way or was interrupted"));
    error.and(message!(
        "to finish it, repeat that ",
        Setting::ThisCall,
        " or, if it kept no statistics or frames, use ",
        Setting::RunInPlace.named(name)
    ))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Header {
    pub size: Size,
    /// Another program's file has dead edges, B3/S23 and generation 0.
    pub meta: Meta,
    /// Whether the file has our fields.
    pub is_native: bool,
    /// With infinite edges: the place of the top-left cell.
    pub origin: (i64, i64),
    pub checksum: Option<u64>,
    /// Where the cells start.
    pub len_bytes: u64,
}

impl Header {
    /// Our header for a board, as yet without a checksum.
    pub fn new(size: Size, meta: Meta) -> Self {
        Self { size, meta, is_native: true, origin: (0, 0), checksum: None, len_bytes: PAGE_BYTES }
    }

    /// The same, with only the checksum that is to be verified.
    pub fn held_to(self, checksums: Checksums) -> Self {
        Self { checksum: self.checksum.filter(|_| checksums == Checksums::Verified), ..self }
    }

    /// The same, padded to whole pages that cover `len_bytes`.
    pub fn covering(self, len_bytes: u64) -> Self {
        Self { len_bytes: len_bytes.next_multiple_of(PAGE_BYTES), ..self }
    }

    pub fn read(input: &mut Input) -> Result<Self> {
        let netpbm::NetpbmHeader { numbers: [width, height], comments, .. } =
            netpbm::read_header(input, ["width", "height"])?;
        let name = input.name();
        let fields =
            || comments.iter().filter_map(|comment| str::from_utf8(comment).ok()?.trim().split_once(' '));
        let version = fields()
            .find(|&(key, value)| key == "gigalife" && value.bytes().all(|byte| byte.is_ascii_digit()));
        if let Some((_, version)) = version.filter(|(_, version)| version.parse() != Ok(VERSION)) {
            return Err(Error::input(format!(
                "{name} has format version {version}, and this gigalife reads version {VERSION}"
            ))
            .and("use a newer one"));
        }
        let blank = Self::new(Size::new(width, height).checked(name)?, Meta::new(Topology::Walled));
        let mut header = Self { is_native: version.is_some(), len_bytes: input.position(), ..blank };
        let (mut seed, mut density) = (None, None);
        let mut chance = Chance::default();
        let (mut edges, mut suffix) = (Edges::Dead, None);
        for (key, value) in fields().filter(|_| version.is_some()) {
            let value = value.trim();
            let hexadecimal = || u64::from_str_radix(value, 16).ok();
            let coordinate = |text: &str| text.trim().parse().ok().filter(is_coordinate);
            let probability = || value.parse().ok().filter(|value| (0.0..=1.0).contains(value));
            let understood = match key {
                "rule" => {
                    header.meta.rule = value.parse().map_err(|cause: Error| cause.found_in(name))?;
                    Some(())
                }
                "edges" => value.parse().ok().map(|value| edges = value),
                "topology" => value
                    .strip_prefix(':')
                    .and_then(|value| value.parse().ok())
                    .map(|value| suffix = Some(value)),
                "generation" => value.parse().ok().map(|generation| header.meta.generation = generation),
                "origin" => value
                    .split_once(' ')
                    .and_then(|(x, y)| coordinate(x).zip(coordinate(y)))
                    .map(|xy| header.origin = xy),
                "seed" => value.parse().ok().map(|value| seed = Some(value)),
                "density" => probability().map(|value| density = Some(value)),
                "update_rate" => probability().map(|value| chance.update_rate = value),
                "noise" => probability().map(|value| chance.noise = value),
                "noise_seed" => value.parse().ok().map(|value| chance.noise_seed = value),
                "lineage" => hexadecimal().map(|lineage| header.meta.lineage = Some(lineage)),
                "crc64" => hexadecimal().map(|checksum| header.checksum = Some(checksum)),
                _ => Some(()),
            };
            let damaged = || {
                format!("{name}: the header is damaged: its {key} is {}", display::quoted(value.as_bytes()))
            };
            understood.ok_or_else(|| Error::input(damaged()))?;
        }
        let misfit = || {
            Error::input(format!(
                "{name}: the header is damaged: its topology does not fit its {edges} edges or its size"
            ))
        };
        header.meta.topology = Suffix::topology_of(edges, suffix, header.size).ok_or_else(misfit)?;
        header.meta.soup = seed.zip(density);
        header.meta.chance = chance.checked()?;
        Ok(header)
    }

    /// The fields that change a result, as the lines that the checksum covers.
    fn fields(&self) -> String {
        let Meta { rule, topology, generation, .. } = self.meta;
        let edges = topology.edges();
        let mut lines =
            format!("# gigalife {VERSION}\n# rule {rule}\n# edges {edges}\n# generation {generation}\n");
        if let Some(suffix) = Suffix::beyond_edges(topology, self.size) {
            let _ = writeln!(lines, "# topology {suffix}");
        }
        if !topology.is_bounded() {
            let _ = writeln!(lines, "# origin {} {}", self.origin.0, self.origin.1);
        }
        if let Some(Chance { update_rate, noise, noise_seed }) = self.meta.chance {
            let _ =
                writeln!(lines, "# update_rate {update_rate}\n# noise {noise}\n# noise_seed {noise_seed}");
        }
        lines
    }

    fn size_line(&self) -> String {
        format!("{} {}\n", self.size.width, self.size.height)
    }

    /// The file's checksum, given the XOR of its rows' shares.
    pub fn checksum_with(&self, cells_share: u64) -> u64 {
        share_of((self.fields() + &self.size_line()).as_bytes(), self.size.bytes()) ^ cells_share
    }

    /// The share of `rows`, which start at `first_row`.
    pub fn share_of_rows(&self, first_row: u64, rows: &[u8]) -> u64 {
        share_of(rows, self.size.bytes() - first_row * self.size.row_bytes() - rows.len() as u64)
    }

    pub fn offset_of_row(&self, row: u64) -> u64 {
        self.len_bytes + row * self.size.row_bytes()
    }

    pub fn file_bytes(&self) -> u64 {
        self.offset_of_row(self.size.height)
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let mut text = format!("P4\n{}", self.fields());
        if let Some((seed, density)) = self.meta.soup {
            let _ = write!(text, "# seed {seed}\n# density {density}\n");
        }
        for (key, value) in [("lineage", self.meta.lineage), ("crc64", self.checksum)] {
            text.extend(value.map(|value| format!("# {key} {value:016x}\n")));
        }
        let size_line = self.size_line();
        let spaces = " ".repeat(self.len_bytes as usize - text.len() - size_line.len() - 2);
        format!("{text}#{spaces}\n{size_line}").into_bytes()
    }
}
