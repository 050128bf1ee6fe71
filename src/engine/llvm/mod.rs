//! Between a module's text and the graphs of its functions.

pub mod function;
pub mod module;
pub mod read;
pub mod write;
