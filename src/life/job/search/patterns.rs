//! A file of the user's own soups: RLE patterns one after another, or an apgcode a line.
//!
//! It is only cut into patterns here. Each goes through the usual reader, on the thread that runs it.

use std::{
    io::{self, BufRead, Cursor, Read},
    path::Path,
};

use crc_fast::{CrcAlgorithm, Digest};

use crate::{
    Error, Result, Setting,
    life::{
        engine::tiles::Point,
        format::{self, Format, Overrides},
        model::{apgcode, rule::Rule, topology::Topology},
        simulation::Simulation,
        store::StoredBoard,
    },
    runtime::{context::Context, io::Input, message::message},
};

const MOST_PATTERN_BYTES: usize = 256 << 10;

pub(super) struct PatternFile {
    input: Input,
    /// What is left of the line that was last read, and the number of that line.
    rest: Vec<u8>,
    line: u64,
    /// The first pattern, if it has been looked at and not yet taken.
    peeked: Option<PatternText>,
    /// This has the text of all patterns that have been taken.
    digest: Digest,
}

pub(super) struct PatternText {
    pub text: Vec<u8>,
    first_line: u64,
}

impl PatternFile {
    pub fn open(path: &Path, cx: &Context) -> Result<Self> {
        let input = Input::open(path, cx)?.into_text()?;
        let digest = Digest::new(CrcAlgorithm::Crc64Nvme);
        let mut file = Self { input, rest: vec![], line: 0, peeked: None, digest };
        file.peeked = file.read()?;
        match file.peeked {
            Some(_) => Ok(file),
            None => Err(Error::input(format!("{} has no patterns", file.name()))),
        }
    }

    pub fn name(&self) -> &str {
        self.input.name()
    }

    /// The rule of its first pattern, before that is taken.
    pub fn rule(&self, cx: &Context) -> Result<Rule> {
        self.peeked.as_ref().map_or(Ok(Rule::LIFE), |first| Ok(first.cells(self.name(), None, cx)?.1))
    }

    pub fn checksum(&self) -> u64 {
        self.digest.finalize()
    }

    pub fn take(&mut self) -> Result<Option<PatternText>> {
        let pattern = self.peeked.take().map_or_else(|| self.read(), |first| Ok(Some(first)))?;
        pattern.iter().for_each(|pattern| self.digest.update(&pattern.text));
        Ok(pattern)
    }

    /// A pattern starts with the comments before it, and ends with `!`.
    fn read(&mut self) -> Result<Option<PatternText>> {
        let (mut text, mut first_line, mut has_begun) = (vec![], 0, false);
        while !self.rest.is_empty() || self.read_line()? {
            let line = self.rest.trim_ascii();
            let is_remark = line.first().is_none_or(|&first| first == b'#');
            if !has_begun && str::from_utf8(line).is_ok_and(apgcode::has_prefix) {
                let pattern = PatternText { text: [line, b"\n"].concat(), first_line: self.line };
                self.rest.clear();
                return Ok(Some(pattern));
            }
            has_begun |= !is_remark;
            if text.is_empty() {
                first_line = self.line;
            }
            let end = memchr::memchr(b'!', &self.rest).filter(|_| !is_remark);
            text.extend(self.rest.drain(..end.map_or(self.rest.len(), |end| end + 1)));
            if text.len() > MOST_PATTERN_BYTES {
                return Err(self.too_long(first_line));
            } else if end.is_some() {
                break;
            }
        }
        Ok(has_begun.then_some(PatternText { text, first_line }))
    }

    /// Returns false at the end of the file.
    fn read_line(&mut self) -> Result<bool> {
        self.line += 1;
        let read = (&mut self.input).take(MOST_PATTERN_BYTES as u64 + 1).read_until(b'\n', &mut self.rest);
        match read.map_err(|cause| self.input.error(cause))? {
            bytes @ ..=MOST_PATTERN_BYTES => Ok(bytes > 0),
            _ => Err(self.too_long(self.line)),
        }
    }

    fn too_long(&self, line: u64) -> Error {
        Error::at_line(self.name(), line, "a soup, and a line of soups, may have at most 256 KiB of text")
    }
}

impl PatternText {
    /// Its live cells, and its rule, which is the `given` one if there is one. `name` is that of its file.
    pub fn cells(&self, name: &str, given: Option<Rule>, cx: &Context) -> Result<(Vec<Point>, Rule)> {
        if let Ok(code) = str::from_utf8(self.text.trim_ascii())
            && apgcode::has_prefix(code)
        {
            let cells =
                apgcode::decode(code).map_err(|cause| self.error(name, format!("the apgcode {cause}")))?;
            let cells = cells.into_iter().map(|(y, x)| (x.into(), y.into())).collect();
            return Ok((cells, given.unwrap_or(Rule::LIFE)));
        }
        // An error is found again after as many empty lines as the file has before the pattern, so that it names the right one.
        let (cells, rule, topology) = self
            .read_rle(name, 0, given, cx)
            .or_else(|_| self.read_rle(name, self.first_line - 1, given, cx))?;
        if topology != Topology::Plane {
            let problem =
                message!("this pattern lies on ", topology.name(), ", and a search runs on the plane");
            return Err(self.error(name, problem).and(message!("to run it there, give ", Setting::Rule)));
        }
        Ok((cells, rule))
    }

    fn read_rle(
        &self,
        name: &str,
        lines_before: u64,
        given: Option<Rule>,
        cx: &Context,
    ) -> Result<(Vec<Point>, Rule, Topology)> {
        let text = io::repeat(b'\n').take(lines_before).chain(Cursor::new(self.text.clone()));
        let overrides = Overrides {
            from: Some(Format::Rle),
            rule: given.map(|rule| rule.to_string()),
            edges: given.map(|_| Topology::Plane.edges()),
            ..Overrides::default()
        };
        let (board, _) = format::open(Input::from_reader(name.to_owned(), text, cx), &overrides, cx)?;
        let meta = board.meta;
        Ok((Simulation::new(StoredBoard::kept(board, cx), cx).live_cells()?, meta.rule, meta.topology))
    }

    pub fn error(&self, name: &str, problem: impl Into<crate::Message>) -> Error {
        let blank_lines =
            self.text.split(|&byte| byte == b'\n').take_while(|line| line.trim_ascii().is_empty());
        Error::at_line(name, self.first_line + blank_lines.count() as u64, problem)
    }
}
