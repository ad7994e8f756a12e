//! A text as blocks of a fixed size, which may reach past its ends.

pub(super) const BLOCK_BYTES: usize = 64;
pub(super) const BEFORE_BYTES: usize = 16;
/// A block, with enough bytes around it to load two words before any of its own, or one after.
pub(super) type PaddedBlock = [u8; BEFORE_BYTES + BLOCK_BYTES + 8];
const WINDOW_BYTES: usize = size_of::<PaddedBlock>();

/// A text, with zeros before its start and after its end.
pub(super) struct PaddedText<'a> {
    pub text: &'a [u8],
    padded_start: PaddedBlock,
    padded_end: [u8; 2 * WINDOW_BYTES],
}

impl<'a> PaddedText<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8]) -> Self {
        let (mut padded_start, mut padded_end) = ([0; WINDOW_BYTES], [0; _]);
        match text.last_chunk::<WINDOW_BYTES>() {
            Some(end) => {
                padded_start[BEFORE_BYTES..].copy_from_slice(&text[..WINDOW_BYTES - BEFORE_BYTES]);
                padded_end[..WINDOW_BYTES].copy_from_slice(end);
            }
            None => {
                let head = &text[..text.len().min(WINDOW_BYTES - BEFORE_BYTES)];
                padded_start[BEFORE_BYTES..][..head.len()].copy_from_slice(head);
                padded_end[WINDOW_BYTES - text.len()..WINDOW_BYTES].copy_from_slice(text);
            }
        }
        Self { text, padded_start, padded_end }
    }

    /// The window of the block at `offset`, which is a multiple of its size, and at most the text's length.
    #[inline(always)]
    pub fn at(&self, offset: usize) -> &PaddedBlock {
        let Some(from) = offset.checked_sub(BEFORE_BYTES) else { return &self.padded_start };
        let rest = &self.text[from..];
        let padded = || self.padded_end[WINDOW_BYTES - rest.len()..].first_chunk();
        rest.first_chunk().or_else(padded).expect("the padding is a window long")
    }
}
