//! The macro that turns the table of commands into the enum, its parser and its printer.

/// Declares `Command`, `OPS` and `Command::encode` from one row for each command:
///
/// ```text
/// Variant { field: Type, .. } = "op", list = "key", form = Form;
/// Variant(field: Type) = "op";
/// ```
///
/// A command's JSON keys are its fields, each written as its type's [`JsonValue`](super::keys::JsonValue) says.
/// Where they are not, `form` names a type of [`forms`](super::forms) that has the keys. With `list`, a
/// JSON document holds such commands under that key, and applies its lists in the order of the rows.
///
/// The `strokes` share three ops and one form, since which of them a line means depends on its keys.
macro_rules! declare_commands {
    (
        $(#[$attribute:meta])*
        pub enum Command {
            strokes { $($(#[$stroke_doc:meta])* $Stroke:ident $stroke_fields:tt,)* }
            $(
                $(#[$doc:meta])*
                $Variant:ident
                $({ $($(#[$field_doc:meta])* $field:ident: $Field:ty,)* })?
                $(($value:ident: $Value:ty))?
                = $op:literal $(, list = $list:literal)? $(, form = $Form:ty)?;
            )*
        }
    ) => {
        $(#[$attribute])*
        pub enum Command {
            $($(#[$stroke_doc])* $Stroke $stroke_fields,)*
            $($(#[$doc])* $Variant $({ $($(#[$field_doc])* $field: $Field,)* })? $(($Value))?,)*
        }

        /// Every op, in the order of the table.
        pub(crate) const OPS: &[Op] = &[
            Op { name: "set", list: None, decode: |source| decode_stroke(source, Tool::Set) },
            Op { name: "fill", list: None, decode: |source| decode_stroke(source, Tool::Fill) },
            Op { name: "paint", list: None, decode: |source| decode_stroke(source, Tool::Paint) },
            $(Op {
                name: $op,
                list: declare_commands!(@option $($list)?),
                decode: |source| {
                    let ($($($field,)*)? $($value,)?) = declare_commands!(
                        @decode source [$($Form)?] $($($field: $Field,)*)? $($value: $Value,)?
                    );
                    Ok(Command::$Variant $({ $($field,)* })? $(($value))?)
                },
            },)*
        ];

        impl Command {
            /// The key of the list that holds this command in a JSON document, if one does.
            pub(crate) fn list(&self) -> Option<&'static str> {
                match self {
                    $(Self::$Stroke { .. })|* => None,
                    $(Self::$Variant { .. } => declare_commands!(@option $($list)?),)*
                }
            }

            fn encode(&self, framing: Framing) -> Result<String> {
                match self {
                    $(Self::$Stroke { .. })|* => encode_stroke(self, framing),
                    $(Self::$Variant $({ $($field,)* })? $(($value))? => framing.encode(
                        $op,
                        &declare_commands!(
                            @encode [$($Form)?] $($($field: $Field,)*)? $($value: $Value,)?
                        ),
                    ),)*
                }
            }
        }
    };

    (@option) => { None };
    (@option $value:expr) => { Some($value) };

    (@decode $source:ident [$Form:ty] $($fields:tt)*) => { $source.decode::<$Form>()?.fields()? };
    (@decode $source:ident [] $($field:ident: $Field:ty,)*) => {{
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Keys {
            $($field: <$Field as JsonValue>::Json,)*
        }
        let keys: Keys = $source.decode()?;
        ($(<$Field>::from_json(keys.$field, stringify!($field))?,)*)
    }};

    (@encode [$Form:ty] $($field:ident: $Field:ty,)*) => { <$Form>::of($($field),*) };
    (@encode [] $($field:ident: $Field:ty,)*) => {{
        #[derive(serde::Serialize)]
        struct Keys {
            $($field: <$Field as JsonValue>::Json,)*
        }
        Keys { $($field: JsonValue::to_json($field)?,)* }
    }};
}

pub(super) use declare_commands;
