//! Lists, structs and maps that are copied to the results, as JSON.
//!
//! Parquet stores each leaf of such a column apart. Every entry of a leaf has two levels: its *definition* level counts
//! the optional and repeated fields on its path that are there, and its *repetition* level says in which list on that
//! path it starts a new item. A null or an empty list is one entry in each leaf below it.

use std::ops::Range;

use parquet::{
    basic::{ConvertedType, Repetition},
    schema::types::Type,
};

use super::{schema::list_element, values::Entries};
use crate::coins::{
    fault::Flaw,
    read::{
        columns::{Role, Roles},
        file_job::FileJob,
    },
    write::{Field, FieldType},
};

/// A field that is a list, a struct or a map.
pub(super) struct NestedField {
    pub slot: usize,
    pub node: Node,
    /// The indexes of its leaves in the schema.
    pub leaves: Vec<usize>,
}

impl NestedField {
    /// Finds them, and gives all their leaves their role, and their slots their types.
    pub fn all_of(schema: &Type, in_map: &[bool], roles: &mut Roles, job: FileJob) -> Vec<Self> {
        let named = job.named_fields();
        let mut all = vec![];
        for slot in 0..roles.field_types.len() {
            let Some(first) = roles.of.iter().position(|&role| role == Role::Field(slot)) else { continue };
            // The leaves of a map share its name.
            let is_own = |&leaf: &usize| {
                roles.of[leaf] == Role::Field(slot)
                    || in_map[first] && in_map[leaf] && roles.names[leaf] == roles.names[first]
            };
            let leaves: Vec<_> = (first..in_map.len()).filter(is_own).collect();
            let name = named.iter().find(|field| field.slot == slot).map_or("id", |field| field.name);
            let Some(node) = Node::of(schema, name, &leaves).filter(|node| !node.is_value()) else {
                continue;
            };
            roles.field_types[slot] = Some(match roles.field_types[slot] {
                Some(FieldType::Single(own)) if node.is_list_of_values() => FieldType::List(own),
                _ => FieldType::TEXT,
            });
            for &leaf in &leaves {
                roles.of[leaf] = Role::Field(slot);
            }
            all.push(Self { slot, node, leaves });
        }
        all
    }
}

/// A column, or a part of one.
pub(super) struct Node {
    /// An entry below this definition level is a null here.
    defined_level: i16,
    /// Its leaves, among those of its column that are read.
    leaves: Range<usize>,
    content: Content,
}

enum Content {
    Value,
    /// Its later items have this repetition level. A map is a list of structs.
    List(Box<Node>, i16),
    /// Each member comes with its key in JSON.
    Struct(Vec<(String, Node)>),
}

/// Where a field lies in its column.
#[derive(Clone, Copy, Default)]
struct Depth {
    defined_level: i16,
    repeated_level: i16,
    /// The length of its name, as in `game.coins`.
    name_len: usize,
}

/// Goes through the fields of a schema.
struct Builder<'a> {
    /// The schema's leaves that belong to the column.
    wanted: &'a [usize],
    /// The length of the column's name. The structs that it lies in have shorter ones.
    name_len: usize,
    next_leaf: usize,
}

impl Node {
    /// The column called `name`, which has the `wanted` leaves of the `schema`.
    fn of(schema: &Type, name: &str, wanted: &[usize]) -> Option<Self> {
        let mut builder = Builder { wanted, name_len: name.trim().len(), next_leaf: 0 };
        let mut fields = schema.get_fields().iter();
        fields.find_map(|field| {
            builder.field(field, Depth { name_len: field.name().len(), ..Depth::default() })
        })
    }

    fn is_value(&self) -> bool {
        matches!(self.content, Content::Value)
    }

    fn is_list_of_values(&self) -> bool {
        matches!(&self.content, Content::List(item, _) if item.is_value())
    }

