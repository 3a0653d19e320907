//! Declares a constant or a structure once, for both Rust and GLSL.

/// A Rust type with the same bytes as a GLSL one.
pub(crate) trait Glsl {
    const TYPE: &'static str;
}

macro_rules! glsl_types {
    ($($rust:ty => $glsl:literal),*) => {
        $(impl Glsl for $rust {
            const TYPE: &'static str = $glsl;
        })*
    };
}

glsl_types!(u32 => "uint", i32 => "int", f32 => "float", [u32; 2] => "uvec2",
    [f32; 2] => "vec2", [i32; 3] => "ivec3", [f32; 3] => "vec3", [f32; 4] => "vec4");

/// A structure as Rust lays it out.
#[derive(Debug)]
pub struct Structure {
    /// Its name in both languages.
    pub name: &'static str,
    /// Its size in bytes.
    pub size: usize,
    /// Its fields, in order.
    pub fields: &'static [Field],
}

/// One field of a [`Structure`].
#[derive(Debug)]
pub struct Field {
    /// Its name in both languages.
    pub name: &'static str,
    /// Its type in GLSL.
    pub glsl_type: &'static str,
    /// Its offset in bytes.
    pub offset: usize,
}

impl Structure {
    pub(crate) fn to_glsl(&self) -> String {
        let fields = self.fields.iter().map(|f| format!("    {} {};\n", f.glsl_type, f.name));
        format!("struct {} {{\n{}}};\n", self.name, fields.collect::<String>())
    }
}

/// Declares constants, and `constants_to_glsl` to declare them again.
macro_rules! constants {
    ($($(#[$doc:meta])* pub const $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: $type = $value;)*

        pub(crate) fn constants_to_glsl() -> String {
            [$(format!(
                "const {0} {1} = {0}({2:?});\n",
                <$type as $crate::mirror::Glsl>::TYPE,
                stringify!($name),
                $name,
            )),*]
            .concat()
        }
    };
}

/// Declares plain structures, and `STRUCTURES` to describe them.
macro_rules! structures {
    ($($(#[$doc:meta])* pub struct $name:ident {
        $($(#[$field_doc:meta])* pub $field:ident: $type:ty,)*
    })*) => {
        $($(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        })*

        /// Every structure that the host and the kernels share.
        pub const STRUCTURES: &[$crate::mirror::Structure] = &[$($crate::mirror::Structure {
            name: stringify!($name),
            size: size_of::<$name>(),
            fields: &[$($crate::mirror::Field {
                name: stringify!($field),
                glsl_type: <$type as $crate::mirror::Glsl>::TYPE,
                offset: std::mem::offset_of!($name, $field),
            }),*],
        }),*];
    };
}

pub(crate) use {constants, structures};
