//! Declares a constant or a structure once, for both Rust and GLSL.

const TEXEL_BYTES: usize = size_of::<[u32; 4]>();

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
    [f32; 2] => "vec2", [u32; 3] => "uvec3", [i32; 3] => "ivec3", [f32; 3] => "vec3", [f32; 4] => "vec4");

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
        let declaration = format!("struct {} {{\n{}}};\n", self.name, fields.collect::<String>());
        if self.size.is_multiple_of(TEXEL_BYTES) {
            declaration + &self.reader()
        } else {
            declaration
        }
    }

    /// The macro `read_NAME(array, index)`, which takes one from an array of texels.
    fn reader(&self) -> String {
        let name = self.name;
        let texels = self.size / TEXEL_BYTES;
        let list =
            |item: &dyn Fn(usize) -> String| (0..texels).map(item).collect::<Vec<_>>().join(", ");
        let parameters = list(&|texel| format!("uvec4 t{texel}"));
        let fetches = list(&|texel| format!("fetch(array, {texels}u * (index) + {texel}u)"));
        let fields = self.fields.iter().map(Field::read_from_texels).collect::<Vec<_>>().join(", ");
        format!(
            "{name} unpack_{name}({parameters}) {{ return {name}({fields}); }}\n\
             #define read_{name}(array, index) unpack_{name}({fetches})\n"
        )
    }
}

impl Field {
    /// GLSL's alignment keeps a field within one texel.
    fn read_from_texels(&self) -> String {
        let glsl_type = self.glsl_type;
        let first = self.offset % TEXEL_BYTES / size_of::<u32>();
        let components =
            glsl_type.chars().last().and_then(|it| it.to_digit(10)).unwrap_or(1) as usize;
        let words =
            format!("t{}.{}", self.offset / TEXEL_BYTES, &"xyzw"[first..first + components]);
        match glsl_type.starts_with(['f', 'v']) {
            true => format!("uintBitsToFloat({words})"),
            false => format!("{glsl_type}({words})"),
        }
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