    /// Writes the next value, and moves the `cursors` of the column's leaves past it, even if it has a flaw.
    pub fn write(&self, cursors: &mut [LeafCursor], out: &mut Vec<u8>) -> Result<(), Flaw> {
        let first = self.leaves.start;
        let level = cursors[first].defined_level()?;
        let is_empty_list = matches!(self.content, Content::List(..)) && level == self.defined_level;
        if level < self.defined_level || is_empty_list {
            out.extend_from_slice(if is_empty_list { b"[]" } else { b"null" });
            cursors[self.leaves.clone()].iter_mut().for_each(|cursor| cursor.entry += 1);
            return Ok(());
        }
        let mut result = Ok(());
        match &self.content {
            Content::Value => return cursors[first].write_value(out),
            Content::List(item, repeated_level) => {
                out.push(b'[');
                result = item.write(cursors, out);
                while cursors[first].entries.repetitions.get(cursors[first].entry) == Some(repeated_level) {
                    out.extend_from_slice(b", ");
                    result = result.and(item.write(cursors, out));
                }
                out.push(b']');
            }
            Content::Struct(members) => {
                for (index, (key, member)) in members.iter().enumerate() {
                    out.extend(
                        [if index == 0 { "{" } else { ", " }, key, ": "].into_iter().flat_map(str::bytes),
                    );
                    result = result.and(member.write(cursors, out));
                }
                out.push(b'}');
            }
        }
        result
    }
}

impl Builder<'_> {
    /// It is `None` if the `field` has no wanted leaf.
    fn field(&mut self, field: &Type, depth: Depth) -> Option<Node> {
        match field.get_basic_info().repetition() {
            Repetition::REQUIRED => self.content(field, depth),
            Repetition::OPTIONAL => {
                self.content(field, Depth { defined_level: depth.defined_level + 1, ..depth })
            }
            Repetition::REPEATED => self.list(depth, |builder, inside| builder.content(field, inside)),
        }
    }

    fn list(&mut self, depth: Depth, item: impl FnOnce(&mut Self, Depth) -> Option<Node>) -> Option<Node> {
        let repeated_level = depth.repeated_level + 1;
        let item = item(self, Depth { defined_level: depth.defined_level + 1, repeated_level, ..depth })?;
        let leaves = item.leaves.clone();
        Some(Node {
            defined_level: depth.defined_level,
            leaves,
            content: Content::List(item.into(), repeated_level),
        })
    }

    /// What a `field` is where it is there.
    fn content(&mut self, field: &Type, depth: Depth) -> Option<Node> {
        let node = |leaves, content| Some(Node { defined_level: depth.defined_level, leaves, content });
        if field.is_primitive() {
            self.next_leaf += 1;
            let leaf = self.wanted.binary_search(&(self.next_leaf - 1)).ok()?;
            return node(leaf..leaf + 1, Content::Value);
        }
        let is_map = matches!(
            field.get_basic_info().converted_type(),
            ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE
        );
        if let [only] = field.get_fields()
            && only.get_basic_info().repetition() == Repetition::REPEATED
        {
            match list_element(field) {
                Some(element) if !std::ptr::eq(element, &**only) => {
                    return self.list(depth, |builder, inside| builder.field(element, inside));
                }
                element if element.is_some() || is_map => return self.field(only, depth),
                _ => {}
            }
        }
        let mut members = vec![];
        for member in field.get_fields() {
            let inside = Depth { name_len: depth.name_len + 1 + member.name().len(), ..depth };
            let key = serde_json::Value::from(member.name()).to_string();
            members.extend(self.field(member, inside).map(|node| (key, node)));
        }
        if depth.name_len < self.name_len {
            return members.pop().map(|(_, member)| member);
        }
        node(members.first()?.1.leaves.start..members.last()?.1.leaves.end, Content::Struct(members))
    }
}

/// Goes through the entries of one leaf.
pub(super) struct LeafCursor<'a> {
    entries: &'a Entries,
    value_level: i16,
    entry: usize,
    value: usize,
    buffer: Vec<u8>,
}

impl<'a> LeafCursor<'a> {
    pub fn new(entries: &'a Entries, value_level: i16) -> Self {
        Self { entries, value_level, entry: 0, value: 0, buffer: vec![] }
    }

    /// The levels of a damaged file may run out, or promise values that are not there.
    fn defined_level(&mut self) -> Result<i16, Flaw> {
        match self.entries.levels.get(self.entry).copied().unwrap_or(self.value_level) {
            level if level < self.value_level || self.value < self.entries.value_count() => Ok(level),
            _ => {
                self.entry += 1;
                Err(Flaw::new("the parts of a nested value do not fit together"))
            }
        }
    }

    fn write_value(&mut self, out: &mut Vec<u8>) -> Result<(), Flaw> {
        self.entry += 1;
        self.value += 1;
        match self.entries.field(self.value - 1, &mut self.buffer)? {
            Field::Text(text) => {
                let text = str::from_utf8(text).map_err(|_| Flaw::of_token(text, "is not UTF-8"))?;
                serde_json::to_writer(out, text).expect("text serialises into memory");
            }
            other => out.extend_from_slice(other.bytes().unwrap_or(b"null")),
        }
        Ok(())
    }
}
