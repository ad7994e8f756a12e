//! The magic numbers of files that people may take for boards or for coins. Each reader has its own advice.

#[derive(Clone, Copy)]
pub(crate) enum Magic {
    Arrow,
    Bmp,
    Bzip2,
    Excel,
    Gif,
    Hdf5,
    Jpeg,
    MCell,
    /// The digit after the `P` says which kind.
    Netpbm(u8),
    Parquet,
    Pickle,
    Png,
    Tiff,
    Xz,
    Zip,
}

impl Magic {
    /// What the first eight bytes of a file show.
    pub fn of(start: &[u8]) -> Option<Self> {
        Some(match start {
            b"ARROW1\0\0" | [0xff, 0xff, 0xff, 0xff, ..] => Self::Arrow,
            [b'B', b'M', _, _, _, _, 0, 0] => Self::Bmp,
            [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => Self::Tiff,
            [b'B', b'Z', b'h', ..] => Self::Bzip2,
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Excel,
            [b'G', b'I', b'F', b'8', ..] => Self::Gif,
            [0x89, b'H', b'D', b'F', ..] => Self::Hdf5,
            [0xff, 0xd8, 0xff, ..] => Self::Jpeg,
            [b'#', b'M', b'C', b'e', b'l', b'l', ..] => Self::MCell,
            [b'P', digit @ b'1'..=b'7', b'\n', ..] => Self::Netpbm(digit - b'0'),
            [b'P', b'A', b'R', b'1', ..] => Self::Parquet,
            [0x80, 2..=5, ..] => Self::Pickle,
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Self::Xz,
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            _ => return None,
        })
    }
}
