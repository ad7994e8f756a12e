//! What `--frames` writes as a run goes: a board or a PNG for each frame, or one GIF.

mod animation;
mod reel;

use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use self::animation::Animation;
use super::picture::{self, Scene};
use crate::{
    Error, ErrorKind, Result,
    context::Context,
    io::{self, Output},
    life::{self, Format, Rect, cells::Board, format},
    paths,
};

pub(crate) struct Frames {
    kind: Kind,
    crop: Option<Rect>,
    max_side: u32,
    spared: Vec<PathBuf>,
}

enum Kind {
    Boards(Names, Format),
    Pictures(Names),
    Animation(Box<Animation>),
}

impl Frames {
    /// No frame replaces one of the `spared` files.
    pub fn new(
        path: &Path,
        crop: Option<Rect>,
        max_side: u32,
        spared: Vec<PathBuf>,
        cx: &Context,
    ) -> Result<Self> {
        picture::check_options(crop, max_side)?;
        let bad = |cause| Error::options(format!("--frames {}: {cause}", path.display()));
        let kind = match (
            io::format_extension(path).as_deref(),
            Format::of_name(path),
            Names::parse(path).map_err(bad)?,
        ) {
            _ if spared.iter().any(|file| paths::same_file(path, file)) => {
                return Err(bad("the run has another use for that file"));
            }
            (Some("gif"), _, None) => {
                Kind::Animation(Box::new(Animation::new(Output::create(path, cx)?, max_side)))
            }
            (Some("gif"), _, Some(_)) => {
                return Err(bad("a GIF holds all the frames, so its name takes no {}"));
            }
            (Some("png"), _, Some(names)) => Kind::Pictures(names),
            (_, Some(format), Some(names)) => Kind::Boards(names, format),
            (_, _, Some(_)) => {
                return Err(bad("end the name in .png, or in the extension of a board such as .pbm or .rle"));
            }
            (_, _, None) => {
                return Err(bad("put {} or {:06} in the file's name for the generation, or end it in .gif"));
            }
        };
        let folder = paths::folder_of(path);
        if !folder.is_dir() {
            let message = format!("--frames {}: there is no folder {}", path.display(), folder.display());
            return Err(Error::new(ErrorKind::Io, message));
        }
        Ok(Self { kind, crop, max_side, spared })
    }

    pub fn add(&mut self, board: Board<'_>, cx: &Context) -> Result<()> {
        let generation = board.meta.generation;
        if let Kind::Boards(names, _) | Kind::Pictures(names) = &self.kind
            && let Some(file) = self.spared_by(&names.of(generation))
        {
            let name = file.display();
            cx.warn(format!(
                "the frame of generation {generation} is skipped, as the run has another use for {name}"
            ));
            return Ok(());
        }
        match &mut self.kind {
            Kind::Boards(names, format) => {
                let board = match self.crop {
                    Some(crop) => format::crop(board, crop, cx)?,
                    None => board,
                };
                life::save(board, Output::create(&names.of(generation), cx)?, *format, cx)
            }
            Kind::Pictures(names) => {
                let scene = Scene::of(board, self.crop, cx)?;
                scene.write_png(Output::create(&names.of(generation), cx)?, self.max_side, &|_, _| {}, cx)
            }
            Kind::Animation(animation) => animation.add(board, self.crop, cx),
        }
    }

    /// The spared file that writing `frame` would replace or remove, if there is one.
    fn spared_by(&self, frame: &Path) -> Option<&PathBuf> {
        let partial = io::partial_path(frame);
        self.spared.iter().find(|file| paths::same_file(frame, file) || paths::same_file(&partial, file))
    }

    /// A GIF appears only now.
    pub fn finish(self, cx: &Context) -> Result<()> {
        match self.kind {
            Kind::Animation(animation) => animation.finish(cx),
            Kind::Boards(..) | Kind::Pictures(_) => Ok(()),
        }
    }
}

/// A path with a gap for the generation.
struct Names {
    before: OsString,
    digits: usize,
    after: OsString,
}

impl Names {
    /// `None` if the file's name has no gap. Braces in the names of folders are just text.
    fn parse(path: &Path) -> Result<Option<Self>, &'static str> {
        const MALFORMED: &str = "the name may have one {} or, for leading zeros, one such as {:06}";
        const MOST_DIGITS: usize = 40;
        let bytes = path.as_os_str().as_bytes();
        let name = memchr::memrchr(b'/', bytes).map_or(0, |slash| slash + 1);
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
        let [before, after] =
            [&bytes[..open], &bytes[close + 1..]].map(|part| OsStr::from_bytes(part).to_owned());
        Ok(Some(Self { before, digits, after }))
    }

    fn of(&self, generation: u64) -> PathBuf {
        let mut path = self.before.clone();
        path.push(format!("{generation:0digits$}", digits = self.digits));
        path.push(&self.after);
        path.into()
    }
}

#[test]
fn names_have_one_gap() {
    let name = |path: &str| Names::parse(Path::new(path)).map(|names| names.map(|names| names.of(1234)));
    assert_eq!(name("a{b}/f{}.png"), Ok(Some("a{b}/f1234.png".into())));
    assert_eq!(name("{:06}.rle.gz"), Ok(Some("001234.rle.gz".into())));
    assert_eq!(name("{:02}.pbm"), Ok(Some("1234.pbm".into())));
    assert_eq!(name("{}/all.gif"), Ok(None));
    for path in ["{", "}{.png", "{}{}.png", "{:6}.png", "{:0}.png", "{gen}.png", "{:0999999}.png"] {
        assert!(name(path).is_err(), "{path}");
    }
}
