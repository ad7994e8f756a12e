//! The members of JSON objects. Values stay text, so numbers are exact, Python's `NaN` is allowed, and a list
//! goes to the reader of plain numbers whole.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use memchr::{memchr, memchr2};
use serde::de::IgnoredAny;

use super::{
    evidence::{self, CellContent, Evidence, bracketed},
    frame::{Nesting, opens_outer_list, value_end},
    json_types::{KeyType, check_type},
    list::{self, ListReader},
    skeleton::{Skeleton, scalar_len},
};
use crate::{
    Error, Message, Result, Setting,
    coins::{
        batch::Batch,
        fault::Flaw,
        number::{self, BadValue, NumberMark},
        read::{
            columns::{self, Column, Lists, Role, Roles},
            file_job::FileJob,
        },
        write::{Field, FieldType},
    },
    runtime::{display, message::message},
};

const SPARSE: &str =
    "a sparse vector, whose \"values\" lack the zeros between its \"indices\"; expand it to a full list";

pub(super) fn is_object(record: &[u8]) -> bool {
    matches!(record, [b'{', rest @ ..] if matches!(rest.trim_ascii_start(), [b'"' | b'\'', ..] if memchr(b':', rest).is_some()))
}

/// The text of a string, or `None` if `value` is not one.
fn string(value: &[u8]) -> Option<Cow<'_, [u8]>> {
    match value {
        [b'"', inside @ .., b'"'] if memchr(b'\\', inside).is_none() => Some(inside.into()),
        [b'"', ..] => serde_json::from_slice::<String>(value).ok().map(|text| text.into_bytes().into()),
        _ => None,
    }
}

/// What stands inside a value's quotes, or all of it.
fn unquoted(value: &[u8]) -> &[u8] {
    value.strip_prefix(b"\"").map_or(value, |inside| inside.strip_suffix(b"\"").unwrap_or(inside))
}

/// The text in which a value may hold a list: itself, or that of a string.
fn list_text(value: &[u8]) -> Cow<'_, [u8]> {
    string(value).unwrap_or(unquoted(value).into())
}

/// Whether `value` is an object that has the keys of a sparse vector.
fn is_sparse_vector(value: &[u8]) -> bool {
    let (mut has_indices, mut has_values) = (false, false);
    let note = |key: &[u8], value: &[u8]| {
        has_indices |= are_indices(key, value);
        has_values |= key == b"values";
    };
    is_object(value) && members(value, note).is_ok() && has_indices && has_values
}

fn are_indices(key: &[u8], value: &[u8]) -> bool {
    key == b"indices" && value.starts_with(b"[")
}

/// Fails unless a value that is not read is sound. What lies inside a string, a list or an object is not looked at.
#[inline]
fn check_unread(value: &[u8]) -> Result<(), Flaw> {
    match value {
        [b'"', .., b'"'] | [b'[', .., b']'] | [b'{', .., b'}'] | b"true" | b"false" => Ok(()),
        b"Infinity" | b"-Infinity" => Ok(()),
        _ if value.iter().all(u8::is_ascii_digit) => Ok(()),
        _ if number::parse(value, NumberMark::Either) != Err(BadValue::NoNumber) => Ok(()),
        _ => Err(Flaw::of_token(value, "is not a JSON value")),
    }
}

/// Calls `visit` with each key and value of an object. Of an object that is cut short, the last value is too.
fn members<'a>(object: &'a [u8], mut visit: impl FnMut(&[u8], &'a [u8])) -> Result<(), Flaw> {
    let expected = |what: &str, found: &[u8]| match found {
        [] => Flaw::new("the object is cut short: it has no closing }"),
        _ => Flaw::new(format!("this is not JSON: expected {what}, found {}", display::quoted(found)))
            .at(found),
    };
    let mut rest = object[1..].trim_ascii();
    while rest != b"}" {
        let key_end =
            rest.starts_with(b"\"").then(|| value_end(rest, Nesting::Inside)).flatten().unwrap_or(0);
        let key = string(&rest[..key_end]).ok_or_else(|| expected("a key in double quotes", rest))?;
        rest = rest[key_end..].trim_ascii_start();
        rest = rest.strip_prefix(b":").ok_or_else(|| expected("a colon", rest))?.trim_ascii_start();
        let (value, after) = rest.split_at(value_end(rest, Nesting::Inside).unwrap_or(rest.len()));
        if value.is_empty() {
            return Err(expected("a value", rest));
        }
        visit(&key, value.trim_ascii_end());
        rest = match after.trim_ascii_start() {
            [b',', more @ ..] => more.trim_ascii_start(),
            end @ b"}" => end,
            other => return Err(expected("a comma or }", other)),
        };
    }
    Ok(())
}

