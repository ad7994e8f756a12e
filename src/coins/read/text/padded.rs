//! A text as blocks of a fixed size, which may reach past its end.

pub(super) const BLOCK_BYTES: usize = 64;
/// A block, and enough bytes after it to load a word at any of its own.
pub(super) type Window = [u8; BLOCK_BYTES + 8];

/// A text, with zeros after its end.
pub(super) struct PaddedText<'a> {
    pub text: &'a [u8],
    padded_end: [u8; 2 * size_of::<Window>()],
}

impl<'a> PaddedText<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8]) -> Self {
        let mut padded_end = [0; _];
        match text.last_chunk::<{ size_of::<Window>() }>() {
            Some(end) => padded_end[..end.len()].copy_from_slice(end),
            None => padded_end[size_of::<Window>() - text.len()..][..text.len()].copy_from_slice(text),
        }
        Self { text, padded_end }
    }

    #[inline(always)]
    pub fn at(&self, offset: usize) -> &Window {
        let rest = &self.text[offset..];
        let padded = || self.padded_end[size_of::<Window>() - rest.len()..].first_chunk();
        rest.first_chunk().or_else(padded).expect("the padding is a window long")
    }
}
