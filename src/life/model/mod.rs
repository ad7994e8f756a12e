//! What a board is: the values that travel between all other folders, and the plain definition of a generation.
//!
//! ```text
//! size, topology, rule, board   all that is known of a board but its cells
//! chance                        an update rate and noise
//! cells                         a bounded board as rows, and the plane as runs of live cells
//! runs, quadtree, placed_rows   three ways to hold a pattern on the plane
//! source                        a whole board, in any of those forms
//! soup, search_soup, apgcode    random boards, and the codes and names of objects
//! goal, every                   how far a board goes, and at which generations it is recorded
//! reference                     the truth for all tests
//! ```

pub(crate) mod apgcode;
pub(crate) mod board;
pub(crate) mod cell_sum;
pub(crate) mod cells;
pub(crate) mod chance;
pub(crate) mod every;
pub(crate) mod goal;
pub(crate) mod mean;
pub(crate) mod names;
pub(crate) mod orientation;
pub(crate) mod placed_rows;
pub(crate) mod quadtree;
pub mod reference;
pub(crate) mod row_buffer;
pub(crate) mod rule;
pub(crate) mod runs;
pub(crate) mod search_soup;
pub(crate) mod size;
pub(crate) mod soup;
pub(crate) mod source;
pub(crate) mod spooled_rows;
pub(crate) mod survey;
pub(crate) mod topology;
