//! A stream in blocks of a fixed size, which threads compress or decompress side by side.

use std::{
    io::{self, Write},
    mem,
};

use crate::{
    Message, Result,
    runtime::{
        compute::Compute,
        memory::Lease,
        task_queue::{Task, TaskQueue},
    },
};

/// The plain bytes in every block but the last. It is part of the files' layout.
pub(super) const BLOCK_BYTES: usize = 256 << 10;

/// The most that a block of `plain_bytes` is compressed to. At worst, deflate spends 9 bits on a byte.
pub(super) const fn most_stored_bytes(plain_bytes: usize) -> usize {
    plain_bytes + plain_bytes / 8 + 1024
}

/// Compresses or decompresses a whole block, into an empty vector.
type Convert = Box<dyn FnMut(&[u8], &mut Vec<u8>) -> io::Result<()> + Send + Sync>;

/// One direction of gzip or zstd.
pub(super) struct Codec {
    /// The memory that each [`Convert`] takes for itself.
    pub state_bytes: u64,
    pub new_convert: Box<dyn Fn() -> io::Result<Convert> + Send + Sync>,
}

struct Block {
    input: Vec<u8>,
    output: Vec<u8>,
    convert: Convert,
    outcome: io::Result<()>,
}

impl Task for Block {
    fn run(&mut self) {
        self.output.clear();
        self.outcome = (self.convert)(&self.input, &mut self.output);
        self.input.clear();
    }
}

struct Blocks {
    codec: Codec,
    queue: TaskQueue<Block>,
    /// The block that has last come back. It is the next to be filled.
    own: Option<Block>,
    _lease: Lease,
}

impl Blocks {
    fn new(codec: Codec, what: impl Into<Message>, cx: &Compute) -> Result<Self> {
        let bytes = (BLOCK_BYTES + most_stored_bytes(BLOCK_BYTES)) as u64 + codec.state_bytes;
        let _lease = cx.memory.lease(bytes, what)?.fixed();
        Ok(Self { codec, queue: TaskQueue::new(bytes, cx), own: None, _lease })
    }

    /// Where the next block's bytes go.
    fn input(&mut self) -> io::Result<&mut Vec<u8>> {
        let block = match self.own.take() {
            Some(block) => block,
            None => {
                Block { input: vec![], output: vec![], convert: (self.codec.new_convert)()?, outcome: Ok(()) }
            }
        };
        Ok(&mut self.own.insert(block).input)
    }

    /// Sends the input off. Returns whether the oldest block has come back for it.
    fn push(&mut self) -> bool {
        self.own = self.own.take().and_then(|block| self.queue.push(block));
        self.own.is_some()
    }

    /// Waits for the oldest block. Returns whether there was one.
    fn pop(&mut self) -> bool {
        self.own = self.queue.pop();
        self.own.is_some()
    }

    /// What the block that has come back was turned into.
    fn output(&mut self) -> io::Result<&[u8]> {
        let Some(block) = &mut self.own else { return Ok(&[]) };
        mem::replace(&mut block.outcome, Ok(())).map(|()| &block.output[..])
    }
}

pub(super) struct BlockWriter(Blocks);

impl BlockWriter {
    /// `what` is what a refusal calls its memory.
    pub fn new(codec: Codec, what: impl Into<Message>, cx: &Compute) -> Result<Self> {
        Blocks::new(codec, what, cx).map(Self)
    }

    /// Takes some of `bytes`, and says how many. Finished blocks go to `writer`.
    pub fn write(&mut self, bytes: &[u8], writer: &mut impl Write) -> io::Result<usize> {
        // A full block waits for more, so that the last is empty only if the whole stream is.
        if self.0.input()?.len() == BLOCK_BYTES && !bytes.is_empty() && self.0.push() {
            writer.write_all(self.0.output()?)?;
        }
        let input = self.0.input()?;
        let taken = bytes.len().min(BLOCK_BYTES - input.len());
        input.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    pub fn finish(mut self, writer: &mut impl Write) -> io::Result<()> {
        self.0.input()?;
        if self.0.push() {
            writer.write_all(self.0.output()?)?;
        }
        while self.0.pop() {
            writer.write_all(self.0.output()?)?;
        }
        Ok(())
    }
}

pub(super) struct BlockReader {
    blocks: Blocks,
    /// How much of the present block has been read.
    read_bytes: usize,
    /// A failure to fetch waits for the blocks before it, so what is read until then does not depend on the threads.
    failure: Option<io::Error>,
}

impl BlockReader {
    pub fn new(codec: Codec, what: impl Into<Message>, cx: &Compute) -> Result<Self> {
        Ok(Self { blocks: Blocks::new(codec, what, cx)?, read_bytes: 0, failure: None })
    }

    /// Fills some of `bytes`, and none only after the last block. `fetch` adds the next stored block to an empty
    /// vector, or returns false if no block is next.
    pub fn read(
        &mut self,
        bytes: &mut [u8],
        mut fetch: impl FnMut(&mut Vec<u8>) -> io::Result<bool>,
    ) -> io::Result<usize> {
        loop {
            let unread = &self.blocks.output()?[self.read_bytes..];
            if !unread.is_empty() {
                let len = unread.len().min(bytes.len());
                bytes[..len].copy_from_slice(&unread[..len]);
                self.read_bytes += len;
                return Ok(len);
            }
            self.read_bytes = 0;
            let fetched = if self.failure.is_none() { fetch(self.blocks.input()?) } else { Ok(false) };
            if fetched.map_err(|failure| self.failure = Some(failure)) == Ok(true) {
                self.blocks.push();
            } else if !self.blocks.pop() {
                return self.failure.take().map_or(Ok(0), Err);
            }
        }
    }
}
