//! The building blocks that frames need beyond serde's own.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::value::RawValue;

/// Gives a type a JSON Schema that is written out wherever the type is used.
#[cfg(feature = "describe")]
macro_rules! inline_schema {
    ([$($generics:tt)*] $type:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($generics)*> schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $schema
            }
        }
    };
}
#[cfg(feature = "describe")]
pub(crate) use inline_schema;

/// Declares a unit type that reads and writes exactly one JSON value.
macro_rules! literal {
    ($name:ident: $read:ty = $value:expr, $kind:literal) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $name;

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $value.serialize(serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if <$read>::deserialize(deserializer)? == $value {
                    Ok(Self)
                } else {
                    Err(serde::de::Error::custom(concat!("expected ", stringify!($value))))
                }
            }
        }

        #[cfg(feature = "describe")]
        $crate::json::inline_schema!([] $name, |_| schemars::json_schema!({ "type": $kind, "const": $value }));
    };
}
pub(crate) use literal;

literal!(True: bool = true, "boolean");
literal!(False: bool = false, "boolean");

/// Any JSON value, kept as the text that it came in: key order, number spelling and depth survive.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Json(Box<RawValue>);

impl Json {
    pub fn parse(text: String) -> serde_json::Result<Self> {
        RawValue::from_string(text).map(Self)
    }

    pub fn of(value: &impl Serialize) -> Self {
        Self(serde_json::value::to_raw_value(value).expect(PLAIN_DATA))
    }

    pub fn get(&self) -> &str {
        self.0.get()
    }

    pub fn read<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        serde_json::from_str(self.get())
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

const PLAIN_DATA: &str = "protocol types have string keys and no serialiser that can fail";

/// Compact JSON of a protocol type.
pub fn to_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect(PLAIN_DATA)
}

/// A JSON object with any members.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Object(Json);

impl Object {
    pub fn new(json: Json) -> Option<Self> {
        json.get().starts_with('{').then_some(Self(json))
    }

    pub fn get(&self) -> &str {
        self.0.get()
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(Json::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("expected an object"))
    }
}

/// An array of arrays, kept as text so that a large result is written only once.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Rows(Json);

impl Rows {
    /// Takes rows that the host wrote itself, without reading them again.
    ///
    /// # Safety
    ///
    /// `text` is a JSON array of arrays, with no white space around it.
    pub unsafe fn written(text: String) -> Self {
        Self(Json(unsafe { RawValue::from_string_unchecked(text) }))
    }

    pub fn get(&self) -> &str {
        self.0.get()
    }
}

impl Default for Rows {
    fn default() -> Self {
        Self(Json::of(&[(); 0]))
    }
}

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(deserializer)?;
        json.read::<Vec<Vec<de::IgnoredAny>>>()
            .map_err(|_| de::Error::custom("expected an array of arrays"))?;
        Ok(Self(json))
    }
}

/// Reads a struct from an object only. Left to itself, serde takes an array of its fields too, and
/// the code for that is a good part of what a browser downloads.
pub fn object<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    struct ObjectOnly<D>(D);

    impl<'de, D: Deserializer<'de>> Deserializer<'de> for ObjectOnly<D> {
        type Error = D::Error;

        fn deserialize_any<V: de::Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            self.0.deserialize_map(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
            unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
        }
    }

    T::deserialize(ObjectOnly(deserializer))
}

/// Reads a whole text that is one [`object`].
pub fn read_object<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<T> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let value = object(&mut deserializer)?;
    deserializer.end().map(|()| value)
}

/// Reads an enum from a string only. Left to itself, serde takes `{"variant":null}` too.
pub fn word<'de, D: Deserializer<'de>, T: de::DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    T::deserialize(de::value::StringDeserializer::new(String::deserialize(deserializer)?))
}

/// A parse error that names the field it arose in, instead of a column.
pub fn explain(text: &str, error: &serde_json::Error) -> String {
    explain_below(0, text, error)
}

/// Like [`explain`], without the first `wrappers` names on the way to the field.
pub fn explain_below(wrappers: usize, text: &str, error: &serde_json::Error) -> String {
    const DEPTH: usize = 5;
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or(&message);
    let lines_before: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let position = text.as_ptr().addr() + lines_before + error.column();
    // A field is missed at the end of its object, which is just past that object's last value.
    let is_missing = cause.starts_with("missing field");
    let (mut path, mut object) = (String::new(), text);
    for depth in 0..DEPTH {
        let fields: BTreeMap<&str, &RawValue> = serde_json::from_str(object).unwrap_or_default();
        let at_fault = fields.into_iter().find(|(_, value)| {
            let start = value.get().as_ptr().addr();
            // serde_json may have looked at the character after the value.
            (start..=start + value.get().len() + usize::from(!is_missing)).contains(&position)
        });
        let Some((name, value)) = at_fault else { break };
        if depth >= wrappers {
            path.extend([if path.is_empty() { "" } else { "." }, name]);
        }
        object = value.get();
    }
    if path.is_empty() { cause.to_owned() } else { format!("`{path}`: {cause}") }
}

/// A field that may be left out but, unlike `Option`, is never `null`.
/// Mark it `#[serde(default, skip_serializing_if = "Opt::is_none")]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opt<T>(pub Option<T>);

impl<T> Opt<T> {
    pub const NONE: Self = Self(None);

    pub fn is_none(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self) -> Option<&T> {
        self.0.as_ref()
    }
}

impl<T> Default for Opt<T> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<T> From<T> for Opt<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T: Serialize> Serialize for Opt<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Opt<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::from)
    }
}

/// The largest integer that a JavaScript number holds exactly.
pub const SAFE_INTEGER: u64 = (1 << 53) - 1;

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Int<const MIN: u64, const MAX: u64 = SAFE_INTEGER>(u64);

impl<const MIN: u64, const MAX: u64> Int<MIN, MAX> {
    pub fn new(value: u64) -> Option<Self> {
        (MIN..=MAX).contains(&value).then_some(Self(value))
    }

    pub fn clamped(value: u64) -> Self {
        Self(value.clamp(MIN, MAX))
    }

    pub fn get(self) -> u64 {
        self.0
    }
}

impl<'de, const MIN: u64, const MAX: u64> Deserialize<'de> for Int<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // JSON has one kind of number, so `3.0` is an integer too.
        let number = f64::deserialize(deserializer)?;
        let whole = (number >= 0.0 && number.fract() == 0.0).then_some(number as u64);
        whole
            .and_then(Self::new)
            .ok_or_else(|| de::Error::custom(format_args!("expected a whole number from {MIN} to {MAX}")))
    }
}

#[cfg(feature = "describe")]
mod schemas {
    use schemars::{JsonSchema, json_schema};

    use super::*;

    inline_schema!([] Json, |_| json_schema!({}));
    inline_schema!([] Object, |_| json_schema!({ "type": "object" }));
    inline_schema!([] Rows, |_| json_schema!({ "type": "array", "items": { "type": "array" } }));
    inline_schema!([T: JsonSchema] Opt<T>, |generator| generator.subschema_for::<T>());
    inline_schema!([const MIN: u64, const MAX: u64] Int<MIN, MAX>, |_| {
        json_schema!({ "type": "integer", "minimum": MIN, "maximum": MAX })
    });
}
