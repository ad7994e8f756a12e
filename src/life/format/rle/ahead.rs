//! Cuts a long RLE text after letters, and has other threads parse the cuts as stretches.
//!
//! That is a guess, since a cut may lie in a comment or after the `!`. But then the stretch before it has stopped
//! short, and all the text from there on is put back.

use std::{io::BufRead, mem, sync::Arc};

use super::stretch::{Alphabet, BYTES_PER_TEXT_BYTE, MOST_TEXT_BYTES, Stretch};
use crate::{
    Result,
    runtime::{
        compute::Compute,
        io::Input,
        memory::Lease,
        task_queue::{self, Task, TaskQueue},
    },
};

/// A shorter cut is not worth another thread.
const LEAST_TEXT_BYTES: usize = 16 << 10;

struct Cut {
    text: Vec<u8>,
    alphabet: Arc<Alphabet>,
    draws: bool,
    stretch: Stretch,
}

impl Task for Cut {
    fn run(&mut self) {
        self.stretch.parse(&self.text, &self.alphabet, self.draws);
    }
}

pub(super) struct ReadAhead {
    queue: TaskQueue<Cut>,
    /// The cut that has last come back. It is the next to be filled.
    last: Option<Cut>,
    alphabet: Arc<Alphabet>,
    text_bytes: usize,
    _lease: Lease,
}

impl ReadAhead {
    /// `None` without threads, or without memory to spare.
    pub fn new(alphabet: &Arc<Alphabet>, cx: &Compute) -> Option<Self> {
        let task_bytes = task_queue::fitting_task_bytes(cx);
        // A cut's text may be held twice while it is put back.
        let text_bytes = (task_bytes as usize / (2 + BYTES_PER_TEXT_BYTE)).min(MOST_TEXT_BYTES);
        if cx.threads == 1 || text_bytes < LEAST_TEXT_BYTES {
            return None;
        }
        let _lease = cx.memory.try_lease(task_bytes)?;
        Some(Self {
            queue: TaskQueue::new(task_bytes, cx),
            last: None,
            alphabet: alphabet.clone(),
            text_bytes,
            _lease,
        })
    }

    /// Replaces `stretch` with the next one, which [`draws`](Stretch::parse) or not. Returns whether the one after it can be had in
    /// the same way.
    pub fn next(&mut self, stretch: &mut Stretch, draws: bool, input: &mut Input) -> Result<bool> {
        let mut done = None;
        while done.is_none() {
            let text = input.peek(self.text_bytes)?;
            // An `x` is only known to be a cell by what follows it.
            let last = text.iter().rposition(|&byte| byte == b'$' || self.alphabet.is_alive(byte).is_some());
            let text = &text[..last.map_or(0, |last| last + 1)];
            let new_cut =
                || Cut { text: vec![], alphabet: self.alphabet.clone(), draws, stretch: Stretch::default() };
            let mut cut = self.last.take().unwrap_or_else(new_cut);
            cut.draws = draws;
            cut.text.clear();
            cut.text.extend_from_slice(text);
            input.consume(cut.text.len());
            done = self.queue.push(cut);
        }
        let cut = self.last.insert(done.expect("the loop has ended"));
        mem::swap(stretch, &mut cut.stretch);
        cut.text.drain(..stretch.text_bytes);
        Ok(stretch.text_bytes > 0 && cut.text.is_empty())
    }

    /// Puts back all the text that follows the last stretch, and says how long that is.
    pub fn put_back(mut self, input: &mut Input) -> u64 {
        let cuts = self.last.take().into_iter().chain(std::iter::from_fn(|| self.queue.pop()));
        let text: Vec<u8> = cuts.flat_map(|cut| cut.text).collect();
        let len = text.len() as u64;
        input.put_back(text);
        len
    }
}
