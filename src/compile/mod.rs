//! From a model's rules to machine code: values as words, specialising, lowering, and one interface over both back ends.

// Only native code reads some of what this and `specialise` provide.
#[cfg_attr(not(feature = "native"), allow(dead_code, unused_imports))]
pub mod encoding;
pub mod kernel;
#[cfg(feature = "native")]
mod native;
#[cfg(not(feature = "native"))]
mod no_script_code;
mod passes;
mod planes;
mod shared;
#[cfg_attr(not(feature = "native"), allow(dead_code, unused_imports))]
mod specialise;

#[cfg(feature = "native")]
pub use native::script::ScriptCode;
#[cfg(not(feature = "native"))]
pub use no_script_code::ScriptCode;