/// What the first objects show of one key.
struct Key {
    name: String,
    evidence: Evidence,
    key_type: KeyType,
}

/// How many of a file's keys its first records are taken to show.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeysShown {
    All,
    Some,
}

/// How the objects of a file are read.
#[derive(Default)]
pub(super) struct Objects {
    pub roles: Roles,
    columns: HashMap<Vec<u8>, usize>,
    /// The skeleton of the first record, if that has all coins in their order, and no key twice.
    skeleton: Option<Skeleton>,
}

impl Objects {
    /// Learns the keys from some `records`.
    pub fn learn(
        records: &[&[u8]],
        keys_shown: KeysShown,
        file: &str,
        job: FileJob,
        warnings: &mut Vec<Message>,
    ) -> Result<Self> {
        let mut keys = Vec::<Key>::new();
        let mut seen = HashMap::new();
        let mut nested = None;
        let mut has_numbers = false;
        let mut is_sparse = false;
        let holds_coins =
            |name: &str| job.column.as_ref().is_none_or(|column| column.split('.').next() == Some(name));
        for record in records.iter().filter(|record| is_object(record)) {
            is_sparse |= holds_coins("values") && is_sparse_vector(record);
            // What is wrong with a record is said when it is read.
            let _ = members(record, |key, value| {
                let name = String::from_utf8_lossy(key).into_owned();
                if value.starts_with(b"{") || opens_outer_list(value) {
                    nested = Some(name.clone());
                    is_sparse |=
                        holds_coins(&name) && !columns::is_label(&name, job) && is_sparse_vector(value);
                }
                has_numbers |=
                    number::parse(value, NumberMark::Point).is_ok() && !columns::is_label(&name, job);
                let index = *seen.entry(name.clone()).or_insert(keys.len());
                if index == keys.len() {
                    keys.push(Key { name, evidence: Evidence::default(), key_type: KeyType::default() });
                }
                keys[index].evidence.add(&list_text(value));
                if job.keep_types {
                    keys[index].key_type.add(value);
                }
            });
        }
        if is_sparse {
            return Err(Error::input(format!("{file} holds {SPARSE}")));
        } else if keys.is_empty() {
            let roles = if records.iter().any(|record| !is_object(record)) {
                Roles::none(file, job)?
            } else {
                Roles::default()
            };
            return Ok(Self { roles, ..Self::default() });
        }
        let names = keys.iter().map(|key| key.name.clone()).collect();
        let mut columns = evidence::columns(names, &Vec::from_iter(keys.iter().map(|key| key.evidence)), job);
        for (column, key) in columns.iter_mut().zip(&keys).filter(|_| job.keep_types) {
            column.field_type = key.key_type.field_type();
        }
        let has_lists = columns.iter().any(|column| column.lists > Lists::No);
        let is_frame =
            seen.contains_key("data") && (seen.contains_key("columns") || seen.contains_key("schema"));
        if let Some(key) = nested.filter(|_| is_frame || !has_lists && (!has_numbers || records.len() == 1)) {
            return Err(Error::input(format!(
                "{file} has its arrays nested under keys such as {}; save a list of arrays or of objects, as pandas \
                 does with orient=\"records\", or take the list out with jq",
                display::quoted(key.as_bytes())
            )));
        }
        let may_come = |name: &String| {
            keys_shown == KeysShown::Some || name.eq_ignore_ascii_case("id") && job.id.as_ref() == Some(name)
        };
        let is_unseen = |name: &String| !seen.keys().any(|key| key.eq_ignore_ascii_case(name));
        let unseen = columns::named(job).filter(|(_, name)| may_come(name) && is_unseen(name));
        columns.extend(unseen.map(|(_, name)| Column::of_text(name.clone(), Lists::No)));
        let mut roles = Roles::assign(columns, file, job, warnings)?;
        roles.check_names(file)?;
        roles.put_in_order();
        let columns =
            roles.names.iter().enumerate().map(|(index, name)| (name.clone().into_bytes(), index)).collect();
        let objects = Self { roles, columns, skeleton: None };
        Ok(Self { skeleton: objects.skeleton_of(records[0]), ..objects })
    }

    fn skeleton_of(&self, record: &[u8]) -> Option<Skeleton> {
        let mut values = vec![];
        let note = |key: &[u8], value: &[u8]| {
            let start = value.as_ptr().addr() - record.as_ptr().addr();
            values.push(self.column(key).map(|column| (start..start + value.len(), column)));
        };
        if !is_object(record) {
            return None;
        }
        members(record, note).ok()?;
        let values: Vec<_> = values.into_iter().collect::<Option<_>>()?;
        let columns = values.iter().map(|&(_, column)| column);
        let has_coins = |&column: &usize| matches!(self.roles.of[column], Role::Coin | Role::List);
        let is_regular = columns.clone().filter(has_coins).eq((0..self.roles.of.len()).filter(has_coins))
            && columns.collect::<HashSet<_>>().len() == values.len();
        is_regular.then(|| Skeleton::of(record.trim_ascii_end(), values))
    }

