//! A function's computations as a graph, and what is known of its nodes.

pub mod access;
pub mod analysis;
pub mod build;
pub mod dag;
pub mod dot;
pub mod extract;
pub mod lane_map;
pub mod origin;
pub mod tables;
pub mod truth_table;
