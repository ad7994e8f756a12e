//! Conway's Game of Life and the other rules of two states, on boards of any size and on the infinite plane.

// Each folder uses only those before it: model, engine, format, store, objects, simulation, picture, job, viewer.
mod engine;
mod format;
mod job;
mod model;
mod objects;
mod picture;
mod simulation;
mod store;
mod viewer;

pub use self::{
    engine::algorithm::{Algorithm, LastPass},
    format::{Format, array, input::BoardInput},
    job::{
        census::{CensusJob, census},
        diff::{Diff, Difference, diff},
        identify::{IdentifyJob, Identity, PatternKind, identify},
        paste::{Paste, PasteMode, paste},
        run::{Job, Summary, info, run},
        search::{RareFind, Search, SearchKind, SearchSummary, search, search_each},
        sweep::{Sweep, SweepGroup, SweepRun, SweepSummary, sweep, sweep_each},
    },
    model::{
        chance::Chance,
        every::Every,
        goal::Goal,
        mean::Mean,
        reference,
        rule::Rule,
        search_soup::Symmetry,
        size::{Rect, Size},
        soup::Soup,
        topology::Edges,
    },
    objects::{
        census::{Census, ObjectKind},
        settle::Repeat,
    },
    picture::{Against, Animate, Blocks, Plot, Render, Scale, count_blocks, plot, render, sketch},
    simulation::{Simulation, Statistics},
    viewer::{BoardFacts, FoundObject, Picture, ViewedBoard, Viewer},
};