    /// Reads the record that `text` starts with and returns its length, if it is like the first, and has only plain and
    /// sound values. Otherwise it adds no coins.
    #[inline]
    pub fn read_like_first(&self, text: &[u8], lists: ListReader, batch: &mut Batch) -> Option<usize> {
        if self.columns.is_empty() {
            return plain_list(text, lists, batch);
        }
        let read_value = |column: usize, text: &[u8]| match self.roles.of[column] {
            Role::List => {
                let len = plain_list(text, lists, batch)?;
                self.copy_coins(column, &text[..len], batch).ok().map(|()| len)
            }
            Role::Coin => {
                let (coin, len) = number::prefix(text)?;
                batch
                    .coin_buffer
                    .push(coin)
                    .and(self.copy_coins(column, &text[..len], batch))
                    .ok()
                    .map(|()| len)
            }
            Role::Field(slot) => {
                let len = scalar_len(text)?;
                self.read_field(slot, &text[..len], batch).ok().map(|()| len)
            }
            Role::Ignored => scalar_len(text).filter(|&len| check_unread(&text[..len]).is_ok()),
        };
        let len = self.skeleton.as_ref()?.read(text, read_value);
        if len.is_none() {
            batch.discard_open();
        }
        len
    }

    #[inline]
    fn read_field(&self, slot: usize, value: &[u8], batch: &mut Batch) -> Result<(), Flaw> {
        if let Some(field_type) = self.roles.field_types[slot].filter(|&own| own != FieldType::TEXT)
            && batch.setup.job.is_copied(slot)
        {
            check_type(value, field_type)?;
        }
        field(slot, value, batch)
    }

    /// Copies the `value` of a key that holds coins, if that is kept too.
    #[inline]
    fn copy_coins(&self, column: usize, value: &[u8], batch: &mut Batch) -> Result<(), Flaw> {
        match self.roles.slot_of_coins(column) {
            None => Ok(()),
            Some(slot) if !self.roles.has_list => self.read_field(slot, value, batch),
            // Lists of coins need be no strict JSON. Only CSV, or the row of a bad array, shows this text.
            Some(slot) => batch.field(slot, Field::Text(&on_one_line(&list_text(value)))),
        }
    }

    fn column(&self, key: &[u8]) -> Option<usize> {
        match &self.roles.names[..] {
            few @ ([_] | [_, _] | [_, _, _] | [_, _, _, _]) => {
                few.iter().position(|name| name.as_bytes() == key)
            }
            _ => self.columns.get(key).copied(),
        }
    }

    /// Reads a list or an object into `batch`. An object's fields are read even if its coins are bad.
    pub fn read(&self, record: &[u8], lists: ListReader, batch: &mut Batch) -> Result<(), Flaw> {
        if !is_object(record) {
            return match (list::opening(record), string(record.trim_ascii())) {
                (Some(_), _) if record != b"{}" || self.columns.is_empty() => {
                    lists.read(record, &mut batch.coin_buffer)
                }
                (_, Some(text)) if CellContent::of(&text) != CellContent::Empty => {
                    lists.read(&text, &mut batch.coin_buffer)
                }
                _ => Err(Flaw::of_token(
                    record.trim_ascii(),
                    "is neither a list of coins nor an object with one",
                )),
            };
        }
        let mut result = Ok(());
        let mut lacks_list = self.roles.has_list;
        let mut coins = vec![];
        let syntax = members(record, |key, value| {
            let column = self.column(key);
            let read = match column.map(|column| self.roles.of[column]) {
                _ if are_indices(key, value) && self.reads_values() => {
                    Err(Flaw::new(format!("this is {SPARSE}")))
                }
                Some(Role::Field(slot)) => self.read_field(slot, value, batch),
                Some(Role::List) if matches!(number::parse(value, NumberMark::Point), Ok(None)) => Ok(()),
                Some(Role::List) if std::mem::take(&mut lacks_list) => {
                    lists.read(&list_text(value), &mut batch.coin_buffer)
                }
                Some(Role::List) => Err(Flaw::of_token(key, "is in the object twice")),
                Some(Role::Coin) => {
                    coins.extend(column.map(|column| (column, value)));
                    Ok(())
                }
                Some(Role::Ignored) => check_unread(value),
                None => self.new_key(key, value, batch).and(check_unread(value)),
            };
            let copied = column.map_or(Ok(()), |column| self.copy_coins(column, value, batch));
            if result.is_ok() {
                result = read.and(copied);
            }
        });
        result.and(syntax)?;
        if let Some(list) = self.roles.of.iter().position(|&role| lacks_list && role == Role::List) {
            return Err(Flaw::new(format!(
                "the object has no list under {}",
                display::quoted(self.roles.names[list].as_bytes())
            )));
        }
        coins.sort_by_key(|&(column, _)| column);
        let mark = lists.mark_between(b',');
        let mut next = 0;
        for (column, value) in coins {
            let skipped =
                self.roles.of.get(next..column).ok_or_else(|| Flaw::new("a key is in the object twice"))?;
            if skipped.contains(&Role::Coin) {
                batch.coin_buffer.pad();
            }
            list::push(value, number::parse(value, mark), &mut batch.coin_buffer)
                .map_err(|flaw| self.roles.blame(column, flaw))?;
            next = column + 1;
        }
        Ok(())
    }

