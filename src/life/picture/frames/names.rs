//! The names of numbered frames.
//!
//! The first numbered board may have the input's name, and the last the output's. Those two frames are then not
//! written.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use crate::runtime::{paths, platform};

/// A path with a gap for the generation.
pub(super) struct FrameNames {
    before: OsString,
    digits: usize,
    after: OsString,
}

impl FrameNames {
    /// `None` if the file's name has no gap. Braces in the names of folders are just text.
    pub fn parse(path: &Path) -> Result<Option<Self>, &'static str> {
        const MALFORMED: &str = "the name may have one {} or, for leading zeros, one such as {:06}";
        const MOST_DIGITS: usize = 40;
        let bytes = path.as_os_str().as_encoded_bytes();
        let name = name_start(bytes);
        let braces: Vec<_> =
            memchr::memchr2_iter(b'{', b'}', &bytes[name..]).map(|index| name + index).collect();
        let [open, close] = braces[..] else {
            return if braces.is_empty() { Ok(None) } else { Err(MALFORMED) };
        };
        let digits = match &bytes[open..=close] {
            b"{}" => Some(0),
            [b'{', b':', b'0', digits @ .., b'}'] => {
                str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok())
            }
            _ => None,
        };
        let digits = digits.filter(|&digits| digits <= MOST_DIGITS).ok_or(MALFORMED)?;
        let before = platform::split_around(path.as_os_str(), open)[0].to_owned();
        let after = platform::split_around(path.as_os_str(), close)[1].to_owned();
        Ok(Some(Self { before, digits, after }))
    }

    pub fn of(&self, generation: u64) -> PathBuf {
        let mut path = self.before.clone();
        path.push(format!("{generation:0digits$}", digits = self.digits));
        path.push(&self.after);
        path.into()
    }

    /// The generation whose name is that of `file`, if there is one.
    pub fn generation_of(&self, file: &Path) -> Option<u64> {
        // The rest of the name may be spelled in another letter case, so only the file system can compare it.
        let (before, name) = (self.before.as_encoded_bytes(), file.file_name()?.as_encoded_bytes());
        let digits =
            name.get(before.len() - name_start(before)..name.len().checked_sub(self.after.len())?)?;
        let generation = str::from_utf8(digits).ok()?.parse().ok()?;
        paths::same_file(&self.of(generation), file).then_some(generation)
    }
}

/// Where the last part of a path begins.
fn name_start(path: &[u8]) -> usize {
    path.iter().rposition(|&byte| std::path::is_separator(byte.into())).map_or(0, |slash| slash + 1)
}

#[test]
fn names_have_one_gap() {
    let name = |path: &str| FrameNames::parse(Path::new(path)).map(|names| names.map(|names| names.of(1234)));
    assert_eq!(name("a{b}/f{}.png"), Ok(Some("a{b}/f1234.png".into())));
    assert_eq!(name("{:06}.rle.gz"), Ok(Some("001234.rle.gz".into())));
    assert_eq!(name("{:02}.pbm"), Ok(Some("1234.pbm".into())));
    assert_eq!(name("{}/all.gif"), Ok(None));
    for path in ["{", "}{.png", "{}{}.png", "{:6}.png", "{:0}.png", "{gen}.png", "{:0999999}.png"] {
        assert!(name(path).is_err(), "{path}");
    }
}
