//! Refuses pictures, which a run cannot draw yet.

use std::path::Path;

use crate::{
    Error, Result,
    context::Context,
    life::{Rect, cells::Board},
};

pub(super) enum Frames {}

impl Frames {
    pub fn new(_: &Path, _: Option<Rect>, _: u32, _: &Context) -> Result<Self> {
        Err(Error::options("--frames is not supported yet"))
    }
    pub fn add(&mut self, _: Board, _: &Context) -> Result<()> {
        match *self {}
    }
    pub fn finish(self, _: &Context) -> Result<()> {
        match self {}
    }
}

pub(super) fn sketch(_: Board, _: u32, _: u32, _: &Context) -> Result<String> {
    Ok(String::new())
}