    /// Whether the coins are taken from the key `values`.
    fn reads_values(&self) -> bool {
        self.column(b"values").is_some_and(|column| self.roles.of[column] == Role::List)
    }

    /// Judges a key that the start of the file did not have.
    fn new_key(&self, key: &[u8], value: &[u8], batch: &Batch) -> Result<(), Flaw> {
        let job = batch.setup.job;
        if job.exclude.iter().any(|name| name.as_bytes() == key) {
            Ok(())
        } else if key.eq_ignore_ascii_case(b"id") {
            if !matches!(self.roles.field_types[..], [] | [None, ..]) {
                return Ok(());
            }
            let name = String::from_utf8_lossy(key);
            Err(Flaw::of_token(key, "is a key that the first objects lack")
                .and(message!("pass ", Setting::Id.named(name))))
        } else if !self.roles.has_list {
            Err(Flaw::of_token(
                key,
                "is a key that the first objects lack, so its place among the coins is unknown",
            ))
        } else if job.column.is_none() && bracketed(&list_text(value)) == Lists::Surely {
            Err(Flaw::of_token(key, "holds a list too")
                .and(message!("say which key holds the coins with ", Setting::Column)))
        } else {
            Ok(())
        }
    }

    /// Where the coins start in the list with which an unfinished `record` ends. A kept list must stay whole.
    pub fn unfinished_items(&self, record: &[u8]) -> Option<usize> {
        if !self.roles.kept_coins.is_empty() {
            return None;
        }
        let mut start = list::opening(record).map(|_| 0);
        if is_object(record) {
            let _ = members(record, |key, value| {
                let is_list = self.column(key).is_some_and(|column| self.roles.of[column] == Role::List);
                start = is_list.then(|| unquoted(value).as_ptr().addr() - record.as_ptr().addr());
            });
        }
        let start = start?;
        let list = &record[start..];
        if memchr2(b'}', b':', list).is_some() {
            return None;
        }
        Some(start + list::unfinished_items(list)?)
    }
}

/// Reads the list of plain numbers that `text` starts with, and returns its length; or else adds no coins.
#[inline]
fn plain_list(text: &[u8], lists: ListReader, batch: &mut Batch) -> Option<usize> {
    let inside = text.strip_prefix(b"[")?;
    let items = &inside[..memchr(b']', inside)?];
    lists.plain_items(items.trim_ascii(), &mut batch.coin_buffer).then_some(items.len() + 2)
}

#[inline]
fn field(slot: usize, value: &[u8], batch: &mut Batch) -> Result<(), Flaw> {
    let is_natural = matches!(value, [b'1'..=b'9', ..]) && value.iter().all(u8::is_ascii_digit);
    match string(value) {
        Some(text) => batch.field(slot, Field::Text(&text)),
        None if is_natural => batch.field(slot, Field::Literal(value)),
        None if matches!(value, b"null" | b"NaN") => batch.field(slot, Field::Null),
        None if matches!(value, b"Infinity" | b"-Infinity") => batch.field(slot, Field::Text(value)),
        None if serde_json::from_slice::<IgnoredAny>(value).is_err() => {
            Err(Flaw::of_token(value, "is not a JSON value"))
        }
        None => batch.field(slot, Field::Literal(&on_one_line(value))),
    }
}

#[inline]
fn on_one_line(value: &[u8]) -> Cow<'_, [u8]> {
    match memchr(b'\n', value) {
        None => value.into(),
        Some(_) => value.split(|&byte| byte == b'\n').flat_map(<[u8]>::trim_ascii).copied().collect(),
    }
}
