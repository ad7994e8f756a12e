//! Writes a simulation's board, to a file or into memory.

use std::path::Path;

use super::Simulation;
use crate::{
    Error, Result, Setting,
    life::{
        format::Format,
        model::size::Size,
        store::{BoardWriter, save},
    },
    runtime::{
        context::Context,
        io::{MemoryFile, Output},
        message::message,
    },
};

impl Simulation {
    /// Replaces the [level](crate::Resources::compression_level) at which it saves to a name that ends in `.gz` or `.zst`.
    pub fn set_compression_level(&mut self, level: Option<u32>) {
        self.cx.compression_level = level;
    }

    /// Writes the board in the format that the extension names. The file appears whole or not at all.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let format = self.format_for(path.as_ref())?;
        self.save_as(path, format)
    }

    /// Writes the board in `format`, whatever the name.
    pub fn save_as(&mut self, path: impl AsRef<Path>, format: Format) -> Result<()> {
        format.check_writable()?;
        self.cx.pool.restart_if_forked()?;
        // Its only input is the board that it came from, which any save may replace.
        let path = path.as_ref();
        let cx = &self.cx.guarded_by(self.cx.guard.clone().allow_replacing(Some(path), Some(path)));
        self.write(Output::create(path, cx)?, format, cx)
    }

    /// What [`save`](Self::save) would write to a file of this `name`. These bytes do not count against the memory.
    ///
    /// ```
    /// use gigalife::life::{BoardInput, Simulation};
    ///
    /// let resources = gigalife::Resources::default();
    /// let bytes = Simulation::open(&BoardInput::pattern("acorn"), &resources)?.to_bytes("acorn.mc.zst")?;
    /// assert_eq!(Simulation::open(&BoardInput::bytes(bytes), &resources)?.population()?, 7);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn to_bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        let format = self.format_for(Path::new(name))?;
        self.cx.pool.restart_if_forked()?;
        let (file, cx) = (MemoryFile::default(), &self.cx.clone());
        self.write(Output::in_memory(name, &file, cx)?, format, cx)?;
        Ok(file.take())
    }

    fn format_for(&self, path: &Path) -> Result<Format> {
        let unknown =
            || message!("the name ", path.display(), " does not tell a board format; use ", Setting::SaveAs);
        let format = Format::of_name(path).ok_or_else(|| Error::options(unknown()))?.check_writable()?;
        format.warn_of_losses(path, &self.stored.meta(), &self.cx);
        Ok(format)
    }

    fn write(&mut self, output: Output, format: Format, cx: &Context) -> Result<()> {
        if !self.edits.0.is_empty() {
            // This needs no space for a second board, as applying the edits would.
            return save(self.edits.applied_to(self.stored.board(cx)?, cx)?, output, format, cx);
        }
        let mut writer = BoardWriter::to(output, format, cx);
        match format == Format::Pbm && self.size().is_some_and(Size::is_quick_to_copy) {
            true => self.stored.write_on_this_thread(&mut writer, cx)?,
            false => self.stored.write(&mut writer, cx)?,
        }
        writer.commit().map(drop)
    }
}
