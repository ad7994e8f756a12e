//! Where a board comes from, and what the user says of it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Edges, Format, Rect, Size, Soup,
    board::Meta,
    cells::{Board, Source},
    format::{self, Overrides},
};
use crate::{Result, context::Context, io::Input};

/// A board to start from: a file or a soup. The options win over what a file records.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BoardInput {
    origin: Origin,
    /// The file's format. By default it is recognised by content.
    pub from: Option<Format>,
    /// A rule in any usual notation, with or without Golly's `:Pw,h` or `:Tw,h`.
    pub rule: Option<String>,
    /// By default what the file records; else a torus for a soup, the infinite plane for a pattern format
    /// without a `size`, and dead edges for all else.
    pub edges: Option<Edges>,
    /// Puts a pattern on a bounded board, placed as Golly does.
    pub size: Option<Size>,
    /// Takes only this part of the board.
    pub crop: Option<Rect>,
    /// Accepts a board that fails its checksum.
    pub ignore_checksum: bool,
}

#[derive(Debug, Clone)]
enum Origin {
    File(PathBuf),
    Soup(Soup),
}

impl BoardInput {
    /// A file, a named pipe, or `-` for standard input.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Origin::File(path.into()))
    }

    /// A random board.
    pub fn soup(soup: Soup) -> Self {
        Self::new(Origin::Soup(soup))
    }

    fn new(origin: Origin) -> Self {
        Self { origin, from: None, rule: None, edges: None, size: None, crop: None, ignore_checksum: false }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::File(path) => Some(path),
            Origin::Soup(_) => None,
        }
    }

    pub(crate) fn overrides(&self) -> Overrides {
        let Self { from, edges, size, ignore_checksum, .. } = *self;
        Overrides { from, rule: self.rule.clone(), edges, size, ignore_checksum }
    }

    /// The board, cropped, and the format that it came in.
    pub(crate) fn open(&self, cx: &Context) -> Result<(Board<'static>, Format)> {
        let (board, format) = match self.origin {
            Origin::File(ref path) => format::open(Input::open(path, cx)?, &self.overrides(), cx)?,
            Origin::Soup(soup) => {
                let meta = Meta { soup: Some((soup.seed, soup.density)), ..Meta::new(Edges::Torus) };
                let source = Source::Anywhere(Arc::new(soup.checked()?));
                (
                    format::place_raster("the soup", meta, soup.size, source, &self.overrides(), cx)?,
                    Format::Pbm,
                )
            }
        };
        let board = Board { meta: Meta { lineage: None, ..board.meta }, ..board };
        Ok((if let Some(rect) = self.crop { format::crop(board, rect, cx)? } else { board }, format))
    }
}
