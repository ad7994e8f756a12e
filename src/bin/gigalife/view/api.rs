//! What the page asks about the board. `page/api.js` has the types of the answers.
//!
//! | request | answer |
//! |---|---|
//! | `status` | the board on show and its `version`, progress, warnings and errors |
//! | `picture?rect=X,Y,WxH&level=L` | a line of JSON, and then a grey for each box |
//! | `object?at=X,Y&reach=R` | the object there, or null |
//! | `rle?rect=X,Y,WxH` | the cells as RLE |
//! | `census`, `stop-census` | the census, or its progress while it runs |
//!
//! All but `status` and `stop-census` also take `version` and `generation`. Numbers that may pass 2^53 are sent as text.

use std::sync::Arc;

use gigalife::life::{FoundObject, Picture, Rect, ViewedBoard};
use oxhttp::model::StatusCode;
use serde_json::{Value, json};

use super::{
    server::{Answer, Refusal, TEXT},
    session::Session,
};
use crate::{board, values::number, wording::with_flags};

impl From<gigalife::Error> for Refusal {
    fn from(error: gigalife::Error) -> Self {
        Self(StatusCode::BAD_REQUEST, with_flags(&error.message()))
    }
}

pub fn answer(name: &str, query: &str, session: &Session) -> Result<Answer, Refusal> {
    let query = Query(query);
    match name {
        "status" => Ok(as_json(&session.status())),
        "picture" => about_board(&query, session, |board, generation| {
            let (rect, level) = (query.get("rect", board::rect)?, query.get("level", number)?);
            Ok(picture_answer(board.picture(rect, level, generation)?))
        }),
        "object" => about_board(&query, session, |board, generation| {
            let (place, reach) = (query.get("at", board::point)?, query.get("reach", number)?);
            Ok(as_json(&board.object_at(place, reach, generation)?.map(object_json).into()))
        }),
        "rle" => about_board(&query, session, |board, generation| {
            Ok(Answer { content_type: TEXT, bytes: board.rle(query.get("rect", board::rect)?, generation)? })
        }),
        "census" => about_board(&query, session, |board, generation| {
            Ok(as_json(
                &session
                    .census
                    .poll(board, generation)
                    .map_err(|reason| Refusal(StatusCode::BAD_REQUEST, reason))?,
            ))
        }),
        "stop-census" => {
            session.census.stop();
            Ok(as_json(&Value::Null))
        }
        _ => Err(Refusal(StatusCode::NOT_FOUND, "the viewer has no such page".into())),
    }
}

/// Asks about the board and the generation that the `query` names.
fn about_board(
    query: &Query,
    session: &Session,
    ask: impl FnOnce(&Arc<ViewedBoard>, u64) -> Result<Answer, Refusal>,
) -> Result<Answer, Refusal> {
    let version = query.get("version", number)?;
    let gone = || Refusal(StatusCode::CONFLICT, "that board is no longer on show".into());
    let answer = ask(&session.board(version).ok_or_else(gone)?, query.get("generation", number)?);
    // Its file may have been overwritten while it was read.
    session.board(version).ok_or_else(gone).and(answer)
}

/// The text after `?`. Its values are numbers and commas, so nothing in it is escaped.
struct Query<'a>(&'a str);

impl Query<'_> {
    fn get<T>(&self, name: &str, parse: fn(&str) -> Result<T, String>) -> Result<T, Refusal> {
        let text = self.0.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        let value = text.ok_or_else(|| "it is missing".to_owned()).and_then(parse);
        value.map_err(|cause| Refusal(StatusCode::BAD_REQUEST, format!("bad {name}: {cause}")))
    }
}

fn as_json(value: &Value) -> Answer {
    Answer { content_type: "application/json", bytes: value.to_string().into() }
}

pub fn rect_json(Rect { x, y, width, height, .. }: Rect) -> Value {
    json!([x.to_string(), y.to_string(), width.to_string(), height.to_string()])
}

fn picture_answer(picture: Picture) -> Answer {
    let head = json!({
        "rect": rect_json(picture.rect),
        "level": picture.level,
        "columns": picture.columns,
        "generation": picture.generation.to_string(),
        "population": picture.population.map(|count| count.to_string()),
        "populationInView": picture.population_in_view.map(|count| count.to_string()),
        "extent": picture.extent.map(rect_json),
    });
    let bytes = [format!("{head}\n").as_bytes(), &picture.greys].concat();
    Answer { content_type: "application/octet-stream", bytes }
}

fn object_json(FoundObject { apgcode, name, period, bounds, .. }: FoundObject) -> Value {
    json!({ "apgcode": apgcode, "name": name, "period": period, "bounds": rect_json(bounds) })
}
