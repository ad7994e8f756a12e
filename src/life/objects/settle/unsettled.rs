//! What can be said of a board that has not settled.

use std::sync::Arc;

use crate::{
    Result, Setting,
    life::{
        model::topology::Topology,
        objects::{
            census::{Finder, Location, Object, ObjectScanner, USUAL_MAX_PERIOD},
            growth::{LinearGrowth, TELLING_GENERATIONS},
        },
        store::StoredBoard,
    },
    runtime::{
        compute::Compute,
        display,
        message::{Message, message},
    },
};

/// The warning for a run that has ended after so many `elapsed` generations. It may have met the limit on the population.
pub(crate) fn why_unsettled(
    board: &mut StoredBoard,
    elapsed: u64,
    is_too_large: bool,
    cx: &Compute,
) -> Result<Message> {
    let problem = message!("the board has not settled by generation ", display::count(board.generation()));
    let codes = growth_codes(board, elapsed, cx)?;
    Ok(match (codes.is_empty(), is_too_large) {
        (false, _) => problem.and(message!("it grows linearly, as ", codes.join(" and "))),
        (true, true) => problem.and(message!("its population has passed the limit")).and(message!(
            "to run on, give ",
            Setting::Generations,
            " or ",
            Setting::Until
        )),
        (true, false) => {
            problem.and(message!("raise the limit with ", Setting::Generations, " or ", Setting::Until))
        }
    })
}

/// The code of each kind of object that grows; or else that of the whole pattern, if as many generations again show one.
fn growth_codes(board: &mut StoredBoard, elapsed: u64, cx: &Compute) -> Result<Vec<String>> {
    if board.meta().topology != Topology::Plane {
        return Ok(vec![]);
    }
    let Some(objects) = growing_objects(board, cx)? else { return Ok(vec![]) };
    let mut codes: Vec<_> = objects.iter().map(|object| object.code.to_string()).collect();
    codes.sort_unstable();
    codes.dedup();
    if codes.is_empty() && elapsed >= TELLING_GENERATIONS {
        let growth = LinearGrowth::of_board(&mut board.try_clone(cx)?, TELLING_GENERATIONS, cx)?;
        codes.extend(growth.map(|growth| growth.code));
    }
    Ok(codes)
}

/// The objects of a pattern on the plane that grow linearly, unless it is burning all over.
pub(crate) fn growing_objects(board: &mut StoredBoard, cx: &Compute) -> Result<Option<Vec<Arc<Object>>>> {
    let searched = ObjectScanner::new(USUAL_MAX_PERIOD).search(&board.board(cx)?, || NoList, cx)?;
    let claimed = searched.claimed.objects().map(|(object, _)| object);
    let growing = claimed.filter(|object| object.growth.is_some()).cloned().collect();
    Ok((!searched.effort.is_hasty()).then_some(growing))
}

/// All that grows is found by the second look, which keeps its own list.
struct NoList;

impl Finder for NoList {
    const KNOWS_GROWTH: bool = true;

    fn object(&mut self, _: &Arc<Object>, _: Location) -> Result<()> {
        Ok(())
    }

    fn unsettled(&mut self, _: Location) {}

    fn oversized(&mut self, _: Location) {}

    fn has_heard_enough(&self) -> bool {
        true
    }
}
