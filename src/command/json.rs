//! Values as JSON. The shape depends on the type alone, and is described in the manual.

use serde_json::Value as Json;

use crate::base::{Fallible, Limits};
use crate::language::value::{Type, Value};

pub fn json(value: &Value, ty: &Type, limits: &Limits) -> Fallible<Json> {
    limits.reserve(value.unshared_size(), 1)?;
    convert(value, ty, limits)
}

fn convert(value: &Value, ty: &Type, limits: &Limits) -> Fallible<Json> {
    limits.check()?;
    let inner = |value: &Value, ty: &Type| convert(value, ty, limits);
    // A model's variables are shown without their types, which only a result needs.
    let item_type = |place: usize| ty.tuple_items().map_or(&Type::Never, |items| &items[place]);
    Ok(match value {
        Value::Unit => Json::Null,
        Value::Bool(truth) => Json::Bool(*truth),
        Value::Int(number) => Json::from(*number),
        Value::Float(number) if number.is_finite() => Json::from(number + 0.0),
        Value::Tuple(items) => Json::Array(
            items.iter().enumerate().map(|(place, item)| inner(item, item_type(place))).collect::<Fallible<_>>()?,
        ),
        Value::Record(record) => {
            let fields = record.names.iter().zip(&record.items).enumerate();
            object(fields.map(|(place, (name, item))| Ok((name.clone(), inner(item, item_type(place))?))))?
        }
        Value::List(_) | Value::Range(_) | Value::Domain(_) | Value::Set(_) | Value::Map(_) => {
            let element = ty.element().unwrap_or(Type::Never);
            let items = value.stored(limits)?;
            limits.reserve(items.len(), size_of::<Json>())?;
            Json::Array(items.iter().map(|item| inner(item, &element)).collect::<Fallible<_>>()?)
        }
        Value::Model(model) => {
            let variables = model.ty.state_names.iter().zip(&model.state);
            object(variables.map(|(name, value)| Ok((name.clone(), inner(value, &Type::Never)?))))?
        }
        Value::Answer(answer) => {
            let Type::Answer(declared) = ty else { return Ok(Json::String(answer.report())) };
            object(declared.fields.iter().map(|(name, ty)| {
                Ok(((*name).to_owned(), answer.field(name).map_or(Ok(Json::Null), |field| inner(&field, ty))?))
            }))?
        }
        other => Json::String(crate::language::library::text(other, limits)?),
    })
}

fn object(fields: impl Iterator<Item = Fallible<(String, Json)>>) -> Fallible<Json> {
    fields.collect::<Fallible<_>>().map(Json::Object)
}
