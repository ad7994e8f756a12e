//! The bound on memory: how it is shared out, and the leases that hold a job to it.

mod budget;
mod pages;
mod share;

pub(crate) use budget::{Budget, Lease, Process};
pub(crate) use pages::Pages;
pub(crate) use share::Share;

pub(crate) use super::platform::release_free_pages;
