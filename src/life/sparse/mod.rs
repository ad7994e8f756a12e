//! The infinite plane.
