//! Rules as the engine holds them, and how one is matched.

pub mod conditions;
pub mod instance;
pub mod matcher;
pub mod pattern;
pub mod rule;
pub mod rule_set;
