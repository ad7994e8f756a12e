//! The flags that all commands on boards share.

use std::path::PathBuf;

use gigalife::life::{BoardInput, Edges, Format, Rect, Size, Soup};

use crate::values::{self, number};

/// What the user says of a board. It wins over what the file records.
#[derive(clap::Args)]
#[command(next_help_heading = "Board")]
pub struct BoardFlags {
    /// The input's format [default: recognised by content]
    #[arg(long, value_name = "FORMAT", value_parser = values::one_of::<Format>(Format::NAMES))]
    from: Option<Format>,

    /// Any Life-like rule, as B36/S23 or HighLife, with or without :Pw,h or :Tw,h [default: the file's, else B3/S23]
    #[arg(long)]
    rule: Option<String>,

    /// What lies beyond the board [default: the file's; else torus for a soup, infinite for a pattern, dead otherwise]
    #[arg(long, value_parser = values::one_of::<Edges>(Edges::NAMES))]
    edges: Option<Edges>,

    /// Put a pattern on a bounded board, placed as Golly does
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<Size>,

    /// Accept a board that another program has edited
    #[arg(long)]
    ignore_checksum: bool,
}

impl BoardFlags {
    pub fn apply(self, mut input: BoardInput) -> BoardInput {
        input.from = self.from;
        input.rule = self.rule;
        input.edges = self.edges;
        input.size = self.size;
        input.ignore_checksum = self.ignore_checksum;
        input
    }

    pub fn file(self, path: PathBuf) -> BoardInput {
        self.apply(BoardInput::file(path))
    }
}

#[derive(clap::Args)]
pub struct SoupFlags {
    /// Picks the soup [default: 0]
    #[arg(long, value_name = "S", value_parser = number::<u64>, requires = "soup")]
    seed: Option<u64>,

    /// The chance that a cell of the soup is alive [default: 0.5]
    #[arg(long, value_name = "D", requires = "soup")]
    density: Option<f64>,
}

impl SoupFlags {
    pub fn soup(&self, size: Size) -> BoardInput {
        let mut soup = Soup::new(size);
        soup.seed = self.seed.unwrap_or(soup.seed);
        soup.density = self.density.unwrap_or(soup.density);
        BoardInput::soup(soup)
    }
}

/// `WxH`.
pub fn size(text: &str) -> Result<Size, String> {
    let (width, height) = text
        .split_once(['x', 'X', '×'])
        .ok_or_else(|| format!("expected WxH, such as 1000x1000, found {text:?}"))?;
    Ok(Size::new(values::positive(width)?, values::positive(height)?))
}

/// `X,Y,WxH`. A flag that takes it needs `allow_hyphen_values`.
pub fn rect(text: &str) -> Result<Rect, String> {
    let [x, y, extent] = text.split(',').collect::<Vec<_>>()[..] else {
        return Err(format!("expected X,Y,WxH, such as 0,0,100x100, found {text:?}"));
    };
    let extent = size(extent)?;
    Ok(Rect::new(number(x)?, number(y)?, extent.width, extent.height))
}
