//! Writing to a descriptor that another program has made non-blocking. How is up to `platform`.

/// Writes to a descriptor without a buffer, and waits while its pipe or terminal is full.
///
/// A plain write fails with `WouldBlock` there, if another program has made the descriptor non-blocking. On Windows it
/// takes any writer, and flushes it after each write.
#[derive(Debug)]
pub struct BlockingWriter<F>(pub F);
