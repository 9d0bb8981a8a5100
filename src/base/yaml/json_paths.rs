//! Follows and edits paths in JSON whose shape others decide.

use serde_json::{Map, Value};

use super::path::{PathStep, Steps};

pub(crate) trait JsonPaths {
    /// The value at `path`, unless it is null.
    fn at(&self, path: impl Steps) -> Option<&Value>;

    /// Sets `path`, and makes the maps on the way to it.
    fn put(&mut self, path: impl Steps, value: Value);

    /// Removes the key at `path`, and the maps that this leaves empty.
    fn take_at(&mut self, path: impl Steps) -> Option<Value>;
}

impl JsonPaths for Value {
    fn at(&self, path: impl Steps) -> Option<&Value> {
        let mut value = self;
        for step in path.steps() {
            value = match step {
                PathStep::Key(key) => value.get(key)?,
                PathStep::Index(index) => value.get(index)?,
            };
        }
        (!value.is_null()).then_some(value)
    }

    fn put(&mut self, path: impl Steps, value: Value) {
        if let Some(place) = path.steps().try_fold(self, make_child) {
            *place = value;
        }
    }

    fn take_at(&mut self, path: impl Steps) -> Option<Value> {
        take(self, &path.steps().collect::<Vec<_>>())
    }
}

fn make_child<'a>(parent: &'a mut Value, step: PathStep<'_>) -> Option<&'a mut Value> {
    match step {
        PathStep::Index(index) => parent.get_mut(index),
        PathStep::Key(key) => {
            if !parent.is_object() {
                *parent = Value::Object(Map::new());
            }
            Some(parent.as_object_mut()?.entry(key).or_insert(Value::Null))
        }
    }
}

fn take(value: &mut Value, path: &[PathStep<'_>]) -> Option<Value> {
    match path.split_first()? {
        (PathStep::Index(index), rest) => take(value.get_mut(index)?, rest),
        (PathStep::Key(key), []) => value.as_object_mut()?.remove(*key),
        (PathStep::Key(key), rest) => {
            let map = value.as_object_mut()?;
            let child = map.get_mut(*key)?;
            let taken = take(child, rest)?;
            if child.as_object().is_some_and(Map::is_empty) {
                map.remove(*key);
            }
            Some(taken)
        }
    }
}
