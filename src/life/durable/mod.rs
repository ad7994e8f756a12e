//! What lets a run outlive its process: the journal of a run in place, and checkpoints.

mod checkpoint;
mod ends;
mod files;
mod in_place;
mod journal;
mod record;
mod recovery;
mod shadow;

pub(crate) use checkpoint::Checkpoints;
pub(crate) use in_place::InPlace;
pub(crate) use journal::journal_path;
