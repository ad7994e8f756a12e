//! What boards and coins share, and nothing about either.
//!
//! ```text
//! resources, compute, context   what a caller lends to a job, and what the job makes of that
//! memory, limits                the memory budget, and what cgroups allow
//! pool, pipeline, task_queue    threads, and two ways to share work among them that must stay in order
//! io, paths, guard, storage     inputs, outputs that appear whole, and every write that must last
//! scratch, spool                bytes that do not fit in memory
//! team, cluster                 the ranks of a shared job, and MPI as their link
//! platform                      every call that differs between systems
//! error, message, setting       failures and warnings, and the options that they mention
//! display, units                numbers in messages, and sizes and times as people write them
//! layout, series                the principle of all readers, and the names of columns that count up
//! magic, spreadsheet            foreign files, and the error values of spreadsheets
//! ```

#[cfg(feature = "mpi")]
pub(crate) mod cluster;
pub(crate) mod compute;
pub(crate) mod context;
pub(crate) mod display;
pub(crate) mod error;
pub(crate) mod guard;
pub(crate) mod io;
pub(crate) mod layout;
pub(crate) mod leb128;
pub(crate) mod limits;
pub(crate) mod magic;
pub(crate) mod memory;
pub(crate) mod message;
pub(crate) mod paths;
pub(crate) mod pipeline;
pub(crate) mod platform;
pub(crate) mod pool;
pub(crate) mod resources;
pub(crate) mod scratch;
pub(crate) mod series;
pub(crate) mod setting;
pub(crate) mod splitmix;
pub(crate) mod spool;
pub(crate) mod spreadsheet;
pub(crate) mod storage;
pub(crate) mod task_queue;
pub(crate) mod team;
pub mod units;
